//! `run`

use std::io::{BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, bail, ensure};
use pome_build::Plan;
use pome_build::process::status;
use pome_harness::push::Port;
use pome_harness::qemu::{self, Pc, Tethered};

use crate::debugging::{DebugOptions, Debugging};
use crate::disk::{Attached, DiskOptions};
use crate::hardware::HardwareOptions;
use crate::image::{self, ImageOptions};
use crate::running::Running;
use crate::terminal::Terminal;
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
    };
    let _note = (!is_repeatable).then(|| {
        debugging.arguments.extend(com2.arguments());
        // A file system without locks is no reason not to boot.
        running
            .announce(&kit.target_folder())
            .inspect_err(|error| eprintln!("warning: `push` will not find this machine: {error}"))
    });

    let way_out = debugging.keyboard.way_out();
    status("Booting", format!("Pome. To leave, {way_out}"));
    let boot = |display| boot(&pc, &image, &debugging, &plan, display);
    if boot(window.unwrap_or("none"))? == Ending::NoWindow {
        status("Headless", "because QEMU cannot reach the display");
        boot("none")?;
    }
    debugging.finish(&pc)?;
    tracing.map_or(Ok(()), Tracing::finish)?;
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

#[derive(PartialEq)]
enum Ending {
    Clean,
    NoWindow,
}

fn boot(
    pc: &Pc,
    image: &Path,
    debugging: &Debugging,
    plan: &Plan,
    display: &str,
) -> Result<Ending> {
    let mut command = pc.command(image)?;
    command.args(["-name", "Pome", "-display", display]);
    debugging.keyboard.wire(&mut command);
    command.args(&debugging.arguments);
    let mut qemu = Tethered::spawn(command.stderr(Stdio::piped()))
        .with_context(|| format!("cannot start {}", qemu::program().display()))?;
    let _terminal = Terminal::attach(&mut qemu, debugging.keyboard, plan.executables.clone());

    let mut lacks_window = false;
    let complaints = BufReader::new(qemu.child.stderr.take().expect("stderr is piped"));
    for line in complaints.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        lacks_window |= desktop::is_window_failure(&line);
        eprintln!("{line}");
    }
    match qemu.wait()? {
        status if status.success() => Ok(Ending::Clean),
        _ if lacks_window => Ok(Ending::NoWindow),
        status => bail!("QEMU failed ({status})"),
    }
}

/// The words as `init` will split them again: at spaces, but not between double quotes.
fn command_line(words: impl IntoIterator<Item: AsRef<str>>) -> Result<String> {
    let quote = |word: &str| {
        ensure!(
            !word.contains('"'),
            "an app's argument cannot hold a double quote: {word}"
        );
        let is_plain = !word.is_empty() && !word.contains(char::is_whitespace);
        Ok(if is_plain {
            word.to_owned()
        } else {
            format!("\"{word}\"")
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
        let line = command_line(["snake", "--size", "8x8", "a b", "", "c,d"]).unwrap();
        assert_eq!(line, r#"snake --size 8x8 "a b" "" c,d"#);
        assert!(command_line(["say \"hi\""]).is_err());
    }
}
