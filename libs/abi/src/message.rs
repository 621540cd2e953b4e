//! The two things that pass between tasks: messages and notifications.

use core::ops::BitOr;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::{Irq, Slot};

/// A request or a reply. It travels whole, in registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes)]
#[repr(C)]
pub struct Message {
    /// What is asked, or how it went. Travels in `rsi`.
    pub label: u64,
    /// Travels in `rdx`, `r8`, `r9`, `r10` and `r12` to `r15`.
    pub words: [u64; 8],
}

impl Message {
    /// The size of the payload, in bytes.
    pub const CAPACITY: usize = 64;

    /// The part of a request's label that says what is asked. A stub may number the request in
    /// the rest.
    #[inline(always)]
    pub const fn operation(&self) -> u16 {
        self.label as u16
    }

    /// A message that carries `payload`, followed by zeros.
    #[inline(always)]
    pub fn new<T: IntoBytes + Immutable>(label: u64, payload: &T) -> Self {
        const { assert!(size_of::<T>() <= Self::CAPACITY, "a message holds 64 bytes") };
        let mut words = [0; 8];
        words.as_mut_bytes()[..size_of::<T>()].copy_from_slice(payload.as_bytes());
        Self { label, words }
    }

    /// The same message, copied a word at a time.
    ///
    /// A message that is copied whole, or passed to a function that is not inlined, is kept on the
    /// stack all the way. With this at those places, it stays in its registers.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn word_by_word(&self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.words;
        Self {
            label: self.label,
            words: [a, b, c, d, e, f, g, h],
        }
    }

    /// The start of the payload, as a `T`.
    #[inline(always)]
    pub fn payload<T: FromBytes>(&self) -> T {
        const { assert!(size_of::<T>() <= Self::CAPACITY, "a message holds 64 bytes") };
        match T::read_from_prefix(self.words.as_bytes()) {
            Ok((payload, _)) => payload,
            Err(_) => unreachable!("the size was checked"),
        }
    }
}

/// The payload of the call that the kernel makes to the supervisor for a task that faulted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Fault {
    /// The CPU's exception number.
    pub vector: u64,
    /// The CPU's error code, or zero.
    pub error_code: u64,
    /// For a page fault, the address that was touched.
    pub address: u64,
    pub rip: u64,
    pub rsp: u64,
    pub rbp: u64,
    /// Holds the port, if the instruction was `in` or `out`.
    pub rdx: u64,
}

impl Fault {
    /// The label of a fault message.
    pub const LABEL: u64 = 0;
}

/// A set of one-bit events. Sending one never blocks, and repeats merge.
///
/// | Bits | Mean |
/// |---|---|
/// | 0 to 15, 50 to 63 | A wake from the server behind that slot |
/// | 16 to 31 | An IRQ |
/// | 32 to 47 | A client's signal |
/// | 48, 49 | [`Self::ALARM`] and [`Self::ACTIVITY`] |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Notifications(pub u64);

const FIRST_IRQ_BIT: u32 = 16;
const FIRST_SIGNAL_BIT: u32 = 32;

impl Notifications {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    pub const ANY_IRQ: Self = Self(0xFFFF << FIRST_IRQ_BIT);
    /// From `init`: one of the task's PCI devices is interrupting. It is the bit of IRQ 2, which no
    /// device has.
    pub const PCI: Self = Self(1 << FIRST_IRQ_BIT << 2);
    /// The task's alarm came due.
    pub const ALARM: Self = Self(1 << 48);
    /// For the supervisor, after a `Watch`: some other task has run.
    pub const ACTIVITY: Self = Self(1 << 49);
    /// A wake from any of [`Slot::SERVICES`].
    pub const ANY_SERVICE: Self = Self(u64::MAX << Slot::SERVICES.start);

    /// The server behind `slot` has news.
    pub const fn wake(slot: Slot) -> Self {
        Self(1 << (slot.0 % Slot::COUNT as u64))
    }

    /// A device raised `irq`.
    pub const fn irq(irq: Irq) -> Self {
        Self(1 << FIRST_IRQ_BIT << irq.line())
    }

    /// Clients signalled these bits.
    pub const fn signal(bits: u16) -> Self {
        Self((bits as u64) << FIRST_SIGNAL_BIT)
    }

    /// The bits that clients signalled.
    pub const fn signals(self) -> u16 {
        (self.0 >> FIRST_SIGNAL_BIT) as u16
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Notifications {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
