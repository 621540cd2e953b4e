//! Marking submissions by a rubric. docs/teaching.md is the manual.
//!
//! A submission is copied (`submission`, `windows`), compiled in a sandbox and put into an image with
//! the teacher's grants (`build`). Each check then gets a fresh machine, which runs by its own clock.
//! The `marks` become a `table` and a `page`.

mod build;
pub(crate) mod class;
mod marks;
pub(crate) mod page;
mod points;
mod rubric;
mod submission;
pub(crate) mod table;
mod windows;

use std::num::NonZero;
use std::path::Path;
use std::{fs, panic, thread};

use anyhow::{Context, Result, anyhow, ensure};
use pome_build::Kit;
use pome_harness::{Options, Picture, VideoMode};
use pome_scenario::{Outcome, in_parallel};
use tempfile::TempDir;

use crate::install;
use build::{Builder, Built};
use class::Student;
pub use marks::Marks;
use marks::{Screenshot, Verdict};
pub use points::Points;
pub use pome_build::Confinement;
use rubric::Check;
pub use rubric::Rubric;

pub struct Grader<'kit> {
    rubric: Rubric,
    builder: Builder<'kit>,
    jobs: NonZero<usize>,
}

impl<'kit> Grader<'kit> {
    /// Builds all that submissions share.
    pub fn new(kit: &'kit Kit, rubric: Rubric, confinement: Confinement) -> Result<Self> {
        ensure!(
            !rubric.checks.is_empty(),
            "no check of the rubric is public"
        );
        let builder = Builder::new(kit, &rubric, confinement)?;
        install::ensure_qemu()?;
        Ok(Self {
            rubric,
            builder,
            jobs: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        })
    }

    /// How many compilers and machines run at once. The default is one per core.
    #[must_use]
    pub fn jobs(self, jobs: NonZero<usize>) -> Self {
        Self { jobs, ..self }
    }

    pub(crate) fn rubric(&self) -> &Rubric {
        &self.rubric
    }

    /// Marks a folder or a zip. An error is this computer's, and never the submission's.
    pub fn mark(&self, submission: &Path) -> Result<Marks> {
        ensure!(submission.exists(), "there is no {}", submission.display());
        self.mark_with(&Student::new(submission), self.jobs.get())
    }

    /// Tells `finished` of each result as it comes, and returns them in the order of `class`.
    pub(crate) fn mark_all(
        &self,
        class: &[Student],
        finished: impl FnMut(&Student, &Result<Marks>),
    ) -> Vec<Result<Marks>> {
        let jobs_each = (self.jobs.get() / class.len()).max(1);
        let mark = |student: &Student| {
            // A program's file is a stranger's data too, and a panic over one must not lose the rest.
            let mark = panic::AssertUnwindSafe(|| self.mark_with(student, jobs_each));
            panic::catch_unwind(mark).unwrap_or(Err(anyhow!("`grade` has a bug")))
        };
        in_parallel(class, self.jobs.get(), mark, finished)
    }

    fn mark_with(&self, student: &Student, jobs: usize) -> Result<Marks> {
        let (rubric, scratch) = (&self.rubric, TempDir::with_prefix("grade-")?);
        let mut marks = Marks::new(&student.name, rubric);
        let built = self
            .builder
            .build(rubric, &student.submission, scratch.path(), &mut marks)?;
        if let Some(built) = built {
            let run = |check: &Check| self.run(check, &built);
            let results = in_parallel(&rubric.checks, jobs, run, |_, _| {});
            for (mark, result) in marks.checks.iter_mut().zip(results) {
                (mark.verdict, mark.screenshots) = result?;
            }
        }
        marks.tidy(scratch.path());
        Ok(marks)
    }

    fn run(&self, check: &Check, built: &Built) -> Result<(Verdict, Vec<Screenshot>)> {
        if check.needs.iter().any(|name| built.broken.contains(name)) {
            return Ok((Verdict::NotRun, Vec::new()));
        }
        let folder = TempDir::with_prefix("grade-")?;
        let scenario = check.scenario.clone().saving_in(folder.path());
        // The hardware is that of `test`, without the disk, which works in the host's time.
        let options = Options::new(&built.image).sb16().record_sound().lockstep();
        let options = options
            .devices(&self.builder.devices)
            .symbols_in(&built.executables);
        let options = options
            .timeout(self.rubric.timeout)
            .output_limit(self.rubric.output_limit);
        let mut machine = options.evidence_in(folder.path()).power_on()?;
        let failure = match machine.wait_for_first_prompt() {
            Ok(()) => scenario.play(&mut machine).err().map(|mut failure| {
                // The student has not seen the scenario.
                if let Some(command) = scenario.command_before(failure.line) {
                    failure.step += &format!(" (after `{command}`)");
                }
                failure
            }),
            Err(error) => {
                let (file, seen) = (built.image.clone(), error.to_string());
                let outcome = Outcome::not_run(file, "booting", "the shell's prompt", seen);
                outcome.failure.map(|mut failure| {
                    failure.backtrace = machine.backtrace().unwrap_or_default();
                    Box::new(failure)
                })
            }
        };
        let last = machine.screenshot().ok();
        machine.dismiss_failure();
        drop(machine);

        let mut screenshots = Vec::<Screenshot>::new();
        for file in scenario.saves().filter(|file| file.is_file()) {
            let name = file.file_name().unwrap_or_default().display().to_string();
            if screenshots.iter().all(|other| other.name != name) {
                let png = fs::read(file)?;
                screenshots.push(Screenshot { name, png });
            }
        }
        let encode = |picture: Picture| {
            let file = folder.path().join("last");
            picture.save(&file).context("cannot save a screenshot")?;
            let (name, png) = (format!("{}.png", check.name), fs::read(file)?);
            anyhow::Ok(Screenshot { name, png })
        };
        if let Some(failure) = failure {
            let screenshot = last.map(encode).transpose()?;
            return Ok((Verdict::Failed(failure, screenshot), screenshots));
        }
        // A scenario that saves nothing still shows the game, if it ends in one.
        let game = last.filter(|last| screenshots.is_empty() && last.mode() != VideoMode::Text);
        screenshots.extend(game.map(encode).transpose()?);
        Ok((Verdict::Passed, screenshots))
    }
}
