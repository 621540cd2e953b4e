//! `cargo xtask pictures`

use std::process::ExitCode;

use anyhow::Result;
use pome_build::{Folder, Kit, Plan, Workspace, process};

use crate::install;

const EXAMPLES: [&str; 2] = ["examples/bricks", "examples/orbits"];

/// Remake the screenshots and the animation in docs/images from real runs
#[derive(clap::Args)]
pub struct Arguments {}

pub fn execute(_: Arguments, workspace: &Workspace) -> Result<ExitCode> {
    install::ensure_qemu()?;
    let kit = Kit::Source(workspace.clone());
    let folders = EXAMPLES.map(|folder| Folder::open(&kit.source().join(folder)));
    let folders = folders.into_iter().collect::<Result<_>>()?;
    let plan = Plan::new(&kit, &kit.system_file(), folders, &[])?;
    let image = plan.executables.join("pome.img");
    pome_mkimage::save(&image, &plan.image()?)?;
    let mut cargo = workspace.cargo("run");
    cargo.args(["--package=xtask", "--example=pictures", "--"]);
    process::run(cargo.arg(image).arg("docs/images"))?;
    Ok(ExitCode::SUCCESS)
}
