//! Disks as the host sees them: raw files that hold a FAT volume.

mod check;
mod claim;
mod file;
mod get;
mod options;
mod put;

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{self, Path};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use pome_fat::{InHeap, Metadata, Owner};
use tempfile::NamedTempFile;

pub use check::check;
use claim::Claim;
use file::DiskFile;
pub use get::get;
pub use options::{Attached, DiskOptions};
pub use put::put;

pub const DEFAULT_MIB: u64 = 512;
/// The most is what ATA's 28-bit sector numbers reach.
const SIZES_MIB: RangeInclusive<u64> = 1..=128 << 10;
const OWNER: Owner = Owner(1);

pub type Volume = pome_fat::Volume<DiskFile, InHeap>;

/// Makes a sparse file with an empty volume. The file appears whole or not at all.
pub fn create(path: &Path, mib: u64) -> Result<()> {
    let (least, most) = SIZES_MIB.into_inner();
    ensure!(
        SIZES_MIB.contains(&mib),
        "a disk has from {least} to {most} MiB, and not {mib}"
    );
    let name = path.display();
    ensure!(
        path.symlink_metadata().is_err(),
        "{name} exists already, and is left as it is"
    );
    let create = || {
        let draft = draft_beside(path)?;
        draft.as_file().set_len(mib << 20)?;
        let mut disk = DiskFile::writable(draft.as_file().try_clone()?)?;
        let outcome = pome_fat::format(&mut disk, seconds(SystemTime::now()) as u32);
        disk.explain(outcome.map_err(Into::into))?;
        draft.persist_noclobber(path).map_err(|it| it.error)?;
        anyhow::Ok(())
    };
    create().with_context(|| format!("cannot make {name}"))
}

/// Runs `look` on the volume as the next boot would find it. The file is never written.
pub fn read<T>(path: &Path, look: impl FnOnce(&mut Volume) -> Result<T>) -> Result<T> {
    let mut volume = Volume::new(DiskFile::read_only(path)?, InHeap::default(), 0);
    let outcome = mount(&mut volume, path).and_then(|()| look(&mut volume));
    volume.into_parts().0.explain(outcome)
}

/// Runs `change` on the volume, unless the disk is in use. What it did before a failure is kept.
pub fn write(path: &Path, change: impl FnOnce(&mut Volume) -> Result<()>) -> Result<()> {
    let (_claim, file) = Claim::for_writing(path)?;
    let mut volume = Volume::new(DiskFile::writable(file)?, InHeap::default(), 0);
    volume.set_time(seconds(SystemTime::now()));
    let outcome = mount(&mut volume, path).and_then(|()| {
        let (changed, saved) = (change(&mut volume), volume.shut_down());
        changed.and(saved.with_context(|| format!("cannot write {}", path.display())))
    });
    volume.into_parts().0.explain(outcome)
}

fn mount(volume: &mut Volume, path: &Path) -> Result<()> {
    let root = volume.metadata("/").map(drop);
    root.with_context(|| format!("cannot use {}", path.display()))
}

/// What is in a folder, by name.
pub fn list(volume: &mut Volume, folder: &str) -> Result<Vec<(String, Metadata)>> {
    let mut entries = Vec::new();
    let listed = volume.list(folder, 0, |name, metadata| {
        entries.push((name.to_owned(), metadata));
        true
    });
    listed.with_context(|| format!("cannot list {}", printable(folder)))?;
    entries.sort_by_cached_key(|(name, _)| name.to_lowercase());
    Ok(entries)
}

/// Removes a file or an empty folder, or if `is_recursive` any folder.
pub fn remove(volume: &mut Volume, path: &str, is_recursive: bool) -> Result<()> {
    let cannot = || format!("cannot remove {}", printable(path));
    ensure!(path != "/", "the root folder cannot be removed");
    let is_folder = volume.metadata(path).with_context(cannot)?.is_folder();
    if is_folder && is_recursive {
        for (name, _) in list(volume, path)? {
            remove(volume, &child(path, &name)?, true)?;
        }
    }
    volume.remove(path, is_folder).with_context(cannot)
}

/// `path` from the root, with no `.`, `..` or doubled slash.
pub fn normalize(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}

/// The path of `name` in `folder`. A damaged volume can hold any name, and folders that hold
/// themselves, so this refuses a name that leads elsewhere and a path that has no end.
fn child(folder: &str, name: &str) -> Result<String> {
    let is_plain = !name.trim_end_matches(['.', ' ']).is_empty()
        && !name
            .contains(|character: char| character.is_ascii_control() || "/\\:".contains(character));
    ensure!(
        is_plain,
        "{name:?} in {} is not a name that FAT allows",
        printable(folder)
    );
    let path = format!("{}/{name}", folder.trim_end_matches('/'));
    let most = pome_abi::storage::MAX_PATH;
    ensure!(
        path.len() <= most,
        "a path that starts with {path:.60} has more than {most} bytes"
    );
    Ok(path)
}

/// Spells out the characters that a terminal would obey.
pub fn printable(name: &str) -> String {
    let show = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    name.chars().map(show).collect()
}

/// A file that can be renamed to `path`. Unlike the usual temporary file, it is not private.
fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    let path = path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    Ok(tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?)
}

fn seconds(time: SystemTime) -> i64 {
    let since_1970 = time.duration_since(SystemTime::UNIX_EPOCH);
    since_1970.map_or(0, |duration| duration.as_secs() as i64)
}

/// It opens neither, since closing a file drops this process's `fcntl` lock on it.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}
