//! Pome's folder in the user's cache, and what keeps any cache sound and small. All that is in one
//! can be made again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;
use std::{cmp, env};

use anyhow::{Context, Result};
use xxhash_rust::xxh64::Xxh64;

/// In a cached folder. Its date is that of the last use, and each user holds a shared lock on it.
const IN_USE: &str = ".in-use";

pub fn folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let usual = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    let base = variable("XDG_CACHE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(usual)))
        .context("there is no home folder to keep a cache in; set XDG_CACHE_HOME")?;
    Ok(path::absolute(base.join("pome"))?)
}

/// A file name for what is made from `inputs`.
pub fn key(inputs: impl Hash) -> String {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(inputs);
    format!("{hash:016x}")
}

/// A hash of a file's contents. Its size and date can stay the same when those change.
pub fn digest(file: &Path) -> io::Result<u64> {
    let (mut file, mut hash) = (BufReader::new(File::open(file)?), Xxh64::new(0));
    while let bytes @ [_, ..] = file.fill_buf()? {
        let length = bytes.len();
        hash.update(bytes);
        file.consume(length);
    }
    Ok(hash.digest())
}

/// Makes `folder`, and waits until no other build has it. It is the caller's until the result is
/// dropped.
pub fn lock(folder: &Path) -> Result<File> {
    let file = fs::create_dir_all(folder)
        .and_then(|()| File::create(folder.join(".lock")))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    file.lock()?;
    Ok(file)
}

/// Makes `folder`, and keeps it from [`trim`] for as long as this process lives. Then trims the
/// folders beside it.
pub fn claim(folder: &Path, prefix: &str, keep: usize) -> Result<()> {
    static CLAIMED: Mutex<BTreeMap<PathBuf, File>> = Mutex::new(BTreeMap::new());
    let mut claimed = CLAIMED.lock().expect("nothing panics with the lock");
    if claimed.contains_key(folder) && folder.is_dir() {
        return Ok(());
    }
    let parent = folder.parent().context("a cache cannot be the root")?;
    let _lock = lock(parent)?;
    let mark = || {
        fs::create_dir_all(folder)?;
        let mut options = File::options();
        let file = (options.create(true).truncate(false).write(true)).open(folder.join(IN_USE))?;
        file.set_modified(SystemTime::now())?;
        file.lock_shared().map(|()| file)
    };
    let file = mark().with_context(|| format!("cannot write to {}", folder.display()))?;
    claimed.insert(folder.into(), file);
    trim(parent, prefix, keep);
    Ok(())
}

/// Of the folders in `parent` whose names start with `prefix`, removes all but the `keep` that were
/// used last and any that are in use.
pub fn trim(parent: &Path, prefix: &str, keep: usize) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && entry.file_name().to_string_lossy().starts_with(prefix)
    });
    let mut folders = Vec::from_iter(folders.map(|entry| entry.path()));
    folders.sort_by_cached_key(|folder| {
        let used = fs::metadata(folder.join(IN_USE)).or_else(|_| fs::metadata(folder));
        cmp::Reverse(used.and_then(|used| used.modified()).ok())
    });
    for folder in folders.iter().skip(keep) {
        if !File::open(folder.join(IN_USE)).is_ok_and(|mark| mark.try_lock().is_err()) {
            // What cannot go now may go next time.
            _ = fs::remove_dir_all(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_the_newest_folders_and_those_in_use_are_kept() -> Result<()> {
        let cache = tempfile::tempdir()?;
        let path = |name: &str| cache.path().join(name);
        claim(&path("a-claimed"), "a-", 9)?;
        for (age, name) in (1..).zip(["a-newer", "a-older", "a-claimed", "other"]) {
            fs::create_dir_all(path(name))?;
            let mark = File::create(path(name).join(IN_USE))?;
            mark.set_modified(SystemTime::now() - Duration::from_secs(age * 60))?;
        }
        claim(&path("a-latest"), "a-", 2)?;
        for name in ["a-latest", "a-newer", "a-claimed", "other"] {
            assert!(path(name).is_dir(), "{name}");
        }
        assert!(!path("a-older").exists());
        Ok(())
    }
}
