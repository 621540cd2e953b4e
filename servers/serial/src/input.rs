//! Bytes that have arrived, and have not been read. When they fill the buffer the rest wait in
//! the UART, and QEMU holds the line back, so nothing is lost.

use core::cell::Cell;

use pome_abi::TaskId;
use pome_driver::saved::{Committed, Inbox, Ring, publish};
use pome_protocols::terminal::Chunk;
use pome_protocols::{RequestId, Sequence};
use zerocopy::FromBytes;

use crate::Uart;

const CAPACITY: usize = 1024;
const NEVER_IN_UTF_8: u8 = 0xFF;

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Reader {
    tail: u32,
    last_request: RequestId,
    /// The reply to `last_request`, which a retry is given again.
    last_read: Chunk,
}

#[derive(FromBytes)]
#[repr(C)]
pub struct Input {
    head: Cell<u32>,
    reader: Committed<Reader>,
    inbox: Inbox<NEVER_IN_UTF_8>,
    bytes: Ring<u8, CAPACITY>,
}

impl Input {
    pub fn has_room(&self) -> bool {
        (self.head.get().wrapping_sub(self.reader.get().tail) as usize) < CAPACITY
    }

    /// Takes bytes from the line, and tells whether there were any.
    pub fn receive(&self, uart: &mut Uart) -> bool {
        let before = self.head.get();
        while self.has_room()
            && let Some(byte) = self.inbox.byte(self.head.get(), || uart.waiting_byte())
        {
            self.bytes.at(self.head.get()).set(byte);
            publish(&self.head, self.head.get().wrapping_add(1));
        }
        self.head.get() != before
    }

    pub fn read(&self, caller: TaskId, sequence: Sequence) -> Chunk {
        let mut reader = self.reader.get();
        if reader.last_request.advance(caller, sequence) {
            let unread = self.head.get().wrapping_sub(reader.tail);
            assert!(unread as usize <= CAPACITY, "the input buffer is corrupt");
            let at = |offset| self.bytes.at(reader.tail.wrapping_add(offset)).get();
            reader.last_read = Chunk::new((0..unread).map(at));
            reader.tail = reader
                .tail
                .wrapping_add(reader.last_read.bytes().len() as u32);
            self.reader.commit(reader);
        }
        reader.last_read
    }
}
