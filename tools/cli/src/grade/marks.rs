//! What one submission has earned, and why.

use std::path::{MAIN_SEPARATOR, Path};
use std::{fmt, io, mem};

use anyhow::{Error, Result};
use pome_scenario::{Failure, printable};

use super::class::one_line;
use super::{Points, Rubric};

/// The most characters of one text that are kept, and of one part of a summary.
const LONGEST_TEXT: usize = 20_000;
const LONGEST_SUMMARY: usize = 200;
const MOST_NOTES: usize = 10;

/// It displays as a report for the student.
pub struct Marks {
    pub(super) student: String,
    /// In the rubric's order.
    pub(super) checks: Vec<Mark>,
    /// Why it, or one of its programs, could not be built.
    pub(super) problems: Vec<String>,
    /// What was left out of it.
    pub(super) notes: Vec<String>,
    /// The compiler's.
    pub(super) warnings: String,
}

pub struct Mark {
    pub name: String,
    pub points: Points,
    hint: String,
    pub verdict: Verdict,
    pub screenshots: Vec<Screenshot>,
}

pub enum Verdict {
    Passed,
    /// With the screen at that moment, if QEMU was still there.
    Failed(Box<Failure>, Option<Screenshot>),
    /// It needs a program that could not be built.
    NotRun,
}

pub struct Screenshot {
    pub name: String,
    pub png: Vec<u8>,
}

impl Mark {
    pub fn has_passed(&self) -> bool {
        matches!(self.verdict, Verdict::Passed)
    }

    /// A machine that has not booted has not come as far as what the hint is about.
    pub fn hint(&self) -> Option<&str> {
        let is_apt = matches!(&self.verdict, Verdict::Failed(failure, _) if !is_at_boot(failure));
        Some(self.hint.trim()).filter(|hint| is_apt && !hint.is_empty())
    }

    pub fn earned(&self) -> Points {
        match self.has_passed() {
            true => self.points,
            false => Points::default(),
        }
    }
}

impl Marks {
    /// No check has run yet.
    pub(super) fn new(student: &str, rubric: &Rubric) -> Self {
        let checks = rubric.checks.iter().map(|check| Mark {
            name: check.name.clone(),
            points: check.points,
            hint: check.hint.clone(),
            verdict: Verdict::NotRun,
            screenshots: Vec::new(),
        });
        Self {
            student: student.into(),
            checks: checks.collect(),
            problems: Vec::new(),
            notes: Vec::new(),
            warnings: String::new(),
        }
    }

    pub fn total(&self) -> Points {
        self.checks.iter().map(Mark::earned).sum()
    }

    pub fn out_of(&self) -> Points {
        self.checks.iter().map(|mark| mark.points).sum()
    }

    /// Whether all of its programs are there, and compile.
    pub fn has_built(&self) -> bool {
        self.problems.is_empty()
    }

    /// The names of the checks that have not passed.
    pub fn failed(&self) -> Vec<&str> {
        let failed = self.checks.iter().filter(|mark| !mark.has_passed());
        failed.map(|mark| mark.name.as_str()).collect()
    }

    /// Records `error` as the submission's fault. A full disk is not, and is returned.
    pub(super) fn blame(&mut self, error: Error) -> Result<()> {
        let mut causes = error
            .chain()
            .filter_map(|cause| cause.downcast_ref::<io::Error>());
        if causes.any(|cause| cause.kind() == io::ErrorKind::StorageFull) {
            return Err(error);
        }
        self.problems.push(format!("{error:#}"));
        Ok(())
    }

