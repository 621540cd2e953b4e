//! `conform`

use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use pome_harness::Options;
use pome_scenario::{Runner, Scenario};

use crate::conform::{self, Check, Subject};
use crate::disk::Attached;
use crate::hardware::HardwareOptions;
use crate::image::ImageOptions;
use crate::install;
use crate::scenarios::{evidence_folder, sum_up};
use crate::tool::Tool;

/// A driver that works meets each expectation within a second or two.
const TIMEOUT: Duration = Duration::from_secs(15);

/// Run its role's suite on a driver
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask conform ac97
  cargo xtask conform ./adlib --device adlib,iobase=0x240")]
pub struct Arguments {
    /// A driver of system.toml or of an --app, or else a driver's folder
    #[arg(value_name = "NAME|DIR")]
    driver: String,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    image: ImageOptions,
}

pub fn execute(arguments: Arguments, tool: &Tool) -> Result<ExitCode> {
    let kit = tool.kit()?;
    let (folders, names) = arguments.image.folders_and(&kit, &[&arguments.driver])?;
    let (plan, driver) = (arguments.image.plan_with(&kit, folders)?, &names[0]);
    let role = plan.system.role_of(driver)?.map(str::to_owned);
    let role = role.with_context(|| format!("{driver} is an app, and serves no role"))?;
    let plan = plan.for_trial(&role, driver)?;

    let checks = Vec::from_iter(conform::checks_of(&role));
    let suite = plan.system.suite_of(&role);
    ensure!(
        suite.is_some() || !checks.is_empty(),
        "the {role} role has no suite; name a folder of scenarios with `suite` in [role.{role}]"
    );
    let scenarios = Scenario::load_all(suite)?;
    install::ensure_qemu()?;
    let evidence = evidence_folder(&kit);
    let attached = Attached::for_trial(&role, &plan.system, &arguments.hardware.qemu_arg)?;
    let mut machine = attached
        .add_to(arguments.hardware.machine(&plan)?)
        .evidence_in(&evidence);
    if env::var_os("POME_TIMEOUT").is_none() {
        machine = machine.timeout(TIMEOUT);
    }

    let subject = Subject::new(&plan.system, &role, driver);
    let failed_checks = thread::scope(|scope| {
        let (subject, machine) = (&subject, &machine);
        let start = |check| scope.spawn(move || passes(check, subject, machine.clone()));
        let threads = Vec::from_iter(checks.iter().copied().map(start));
        threads
            .into_iter()
            .map(|thread| thread.join())
            .filter(|passed| !matches!(passed, Ok(true)))
            .count()
    });
    let outcomes =
        Runner::new(machine, evidence).run_all(&scenarios, |outcome| println!("{outcome}"));
    let failed = outcomes.iter().filter(|outcome| outcome.failure.is_some());
    Ok(sum_up(
        checks.len() + scenarios.len(),
        failed_checks + failed.count(),
    ))
}

fn passes(check: &Check, subject: &Subject, machine: Options) -> bool {
    let start = Instant::now();
    let outcome = check.run(subject, machine);
    let title = format!(
        "{} {} ({:.1} s)",
        subject.driver,
        check.name,
        start.elapsed().as_secs_f32()
    );
    match &outcome {
        Ok(()) => println!("ok      {title}"),
        Err(error) => println!(
            "FAILED  {title}\n  {}",
            error.to_string().replace('\n', "\n  ")
        ),
    }
    outcome.is_ok()
}
