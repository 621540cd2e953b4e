//! Recordings. A file is QEMU's own log of a run's inputs, then a copy of its disk if it had one,
//! and then one line that says what ran.
//!
//! QEMU stops reading at the end of its log. It checks nothing itself: given another image, it
//! goes astray without a word.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pome_mkimage::{KERNEL, System};
use serde::{Deserialize, Serialize};

use super::disk_copy;
use crate::qemu::{Bus, Disk, Writes};

const MARKER: &[u8] = b"\nPome recording 1 ";

#[derive(Clone, Copy)]
pub enum Mode {
    Record,
    Replay,
}

impl Mode {
    /// For QEMU. Each instruction takes 4 ns of the guest's time.
    pub fn arguments(self, file: &Path) -> Result<[String; 2]> {
        let mode = match self {
            Self::Record => "record",
            Self::Replay => "replay",
        };
        let file = path::absolute(file)?.to_string_lossy().replace(',', ",,");
        Ok(["-icount".into(), format!("shift=2,rr={mode},rrfile={file}")])
    }
}

/// What must be the same for a replay.
#[derive(Serialize, Deserialize)]
pub struct Label {
    qemu: String,
    image: u32,
    /// Only to say what has changed, when the image has.
    executables: BTreeMap<String, u32>,
    command_line: String,
    disk: Option<KeptDisk>,
}

#[derive(Serialize, Deserialize)]
struct KeptDisk {
    bus: Bus,
    size: u64,
    /// Where its copy is in the recording.
    bytes: Range<usize>,
}

impl Label {
    pub fn new(qemu: &Path, image: &Path, system: &System, executables: &Path) -> Result<Self> {
        let version = Command::new(qemu).arg("--version").output();
        let version = version.with_context(|| format!("cannot start {}", qemu.display()))?;
        let version = String::from_utf8_lossy(&version.stdout);
        let is_number = |word: &&str| word.starts_with(|it: char| it.is_ascii_digit());

        let checksum = |path: &Path| read(path).map(|bytes| crc32fast::hash(&bytes));
        let names = system.programs().map(|(name, _)| name).chain([KERNEL]);
        let executables = names.map(|name| Ok((name.into(), checksum(&executables.join(name))?)));
        Ok(Self {
            qemu: version
                .split_whitespace()
                .find(is_number)
                .unwrap_or_default()
                .into(),
            image: checksum(image)?,
            executables: executables.collect::<Result<_>>()?,
            command_line: String::new(),
            disk: None,
        })
    }

    /// Copies `disk` into the recording, once QEMU has ended. Its writes must have been
    /// [`Writes::Repeatable`], so that it is as the run found it.
    pub fn keep_disk(&mut self, file: &Path, disk: &Disk) -> Result<()> {
        let keep = || {
            let recording = File::options().append(true).open(file)?;
            let start = recording.metadata()?.len() as usize;
            let size = disk_copy::pack(&disk.path, &recording)?;
            let bytes = start..recording.metadata()?.len() as usize;
            anyhow::Ok(KeptDisk {
                bus: disk.bus,
                size,
                bytes,
            })
        };
        let (from, to) = (disk.path.display(), file.display());
        self.disk = Some(keep().with_context(|| format!("cannot copy {from} into {to}"))?);
        Ok(())
    }

    fn of_recording(bytes: &[u8], file: &Path) -> Result<Self> {
        let start = bytes.windows(MARKER.len()).rposition(|it| it == MARKER);
        start
            .and_then(|start| serde_json::from_slice(&bytes[start + MARKER.len()..]).ok())
            .with_context(|| format!("{} is not a finished recording", file.display()))
    }

    /// Finishes the recording of a machine that booted with `command_line`, once QEMU has ended.
    pub fn seal(mut self, file: &Path, command_line: &str) -> Result<()> {
        self.command_line = command_line.into();
        let line = [MARKER, &serde_json::to_vec(&self)?].concat();
        (File::options().append(true).open(file))
            .and_then(|mut file| file.write_all(&line))
            .with_context(|| format!("cannot write {}", file.display()))
    }

