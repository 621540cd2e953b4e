//! A message along the top of the screen. It remembers what it covers, so games need not.

use alloc::string::String;
use core::time::Duration;

use crate::{Canvas, Pen, Picture, Point, Ramp, Rect, WIDTH};

const SHOWN_FOR: Duration = Duration::from_secs(4);
const MARGIN: i32 = 2;
const PEN: Pen = Pen::new(Ramp::Yellow.shade(6)).centered();

#[derive(Default)]
pub(crate) struct Notice {
    /// A line for each message.
    text: String,
    until: Duration,
    covered: Option<(Picture, Rect)>,
}

impl Notice {
    pub fn text(&self) -> &str {
        self.text.trim_end()
    }

    pub fn add(&mut self, message: &str, now: Duration) {
        self.text.extend([message, "\n"]);
        self.until = now + SHOWN_FOR;
    }

    /// Ends it early, unless it has yet to be seen.
    pub fn dismiss(&mut self) {
        if self.covered.is_some() {
            self.text.clear();
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, now: Duration) {
        if now >= self.until {
            self.text.clear();
        }
        if self.text.is_empty() {
            return;
        }
        let write = |canvas: &mut Canvas| {
            canvas.paragraph(Point::new(WIDTH / 2, MARGIN), WIDTH - 8, &self.text, PEN)
        };
        // Writing where nothing shows measures the text.
        let bottom = write(&mut canvas.clipped(Rect::new(0, 0, 0, 0)));
        // A short message leaves the corners in view, where scores are.
        let widest = self.text.lines().map(|line| PEN.width(line)).max();
        let width = WIDTH.min(widest.unwrap_or(0) + 8);
        let area = Rect::new((WIDTH - width) / 2, 0, width, bottom + 1);
        self.covered = Some((canvas.snapshot(), area));
        canvas.fill(area, Ramp::Orange.shade(1));
        canvas.outline(area, Ramp::Orange.shade(3));
        write(canvas);
    }

    pub fn erase(&mut self, canvas: &mut Canvas) {
        if let Some((picture, area)) = self.covered.take() {
            canvas.copy(&picture, area);
        }
    }
}
