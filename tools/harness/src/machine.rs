//! A running QEMU: starting it, waiting on it, and what is left of it after a failure.

use std::fs::{self, File};
use std::io;
use std::path::{self, PathBuf};
use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::debug::cpu::Registers;
use crate::process::Tethered;
use crate::qmp::Qmp;
use crate::serial::Serial;
use crate::wire::{Com1, Listener};
use crate::{Error, Options, Result, qemu, sound};

const SERIAL_LOG: &str = "serial.log";
const QEMU_LOG: &str = "qemu.log";
const SCREENSHOT: &str = "screen.png";

/// A wait looks again after a tenth of the time that it has taken so far, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(25);
/// QEMU's own answers get this long, however short the timeout for the guest's.
const MONITOR_TIMEOUT: Duration = Duration::from_secs(60);

/// A running machine. Dropping it ends QEMU.
pub struct Machine {
    qemu: Tethered,
    /// `None` until QEMU has connected.
    monitor: Option<Qmp>,
    pub(crate) serial: Serial,
    /// How many frames of the recording are forgotten.
    pub(crate) sound_start: usize,
    pub(crate) has_virtio_input: bool,
    folder: TempDir,
    /// Where a failure leaves a copy of `folder`, and how its name starts.
    evidence: (PathBuf, String),
    pub(crate) executables: Option<PathBuf>,
    timeout: Duration,
    failed: bool,
}

impl Machine {
    #[track_caller]
    pub(crate) fn power_on(mut options: Options) -> Result<Self> {
        let test = thread::current()
            .name()
            .unwrap_or("pome")
            .replace("::", "-");
        let evidence = (path::absolute(&options.evidence)?, test + "-");
        let folder = TempDir::with_prefix("pome-machine-")?;
        if options.records_sound {
            options.pc.audio = sound::recorder(folder.path());
        }
        let listener = Listener::new()?;
        let mut command = options.pc.command(&options.image)?;
        let com1 = Com1::wire(&mut command, false)?;
        command
            .args(["-display", "none", "-qmp", &listener.backend()?])
            .args((!options.may_reboot).then_some("-no-reboot"))
            .args(options.arguments)
            .stderr(File::create(folder.path().join(QEMU_LOG))?);
        let has_virtio_input = command.get_args().any(|argument| {
            let models = ["virtio-keyboard", "virtio-tablet", "virtio-mouse"];
            models
                .iter()
                .any(|model| argument.to_string_lossy().starts_with(model))
        });
        let mut qemu = match Tethered::spawn(&mut command) {
            Ok(qemu) => qemu,
            Err(error) => {
                return Err(Error::new(format!(
                    "cannot start {} for {}: {error}; `cargo xtask test` sets up both",
                    qemu::program().display(),
                    options.image.display()
                )));
            }
        };
        let serial_log = File::create(folder.path().join(SERIAL_LOG))?;
        let mut machine = Self {
            serial: Serial::attach(com1.connect(&mut qemu)?, serial_log),
            qemu,
            monitor: None,
            sound_start: 0,
            has_virtio_input,
            folder,
            evidence,
            executables: options.executables,
            timeout: MONITOR_TIMEOUT,
            failed: false,
        };
        let stream = listener.accept(&mut machine.qemu)?;
        machine.monitor = stream.and_then(|stream| Qmp::new(stream, MONITOR_TIMEOUT).ok());
        if machine.monitor.is_none() {
            machine.wait_for_exit()?;
            return Err(machine.fail("QEMU did not start"));
        }
        machine.timeout = options.timeout;
        Ok(machine)
    }

