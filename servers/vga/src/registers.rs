//! The VGA's registers, palette and font memory.
//!
//! A VGA has some sixty registers behind a few ports: write a register's index to one port, and its
//! value to the next. They come in groups. The *sequencer* (SR) and the *graphics controller* (GR)
//! decide how the CPU sees video memory, which is four *planes* of 64 KiB. The *CRT controller*
//! (CR) sets the timing and the cursor. The *attribute controller* (AR) and the *DAC* turn a
//! pixel's value into a colour. A video mode is one value for each register, and those here are
//! IBM's.

#![no_std]
#![forbid(unsafe_code)]

use pome_driver::display::{Font, Palette};
use pome_driver::hardware::{Mmio, Port};

const ATTRIBUTE: Port = Port(0x3C0);
const MISCELLANEOUS_OUTPUT: Port = Port(0x3C2);
const DAC_MASK: Port = Port(0x3C6);
const DAC_WRITE_INDEX: Port = Port(0x3C8);
const DAC_DATA: Port = Port(0x3C9);
const INPUT_STATUS_1: Port = Port(0x3DA);

/// An index port, with the data port after it.
#[derive(Clone, Copy)]
pub struct Indexed(u16);

pub const SEQUENCER: Indexed = Indexed(0x3C4);
pub const GRAPHICS: Indexed = Indexed(0x3CE);
pub const CRTC: Indexed = Indexed(0x3D4);

const SR_MAP_MASK: u8 = 0x02;
const SR_MEMORY_MODE: u8 = 0x04;
const GR_MODE: u8 = 0x05;
const GR_MISCELLANEOUS: u8 = 0x06;
const CR_VERTICAL_RETRACE_END: u8 = 0x11;
const CR11_PROTECT: u8 = 0x80;
/// Set in the attribute controller's index to turn the screen on.
const AR_PALETTE_ADDRESS_SOURCE: u8 = 0x20;

// Values that give the CPU plain access to the plane that holds the font.
const MAP_MASK_PLANE_2: u8 = 1 << 2;
const MEMORY_MODE_SEQUENTIAL: u8 = 0x06;
const MODE_PLAIN_WRITES: u8 = 0x00;
const MISCELLANEOUS_64_KIB_AT_A0000: u8 = 0x04;

/// What a port reads as when no device is behind it.
const NO_DEVICE: u8 = 0xFF;
const DAC_MASK_ALL_BITS: u8 = 0xFF;

impl Indexed {
    pub fn read(self, index: u8) -> u8 {
        Port(self.0).write(index);
        Port(self.0 + 1).read()
    }

    /// One write of 16 bits reaches both ports.
    pub fn write(self, index: u8, value: u8) {
        Port(self.0).write_u16(u16::from_le_bytes([index, value]));
    }

    /// Sets the registers from index 0 on. Only those that differ are written, since an emulator
    /// may rebuild its memory map at each write.
    fn update(self, values: &[u8]) {
        for (index, &value) in (0..).zip(values) {
            if self.read(index) != value {
                self.write(index, value);
            }
        }
    }
}

/// Every register that makes a video mode.
pub struct Mode {
    miscellaneous: u8,
    sequencer: [u8; 5],
    crtc: [u8; 25],
    graphics: [u8; 9],
    /// From 0x10 on. The 16 before them pass a colour straight to the DAC in either mode.
    attribute: [u8; 5],
}

/// 80x25 cells of 9x16 pixels.
pub const TEXT: Mode = Mode {
    miscellaneous: 0x67,
    sequencer: [0x03, 0x00, 0x03, 0x00, 0x02],
    crtc: [
        0x5F, 0x4F, 0x50, 0x82, 0x55, 0x81, 0xBF, 0x1F, 0x00, 0x4F, 0x0D, 0x0E, 0x00, 0x00, 0x00,
        0x00, 0x9C, 0x0E, 0x8F, 0x28, 0x1F, 0x96, 0xB9, 0xA3, 0xFF,
    ],
    graphics: [0x00, 0x00, 0x00, 0x00, 0x00, 0x10, 0x0E, 0x00, 0xFF],
    attribute: [0x04, 0x00, 0x0F, 0x08, 0x00],
};

/// 320x200, with the four planes chained so that a pixel is a byte.
pub const MODE_13H: Mode = Mode {
    miscellaneous: 0x63,
    sequencer: [0x03, 0x01, 0x0F, 0x00, 0x0E],
    crtc: [
        0x5F, 0x4F, 0x50, 0x82, 0x54, 0x80, 0xBF, 0x1F, 0x00, 0x41, 0x00, 0x00, 0x00, 0x00, 0x00,
        0x00, 0x9C, 0x0E, 0x8F, 0x28, 0x40, 0x96, 0xB9, 0xA3, 0xFF,
    ],
    graphics: [0x00, 0x00, 0x00, 0x00, 0x00, 0x40, 0x05, 0x0F, 0xFF],
    attribute: [0x41, 0x00, 0x0F, 0x00, 0x00],
};

impl Mode {
    /// Programs the mode, and leaves the screen blank until [`unblank`].
    pub fn program(&self) {
        // The attribute port takes an index and a value in turn. This read makes it expect an
        // index.
        INPUT_STATUS_1.read();
        for (index, value) in (0..).zip((0..16).chain(self.attribute)) {
            ATTRIBUTE.write(index);
            ATTRIBUTE.write(value);
        }
        MISCELLANEOUS_OUTPUT.write(self.miscellaneous);
        // The first eight registers of the CRTC are write-protected until this bit is cleared.
        CRTC.write(
            CR_VERTICAL_RETRACE_END,
            CRTC.read(CR_VERTICAL_RETRACE_END) & !CR11_PROTECT,
        );
        CRTC.update(&self.crtc);
        self.program_memory();
    }

    fn program_memory(&self) {
        SEQUENCER.update(&self.sequencer);
        GRAPHICS.update(&self.graphics);
    }
}

pub fn unblank() {
    // This read makes the attribute port expect an index.
    INPUT_STATUS_1.read();
    ATTRIBUTE.write(AR_PALETTE_ADDRESS_SOURCE);
}

pub fn is_present() -> bool {
    SEQUENCER.read(SR_MAP_MASK) != NO_DEVICE
}

pub fn load_palette(palette: &Palette) {
    DAC_MASK.write(DAC_MASK_ALL_BITS);
    DAC_WRITE_INDEX.write(0);
    for channel in palette
        .iter()
        .flat_map(|color| [color.red, color.green, color.blue])
    {
        // The DAC has six bits for each channel.
        DAC_DATA.write(channel >> 2);
    }
}

/// The registers must be those of text mode: QEMU 10 lays the planes out by the CRTC's.
pub fn write_font(font: &Font) {
    const PLANE: Mmio<[u64; 2]> = Mmio::at(0xA_0000);
    SEQUENCER.write(SR_MAP_MASK, MAP_MASK_PLANE_2);
    SEQUENCER.write(SR_MEMORY_MODE, MEMORY_MODE_SEQUENTIAL);
    GRAPHICS.write(GR_MODE, MODE_PLAIN_WRITES);
    GRAPHICS.write(GR_MISCELLANEOUS, MISCELLANEOUS_64_KIB_AT_A0000);
    for (glyph, &rows) in font.iter().enumerate() {
        // Each glyph has room for 32 rows.
        PLANE.add(2 * glyph).write(zerocopy::transmute!(rows));
    }
    TEXT.program_memory();
}
