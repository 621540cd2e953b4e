//! `cargo xtask dist`

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use pome_build::process::{self, status};
use pome_build::{Workspace, c, kit, mirror, sysroot};
use pome_mkimage::KERNEL;

/// What goes beside the command.
const PAPERS: [&str; 3] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"];

/// Write a release archive to target/dist: the pome command, with everything compiled
#[derive(clap::Args)]
pub struct Arguments {}

pub fn execute(_: Arguments, workspace: &Workspace) -> Result<ExitCode> {
    let target = workspace.target_folder();
    let compiled = target.join("dist-compiled");
    compile_into(&compiled, workspace)?;
    let (host, mut cargo) = (sysroot::host()?, workspace.cargo("build"));
    cargo.args(["--release", "--package=pome", "--target", &host]);
    process::run(cargo.env("POME_COMPILED", compiled))?;

    let name = format!("pome-{}-{host}", env!("CARGO_PKG_VERSION"));
    let (root, top) = (workspace.root(), Path::new(&name));
    let command = format!("pome{}", std::env::consts::EXE_SUFFIX);
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    tar.mode(tar::HeaderMode::Deterministic);
    let built = target.join(host).join("release").join(&command);
    tar.append_path_with_name(built, top.join(command))?;
    for paper in PAPERS {
        tar.append_path_with_name(root.join(paper), top.join(paper))?;
    }
    for folder in ["docs", "examples"] {
        tar.append_dir_all(top.join(folder), root.join(folder))?;
    }

    let archive = tar.into_inner()?.finish()?;
    let path = target.join(format!("dist/{name}.tar.gz"));
    pome_mkimage::save(&path, &archive)?;
    let size = archive.len() / 1024;
    status("Wrote", format!("{} ({size} KiB)", path.display()));
    Ok(ExitCode::SUCCESS)
}

/// Fills `folder` as [`kit::COMPILED`] describes.
fn compile_into(folder: &Path, workspace: &Workspace) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let system = workspace.system_with_drills()?;
    let executables = workspace.compile(&system)?;
    for name in system.programs().map(|(name, _)| name).chain([KERNEL]) {
        fs::copy(executables.join(name), folder.join(name))?;
        if let Some(data) = workspace.data_folder(name).filter(|it| it.is_dir()) {
            mirror::copy_tree(&data, &folder.join(format!("{name}.data")))?;
        }
    }
    let library = c::compile_library(workspace)?.archive;
    fs::copy(library, folder.join(kit::C_LIBRARY))?;
    Ok(())
}
