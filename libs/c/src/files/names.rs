//! What a path names: a file on the disk, or else one in the program's own [`Store`].
//!
//! A data file is copied to the disk when it is changed. A program that cannot call the `files`
//! role keeps all that it writes in the store.

use alloc::string::String;
use alloc::vec::Vec;

use pome::files::{self, Error, File, Metadata, Mode, protocol, raw};

use super::store::{Entry, NodeId, Store};
use crate::errno::{Errno, Result};

pub enum Opened {
    Disk(File),
    Stored(NodeId),
    Null,
}

#[inline]
fn has_disk() -> bool {
    !protocol::connect().is_err_and(raw::is_absence)
}

/// The program's `data/` is laid under its current folder, so that prefix is dropped, unless the
/// disk has the path with it.
#[inline]
fn on_disk(path: &[u8]) -> Result<&str> {
    let path = raw::as_text(path).ok_or(Errno::Invalid)?;
    let Some(rest) = path.trim_start_matches(['.', '/']).strip_prefix("data") else {
        return Ok(path);
    };
    let folder = &path[..path.len() - rest.len()];
    let is_alias = ["data", "./data", "/data"].contains(&folder)
        && (rest.is_empty() || rest.starts_with('/'))
        && files::list().next().is_some()
        && files::metadata(path).is_err();
    Ok(match (folder, rest.trim_start_matches('/')) {
        _ if !is_alias => path,
        ("/data", "") => "/",
        ("/data", _) => rest,
        (_, "") => ".",
        (_, inside) => inside,
    })
}

