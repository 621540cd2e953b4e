//! Where a format's text goes, and the padding around each conversion.

use core::ffi::c_int;
use core::ops::Range;

use crate::errno::{Errno, Result};

pub type Sink<'sink> = &'sink mut dyn FnMut(&[u8]) -> Result;

/// What stands between a `%` and its letter.
#[derive(Default)]
pub struct Options {
    pub is_left: bool,
    pub pads_with_zeros: bool,
    pub is_alternate: bool,
    /// What stands where a negative number has its minus.
    pub plus: &'static [u8],
    pub width: usize,
    pub precision: Option<usize>,
}

impl Options {
    pub fn sign(&self, is_negative: bool) -> &'static [u8] {
        if is_negative { b"-" } else { self.plus }
    }
}

pub struct Output<'sink> {
    pub sink: Sink<'sink>,
    /// For `wprintf`. The sink then gets UTF-8, and lengths count its characters.
    pub is_wide: bool,
    pub length: usize,
}

impl Output<'_> {
    pub fn measure(&self, bytes: &[u8]) -> usize {
        match self.is_wide {
            true => bytes
                .iter()
                .filter(|byte| !matches!(byte, 0x80..0xC0))
                .count(),
            false => bytes.len(),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result {
        if bytes.is_empty() {
            return Ok(());
        }
        self.length += self.measure(bytes);
        (self.sink)(bytes)
    }

    /// Writes the byte that each of `indexes` gives.
    pub fn write_each(&mut self, mut indexes: Range<usize>, byte: impl Fn(usize) -> u8) -> Result {
        while !indexes.is_empty() {
            let mut run = [0; 32];
            let run = &mut run[..indexes.len().min(32)];
            run.iter_mut()
                .zip(&mut indexes)
                .for_each(|(place, index)| *place = byte(index));
            self.write(run)?;
        }
        Ok(())
    }

    pub fn repeat(&mut self, byte: u8, count: usize) -> Result {
        self.write_each(0..count, |_| byte)
    }

    /// Writes a sign and a prefix, and a `body` of that `length`, in a field of the options' width.
    pub fn padded(
        &mut self,
        options: &Options,
        [sign, prefix]: [&[u8]; 2],
        length: usize,
        body: &mut dyn FnMut(&mut Self) -> Result,
    ) -> Result {
        let length = sign.len() + prefix.len() + length;
        if self.length + length.max(options.width) > c_int::MAX as usize {
            return Err(Errno::Overflow);
        }
        let padding = options.width.saturating_sub(length);
        let (before, zeros, after) = match (options.is_left, options.pads_with_zeros) {
            (true, _) => (0, 0, padding),
            (false, true) => (0, padding, 0),
            (false, false) => (padding, 0, 0),
        };
        self.repeat(b' ', before)?;
        self.write(sign)?;
        self.write(prefix)?;
        self.repeat(b'0', zeros)?;
        body(self)?;
        self.repeat(b' ', after)
    }
}
