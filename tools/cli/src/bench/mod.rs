//! Measures Pome from outside. `docs/performance.md` gives each method and the results.
//!
//! [`counts`] are in guest instructions, which do not depend on the host, so the tests guard them.
//! [`timings`] are by the host's clock, and only `cargo xtask bench` takes them.

pub mod counts;
pub mod debugger;
pub mod edits;
mod figure;
pub mod files;
mod key_press;
pub mod timings;

pub use figure::Figure;
