//! Pixels, rectangles, lines and discs. Everything is clipped, so any
//! coordinate near the screen is safe to draw at.

use core::ops::Range;

use crate::{Color, HEIGHT, Picture, Point, Rect, WIDTH};

pub(crate) const PIXELS: usize = (WIDTH * HEIGHT) as usize;

/// Draws into a frame buffer: the screen's, or a [`Picture`]'s.
pub struct Canvas<'a> {
    pixels: &'a mut [u8; PIXELS],
    clip: Rect,
}

impl<'a> Canvas<'a> {
    /// A canvas over the whole of a frame buffer.
    pub fn new(pixels: &'a mut [u8; PIXELS]) -> Self {
        Self {
            pixels,
            clip: Rect::SCREEN,
        }
    }

    /// A canvas that draws only inside `area`. Coordinates stay the screen's.
    pub fn clipped(&mut self, area: Rect) -> Canvas<'_> {
        Canvas {
            pixels: self.pixels,
            clip: self.clip.intersection(area),
        }
    }

    /// The area that this canvas may draw in.
    pub fn clip(&self) -> Rect {
        self.clip
    }

    /// The colour at `point`, unless that is clipped.
    pub fn get(&self, point: Point) -> Option<Color> {
        self.clip
            .contains(point)
            .then(|| Color::from_index(self.pixels[index(point)]))
    }

    /// Colours one pixel.
    #[inline]
    pub fn set(&mut self, point: Point, color: Color) {
        if self.clip.contains(point) {
            self.pixels[index(point)] = color.index();
        }
    }

    /// Colours everything.
    pub fn clear(&mut self, color: Color) {
        self.fill(self.clip, color);
    }

    /// Colours a rectangle.
    pub fn fill(&mut self, area: Rect, color: Color) {
        for run in self.runs(area) {
            self.pixels[run].fill(color.index());
        }
    }

    /// Colours the outermost pixels of a rectangle.
    pub fn outline(&mut self, area: Rect, color: Color) {
        if !area.is_empty() {
            self.fill(Rect { height: 1, ..area }, color);
            self.fill(
                Rect {
                    y: area.bottom() - 1,
                    height: 1,
                    ..area
                },
                color,
            );
            self.fill(Rect { width: 1, ..area }, color);
            self.fill(
                Rect {
                    x: area.right() - 1,
                    width: 1,
                    ..area
                },
                color,
            );
        }
    }

    /// Draws a line that includes both its ends.
    pub fn line(&mut self, from: Point, to: Point, color: Color) {
        let span = to - from;
        let steps = span.x.abs().max(span.y.abs()).max(1);
        for step in 0..=steps {
            let part = |length: i32| (2 * length * step + steps).div_euclid(2 * steps);
            self.set(from.offset(part(span.x), part(span.y)), color);
        }
    }

    /// Colours the disc, or the ellipse, that just fits in `area`.
    pub fn disc(&mut self, area: Rect, color: Color) {
        if area.is_empty() {
            return;
        }
        for row in 0..area.height {
            // Lengths are in half pixels, to measure to the middle of a row.
            let rise = 2 * row + 1 - area.height;
            let chord = (area.height.pow(2) - rise.pow(2)).isqrt() * area.width / area.height;
            let margin = (area.width - chord + 1) / 2;
            self.fill(
                Rect::new(area.x + margin, area.y + row, area.width - 2 * margin, 1),
                color,
            );
        }
    }

    /// Moves every pixel of `area` down its ramp: a shadow, or a dimmed game
    /// behind a menu. Doing it twice darkens twice.
    pub fn darken(&mut self, area: Rect, steps: u8) {
        for run in self.runs(area) {
            for pixel in &mut self.pixels[run] {
                *pixel = Color::from_index(*pixel).darker(steps).index();
            }
        }
    }

    /// Copies `area` of a picture to the same place here. This is the fast way
    /// to put a background back.
    pub fn copy(&mut self, picture: &Picture, area: Rect) {
        for run in self.runs(area) {
            self.pixels[run.clone()].copy_from_slice(&picture.pixels()[run]);
        }
    }

    /// A copy of the whole frame buffer.
    pub(crate) fn snapshot(&self) -> Picture {
        let mut picture = Picture::new();
        picture.canvas().pixels.copy_from_slice(self.pixels);
        picture
    }

    /// Row `y` of `visible`, which must lie inside the clip.
    pub(crate) fn row(&mut self, visible: Rect, y: i32) -> &mut [u8] {
        &mut self.pixels[index(Point::new(visible.x, y))..][..visible.width as usize]
    }

    /// The stretches of the buffer that hold the visible part of `area`.
    fn runs(&self, area: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let area = self.clip.intersection(area);
        let (count, length) = match area.width {
            WIDTH => (1, WIDTH * area.height),
            width => (area.height, width),
        };
        (0..count).map(move |row| {
            let start = index(area.corner().offset(0, row));
            start..start + length as usize
        })
    }
}

fn index(point: Point) -> usize {
    (point.y * WIDTH + point.x) as usize
}
