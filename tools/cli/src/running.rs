//! How `push` finds the machine of a `run` in another terminal.
//!
//! Each `run` leaves a note in `target/running/`, and holds a lock on it. The lock goes however
//! the process ends, so a note that is left behind misleads nobody.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use pome_harness::push::Address;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const FOLDER: &str = "running";

#[derive(Serialize, Deserialize)]
pub struct Running {
    pub com2: Address,
    /// The `system.toml` that the machine was built from.
    pub system_file: PathBuf,
    /// Those of `--app`.
    pub folders: Vec<PathBuf>,
    /// The folder of its ELF files.
    pub executables: PathBuf,
    #[serde(default)]
    pub has_gdb: bool,
}

impl Running {
    /// The machine can be found until the result is dropped.
    pub fn announce(&self, target_folder: &Path) -> Result<NamedTempFile> {
        let folder = target_folder.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let mut note = NamedTempFile::with_prefix_in("machine-", folder)?;
        // Shared, as on Windows an exclusive lock would keep readers out.
        note.as_file().lock_shared()?;
        note.write_all(&serde_json::to_vec(self)?)?;
        Ok(note)
    }

    /// The machine that was started last, of those that still run.
    pub fn find(target_folder: &Path) -> Option<Self> {
        let notes = fs::read_dir(target_folder.join(FOLDER));
        let living = notes.into_iter().flatten().filter_map(|entry| {
            let entry = entry.ok()?;
            let machine = Self::read(&entry.path())?;
            Some((entry.metadata().ok()?.modified().ok()?, machine))
        });
        let (_, newest) = living.max_by_key(|&(started, _)| started)?;
        Some(newest)
    }

    fn read(note: &Path) -> Option<Self> {
        let machine = serde_json::from_slice(&fs::read(note).ok()?).ok()?;
        if let Err(TryLockError::WouldBlock) = File::open(note).ok()?.try_lock() {
            return Some(machine);
        }
        _ = fs::remove_file(note);
        None
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn only_the_newest_machine_that_still_runs_is_found() -> Result<()> {
        let target = tempfile::tempdir()?;
        let start = |name: &str| {
            let machine = Running {
                com2: Address::Loopback(0),
                system_file: name.into(),
                folders: Vec::new(),
                executables: PathBuf::new(),
                has_gdb: false,
            };
            machine.announce(target.path())
        };
        let found = || Running::find(target.path()).map(|machine| machine.system_file);
        assert_eq!(found(), None);

        let (older, newer) = (start("older")?, start("newer")?);
        older.as_file().set_modified(SystemTime::UNIX_EPOCH)?;
        assert_eq!(found(), Some("newer".into()));

        // As if its `run` had been killed.
        let (file, left_behind) = newer.keep()?;
        file.unlock()?;
        assert_eq!(found(), Some("older".into()));
        assert!(!left_behind.exists());

        drop(older);
        assert_eq!(found(), None);
        Ok(())
    }
}
