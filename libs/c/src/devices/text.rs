//! Text in mode 13h, in the game kit's font.

use core::ffi::c_int;

use gamekit::{Canvas, Color, Pen, Point};
use pome::screen::{HEIGHT, WIDTH};
use spin::mutex::SpinMutex;

use crate::pointers::{Lossy, Text};

type Pixels = [u8; WIDTH * HEIGHT];

const PEN: Pen = Pen::new(Color::WHITE);
/// `POME_LINE_HEIGHT`: capitals, the tails below them, and a gap.
const LINE_HEIGHT: usize = 10;

export!(pome_draw_text, pome_text_width);

fn lines(text: &Text) -> impl Iterator<Item = Lossy<'_>> {
    text.bytes().split(|&byte| byte == b'\n').map(Lossy)
}

/// The game kit draws only in the colours of its own palette, and C may use any of the 256. So each
/// character is drawn here first, and its shape copied.
fn for_each_pixel(character: char, mut visit: impl FnMut(i64, i64)) {
    static STENCIL: SpinMutex<Pixels> = SpinMutex::new([0; _]);
    let mut stencil = STENCIL.lock();
    let width = Canvas::new(&mut stencil)
        .text(Point::new(0, 0), character, PEN)
        .width;
    for (y, row) in (0..).zip(stencil.chunks_mut(WIDTH).take(LINE_HEIGHT)) {
        for (x, pixel) in (0..).zip(&mut row[..width as usize]) {
            if core::mem::take(pixel) != 0 {
                visit(x, y);
            }
        }
    }
}

extern "C" fn pome_draw_text(
    pixels: &mut Pixels,
    x: c_int,
    y: c_int,
    text: Text,
    color: u8,
    scale: c_int,
) {
    let scale = i64::from(scale.max(0));
    // The part of a dot that is on the screen, along one axis.
    let span = |origin: c_int, dots: i64, size: usize| {
        let start = dots.saturating_mul(scale).saturating_add(origin.into());
        let clip = |edge: i64| edge.clamp(0, size as i64) as usize;
        clip(start)..clip(start.saturating_add(scale))
    };
    for (top, Lossy(line)) in (0..).step_by(LINE_HEIGHT).zip(lines(&text)) {
        let mut left = 0;
        for chunk in line.utf8_chunks() {
            let unknown = chunk.invalid().first().map(|_| char::REPLACEMENT_CHARACTER);
            for character in chunk.valid().chars().chain(unknown) {
                for_each_pixel(character, |column, row| {
                    for row in span(y, top + row, HEIGHT) {
                        pixels[row * WIDTH..][span(x, left + column, WIDTH)].fill(color);
                    }
                });
                left += i64::from(PEN.width(character)) + 1;
            }
        }
    }
}

extern "C" fn pome_text_width(text: Text, scale: c_int) -> c_int {
    let widest = lines(&text).map(|line| PEN.width(line)).max();
    widest.unwrap_or(0).saturating_mul(scale.max(0))
}
