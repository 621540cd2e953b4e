//! `cargo xtask bench`

use std::process::ExitCode;

use crate::bench::{Figure, counts, timings};
use anyhow::Result;
use clap::ValueEnum;
use pome_build::Workspace;
use pome_build::process::run;
use pome_harness::Options;

use crate::{image, install};

/// Print every performance figure beside its baseline and target
#[derive(clap::Args)]
pub struct Arguments {
    /// What to measure [default: all, which takes about 8 minutes]
    groups: Vec<Group>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    /// Instructions for IPC and interrupts
    Ipc,
    /// Instructions at the idle prompt and in a game
    System,
    /// Wall time to boot and to rebuild, and a game's share of the CPU
    Time,
    /// Whether Snake keeps real time (3 minutes)
    Pace,
    /// Moves that Snake's autopilot needs (4 minutes of CPU)
    Autopilot,
    /// Numbermaker's largest factories
    Numbermaker,
}

pub fn execute(arguments: Arguments, workspace: &Workspace) -> Result<ExitCode> {
    install::ensure_qemu()?;
    let image = image::build_default(workspace)?;
    let machine = &Options::new(&image);

    let mut all_met = true;
    let mut show = |figures: Result<Vec<Figure>>| {
        for figure in figures? {
            println!("{figure}");
            all_met &= figure.meets_target();
        }
        anyhow::Ok(())
    };
    let example = |package, name| {
        let arguments = [
            "--quiet",
            "--release",
            "--package",
            package,
            "--example",
            name,
        ];
        run(workspace.cargo("run").args(arguments))
    };

    println!("Instructions are counted under emulation. They are not cycles on hardware.");
    println!("{}", Figure::HEADER);
    let is_chosen =
        |group: &&Group| arguments.groups.is_empty() || arguments.groups.contains(group);
    for group in Group::value_variants().iter().filter(is_chosen) {
        match group {
            Group::Ipc => {
                show(counts::round_trips(machine))?;
                show(counts::key_press(machine))?;
                show(counts::crowding(machine))?;
                show(counts::round_trip_legs(machine))?;
            }
            Group::System => {
                show(counts::idle(machine))?;
                show(counts::snake(machine))?;
            }
            Group::Time => {
                show(timings::round_trip(machine))?;
                show(timings::snake_load(machine))?;
                show(timings::boot(&image))?;
                let xtask_run = || {
                    let mut command = workspace.cargo("xtask");
                    command.args(["run", "--headless"]);
                    command
                };
                let driver = workspace
                    .system_file()
                    .with_file_name("servers/pcspk/src/main.rs");
                show(timings::turnaround(xtask_run, &driver))?;
            }
            Group::Pace => show(timings::snake_pace(machine))?,
            Group::Autopilot => example("snake-autopilot", "moves")?,
            Group::Numbermaker => {
                let mut machine = machine.clone().boot()?;
                machine.run("numbermaker --bench 300")?;
                println!("{}", machine.wait_for_log("numbermaker: bench")?.text);
                example("numbermaker-board", "factory")?;
            }
        }
    }
    Ok(if all_met {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
