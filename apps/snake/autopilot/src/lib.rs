//! A Snake player that always fills the field, and in few moves.
//!
//! It sees only the [`Board`], so it cannot know where the next apple will fall.
//!
//! ```
//! use snake_autopilot::Autopilot;
//! use snake_rules::{Game, Rules, Settings, State};
//!
//! let mut game = Game::new(Settings::new(Rules::Classic), 7)?;
//! let mut pilot = Autopilot::new(game.board());
//! while game.board().state() == State::Playing {
//!     game.steer(pilot.next_direction(game.board()));
//!     game.step();
//! }
//! assert_eq!(game.board().state(), State::Won);
//! # Ok::<(), snake_rules::SettingsError>(())
//! ```
//!
//! # Why it cannot lose
//!
//! The snake keeps to one-way `streets`. There, `safety` can tell whether going
//! round a `circuit` wins a position, wherever the apples fall. Then:
//!
//! 1. A new game is safe.
//! 2. A move along the circuit keeps it safe, and the circuit comes to an apple
//!    within two laps.
//! 3. The only other moves are those of a route that ends at the first apple on
//!    it. No apple appears before one is eaten, so the route is played out
//!    beforehand, exactly. It is taken only if it ends in a safe position.
//! 4. While the snake is short, a route may leave the streets. It is then taken only
//!    with a `retreat`, which leads from its end to a safe position on them.
//!
//! The `planner` only suggests routes. A mistake there costs moves, never the game.
//! A player's snake is off the streets with no retreat, so the pilot has to `improvise`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod body;
mod circuit;
mod driver;
mod field;
mod improvise;
mod loops;
mod planner;
mod race;
mod retreat;
mod safety;
mod streets;
#[cfg(test)]
mod tests;

pub use race::race;
use snake_rules::{Board, Cell, Direction, Game, Lineup, Settings, SettingsError};

use crate::{driver::Driver, field::Field, improvise::Improviser, streets::Streets};

/// What the autopilot can promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// It will fill the field, wherever the apples fall.
    Certain,
    /// It took over from a player and is still getting to safety.
    Recovering,
    /// It knows of no cycle through the field, so it can only do its best.
    BestEffort,
}

/// A game that the autopilot is sure to win, if the field [has a cycle](Settings::has_cycle).
///
/// It is the usual game of that seed, unless rocks beside an odd side spoil that one.
pub fn winnable_game(settings: Settings, seed: u64) -> Result<Game, SettingsError> {
    let game = Game::new(settings, seed)?;
    let board = game.board();
    if settings.has_cycle() && Streets::new(&Field::new(board), board.rocks()).is_none() {
        return Game::with_lineup(settings, Lineup::SoloWithClearStrips, seed);
    }
    Ok(game)
}

pub struct Autopilot {
    field: Field,
    /// None on a field that has no streets.
    driver: Option<Driver>,
    improviser: Improviser,
    /// The position that the last answer was for, and the answer.
    last: Option<(Moment, Direction)>,
}

/// Tells the positions of one game apart.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Moment {
    moves: u32,
    head: Cell,
}

impl Autopilot {
    /// A pilot for a new game, or for taking over one that is under way.
    pub fn new(board: &Board) -> Self {
        let field = Field::new(board);
        let driver =
            Streets::new(&field, board.rocks()).map(|streets| Driver::new(streets, &field, board));
        Self {
            field,
            driver,
            improviser: Improviser::new(),
            last: None,
        }
    }

    /// The way to go now. Call it before each move of one game. If someone else
    /// has moved the snake meanwhile, the pilot takes over afresh.
    ///
    /// The work of a call is bounded, and the same game gets the same answers.
    pub fn next_direction(&mut self, board: &Board) -> Direction {
        let snake = board.snake();
        let now = Moment {
            moves: board.moves(),
            head: snake.head().cell,
        };
        let obeyed = match self.last {
            Some((then, direction)) if then == now => return direction,
            Some((then, direction)) => {
                then.moves.checked_add(1) == Some(now.moves) && direction == snake.heading()
            }
            None => false,
        };

        let field = &self.field;
        let direction = match &mut self.driver {
            None => self.improviser.forage(field, board),
            Some(driver) => {
                if !obeyed || !driver.is_certain() {
                    driver.take_over(field, board);
                }
                let advice = driver.drive(field, board);
                match advice {
                    Some(direction) if driver.is_certain() => direction,
                    _ => self
                        .improviser
                        .rejoin(field, driver.streets(), board, advice),
                }
            }
        };
        self.last = Some((now, direction));
        direction
    }

    pub fn outlook(&self) -> Outlook {
        match &self.driver {
            None => Outlook::BestEffort,
            Some(driver) if driver.is_certain() => Outlook::Certain,
            Some(_) => Outlook::Recovering,
        }
    }
}
