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
use crate::lockstep::{self, Lockstep};
use crate::process::Tethered;
use crate::qmp::Qmp;
use crate::serial::Serial;
use crate::wire::{Com1, Listener};
use crate::{Error, Options, Result, qemu, sound};

const SERIAL_LOG: &str = "serial.log";
const QEMU_LOG: &str = "qemu.log";
/// What QEMU has sent on COM1. Its size tells how much is still on its way.
const SERIAL_COPY: &str = "serial.sent";
const SCREENSHOT: &str = "screen.png";

/// A wait looks again after a tenth of the time that it has taken so far, within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(25);
/// In lockstep each look costs more. Steps soon grow to the usual one, and after a second go on
/// growing slowly.
const SHORTEST_STEP: Duration = Duration::from_millis(2);
const USUAL_STEP: Duration = Duration::from_millis(20);
const LONGEST_STEP: Duration = Duration::from_millis(100);
/// A guest can be very slow to emulate, so a machine in lockstep also ends by the host's clock.
const LONGEST_LOCKSTEP: Duration = Duration::from_secs(600);
/// QEMU's own answers get this long, however short the timeout for the guest's.
const MONITOR_TIMEOUT: Duration = Duration::from_secs(60);

/// A running machine. Dropping it ends QEMU.
pub struct Machine {
    qemu: Tethered,
    /// `None` until QEMU has connected.
    monitor: Option<Qmp>,
    /// `None` if the machine runs freely, or has ended.
    lockstep: Option<Lockstep>,
    /// [`Self::now`] at some instant, from which it goes on by the host's clock unless in lockstep.
    epoch: (Duration, Instant),
    pub(crate) serial: Serial,
    output_limit: usize,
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
        let qtest = options.in_lockstep.then(Listener::new).transpose()?;
        if qtest.is_some() {
            options.pc.audio += lockstep::AUDIO_OPTIONS;
        }
        let mut command = options.pc.command(&options.image)?;
        let com1 = match &qtest {
            None => Com1::wire(&mut command, false)?,
            Some(qtest) => {
                command.args(lockstep::ARGUMENTS);
                command.args(["-qtest", &qtest.backend()?]);
                Com1::wire_with_copy(&mut command, &folder.path().join(SERIAL_COPY))?
            }
        };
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
            lockstep: None,
            epoch: (Duration::ZERO, Instant::now()),
            output_limit: options.output_limit,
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
        if let Some(qtest) = qtest
            && let Some(stream) = qtest.accept(&mut machine.qemu)?
            && let Some(monitor) = &mut machine.monitor
        {
            stream.set_read_timeout(Some(MONITOR_TIMEOUT))?;
            // If the guest has ended QEMU or does not pause, the first wait says so.
            match Lockstep::start(stream, monitor) {
                Ok(lockstep) => machine.lockstep = Some(lockstep),
                Err(_) => _ = machine.qemu.child.kill(),
            }
            machine.receive_all();
        }
        machine.timeout = options.timeout;
        Ok(machine)
    }

    /// The time since power-on: the guest's in [lockstep](Options::lockstep), or else the host's.
    pub fn now(&self) -> Duration {
        match &self.lockstep {
            Some(lockstep) => lockstep.now,
            None => self.epoch.0 + self.epoch.1.elapsed(),
        }
    }

    /// Lets `time` go by, as [`Self::now`] counts it.
    #[track_caller]
    pub fn pass(&mut self, time: Duration) -> Result {
        let end = self.now() + time;
        while self.lockstep.is_some() && self.now() < end {
            self.step(LONGEST_STEP.min(end - self.now()))?;
        }
        thread::sleep(end.saturating_sub(self.now()));
        Ok(())
    }

    #[track_caller]
    fn step(&mut self, time: Duration) -> Result {
        self.check_output_limit()?;
        self.serial.flush();
        let (Some(lockstep), Some(monitor)) = (&mut self.lockstep, &mut self.monitor) else {
            return Ok(());
        };
        let is_too_slow = match lockstep.step(time, monitor).map_err(|error| error.kind()) {
            Ok(()) if self.epoch.1.elapsed() < LONGEST_LOCKSTEP => {
                self.receive_all();
                return Ok(());
            }
            Ok(()) | Err(io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock) => true,
            // QEMU is ending, as after `poweroff`.
            Err(_) => false,
        };
        self.epoch = (self.now(), Instant::now());
        self.lockstep = None;
        if is_too_slow {
            _ = self.qemu.child.kill();
            return Err(self.fail("the machine took too much of the host's time, and was ended"));
        }
        Ok(())
    }

    /// Takes in all that the paused machine has sent.
    fn receive_all(&mut self) {
        let sent = fs::metadata(self.file(SERIAL_COPY)).map_or(0, |file| file.len());
        self.serial.receive_at_least(sent as usize);
    }

    #[track_caller]
    fn check_output_limit(&mut self) -> Result {
        if self.serial.size() <= self.output_limit {
            return Ok(());
        }
        let limit = self.output_limit / 1024;
        Err(self.fail(&format!("it printed more than the limit of {limit} KiB")))
    }

    /// Calls `look` while the CPU stands still.
    pub(crate) fn paused<T>(&mut self, look: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.lockstep.is_some() {
            return look(self);
        }
        self.monitor("stop")?;
        let seen = look(self);
        self.monitor("cont")?;
        seen
    }

    /// Tries `probe` until it finds something. `what` completes the error "waiting for ...".
    #[track_caller]
    pub fn wait_until<T>(
        &mut self,
        what: &str,
        mut probe: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let start = self.now();
        loop {
            // The probe comes after both of these, so it has the last word even if the host stalls.
            let waited = self.now() - start;
            let ended = self.serial.receive().is_closed() && self.qemu.exit_status().is_some();
            self.check_output_limit()?;
            if let Some(found) = probe(self)? {
                return Ok(found);
            }
            if self.serial.kernel_has_panicked() {
                return Err(self.fail(&format!("the kernel panicked while waiting for {what}")));
            }
            if ended {
                return Err(self.fail(&format!("QEMU ended while waiting for {what}")));
            }
            if waited > self.timeout {
                return Err(self.fail(&format!("waited {:?} for {what}", self.timeout)));
            }
            self.pass(match self.lockstep {
                None => (waited / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
                Some(_) => (waited / 3).clamp(SHORTEST_STEP, USUAL_STEP.max(waited / 50)),
            })?;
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

    /// For a command that QEMU refuses while the machine is paused.
    #[track_caller]
    pub(crate) fn qmp_running(&mut self, command: &str, arguments: Value) -> Result {
        let (Some(lockstep), Some(monitor)) = (&mut self.lockstep, &mut self.monitor) else {
            return self.qmp(command, arguments).map(drop);
        };
        match lockstep.execute_running(command, arguments, monitor) {
            Ok(()) => Ok(()),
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
