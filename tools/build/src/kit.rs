//! Pome's source, wherever it is: in a checkout, or unpacked from the `pome` command.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use pome_mkimage::System;

use crate::{Workspace, c, cache};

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
    /// Unpacks a `.tar.gz` of the source into the user's cache, unless the one called `name` is
    /// there. Returns its folder.
    pub fn unpack(name: &str, archive: &[u8]) -> Result<PathBuf> {
        let cache = cache::folder()?;
        let folder = cache.join(name);
        let unpack = || {
            fs::create_dir_all(&cache)?;
            let draft = tempfile::tempdir_in(&cache)?;
            let mut archive = tar::Archive::new(GzDecoder::new(archive));
            // Cargo goes by dates, so a new version's files must be newer than the last one's.
            archive.set_preserve_mtime(false);
            archive.unpack(draft.path())?;
            fs::rename(draft.path(), &folder)
        };
        // Another command may win the race to rename, which is as good.
        if !folder.is_dir()
            && let Err(error) = unpack()
            && !folder.is_dir()
        {
            let cache = cache.display();
            return Err(error).context(format!("cannot write to {cache}; set XDG_CACHE_HOME"));
        }
        Ok(folder)
    }

    /// The kit in a folder that [`Self::unpack`] returned.
    pub fn unpacked(folder: PathBuf) -> Result<Self> {
        if folder.join(COMPILED).is_dir() {
            return Ok(Self::Release(folder));
        }
        Workspace::containing(&folder).map(Self::Source)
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
    pub(crate) fn executables(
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
