//! One module per built-in role. Each declares its operations once, with `protocol!`, which derives the
//! `Client` stub, the `Server` trait and `dispatch`.
//!
//! When a driver dies, the kernel hands the call that it was working on to the next driver. So
//! every operation is either harmless to repeat, or carries a [`Sequence`].

#![no_std]

pub mod clock;
mod declare;
pub mod display;
mod error;
pub mod keyboard;
pub mod mirror;
#[doc(hidden)]
pub mod modes;
pub mod overlay;
#[doc(hidden)]
pub mod role_pages;
mod sequence;
pub mod serial;
mod serve;
#[doc(hidden)]
pub mod shadow;
pub mod shell;
pub mod sound;
pub mod system;
pub mod terminal;

pub(crate) use declare::protocol;
pub use error::Error;
pub use role_pages::{RoleHeader, state_pages, window_pages};
pub use sequence::{RequestId, Sequence};
pub use serve::{Service, serve};

#[doc(hidden)]
pub mod macro_support {
    pub use pome_abi::Message;
    pub use pome_abi::protocol::{HASH_START, hash};

    pub use crate::declare::{Packer, declaration, declaration_size};
}
