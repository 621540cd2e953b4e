//! The rules of Snake, with no screen, keyboard or clock.
//!
//! A [`Game`] takes turns and makes moves. Its [`Board`] is everything that a
//! player can see; where the next apple will fall is not part of it.
//!
//! ```
//! use snake_rules::{Direction, Game, Rules, Settings, State};
//!
//! let mut game = Game::new(Settings::new(Rules::Classic), 7)?;
//! game.turn(Direction::Up);
//! while game.board().state() == State::Playing {
//!     game.step();
//! }
//! assert_eq!(game.board().snake().head().cell.y, 0);
//! # Ok::<(), snake_rules::SettingsError>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod board;
mod game;
mod grid;
mod rocks;
mod settings;
mod snake;

pub use board::{Board, Obstacle, Outcome, Side, State, Tile};
pub use game::{Game, Lineup};
pub use grid::{Cell, Direction, Size};
pub use settings::{Rules, Settings, SettingsError};
pub use snake::{Segment, Snake};
