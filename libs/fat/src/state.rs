//! All that must outlive the server. It is all zeros at boot.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::{Deref, Range};

use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::blocks::Block;
use crate::handles::{MAX_HANDLES, Node, OpenFile};
use crate::log::{self, CAPACITY, Log, MAX_NODES, Record};
use crate::mount::Layout;
use crate::table::Clusters;

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct State {
    pub(crate) status: Status,
    pub(crate) layout: Layout,
    pub(crate) clusters: Clusters,
    pub(crate) log: Log,
    /// That of the latest checkpoint, which may be under way.
    pub(crate) record: Record,
    pub(crate) nodes: [Node; MAX_NODES],
    pub(crate) openings: [OpenFile; MAX_HANDLES],
    /// The blocks that have changed since the last checkpoint, and where each belongs.
    pub(crate) entries: [log::Entry; CAPACITY],
    pub(crate) blocks: [Block; CAPACITY],
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Status {
    pub epoch: u32,
    pub is_mounted: u8,
    pub is_damaged: u8,
    pub is_shut_down: u8,
    /// No node from this index on is in use.
    pub node_limit: u8,
}

/// A [`State`] whose changes can be undone.
pub trait Memory: Deref<Target = State> {
    /// Lends one part of it, to be changed.
    fn change<Part>(&mut self, part: impl FnOnce(&mut State) -> &mut Part) -> &mut Part;
    fn commit(&mut self);
    /// Goes back to the last commit, and returns whether anything had changed.
    fn undo(&mut self) -> bool;
}

/// A [`Memory`] in the heap, for the host's tools and tests, where no successor needs the state.
pub struct InHeap {
    live: Box<State>,
    backup: Box<State>,
    changes: Vec<Range<usize>>,
}

impl Default for InHeap {
    fn default() -> Self {
        let blank = || Box::new(State::new_zeroed());
        Self {
            live: blank(),
            backup: blank(),
            changes: Vec::new(),
        }
    }
}

impl Deref for InHeap {
    type Target = State;

    fn deref(&self) -> &State {
        &self.live
    }
}

fn copy(changes: &mut Vec<Range<usize>>, from: &State, to: &mut State) {
    for range in changes.drain(..) {
        to.as_mut_bytes()[range.clone()].copy_from_slice(&from.as_bytes()[range]);
    }
}

impl Memory for InHeap {
    fn change<Part>(&mut self, part: impl FnOnce(&mut State) -> &mut Part) -> &mut Part {
        let base = (&raw const *self.live).addr();
        let part = part(&mut self.live);
        let start = (&raw const *part).addr() - base;
        self.changes.push(start..start + size_of::<Part>());
        part
    }

    fn commit(&mut self) {
        copy(&mut self.changes, &self.live, &mut self.backup);
    }

    fn undo(&mut self) -> bool {
        let has_changed = !self.changes.is_empty();
        copy(&mut self.changes, &self.backup, &mut self.live);
        has_changed
    }
}
