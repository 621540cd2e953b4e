//! A game as it is saved. Timers and buttons are left out, and start afresh.

use serde::{Deserialize, Serialize};

use super::{Game, Phase};
use crate::falling::Falling;
use crate::scoring::Streaks;
use crate::{Goal, Level, Piece, Shape, Stats, Well, bag::Bag};

/// Far more than anyone will play. It bounds the work of restoring the bag.
const MAX_DRAWS: u32 = 10_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    seed: u64,
    draws: u32,
    first_level: u32,
    goal: Goal,
    well: Well,
    piece: Piece,
    held: Option<Shape>,
    can_hold: bool,
    streaks: Streaks,
    stats: Stats,
}

impl Snapshot {
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// `None` if no game could have been in this position.
    pub fn restore(&self) -> Option<Game> {
        let mut game = Game::with_goal(self.seed, Level::new(self.first_level)?, self.goal);
        game.bag = Bag::new(self.seed);
        for _ in 0..Some(self.draws).filter(|&draws| draws <= MAX_DRAWS)? {
            game.bag.draw();
        }
        game.phase = Phase::Falling(Falling::new(&self.well, self.piece)?);
        game.well = self.well.clone();
        (game.held, game.can_hold) = (self.held, self.can_hold);
        (game.streaks, game.stats) = (self.streaks.clone(), self.stats);
        (self.well.full_rows().count() == 0 && !game.has_reached_goal()).then_some(game)
    }
}

impl Game {
    /// `None` if the game is over, or will be after this clear.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let mut game = self.clone();
        game.early_presses.clear();
        if game.clearing().is_some() {
            game.end_clear();
        }
        Some(Snapshot {
            seed: game.bag.seed(),
            draws: game.bag.draws(),
            first_level: game.first_level.number(),
            goal: game.goal,
            piece: game.piece()?,
            well: game.well,
            held: game.held,
            can_hold: game.can_hold,
            streaks: game.streaks,
            stats: game.stats,
        })
    }
}
