//! Colours, as `ESC [ ... m` sets them. The VGA's text mode has only 16, so any other becomes the
//! nearest of those.

use core::ops::RangeInclusive;

use zerocopy::{FromBytes, FromZeros};

use super::Character;
use crate::display::glyphs::Glyph;
use crate::display::standard_palette;

const GREY: u8 = 7;
const BRIGHT: u8 = 8;
/// The VGA's number for each ANSI colour.
const ANSI_COLORS: [u8; 8] = [0, 4, 2, 6, 1, 5, 3, 7];
/// The levels of xterm's cube of 216 colours.
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

// The numbers in the sequence. A run of eight has one for each ANSI colour.
const RESET: u16 = 0;
const BOLD: u16 = 1;
const REVERSED: u16 = 7;
const NOT_BOLD: u16 = 22;
const NOT_REVERSED: u16 = 27;
const FOREGROUNDS: RangeInclusive<u16> = 30..=37;
const EXTENDED_FOREGROUND: u16 = 38;
const DEFAULT_FOREGROUND: u16 = 39;
const BACKGROUNDS: RangeInclusive<u16> = 40..=47;
const EXTENDED_BACKGROUND: u16 = 48;
const DEFAULT_BACKGROUND: u16 = 49;
const EXTENDED_UNDERLINE: u16 = 58;
const BRIGHT_FOREGROUNDS: RangeInclusive<u16> = 90..=97;
const BRIGHT_BACKGROUNDS: RangeInclusive<u16> = 100..=107;

// What follows one of the extended codes.
const BY_RGB: u16 = 2;
const BY_INDEX: u16 = 5;

/// All zeros is grey on black.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Style {
    /// A VGA's colour, exclusive-ored with grey so that zero stands for grey.
    foreground: u8,
    background: u8,
    is_bold: u8,
    is_reversed: u8,
}

fn nearest(color: [u8; 3]) -> u8 {
    let palette = standard_palette();
    let distance = |&index: &u8| {
        let other = palette[usize::from(index)];
        let channels = color.into_iter().zip([other.red, other.green, other.blue]);
        channels
            .map(|(ours, theirs)| u32::from(ours.abs_diff(theirs)).pow(2))
            .sum::<u32>()
    };
    (0..16).min_by_key(distance).unwrap_or(GREY)
}

/// One of xterm's 256 colours: the 16 of ANSI, a cube of 6x6x6, and 24 greys.
fn indexed(index: u8) -> u8 {
    match index {
        0..16 => ANSI_COLORS[usize::from(index % 8)] | index & BRIGHT,
        16..232 => {
            nearest([36, 6, 1].map(|step| CUBE_LEVELS[usize::from((index - 16) / step % 6)]))
        }
        232.. => nearest([8 + 10 * (index - 232); 3]),
    }
}

/// The colour that follows one of the extended codes.
fn extended(mut numbers: impl Iterator<Item = u16>) -> Option<u8> {
    let mut next = || numbers.next().map(|number| number.min(255) as u8);
    match u16::from(next()?) {
        BY_INDEX => next().map(indexed),
        BY_RGB => Some(nearest([next()?, next()?, next()?])),
        _ => None,
    }
}

fn is_foreground(code: u16) -> bool {
    code == EXTENDED_FOREGROUND || FOREGROUNDS.contains(&code) || BRIGHT_FOREGROUNDS.contains(&code)
}

fn is_background(code: u16) -> bool {
    code == EXTENDED_BACKGROUND || BACKGROUNDS.contains(&code) || BRIGHT_BACKGROUNDS.contains(&code)
}

impl Style {
    pub fn character(self, glyph: Glyph) -> Character {
        let foreground = (self.foreground ^ GREY) & 0x0F | (BRIGHT * (self.is_bold & 1));
        let colors = self.background << 4 | foreground;
        Character {
            glyph,
            colors: if self.is_reversed == 0 {
                colors
            } else {
                colors.rotate_left(4)
            },
        }
    }

    /// What erasing leaves, which has the background.
    pub fn blank(self) -> Character {
        Self {
            background: self.background,
            ..Self::new_zeroed()
        }
        .character(Glyph::SPACE)
    }

    pub fn apply(&mut self, parameters: &vte::Params) {
        let mut parameters = parameters.iter();
        while let Some(parameter) = parameters.next() {
            let color = match *parameter {
                [EXTENDED_FOREGROUND | EXTENDED_BACKGROUND | EXTENDED_UNDERLINE] => {
                    extended(parameters.by_ref().map(|parameter| parameter[0]))
                }
                // The numbers may also come with colons, and then with a colour space.
                [
                    EXTENDED_FOREGROUND | EXTENDED_BACKGROUND,
                    BY_RGB,
                    _,
                    red,
                    green,
                    blue,
                ] => extended([BY_RGB, red, green, blue].into_iter()),
                [EXTENDED_FOREGROUND | EXTENDED_BACKGROUND, ref numbers @ ..] => {
                    extended(numbers.iter().copied())
                }
                [code] if FOREGROUNDS.contains(&code) || BACKGROUNDS.contains(&code) => {
                    Some(indexed(code as u8 % 10))
                }
                [code]
                    if BRIGHT_FOREGROUNDS.contains(&code) || BRIGHT_BACKGROUNDS.contains(&code) =>
                {
                    Some(indexed(code as u8 % 10) | BRIGHT)
                }
                _ => None,
            };
            let code = parameter[0];
            match (code, color) {
                (RESET, _) => *self = Self::new_zeroed(),
                (BOLD | NOT_BOLD, _) => self.is_bold = (code == BOLD).into(),
                (REVERSED | NOT_REVERSED, _) => self.is_reversed = (code == REVERSED).into(),
                (DEFAULT_FOREGROUND, _) => self.foreground = 0,
                (DEFAULT_BACKGROUND, _) => self.background = 0,
                (_, Some(color)) if is_foreground(code) => self.foreground = color ^ GREY,
                (_, Some(color)) if is_background(code) => self.background = color,
                _ => {}
            }
        }
    }
}
