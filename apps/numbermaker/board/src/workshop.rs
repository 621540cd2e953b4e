//! A board in play, with its history.

use alloc::{collections::VecDeque, vec::Vec};

use numbermaker_core::Machine;

use crate::hub::Hub;
use crate::{Board, Change, Edit, Refusal};

/// A board whose edits can be undone and redone.
#[derive(Clone, Debug)]
pub struct Workshop {
    board: Board,
    done: VecDeque<Change>,
    undone: Vec<Change>,
}

impl Workshop {
    /// How many edits can be undone.
    pub const HISTORY: usize = 200;

    pub fn new(board: Board) -> Self {
        Self {
            board,
            done: VecDeque::new(),
            undone: Vec::new(),
        }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn apply(&mut self, edit: &Edit) -> Result<&Change, Refusal> {
        let change = self.board.apply(edit)?;
        self.settle(&change);
        self.undone.clear();
        if self.done.len() == Self::HISTORY {
            self.done.pop_front();
        }
        Ok(self.done.push_back_mut(change))
    }

    /// Takes back the last edit, but not the time since. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let reversal = self.done.pop_back().map(|change| self.revert(change));
        reversal.map(|change| self.undone.push(change)).is_some()
    }

    /// Takes back the last undo. Returns whether there was one.
    pub fn redo(&mut self) -> bool {
        let reversal = self.undone.pop().map(|change| self.revert(change));
        reversal.map(|change| self.done.push_back(change)).is_some()
    }

    fn revert(&mut self, change: Change) -> Change {
        let reversal = self.board.revert(change);
        self.settle(&reversal);
        reversal
    }

    /// A puzzle must be solved by one factory, so taking anything away starts the count
    /// again. With a limited stock any edit does, so that trying costs nothing.
    fn settle(&mut self, change: &Change) {
        let is_limited = |m: &Machine| matches!(m, Machine::Producer(p) if p.stock.is_some());
        let is_puzzle = self.board.goals().next().is_some();
        if is_puzzle && change.takes_away()
            || self.board.factory.machines().any(|(_, m)| is_limited(m))
        {
            self.rewind();
        }
    }

    /// Empties the factory, refills its stocks and zeroes its counts.
    pub fn rewind(&mut self) {
        self.board.factory.rewind();
    }

    /// Takes on the parts and speeds that a hub has earned.
    pub fn equip(&mut self, hub: &Hub) {
        hub.equip(&mut self.board);
    }

    pub fn step(&mut self) {
        self.board.step();
    }
}
