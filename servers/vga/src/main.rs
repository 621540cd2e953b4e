//! The VGA: its own text mode for the console, and mode 13h for the picture.
//!
//! In both modes the card shows whatever is in its memory, so drawing is a copy. Text is two bytes
//! a character, and the picture a byte a pixel.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome_driver::Driver;
use pome_driver::display::{
    COLUMNS, CursorPosition, Display, Font, Palette, Pixels, ROWS, Row, TextCell, standard_palette,
};
use pome_driver::hardware::Mmio;
use vga_registers::{self as registers, CRTC, MODE_13H, TEXT};

pome_driver::main!(display, Vga);

const PICTURE_MEMORY: Mmio<u8> = Mmio::at(0xA_0000);
const TEXT_MEMORY: Mmio<TextCell> = Mmio::at(0xB_8000);

const CR_CURSOR_HIGH: u8 = 0x0E;
const CR_CURSOR_LOW: u8 = 0x0F;

struct Vga {
    /// After a change of mode, until there is something to show.
    is_blank: bool,
}

impl Vga {
    fn unblank(&mut self) {
        if self.is_blank {
            self.is_blank = false;
            registers::unblank();
        }
    }
}

impl Driver for Vga {
    fn start() -> Result<Self, &'static str> {
        if !registers::is_present() {
            return Err("this machine has no VGA");
        }
        Ok(Self { is_blank: true })
    }
}

impl Display for Vga {
    fn enter_text(&mut self, font: &Font) {
        self.is_blank = true;
        TEXT.program();
        registers::write_font(font);
        registers::load_palette(&standard_palette());
    }

    fn draw_row(&mut self, index: usize, row: &Row, _: &Font) {
        TEXT_MEMORY.add(index * COLUMNS).copy_from(row);
    }

    fn move_cursor(&mut self, position: Option<CursorPosition>) {
        let off_screen = ROWS * COLUMNS;
        let cell = position.map_or(off_screen, |position| {
            position.row * COLUMNS + position.column
        });
        CRTC.write(CR_CURSOR_HIGH, (cell >> 8) as u8);
        CRTC.write(CR_CURSOR_LOW, cell as u8);
        self.unblank();
    }

    fn enter_graphics(&mut self) {
        self.is_blank = true;
        MODE_13H.program();
    }

    fn load_palette(&mut self, palette: &Palette) {
        registers::load_palette(palette);
    }

    fn draw_frame(&mut self, pixels: &Pixels) {
        PICTURE_MEMORY.copy_from(pixels);
        self.unblank();
    }
}
