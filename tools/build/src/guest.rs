//! How cargo compiles anything that runs inside the machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{TARGET, process, sysroot};

pub const PROFILE: &str = "guest";
const RUSTFLAGS: [&str; 3] = [
    // Nothing relocates a program, so nothing needs a segment that turns read-only afterwards.
    "-Crelocation-model=static",
    "-Clink-arg=-znorelro",
    "-Cforce-frame-pointers=yes",
];

/// The file in Pome's `source` that defines [`PROFILE`].
pub fn configuration(source: &Path) -> PathBuf {
    source.join(".cargo/config.toml")
}

/// `cargo SUBCOMMAND` with the guest's target and flags, and the profile from Pome's `source`.
/// Sets the target up if need be.
pub fn cargo(subcommand: &str, source: &Path) -> Result<Command> {
    let mut flags = RUSTFLAGS.join("\x1f");
    if let Some(sysroot) = sysroot::ensure()? {
        flags += &format!("\x1f--sysroot={}", sysroot.display());
    }
    let mut cargo = process::cargo();
    cargo.args([subcommand, "--target", TARGET, "--profile", PROFILE]);
    cargo.arg("--config").arg(configuration(source));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
    Ok(cargo)
}
