//! The marks for other programs: as CSV, as JUnit XML, and as files of screenshots.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use pome_scenario::Outcome;

use super::class::Student;
use super::marks::Verdict;
use super::{Marks, Rubric};

fn header(rubric: &Rubric) -> Vec<String> {
    let checks = rubric.checks.iter().map(|check| check.name.as_str());
    let manual = rubric
        .manual
        .iter()
        .map(|column| column.name.get_ref().as_str());
    let names = ["student", "total"].into_iter().chain(checks).chain(manual);
    names.chain(["reason"]).map(as_text).collect()
}

/// A spreadsheet takes a cell that starts with one of these for a formula, even in quotes.
fn as_text(text: &str) -> String {
    match text.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{text}"),
        false => text.into(),
    }
}

/// A student who could not be marked gets empty cells, and not zeros.
pub fn csv(rubric: &Rubric, class: &[Student], results: &[Result<Marks>]) -> Result<Vec<u8>> {
    let (header, mut table) = (header(rubric), csv::Writer::from_writer(Vec::new()));
    table.write_record(&header)?;
    for (student, result) in class.iter().zip(results) {
        let mut row = vec![as_text(&student.name)];
        if let Ok(marks) = result {
            row.push(marks.total().to_string());
            row.extend(marks.checks.iter().map(|mark| mark.earned().to_string()));
        }
        row.resize(header.len() - 1, String::new());
        row.push(as_text(&match result {
            Ok(marks) => marks.reason(),
            Err(error) => format!("not marked: {error:#}"),
        }));
        table.write_record(&row)?;
    }
    Ok(table.into_inner()?)
}

/// Fails if the teacher may have written marks into the file at `path`.
pub fn ensure_replaceable(rubric: &Rubric, path: &Path) -> Result<()> {
    let Some(old) = fs::read(path).ok().filter(|old| !old.is_empty()) else {
        return Ok(());
    };
    let mut table = csv::Reader::from_reader(&old[..]);
    let names = table.byte_headers()?.clone();
    let rows: Result<Vec<_>, _> = table.byte_records().collect();
    let is_ours = names.iter().take(2).eq([&b"student"[..], b"total"]);
    let is_untouched = |name: &String| {
        let index = names.iter().position(|other| other == name.as_bytes());
        let is_empty = |row: &csv::ByteRecord| index.is_none_or(|index| row[index].is_empty());
        is_ours && rows.as_ref().is_ok_and(|rows| rows.iter().all(is_empty))
    };
    let mut manual = rubric
        .manual
        .iter()
        .map(|column| as_text(column.name.get_ref()));
    ensure!(
        manual.all(|name| is_untouched(&name)),
        "{} may hold marks of your own; rename it, or give --csv another file",
        path.display()
    );
    Ok(())
}

/// A test case for each check of each student.
pub fn junit(class: &[Student], results: &[Result<Marks>]) -> String {
    let mut outcomes = Vec::new();
    for (student, result) in class.iter().zip(results) {
        let case = |name: &str, cause| {
            let file = format!("{}/{name}", student.name).into();
            Outcome::not_run(file, "building", "a program to check", cause)
        };
        match result {
            Err(error) => outcomes.push(case("not marked", format!("{error:#}"))),
            Ok(marks) => outcomes.extend(marks.checks.iter().map(|mark| {
                let mut outcome = case(&mark.name, marks.problems.join("\n"));
                match &mark.verdict {
                    Verdict::Passed => outcome.failure = None,
                    Verdict::Failed(failure, _) => outcome.failure = Some((**failure).clone()),
                    Verdict::NotRun => {}
                }
                outcome
            })),
        }
    }
    pome_scenario::junit(&outcomes)
}

/// Writes each as `STUDENT/CHECK/NAME.png` in `folder`.
pub fn save_screenshots(marks: &Marks, folder: &Path) -> Result<()> {
    let file_name = |name: &str| name.replace(['/', '\\'], "-");
    for mark in &marks.checks {
        let last = match &mark.verdict {
            Verdict::Failed(_, last) => last.as_ref(),
            _ => None,
        };
        let folder = folder
            .join(file_name(&marks.student))
            .join(file_name(&mark.name));
        for screenshot in last.into_iter().chain(&mark.screenshots) {
            pome_mkimage::save(&folder.join(file_name(&screenshot.name)), &screenshot.png)?;
        }
    }
    Ok(())
}
