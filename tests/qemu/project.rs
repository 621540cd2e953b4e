//! C programs that a test writes for itself.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use pome_tests::{Options, try_machine_with};
use tempfile::TempDir;

/// Folders of C programs.
pub struct Project {
    pub root: TempDir,
    pub folders: Vec<PathBuf>,
}

impl Project {
    pub fn new() -> Result<Self> {
        Ok(Self {
            root: TempDir::new()?,
            folders: Vec::new(),
        })
    }

    /// Makes or replaces a folder, which becomes the first.
    pub fn write(&mut self, name: &str, description: &str, code: &str) -> Result<()> {
        let folder = self.root.path().join(name);
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join("pome.toml"),
            format!("format = 1\n{description}"),
        )?;
        fs::write(
            folder.join("main.c"),
            format!("#include <pome.h>\n#include <stdio.h>\n{code}"),
        )?;
        self.folders.retain(|other| *other != folder);
        self.folders.insert(0, folder);
        Ok(())
    }

    pub fn machine(&self) -> Result<Options> {
        try_machine_with("system.toml", &self.folders)
    }
}
