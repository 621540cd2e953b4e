//! A stream of samples. The app writes them into a ring buffer that it shares with the driver, and
//! calls only to say how far it has written and to learn how far they have been played.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;

use pome_abi::Role;
use pome_abi::layout::SAMPLES;
use pome_protocols::shadow::{self, Shadow};
use pome_protocols::sound::{CLIENT, Frame, STREAM_CAPACITY, STREAM_RATES, Samples};
use pome_protocols::{Error, Sequence, system};
use pome_rt::{memory, sys};

use crate::focus;
use crate::retry::until_accepted;

static IS_OPEN: AtomicBool = AtomicBool::new(false);
static IS_MAPPED: AtomicBool = AtomicBool::new(false);

/// Whether the present sound driver can play a [`Stream`]. The PC speaker cannot.
pub fn can_stream() -> Result<bool, Error> {
    Ok(until_accepted(Role::Sound, || CLIENT.can_stream())? != 0)
}

/// 16-bit samples, which are mixed with the notes. Dropping it stops them at once.
///
/// It goes on when the driver is restarted or swapped. Under one that cannot play it, it passes in
/// silence at its own pace.
pub struct Stream(shadow::Stream);

impl Stream {
    /// How many frames can wait to be played. A frame is a left and a right sample.
    pub const CAPACITY: usize = STREAM_CAPACITY;

    /// `rate` is from 8,000 to 48,000 frames a second. Fails with [`Error::Unsupported`] unless the
    /// driver [`can_stream`], and with [`Error::Busy`] if this app has a stream already.
    pub fn open(rate: u32) -> Result<Self, Error> {
        if !STREAM_RATES.contains(&rate) {
            return Err(Error::OutOfRange);
        }
        if IS_OPEN.load(Relaxed) {
            return Err(Error::Busy);
        }
        focus::claim()?;
        if !IS_MAPPED.load(Relaxed) {
            system::CLIENT.map_samples()?;
            IS_MAPPED.store(true, Relaxed);
        }
        let stream = shadow::Stream {
            rate,
            volume: 100,
            written: 0,
            played: 0,
        };
        Shadow::get().stream.set(stream);
        IS_OPEN.store(true, Relaxed);
        let stream = Self(stream);
        CLIENT.open_stream(Sequence::fresh(), rate)?;
        Ok(stream)
    }

    /// Adds frames of a left and a right sample. It sleeps only while there is no room for them.
    pub fn write(&mut self, frames: impl IntoIterator<Item = Frame>) -> Result<(), Error> {
        // SAFETY: `open` has mapped it for good, and it is only ever shared.
        let samples: &Samples = unsafe { memory::shared(SAMPLES) };
        for frame in frames {
            if self.0.written - self.0.played == Self::CAPACITY as u64 {
                self.wait_until_queued(Self::CAPACITY - Self::CAPACITY / 8)?;
            }
            samples[self.0.written as usize % Self::CAPACITY].set(frame);
            self.0.written += 1;
        }
        self.queued().map(drop)
    }

    /// How many frames have yet to be played. A game keeps this to a tenth of a second or so, since
    /// new samples wait behind them.
    pub fn queued(&mut self) -> Result<usize, Error> {
        Shadow::get().stream.set(self.0);
        let played = until_accepted(Role::Sound, || CLIENT.feed(self.0.written))?;
        self.0.played = played.clamp(self.0.played, self.0.written);
        Shadow::get().stream.set(self.0);
        Ok((self.0.written - self.0.played) as usize)
    }

    /// From 0 to 100, which is where it starts. It holds for what is queued too.
    pub fn set_volume(&mut self, percent: u8) -> Result<(), Error> {
        if percent > 100 {
            return Err(Error::OutOfRange);
        }
        self.0.volume = percent;
        Shadow::get().stream.update(|stream| shadow::Stream {
            volume: percent,
            ..stream
        });
        until_accepted(Role::Sound, || CLIENT.set_volume(percent))
    }

    /// Sleeps until all has been played.
    pub fn finish(mut self) -> Result<(), Error> {
        self.wait_until_queued(0)
    }

    fn wait_until_queued(&mut self, most: usize) -> Result<(), Error> {
        loop {
            let excess = self.queued()?.saturating_sub(most);
            if excess == 0 {
                return Ok(());
            }
            let time = Duration::from_secs(excess as u64) / self.0.rate;
            sys::pause(time.max(Duration::from_millis(1)));
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        Shadow::get().stream.take();
        // If this fails, the stream still ends with the app.
        _ = CLIENT.open_stream(Sequence::fresh(), 0);
        IS_OPEN.store(false, Relaxed);
    }
}
