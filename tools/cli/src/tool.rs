//! All that differs between `cargo xtask` and the installed `pome`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pome_build::{Bundle, Kit, Workspace};

pub enum Tool {
    Xtask,
    Installed(Bundle),
}

impl Tool {
    /// What the user types.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Xtask => "cargo xtask",
            Self::Installed(_) => "pome",
        }
    }

    pub fn kit(&self) -> Result<Kit> {
        match self {
            Self::Xtask => checkout().map(Kit::Source),
            Self::Installed(bundle) => {
                let (source, here) = (bundle.unpack()?, env::current_dir().unwrap_or_default());
                if let Some(file) = Bundle::edited_checkout(&source, &here) {
                    eprintln!(
                        "warning: `pome` builds its own copy of Pome, and {} differs from that; \
                         to build this checkout, use `cargo xtask`",
                        file.display()
                    );
                }
                Kit::unpacked(source)
            }
        }
    }

    /// Where a file that the user asked for goes: `target/`, or else the current folder.
    pub fn output(&self, kit: &Kit, name: &str) -> PathBuf {
        match self {
            Self::Xtask => kit.target_folder().join(name),
            Self::Installed(_) => name.into(),
        }
    }
}

pub fn checkout() -> Result<Workspace> {
    Workspace::containing(Path::new("."))
}
