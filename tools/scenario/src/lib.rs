//! Scenarios: short text files that drive Pome and say what to expect. docs/scenarios.md has the
//! format. This crate needs an image and QEMU, but no checkout.
//!
//! ```no_run
//! use pome_harness::Options;
//! use pome_scenario::{Runner, Scenario};
//!
//! let scenarios = Scenario::load_all(["snake.scenario"])?;
//! let runner = Runner::new(Options::new("pome.img"), "failures");
//! let outcomes = runner.run_all(&scenarios, |outcome| println!("{outcome}"));
//! assert!(outcomes[0].failure.is_none());
//! # Ok::<(), pome_scenario::Mistakes>(())
//! ```

#![forbid(unsafe_code)]

mod encoding;
mod keys;
mod motion;
mod parallel;
mod phrase;
mod reference;
mod report;
mod runner;
mod scenario;
mod session;
mod step;

#[doc(hidden)]
pub use parallel::in_parallel;
#[doc(hidden)]
pub use report::printable;
pub use report::{Failure, Outcome, junit};
pub use runner::Runner;
pub use scenario::{Mistakes, Scenario};
