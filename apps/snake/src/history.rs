//! A game as it is saved: how it began, and every move since. Playing those
//! again restores it, so the file does not depend on how a board is stored.

use alloc::vec::Vec;
use core::{fmt, time::Duration};

use gamekit::{Save, Shelf, Unfinished};
use serde::{Deserialize, Serialize};
use snake_rules::{Board, Direction, Game, Lineup, Settings, Side};

use crate::setup::{Mode, Speed};

#[derive(Clone, Serialize, Deserialize)]
pub struct History {
    pub settings: Settings,
    pub lineup: Lineup,
    pub seed: u64,
    /// Tab changes it between `Solo` and `Auto`.
    pub mode: Mode,
    pub speed: Speed,
    /// Whether the autopilot has steered the first snake at all.
    pub assisted: bool,
    pub elapsed: Duration,
    /// Only for the menu.
    pub score: u32,
    /// A byte for each move, with two bits for the direction of each snake.
    pub moves: Vec<u8>,
}

impl History {
    /// Notes the move that has just been made.
    pub fn note(&mut self, board: &Board) {
        let bits = |&side: &Side| (board.snake_of(side).heading() as u8) << (2 * side as u8);
        self.moves.push(board.sides().iter().map(bits).sum());
        self.score = board.score();
    }

    pub fn replay(&self) -> Game {
        let game = Game::with_lineup(self.settings, self.lineup, self.seed);
        let mut game = game.expect("the settings were checked");
        for bits in &self.moves {
            for &side in game.board().sides() {
                let way = Direction::ALL[usize::from(bits >> (2 * side as u8)) % 4];
                game.steer_for(side, way);
            }
            game.step();
        }
        game
    }
}

impl Unfinished for History {
    fn effort(&self) -> u64 {
        self.moves.len() as u64
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { rules, size, .. } = self.settings;
        write!(f, "Score {}: {rules} {size}, {}", self.score, self.mode)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Games(pub Shelf<History>);

impl Save for Games {
    const NAME: &'static str = "games";
    const VERSION: u32 = 1;

    fn is_valid(&self) -> bool {
        self.0.games().iter().all(|game| {
            game.settings.validate().is_ok() && game.mode.is_duel() == (game.lineup == Lineup::Duel)
        })
    }
}
