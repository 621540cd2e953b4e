//! Where a game's files are: on the disk, or in memory for a test on the host.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use pome::files::{self, Error, File};
use pome_protocols::system;

const ROOT: &str = "/saves";

#[derive(Clone, Debug)]
pub enum Folder {
    /// With its path.
    Disk(String),
    Memory(BTreeMap<String, Vec<u8>>),
}

impl Folder {
    pub fn on_disk(game: &str) -> Self {
        Self::Disk(format!("{ROOT}/{game}"))
    }

    /// What the player should call one of its files.
    pub fn path(&self, name: &str) -> String {
        match self {
            Self::Disk(folder) => format!("{folder}/{name}"),
            Self::Memory(_) => name.into(),
        }
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, Error> {
        match self {
            Self::Disk(_) => files::load(&self.path(name)),
            Self::Memory(files) => files.get(name).cloned().ok_or(Error::NotFound),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::Disk(_) => files::metadata(&self.path(name)).is_ok(),
            Self::Memory(files) => files.contains_key(name),
        }
    }

    /// Replaces a file in one step.
    ///
    /// Unlike `files::save`, this does not wait for the disk, which catches up within two seconds.
    /// Its draft always has the same name, so those that Ctrl+C leaves do not pile up.
    pub fn replace(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        let (path, draft) = (self.path(name), self.path("draft.tmp"));
        match self {
            Self::Memory(files) => _ = files.insert(name.into(), bytes),
            Self::Disk(folder) => create(folder, &draft)?
                .write(&bytes)
                .and_then(|()| files::rename(&draft, &path))
                .inspect_err(|_| _ = files::remove_file(&draft))?,
        }
        Ok(())
    }

    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Error> {
        match self {
            Self::Disk(_) => files::rename(&self.path(old), &self.path(new)),
            Self::Memory(files) => {
                let bytes = files.remove(old).ok_or(Error::NotFound)?;
                files.insert(new.into(), bytes);
                Ok(())
            }
        }
    }
}

/// Makes a file, and its `folder` if that is missing.
fn create(folder: &str, path: &str) -> Result<File, Error> {
    match File::create(path) {
        Err(Error::NotFound) => {
            for folder in [ROOT, folder] {
                match files::make_folder(folder) {
                    Ok(()) | Err(Error::Exists) => {}
                    Err(error) => return Err(error),
                }
            }
            File::create(path)
        }
        outcome => outcome,
    }
}

/// Whether the machine has no disk, and memory stands in for one.
pub fn is_ram_disk() -> bool {
    system::roles().any(|role| role.name.as_str() == "disk" && role.driver.as_str() == "ramdisk")
}
