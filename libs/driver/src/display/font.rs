//! The console's font, which is found in the video BIOS.

use crate::hardware::Mmio;

/// 256 glyphs of 8x16 pixels, in code page 437. A byte is a row, with its top bit leftmost.
pub type Font = [[u8; 16]; 256];

/// The font in the video BIOS, for a driver that is granted the 64 KiB at 0xc0000. The copy in the
/// VGA's plane 2 would not do: any graphics mode overwrites it.
pub fn bios_font() -> Font {
    const ROM: Mmio<u8> = Mmio::at(0xC_0000);
    const ROM_SIZE: usize = 0x1_0000;
    /// The left half block and the full block tell the font from all else in the ROM.
    const LANDMARKS: [(usize, u8); 2] = [(0xDD, 0xF0), (0xDB, 0xFF)];
    let read = |font: usize, glyph: usize, line: usize| ROM.add(font + 16 * glyph + line).read();
    let is_font = |&font: &usize| {
        let is_there = |&(glyph, bits)| (0..16).all(|line| read(font, glyph, line) == bits);
        LANDMARKS.iter().all(is_there)
    };
    let font = (0..ROM_SIZE - size_of::<Font>()).find(is_font);
    let font = font.expect("the video BIOS has no font");
    core::array::from_fn(|glyph| core::array::from_fn(|line| read(font, glyph, line)))
}
