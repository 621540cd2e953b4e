//! What `new` writes.
//!
//! Every program starts as one that the workspace builds and tests: an app or a service as one in
//! `templates/`, and a driver as its role's default.

mod changes;
pub mod member;
mod model;
mod name;
pub mod standalone;
#[cfg(test)]
mod tests;

pub use name::identifier;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Language {
    Rust,
    C,
    #[value(name = "c++", alias = "cpp")]
    Cxx,
}
