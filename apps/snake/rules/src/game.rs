//! A board, the turns that wait for their move, and the dice.

use alloc::{collections::VecDeque, vec::Vec};

use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::{Board, Direction, Outcome, Settings, SettingsError, Side, State};

/// Enough for a quick zigzag. With more, mashed keys would steer long after.
const MAX_QUEUED_TURNS: usize = 3;

/// What a game starts with, besides its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lineup {
    Solo,
    /// No rock lies within two cells of the last row or column of an odd side.
    SoloWithClearStrips,
    /// Two snakes share the apples, until one crashes or reaches the [goal](Settings::goal).
    Duel,
}

/// A method that takes no [`Side`] speaks of the first.
#[derive(Clone, Debug)]
pub struct Game {
    board: Board,
    lineup: Lineup,
    turns: [VecDeque<Direction>; 2],
    rng: Pcg32,
}

impl Game {
    /// A game for one snake. The same settings, seed and moves always give the same game.
    pub fn new(settings: Settings, seed: u64) -> Result<Self, SettingsError> {
        Self::with_lineup(settings, Lineup::Solo, seed)
    }

    pub fn with_lineup(
        settings: Settings,
        lineup: Lineup,
        seed: u64,
    ) -> Result<Self, SettingsError> {
        settings.validate()?;
        let mut rng = Pcg32::seed_from_u64(seed);
        Ok(Self {
            board: Board::new(settings, lineup, &mut rng),
            lineup,
            turns: Default::default(),
            rng,
        })
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn lineup(&self) -> Lineup {
        self.lineup
    }

    pub fn turn(&mut self, direction: Direction) -> bool {
        self.turn_for(Side::First, direction)
    }

    /// Queues a turn; each move takes one. Returns false, and does nothing, if
    /// the queue is full or this is no quarter turn from the one before it.
    pub fn turn_for(&mut self, side: Side, direction: Direction) -> bool {
        let turns = &mut self.turns[side as usize];
        let heading = self.board.snake_of(side).heading();
        let before = turns.back().copied().unwrap_or(heading);
        let accepted =
            direction != before && direction != before.opposite() && turns.len() < MAX_QUEUED_TURNS;
        if accepted {
            turns.push_back(direction);
        }
        accepted
    }

    pub fn steer(&mut self, direction: Direction) {
        self.steer_for(Side::First, direction);
    }

    /// Forgets the queued turns and then turns, so that the very next move goes
    /// in `direction`. Like [`Game::turn_for`], it cannot reverse the snake.
    pub fn steer_for(&mut self, side: Side, direction: Direction) {
        self.turns[side as usize].clear();
        self.turn_for(side, direction);
    }

    /// The way that the next move will go.
    pub fn next_direction(&self) -> Direction {
        let turn = self.turns[0].front().copied();
        turn.unwrap_or(self.board.snake().heading())
    }

    /// Makes one move. Once the game is over, it only repeats how it ended.
    pub fn step(&mut self) -> Outcome {
        if self.board.state() == State::Playing {
            let way = |&side: &Side| {
                let turn = self.turns[side as usize].pop_front();
                turn.unwrap_or(self.board.snake_of(side).heading())
            };
            let directions: Vec<Direction> = self.board.sides().iter().map(way).collect();
            self.board.step(&directions, &mut self.rng);
        }
        // There is none only if the other snake crashed on the very first move.
        self.board.last_move(Side::First).unwrap_or(Outcome::Moved)
    }
}
