//! The paths that were followed lately, and where each led.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use crate::folder::{FolderId, Span};

const PLACES: usize = 32;

#[derive(Clone, Copy)]
pub struct Lead {
    pub folder: FolderId,
    pub span: Span,
    /// The position of the entry.
    pub place: u64,
}

/// Each path has one place that it can be in.
#[derive(Default)]
pub struct Recent([(Vec<u8>, Option<Lead>); PLACES]);

/// Paths that are used together mostly differ near their ends.
#[inline]
fn place_of(path: &str) -> usize {
    let end = path
        .as_bytes()
        .last_chunk()
        .map_or(0, |end| u64::from_le_bytes(*end));
    let start = path.bytes().next().map_or(0, u64::from) << 8 | path.len() as u64;
    ((end ^ start).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - PLACES.ilog2())) as usize
}

impl Recent {
    #[inline]
    pub fn get(&self, path: &str) -> Option<Lead> {
        let (known, lead) = &self.0[place_of(path)];
        lead.filter(|_| known == path.as_bytes())
    }

    pub fn insert(&mut self, path: &str, lead: Lead) {
        let (known, place) = &mut self.0[place_of(path)];
        path.as_bytes().clone_into(known);
        *place = Some(lead);
    }

    /// For when any entry has gone or moved.
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|(_, lead)| *lead = None);
    }
}