    /// If this machine can replay `file`, returns the command line to boot it with.
    pub fn admit(&self, file: &Path) -> Result<String> {
        let (recorded, name) = (Self::of_recording(&read(file)?, file)?, file.display());
        ensure!(
            recorded.image == self.image,
            "{name} is a recording of another image: {}",
            self.difference_from(&recorded)
        );
        ensure!(
            recorded.qemu == self.qemu,
            "{name} was recorded with QEMU {}, and this is {}",
            recorded.qemu,
            self.qemu
        );
        Ok(recorded.command_line)
    }

    fn difference_from(&self, recorded: &Self) -> String {
        let mut all = recorded.executables.clone();
        all.extend(self.executables.clone());
        all.retain(|name, _| self.executables.get(name) != recorded.executables.get(name));
        if all.is_empty() {
            return "the programs are the same, but `--swap` or system.toml is not".into();
        }
        format!(
            "it differs in {}",
            Vec::from_iter(all.into_keys()).join(", ")
        )
    }
}

/// If the recording in `file` had a disk, writes it to `path` and gives it as a replay needs it.
pub fn restore_disk(file: &Path, path: &Path) -> Result<Option<Disk>> {
    let recording = read(file)?;
    let Some(KeptDisk { bus, size, bytes }) = Label::of_recording(&recording, file)?.disk else {
        return Ok(None);
    };
    let cannot = || format!("cannot unpack the disk of {}", file.display());
    let packed = recording.get(bytes).with_context(cannot)?;
    let unpacked = File::create(path).and_then(|disk| disk_copy::unpack(packed, size, &disk));
    unpacked.with_context(cannot)?;
    Ok(Some(Disk {
        path: path.into(),
        bus,
        writes: Writes::Repeatable,
    }))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(qemu: &str, image: u32, vga: u32) -> Label {
        Label {
            qemu: qemu.into(),
            image,
            executables: [("kbd".into(), 1), ("vga".into(), vga)].into(),
            command_line: String::new(),
            disk: None,
        }
    }

    #[test]
    fn a_recording_has_its_disk_as_it_was() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let [file, path, copy] = ["a.rec", "disk", "copy"].map(|name| folder.path().join(name));
        let contents = [&[0; 100_000], MARKER, &[0; 9000], b"end"].concat();
        fs::write(&path, &contents)?;
        fs::write(&file, "inputs")?;
        let (bus, writes) = (Bus::Ide, Writes::Repeatable);
        let mut label = label("7.2", 1, 1);
        label.keep_disk(
            &file,
            &Disk {
                path: path.clone(),
                bus,
                writes,
            },
        )?;
        label.seal(&file, "")?;
        fs::remove_file(path)?;

        assert!(read(&file)?.len() < 10_000);
        assert_eq!(restore_disk(&file, &copy)?.map(|disk| disk.bus), Some(bus));
        assert!(read(&copy)? == contents);
        Ok(())
    }

    #[test]
    fn a_refusal_names_the_file_and_the_difference() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("crash.rec");
        let refusal = |label: Label| label.admit(&file).unwrap_err().to_string();
        assert!(refusal(label("7.2", 1, 1)).starts_with("cannot read"));
        fs::write(&file, [0xff; 100]).unwrap();
        assert!(refusal(label("7.2", 1, 1)).ends_with("crash.rec is not a finished recording"));

        label("7.2", 1, 1).seal(&file, "snake --auto").unwrap();
        assert_eq!(label("7.2", 1, 1).admit(&file).unwrap(), "snake --auto");
        let other_driver = "crash.rec is a recording of another image: it differs in vga";
        assert!(refusal(label("7.2", 2, 2)).ends_with(other_driver));
        assert!(refusal(label("7.2", 2, 1)).contains("`--swap`"));
        assert!(refusal(label("10.0", 1, 1)).ends_with("QEMU 7.2, and this is 10.0"));
    }
}
