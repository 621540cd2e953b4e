//! Turns a row of text into pixels, as a VGA's character generator does.

use pome_driver::display::{COLUMNS, Font, Row};

pub const CELL_WIDTH: usize = 9;
pub const CELL_HEIGHT: usize = 16;
const CURSOR_LINES: core::ops::RangeInclusive<usize> = 13..=14;
/// These glyphs reach into the ninth column, so that the lines of a box join up.
const BOX_DRAWING: core::ops::RangeInclusive<u8> = 0xC0..=0xDF;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// A line of a glyph, with each bit widened to a byte. The leftmost comes first in memory.
static MASKS: [u64; 256] = {
    let (mut masks, mut bits) = ([0; 256], 1);
    while bits < masks.len() {
        masks[bits] = masks[bits >> 1] >> 8 | ((bits as u64 & 1) * 0xFF) << 56;
        bits += 1;
    }
    masks
};

/// One line of pixels through `row`, which has the cursor if `cursor` names a column.
pub fn scan_line(
    row: &Row,
    line: usize,
    font: &Font,
    cursor: Option<usize>,
) -> [[u8; CELL_WIDTH]; COLUMNS] {
    let mut cells = [[0; _]; _];
    for (pixels, cell) in cells.iter_mut().zip(row) {
        let (foreground, background) = (cell.colors & 0x0F, cell.colors >> 4);
        let mask = MASKS[usize::from(font[usize::from(cell.glyph)][line])];
        // Eight pixels at once: the foreground where the mask is set, and the background elsewhere.
        let eight = (EACH_BYTE * u64::from(foreground)) & mask
            | (EACH_BYTE * u64::from(background)) & !mask;
        let joins = BOX_DRAWING.contains(&cell.glyph);
        pixels[..8].copy_from_slice(&eight.to_le_bytes());
        pixels[8] = if joins { pixels[7] } else { background };
    }
    if let Some(column) = cursor.filter(|_| CURSOR_LINES.contains(&line)) {
        cells[column].fill(row[column].colors & 0x0F);
    }
    cells
}