    /// Makes every text short and printable, with its files named from the top of the submission.
    pub(super) fn tidy(&mut self, scratch: &Path) {
        let folders = ["source", "objects", "executables"].map(|name| scratch.join(name));
        let folders = folders.map(|folder| format!("{}{MAIN_SEPARATOR}", folder.display()));
        if self.notes.len() > MOST_NOTES {
            let more = self.notes.split_off(MOST_NOTES).len();
            self.notes.push(format!("and {more} more"));
        }
        let failures = self
            .checks
            .iter_mut()
            .filter_map(|mark| match &mut mark.verdict {
                Verdict::Failed(failure, _) => Some(&mut **failure),
                _ => None,
            });
        let texts = failures.flat_map(|failure| {
            failure.backtrace = down_to_main(&failure.backtrace);
            [
                &mut failure.seen,
                &mut failure.warnings,
                &mut failure.backtrace,
            ]
        });
        let texts = texts.chain(&mut self.problems).chain(&mut self.notes);
        for text in texts.chain([&mut self.warnings]) {
            let short =
                (folders.iter()).fold(text.replace('\r', ""), |it, folder| it.replace(folder, ""));
            *text = printable(&clip(short.trim_end(), LONGEST_TEXT));
        }
    }

    /// In one line: why points were lost, and what was left out.
    pub(super) fn reason(&self) -> String {
        let failures = self.checks.iter().filter_map(|mark| match &mark.verdict {
            Verdict::Failed(failure, _) => Some(format!("{}: {}", mark.name, cause_of(failure))),
            _ => None,
        });
        let problems = self.problems.iter().map(|problem| gist_of(problem));
        let parts = problems.chain(failures).chain(self.notes.clone());
        Vec::from_iter(parts.map(|part| clip(&one_line(&part), LONGEST_SUMMARY))).join("; ")
    }
}

/// The first line, and the compiler's first error.
fn gist_of(problem: &str) -> String {
    let mut lines = problem.lines();
    let first = lines.next().unwrap_or_default();
    let is_error = |line: &&str| line.contains("error") || line.contains("undefined");
    match lines.clone().find(is_error).or(lines.next()) {
        Some(error) => format!("{first}: {error}"),
        None => first.into(),
    }
}

/// What calls `main` is the same in every program, and says nothing to its author.
fn down_to_main(backtrace: &str) -> String {
    let lines = Vec::from_iter(backtrace.lines());
    let is_main = |line: &&str| line.ends_with(": main") || line.ends_with("::main");
    // The line after a function's name has its place in the source.
    let count = (lines.iter().rposition(is_main)).map_or(lines.len(), |index| index + 2);
    lines[..count.min(lines.len())].join("\n")
}

fn is_at_boot(failure: &Failure) -> bool {
    failure.line == 0
}

fn cause_of(failure: &Failure) -> String {
    let first_seen = failure.seen.lines().next().unwrap_or_default();
    match first_seen
        .strip_prefix("| ")
        .filter(|line| line.contains("error: "))
    {
        Some(error) => error.into(),
        None if is_at_boot(failure) || failure.expected.contains("carried out") => {
            first_seen.into()
        }
        None => format!("expected {}", failure.expected),
    }
}

fn clip(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for note in &self.notes {
            writeln!(formatter, "note: {}", one_line(note))?;
        }
        for text in [&self.warnings].into_iter().chain(&self.problems) {
            if !text.is_empty() {
                writeln!(formatter, "{text}\n")?;
            }
        }
        let mut has_shown_boot = false;
        for mark in &self.checks {
            let (name, earned, points) = (&mark.name, mark.earned(), mark.points);
            let word = match mark.verdict {
                Verdict::Passed => "ok",
                Verdict::Failed(..) => "FAILED",
                Verdict::NotRun => "not run",
            };
            writeln!(formatter, "{word:8}{name} ({earned} of {points})")?;
            let Verdict::Failed(failure, _) = &mark.verdict else {
                continue;
            };
            if is_at_boot(failure) && mem::replace(&mut has_shown_boot, true) {
                writeln!(formatter, "  It did not boot, as above.")?;
                continue;
            }
            write!(formatter, "{failure}")?;
            if let Some(hint) = mark.hint() {
                let hint = hint.replace('\n', &format!("\n{:14}", ""));
                writeln!(formatter, "  {:12}{hint}", "hint:")?;
            }
        }
        let failed = self.failed();
        if !failed.is_empty() {
            writeln!(formatter, "\nStill wrong: {}", failed.join(", "))?;
        }
        write!(formatter, "{} of {} points", self.total(), self.out_of())
    }
}
