//! The bytes of a saved file. docs/gamekit.md describes them.

use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use xxhash_rust::xxh64::xxh64;

use super::Save;

const MAGIC: &[u8; 8] = b"PomeSave";
/// The checksum follows the magic, and covers everything from here on.
const CHECKED_FROM: usize = 16;

pub type Checksum = u64;

/// Why a file cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Damaged,
    Newer,
}

/// The contents of a file whose checksum is right, for [`Save::upgrade`].
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    version: u32,
    payload: &'a [u8],
}

impl Stored<'_> {
    /// The [`Save::VERSION`] that wrote it.
    pub fn version(self) -> u32 {
        self.version
    }

    /// Reads it as the type that wrote it.
    pub fn decode<T: DeserializeOwned>(self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.payload).ok()?;
        rest.is_empty().then_some(value)
    }
}

pub fn encode<T: Save>(value: &T) -> postcard::Result<(Vec<u8>, Checksum)> {
    let header = [&MAGIC[..], &[0; 8], &T::VERSION.to_le_bytes()].concat();
    let mut bytes = postcard::to_extend(value, header)?;
    let checksum = xxh64(&bytes[CHECKED_FROM..], 0);
    bytes[MAGIC.len()..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
    Ok((bytes, checksum))
}

pub fn decode<T: Save>(bytes: &[u8]) -> Result<(T, Checksum), Flaw> {
    let (stored, checksum) = unwrap(bytes).ok_or(Flaw::Damaged)?;
    let value = match stored.version {
        version if version > T::VERSION => return Err(Flaw::Newer),
        version if version < T::VERSION => T::upgrade(stored),
        _ => stored.decode(),
    };
    Ok((value.filter(T::is_valid).ok_or(Flaw::Damaged)?, checksum))
}

fn unwrap(bytes: &[u8]) -> Option<(Stored<'_>, Checksum)> {
    let (checksum, checked) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (version, payload) = checked.split_first_chunk()?;
    let (checksum, version) = (u64::from_le_bytes(*checksum), u32::from_le_bytes(*version));
    (xxh64(checked, 0) == checksum).then_some((Stored { version, payload }, checksum))
}
