//! The console as a picture, at half its size, for when the overlay lies over it.

use pome_protocols::display::{HEIGHT, Palette, Pixels, WIDTH};

use super::compositor::darkened;
use super::{COLUMNS, Font, ROWS, Row, standard_palette};

const CELL_WIDTH: usize = WIDTH / COLUMNS;
const CELL_HEIGHT: usize = HEIGHT / ROWS;
const TEXT_COLORS: usize = 16;

/// The text colours, and then again with one, two, three and four quarters of their light gone.
pub fn palette() -> Palette {
    let standard = standard_palette();
    core::array::from_fn(|index| {
        let quarters = 4_usize.saturating_sub(index / TEXT_COLORS);
        darkened(standard[index % TEXT_COLORS], 4 * quarters as u16)
    })
}

/// Each pixel stands for four of the font's, and is as bright as they are on average.
pub fn draw_row(pixels: &mut Pixels, index: usize, row: &Row, font: &Font) {
    let lines = pixels.chunks_exact_mut(WIDTH).skip(index * CELL_HEIGHT);
    for (y, line) in lines.take(CELL_HEIGHT).enumerate() {
        for (pixels, cell) in line.chunks_exact_mut(CELL_WIDTH).zip(row) {
            let (foreground, background) = (cell.colors & 0x0F, cell.colors >> 4);
            let glyph = &font[usize::from(cell.glyph)];
            let two_lines = u16::from_le_bytes([glyph[2 * y], glyph[2 * y + 1]]);
            for (x, pixel) in pixels.iter_mut().enumerate() {
                // The mask picks two neighbouring pixels from each of the two lines.
                let lit = (two_lines & 0xC0C0 >> (2 * x)).count_ones() as u8;
                *pixel = match (background, lit) {
                    (0, _) => foreground + (4 - lit) * TEXT_COLORS as u8,
                    (_, 0..2) => background,
                    _ => foreground,
                };
            }
        }
    }
}
