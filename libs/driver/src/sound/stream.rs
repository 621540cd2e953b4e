//! An app's stream of samples, and how far it has been played.

use pome_abi::layout::ROLE_WINDOW;
use pome_protocols::clock::Instant;
use pome_protocols::shadow;
use pome_protocols::sound::{STREAM_CAPACITY, STREAM_RATES, Samples};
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
    /// Goes on from where the app last knew it to be. No stream, if that makes no sense.
    pub(super) fn resumed(known: shadow::Stream, now: Instant) -> Self {
        let shadow::Stream {
            rate,
            volume,
            written,
            played,
        } = known;
        let queued = written.checked_sub(played);
        let is_valid = STREAM_RATES.contains(&rate)
            && volume <= 100
            && written < u64::MAX / 2
            && queued.is_some_and(|queued| queued <= STREAM_CAPACITY as u64);
        let stream = Self {
            rate,
            volume: volume.into(),
            number: 1,
            written,
            played,
            checked: now,
        };
        if is_valid { stream } else { Self::default() }
    }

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
