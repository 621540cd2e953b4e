//! QEMU's command line: the PC that both the tests and `cargo xtask run` boot.

use std::net::SocketAddr;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, io};

pub use crate::disk::{Bus, Disk, Writes};
pub use crate::process::Tethered;

/// The environment variable that names another QEMU binary.
pub const PROGRAM_VARIABLE: &str = "POME_QEMU";

static DEFAULT_PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// For a QEMU that is not on the path.
#[doc(hidden)]
pub fn set_default_program(path: PathBuf) {
    _ = DEFAULT_PROGRAM.set(path);
}

/// The QEMU binary to start.
pub fn program() -> PathBuf {
    let chosen = env::var_os(PROGRAM_VARIABLE).filter(|name| !name.is_empty());
    let program = (chosen.map(PathBuf::from).or(DEFAULT_PROGRAM.get().cloned()))
        .unwrap_or_else(|| "qemu-system-x86_64".into());
    // QEMU starts in another folder.
    match path::absolute(&program) {
        Ok(absolute) if program.components().count() > 1 => absolute,
        _ => program,
    }
}

/// QEMU's own default.
const USUAL_MEMORY_MIB: u32 = 128;

/// The usual RAM, or for an image with large data files, enough to leave 96 MiB beside it.
pub fn memory_mib_for(image: &Path) -> u32 {
    let size = image.metadata().map_or(0, |it| it.len().div_ceil(1 << 20));
    USUAL_MEMORY_MIB.max(size as u32 + 96)
}

/// From QEMU 8.2 on, each must be told where its sound goes.
const SOUND_CARDS: [&str; 9] = [
    "AC97",
    "ac97",
    "ES1370",
    "adlib",
    "cs4231a",
    "gus",
    "hda-duplex",
    "hda-output",
    "sb16",
];

/// Of a device that is written as for `-device`.
pub fn model_of(device: &str) -> &str {
    device.split(',').next().unwrap_or_default()
}

/// The emulated hardware.
#[derive(Clone, Debug)]
pub struct Pc {
    pub memory_mib: u32,
    pub cpu: String,
    pub accelerator: String,
    /// Each as for `-machine`.
    pub machine_options: Vec<String>,
    /// Where sound goes, as for `-audiodev` but without an id.
    pub audio: String,
    pub sb16: bool,
    /// Each as for `-device`.
    pub devices: Vec<String>,
    pub disks: Vec<Disk>,
    /// More arguments for QEMU. Any paths in them are from the current folder.
    pub arguments: Vec<String>,
    /// What `init` runs once it has booted.
    pub command_line: String,
    /// Where a `trace::Recorder` listens. With one, tracing is on from boot.
    pub tracer: Option<SocketAddr>,
}

impl Default for Pc {
    fn default() -> Self {
        Self {
            memory_mib: USUAL_MEMORY_MIB,
            cpu: "qemu64,+smep,+smap,+umip".into(),
            accelerator: "tcg".into(),
            machine_options: Vec::new(),
            audio: "none".into(),
            sb16: false,
            devices: Vec::new(),
            disks: Vec::new(),
            arguments: Vec::new(),
            command_line: String::new(),
            tracer: None,
        }
    }
}

