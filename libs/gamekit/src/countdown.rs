//! Three, two, one: time to find the keys before play starts or resumes.

use core::time::Duration;

use crate::{Canvas, Context, Point, Ramp, Tune};

const BEAT: Duration = Duration::from_millis(500);
const DIGITS: [(&str, Ramp); 3] = [("1", Ramp::Lime), ("2", Ramp::Yellow), ("3", Ramp::Orange)];
const TICK: Tune = Tune::new(120, "A4:60");
const GO: Tune = Tune::new(120, "A5:120");

/// A countdown. The default one is over already, as `--play` wants it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Countdown {
    left: Duration,
}

impl Countdown {
    /// How long it takes.
    pub const LENGTH: Duration = BEAT.saturating_mul(DIGITS.len() as u32);

    /// One that has just begun.
    pub fn start() -> Self {
        Self { left: Self::LENGTH }
    }

    /// Whether play must still wait.
    pub fn is_running(self) -> bool {
        !self.left.is_zero()
    }

    /// Counts and beeps. Returns the part of `elapsed` that is left for play.
    pub fn advance(&mut self, elapsed: Duration, context: &mut Context) -> Duration {
        let before = *self;
        self.left = self.left.saturating_sub(elapsed);
        if self.beats() != before.beats() || before == Self::start() {
            context.play(if self.is_running() { TICK } else { GO });
        }
        elapsed.saturating_sub(before.left)
    }

    /// Draws the digit, if any, within 20 pixels of `center`. The game must
    /// paint over it in the next frame.
    pub fn draw(self, canvas: &mut Canvas, center: Point) {
        if let Some(index) = self.beats().checked_sub(1) {
            let (digit, ramp) = DIGITS[index];
            canvas.title(center.offset(0, -17), digit, ramp, 4);
        }
    }

    fn beats(self) -> usize {
        self.left.as_nanos().div_ceil(BEAT.as_nanos()) as usize
    }
}
