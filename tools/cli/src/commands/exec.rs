//! `exec`. `apps/utilities/src/exec_relay.rs` is its other half, and describes the lines between them.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use pome_harness::debug::backtrace;
use pome_harness::qemu::{self, Pc, Tethered};
use pome_harness::wire::{self, Com1};

use crate::disk::DiskOptions;
use crate::hardware::HardwareOptions;
use crate::image::ImageOptions;
use crate::install;
use crate::tool::Tool;

const RELAY: &str = "exec-relay";
const TIME_TO_BOOT: Duration = Duration::from_secs(60);
/// As for the `timeout` command.
const TIMED_OUT: u8 = 124;
const FAILED_TO_RUN: u8 = 125;
/// As when a program dies of SIGPIPE.
const OUTPUT_CLOSED: u8 = 141;

/// Run one program as if it were a host command, with its input, output and exit status
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask exec wc
  cargo xtask exec --timeout 10 ./hello world

The status is the program's. It is 124 after a timeout, 125 if the build or the machine fails,
and 127 if there is no such program.")]
pub struct Arguments {
    /// End the program after so long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    disk: DiskOptions,
    #[command(flatten)]
    image: ImageOptions,
    /// The program or its folder, and then its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_names = ["APP", "ARGS"], num_args = 1..)]
    command: Vec<String>,
}

fn seconds(text: &str) -> Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse()?)
        .ok()
        .filter(|time| !time.is_zero());
    time.context("it must be a positive number")
}

pub fn execute(arguments: Arguments, tool: &Tool) -> Result<ExitCode> {
    // A script must be able to tell this from the program's own status of 1.
    Ok(ExitCode::from(run(arguments, tool).unwrap_or_else(
        |error| {
            eprintln!("error: {error:#}");
            FAILED_TO_RUN
        },
    )))
}

enum Event {
    Ready,
    Ended(Result<u8>),
}

fn run(mut arguments: Arguments, tool: &Tool) -> Result<u8> {
    ensure!(
        !arguments.command[0].starts_with('-'),
        "there is no option `{}`",
        arguments.command[0]
    );
    let kit = tool.kit()?;
    let (folders, mut names) = arguments
        .image
        .folders_and(&kit, &[&arguments.command[0]])?;
    arguments.command[0] = names.remove(0);
    let plan = arguments.image.plan_with(&kit, folders)?;
    let has_all = plan.system.apps().any(|app| app == RELAY)
        && ["serial", "pipes"]
            .iter()
            .all(|role| plan.system.first_driver(role).is_some());
    ensure!(
        has_all,
        "`exec` needs the serial and pipes roles and the {RELAY} program, as in Pome's own system.toml"
    );
    install::ensure_qemu()?;
    let image = plan.write_image()?;
    let attached = arguments
        .disk
        .or_fresh(&plan.system, &arguments.hardware.qemu_arg)?;
    let pc = Pc {
        memory_mib: arguments.hardware.memory_mib(&image),
        sb16: true,
        devices: arguments.hardware.devices(&plan),
        arguments: arguments.hardware.qemu_arg.clone(),
        disks: Vec::from_iter(attached.disk.clone()),
        // The semicolon keeps it in front, where it can read COM1.
        command_line: format!("{RELAY};"),
        ..Pc::default()
    };
    let mut command = pc.command(&image)?;
    let com1 = Com1::wire(command.args(["-display", "none", "-no-reboot"]), false)?;
    let mut qemu = Tethered::spawn(&mut command)
        .with_context(|| format!("cannot start {}", qemu::program().display()))?;
    let (to_guest, from_guest) = com1.connect(&mut qemu)?;

    let ((sender, events), executables) = (mpsc::channel(), plan.executables.clone());
    thread::spawn(move || sender.send(Event::Ended(receive(from_guest, &executables, &sender))));
    match events.recv_timeout(TIME_TO_BOOT) {
        Ok(Event::Ready) => {}
        Ok(Event::Ended(outcome)) => return outcome,
        Err(_) => bail!("the machine has not booted in {TIME_TO_BOOT:?}"),
    }
    let name = arguments.command[0].clone();
    thread::spawn(move || send(to_guest, &arguments.command));
    match events.recv_timeout(arguments.timeout.unwrap_or(Duration::MAX)) {
        Ok(Event::Ended(outcome)) => outcome,
        Ok(Event::Ready) => bail!("the machine has started again"),
        Err(_) => {
            eprintln!("error: {name} has not ended in time");
            Ok(TIMED_OUT)
        }
    }
}

/// Sends the command and then the standard input, as fast as the guest takes it.
fn send(mut port: wire::Input, command: &[String]) -> io::Result<()> {
    let mut line = |kind: char, bytes: &[u8]| {
        port.write_all(format!("{kind}{}\n", BASE64_STANDARD.encode(bytes)).as_bytes())
    };
    command
        .iter()
        .try_for_each(|word| line('a', word.as_bytes()))?;
    line('r', &[])?;
    let mut bytes = [0; 3 * 1024];
    // Input that cannot be read is at its end, as when it is closed.
    while let Ok(length @ 1..) = io::stdin().read(&mut bytes) {
        line('i', &bytes[..length])?;
    }
    line('c', &[])?;
    // QEMU would take the port's closing for the end of its output too.
    loop {
        thread::park();
    }
}

/// Passes on what the program prints, and returns its exit status.
fn receive(port: wire::Output, executables: &Path, events: &Sender<Event>) -> Result<u8> {
    let (mut port, mut output) = (BufReader::new(port), io::BufWriter::new(io::stdout()));
    loop {
        let mut line = Vec::new();
        ensure!(
            port.read_until(b'\n', &mut line)? > 0,
            "the machine has ended before the program"
        );
        let line = String::from_utf8_lossy(line.trim_ascii());
        let Some((kind, text)) = line
            .strip_prefix('@')
            .and_then(|rest| rest.split_at_checked(1))
        else {
            // The relay's own failure is all that the shell would report.
            if let Some(reason) = line
                .strip_prefix("error: ")
                .or(line.starts_with("kernel panic").then_some(&line))
            {
                return Err(anyhow!("{reason}"));
            }
            if let Some(frames) = backtrace::explain(&line, executables) {
                eprint!("{frames}");
            }
            continue;
        };
        let bytes = BASE64_STANDARD
            .decode(text)
            .context("the program's output has been garbled")?;
        let mut written = Ok(());
        if kind == "o" {
            written = output.write_all(&bytes);
        }
        if kind != "o" || !port.buffer().starts_with(b"@o") || !port.buffer().contains(&b'\n') {
            written = written.and_then(|()| output.flush());
        }
        match (kind, written) {
            (_, Err(error)) if error.kind() == ErrorKind::BrokenPipe => return Ok(OUTPUT_CLOSED),
            (_, Err(error)) => return Err(error).context("cannot write the program's output"),
            ("r", _) => _ = events.send(Event::Ready),
            ("e", _) => _ = io::stderr().write_all(&bytes),
            ("x", _) => return bytes.first().copied().context("the program has no status"),
            _ => {}
        }
    }
}
