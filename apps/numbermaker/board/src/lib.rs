//! Numbermaker's board: where Core's machines and pipes lie on a grid, and the
//! rules for putting them there. It draws nothing and reads no input.
//!
//! Every change is an [`Edit`], whether it comes from the player, a level file
//! or the level generator, so all three obey the same rules.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod board;
mod camera;
mod change;
mod edit;
mod generate;
mod grid;
pub mod hub;
mod layout;
mod level;
mod level_file;
mod moving;
mod packed;
mod pipe_builder;
mod refusal;
mod router;
mod workshop;

pub use board::{Board, Occupant, Port, Route, Site, Strand};
pub use camera::{CELL, Camera, ScreenPoint, Zoom};
pub use change::Change;
pub use edit::Edit;
pub use grid::{Area, BoardPoint, Motion, Side, Size};
pub use layout::{Layout, Part, Piece, Run};
pub use level::Level;
pub use level_file::LevelError;
pub use packed::PackedLayout;
pub use pipe_builder::{PipeBuilder, Plan};
pub use refusal::{Reason, Refusal};
pub use router::route;
pub use workshop::Workshop;
