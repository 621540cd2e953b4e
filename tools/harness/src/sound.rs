//! What the machine has played, as pitches.
//!
//! The waves are simple, so counting cycles is enough: cut the recording into short slices of
//! whole cycles, and join neighbours of the same pitch into tones.

use std::fmt;
use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::{Machine, Result, qemu};

const FILE: &str = "sound.wav";
const SAMPLE_RATE: usize = 44_100;
/// QEMU fills in the header's sizes only when it exits, so they are not read.
const HEADER_SIZE: usize = 44;
/// Two channels of 16 bits.
const FRAME_SIZE: usize = 4;

/// A cycle must swing this far to both sides of zero.
const NOISE_FLOOR: i16 = 200;
/// 5 ms, over which an error of one sample is half a percent.
const SLICE_SAMPLES: usize = SAMPLE_RATE / 200;
/// Anything briefer is the edge between two notes.
const SHORTEST_TONE_SAMPLES: usize = SAMPLE_RATE * 12 / 1000;
/// Pitches this close are the same. A semitone is 6%.
const TOLERANCE: f64 = 0.025;

/// The `-audiodev` that records into `folder`.
pub(crate) fn recorder(folder: &Path) -> String {
    let path = qemu::escape(&folder.join(FILE));
    format!("wav,path={path},out.frequency={SAMPLE_RATE},out.channels=2,out.format=s16")
}

/// A stretch of one pitch.
#[derive(Clone, Copy)]
pub struct Tone {
    cycles: usize,
    samples: usize,
}

impl Tone {
    pub fn hertz(&self) -> f64 {
        (self.cycles * SAMPLE_RATE) as f64 / self.samples as f64
    }

    /// A loaded host changes this, so tests should not lean on it.
    pub fn duration(&self) -> Duration {
        Duration::from_secs_f64(self.samples as f64 / SAMPLE_RATE as f64)
    }

    /// Whether the pitch is within 2.5% of `hertz`.
    pub fn is_near(&self, hertz: impl Into<f64>) -> bool {
        (self.hertz() / hertz.into() - 1.0).abs() <= TOLERANCE
    }
}

impl fmt::Debug for Tone {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{:.0} Hz for {} ms",
            self.hertz(),
            self.duration().as_millis()
        )
    }
}

/// The tones that have sounded. QEMU records no silence while the speaker is off, so a note that
/// is repeated after a rest counts as one tone.
#[derive(Clone, Debug)]
pub struct Recording(Vec<Tone>);

impl Recording {
    fn analyse(samples: impl Iterator<Item = i16>) -> Self {
        let mut slices = Vec::new();
        let mut slice = Tone {
            cycles: 0,
            samples: 0,
        };
        let mut was_low = false;
        for sample in samples {
            slice.samples += 1;
            was_low |= sample < -NOISE_FLOOR;
            if was_low && sample > NOISE_FLOOR {
                was_low = false;
                slice.cycles += 1;
                if slice.samples >= SLICE_SAMPLES {
                    slices.push(slice);
                    slice = Tone {
                        cycles: 0,
                        samples: 0,
                    };
                }
            }
        }
        // A silence looks like one long cycle.
        let is_tone = |tone: &Tone| tone.samples >= SHORTEST_TONE_SAMPLES && tone.cycles >= 3;
        Self(join(join(slices).into_iter().filter(is_tone)))
    }

    /// In the order that they sounded.
    pub fn tones(&self) -> &[Tone] {
        &self.0
    }

    /// Whether these pitches sounded in this order, with or without others between them.
    pub fn has_pitches(&self, hertz: &[u16]) -> bool {
        let mut tones = self.0.iter();
        hertz
            .iter()
            .all(|&pitch| tones.any(|tone| tone.is_near(pitch)))
    }
}

/// Makes one tone of each run of the same pitch.
fn join(tones: impl IntoIterator<Item = Tone>) -> Vec<Tone> {
    let mut joined: Vec<Tone> = Vec::new();
    for tone in tones {
        match joined.last_mut() {
            Some(last) if tone.is_near(last.hertz()) => {
                last.cycles += tone.cycles;
                last.samples += tone.samples;
            }
            _ => joined.push(tone),
        }
    }
    joined
}

