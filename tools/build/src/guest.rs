//! How cargo compiles anything that runs inside the machine.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use elf::ElfBytes;
use elf::endian::LittleEndian;
use walkdir::WalkDir;

use crate::process::{self, status};
use crate::{TARGET, Workspace, sysroot};

pub const PROFILE: &str = "guest";
pub const RUSTFLAGS: [&str; 3] = [
    // Nothing relocates a program, so nothing needs a segment that turns read-only afterwards.
    "-Crelocation-model=static",
    "-Clink-arg=-znorelro",
    "-Cforce-frame-pointers=yes",
];

/// [`PROFILE`] inherits these, so what a user has chosen for the host's programs would otherwise
/// reach the guest's. Unlike its own keys, they give way to `CARGO_PROFILE_GUEST_DEBUG` and its kin.
const RELEASE_PROFILE: [&str; 11] = [
    "opt-level=3",
    "debug='line-tables-only'",
    "split-debuginfo='off'",
    "strip=false",
    "debug-assertions=false",
    "overflow-checks=false",
    "lto=false",
    "panic='abort'",
    "incremental=false",
    "codegen-units=16",
    "rpath=false",
];
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";

/// Whether the user has turned optimization off for the whole system, to debug it.
pub fn is_unoptimized() -> bool {
    env::var_os("CARGO_PROFILE_GUEST_OPT_LEVEL").is_some_and(|level| level == "0")
}

/// Has `cargo` compile for the guest with `rustflags`, whatever the user's own settings are.
pub fn aim(cargo: &mut Command, rustflags: &[&str]) {
    cargo.args(["--target", TARGET]);
    for setting in RELEASE_PROFILE {
        cargo.arg(format!("--config=profile.release.{setting}"));
    }
    cargo.arg(format!("--config=target.{TARGET}.linker='rust-lld'"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
}

/// `cargo SUBCOMMAND` in `workspace`, with the guest's target and flags, and the profile from
/// Pome's `source`. Sets the target up if need be.
pub fn cargo(subcommand: &str, source: &Path, workspace: &Workspace) -> Result<Command> {
    let sysroot = sysroot::ensure()?.map(|folder| format!("--sysroot={}", folder.display()));
    let flags = Vec::from_iter(RUSTFLAGS.into_iter().chain(sysroot.as_deref()));
    let mut cargo = workspace.cargo(subcommand);
    aim(&mut cargo, &flags);
    cargo.args(["--profile", PROFILE, "--config"]);
    cargo.arg(source.join(".cargo/config.toml"));
    cargo.env("CARGO_TARGET_DIR", workspace.target_folder());
    cargo.env("CARGO_BUILD_BUILD_DIR", workspace.build_folder());
    Ok(cargo)
}

/// Runs `command`, which came from [`cargo`] and makes `products`.
///
/// Cargo trusts a file for as long as it exists. So if one is damaged, as after a power cut or on a
/// full disk, this starts again from nothing.
pub fn build(command: &mut Command, workspace: &Workspace, products: &[PathBuf]) -> Result<()> {
    let outcome = process::run(command);
    let damaged = match outcome {
        Ok(()) => products.iter().find(|file| !is_whole(file)).cloned(),
        Err(_) => empty_library(workspace.build_folder()),
    };
    let Some(damaged) = damaged else {
        return outcome;
    };
    status("Rebuilding", format!("as {} is damaged", damaged.display()));
    // `cargo clean --profile` would leave the target's folder.
    let roots = [workspace.target_folder(), workspace.build_folder()];
    for folder in roots.into_iter().flat_map(profile_folders) {
        _ = fs::remove_dir_all(folder);
    }
    process::run(command)
}

fn is_whole(product: &Path) -> bool {
    // An ELF file ends with its table of sections, so one that is cut short does not parse.
    fs::read(product).is_ok_and(|bytes| {
        bytes.starts_with(ARCHIVE_MAGIC) || ElfBytes::<LittleEndian>::minimal_parse(&bytes).is_ok()
    })
}

/// One for the guest's code, and one for the macros and build scripts that make it.
fn profile_folders(root: &Path) -> [PathBuf; 2] {
    [root.join(TARGET).join(PROFILE), root.join(PROFILE)]
}

fn empty_library(build_folder: &Path) -> Option<PathBuf> {
    let files = profile_folders(build_folder)
        .into_iter()
        .flat_map(WalkDir::new);
    let is_library = |file: &Path| match file.extension().and_then(|end| end.to_str()) {
        Some("rlib" | "so" | "dylib" | "dll") => true,
        // `cargo check` leaves empty ones on purpose.
        Some("rmeta") => file.with_extension("rlib").exists(),
        _ => false,
    };
    let mut files = files.flatten().map(|entry| entry.into_path());
    files.find(|file| is_library(file) && fs::metadata(file).is_ok_and(|file| file.len() == 0))
}
