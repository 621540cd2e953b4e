//! Printing. The display and serial roles both start with the same `write`, so a program prints
//! through [`Slot::TERMINAL`] without knowing which of them is there.

use core::fmt::{self, Write};
use core::time::Duration;

use pome_abi::Slot;
use pome_rt::sys;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use crate::{Error, Sequence, display, modes, serial};

const _: () = assert!(display::Operation::write as u64 == serial::Operation::write as u64);

/// Printing this ends the line, unless nothing is on it yet.
pub const FRESH_LINE: char = '\x1e';

/// As many bytes as fit in a message beside a [`Sequence`].
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Chunk {
    length: u8,
    /// Not zero if more follows at once.
    more: u8,
    bytes: [u8; Self::CAPACITY],
}

impl Chunk {
    pub const CAPACITY: usize = 58;

    /// As many of `bytes` as fit.
    pub fn new(bytes: impl IntoIterator<Item = u8>) -> Self {
        let mut chunk = Self::new_zeroed();
        let mut bytes = bytes.into_iter();
        bytes
            .by_ref()
            .take(Self::CAPACITY)
            .for_each(|byte| chunk.push(&[byte]));
        chunk.more = bytes.next().is_some().into();
        chunk
    }

    #[doc(hidden)]
    pub fn with_more(self, has_more: bool) -> Self {
        Self {
            more: has_more.into(),
            ..self
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..Self::CAPACITY.min(self.length.into())]
    }

    pub fn has_more(&self) -> bool {
        self.more != 0
    }

    fn push(&mut self, bytes: &[u8]) {
        self.bytes[self.length.into()..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len() as u8;
    }
}

/// Sends text in chunks that never split a character.
struct Printer(Chunk);

impl Printer {
    fn send(&mut self, more: bool) -> fmt::Result {
        let mut chunk = core::mem::replace(&mut self.0, Chunk::new_zeroed());
        chunk.more = more.into();
        modes::observe(chunk.bytes());
        loop {
            match serial::Client(Slot::TERMINAL).write(Sequence::fresh(), chunk) {
                Err(Error::Busy) => sys::pause(Duration::from_millis(2)),
                result => return result.map_err(|_| fmt::Error),
            }
        }
    }
}

impl Write for Printer {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        loop {
            let room = Chunk::CAPACITY - self.0.bytes().len();
            let (fitting, rest) = text.split_at(text.floor_char_boundary(room));
            self.0.push(fitting.as_bytes());
            if rest.is_empty() {
                return Ok(());
            }
            self.send(true)?;
            text = rest;
        }
    }
}

/// Prints to this task's terminal. A task that has none prints nothing.
pub fn print(text: fmt::Arguments) {
    let mut printer = Printer(Chunk::new_zeroed());
    _ = printer.write_fmt(text).and_then(|()| printer.send(false));
}
