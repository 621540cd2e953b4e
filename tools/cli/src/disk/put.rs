//! Copies from the host to a volume.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pome_abi::storage::MAX_TRANSFER;
use pome_fat::{Error, Handle, Mode};
use walkdir::WalkDir;

use super::{OWNER, Volume, child, is_same_file, normalize, seconds};

/// Copies `source` to `target`, or into it if that is a folder or ends with a slash.
pub fn put(disk: &Path, source: &Path, target: &str) -> Result<()> {
    super::write(disk, |volume| {
        let mut path = normalize(target);
        if target.ends_with('/') || is_folder(volume, &path) {
            path = child(&path, &name_of(source)?)?;
        }
        for (source, target) in plan(disk, source, &path)? {
            let outcome = match source.is_dir() {
                true => make_folders(volume, &target),
                false => put_file(volume, &source, &target),
            };
            outcome.with_context(|| format!("cannot copy {} to {target}", source.display()))?;
        }
        Ok(())
    })
}

/// Each file and folder to copy, and where it goes.
fn plan(disk: &Path, source: &Path, target: &str) -> Result<Vec<(PathBuf, String)>> {
    let mut copies = Vec::new();
    let mut taken = HashMap::new();
    // The target of the latest entry at each depth.
    let mut targets: Vec<String> = Vec::new();
    for entry in WalkDir::new(source).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
        let (path, kind) = (entry.path(), entry.file_type());
        let name = path.display();
        ensure!(
            kind.is_dir() || kind.is_file(),
            "{name} is neither a file nor a folder"
        );
        ensure!(!is_same_file(path, disk), "{name} is the disk itself");
        targets.truncate(entry.depth());
        let target = match targets.last() {
            Some(folder) => child(folder, &name_of(path)?)?,
            None => target.to_owned(),
        };
        if let Some(other) = taken.insert(target.to_lowercase(), path.to_owned()) {
            bail!(
                "{} and {name} are one name to FAT, which ignores case",
                other.display()
            );
        }
        targets.push(target.clone());
        copies.push((entry.into_path(), target));
    }
    Ok(copies)
}

fn name_of(path: &Path) -> Result<String> {
    // Only a path such as `.` needs to be resolved.
    let resolved = path.canonicalize().unwrap_or_default();
    let name = path.file_name().or(resolved.file_name());
    let name = name.and_then(|name| name.to_str()).map(String::from);
    name.with_context(|| format!("{} has no name in UTF-8", path.display()))
}

fn is_folder(volume: &mut Volume, path: &str) -> bool {
    volume.metadata(path).is_ok_and(|found| found.is_folder())
}

fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn make_folders(volume: &mut Volume, path: &str) -> Result<()> {
    match volume.metadata(path) {
        Err(Error::NotFound) => {
            make_folders(volume, parent_of(path))?;
            volume.make_folder(path)?;
        }
        found => ensure!(found?.is_folder(), "{path} is a file"),
    }
    Ok(())
}

/// The old file stays until the new one is whole.
fn put_file(volume: &mut Volume, source: &Path, target: &str) -> Result<()> {
    let mut file = File::open(source)?;
    let metadata = file.metadata()?;
    ensure!(u32::try_from(metadata.len()).is_ok(), Error::TooLarge);
    let modified = seconds(metadata.modified()?);
    make_folders(volume, parent_of(target))?;
    let (draft, handle) = open_draft(volume, parent_of(target))?;
    let copied = copy(&mut file, volume, handle);
    volume.close(OWNER, handle)?;
    let outcome = copied.and_then(|()| {
        volume.set_modified(&draft, modified)?;
        Ok(volume.rename(&draft, target)?)
    });
    outcome.inspect_err(|_| _ = volume.remove(&draft, false))
}

fn open_draft(volume: &mut Volume, folder: &str) -> Result<(String, Handle)> {
    let mut number = 0;
    loop {
        let path = format!("{folder}/PUT{number}.TMP");
        match volume.open(OWNER, &path, Mode::WRITE | Mode::CREATE | Mode::EXCLUSIVE) {
            Err(Error::Exists) => number += 1,
            opened => return Ok((path, opened?)),
        }
    }
}

fn copy(file: &mut File, volume: &mut Volume, handle: Handle) -> Result<()> {
    let mut bytes = vec![0; MAX_TRANSFER];
    while let length @ 1.. = file.read(&mut bytes)? {
        volume.write(OWNER, handle, None, &bytes[..length])?;
    }
    Ok(())
}
