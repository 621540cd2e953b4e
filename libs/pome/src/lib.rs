//! The one crate that a Pome app imports.
//!
//! ```no_run
//! use pome::screen::Screen;
//! use pome::sound::Hertz;
//! use pome::time::Duration;
//!
//! fn play() -> Result<(), pome::Error> {
//!     let mut screen = Screen::open()?;
//!     screen.pixels().fill(2);
//!     pome::sound::tone(Hertz(440), Duration::from_millis(200))?;
//!     pome::input::read()?;
//!     Ok(())
//! }
//! ```
//!
//! Each function is a message to a ring-3 driver. A driver may be restarted or replaced at any
//! moment, and an app sees nothing of it but a short delay.
//!
//! The first use of [`input`], [`sound`] or [`screen`] takes all three until the app ends. If
//! another app has them, that use fails with [`Error::NoFocus`].

#![no_std]
#![warn(missing_docs)]

extern crate alloc;

pub mod disk;
pub mod files;
mod focus;
pub mod input;
pub mod io;
pub mod process;
mod retry;
pub mod screen;
pub mod service;
pub mod sound;
pub mod time;

pub use pome_protocols::Error;
pub use pome_rt::args;

#[doc(hidden)]
pub mod macro_support {
    pub use pome_abi::{Message, StartReason};
    pub use pome_protocols::macro_support::Packer;
    pub use pome_protocols::{operations, request};
    pub use pome_rt::{Ending, entry, exit};
    pub use zerocopy::{FromBytes, IntoBytes};
}

/// Names the app's main function, in a `#![no_std]`, `#![no_main]` crate.
///
/// It returns nothing, or a `Result<(), impl Display>` whose error the shell prints.
#[macro_export]
macro_rules! main {
    ($main:path) => {
        $crate::macro_support::entry!(|reason| {
            // When a server is swapped out, `init` runs it once more to quieten its hardware. Only
            // the `pome-driver` crate has anything to do then.
            if reason == $crate::macro_support::StartReason::Park {
                $crate::macro_support::exit($crate::macro_support::Ending::Succeeded, "");
            }
            $main()
        });
    };
}

/// Prints to the standard output, which is the terminal unless it has been redirected.
#[macro_export]
macro_rules! print {
    ($($argument:tt)*) => {
        $crate::io::print($crate::io::Standard::Output, format_args!($($argument)*))
    };
}

/// The same, with a line feed after it.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($argument:tt)*) => {
        $crate::print!("{}\n", format_args!($($argument)*))
    };
}

/// Prints a line to the standard error stream, which a pipeline leaves on the terminal.
#[macro_export]
macro_rules! eprintln {
    ($($argument:tt)*) => {
        $crate::io::print($crate::io::Standard::Error, format_args!("{}\n", format_args!($($argument)*)))
    };
}
