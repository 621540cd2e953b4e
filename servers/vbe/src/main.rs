//! The Bochs VBE display: the console drawn in software, and the picture three times its size.

#![no_std]
#![no_main]

extern crate alloc;

mod card;
mod scale;
mod text;

use alloc::vec;
use alloc::vec::Vec;

use pome_driver::Driver;
use pome_driver::display::{
    COLUMNS, CursorPosition, Display, Font, HEIGHT, Palette, Pixels, ROWS, Row, WIDTH,
    standard_palette,
};

use card::Card;
use scale::{Line, SCALE, SCALED_SIZE, scale};
use text::{CELL_HEIGHT, CELL_WIDTH};

pome_driver::main!(display, Vbe);

struct Vbe {
    card: Card,
    font: Font,
    /// The text in view, which is drawn again where the cursor comes and goes.
    rows: [Option<Row>; ROWS],
    cursor: Option<CursorPosition>,
    /// The picture in view. Changing banks is slow, so only lines that differ are drawn.
    lines: Vec<Line>,
    /// Whether `lines` is out of date, as it is after a change of mode.
    is_stale: bool,
    /// Holds a line that lies across two banks.
    split_line: [u8; SCALED_SIZE],
}

impl Driver for Vbe {
    fn start() -> Result<Self, &'static str> {
        Ok(Self {
            card: Card::find().ok_or("this machine has no Bochs VBE display")?,
            font: [[0; _]; _],
            rows: [None; _],
            cursor: None,
            lines: vec![[0; _]; HEIGHT],
            is_stale: true,
            split_line: [0; _],
        })
    }

    fn park() {
        Card::disable();
    }
}

impl Vbe {
    fn paint_row(&mut self, index: usize) {
        let Some(row) = &self.rows[index] else { return };
        let cursor = self.cursor.filter(|at| at.row == index);
        for line in 0..CELL_HEIGHT {
            let cells = text::scan_line(row, line, &self.font, cursor.map(|at| at.column));
            let (pixels, y) = (cells.as_flattened(), index * CELL_HEIGHT + line);
            self.card.write(y * pixels.len(), pixels);
        }
    }
}

impl Display for Vbe {
    fn enter_text(&mut self, font: &Font) {
        self.card.set_mode(COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT);
        vga_registers::load_palette(&standard_palette());
        self.font = *font;
    }

    fn draw_row(&mut self, index: usize, row: &Row, _: &Font) {
        self.rows[index] = Some(*row);
        self.paint_row(index);
    }

    fn move_cursor(&mut self, position: Option<CursorPosition>) {
        let before = core::mem::replace(&mut self.cursor, position);
        if before != position {
            for at in before.into_iter().chain(position) {
                self.paint_row(at.row);
            }
        }
        self.card.unblank();
    }

    fn enter_graphics(&mut self) {
        self.card.set_mode(WIDTH * SCALE, HEIGHT * SCALE);
        self.is_stale = true;
    }

    fn load_palette(&mut self, palette: &Palette) {
        vga_registers::load_palette(palette);
    }

    fn draw_frame(&mut self, pixels: &Pixels) {
        let is_stale = core::mem::take(&mut self.is_stale);
        for (y, (line, shown)) in pixels.as_chunks().0.iter().zip(&mut self.lines).enumerate() {
            // Looking at the first pixel saves a call.
            if line[0] == shown[0] && !is_stale && line == shown {
                continue;
            }
            let offset = y * SCALED_SIZE;
            if let Some(memory) = self.card.map(offset, SCALED_SIZE) {
                // SAFETY: that many bytes are in the window.
                unsafe { scale(line, shown, memory.pointer()) };
            } else {
                // SAFETY: it has that size.
                unsafe { scale(line, shown, self.split_line.as_mut_ptr()) };
                self.card.write(offset, &self.split_line);
            }
        }
        self.card.unblank();
    }
}
