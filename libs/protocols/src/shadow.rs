//! The *shadow*: a second record of what the app with the focus has asked its drivers for.
//!
//! A role's saved state is written by its driver, so a faulty driver can spoil it, and then it is
//! discarded. The shadow is written by the app's stubs, and drivers can only read it. So a driver
//! that starts with no state can rebuild it from here. The app can write anything, so readers check
//! what they find.

use core::cell::Cell;

use pome_abi::layout::SHADOW;
use zerocopy::FromBytes;

use crate::clock::Instant;
use crate::sound::{MAX_NOTES, Note, Track};

/// All zeros until the app asks for something.
#[derive(FromBytes)]
#[repr(C)]
pub struct Shadow {
    pub is_screen_open: Cell<u8>,
    /// Not zero if only presented frames are to be shown.
    pub has_presented: Cell<u8>,
    pub captures_pointer: Cell<u8>,
    /// Not zero if a program that it has started may take the focus until that ends.
    pub lends_focus: Cell<u8>,
    /// The pointer's travel when the app last asked.
    pub travel: Cell<[i32; 2]>,
    pub stream: Cell<Stream>,
    pub tunes: [Tune; Track::ALL.len()],
}

#[derive(Clone, Copy, Default, FromBytes)]
#[repr(C)]
pub struct Stream {
    /// Frames a second, or zero if there is no stream.
    pub rate: u32,
    /// In percent.
    pub volume: u8,
    /// Frames that the app has supplied.
    pub written: u64,
    /// Frames that it knows to have been played.
    pub played: u64,
}

#[derive(FromBytes)]
#[repr(C)]
pub struct Tune {
    /// On the kernel's clock.
    pub started: Cell<Instant>,
    pub length: Cell<u16>,
    pub notes: [Cell<Note>; MAX_NOTES],
}

impl Shadow {
    /// To use it faults, unless this task has the focus or drives the keyboard, display or sound.
    #[inline]
    pub fn get() -> &'static Self {
        // SAFETY: `init` maps it for the life of such a task, and it is only ever shared.
        unsafe { pome_rt::memory::shared(SHADOW) }
    }
}
