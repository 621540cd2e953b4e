//! One voice, shared by two tracks: music that loops, and an effect that cuts in over it. Beside
//! that, one stream of samples.

use core::cell::Cell;
use core::ops::RangeInclusive;
use core::time::Duration;

use pome_abi::Role;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::Sequence;

crate::protocol! {
    role: Role::Sound;

    /// Stores notes of a [`Track`]'s next tune, from note number `position` on.
    fn load(track: u8, position: u16, notes: [Note; NOTES_PER_LOAD]) -> ();
    /// Plays the first `length` notes that were loaded, in place of the track's tune.
    fn start(sequence: Sequence, track: u8, length: u16) -> ();

    /// Not zero if the driver can play a stream.
    fn can_stream() -> u8;
    /// Starts a stream of so many frames a second, in place of any other. Zero ends it.
    fn open_stream(sequence: Sequence, rate: u32) -> ();
    /// Says how many frames of the stream have been put in the [`Samples`], and returns how many
    /// have been played.
    fn feed(written: u64) -> u64;
    fn set_volume(percent: u8) -> ();
}

/// The left and the right sample of one moment.
pub type Frame = [i16; 2];
/// How many frames can wait to be played.
pub const STREAM_CAPACITY: usize = 16_384;
/// What the driver shares with the focus. Frame number `n` of the stream is at `n` modulo its size.
pub type Samples = [Cell<Frame>; STREAM_CAPACITY];
/// How many frames a second a stream can have.
pub const STREAM_RATES: RangeInclusive<u32> = 8000..=48_000;

pub const NOTES_PER_LOAD: usize = 10;
/// The most notes in a tune.
pub const MAX_NOTES: usize = 1024;

pome_abi::numbered_enum! {
    pub enum Track {
        Effect = 0,
        Music = 1,
    }
}

/// A pitch.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
)]
#[repr(transparent)]
pub struct Hertz(pub u16);

impl Hertz {
    /// What every sound driver can play.
    pub const PLAYABLE: RangeInclusive<Self> = Self(20)..=Self(15_000);
}

/// A pitch or a silence, and its length in whole milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, packed)]
pub struct Note {
    /// Zero for a rest.
    pitch: Hertz,
    milliseconds: u32,
}

impl Note {
    /// A pitch of zero makes a rest. A length over 49 days is cut to that.
    pub const fn new(pitch: Hertz, length: Duration) -> Self {
        let milliseconds = length.as_millis();
        let fits = milliseconds <= u32::MAX as u128;
        Self {
            pitch,
            milliseconds: if fits { milliseconds as u32 } else { u32::MAX },
        }
    }

    pub const fn rest(length: Duration) -> Self {
        Self::new(Hertz(0), length)
    }

    /// `None` for a rest.
    pub const fn pitch(self) -> Option<Hertz> {
        if self.pitch.0 == 0 {
            None
        } else {
            Some(self.pitch)
        }
    }

    /// Whether it is a rest, or has a pitch that every driver can play.
    #[doc(hidden)]
    pub fn is_playable(self) -> bool {
        self.pitch()
            .is_none_or(|pitch| Hertz::PLAYABLE.contains(&pitch))
    }

    pub const fn length(self) -> Duration {
        Duration::from_millis(self.milliseconds as u64)
    }
}
