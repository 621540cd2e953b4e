//! What apt would change, and a way to have QEMU that changes nothing.
//!
//! Debian's QEMU cannot be installed beside `qemu-utils` of another version, and apt would settle
//! that by removing the user's package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use pome_build::{cache, process};

pub const PROGRAM: &str = "apt-get";
const LAUNCHER_NAME: &str = "qemu-system-x86_64";
/// It lies beside the `root` that the packages are unpacked in.
const LAUNCHER: &str = r#"#!/bin/sh
root=$(dirname "$0")/root
for folder in "$root"/lib/*-linux-* "$root"/usr/lib/*-linux-*; do
    export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    [ -d "$folder/qemu" ] && export QEMU_MODULE_DIR="$folder/qemu"
done
exec "$root/usr/bin/qemu-system-x86_64" \
    -L "$root/usr/share/qemu" -L "$root/usr/share/seabios" -L "$root/usr/lib/ipxe/qemu" "$@"
"#;

#[derive(Debug, PartialEq)]
pub struct Plan {
    installs: Vec<String>,
    pub removes: Vec<String>,
}

impl Plan {
    /// What it takes to install `packages`.
    pub fn of(packages: &str) -> Result<Self> {
        let mut apt = Command::new(PROGRAM);
        apt.args(["install", "--simulate", "--no-install-recommends"]);
        Ok(Self::parse(&process::output(
            apt.args(packages.split(' ')),
        )?))
    }

    fn parse(simulation: &str) -> Self {
        let packages = |action: &str| {
            let lines = simulation
                .lines()
                .filter_map(|line| line.strip_prefix(action));
            Vec::from_iter(lines.filter_map(|line| Some(line.split(' ').next()?.into())))
        };
        Self {
            installs: packages("Inst "),
            removes: packages("Remv "),
        }
    }

    /// Puts what would be installed in the cache, where [`unpacked_qemu`] finds it.
    pub fn unpack_qemu(&self) -> Result<()> {
        let folder = folder()?;
        let _lock = cache::lock(&folder)?;
        // Whoever held the lock before may have done the work.
        if unpacked_qemu().is_some() {
            return Ok(());
        }
        let downloads = tempfile::tempdir()?;
        let mut apt = Command::new(PROGRAM);
        // apt's own user cannot write there, and it would warn of that.
        apt.args(["download", "--quiet=2", "--option=APT::Sandbox::User=root"]);
        process::run(apt.args(&self.installs).current_dir(&downloads))?;
        for package in fs::read_dir(&downloads)? {
            let mut dpkg = Command::new("dpkg-deb");
            process::run(
                dpkg.arg("--extract")
                    .arg(package?.path())
                    .arg(folder.join("root")),
            )?;
        }
        // It comes last, so that it stands for the whole.
        let launcher = folder.join(LAUNCHER_NAME);
        pome_mkimage::save(&launcher, LAUNCHER.as_bytes())?;
        make_executable(&launcher)
    }
}

/// The program that starts the QEMU in the cache, if there is one.
pub fn unpacked_qemu() -> Option<PathBuf> {
    let folder = folder().ok()?;
    process::find(folder.join("root/usr/bin").join(LAUNCHER_NAME))?;
    process::find(folder.join(LAUNCHER_NAME))
}

fn folder() -> Result<PathBuf> {
    Ok(cache::folder()?.join("qemu"))
}

fn make_executable(file: &Path) -> Result<()> {
    process::run(Command::new("chmod").arg("+x").arg(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removal_is_seen_before_it_happens() {
        let plan = Plan::parse(
            "The following packages will be REMOVED:\n  qemu-utils\n\
             Remv qemu-utils [1:10.0.2]\n\
             Inst seabios (1.16.2-1 Debian:12/stable [all])\n\
             Conf seabios (1.16.2-1 Debian:12/stable [all])\n",
        );
        assert_eq!(plan.installs, ["seabios"]);
        assert_eq!(plan.removes, ["qemu-utils"]);
    }
}
