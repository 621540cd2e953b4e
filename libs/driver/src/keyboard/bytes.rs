//! For the driver of a controller that speaks PS/2, which need only hand over its bytes.

use core::time::Duration;

use super::{AbsoluteReport, Input};
use crate::hardware::Port;

// The decoding belongs to `kbd`, and there is only that one copy of it.
#[path = "../../../../servers/kbd/src/ps2/mod.rs"]
mod ps2;

/// A PS/2 controller. Any other device implements [`Input`].
pub trait Keyboard {
    /// How often to look, for a driver that has no interrupts.
    const POLL_INTERVAL: Option<Duration> = None;

    /// Finds the pointer and turns it on. A driver that takes over from another PS/2 driver is not
    /// asked to.
    fn set_up_pointer(&mut self) -> PointerKind;

    /// If a byte is waiting: who sent it, and the port to read it from. Keys come in scancode
    /// set 1.
    fn waiting_byte(&mut self) -> Option<(Sender, Port)>;

    /// The next report of an absolute pointer, if one is waiting.
    fn absolute_report(&mut self) -> Option<AbsoluteReport>;

    /// Has the absolute pointer put its signed motion in the `x` and `y` of its reports, or its
    /// position again. Tells whether it now gives motion.
    fn set_relative(&mut self, _is_wanted: bool) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Keyboard,
    Mouse,
}

pome_abi::numbered_enum! {
    pub enum PointerKind {
        /// A PS/2 mouse that sends three-byte packets, or no mouse.
        Plain = 1,
        /// A PS/2 mouse that sends a fourth byte for its wheel.
        Wheel = 2,
        /// Its PS/2 bytes only say that there are reports to fetch.
        Absolute = 3,
    }
}

/// Lets `main!` take a type of either trait. `Way` only keeps the two implementations apart.
pub trait IntoInput<Way> {
    fn into_input(self) -> impl Input;
}

pub struct ByReports;
pub struct ByBytes;

impl<T: Input> IntoInput<ByReports> for T {
    fn into_input(self) -> impl Input {
        self
    }
}

impl<T: Keyboard> IntoInput<ByBytes> for T {
    fn into_input(self) -> impl Input {
        ps2::Ps2::new(self)
    }
}
