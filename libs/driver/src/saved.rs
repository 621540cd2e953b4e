//! State that outlives a driver, and is valid at every instruction.
//!
//! The pattern is the same in every role. Bulk data goes where no reader looks yet, such as past
//! the head of a ring. Then one [`Committed::commit`] makes it count, along with the id of the
//! request that did it. A driver killed before the commit has changed nothing, and one killed
//! after it has left proof that the retry is to be skipped.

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
    if ![0, State::VERSION].contains(&pages.version.get()) {
        // SAFETY: the state is all cells, and zeros are valid for it.
        unsafe { (&raw const pages.state).cast_mut().write_bytes(0, 1) };
    }
    publish(&pages.version, State::VERSION);
    (header(), &pages.state)
}

/// A value that changes all at once, however large it is: the spare copy is written first, and
/// then one byte says that it is the live one.
#[derive(FromBytes)]
#[repr(C)]
pub struct Committed<T> {
    copies: [Cell<T>; 2],
    live: Cell<u8>,
}

impl<T: Copy> Committed<T> {
    #[inline]
    pub fn get(&self) -> T {
        self.copies[usize::from(self.live.get() & 1)].get()
    }

    /// The spare copy, made equal to the live one. This saves a copy over `get` and `commit`.
    #[inline(always)]
    pub(crate) fn draft(&self) -> Draft<'_, T> {
        let spare = !self.live.get() & 1;
        self.copies[usize::from(spare)].set(self.get());
        Draft { of: self, spare }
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
    of: &'a Committed<T>,
    spare: u8,
}

impl<T> Draft<'_, T> {
    #[inline(always)]
    pub fn value(&mut self) -> &mut T {
        // SAFETY: nothing else touches the spare copy while a draft lives.
        unsafe { &mut *self.of.copies[usize::from(self.spare)].as_ptr() }
    }

    #[inline(always)]
    pub fn commit(self) {
        publish(&self.of.live, self.spare);
    }
}

/// Items addressed by a count that wraps. `SIZE` is a power of two.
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
/// The device gives up a byte only once, so it is read straight into saved state. `ABSENT` is a
/// value that the device never sends, and marks a place that the read has not reached. Two places
/// take turns, chosen by a count of bytes that the role commits along with their effects.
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
        let place = self.bytes.at(count);
        if self.is_prepared.get() == 0 {
            place.set(ABSENT);
            publish(&self.is_prepared, 1);
        }
        if place.get() == ABSENT {
            port()?.read_into(place);
        }
        publish(self.bytes.at(count.wrapping_add(1)), ABSENT);
        Some(place.get())
    }
}
