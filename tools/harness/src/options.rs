//! How to boot a machine.

use std::env;
use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::qemu::{Bus, Disk, Pc, Writes};
use crate::{Machine, Result};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// A machine that has not started yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) image: PathBuf,
    pub(crate) pc: Pc,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) records_sound: bool,
    pub(crate) may_reboot: bool,
    pub(crate) in_lockstep: bool,
    pub(crate) output_limit: usize,
    pub(crate) timeout: Duration,
    pub(crate) evidence: PathBuf,
    pub(crate) executables: Option<PathBuf>,
}

impl Options {
    /// A PC with SMEP, SMAP and UMIP that will boot `image`. It has 128 MiB, or more if that is large.
    pub fn new(image: impl Into<PathBuf>) -> Self {
        let seconds = env::var("POME_TIMEOUT").ok().and_then(|it| it.parse().ok());
        let image = image.into();
        Self {
            pc: Pc {
                memory_mib: crate::qemu::memory_mib_for(&image),
                ..Pc::default()
            },
            image,
            arguments: Vec::new(),
            records_sound: false,
            may_reboot: false,
            in_lockstep: false,
            output_limit: usize::MAX,
            timeout: seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs),
            evidence: env::temp_dir(),
            executables: None,
        }
    }

    /// The file that it will boot.
    pub fn image(&self) -> &Path {
        &self.image
    }

    pub fn memory_mib(mut self, size: u32) -> Self {
        self.pc.memory_mib = size;
        self
    }

    /// As for `-cpu`, such as `qemu64`.
    pub fn cpu(mut self, model: &str) -> Self {
        self.pc.cpu = model.into();
        self
    }

    /// As for `-machine`, such as `hpet=off`, `vmport=off` or `q35`.
    pub fn machine_option(mut self, option: &str) -> Self {
        self.pc.machine_options.push(option.into());
        self
    }

    /// Attaches a Sound Blaster 16.
    pub fn sb16(mut self) -> Self {
        self.pc.sb16 = true;
        self
    }

    /// Attaches hardware, each as for `-device`. A sound card plays where the speaker does.
    pub fn devices(mut self, devices: impl IntoIterator<Item: Into<String>>) -> Self {
        self.pc.devices.extend(devices.into_iter().map(Into::into));
        self
    }

    /// Attaches a raw file as a virtio disk. What the guest writes stays in the file.
    pub fn disk(self, path: impl Into<PathBuf>) -> Self {
        self.attach(Disk {
            path: path.into(),
            bus: Bus::Virtio,
            writes: Writes::Kept,
        })
    }

    /// As [`Self::disk`], but on the first ATA channel.
    pub fn ata_disk(self, path: impl Into<PathBuf>) -> Self {
        self.attach(Disk {
            path: path.into(),
            bus: Bus::Ide,
            writes: Writes::Kept,
        })
    }

    /// Attaches a disk of any kind.
    pub fn attach(mut self, disk: Disk) -> Self {
        self.pc.disks.push(disk);
        self
    }

    /// As [`Self::arguments`], but any paths in them are from the current folder.
    pub fn arguments_from_here(mut self, arguments: &[String]) -> Self {
        self.pc.arguments.extend_from_slice(arguments);
        self
    }

    /// A program and its arguments, for `init` to run once it has booted.
    pub fn command_line(mut self, line: &str) -> Self {
        self.pc.command_line = line.into();
        self
    }

    /// Traces from boot, for the `trace::Recorder` at this address.
    pub fn trace_to(mut self, recorder: SocketAddr) -> Self {
        self.pc.tracer = Some(recorder);
        self
    }

    /// Makes each instruction one guest nanosecond and skips idle time, whatever the host is
    /// doing. [`Machine::instructions`] reads the count.
    pub fn count_instructions(self) -> Self {
        self.arguments(["-icount", "shift=0,sleep=off"])
    }

    /// Makes all that happens independent of the host's load. The guest's clock counts 8 ns for an
    /// instruction and skips idle time. The machine runs only during a wait or [`Machine::pass`],
    /// and timeouts are by its clock.
    pub fn lockstep(mut self) -> Self {
        self.in_lockstep = true;
        self
    }

    /// Makes every wait fail once COM1 has sent more than this.
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.output_limit = bytes;
        self
    }

    /// Starts the RTC at a time such as `2031-03-04T12:00:00`.
    pub fn date(self, time: &str) -> Self {
        self.arguments(["-rtc", &format!("base={time}")])
    }

    /// Records the speaker and the sound card, for [`Machine::sound`].
    pub fn record_sound(mut self) -> Self {
        self.records_sound = true;
        self
    }

    /// Lets the machine reset. Otherwise a reset ends QEMU, so that a triple fault is noticed.
    pub fn allow_reboot(mut self) -> Self {
        self.may_reboot = true;
        self
    }

    /// More arguments for QEMU.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// How long each wait may take. The default is 60 s, or `POME_TIMEOUT` seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Where a failure leaves its folder. The default is the system's temporary folder.
    pub fn evidence_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.evidence = folder.into();
        self
    }

    /// The folder of the image's ELF files, with which a failure explains its backtraces.
    pub fn symbols_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.executables = Some(folder.into());
        self
    }

    /// Starts the machine, and waits for the serial shell's prompt.
    #[track_caller]
    pub fn boot(self) -> Result<Machine> {
        let mut machine = self.power_on()?;
        machine.wait_for_first_prompt()?;
        Ok(machine)
    }

    /// Starts the machine, and waits for nothing in it.
    #[track_caller]
    pub fn power_on(self) -> Result<Machine> {
        Machine::power_on(self)
    }
}
