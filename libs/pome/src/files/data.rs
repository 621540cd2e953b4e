//! The files of the app's `data/` folder, which are part of the image.
//!
//! They are mapped read-only where they lie, so reading one copies nothing and uses no heap.

use super::path::{self, Absolute};
use super::{Error, Metadata, Result};

/// The contents of a data file. `path` is such as `levels/1.txt` for `data/levels/1.txt`.
///
/// Case matters. The bytes are aligned to 16.
pub fn read(path: &str) -> Option<&'static [u8]> {
    list().find_map(|(other, contents)| (other == path).then_some(contents))
}

/// The path and contents of each file, sorted by path.
pub fn list() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    pome_abi::files::parse(pome_rt::TaskPage::own_files())
}

/// Whether `error` leaves a name to be looked for in `data/`. An I/O error does not, since the disk
/// may well have a newer file of that name.
pub fn is_absence(error: Error) -> bool {
    use crate::Error::{NoServer, NotPermitted};
    matches!(
        error,
        Error::NotFound | Error::Unrecognised | Error::Pome(NoServer | NotPermitted)
    )
}

/// The data file for a relative `path` that the disk has answered with `error`.
pub(super) fn fall_back(path: &str, error: Error) -> Result<&'static [u8]> {
    let mut name = Absolute::new();
    path::follow(&mut name, path.as_bytes())?;
    let name = str::from_utf8(&name)
        .ok()
        .filter(|_| is_absence(error) && !path.starts_with('/'));
    let found = name.and_then(|name| read(name).or_else(|| read(name.strip_prefix("data/")?)));
    found.ok_or(error)
}

pub(super) fn describe(bytes: &[u8]) -> Metadata {
    Metadata::new(0, bytes.len() as u32, false, true)
}
