//! The presses that go to the overlay's owner, and not to the focus.

use pome_abi::TaskId;
use pome_protocols::keyboard::{Event, KeyEvent, PackedEvent};
use pome_protocols::{RequestId, Sequence};
use zerocopy::FromBytes;

use crate::saved::{Committed, Ring};

const CAPACITY: usize = 32;

/// A small queue. Its head is kept with the main queue's, so that one commit covers both.
#[derive(FromBytes)]
#[repr(C)]
pub struct Diverted {
    presses: Ring<PackedEvent, CAPACITY>,
    reader: Committed<Reader>,
}

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Reader {
    tail: u8,
    last_request: RequestId,
    last_press: PackedEvent,
}

impl Diverted {
    pub fn backlog(&self, head: u8) -> usize {
        head.wrapping_sub(self.reader.get().tail).into()
    }

    /// A full queue drops the press.
    pub fn push(&self, head: &mut u8, press: KeyEvent) {
        if self.backlog(*head) < CAPACITY {
            let packed = PackedEvent::pack(Some(Event::Key(press)));
            self.presses.at((*head).into()).set(packed);
            *head = head.wrapping_add(1);
        }
    }

    pub fn read(&self, head: u8, caller: TaskId, sequence: Sequence) -> PackedEvent {
        let mut reader = self.reader.get();
        if reader.last_request.advance(caller, sequence) {
            reader.last_press = PackedEvent::pack(None);
            if reader.tail != head {
                reader.last_press = self.presses.at(reader.tail.into()).get();
                reader.tail = reader.tail.wrapping_add(1);
            }
            self.reader.commit(reader);
        }
        reader.last_press
    }
}