    /// Tries `probe` until it finds something. `what` completes the error "waiting for ...".
    #[track_caller]
    pub fn wait_until<T>(
        &mut self,
        what: &str,
        mut probe: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let start = Instant::now();
        loop {
            // The probe comes after both of these, so it has the last word even if the host stalls.
            let timed_out = start.elapsed() > self.timeout;
            let ended = self.serial.receive().is_closed() && self.qemu.exit_status().is_some();
            if let Some(found) = probe(self)? {
                return Ok(found);
            }
            if self.serial.kernel_has_panicked() {
                return Err(self.fail(&format!("the kernel panicked while waiting for {what}")));
            }
            if ended {
                return Err(self.fail(&format!("QEMU ended while waiting for {what}")));
            }
            if timed_out {
                return Err(self.fail(&format!("waited {:?} for {what}", self.timeout)));
            }
            thread::sleep((start.elapsed() / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        }
    }

    /// Changes how long each wait may take.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// Leaves no folder behind for the failures so far, which the caller reports in its own way.
    pub fn dismiss_failure(&mut self) {
        self.failed = false;
    }

    /// Waits for QEMU to end by itself, as after `poweroff`.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> Result<ExitStatus> {
        self.wait_until("QEMU to exit", |machine| {
            let closed = machine.serial.is_closed();
            Ok(machine.qemu.exit_status().filter(|_| closed))
        })
    }

    /// Ends QEMU in good order, which completes the recording of its sound.
    #[track_caller]
    pub fn quit(&mut self) -> Result {
        if let Some(monitor) = &mut self.monitor {
            // QEMU may be gone before it answers.
            let _ = monitor.execute("quit", json!({}));
        }
        self.wait_for_exit().map(drop)
    }

    /// Guest instructions since power-on. Needs [`Options::count_instructions`].
    #[track_caller]
    pub fn instructions(&mut self) -> Result<u64> {
        match self.qmp("query-replay", json!({}))?["icount"].as_u64() {
            Some(count) if count > 0 => Ok(count),
            _ => Err(self.fail("QEMU has counted nothing; boot with `count_instructions`")),
        }
    }

    /// Runs a command of QEMU's human monitor, such as `info registers`, and returns its output.
    #[track_caller]
    pub fn monitor(&mut self, command: &str) -> Result<String> {
        let output = self.qmp("human-monitor-command", json!({ "command-line": command }))?;
        Ok(output.as_str().unwrap_or_default().replace("\r\n", "\n"))
    }

    #[track_caller]
    #[doc(hidden)]
    pub fn qmp(&mut self, command: &str, arguments: Value) -> Result<Value> {
        let Some(monitor) = &mut self.monitor else {
            return Err(Error::new("QEMU has not started"));
        };
        match monitor.execute(command, arguments) {
            Ok(answer) => Ok(answer),
            Err(error) => Err(self.fail(&format!("QEMU's `{command}` failed: {error}"))),
        }
    }

    pub(crate) fn has_halted(&mut self) -> bool {
        let registers = self.monitor.as_mut().map(Registers::read);
        registers.is_some_and(|registers| registers.is_ok_and(|cpu| cpu.has_halted()))
    }

    /// The latest backtrace on COM1, explained. Needs [`Options::symbols_in`].
    pub fn backtrace(&mut self) -> Option<String> {
        let executables = self.executables.clone()?;
        let text = String::from_utf8_lossy(self.serial_bytes());
        let mut whole_lines = text
            .split_inclusive('\n')
            .filter(|it| it.ends_with('\n'))
            .rev();
        whole_lines.find_map(|line| {
            let frames = crate::debug::backtrace::explain(line, &executables)?;
            Some(format!("{}\n{frames}", line.trim_end()))
        })
    }

    /// A file in this machine's own folder.
    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// An error with all that is known of the machine's last moments.
    #[track_caller]
    pub(crate) fn fail(&mut self, problem: &str) -> Error {
        self.failed = true;
        let mut message = problem.to_owned();
        if let Some(status) = self.qemu.exit_status() {
            message += &format!("\nQEMU has ended ({status})");
        }
        for name in [QEMU_LOG, SERIAL_LOG] {
            let bytes = fs::read(self.file(name)).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes).replace('\x1b', "^[");
            let lines: Vec<_> = text.lines().collect();
            if !lines.is_empty() {
                let tail = lines[lines.len().saturating_sub(15)..].join("\n  | ");
                message += &format!("\n{name} ends with:\n  | {tail}");
            }
        }
        Error::new(message)
    }

    fn keep_evidence(&mut self) -> io::Result<()> {
        let (parent, prefix) = &self.evidence;
        fs::create_dir_all(parent)?;
        let kept = TempDir::with_prefix_in(prefix, parent)?.keep();
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            fs::copy(file.path(), kept.join(file.file_name()))?;
        }
        eprintln!("serial log: {}", kept.join(SERIAL_LOG).display());
        let path = kept.join(SCREENSHOT);
        if self.screenshot().and_then(|it| it.save(&path)).is_ok() {
            eprintln!("screenshot: {}", path.display());
        }
        Ok(())
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        if !self.failed && !thread::panicking() {
            return;
        }
        eprint!("{}", self.backtrace().unwrap_or_default());
        if let Err(error) = self.keep_evidence() {
            eprintln!("cannot keep the serial log: {error}");
        }
    }
}
