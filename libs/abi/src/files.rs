//! The format of a program's data files, which lie at [`FILES`](crate::layout::FILES).
//!
//! Each is a [`Header`], its path and its contents. The last two are each padded to [`ALIGNMENT`].
//! Zeros end the list.

use core::iter;

use zerocopy::{FromBytes, Immutable, IntoBytes};

/// As `malloc` gives, so that C can read any structure in place.
pub const ALIGNMENT: usize = 16;

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Header {
    pub path_length: u64,
    pub size: u64,
}

/// The path and contents of each file, up to the first that is damaged.
pub fn parse(mut bytes: &[u8]) -> impl Iterator<Item = (&str, &[u8])> {
    let next = move || {
        let (header, rest) = Header::read_from_prefix(bytes).ok()?;
        let (path, rest) = split_padded(rest, header.path_length)?;
        let (contents, rest) = split_padded(rest, header.size)?;
        bytes = rest;
        let path = str::from_utf8(path).ok().filter(|path| !path.is_empty())?;
        Some((path, contents))
    };
    iter::from_fn(next).fuse()
}

fn split_padded(bytes: &[u8], length: u64) -> Option<(&[u8], &[u8])> {
    let field = bytes.get(..length.try_into().ok()?)?;
    Some((field, bytes.get(field.len().next_multiple_of(ALIGNMENT)..)?))
}
