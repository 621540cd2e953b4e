//! An app's stream of samples, and how far it has been played.

use pome_abi::layout::ROLE_WINDOW;
use pome_protocols::clock::Instant;
use pome_protocols::sound::Samples;
use pome_rt::memory;
use zerocopy::FromBytes;

#[derive(Clone, Copy, Default, FromBytes)]
#[repr(C)]
pub struct Stream {
    /// Frames a second, or zero if there is no stream.
    pub(super) rate: u32,
    /// In percent.
    pub(super) volume: u32,
    /// Differs from one stream to the next.
    pub(super) number: u64,
    /// How many frames the app has supplied.
    pub(super) written: u64,
    /// How many had been played at the time `checked`, which is on the kernel's clock.
    pub(super) played: u64,
    pub(super) checked: Instant,
}

impl Stream {
    /// How many have been played by `now`, for a driver that is new or has no card to ask.
    pub(super) fn played_by(&self, now: Instant) -> u64 {
        let since = (now - self.checked).as_micros() as u64;
        let frames = since.saturating_mul(self.rate.into()) / 1_000_000;
        self.written.min(self.played.saturating_add(frames))
    }
}

pub fn samples() -> &'static Samples {
    // SAFETY: `init` maps it for the driver's life, and it is only ever shared.
    unsafe { memory::shared(ROLE_WINDOW) }
}
