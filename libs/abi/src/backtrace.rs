//! Backtraces as they leave the machine: `backtrace PROGRAM ADDRESS...`, for the host to explain.
//!
//! All code keeps a frame pointer, so a stack is a linked list. `rbp` points at the caller's
//! `rbp`, and the return address lies just above that.

use core::fmt;
use core::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes};

const WORD: u64 = size_of::<u64>() as u64;

/// Where a task is in its program, and what leads from there to its callers.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Position {
    pub rip: u64,
    pub rsp: u64,
    pub rbp: u64,
}

/// An address within each call that led to the frame at `rbp`, innermost first.
///
/// The stack may hold anything: `read` is only asked for aligned words within `stack`, and the
/// list ends where it stops rising.
pub fn calls(
    mut rbp: u64,
    mut stack: Range<u64>,
    read: impl Fn(u64) -> Option<u64>,
) -> impl Iterator<Item = u64> {
    core::iter::from_fn(move || {
        let end = rbp.checked_add(2 * WORD)?;
        if !rbp.is_multiple_of(WORD) || rbp < stack.start || end > stack.end {
            return None;
        }
        let return_address = read(rbp + WORD)?;
        rbp = read(rbp)?;
        // The next frame must lie above this one, so that a damaged stack cannot make a loop.
        stack.start = end;
        // The return address itself may belong to the next line, or the next function.
        return_address.checked_sub(1)
    })
}

/// The innermost addresses of a stack. As text, it fits a log line.
pub struct Backtrace<'name> {
    program: &'name str,
    addresses: [u64; Backtrace::DEPTH],
    length: usize,
}

impl<'name> Backtrace<'name> {
    pub const DEPTH: usize = 18;
    /// The first word of the text.
    pub const MARKER: &'static str = "backtrace";

    pub fn new(program: &'name str, innermost_first: impl IntoIterator<Item = u64>) -> Self {
        let mut addresses = [0; Self::DEPTH];
        let mut length = 0;
        for (slot, address) in addresses.iter_mut().zip(innermost_first) {
            *slot = address;
            length += 1;
        }
        Self {
            program,
            addresses,
            length,
        }
    }
}

impl fmt::Display for Backtrace<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", Self::MARKER, self.program)?;
        let mut addresses = self.addresses.iter().take(self.length);
        addresses.try_for_each(|address| write!(formatter, " {address:#x}"))
    }
}
