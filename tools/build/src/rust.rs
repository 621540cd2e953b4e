//! Compiles the Rust program in a folder.
//!
//! Most of such a program is Pome's crates and what those depend on. So all folders keep their
//! intermediate files in one place, and only the first to need a crate compiles it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::{Kit, TARGET, Workspace, addresses, guest, mirror, process};

const BUILD_DIR: &str = "CARGO_BUILD_BUILD_DIR";

/// Returns the ELF file of the program `name`, which is in `folder`.
pub fn build(name: &str, folder: &Path, address: u32, kit: &Kit) -> Result<PathBuf> {
    let has_mirror = mirror::refresh(kit.source(), folder)?;
    let workspace = Workspace::containing(folder)?;
    let (package, binary) = binary_in(&workspace, name, folder)?;
    let mut cargo = guest::cargo("build", kit.source())?;
    cargo.args([format!("--package={package}"), format!("--bin={binary}")]);
    cargo.envs([addresses::variable(binary, address)]);
    let _lock = has_mirror
        .then(|| share_builds(&mut cargo, &workspace, kit))
        .transpose()?;
    process::run(cargo.current_dir(folder))?;
    Ok(workspace.executables().join(binary))
}

/// Has `cargo` use the shared folder, which is this workspace's until the result is dropped.
fn share_builds(cargo: &mut Command, workspace: &Workspace, kit: &Kit) -> Result<File> {
    let shared = kit.target_folder().join("rust");
    let owners = shared.join("owners");
    let lock = fs::create_dir_all(&owners).and_then(|()| File::create(shared.join("lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", shared.display()))?;
    lock.lock()?;

    // Cargo knows a crate by its path from the workspace's root, and by the dates of its files.
    // That makes every folder's copy of Pome's crates the same to it. But it also makes two folders
    // that both hold a `pong` look alike, and the second must not be given the first one's.
    cargo.env(BUILD_DIR, &shared);
    let root = workspace.root().as_os_str().as_encoded_bytes();
    for package in workspace.packages() {
        let owner = owners.join(&package.name);
        if fs::read(&owner).is_ok_and(|last| last != root) {
            let mut clean = process::cargo();
            clean.args([
                "clean",
                "--quiet",
                "--target",
                TARGET,
                "--profile",
                guest::PROFILE,
            ]);
            clean
                .arg("--config")
                .arg(guest::configuration(kit.source()));
            clean
                .arg(format!("--package={}", package.name))
                .env(BUILD_DIR, &shared);
            process::run(clean.current_dir(workspace.root()))?;
        }
        fs::write(owner, root)?;
    }
    Ok(lock)
}

/// The package and name of the binary that is called `name`, or else of the only one in `folder`.
fn binary_in<'a>(
    workspace: &'a Workspace,
    name: &str,
    folder: &Path,
) -> Result<(&'a str, &'a str)> {
    let here = folder.canonicalize()?;
    let mut binaries = Vec::new();
    for package in workspace.packages() {
        if package.manifest_path.canonicalize()?.starts_with(&here) {
            let targets = package.targets.iter().filter(|target| target.is("bin"));
            binaries.extend(targets.map(|target| (package.name.as_str(), target.name.as_str())));
        }
    }
    let named = binaries.iter().find(|(_, binary)| *binary == name);
    match (named, &binaries[..]) {
        (Some(&binary), _) | (None, &[binary]) => Ok(binary),
        (None, []) => bail!("its Cargo.toml has no binary"),
        (None, _) => bail!("it has several binaries, and none is named {name}"),
    }
}
