//! The marks as one HTML file, with its pictures in it and no script. `html!` escapes all text.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use pome_scenario::{Failure, printable};

use super::class::Student;
use super::marks::{Mark, Screenshot, Verdict};
use super::rubric::Manual;
use super::{Marks, Points, Rubric};

/// Whatever the page holds, a browser runs nothing and fetches nothing.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub fn page(rubric: &Rubric, class: &[Student], results: &[Result<Marks>]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Marks: " (rubric.title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (rubric.title) }
                (summary(rubric, results))
                (overview(rubric, class, results))
                @for (number, (student, result)) in (1..).zip(class.iter().zip(results)) {
                    section id={ "student-" (number) } {
                        h2 {
                            bdi { (student.name) }
                            @if let Ok(marks) = result {
                                span.score { (marks.total()) " of " (marks.out_of()) }
                            }
                            a href={ "#row-" (number) } { "Back to the table" }
                        }
                        @match result {
                            Ok(marks) => (details(rubric, marks)),
                            Err(error) => (problem(&printable(&format!("not marked\n{error:#}")))),
                        }
                    }
                }
            }
        }
    };
    page.into_string()
}

fn summary(rubric: &Rubric, results: &[Result<Marks>]) -> Markup {
    let mut totals = Vec::from_iter(results.iter().flatten().map(Marks::total));
    totals.sort();
    let full = totals.iter().filter(|&&total| total == rubric.out_of());
    let by_hand: Points = rubric.manual.iter().map(|column| column.points).sum();
    html! {
        ul.summary {
            li { b { (totals.len()) } "marked" }
            @if totals.len() < results.len() {
                li.lost { b { (results.len() - totals.len()) } "not marked" }
            }
            li { b { (full.count()) } "with all " (rubric.out_of()) " points" }
            @if let Some(middle) = totals.get(totals.len() / 2) {
                li { b { (middle) } "the middle mark" }
            }
            @if !rubric.manual.is_empty() {
                li { b { (by_hand) } "more points are yours to give" }
            }
        }
    }
}

fn overview(rubric: &Rubric, class: &[Student], results: &[Result<Marks>]) -> Markup {
    let passes = |index: usize| {
        let all = results.iter().flatten();
        all.filter(|marks| marks.checks[index].has_passed()).count()
    };
    html! {
        div.wide { table {
            thead { tr {
                th.name { "Student" }
                th { "Total" small { (rubric.out_of()) } }
                @for check in &rubric.checks { th { (check.name) small { (check.points) } } }
                th.reason { "Reason" }
            } }
            tbody {
                @for (number, (student, result)) in (1..).zip(class.iter().zip(results)) {
                    tr id={ "row-" (number) } {
                        th.name { a href={ "#student-" (number) } { bdi { (student.name) } } }
                        @if let Ok(marks) = result {
                            td.total { (marks.total()) }
                            @for mark in &marks.checks { (cell(mark)) }
                            td.reason { div { (marks.reason()) } }
                        } @else {
                            td colspan=(rubric.checks.len() + 1) {}
                            td.reason { "not marked" }
                        }
                    }
                }
            }
            tfoot { tr {
                th.name colspan="2" { "Passed by" }
                @for index in 0..rubric.checks.len() { td { (passes(index)) } }
                td {}
            } }
        } }
    }
}

fn cell(mark: &Mark) -> Markup {
    match mark.verdict {
        Verdict::Passed => html! { td.earned { (mark.points) } },
        Verdict::Failed(..) => html! { td.lost { "✗" } },
        Verdict::NotRun => html! { td.skipped title="not run" { "–" } },
    }
}

fn details(rubric: &Rubric, marks: &Marks) -> Markup {
    let screenshots = || marks.checks.iter().flat_map(|mark| &mark.screenshots);
    let is_for = |column: &Manual, screenshot: &Screenshot| {
        (column.screenshots.iter()).any(|name| *name.get_ref() == screenshot.name)
    };
    let others = screenshots().filter(|shot| !rubric.manual.iter().any(|it| is_for(it, shot)));
    let has_run = (marks.checks.iter()).any(|mark| !matches!(mark.verdict, Verdict::NotRun));
    html! {
        @for text in &marks.problems { (problem(text)) }
        @for note in &marks.notes { p.note { "Note: " (note) } }
        @if has_run {
            ul.checks {
                @for mark in &marks.checks {
                    @match mark.verdict {
                        Verdict::Passed => li.earned { "✓ " (mark.name) },
                        Verdict::Failed(..) => li.lost { "✗ " (mark.name) },
                        Verdict::NotRun => li.skipped { (mark.name) ": not run" },
                    }
                }
            }
            @for mark in &marks.checks {
                @if let Verdict::Failed(cause, screenshot) = &mark.verdict {
                    div.pair { (failure(mark, cause)) (gallery(screenshot.iter())) }
                }
            }
            (gallery(others))
            @if !rubric.manual.is_empty() { h3 { "For you to mark" } }
            @for group in rubric.manual.chunk_by(|one, next| one.screenshots == next.screenshots) {
                div.pair.manual {
                    ul {
                        @for column in group {
                            li {
                                b { (column.name.get_ref()) }
                                span.score { "of " (column.points) }
                                div { (column.about) }
                            }
                        }
                    }
                    (gallery(screenshots().filter(|shot| is_for(&group[0], shot))))
                }
            }
        }
        @if !marks.warnings.is_empty() {
            details { summary { "The compiler's warnings" } pre { (marks.warnings) } }
        }
    }
}

fn problem(text: &str) -> Markup {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    html! { div.problem { b { (first) } @if !rest.is_empty() { pre { (rest) } } } }
}

fn failure(mark: &Mark, failure: &Failure) -> Markup {
    // The terminal's report quotes the guest's lines with a bar. Here they have a box.
    let unquoted = |text: &str| {
        let lines = text
            .lines()
            .map(|line| line.strip_prefix("| ").unwrap_or(line));
        Vec::from_iter(lines).join("\n")
    };
    let texts = [
        ("Seen", &failure.seen),
        ("Warnings", &failure.warnings),
        ("Backtrace", &failure.backtrace),
    ];
    html! {
        div.problem {
            b { (mark.name) } span.score { "0 of " (mark.points) }
            dl {
                dt { @if failure.line == 0 { "Step" } @else { "Line " (failure.line) } }
                dd { code { (failure.step) } }
                dt { "Expected" } dd { (failure.expected) }
                @for (label, text) in texts {
                    @if !text.is_empty() { dt { (label) } dd { pre { (unquoted(text)) } } }
                }
                @if let Some(hint) = mark.hint() { dt { "Hint" } dd { (hint) } }
            }
        }
    }
}

fn gallery<'a>(screenshots: impl Iterator<Item = &'a Screenshot>) -> Markup {
    html! {
        div.gallery {
            @for Screenshot { name, png } in screenshots {
                figure tabindex="0" {
                    img alt=(name) src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) };
                    figcaption { (name) }
                }
            }
        }
    }
}
