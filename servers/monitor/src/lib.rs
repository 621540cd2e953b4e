//! The monitor's panel: the tasks as boxes, the messages between them, and keys to kill them.
//!
//! All that it shows is what `ps`, `drivers` and `trace dump` would print.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod census;
mod chaos;
mod grid;
mod panel;
pub mod protocol;
mod traffic;
mod view;

pub use panel::Panel;
