//! What a game has achieved so far.

use core::time::Duration;

use serde::{Deserialize, Serialize};

use crate::scoring::Outcome;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    pub score: u64,
    pub lines: u32,
    /// Those that have locked.
    pub pieces: u32,
    /// It stops when the goal is reached.
    pub time: Duration,
    /// Clears of four lines.
    pub tetrises: u32,
    pub t_spins: u32,
    pub longest_combo: u32,
}

impl Stats {
    pub(crate) fn count(&mut self, outcome: Outcome) {
        self.score += outcome.points;
        self.lines += outcome.lines as u32;
        self.pieces += 1;
        self.tetrises += u32::from(outcome.lines == 4);
        self.t_spins += u32::from(outcome.spin.is_some());
        self.longest_combo = self.longest_combo.max(outcome.combo);
    }
}
