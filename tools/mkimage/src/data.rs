//! Packing a program's `data/` folder in the form that [`pome_abi::files`] describes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pome_abi::files::{ALIGNMENT, Header};
use walkdir::{DirEntry, WalkDir};
use zerocopy::IntoBytes;

use crate::error::{Error, Location, Result};
use crate::image::MAX_SIZE;

/// Refuses `folders` if their files cannot fit in one image. It reads none of them.
pub fn check_size<'a>(folders: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut total = 0;
    for folder in folders {
        for (_, path) in files(folder)? {
            total += size_within_limit(&path, total)?;
        }
    }
    Ok(())
}

/// Appends every file under `folder` to `image`.
pub fn append(image: &mut Vec<u8>, folder: &Path) -> Result<()> {
    let align = |image: &mut Vec<u8>| image.resize(image.len().next_multiple_of(ALIGNMENT), 0);
    for (name, path) in files(folder)? {
        let size = size_within_limit(&path, image.len() as u64)?;
        let header = Header {
            path_length: name.len() as u64,
            size,
        };
        for field in [header.as_bytes(), name.as_bytes()] {
            image.extend_from_slice(field);
            align(image);
        }
        // Straight into the image, so that a large file is in memory only once.
        image.reserve(size as usize);
        let read = File::open(&path).and_then(|file| file.take(size).read_to_end(image));
        if read.map_err(|error| unreadable(&path, error))? as u64 != size {
            return Err(Location::file(&path).error("it changed while it was read"));
        }
        align(image);
    }
    Ok(())
}

/// The size of a file that is to follow `used` bytes.
fn size_within_limit(path: &Path, used: u64) -> Result<u64> {
    let file = fs::metadata(path).map_err(|error| unreadable(path, error))?;
    if used + file.len() > MAX_SIZE {
        return Err(Location::file(path).error("it takes the image past 1 GiB"));
    }
    Ok(file.len())
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Location::file(path).error(format!("cannot read it: {error}"))
}

/// Each file's name inside the machine and its path here, sorted, so that builds repeat.
fn files(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    // What editors, git and file browsers leave behind.
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1);
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|error| Location::file(folder).error(error))?;
        let (path, location) = (entry.path(), Location::file(entry.path()));
        if entry.file_type().is_dir() {
            continue;
        }
        if !entry.file_type().is_file() {
            return Err(location.error("it is not a regular file"));
        }
        let parts = path.iter().skip(folder.iter().count());
        let parts: Option<Vec<_>> = parts.map(|part| part.to_str()).collect();
        let parts = parts.ok_or_else(|| location.error("its name is not UTF-8"))?;
        files.push((parts.join("/"), path.to_owned()));
    }
    files.sort();
    Ok(files)
}
