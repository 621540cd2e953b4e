//! `push`

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use pome_abi::image::MAX_PUSHED_SIZE;
use pome_build::process::status;
use pome_build::{Folder, Kit, Plan};
use pome_harness::debug::gdb;
use pome_harness::push::Link;
use pome_mkimage::KERNEL;

use crate::running::Running;
use crate::tool::Tool;

/// How long the machine may be silent.
const TIMEOUT: Duration = Duration::from_secs(20);
/// More takes several seconds to send.
const QUICK_KIB: usize = 1024;

/// Rebuild one driver or app, and load it into the machine that `run` started
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cargo xtask push pcspk\n  cargo xtask push ./pong")]
pub struct Arguments {
    /// A program of system.toml or of `run --app`, or else a program's folder
    #[arg(value_name = "NAME|DIR")]
    program: String,
}

pub fn execute(Arguments { program }: Arguments, tool: &Tool) -> Result<ExitCode> {
    ensure!(program != KERNEL, "only a new boot can replace the kernel");
    let kit = tool.kit()?;
    let machine = Running::find(&kit.target_folder()).with_context(|| {
        let tool = tool.name();
        format!("no machine is running; start one with `{tool} run` in another terminal")
    })?;
    let (plan, name) = plan(&program, &machine, &kit)?;
    let symbols = machine.executables.join(&name);
    let booted_symbols = fs::read(&symbols);
    let outcome = plan
        .image_of(&name)
        .and_then(|image| send(&image, &program, &machine));
    // Backtraces and gdb must go by the code that the machine still has.
    if let (Err(_), Ok(bytes)) = (&outcome, booted_symbols) {
        pome_mkimage::save(&symbols, &bytes)?;
    }
    outcome?;
    if machine.has_gdb {
        gdb::add_program(&machine.executables, &name)?;
        eprintln!("note: gdb's breakpoints are in the old {name} until you enter `reload` there");
    }
    Ok(ExitCode::SUCCESS)
}

fn send(image: &[u8], program: &str, machine: &Running) -> Result<()> {
    let size = image.len() / 1024;
    // The machine would say so too, but only when it had heard all of it.
    ensure!(
        image.len() <= MAX_PUSHED_SIZE,
        "{program} has {size} KiB with its data, and a push takes {} MiB at most; boot it anew",
        MAX_PUSHED_SIZE >> 20
    );
    if size > QUICK_KIB {
        status(
            "Sending",
            format!("{size} KiB by serial port; a new boot is quicker"),
        );
    }

    let start = Instant::now();
    let outcome = Link::open(&machine.com2, TIMEOUT).and_then(|mut link| link.push(image));
    let verdict = outcome
        .map_err(explain)?
        .map_err(|reason| anyhow!(reason))?;
    let time = start.elapsed().as_secs_f32();
    status("Pushed", format!("{size} KiB in {time:.2}s: {verdict}"));
    Ok(())
}

/// The machine's system with `program` in it, and that program's name.
fn plan<'kit>(program: &str, machine: &Running, kit: &'kit Kit) -> Result<(Plan<'kit>, String)> {
    let plan = |folders| {
        let mut plan = Plan::new(kit, &machine.system_file, folders, &[])?;
        // There the machine's terminal looks for the symbols of a backtrace.
        plan.executables.clone_from(&machine.executables);
        anyhow::Ok(plan)
    };
    // One that has gone since boot is no reason to refuse another.
    let folders = machine.folders.iter().flat_map(|path| Folder::open(path));
    let as_booted = plan(folders.collect())?;
    let is_path = program.contains(['.', '/', '\\']) || Path::new(program).is_dir();
    if as_booted.system.locate(program).is_ok() || !is_path {
        return Ok((as_booted, program.into()));
    }
    let folder = Folder::open(Path::new(program))?;
    let name = folder.name.clone();
    if as_booted.system.locate(&name).is_ok() && folder.is_own_source(kit) {
        return Ok((as_booted, name));
    }
    let mut folders = as_booted.folders;
    folders.retain(|other| other.name != name);
    folders.push(folder);
    Ok((plan(folders)?, name))
}

fn explain(error: io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::TimedOut => anyhow!(
            "the machine has not answered for {TIMEOUT:?}; \
             is it paused, or was it built without [program.courier]?"
        ),
        _ => anyhow!("cannot reach the machine, which may have stopped: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_folder_of_the_checkout_is_told_from_another_of_its_name() -> Result<()> {
        let (kit, elsewhere) = (Tool::Xtask.kit()?, tempfile::tempdir()?);
        let own = Folder::open(&kit.source().join("apps/../servers/pcspk/"))?;
        assert!(own.is_own_source(&kit));

        let copy = elsewhere.path().join("pcspk");
        fs::create_dir(&copy)?;
        fs::copy(own.path.join("Cargo.toml"), copy.join("Cargo.toml"))?;
        assert!(!Folder::open(&copy)?.is_own_source(&kit));
        Ok(())
    }
}
