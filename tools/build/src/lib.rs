//! Compiles Pome's programs, and sets up the tools that this takes.

#![forbid(unsafe_code)]

pub mod addresses;
mod bundle;
pub mod c;
pub mod cache;
mod folder;
mod freshness;
mod guest;
pub mod iso;
pub mod kernel;
pub mod kit;
pub mod mirror;
mod plan;
pub mod process;
mod rust;
pub mod rustc;
mod rustup;
pub mod sandbox;
pub mod sysroot;
mod workspace;

pub use bundle::Bundle;
pub use folder::Folder;
pub use kit::Kit;
pub use plan::{IMAGE_NAME, Plan};
pub use sandbox::{Confinement, Sandbox};
pub use workspace::Workspace;

/// What everything inside the machine is compiled for.
pub const TARGET: &str = "x86_64-unknown-none";
