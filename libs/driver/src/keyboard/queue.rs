//! The queue of unread events: a ring buffer, whose [`Writer`] and [`Reader`] are committed
//! separately.
//!
//! When it fills, new presses are dropped and old events kept. Room is held back for the release of
//! everything whose press got in, so an overflow never leaves a key stuck.

use pome_abi::TaskId;
use pome_protocols::keyboard::{Event, KeyAction, KeySet, PackedEvent, PointerEvent, Reading};
use pome_protocols::{RequestId, Sequence};
use zerocopy::FromBytes;

use crate::saved::Ring;

const CAPACITY: usize = 1024;
/// Leaves room for the release of 128 keys and three buttons, and for one overflow marker.
const FULL: u32 = CAPACITY as u32 - 132;
/// Past this backlog, a mere move replaces the move before it, so that moves cannot crowd out keys.
const CROWDED: u32 = 128;

pub type Events = Ring<PackedEvent, CAPACITY>;

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Writer {
    head: u32,
    /// Keys and buttons that are down as far as the queue tells.
    pub keys: KeySet,
    buttons: u8,
    last_was_a_move: u8,
    is_overflowing: u8,
    pub diverted_head: u8,
}

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Reader {
    tail: u32,
    task: TaskId,
    /// The keys whose press this task has read. It is not told of the repeats or the release of any
    /// other.
    keys: KeySet,
    last_request: RequestId,
    /// The reply to `last_request`, which a retry is given again.
    last_event: PackedEvent,
}

impl Writer {
    #[inline(always)]
    pub fn push(&mut self, events: &Events, reader: &Reader, event: Event) {
        let backlog = self.head.wrapping_sub(reader.tail);
        let is_full = backlog >= FULL;
        let is_move = matches!(event, Event::Pointer(pointer)
            if pointer.buttons.bits() == self.buttons && pointer.wheel == 0);
        if is_move && self.last_was_a_move != 0 && backlog > CROWDED {
            events
                .at(self.head.wrapping_sub(1))
                .set(PackedEvent::pack(Some(event)));
            return;
        }

        let is_release = matches!(event, Event::Key(key) if key.action == KeyAction::Up);
        if !is_full {
            self.is_overflowing = 0;
        } else if !is_release && self.is_overflowing == 0 {
            self.is_overflowing = 1;
            self.append(events, Event::Overflow, false);
        }
        if let Some(event) = self.admit(event, is_full) {
            self.append(events, event, is_move);
        }
    }

    /// Queues only the release of something whose press was queued.
    pub fn push_release(&mut self, events: &Events, event: Event) {
        if let Some(event) = self.admit(event, true) {
            self.append(events, event, false);
        }
    }

    #[inline(always)]
    fn append(&mut self, events: &Events, event: Event, is_move: bool) {
        events.at(self.head).set(PackedEvent::pack(Some(event)));
        self.head = self.head.wrapping_add(1);
        self.last_was_a_move = is_move.into();
    }

    /// What to queue for `event`, given what has been queued and dropped before it.
    #[inline(always)]
    fn admit(&mut self, event: Event, only_releases: bool) -> Option<Event> {
        match event {
            Event::Key(key) if key.action == KeyAction::Up => {
                self.keys.set(key.key, false).then_some(event)
            }
            Event::Key(mut key) if !only_releases => {
                if !self.keys.set(key.key, true) {
                    key.action = KeyAction::Down;
                }
                Some(Event::Key(key))
            }
            Event::Pointer(pointer) if !only_releases => {
                self.buttons = pointer.buttons.bits();
                Some(event)
            }
            Event::Pointer(pointer) if self.buttons & !pointer.buttons.bits() != 0 => {
                self.buttons &= pointer.buttons.bits();
                let buttons = super::Buttons::from_bits_truncate(self.buttons);
                Some(Event::Pointer(PointerEvent { buttons, ..pointer }))
            }
            _ => None,
        }
    }
}

impl Reader {
    pub fn skip_all(&mut self, writer: &Writer) {
        self.tail = writer.head;
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        events: &Events,
        writer: &Writer,
        caller: TaskId,
        sequence: Sequence,
    ) -> Reading {
        if self.task != caller {
            (self.task, self.keys) = (caller, KeySet::default());
        }
        assert!(
            writer.head.wrapping_sub(self.tail) as usize <= CAPACITY,
            "the queue is corrupt"
        );
        if self.last_request.advance(caller, sequence) {
            self.last_event = self.take(events, writer).unwrap_or(PackedEvent::pack(None));
        }
        Reading {
            event: self.last_event,
            remaining: writer.head.wrapping_sub(self.tail).into(),
        }
    }

    #[inline(always)]
    fn take(&mut self, events: &Events, writer: &Writer) -> Option<PackedEvent> {
        while self.tail != writer.head {
            let packed = events.at(self.tail).get();
            self.tail = self.tail.wrapping_add(1);
            let concerns_reader = match packed.unpack() {
                Some(Event::Key(key)) => match key.action {
                    KeyAction::Down => {
                        self.keys.set(key.key, true);
                        true
                    }
                    KeyAction::Repeat => self.keys.contains(key.key),
                    KeyAction::Up => self.keys.set(key.key, false),
                },
                other => other.is_some(),
            };
            if concerns_reader {
                return Some(packed);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests;
