//! Where `cp` and `mv` put things.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Error, Metadata, metadata};

/// The path that each of `sources` gets when `cp` or `mv` is given `target`.
pub fn destinations(sources: &[&str], target: &str) -> Result<Vec<String>, Error> {
    let needs_folder = match sources {
        [source] => target.ends_with('/') && !is_folder(source),
        _ => true,
    };
    if needs_folder && !is_folder(target) {
        return Err(Error::NotFolder);
    }
    let destination = |source: &&str| {
        let name = source.trim_end_matches('/').rsplit('/').next();
        // A folder that only changes its case is not put into itself.
        match is_folder(target) && !source.eq_ignore_ascii_case(target) {
            true => format!("{target}/{}", name.unwrap_or_default()),
            false => target.into(),
        }
    };
    Ok(sources.iter().map(destination).collect())
}

/// False also if there is nothing at `path`.
pub fn is_folder(path: &str) -> bool {
    metadata(path).is_ok_and(Metadata::is_folder)
}
