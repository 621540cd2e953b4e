//! `cargo xtask bench`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::bench::edits::Scratch;
use crate::bench::{Figure, counts, files, timings};
use anyhow::Result;
use clap::ValueEnum;
use pome_build::process::run;
use pome_build::{Folder, Kit, Plan, Workspace};
use pome_harness::Options;

use crate::{image, install};

/// Print every performance figure beside its baseline and target
#[derive(clap::Args)]
pub struct Arguments {
    /// What to measure [default: all, which takes about 15 minutes]
    groups: Vec<Group>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    /// Instructions for IPC and interrupts
    Ipc,
    /// Instructions at the idle prompt and in a game
    System,
    /// Instructions for files
    Files,
    /// Wall time of a call and of booting, and a game's share of the CPU
    Time,
    /// From saving a file to running it (6 minutes)
    Edit,
    /// Whether Snake keeps real time (3 minutes)
    Pace,
    /// Moves that Snake's autopilot needs (4 minutes of CPU)
    Autopilot,
    /// Numbermaker's largest factories
    Numbermaker,
}

fn build_with_programs(workspace: &Workspace) -> Result<PathBuf> {
    let kit = Kit::Source(workspace.clone());
    let folders = counts::PROGRAMS.map(|folder| Folder::open(&workspace.root().join(folder)));
    let folders = folders.into_iter().collect::<Result<_>>()?;
    let plan = Plan::new(&kit, &kit.system_file(), folders, &[])?;
    plan.for_trial("files", "fat")?.write_image()
}

pub fn execute(arguments: Arguments, workspace: &Workspace) -> Result<ExitCode> {
    install::ensure_qemu()?;
    let image = image::build_default(workspace)?;
    let machine = &Options::new(&image);
    let with_programs = &Options::new(build_with_programs(workspace)?);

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
                show(counts::round_trips(with_programs))?;
                show(files::pipes(with_programs))?;
                show(counts::key_press(machine))?;
                show(counts::crowding(machine))?;
                show(counts::kernel_share(with_programs))?;
                show(counts::round_trip_legs(with_programs))?;
            }
            Group::System => {
                show(counts::idle(machine))?;
                show(counts::snake(machine))?;
                show(counts::full_frame(with_programs))?;
            }
            Group::Files => {
                show(files::costs(with_programs, 1))?;
                show(files::costs(with_programs, 10))?;
                show(files::crowding(with_programs))?;
            }
            Group::Time => {
                show(timings::round_trip(machine))?;
                show(timings::snake_load(machine))?;
                show(timings::boot(&image))?;
            }
            Group::Edit => {
                let scratch = Scratch::copy_of(workspace.root())?;
                show(scratch.runs())?;
                show(scratch.pushes())?;
                show(scratch.new_system_call())?;
                show(scratch.folders())?;
            }
            Group::Pace => show(timings::snake_pace(machine))?,
            Group::Autopilot => example("snake-autopilot", "moves")?,
            Group::Numbermaker => {
                let mut machine = machine.clone().boot()?;
                machine.run("numbermaker --bench 600 --cells 20000")?;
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
