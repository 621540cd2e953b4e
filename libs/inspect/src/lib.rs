//! Puts tasks and the trace into words, for `ps`, `top`, the monitor, `trace dump` and `run --trace`.

#![no_std]

extern crate alloc;

pub mod events;
#[cfg(feature = "guest")]
pub mod faults;
mod names;
#[cfg(feature = "guest")]
pub mod rights;
#[cfg(feature = "guest")]
pub mod tasks;
#[cfg(feature = "guest")]
pub mod trace;

pub use names::RoleNames;
#[cfg(feature = "guest")]
pub use names::driven_role;
