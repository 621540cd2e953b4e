//! A machine with COM1 on this process's standard input and output.
//!
//! QEMU is never given the terminal itself. This process passes the bytes on, and watches over the
//! machine, so that it can end one that would otherwise keep a script waiting for ever.

mod input;
mod output;
#[cfg_attr(unix, path = "tty/unix.rs")]
#[cfg_attr(windows, path = "tty/windows.rs")]
mod tty;

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pome_harness::Qmp;
use pome_harness::debug::cpu::Registers;
use pome_harness::qemu::{self, Tethered};
use pome_harness::wire::{Com1, Listener};
use serde_json::json;

pub use input::{Input, Keyboard};
use output::Progress;

const WATCH_INTERVAL: Duration = Duration::from_millis(50);
const QUESTION_INTERVAL: Duration = Duration::from_millis(500);
const MONITOR_TIMEOUT: Duration = Duration::from_secs(60);
/// A `reboot` makes two, since the BIOS adds its own.
const MOST_RESETS_TO_BOOT: u32 = 10;

/// How a machine ended.
pub struct Ending {
    pub status: ExitStatus,
    /// What QEMU wrote to its standard error, which has been shown.
    pub complaints: String,
    /// What went wrong inside it, or why it had to be ended.
    pub failure: Option<String>,
}

pub struct Session<'a> {
    pub input: &'a Input,
    pub keyboard: Keyboard,
    /// Whether a machine that is stuck stays, for gdb to look at.
    pub is_debugged: bool,
    /// The ELF files, with which each backtrace is explained.
    pub executables: &'a Path,
}

impl Session<'_> {
    /// Starts QEMU, which has no serial port yet, with `arguments` last. Returns when it has ended.
    pub fn run(&self, mut command: Command, arguments: &[String]) -> Result<Ending> {
        let com1 = Com1::wire(&mut command, self.keyboard == Keyboard::Qemu)?;
        let listener = Listener::new()?;
        command.args(["-qmp", &listener.backend()?]).args(arguments);
        let mut qemu = Tethered::spawn(command.stderr(Stdio::piped()))
            .with_context(|| format!("cannot start {}", qemu::program().display()))?;
        let stderr = qemu.child.stderr.take().expect("stderr is piped");
        let complaints = thread::spawn(|| pass_on(stderr));

        let (to_guest, from_guest) = com1.connect(&mut qemu)?;
        let progress = Arc::new(Progress::default());
        let output = thread::spawn({
            let (progress, executables) = (progress.clone(), self.executables.to_owned());
            move || output::show(from_guest, io::stdout(), &executables, &progress)
        });
        self.input.send_to(to_guest, self.keyboard, &progress);

        let mut raw_mode = None;
        let stream = listener.accept(&mut qemu)?;
        let monitor = stream.and_then(|stream| Qmp::new(stream, MONITOR_TIMEOUT).ok());
        let mut stuck = None;
        if let Some(mut monitor) = monitor {
            stuck = self.watch(&mut monitor, &progress, &mut raw_mode);
            // QEMU may be gone already, or before it answers.
            let answer = monitor.execute("quit", json!({}));
            let kind = answer.err().map(|error| error.kind());
            if let Some(ErrorKind::TimedOut | ErrorKind::WouldBlock) = kind {
                qemu.child.kill()?;
            }
        }
        let status = qemu.wait()?;
        _ = output.join();
        progress.end();
        Ok(Ending {
            status,
            complaints: complaints.join().unwrap_or_default(),
            failure: stuck.or(progress.failure()),
        })
    }

    /// Returns once the machine has ended or is to end, with the reason if that is a failure.
    fn watch(
        &self,
        monitor: &mut Qmp,
        progress: &Progress,
        raw_mode: &mut Option<tty::RawMode>,
    ) -> Option<String> {
        let mut asked = Instant::now();
        while !progress.has_ended() {
            // A process in the background may come to the foreground at any time.
            if raw_mode.is_none() && self.keyboard != Keyboard::Unused && self.input.has_terminal()
            {
                *raw_mode = tty::RawMode::enter().ok();
                self.input.start_reading();
            }
            if tty::is_output_closed() {
                return Some(output::CLOSED.into());
            }
            // QEMU can deadlock if it ends while it is being asked, so ask only with a reason.
            if !self.is_debugged && progress.may_be_stuck() && asked.elapsed() > QUESTION_INTERVAL {
                asked = Instant::now();
                if Registers::read(monitor).ok()?.has_halted() {
                    return Some("the machine has halted".into());
                }
                if progress.prompts() == 0 && monitor.resets() > MOST_RESETS_TO_BOOT {
                    return Some("the machine keeps resetting, as after a triple fault".into());
                }
            }
            progress.wait_for_end(WATCH_INTERVAL);
        }
        None
    }
}

/// Shows QEMU's messages, and returns them.
fn pass_on(stderr: impl Read) -> String {
    let mut complaints = String::new();
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        eprintln!("{line}");
        complaints = complaints + &line + "\n";
    }
    complaints
}
