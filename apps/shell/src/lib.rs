//! From keystrokes to the words of a command. It makes no system call.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod ansi;
mod editor;
pub mod syntax;
mod type_ahead;

pub use ansi::AnsiDecoder;
pub use editor::{Edit, Editor, Entry, MAX_LINE, PROMPT};
pub use type_ahead::{SavedInput, TYPE_AHEAD, TypeAhead};
