//! Drives Pome in headless QEMU, and judges it from outside: serial, keys, pointer, screen, sound.
//!
//! ```no_run
//! use pome_harness::{Key, Options, VideoMode};
//!
//! let mut pome = Options::new("target/pome.img").boot()?;
//! assert_eq!(pome.run("echo hello")?, "hello");
//!
//! pome.start("snake --play")?;
//! pome.wait_for_mode(VideoMode::Graphics)?;
//! pome.type_keys(&[Key::Escape, Key::Q])?;
//! assert_eq!(&pome.wait_for_log("snake: end")?.fields()["result"], "quit");
//! # Ok::<(), pome_harness::Error>(())
//! ```
//!
//! Every wait is for a condition, with a timeout long enough for a loaded host. After a wait has
//! failed, or a panic, the machine keeps its serial log and a screenshot and prints where.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod debug;
mod disk;
mod error;
mod fields;
mod input;
mod lockstep;
mod machine;
mod options;
mod picture;
mod process;
pub mod push;
pub mod qemu;
mod qmp;
mod screen;
mod serial;
mod sound;
#[doc(hidden)]
pub mod trace;
mod transcript;
#[doc(hidden)]
pub mod wire;

pub use error::{Error, Result};
pub use fields::Fields;
pub use input::{Button, all_keys};
pub use machine::Machine;
pub use options::Options;
/// A physical key, by the same name as inside the machine.
pub use pc_keyboard::KeyCode as Key;
pub use picture::{Picture, Rgb};
#[doc(hidden)]
pub use process::TemporaryFolder;
pub use qmp::Qmp;
pub use screen::VideoMode;
pub use serial::PROMPT;
pub use sound::{Recording, Tone};
pub use transcript::LogLine;
