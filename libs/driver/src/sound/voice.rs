//! One note as samples: a square wave with sloping sides.
//!
//! Its loudness follows an *envelope*. It rises to a peak (the attack), falls to a steady level
//! (the decay), and fades at the end (the release). A note that started or stopped at once would
//! click.

use core::time::Duration;

use super::Hertz;

const PEAK: u64 = 9_000;
const SUSTAIN: u64 = 5_000;

/// The default is silence.
#[derive(Clone, Copy, Default)]
pub struct Voice {
    /// How far each frame goes into a cycle, which is one turn of a `u32`.
    step: u32,
    /// The number of its first frame.
    start: u64,
    length: u64,
}

pub const fn frames(length: Duration, rate: u32) -> u64 {
    length.as_micros() as u64 * rate as u64 / 1_000_000
}

impl Voice {
    pub fn new(pitch: Hertz, length: Duration, start: u64, rate: u32) -> Self {
        Self {
            step: ((u64::from(pitch.0) << 32) / u64::from(rate)) as u32,
            start,
            length: frames(length, rate),
        }
    }

    pub fn end(&self) -> u64 {
        self.start + self.length
    }

    /// It is inlined so that the divisions are by constants.
    #[inline(always)]
    pub fn sample(&self, frame: u64, rate: u32) -> i32 {
        const ONE: i32 = 1 << 13;
        let [attack, decay, release] = [3, 150, 12].map(|ms| ms * u64::from(rate) / 1000);
        let age = frame.wrapping_sub(self.start);
        if age >= self.length {
            return 0;
        }
        let level = PEAK - (PEAK - SUSTAIN) * age.min(decay) / decay;
        let rising = level * age.min(attack) / attack;
        let loudness = rising * (self.length - age).min(release) / release;
        // A triangle from -2 to 2, with its tips cut off.
        let phase = self.step.wrapping_mul(age as u32) as i32;
        let wave = ((phase >> 16).abs() - 2 * ONE).clamp(-ONE, ONE);
        wave * loudness as i32 / ONE
    }
}
