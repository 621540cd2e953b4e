//! The options that choose what goes into an image.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pome_build::{Folder, Kit, Plan, Workspace};
use pome_mkimage::Swap;

pub use pome_build::IMAGE_NAME as FILE_NAME;

#[derive(clap::Args)]
pub struct ImageOptions {
    /// Add the Rust, C or C++ program in this folder, named after it (repeatable)
    #[arg(long = "app", value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Boot with another driver in a role (repeatable)
    #[arg(long, value_name = "ROLE=DRIVER")]
    swap: Vec<Swap>,
    /// Use this file in place of system.toml
    #[arg(long, value_name = "FILE")]
    system: Option<PathBuf>,
    /// Build the kernel with the files in this folder laid over Pome's source
    #[arg(long, value_name = "DIR")]
    kernel: Option<PathBuf>,
}

impl ImageOptions {
    pub fn are_default(&self) -> bool {
        self.folders.is_empty()
            && self.swap.is_empty()
            && self.system.is_none()
            && self.kernel.is_none()
    }

    pub fn system_file(&self, kit: &Kit) -> PathBuf {
        self.system.clone().unwrap_or_else(|| kit.system_file())
    }

    pub fn folders(&self) -> Result<Vec<Folder>> {
        self.folders.iter().map(|path| Folder::open(path)).collect()
    }

    /// The same, and any of `drivers` that is a folder. Returns their names too.
    pub fn folders_and(&self, kit: &Kit, drivers: &[&str]) -> Result<(Vec<Folder>, Vec<String>)> {
        let (mut folders, mut names) = (self.folders()?, Vec::new());
        for &driver in drivers {
            let is_path = driver.contains(['.', '/', '\\']);
            if !is_path
                && (!Path::new(driver).is_dir() || self.plan(kit)?.system.locate(driver).is_ok())
            {
                names.push(driver.into());
                continue;
            }
            let folder = Folder::open(Path::new(driver))?;
            names.push(folder.name.clone());
            if !folder.is_own_source(kit) {
                folders.retain(|other| other.name != folder.name);
                folders.push(folder);
            }
        }
        Ok((folders, names))
    }

    pub fn plan<'kit>(&self, kit: &'kit Kit) -> Result<Plan<'kit>> {
        self.plan_with(kit, self.folders()?)
    }

    pub fn plan_with<'kit>(&self, kit: &'kit Kit, folders: Vec<Folder>) -> Result<Plan<'kit>> {
        let plan = Plan::new(kit, &self.system_file(kit), folders, &self.swap)?;
        match &self.kernel {
            Some(changes) => plan.with_kernel(changes),
            None => Ok(plan),
        }
    }
}

/// Writes the image of the checkout's `system.toml` to `target/`. Returns its path.
pub fn build_default(workspace: &Workspace) -> Result<PathBuf> {
    let (system, path) = (
        workspace.system()?,
        workspace.target_folder().join(FILE_NAME),
    );
    let image = pome_mkimage::assemble(&system, &workspace.compile(&system)?)?;
    pome_mkimage::save(&path, &image)?;
    Ok(path)
}
