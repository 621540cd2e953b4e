//! Which disk a machine gets.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use pome_build::process::status;
use pome_harness::Options;
use pome_harness::qemu::{Bus, Disk, Writes};
use pome_mkimage::System;
use tempfile::TempDir;

use super::{Claim, DEFAULT_MIB, create};

const ATA_DATA_PORT: u16 = 0x1f0;
/// The arguments with which QEMU takes a disk.
const QEMU_DISKS: [&str; 4] = ["drive", "blockdev", "hda", "hdb"];

#[derive(clap::Args, Default, PartialEq)]
pub struct DiskOptions {
    /// Attach this disk, and keep what is written to it
    #[arg(long, value_name = "FILE")]
    pub disk: Option<PathBuf>,
    /// Attach no disk
    #[arg(long, conflicts_with = "disk")]
    no_disk: bool,
}

impl DiskOptions {
    /// For `run`, whose usual disk is the user's own. To lack that one is no reason not to boot.
    pub fn or_users(&self, system: &System, qemu_arguments: &[String]) -> Result<Attached> {
        self.or(system, qemu_arguments, |bus| {
            Attached::users(bus).or_else(|reason| {
                status("Diskless", format!("with no disk, because {reason:#}"));
                Ok(Attached::default())
            })
        })
    }

    /// For scenarios, whose usual disk is an empty one for each machine.
    pub fn or_fresh(&self, system: &System, qemu_arguments: &[String]) -> Result<Attached> {
        self.or(system, qemu_arguments, Attached::fresh)
    }

    fn or(
        &self,
        system: &System,
        qemu_arguments: &[String],
        usual: impl FnOnce(Bus) -> Result<Attached>,
    ) -> Result<Attached> {
        // The usual disk would be found first, and hide one that is given to QEMU directly.
        let names_disk = |word: &String| QEMU_DISKS.contains(&word.trim_start_matches('-'));
        let wants_usual = !self.no_disk && !qemu_arguments.iter().any(names_disk);
        match (&self.disk, bus_for(system)) {
            (Some(path), bus) => Attached::file(path, bus.unwrap_or(Bus::Virtio)),
            (None, Some(bus)) if wants_usual => usual(bus),
            (None, _) => Ok(Attached::default()),
        }
    }
}

/// Where the driver that boots in the `disk` role looks for a disk.
fn bus_for(system: &System) -> Option<Bus> {
    match system.first_driver("disk")? {
        "ramdisk" => None,
        driver if system.has_port(driver, ATA_DATA_PORT) => Some(Bus::Ide),
        _ => Some(Bus::Virtio),
    }
}

/// A machine's disk, if it has one. Keep this until the machine has ended.
#[derive(Default)]
pub struct Attached {
    pub disk: Option<Disk>,
    _claim: Option<Claim>,
    _folder: Option<TempDir>,
}

impl Attached {
    /// For `conform` and `compare`. Only the roles that keep files get a disk.
    pub fn for_trial(role: &str, system: &System, qemu_arguments: &[String]) -> Result<Self> {
        let no_disk = !["disk", "files"].contains(&role);
        DiskOptions {
            disk: None,
            no_disk,
        }
        .or_fresh(system, qemu_arguments)
    }

    pub fn add_to(&self, machine: Options) -> Options {
        self.disk.iter().cloned().fold(machine, Options::attach)
    }

    fn file(path: &Path, bus: Bus) -> Result<Self> {
        Ok(Self {
            _claim: Some(Claim::for_machine(path)?),
            disk: Some(Disk {
                path: path.into(),
                bus,
                writes: Writes::Kept,
            }),
            _folder: None,
        })
    }

    fn users(bus: Bus) -> Result<Self> {
        let folder = data_folder()?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let path = folder.join("disk.img");
        // It may also have been made just now, by another `run`.
        let is_new = match create(&path, DEFAULT_MIB) {
            Err(_) if path.exists() => false,
            made => made.map(|()| true)?,
        };
        let attached = Self::file(&path, bus)?;
        let age = if is_new { "a new disk" } else { "the disk" };
        status("Using", format!("{age} {}", path.display()));
        Ok(attached)
    }

    /// No write reaches the file, so every machine finds it empty.
    fn fresh(bus: Bus) -> Result<Self> {
        let folder = TempDir::with_prefix("pome-disk-").context("cannot make a temporary disk")?;
        let path = folder.path().join("disk.img");
        create(&path, DEFAULT_MIB)?;
        Ok(Self {
            disk: Some(Disk {
                path,
                bus,
                writes: Writes::Discarded,
            }),
            _claim: None,
            _folder: Some(folder),
        })
    }
}

/// Unlike the cache, it holds what cannot be made again.
fn data_folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let usual = match cfg!(target_os = "macos") {
        true => "Library/Application Support",
        false => ".local/share",
    };
    let base = variable("XDG_DATA_HOME")
        .or_else(|| variable("APPDATA"))
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(usual)))
        .context("there is no home folder to keep one in; set XDG_DATA_HOME")?;
    Ok(path::absolute(base.join("pome"))?)
}
