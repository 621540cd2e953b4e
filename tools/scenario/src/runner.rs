//! A fresh machine for each scenario, several at a time.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use pome_harness::{Machine, Options};
use tempfile::TempDir;

use crate::session;
use crate::step::Step;
use crate::{Failure, Outcome, Scenario, in_parallel};

/// A short `timeout` is meant for the program, and a busy host may need this long to boot.
const LEAST_TO_BOOT: Duration = Duration::from_secs(10);

/// Runs scenarios.
#[derive(Clone, Debug)]
pub struct Runner {
    machine: Options,
    evidence: PathBuf,
    jobs: NonZero<usize>,
}

impl Runner {
    /// Each scenario boots `machine`. Each failure leaves a folder in `evidence`.
    pub fn new(machine: Options, evidence: impl Into<PathBuf>) -> Self {
        let evidence = evidence.into();
        Self {
            // With every device attached, any driver can be swapped in.
            machine: machine.sb16().record_sound().evidence_in(&evidence),
            evidence,
            jobs: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        }
    }

    /// How many machines run at once. The default is one per core.
    #[must_use]
    pub fn jobs(self, jobs: NonZero<usize>) -> Self {
        Self { jobs, ..self }
    }

    /// Tells `finished` of each outcome as it comes, and returns them in the order of `scenarios`.
    pub fn run_all(
        &self,
        scenarios: &[Scenario],
        mut finished: impl FnMut(&Outcome),
    ) -> Vec<Outcome> {
        let run = |scenario: &Scenario| self.run(scenario);
        in_parallel(scenarios, self.jobs.get(), run, |_, it| finished(it))
    }

    /// Boots a machine, and takes the steps until one fails.
    pub fn run(&self, scenario: &Scenario) -> Outcome {
        let start = Instant::now();
        let mut options = self.machine.clone();
        if let Step::Timeout(time) = scenario.lines[0].step {
            options = options.timeout(time.max(LEAST_TO_BOOT));
        }
        let failure = match options.boot() {
            Ok(mut machine) => (scenario.play(&mut machine).err())
                .map(|failure| self.with_evidence(*failure, scenario, &mut machine)),
            Err(error) => {
                let (file, seen) = (scenario.path.clone(), error.to_string());
                Outcome::not_run(file, "booting", "the shell's prompt", seen).failure
            }
        };
        Outcome {
            file: scenario.path.clone(),
            time: start.elapsed(),
            failure,
        }
    }

    fn with_evidence(
        &self,
        failure: Failure,
        scenario: &Scenario,
        machine: &mut Machine,
    ) -> Failure {
        let name = scenario.path.file_stem().unwrap_or_default().display();
        let folder = fs::create_dir_all(&self.evidence)
            .and_then(|()| TempDir::with_prefix_in(format!("{name}-"), &self.evidence));
        let Ok(folder) = folder else {
            return failure;
        };
        let folder = folder.keep();
        let screenshot = Some(folder.join("screen.png")).filter(|path| {
            session::screen(machine)
                .and_then(|it| it.save(path))
                .is_ok()
        });
        let serial_log = Some(folder.join("serial.log"))
            .filter(|path| fs::write(path, machine.serial_bytes()).is_ok());
        machine.dismiss_failure();
        Failure {
            screenshot,
            serial_log,
            ..failure
        }
    }
}
