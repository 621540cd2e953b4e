//! `test FILE...`

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use pome_build::{Folder, Kit, Plan, cache};
use pome_mkimage::Addition;
use pome_scenario::{Outcome, Runner, Scenario, junit};

use crate::disk::{Attached, DiskOptions};
use crate::hardware::HardwareOptions;
use crate::image::ImageOptions;
use crate::install;
use crate::tool::Tool;

/// How many earlier failures keep their screenshots and logs.
const FAILURES_KEPT: usize = 50;

/// Run scenario files in headless QEMU
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask test pong/
  cargo xtask test --app pong week1.scenario --junit results.xml")]
pub struct Arguments {
    /// Scenario files, and folders of them. A program's folder brings its program too
    #[arg(value_name = "FILE", default_value = ".")]
    pub files: Vec<String>,
    #[command(flatten)]
    pub options: ScenarioOptions,
}

#[derive(clap::Args)]
pub struct ScenarioOptions {
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// How many machines run at once [default: one per core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Count all time by the guest's clock, so that the host's load does not matter
    #[arg(long)]
    guest_clock: bool,
    /// Boot this image, and build nothing
    #[arg(long = "image", value_name = "FILE", conflicts_with_all = ["folders", "swap", "system", "kernel"])]
    built: Option<PathBuf>,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    disk: DiskOptions,
    #[command(flatten)]
    image: ImageOptions,
}

impl ScenarioOptions {
    pub fn ensure_unused(&self) -> Result<()> {
        ensure!(
            self.junit.is_none()
                && self.jobs.is_none()
                && !self.guest_clock
                && self.built.is_none()
                && self.hardware == HardwareOptions::default()
                && self.disk == DiskOptions::default()
                && self.image.are_default(),
            "these options are for scenarios; name a file, or a folder such as tests/scenarios"
        );
        Ok(())
    }
}

/// Whether `targets` are paths. A filter is a single word, such as `snake` or `shell::echo`.
pub fn are_meant(targets: &[String]) -> bool {
    match targets {
        [] => false,
        [target] => target.contains(['.', '/', '\\']) || Path::new(target).is_file(),
        _ => true,
    }
}

pub fn execute(paths: &[String], options: &ScenarioOptions, tool: &Tool) -> Result<ExitCode> {
    let write_junit = |outcomes: &[_]| match &options.junit {
        None => Ok(()),
        Some(path) => fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| fs::write(path, junit(outcomes)))
            .with_context(|| format!("cannot write {}", path.display())),
    };
    let not_run = |cause: &str| {
        let outcome = |path: &String| {
            Outcome::not_run(path.into(), "building", "a system to test", cause.into())
        };
        write_junit(&Vec::from_iter(paths.iter().map(outcome)))
    };
    // A run that is ended must leave neither the last run's results nor an empty success.
    not_run("the run was ended before it had results")?;
    let outcomes =
        run(paths, options, tool).inspect_err(|error| _ = not_run(&format!("{error:#}")))?;
    write_junit(&outcomes)?;
    let failed = outcomes.iter().filter(|it| it.failure.is_some()).count();
    Ok(sum_up(outcomes.len(), failed))
}

fn run(paths: &[String], options: &ScenarioOptions, tool: &Tool) -> Result<Vec<Outcome>> {
    let scenarios = Scenario::load_all(paths)?;
    let kit = tool.kit()?;
    // An image that is built already is taken to have the usual disk drivers.
    let folders = match options.built {
        Some(_) => Vec::new(),
        None => with_those_beside(paths, options.image.folders()?)?,
    };
    let plan = options.image.plan_with(&kit, folders)?;
    require_use(&plan, &scenarios)?;
    install::ensure_qemu()?;
    let attached = match options.guest_clock && options.disk.disk.is_none() {
        true => Attached::default(),
        false => (options.disk).or_fresh(&plan.system, &options.hardware.qemu_arg)?,
    };
    let mut machine = attached.add_to(match &options.built {
        Some(image) => options.hardware.machine_for(image)?,
        None => options.hardware.machine(&plan)?,
    });
    if options.guest_clock {
        machine = machine.lockstep();
    }
    let mut runner = Runner::new(machine, evidence_folder(&kit));
    if options.disk.disk.is_some() {
        // Only one machine at a time can write to it.
        runner = runner.jobs(NonZero::<usize>::MIN);
    } else if let Some(jobs) = options.jobs {
        runner = runner.jobs(jobs);
    }
    Ok(runner.run_all(&scenarios, |outcome| println!("{outcome}")))
}

/// Scenarios that never start the user's program would pass on Pome's own, and say nothing of it.
fn require_use(plan: &Plan, scenarios: &[Scenario]) -> Result<()> {
    let system = &plan.system;
    let is_used = |name: &&str| {
        system
            .roles()
            .any(|role| system.first_driver(role) == Some(name))
            || scenarios.iter().any(|scenario| scenario.mentions(name))
    };
    let names = plan.folders.iter().map(|folder| folder.name.as_str());
    let (used, unused): (Vec<_>, Vec<_>) = names.partition(is_used);
    if !unused.is_empty() {
        let problem = format!("no scenario runs {}", unused.join(" or "));
        ensure!(
            !used.is_empty(),
            "{problem}; a program has the name of its folder, and a driver needs a swap"
        );
        eprintln!("warning: {problem}");
    }
    Ok(())
}

/// Where a failure leaves its screenshot and log.
pub fn evidence_folder(kit: &Kit) -> PathBuf {
    let folder = kit.target_folder().join("scenarios");
    trim_evidence(&folder);
    folder
}

pub fn trim_evidence(folder: &Path) {
    cache::trim(folder, "", FAILURES_KEPT);
}

/// Prints the last line of a run of checks, and gives its status.
pub fn sum_up(all: usize, failed: usize) -> ExitCode {
    println!("{} passed, {failed} failed", all - failed);
    ExitCode::from(u8::from(failed > 0))
}

/// Adds each program whose description lies beside one of the `scenarios`, unless `--app` gave
/// one of its name.
fn with_those_beside(scenarios: &[String], mut folders: Vec<Folder>) -> Result<Vec<Folder>> {
    let given = folders.len();
    for path in scenarios {
        let mut path = std::path::absolute(path)?;
        if !path.is_dir() {
            path.pop();
        }
        if path.join(Addition::DESCRIPTION).is_file() {
            let folder = Folder::open(&path)?;
            let is_given = folders[..given].iter().any(|it| it.name == folder.name);
            if !is_given && folders.iter().all(|it| it.path != folder.path) {
                folders.push(folder);
            }
        }
    }
    Ok(folders)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_a_filter_and_a_path_is_a_scenario() {
        let meant = |line: &str| are_meant(&Vec::from_iter(line.split(' ').map(String::from)));
        assert!(!are_meant(&[]) && !meant("snake") && !meant("shell::echo") && !meant("src"));
        assert!(meant("missing.scenario") && meant("week1/") && meant("week1 week2"));
    }
}
