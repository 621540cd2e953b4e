//! Mixes the notes and the app's stream, for any card that plays a ring of samples.
//!
//! A *frame* is a left and a right sample. Frames are numbered from when the driver started, and
//! each can be computed from its number alone, so any part of the ring can be written again. The
//! ring is kept full, so a late interrupt is not heard. A new note or new samples do not wait
//! behind what is there, but overwrite it from the position that the card has reached.

use core::ops::Range;
use core::time::Duration;

use pome_protocols::sound::{Frame, STREAM_CAPACITY, Samples};

use super::stream::{self, Stream};
use super::voice::{self, Voice};
use super::{Hertz, Sound};
use crate::Driver;
use crate::hardware::Mmio;

/// A card that plays a ring of frames by DMA, round and round, and interrupts at least twice a
/// round. `main!(sound, Mixer<MyCard>)` makes a driver of it.
pub trait Card: Driver {
    /// Frames a second.
    const RATE: u32;
    /// The length of the ring.
    const FRAMES: usize;

    fn ring(&self) -> Mmio<Frame>;
    /// Plays from the ring's start.
    fn play(&mut self);
    fn stop(&mut self);
    /// The place in the ring that it will play next.
    fn position(&mut self) -> usize;
    /// Clears its interrupt, if it has raised one.
    fn acknowledge(&mut self);
}

/// A note that is cut off fades over this time, or it would click.
const FADE: Duration = Duration::from_millis(3);

pub struct Mixer<C> {
    card: C,
    samples: &'static Samples,
    is_playing: bool,
    /// The number of the frame that the card will play next. The ring holds those from there on.
    played: u64,
    voice: Voice,
    /// The last note, and the frame at which it was cut off.
    fading: (Voice, u64),
    stream: Stream,
    /// A frame of the card, and the frame of the stream that falls on it. The two have different
    /// rates, and are lined up from here.
    origin: (u64, u64),
}

impl<C: Card> Driver for Mixer<C> {
    fn start() -> Result<Self, &'static str> {
        Ok(Self::new(C::start()?, stream::samples()))
    }

    fn park() {
        C::park();
    }
}

impl<C: Card> Mixer<C> {
    const FRAMES: u64 = C::FRAMES as u64;
    const FADE: u64 = voice::frames(FADE, C::RATE);

    fn new(card: C, samples: &'static Samples) -> Self {
        Self {
            card,
            samples,
            is_playing: false,
            played: 0,
            voice: Voice::default(),
            fading: (Voice::default(), 0),
            stream: Stream::default(),
            origin: (0, 0),
        }
    }

    /// The stream's frame that falls on or before one of the card's, and how far past it that is,
    /// in parts of `C::RATE`.
    #[inline(always)]
    fn in_stream(&self, frame: u64) -> (u64, i32) {
        let parts = frame.saturating_sub(self.origin.0) * u64::from(self.stream.rate);
        let rate = u64::from(C::RATE);
        (self.origin.1 + parts / rate, (parts % rate) as i32)
    }

    /// The first of the card's frames for which the stream has no samples.
    fn end_of_stream(&self) -> u64 {
        let left = self.stream.written.saturating_sub(self.origin.1) * u64::from(C::RATE);
        self.origin.0 + left.div_ceil(self.stream.rate.max(1).into())
    }

    #[inline(always)]
    fn mix(&self, frame: u64) -> Frame {
        let mut note = self.voice.sample(frame, C::RATE);
        if let Some(left) = (self.fading.1 + Self::FADE).checked_sub(frame) {
            note += self.fading.0.sample(frame, C::RATE) * left as i32 / Self::FADE as i32;
        }
        let (index, past) = self.in_stream(frame);
        if index >= self.stream.written {
            return [note as i16; 2];
        }
        // The card's frame falls between two of the stream's, so interpolate.
        let [before, after] = [index, (index + 1).min(self.stream.written - 1)]
            .map(|index| self.samples[index as usize % STREAM_CAPACITY].get());
        [0, 1].map(|side| {
            let (before, after) = (i64::from(before[side]), i64::from(after[side]));
            let between = before + (after - before) * i64::from(past) / i64::from(C::RATE);
            let sum = i64::from(note) + between * i64::from(self.stream.volume) / 100;
            sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16
        })
    }

    /// Writes those of `frames` that the ring has a place for now.
    fn render(&mut self, frames: Range<u64>) {
        let ring = self.card.ring();
        for frame in frames.start.max(self.played)..frames.end.min(self.played + Self::FRAMES) {
            ring.add((frame % Self::FRAMES) as usize)
                .write(self.mix(frame));
        }
    }

    /// Refills what the card has played since the last look.
    fn catch_up(&mut self) {
        if self.is_playing {
            let (end, position) = (self.played + Self::FRAMES, self.card.position() as u64);
            self.played += (position + Self::FRAMES - self.played % Self::FRAMES) % Self::FRAMES;
            self.render(end..u64::MAX);
        }
    }

    fn end_of_sound(&self) -> u64 {
        let fade = self.fading.0.end().min(self.fading.1 + Self::FADE);
        self.voice.end().max(fade).max(self.end_of_stream())
    }

    /// Has the card play `frames` as they are now.
    fn update(&mut self, frames: Range<u64>) {
        if self.is_playing {
            self.render(frames);
        } else if self.end_of_sound() > self.played {
            self.render(0..u64::MAX);
            self.is_playing = true;
            self.card.play();
        }
    }

    fn change_voice(&mut self, note: Option<(Hertz, Duration)>) {
        self.catch_up();
        let voice = note.map(|(pitch, length)| Voice::new(pitch, length, self.played, C::RATE));
        let last = core::mem::replace(&mut self.voice, voice.unwrap_or_default());
        self.fading = (last, self.played);
        self.update(0..last.end().max(self.voice.end()));
    }
}

impl<C: Card> Sound for Mixer<C> {
    const CAN_STREAM: bool = true;

    fn play(&mut self, pitch: Hertz, length: Duration) {
        self.change_voice(Some((pitch, length)));
    }

    fn silence(&mut self) {
        self.change_voice(None);
    }

    fn interrupted(&mut self) {
        self.card.acknowledge();
        self.catch_up();
        // The card has its own buffer, which a whole ring of silence has emptied.
        if self.is_playing && self.played >= self.end_of_sound() + Self::FRAMES {
            self.card.stop();
            (self.is_playing, self.played) = (false, self.played.next_multiple_of(Self::FRAMES));
        }
    }

    fn stream_position(&mut self) -> Option<u64> {
        self.catch_up();
        Some(self.in_stream(self.played).0.min(self.stream.written))
    }

    fn set_stream(&mut self, stream: Stream) {
        let (last, last_end) = (self.stream, self.end_of_stream());
        let is_same = (stream.number, stream.rate) == (last.number, last.rate);
        // After a gap, the stream goes on from now.
        if !is_same || last_end <= self.played && stream.written != last.written {
            self.origin = (self.played, stream.played);
        }
        self.stream = stream;
        // The last frames before were mixed without knowing what would follow them.
        let first = if is_same && stream.volume == last.volume {
            last_end.saturating_sub(Self::FADE)
        } else {
            0
        };
        self.update(first..last_end.max(self.end_of_stream()));
    }
}
