//! A cache of the paths that were followed lately, and where each led.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use crate::folder::{FolderId, Span};

const SLOTS: usize = 32;
/// 2^64 divided by the golden ratio. Multiplying by it mixes every bit into the top ones.
const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy)]
pub struct Location {
    pub folder: FolderId,
    pub span: Span,
    /// The position of the entry.
    pub entry_position: u64,
}

/// It is direct-mapped: each path has one slot that it can be in.
#[derive(Default)]
pub struct Recent([(Vec<u8>, Option<Location>); SLOTS]);

/// A quick hash. Paths that are used together mostly differ near their ends, so it takes those.
#[inline]
fn slot_of(path: &str) -> usize {
    let end = path
        .as_bytes()
        .last_chunk()
        .map_or(0, |end| u64::from_le_bytes(*end));
    let start = path.bytes().next().map_or(0, u64::from) << 8 | path.len() as u64;
    ((end ^ start).wrapping_mul(HASH_MULTIPLIER) >> (u64::BITS - SLOTS.ilog2())) as usize
}

impl Recent {
    #[inline]
    pub fn get(&self, path: &str) -> Option<Location> {
        let (known, location) = &self.0[slot_of(path)];
        location.filter(|_| known == path.as_bytes())
    }

    pub fn insert(&mut self, path: &str, location: Location) {
        let (known, cached) = &mut self.0[slot_of(path)];
        path.as_bytes().clone_into(known);
        *cached = Some(location);
    }

    /// For when any entry has gone or moved.
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|(_, location)| *location = None);
    }
}
