//! Turns `system.toml` and ELF files into one file that a Multiboot loader can start.
//!
//! [`System::load`] reads and checks the description, [`assemble`] lays out the bytes that
//! [`pome_abi::image`] describes, and [`save`] replaces the output file in one step.

#![forbid(unsafe_code)]

mod data;
mod description;
mod error;
mod executable;
mod hardware;
mod image;
mod priorities;
mod program;
mod protocols;
mod roles;
mod schema;
mod system;

pub use description::Addition;
pub use error::{Error, Location};
pub use image::{KERNEL, assemble, assemble_one, save};
pub use schema::Source;
pub use system::{Swap, System};
