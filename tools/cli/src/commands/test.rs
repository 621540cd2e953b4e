//! `cargo xtask test`

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use pome_build::process::status;
use pome_harness::qemu;

use crate::tool::{Tool, checkout};
use crate::{install, scenarios};

/// Run the host tests, then the tests in headless QEMU; or run scenario files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask test
  cargo xtask test tetris
  cargo xtask test tests/scenarios --junit results.xml")]
pub struct Arguments {
    /// Run only the tests whose names contain FILTER, or these scenario files and folders
    #[arg(value_name = "FILTER|FILE")]
    targets: Vec<String>,
    /// Passed on to the test binaries, such as --ignored or --nocapture
    #[arg(last = true)]
    options: Vec<String>,
    #[command(flatten, next_help_heading = "For scenarios")]
    scenarios: scenarios::ScenarioOptions,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode> {
    if scenarios::are_meant(&arguments.targets) {
        anyhow::ensure!(arguments.options.is_empty(), "scenarios take no `--`");
        return scenarios::execute(&arguments.targets, &arguments.scenarios, &Tool::Xtask);
    }
    arguments.scenarios.ensure_unused()?;
    let workspace = checkout()?;
    let filter = arguments.targets.first();
    install::ensure_qemu()?;
    scenarios::trim_evidence(&workspace.target_folder().join("qemu-tests"));
    // Both halves select the whole workspace, so that they share one build of the dependencies.
    let cargo_test = |selection: &str| {
        let mut cargo = workspace.cargo("test");
        cargo.args(["--workspace", "--no-fail-fast", selection, "--"]);
        cargo.args(filter).args(&arguments.options);
        // It may be in the cache, where the tests would not look.
        cargo.envs(
            qemu::program()
                .is_absolute()
                .then(|| (qemu::PROGRAM_VARIABLE, qemu::program())),
        );
        cargo
    };

    let mut tally = Tally::default();
    status("Testing", "on the host");
    tally.run(cargo_test("--exclude=pome-tests"))?;

    status("Testing", "in QEMU");
    // The tests would do this themselves, but then each would fail with the same error.
    match workspace
        .test_system()
        .and_then(|system| workspace.compile(&system))
    {
        Ok(_) => tally.run(cargo_test("--test=qemu"))?,
        Err(error) => {
            eprintln!("error: {error:#}");
            tally.failed += 1;
        }
    }

    if let (0, 0, Some(filter)) = (tally.passed, tally.failed, filter) {
        eprintln!("error: no test that ran has `{filter}` in its name");
    }
    println!("{} passed, {} failed", tally.passed, tally.failed);
    Ok(if tally.failed == 0 && tally.passed > 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The sum of the test binaries' summary lines.
#[derive(Debug, Default, PartialEq)]
struct Tally {
    passed: u32,
    failed: u32,
}

impl Tally {
    fn run(&mut self, mut cargo: Command) -> Result<()> {
        let mut child = cargo
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start cargo")?;
        let failed_before = self.failed;
        for line in BufReader::new(child.stdout.take().expect("stdout is piped")).split(b'\n') {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            writeln!(io::stdout(), "{line}")?;
            self.count(&line);
        }
        // A compile error or a crashed test binary leaves no summary, and is a failure too.
        if !child.wait()?.success() && self.failed == failed_before {
            self.failed += 1;
        }
        Ok(())
    }

    fn count(&mut self, line: &str) {
        let Some(summary) = line.strip_prefix("test result: ") else {
            return;
        };
        let number_before = |word| {
            let (before, _) = summary.split_once(word)?;
            before.rsplit(' ').next()?.parse().ok()
        };
        self.passed += number_before(" passed;").unwrap_or(0);
        self.failed += number_before(" failed;").unwrap_or(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_summary_lines_are_summed() {
        let mut tally = Tally::default();
        tally.count("test result: ok. 17 passed; 0 failed; 3 ignored; 0 measured; 9 filtered out");
        tally.count("test result: FAILED. 4 passed; 2 failed; 0 ignored; 0 measured");
        tally.count("the guest said: 5 passed; 5 failed;");
        assert_eq!(
            tally,
            Tally {
                passed: 21,
                failed: 2
            }
        );
    }

    #[test]
    fn a_run_that_fails_without_a_summary_is_a_failure() {
        let mut cargo = pome_build::process::cargo();
        cargo.arg("--no-such-flag").stderr(Stdio::null());
        let mut tally = Tally::default();
        tally.run(cargo).unwrap();
        assert_eq!(
            tally,
            Tally {
                passed: 0,
                failed: 1
            }
        );
    }
}
