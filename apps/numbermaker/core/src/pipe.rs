//! A row of slots between two machines.

use alloc::{boxed::Box, vec, vec::Vec};

use crate::{NodeId, Number, Socket};

/// Numbers enter at slot 0 and move up one slot a step, unless they are backed up.
///
/// A number can enter only if slot 0 was empty when the step began, so a pipe
/// that flows freely carries a number in every second slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipe {
    pub(crate) from: (NodeId, Socket),
    pub(crate) to: (NodeId, Socket),
    slots: Box<[Option<Number>]>,
    // The notes that the two machines leave for `advance`.
    given: Option<Number>,
    taken: bool,
    // What the last step did, for those who animate it.
    moved: usize,
    left: Option<Number>,
}

impl Pipe {
    pub(crate) fn new(
        from: (NodeId, Socket),
        to: (NodeId, Socket),
        slots: Vec<Option<Number>>,
    ) -> Self {
        Self {
            from,
            to,
            slots: slots.into(),
            given: None,
            taken: false,
            moved: 0,
            left: None,
        }
    }

    pub fn slots(&self) -> &[Option<Number>] {
        &self.slots
    }

    /// Whether the number in `slot` got there in the last step.
    pub fn just_moved(&self, slot: usize) -> bool {
        slot < self.moved
    }

    /// The number that the last step handed to the machine at the end.
    pub fn just_left(&self) -> Option<Number> {
        self.left
    }

    pub(crate) fn give(&mut self, number: Number) -> bool {
        let has_room = self.slots[0].is_none();
        self.given = has_room.then_some(number);
        has_room
    }

    pub(crate) fn take(&mut self) -> Option<Number> {
        self.taken = true;
        self.slots[self.slots.len() - 1]
    }

    pub(crate) fn advance(&mut self) {
        let last = self.slots.len() - 1;
        self.left = self.slots[last].take_if(|_| self.taken);
        self.taken = false;

        // Numbers beyond the last gap are backed up. All before it move.
        let gap = self.slots.iter().rposition(Option::is_none);
        self.moved = gap.map_or(0, |gap| gap + 1);
        if let Some(gap) = gap {
            self.slots.copy_within(..gap, 1);
            self.slots[0] = self.given.take();
        }
    }

    pub(crate) fn empty(&mut self) {
        *self = Self::new(self.from, self.to, vec![None; self.slots.len()]);
    }
}
