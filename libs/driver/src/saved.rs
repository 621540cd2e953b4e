//! State that outlives a driver, and is valid at every instruction.
//!
//! A driver can be killed anywhere, and the kernel then gives the same request to the next one. For
//! that request to count *exactly once*, every role works in the same three steps:
//!
//! 1. Check the request's id against the saved one. If they are equal, this is a retry of a request
//!    that has counted already, so only reply.
//! 2. Write any bulk data where no reader looks yet, such as past the head of a ring buffer.
//! 3. [`Committed::commit`] the new head and the request's id together, in what comes down to one
//!    store.
//!
//! A driver that is killed before that store has changed nothing that counts. One that is killed
//! after it has left the id, by which its successor knows to skip the retry.

use core::cell::Cell;

use pome_abi::Role;
use pome_abi::layout::{PAGE_SIZE, ROLE_PAGES, ROLE_STATE};
use pome_protocols::{RoleHeader, state_pages};
use pome_rt::memory;
pub use pome_rt::memory::publish;
use zerocopy::FromBytes;

use crate::hardware::Port;

/// A role's state. It is made of cells, and all zeros is its value at boot.
///
/// Drivers are compiled apart, so it and every struct in it need `#[repr(C)]` to agree on a layout.
pub trait RoleState: FromBytes + 'static {
    const ROLE: Role;
    /// Raise it when the layout or its meaning changes. State of another version is discarded.
    const VERSION: u64;
}

#[derive(FromBytes)]
#[repr(C)]
struct Pages<State> {
    version: Cell<u64>,
    state: State,
}

#[inline(always)]
pub(crate) fn header() -> &'static RoleHeader {
    // SAFETY: `init` maps the page there for the driver's life, and it is only ever shared.
    unsafe { memory::shared(ROLE_PAGES) }
}

/// The header and state of the role that this task fills.
pub fn open<State: RoleState>() -> (&'static RoleHeader, &'static State) {
    const { assert!(size_of::<Pages<State>>() as u64 <= state_pages(State::ROLE) * PAGE_SIZE) };
    // SAFETY: `init` maps the pages there for the driver's life, and they are only ever shared.
    let pages: &Pages<State> = unsafe { memory::shared(ROLE_STATE) };
    // State that a driver of another version has left cannot be understood, so it is discarded.
    if ![0, State::VERSION].contains(&pages.version.get()) {
        // SAFETY: the state is all cells, and zeros are valid for it.
        unsafe { (&raw const pages.state).cast_mut().write_bytes(0, 1) };
    }
    publish(&pages.version, State::VERSION);
    (header(), &pages.state)
}

/// A value that changes atomically, however large it is. There are two copies: the spare one is
/// written first, and then one byte says that it is the live one.
#[derive(FromBytes)]
#[repr(C)]
pub struct Committed<T> {
    copies: [Cell<T>; 2],
    /// The index of the copy that counts, in the low bit.
    live: Cell<u8>,
}

impl<T: Copy> Committed<T> {
    #[inline]
    pub fn get(&self) -> T {
        self.copies[usize::from(self.live.get() & 1)].get()
    }

    /// The spare copy, made equal to the live one, to be changed in place. That saves a copy over
    /// `get` and `commit`.
    #[inline(always)]
    pub(crate) fn draft(&self) -> Draft<'_, T> {
        let spare = !self.live.get() & 1;
        self.copies[usize::from(spare)].set(self.get());
        Draft {
            committed: self,
            spare,
        }
    }

    #[inline]
    pub fn commit(&self, value: T) {
        let spare = !self.live.get() & 1;
        self.copies[usize::from(spare)].set(value);
        publish(&self.live, spare);
    }
}

/// The next value of a [`Committed`]. There must be only one at a time, and no other commit.
pub(crate) struct Draft<'a, T> {
    committed: &'a Committed<T>,
    spare: u8,
}

impl<T> Draft<'_, T> {
    #[inline(always)]
    pub fn value(&mut self) -> &mut T {
        // SAFETY: nothing else touches the spare copy while a draft lives.
        unsafe { &mut *self.committed.copies[usize::from(self.spare)].as_ptr() }
    }

    #[inline(always)]
    pub fn commit(self) {
        publish(&self.committed.live, self.spare);
    }
}

/// The storage of a ring buffer. Its head and tail are counts that only go up, and wrap. `SIZE` is
/// a power of two, so that the wrap does not disturb the order.
#[derive(FromBytes)]
#[repr(transparent)]
pub struct Ring<T, const SIZE: usize>([Cell<T>; SIZE]);

impl<T, const SIZE: usize> Ring<T, SIZE> {
    #[inline]
    pub fn at(&self, position: u32) -> &Cell<T> {
        const { assert!(SIZE.is_power_of_two()) };
        &self.0[position as usize % SIZE]
    }
}

/// Holds a byte from the moment that it leaves a device until its effects are committed.
///
/// A device gives up a byte only once, so one that was in a register when the driver died would be
/// lost. It is therefore read straight into saved state, by one instruction. `ABSENT` is a value
/// that the device never sends, and marks a slot that has not been read into. There are two slots,
/// so that the next can be cleared while this one still holds its byte. The role commits a count of
/// bytes along with their effects, and that chooses the slot.
#[derive(FromBytes)]
#[repr(C)]
pub struct Inbox<const ABSENT: u8> {
    bytes: Ring<u8, 2>,
    is_prepared: Cell<u8>,
}

impl<const ABSENT: u8> Inbox<ABSENT> {
    /// Byte number `count`. Unless an earlier driver got it, `port` is asked where to read it.
    #[inline(always)]
    pub fn byte(&self, count: u32, port: impl FnOnce() -> Option<Port>) -> Option<u8> {
        let slot = self.bytes.at(count);
        if self.is_prepared.get() == 0 {
            slot.set(ABSENT);
            publish(&self.is_prepared, 1);
        }
        if slot.get() == ABSENT {
            port()?.read_into(slot);
        }
        publish(self.bytes.at(count.wrapping_add(1)), ABSENT);
        Some(slot.get())
    }
}
