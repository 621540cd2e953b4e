//! `compare`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use pome_build::process::status;
use pome_scenario::Scenario;

use crate::compare::{self, Comparison, Work, plot};
use crate::disk::Attached;
use crate::hardware::HardwareOptions;
use crate::image::ImageOptions;
use crate::install;
use crate::scenarios::evidence_folder;
use crate::tool::Tool;

/// Measure two drivers of a role on the same work
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask compare display vga vbe --csv display.csv --plot display.svg
  cargo xtask compare sound pcspk ./adlib --scenario tetris.scenario")]
pub struct Arguments {
    role: String,
    /// A driver of system.toml or of an --app, or else a driver's folder
    a: String,
    /// The other
    b: String,
    /// Take the work from this scenario, in place of the role's own
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Also write the figures to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Also draw them, in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    image: ImageOptions,
}

pub fn execute(arguments: Arguments, tool: &Tool) -> Result<ExitCode> {
    let (kit, role) = (tool.kit()?, arguments.role.as_str());
    let (folders, drivers) = arguments
        .image
        .folders_and(&kit, &[&arguments.a, &arguments.b])?;
    ensure!(
        drivers[0] != drivers[1] || arguments.a == arguments.b,
        "both drivers are called {}; rename one folder",
        drivers[0]
    );
    let plan = |driver: &String| {
        arguments
            .image
            .plan_with(&kit, folders.clone())?
            .for_trial(role, driver)
    };
    let plans = drivers.iter().map(plan).collect::<Result<Vec<_>>>()?;
    let work = match &arguments.scenario {
        Some(file) => {
            ensure!(
                !file.is_dir(),
                "{} is a folder; name one scenario",
                file.display()
            );
            Work::Scenario(file.clone(), Scenario::load_all([file])?.remove(0))
        }
        None => Work::built_in(role).with_context(|| {
            format!("the {role} role has no built-in work; give it some with --scenario FILE")
        })?,
    };

    install::ensure_qemu()?;
    let mut columns = Vec::new();
    for (number, (plan, driver)) in (1..).zip(plans.iter().zip(drivers)) {
        let attached = Attached::for_trial(role, &plan.system, &arguments.hardware.qemu_arg)?;
        let machine = attached.add_to(arguments.hardware.machine(plan)?);
        status("Measuring", format!("{driver} ({number} of 2)"));
        let machine = machine.evidence_in(evidence_folder(&kit));
        let figures = compare::measure(machine, role, &driver, &work);
        columns.push((
            driver.clone(),
            figures.with_context(|| format!("cannot measure {driver}"))?,
        ));
    }
    let comparison = Comparison {
        role: role.into(),
        work: work.to_string(),
        columns,
    };
    print!("{comparison}");
    for (path, contents) in [
        (&arguments.csv, comparison.csv()?),
        (&arguments.plot, plot::svg(&comparison).into_bytes()),
    ] {
        if let Some(path) = path {
            pome_mkimage::save(path, &contents)?;
            status("Wrote", path.display());
        }
    }
    Ok(ExitCode::SUCCESS)
}
