//! Finds the changes to a Rust package that cargo would miss.
//!
//! Cargo knows a package by its path from the workspace's root, and by the dates of its files. So
//! in a shared build folder two workspaces that both hold a `pong` look alike, and a file that is
//! replaced by an older one, as from a zip, looks unchanged.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::cache;

/// What a package is compiled from.
#[derive(Serialize, Deserialize)]
pub struct Sources {
    folder: String,
    digests: BTreeMap<String, u64>,
}

impl Sources {
    pub fn of(folder: &Path) -> Self {
        let is_source = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with('.') && name != "target" && name != "Cargo.lock"
        };
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
        let entries = walk.into_iter().filter_entry(is_source).flatten();
        let digests = entries
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|file| {
                let digest = cache::digest(file.path()).ok()?;
                Some((file.path().display().to_string(), digest))
            });
        Self {
            folder: folder.display().to_string(),
            digests: digests.collect(),
        }
    }

    /// Call it after a build, whether or not that succeeded.
    pub fn record(&self, record: &Path) -> Result<()> {
        Ok(pome_mkimage::save(record, &serde_json::to_vec(self)?)?)
    }

    /// Whether they differ from the recorded ones in a way that dates do not show.
    pub fn would_fool_cargo(&self, record: &Path) -> bool {
        let date = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        let Ok(bytes) = fs::read(record) else {
            return false;
        };
        let Ok(last) = serde_json::from_slice::<Self>(&bytes) else {
            return true;
        };
        let is_backdated = |(file, digest): (&String, &u64)| {
            last.digests.get(file) != Some(digest) && date(Path::new(file)) <= date(record)
        };
        last.folder != self.folder || self.digests.iter().any(is_backdated)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn only_a_change_that_dates_hide_is_reported() -> Result<()> {
        let root = tempfile::tempdir()?;
        let [first, second, record] = ["a", "b", "record"].map(|name| root.path().join(name));
        let write = |folder: &Path, text: &str, date| {
            let file = folder.join("src/main.rs");
            pome_mkimage::save(&file, text.as_bytes())?;
            let file = fs::File::options().write(true).open(file)?;
            file.set_modified(date)?;
            anyhow::Ok(Sources::of(folder))
        };
        let (past, later) = (
            SystemTime::UNIX_EPOCH,
            SystemTime::now() + Duration::from_secs(3600),
        );
        write(&first, "AAA", past)?.record(&record)?;
        assert!(!write(&first, "AAA", past)?.would_fool_cargo(&record));
        assert!(!write(&first, "BBB", later)?.would_fool_cargo(&record));
        assert!(write(&first, "BBB", past)?.would_fool_cargo(&record));
        assert!(write(&second, "AAA", later)?.would_fool_cargo(&record));
        Ok(())
    }
}
