//! Numbermaker's screens, controls and drawing. The rules are in
//! `numbermaker-core` and `numbermaker-board`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod controls;
mod play;
mod saves;
mod screens;
mod sounds;
mod toolbar;
mod tools;
mod view;

pub use saves::SavedFactory;
pub use screens::{Numbermaker, Settings};
