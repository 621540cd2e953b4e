//! The memory that a service shares with one client.

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Error;

/// The `buffer_kib` of memory that one client shares with a service, for what does not fit in a
/// message. It starts as zeros, and outlives the server.
///
/// The other side can write anything there, so values are copied in and out, and never borrowed.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub(super) address: u64,
    pub(super) size: usize,
}

impl Buffer {
    pub(super) const NONE: Self = Self {
        address: 0,
        size: 0,
    };

    /// In bytes.
    pub fn size(self) -> usize {
        self.size
    }

    /// Its first byte, or null if its size is zero.
    pub fn as_ptr(self) -> *mut u8 {
        (if self.size == 0 { 0 } else { self.address }) as *mut u8
    }

    fn range(self, offset: usize, length: usize) -> Result<*mut u8, Error> {
        match offset.checked_add(length) {
            Some(end) if end <= self.size => Ok(self.as_ptr().wrapping_add(offset)),
            _ => Err(Error::OutOfRange),
        }
    }

    /// Copies `value`, such as a slice, a string or a struct, to the buffer. Fails with
    /// [`Error::OutOfRange`] if it does not fit.
    pub fn write<T: IntoBytes + Immutable + ?Sized>(
        self,
        offset: usize,
        value: &T,
    ) -> Result<(), Error> {
        let bytes = value.as_bytes();
        let start = self.range(offset, bytes.len())?;
        // SAFETY: the range is in the buffer, to which no reference exists.
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    /// Fills `value` from the buffer. Fails with [`Error::OutOfRange`] if that ends too soon.
    pub fn read<T: FromBytes + IntoBytes + ?Sized>(
        self,
        offset: usize,
        value: &mut T,
    ) -> Result<(), Error> {
        let bytes = value.as_mut_bytes();
        let start = self.range(offset, bytes.len())?;
        // SAFETY: as in `write`.
        unsafe { start.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_outside_a_buffer_is_touched() {
        let mut memory = [0_u8; 12];
        let buffer = Buffer {
            address: memory.as_mut_ptr() as u64 + 2,
            size: 8,
        };
        assert_eq!(buffer.write(5, "abc"), Ok(()));
        for offset in [6, 8, 9, usize::MAX] {
            assert_eq!(buffer.write(offset, "xyz"), Err(Error::OutOfRange));
            assert_eq!(buffer.read(offset, &mut [0_u8; 3]), Err(Error::OutOfRange));
        }
        let mut read = [1_u8; 4];
        assert_eq!(buffer.read(4, &mut read), Ok(()));
        assert_eq!((&read, &memory), (b"\0abc", b"\0\0\0\0\0\0\0abc\0\0"));
    }
}
