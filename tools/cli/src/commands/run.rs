//! `run`

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use pome_build::Plan;
use pome_build::process::status;
use pome_harness::push::Port;
use pome_harness::qemu::Pc;

use crate::debugging::DebugOptions;
use crate::disk::{Attached, DiskOptions};
use crate::hardware::HardwareOptions;
use crate::image::{self, ImageOptions};
use crate::running::Running;
use crate::terminal::{Input, Session};
use crate::tool::Tool;
use crate::tracing::Tracing;
use crate::{desktop, install};

/// Build, and boot in a window with sound. The serial shell is on this terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask run snake
  cargo xtask run --swap clock=rtc-timer snake --auto
  cargo xtask run --app ./pong pong")]
pub struct Arguments {
    /// Open no window and play no sound
    #[arg(long)]
    headless: bool,
    /// QEMU's accelerator, such as kvm
    #[arg(long, value_name = "NAME", default_value = "tcg")]
    accel: String,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    disk: DiskOptions,
    #[command(flatten)]
    image: ImageOptions,
    /// Trace from boot, and write a file that Perfetto opens
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "replay"])]
    trace: Option<PathBuf>,
    #[command(flatten)]
    debug: DebugOptions,
    /// A program to start once the system has booted
    app: Option<String>,
    /// Its arguments. Everything from the first of them on is the program's
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

pub fn execute(arguments: Arguments, tool: &Tool) -> Result<ExitCode> {
    let kit = tool.kit()?;
    let plan = arguments.image.plan(&kit)?;
    if let Some(app) = &arguments.app {
        require_app(app, &plan)?;
    }
    let mut pc = Pc {
        accelerator: arguments.accel,
        sb16: true,
        devices: arguments.hardware.devices(&plan),
        arguments: arguments.hardware.qemu_arg.clone(),
        command_line: command_line(arguments.app.iter().chain(&arguments.args))?,
        ..Pc::default()
    };

    install::ensure_qemu()?;
    let window = match (!arguments.headless).then(desktop::window) {
        Some(Err(reason)) => {
            status("Headless", format!("because {reason:#}"));
            None
        }
        window => window.transpose()?,
    };
    let input = Input::open();
    // Any other image stays apart, so that different machines can start at the same time.
    let image = match arguments.image.are_default() {
        true => kit.target_folder().join(image::FILE_NAME),
        false => plan.executables.join(image::FILE_NAME),
    };
    pome_mkimage::save(&image, &plan.image()?)?;
    pc.memory_mib = arguments.hardware.memory_mib(&image);
    let is_repeatable = arguments.debug.is_repeatable();
    if window.is_some() && !is_repeatable {
        match desktop::audio() {
            Ok(backend) => pc.audio = backend.to_owned(),
            Err(reason) => status("Silent", format!("because {reason:#}")),
        }
    }

    if input.runs_before_poweroff(&pc.command_line) {
        pc.command_line.clear();
    }

    let attached = match arguments.debug.is_replay() {
        // A recording brings its own.
        true => Attached::default(),
        false => arguments.disk.or_users(&plan.system, &pc.arguments)?,
    };
    pc.disks.extend(attached.disk.clone());

    let tracing = arguments.trace.map(|file| Tracing::start(file, &mut pc));
    let tracing = tracing.transpose()?;
    let script = kit.target_folder().join("pome.gdb");
    let mut debugging = arguments.debug.prepare(&mut pc, &image, &plan, &script)?;
    let com2 = Port::reserve().context("cannot make a socket for `push`")?;
    let running = Running {
        com2: com2.address.clone(),
        system_file: path::absolute(arguments.image.system_file(&kit))?,
        folders: plan.folders.iter().map(|it| it.path.clone()).collect(),
        executables: plan.executables.clone(),
        has_gdb: debugging.has_gdb,
    };
    let _note = (!is_repeatable).then(|| {
        debugging.arguments.extend(com2.arguments());
        // A file system without locks is no reason not to boot.
        running
            .announce(&kit.target_folder())
            .inspect_err(|error| eprintln!("warning: `push` will not find this machine: {error}"))
    });

    let way_out = input.way_out(debugging.keyboard);
    status("Booting", format!("Pome. To leave, {way_out}"));
    let is_gdb_option = |word: &String| word == "-s" || word == "-gdb";
    let session = Session {
        input: &input,
        keyboard: debugging.keyboard,
        is_debugged: debugging.has_gdb || pc.arguments.iter().any(is_gdb_option),
        executables: &plan.executables,
    };
    let boot = |display| {
        let mut command = pc.command(&image)?;
        command.args(["-name", "Pome", "-display", display]);
        session.run(command, &debugging.arguments)
    };
    let mut ending = boot(window.unwrap_or("none"))?;
    if !ending.status.success() && desktop::is_window_failure(&ending.complaints) {
        status("Headless", "because QEMU cannot reach the display");
        ending = boot("none")?;
    }
    ensure!(ending.status.success(), "QEMU failed ({})", ending.status);
    // A recording or a trace of a failure is the one that is wanted.
    debugging.finish(&pc)?;
    tracing.map_or(Ok(()), Tracing::finish)?;
    if let Some(failure) = ending.failure {
        bail!(failure);
    }
    // QEMU calls this a success.
    let was_killed = ending.complaints.contains("terminating on signal");
    ensure!(!was_killed, "QEMU was ended by a signal");
    Ok(ExitCode::SUCCESS)
}

fn require_app(name: &str, plan: &Plan) -> Result<()> {
    let apps = Vec::from_iter(plan.system.apps());
    if apps.contains(&name) {
        return Ok(());
    }
    ensure!(
        !Path::new(name).is_dir() || plan.system.locate(name).is_ok(),
        "there is no app `{name}`; to build that folder, add `--app {name}`"
    );
    bail!("there is no app `{name}`; the apps are {}", apps.join(", "))
}

/// The words, as a line that the shell will split into the same again.
fn command_line(words: impl IntoIterator<Item: AsRef<str>>) -> Result<String> {
    let quote = |word: &str| {
        let is_plain = |it: char| it.is_alphanumeric() || "-_.,/:=+@%".contains(it);
        ensure!(
            !word.contains(char::is_control),
            "an app's argument cannot hold a control character: {word:?}"
        );
        Ok(match !word.is_empty() && word.chars().all(is_plain) {
            true => word.to_owned(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        })
    };
    let words = words.into_iter().map(|word| quote(word.as_ref()));
    Ok(words.collect::<Result<Vec<_>>>()?.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_quoted_only_where_they_need_it() {
        let line = command_line(["snake", "--size", "8x8", "a b", "", "c,d", "it's;"]).unwrap();
        assert_eq!(line, r"snake --size 8x8 'a b' '' c,d 'it'\''s;'");
        assert!(command_line(["two\nlines"]).is_err());
    }
}