impl Machine {
    /// What has sounded so far. QEMU holds back up to the last 25 ms until [`Self::quit`].
    /// Needs [`Options::record_sound`](crate::Options::record_sound).
    #[track_caller]
    pub fn sound(&mut self) -> Result<Recording> {
        let frames = self.frames()?;
        Ok(Recording::analyse(frames.iter().map(|&[left, _]| left)))
    }

    /// Whether anything has sounded so far, be it a tone or a noise.
    #[track_caller]
    pub fn has_sounded(&mut self) -> Result<bool> {
        let frames = self.frames()?;
        let samples = || frames.as_flattened().iter();
        Ok(samples().any(|&sample| sample > NOISE_FLOOR)
            && samples().any(|&sample| sample < -NOISE_FLOOR))
    }

    /// What has sounded, as left and right samples, 44,100 of each a second.
    #[track_caller]
    pub fn frames(&mut self) -> Result<Vec<[i16; 2]>> {
        let Ok(file) = fs::read(self.file(FILE)) else {
            return Err(self.fail("there is no recording; boot with `record_sound`"));
        };
        let frames = file.get(HEADER_SIZE..).unwrap_or_default();
        let frames = frames.as_chunks::<FRAME_SIZE>().0.iter();
        let frames = frames.skip(self.sound_start);
        let frame = |&[a, b, c, d]: &[u8; 4]| [[a, b], [c, d]].map(i16::from_le_bytes);
        Ok(frames.map(frame).collect())
    }

    /// Leaves what has been recorded so far out of [`Self::sound`].
    pub fn forget_sound(&mut self) {
        let size = fs::metadata(self.file(FILE)).map_or(0, |file| file.len() as usize);
        self.sound_start = size.saturating_sub(HEADER_SIZE) / FRAME_SIZE;
    }

    /// Waits until the recording [has these pitches](Recording::has_pitches), and returns it.
    #[track_caller]
    pub fn wait_for_pitches(&mut self, hertz: &[u16]) -> Result<Recording> {
        let found = self.wait_until(&format!("the pitches {hertz:?}"), |machine| {
            Ok(Some(machine.sound()?).filter(|sound| sound.has_pitches(hertz)))
        });
        match found {
            Ok(sound) => Ok(sound),
            Err(error) => Err(crate::Error::new(format!(
                "{error}\nheard: {:?}",
                self.sound()?.0
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    /// Notes as (hertz, milliseconds). A pitch of 0 is a rest.
    fn record(notes: &[(u16, usize)], shape: fn(f64) -> f64) -> Recording {
        Recording::analyse(notes.iter().flat_map(|&(hertz, milliseconds)| {
            (0..SAMPLE_RATE * milliseconds / 1000).map(move |index| {
                let phase = TAU * f64::from(hertz) * index as f64 / SAMPLE_RATE as f64;
                (shape(phase.sin()) * 8000.0) as i16
            })
        }))
    }

    #[test]
    fn short_notes_a_semitone_apart_are_told_apart() {
        let pitches = [110, 440, 466, 440, 1976, 2093, 8000];
        let notes = pitches.map(|hertz| (hertz, if hertz < 200 { 60 } else { 30 }));
        for shape in [f64::signum, |sine| sine] {
            let sound = record(&notes, shape);
            assert!(sound.has_pitches(&pitches), "{sound:?}");
            assert_eq!(sound.tones().len(), pitches.len(), "{sound:?}");
            assert!(!sound.has_pitches(&[2093, 1976]) && !sound.has_pitches(&[415]));
        }
    }

    #[test]
    fn silence_is_no_tone() {
        assert!(record(&[(0, 100)], |sine| sine).tones().is_empty());
        let sound = record(&[(440, 200), (0, 100), (880, 100)], |sine| sine);
        assert_eq!(sound.tones().len(), 2, "{sound:?}");
        assert!((190..=200).contains(&sound.tones()[0].duration().as_millis()));
    }
}
