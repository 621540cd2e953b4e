//! The rules and timing of Tetris, with no screen, keyboard or clock.
//!
//! Tell a [`Game`] which buttons go down and up and how much time passes; draw what it holds,
//! and make a sound for its [`Event`]s. The same seed and input always give the same game.
//!
//! ```
//! use core::time::Duration;
//! use tetris_rules::{Button, Game, Level};
//!
//! let mut game = Game::new(7, Level::FIRST);
//! game.advance(Duration::from_secs(3)); // The piece falls three of its nineteen rows.
//! game.press(Button::HardDrop);
//! assert_eq!((game.pieces(), game.score()), (1, 2 * 16));
//! ```

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod bag;
mod buttons;
mod falling;
mod game;
mod goal;
mod kicks;
mod level;
mod piece;
mod scoring;
mod stats;
mod well;

pub use bag::PREVIEWS;
pub use buttons::{Button, Handling};
pub use falling::LOCK_DELAY;
pub use game::{CLEAR_TIME, Event, Game, Snapshot};
pub use goal::Goal;
pub use level::Level;
pub use piece::{Cell, Piece, Shape};
pub use scoring::{Outcome, Spin};
pub use stats::Stats;
pub use well::{COLUMNS, ROWS, VISIBLE_ROWS, Well};