impl Pc {
    /// The command that boots `image`. The caller adds a display and a serial port.
    pub fn command(&self, image: &Path) -> io::Result<Command> {
        // QEMU puts the image's path, unquoted, at the start of the kernel's command line.
        // Starting in its folder keeps any spaces in that path out.
        let image = path::absolute(image)?;
        let (folder, mut name) =
            (image.parent().zip(image.file_name())).ok_or(io::ErrorKind::IsADirectory)?;
        let mut qemu = Command::new(program());
        if self.arguments.is_empty() {
            qemu.current_dir(folder);
        } else {
            name = image.as_os_str();
        }
        let is_iso = image.extension() == Some("iso".as_ref());
        if is_iso {
            // The BIOS would try a disk first.
            qemu.args(["-boot", "d", "-cdrom"]).arg(name);
        } else {
            // The dashes tell `init` where the path ends.
            qemu.arg("-kernel").arg(name);
            let options = self.tracer.map_or("", |_| "--trace ");
            qemu.args(["-append", &format!("{options}-- {}", self.command_line)]);
        }
        qemu.args(["-accel", &self.accelerator, "-cpu", &self.cpu]);
        qemu.args(["-m", &self.memory_mib.to_string(), "-nic", "none"]);
        qemu.args(["-audiodev", &format!("{},id=audio", self.audio)]);
        qemu.args(["-machine", "pcspk-audiodev=audio"]);
        for option in &self.machine_options {
            qemu.args(["-machine", option]);
        }
        if !is_iso && self.has_idle_sata() {
            qemu.args(["-machine", "sata=off"]);
        }
        if let Some(tracer) = self.tracer {
            // After `poweroff`, the tracer reads the last events and then ends QEMU.
            qemu.args(["-qmp", &format!("tcp:{tracer},nodelay=on"), "-no-shutdown"]);
        }
        if self.sb16 && self.devices.iter().all(|device| model_of(device) != "sb16") {
            qemu.args(["-device", "sb16,audiodev=audio"]);
        }
        for device in &self.devices {
            let needs_output =
                SOUND_CARDS.contains(&model_of(device)) && !device.contains("audiodev=");
            let output = if needs_output { ",audiodev=audio" } else { "" };
            qemu.args(["-device", &format!("{device}{output}")]);
        }
        for (number, disk) in self.disks.iter().enumerate() {
            qemu.args(disk.arguments(number)?);
            if disk.writes != Writes::Kept {
                // QEMU would keep them in /var/tmp, which a sandbox may lack.
                qemu.env("TMPDIR", path::absolute(env::temp_dir())?);
            }
        }
        qemu.args(&self.arguments);
        Ok(qemu)
    }

    /// Whether this is a q35 with no use for its SATA controller, on which QEMU 10's BIOS would
    /// spend 30 s.
    fn has_idle_sata(&self) -> bool {
        const SIGNS_OF_USE: [&str; 6] = ["sata=", "ide-", "-cdrom", "-hd", "if=ide", "media=cdrom"];
        let all = [&self.machine_options, &self.devices, &self.arguments];
        let mut words = all.into_iter().flatten();
        let is_q35 = |part: &str| {
            let model = part.trim_start_matches("type=");
            model == "q35" || model.starts_with("pc-q35-")
        };
        // A drive that names no interface is on that controller.
        let uses_sata = |word: &String| {
            SIGNS_OF_USE.iter().any(|sign| word.contains(sign))
                || word.contains("file=") && !word.contains("if=")
        };
        words.clone().any(|word| word.split(',').any(is_q35))
            && !words.any(uses_sata)
            && self.disks.iter().all(|disk| disk.bus != Bus::Ide)
    }
}

/// `path` as the value of an option, where a single comma would end it.
pub fn escape(path: &Path) -> String {
    path.to_string_lossy().replace(',', ",,")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_q35_goes_without_sata_unless_something_may_need_it() -> io::Result<()> {
        for (image, arguments, is_off) in [
            ("a.img", "-machine q35", true),
            ("a.img", "-M type=pc-q35-7.2,hpet=off", true),
            ("a.img", "-M q35 -drive file=d.img,if=virtio", true),
            ("a.img", "-M q35 -drive file=d.img", false),
            ("a.img", "-M q35 -hda d.img", false),
            ("a.img", "-M q35,sata=on", false),
            ("a.iso", "-M q35", false),
            ("a.img", "-M pc", false),
        ] {
            let pc = Pc {
                arguments: arguments.split(' ').map(Into::into).collect(),
                ..Pc::default()
            };
            let command = pc.command(Path::new(image))?;
            let found = command.get_args().any(|word| word == "sata=off");
            assert_eq!(found, is_off, "{image} {arguments}");
        }
        Ok(())
    }
}
