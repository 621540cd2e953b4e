//! Tetris on the game kit. `tetris-rules` plays the game; this crate feeds it keys and time,
//! draws it and gives it a voice. It touches no device, so it also runs on the host.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod backdrop;
mod blocks;
mod effects;
mod keys;
mod menus;
mod panels;
mod records;
mod round;
mod saved;
mod screens;
mod settings;
mod sounds;
mod title;
mod well;

pub use screens::Tetris;
pub use settings::Setup;