/// `None` if the disk has no such name.
#[inline]
fn found<T>(outcome: core::result::Result<T, Error>) -> Result<Option<T>> {
    match outcome {
        Err(error) if raw::is_absence(error) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

/// Whether `error` is no reason to miss a data file.
fn is_in_the_way(error: Error) -> bool {
    use pome::Error::{Busy, OutOfMemory};
    matches!(
        error,
        Error::NotFolder | Error::IsFolder | Error::Pome(Busy | OutOfMemory)
    )
}

/// Makes the folders on the way to `path`, the current one included.
fn make_parents(path: &str) {
    let start = if path.starts_with('/') {
        String::new()
    } else {
        files::current_folder() + "/"
    };
    let whole = start + path.trim_end_matches('/');
    for (end, _) in whole.match_indices('/') {
        _ = files::make_folder(&whole[..end]);
    }
}

/// Runs a request that makes `path`, in a folder that need not exist.
#[inline]
fn making<T>(path: &str, request: impl Fn() -> core::result::Result<T, Error>) -> Result<T> {
    Ok(match request() {
        Err(Error::NotFound) => {
            make_parents(path);
            request()?
        }
        outcome => outcome?,
    })
}

impl Store {
    /// Puts a data file on the disk, unless that has the name already.
    fn copy_to_disk(&mut self, path: &[u8], is_emptied: bool) -> Result {
        let name = on_disk(path)?;
        if files::list().next().is_none() || found(files::metadata(name))?.is_some() {
            return Ok(());
        }
        if let (_, Some(Entry::File(node))) = self.resolve(path)? {
            let bytes = if is_emptied { &[] } else { self.bytes(node) };
            making(name, || files::save(name, bytes))?;
        }
        Ok(())
    }

    #[inline]
    pub fn open_anywhere(&mut self, path: Option<&[u8]>, mode: Mode) -> Result<Opened> {
        let file = match path {
            Some(super::NULL_DEVICE) => return Ok(Opened::Null),
            _ if !has_disk() => None,
            None => Some(File::temporary()?),
            Some(path) if mode == Mode::READ => match File::with_mode(on_disk(path)?, mode) {
                Err(error) if is_in_the_way(error) && self.find(path).is_ok() => None,
                opened => found(opened)?,
            },
            Some(path)
                if mode.contains(Mode::CREATE | Mode::EXCLUSIVE) && self.find(path).is_ok() =>
            {
                return Err(Errno::Exists);
            }
            Some(path) => {
                self.copy_to_disk(path, mode.contains(Mode::TRUNCATE))?;
                let name = on_disk(path)?;
                Some(match mode.contains(Mode::CREATE) {
                    true => making(name, || File::with_mode(name, mode))?,
                    false => File::with_mode(name, mode)?,
                })
            }
        };
        match file {
            Some(file) => Ok(Opened::Disk(file)),
            None => self.open(path, mode).map(Opened::Stored),
        }
    }

    #[inline]
    pub fn describe(&mut self, path: &[u8]) -> Result<Metadata> {
        match found(files::metadata(on_disk(path)?))? {
            Some(metadata) => Ok(metadata),
            None => Ok(match self.find(path)? {
                Entry::File(node) => self.metadata(node),
                Entry::Folder => Metadata::new(0, 0, true, false),
            }),
        }
    }

    pub fn metadata(&self, node: NodeId) -> Metadata {
        Metadata::new(0, self.bytes(node).len() as u32, false, false)
    }

    /// The names in a folder, in order, and whether each is a folder.
    pub fn list(&mut self, path: &[u8]) -> Result<Vec<(Vec<u8>, bool)>> {
        let entries = found(files::entries(on_disk(path)?))?;
        let stored = match self.folder(path) {
            Err(error) if entries.is_none() => return Err(error),
            folder => folder.ok(),
        };
        let entries = entries.into_iter().flatten();
        let mut names =
            Vec::from_iter(entries.map(|(name, it)| (name.into_bytes(), it.is_folder())));
        let stored = stored.iter().flat_map(|folder| self.children(folder));
        names.extend(stored.map(|(name, is_folder)| (name.to_vec(), is_folder)));
        names.sort_by(|(one, _), (other, _)| one.cmp(other));
        names.dedup_by(|(one, _), (other, _)| one == other);
        Ok(names)
    }

    pub fn enter(&mut self, path: &[u8]) -> Result {
        if !self.describe(path)?.is_folder() {
            return Err(Errno::NotFolder);
        }
        let current = self.folder(path).unwrap_or_default();
        raw::enter(on_disk(path)?.as_bytes())?;
        self.current = current;
        Ok(())
    }

    pub fn make_folder_anywhere(&mut self, path: &[u8]) -> Result {
        let name = on_disk(path)?;
        match self.find(path) {
            Ok(_) => Err(Errno::Exists),
            _ if !has_disk() => self.make_folder(path),
            _ => making(name, || files::make_folder(name)),
        }
    }

    /// With `is_folder`, it must be of that kind. A data file is only hidden from this program.
    pub fn remove_anywhere(&mut self, path: &[u8], is_folder: Option<bool>) -> Result {
        let remove = match (self.describe(path)?.is_folder(), is_folder) {
            (true, Some(false)) => return Err(Errno::IsFolder),
            (false, Some(true)) => return Err(Errno::NotFolder),
            (true, _) => files::remove_folder,
            (false, _) => files::remove_file,
        };
        let (was_on_disk, stored) = (found(remove(on_disk(path)?))?, self.remove(path));
        was_on_disk.map_or(stored, Ok)
    }

    pub fn rename_anywhere(&mut self, old: &[u8], new: &[u8]) -> Result {
        if !has_disk() {
            return self.rename(old, new);
        }
        self.copy_to_disk(old, false)?;
        let (from, to) = (on_disk(old)?, on_disk(new)?);
        files::metadata(from)?;
        making(to, || files::rename(from, to))?;
        _ = self.remove(old);
        Ok(())
    }

    pub fn set_modified(&mut self, path: &[u8], seconds: i64) -> Result {
        self.copy_to_disk(path, false)?;
        Ok(files::set_modified(on_disk(path)?, seconds)?)
    }
}
