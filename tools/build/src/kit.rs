//! Pome's source, wherever it is: in a checkout, or unpacked from the `pome` command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pome_mkimage::System;

use crate::{Workspace, c};

/// The folder of a release that holds each ELF file, any `NAME.data/`, and the C library.
pub const COMPILED: &str = "compiled";
/// The C library's name there.
pub const C_LIBRARY: &str = "libpome.a";

/// The file that lists the programs which `conform` and `compare` add to a system.
pub const DRILLS: &str = "apps/drill/programs.toml";

pub enum Kit {
    /// Pome's own programs are compiled as they are needed.
    Source(Workspace),
    /// They come compiled, in this folder's [`COMPILED`]. So only Rust programs need Rust.
    Release(PathBuf),
}

impl Kit {
    /// The kit in a folder that [`Bundle::unpack`](crate::Bundle::unpack) returned.
    pub fn unpacked(folder: PathBuf) -> Result<Self> {
        if folder.join(COMPILED).is_dir() {
            return Ok(Self::Release(folder));
        }
        // In a target folder that the user shares, cargo would take one version for another.
        let target = folder.join("target");
        let workspace = Workspace::containing(&folder)?;
        Ok(Self::Source(workspace.writing_to(&target, &target)))
    }

    /// The root of the source tree.
    pub fn source(&self) -> &Path {
        match self {
            Self::Source(workspace) => workspace.root(),
            Self::Release(folder) => folder,
        }
    }

    /// The folder that builds write to.
    pub fn target_folder(&self) -> PathBuf {
        match self {
            Self::Source(workspace) => workspace.target_folder().to_owned(),
            Self::Release(folder) => folder.join("target"),
        }
    }

    pub fn system_file(&self) -> PathBuf {
        self.source().join("system.toml")
    }

    /// Where the data files of one of Pome's own programs would be.
    pub fn data_folder(&self, name: &str) -> Option<PathBuf> {
        match self {
            Self::Source(workspace) => workspace.data_folder(name),
            Self::Release(folder) => Some(folder.join(COMPILED).join(format!("{name}.data"))),
        }
    }

    /// The folder with the ELF files of the kernel and of `programs`, which are some of those of
    /// `system`. If `only` names one, the others may be stale.
    pub fn executables(
        &self,
        system: &System,
        programs: &[&str],
        only: Option<&str>,
    ) -> Result<PathBuf> {
        match self {
            Self::Source(workspace) => workspace.compile_some(system, programs, only),
            Self::Release(folder) => {
                let folder = folder.join(COMPILED);
                match programs.iter().find(|name| !folder.join(name).is_file()) {
                    None => Ok(folder),
                    Some(name) => Err(unknown_program(system, name)),
                }
            }
        }
    }

    pub fn c_library(&self) -> Result<c::Library> {
        match self {
            Self::Source(workspace) => c::compile_library(workspace),
            Self::Release(folder) => Ok(c::Library {
                archive: folder.join(COMPILED).join(C_LIBRARY),
                source: folder.clone(),
            }),
        }
    }
}

pub(crate) fn unknown_program(system: &System, name: &str) -> anyhow::Error {
    let cause = format!("no binary of Pome's is named {name}, and no --app folder is");
    system
        .locate(name)
        .map_or_else(|it| it, |it| it.error(cause))
        .into()
}
