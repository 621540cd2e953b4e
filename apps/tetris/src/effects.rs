//! What lingers on the screen after an event: a drop's trail, a lock's flash, a word of praise.

use core::time::Duration;

use gamekit::{Canvas, Color, Pen, Point, Ramp, Rect};
use tetris_rules::{Event, Outcome, Piece, Spin};

use crate::blocks::{self, FLASHING_BLOCK, SIDE};

const TRAIL: Duration = Duration::from_millis(140);
const LOCK_FLASH: Duration = Duration::from_millis(60);
const PRAISE: Duration = Duration::from_millis(1800);
/// Praise fades for this long before it goes.
const FADE: Duration = Duration::from_millis(300);

/// Each effect is the last event of its kind, and the time at which it happened.
#[derive(Default)]
pub struct Effects {
    now: Duration,
    drop: Option<(Duration, (Piece, u8))>,
    lock: Option<(Duration, Piece)>,
    praise: Option<(Duration, Outcome)>,
    level_up: Option<(Duration, ())>,
    end: Option<(Duration, ())>,
}

impl Effects {
    pub fn advance(&mut self, time: Duration) {
        self.now += time;
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::HardDropped { piece, rows } => self.drop = Some((self.now, (piece, rows))),
            Event::Locked { piece, outcome } => {
                self.lock = (outcome.lines == 0).then_some((self.now, piece));
                if outcome.points > 0 {
                    self.praise = Some((self.now, outcome));
                }
            }
            Event::LevelledUp => self.level_up = Some((self.now, ())),
            Event::ToppedOut | Event::Finished => self.end = Some((self.now, ())),
            Event::Turned | Event::Held => {}
        }
    }

    /// Zero while the game goes on.
    pub fn since_end(&self) -> Duration {
        self.recent(self.end, Duration::MAX).unwrap_or_default().0
    }

    pub fn is_level_new(&self) -> bool {
        self.recent(self.level_up, PRAISE).is_some()
    }

    /// Streaks above a dropped piece, which shorten into it.
    pub fn draw_trail(&self, canvas: &mut Canvas) {
        let Some((age, (piece, rows))) = self.recent(self.drop, TRAIL) else {
            return;
        };
        let length = portion(i32::from(rows) * SIDE, TRAIL - age, TRAIL);
        let ramp = blocks::ramp(piece.shape());
        for (shade, length) in [(0, length), (1, length / 2), (2, length / 6)] {
            for square in piece.cells().map(blocks::square) {
                let streak = Rect::new(square.x + 1, square.y - length, SIDE - 2, length);
                canvas.fill(streak.intersection(blocks::WELL), ramp.shade(shade));
            }
        }
    }

    pub fn draw_lock_flash(&self, canvas: &mut Canvas) {
        if let Some((_, piece)) = self.recent(self.lock, LOCK_FLASH) {
            blocks::draw_piece(canvas, piece, FLASHING_BLOCK);
        }
    }

    /// Names the last clear and its bonuses, in lines that end at `at` and go down.
    pub fn draw_praise(&self, canvas: &mut Canvas, mut at: Point) {
        let Some((age, outcome)) = self.recent(self.praise, PRAISE) else {
            return;
        };
        let fading = portion(4, age.saturating_sub(PRAISE - FADE), FADE) as u8;
        let mut line = |text: &dyn core::fmt::Display, ramp: Ramp| {
            let pen = Pen::new(ramp.shade(5).darker(fading)).bold().right();
            canvas.text(at, text, pen.shadowed(Color::BLACK));
            at.y += 9;
        };
        if outcome.back_to_back {
            line(&"BACK TO BACK", Ramp::Orange);
        }
        match outcome.spin {
            Some(Spin::Full) => line(&"T-SPIN", Ramp::Purple),
            Some(Spin::Mini) => line(&"MINI T-SPIN", Ramp::Purple),
            None => {}
        }
        match outcome.lines {
            0 => {}
            4 => line(&"TETRIS!", Ramp::Cyan),
            lines => line(&["SINGLE", "DOUBLE", "TRIPLE"][lines - 1], Ramp::Sand),
        }
        if outcome.combo > 0 {
            line(&format_args!("COMBO ×{}", outcome.combo), Ramp::Lime);
        }
        if outcome.perfect {
            line(&"PERFECT CLEAR", Ramp::Pink);
        }
        line(&format_args!("+{}", outcome.points), Ramp::Yellow);
    }

    /// An effect with its age, if it is younger than `life`.
    fn recent<T>(&self, effect: Option<(Duration, T)>, life: Duration) -> Option<(Duration, T)> {
        let (start, what) = effect?;
        let age = self.now - start;
        (age < life).then_some((age, what))
    }
}

/// As much of `whole` as `elapsed` is of `span`, and never more than all of it.
pub fn portion(whole: i32, elapsed: Duration, span: Duration) -> i32 {
    whole * elapsed.min(span).as_millis() as i32 / span.as_millis() as i32
}
