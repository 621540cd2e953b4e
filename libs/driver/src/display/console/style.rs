//! Colours, as `ESC [ ... m` sets them.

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

/// All zeros is grey on black.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Style {
    /// A VGA's colour, exclusive-ored with grey.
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

/// One of xterm's 256.
fn indexed(index: u8) -> u8 {
    match index {
        0..16 => ANSI_COLORS[usize::from(index % 8)] | index & BRIGHT,
        16..232 => {
            nearest([36, 6, 1].map(|step| CUBE_LEVELS[usize::from((index - 16) / step % 6)]))
        }
        232.. => nearest([8 + 10 * (index - 232); 3]),
    }
}

/// The colour that follows a 38 or a 48.
fn extended(mut numbers: impl Iterator<Item = u16>) -> Option<u8> {
    let mut next = || numbers.next().map(|number| number.min(255) as u8);
    match next()? {
        5 => next().map(indexed),
        2 => Some(nearest([next()?, next()?, next()?])),
        _ => None,
    }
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
                [38 | 48 | 58] => extended(parameters.by_ref().map(|parameter| parameter[0])),
                // The numbers may also come with colons, and then with a colour space.
                [38 | 48, 2, _, red, green, blue] => extended([2, red, green, blue].into_iter()),
                [38 | 48, ref numbers @ ..] => extended(numbers.iter().copied()),
                [code @ (30..=37 | 40..=47)] => Some(indexed(code as u8 % 10)),
                [code @ (90..=97 | 100..=107)] => Some(indexed(code as u8 % 10) | BRIGHT),
                _ => None,
            };
            match (parameter[0], color) {
                (0, _) => *self = Self::new_zeroed(),
                (code @ (1 | 22), _) => self.is_bold = (code == 1).into(),
                (code @ (7 | 27), _) => self.is_reversed = (code == 7).into(),
                (30..=38 | 90..=97, Some(color)) => self.foreground = color ^ GREY,
                (40..=48 | 100..=107, Some(color)) => self.background = color,
                (39, _) => self.foreground = 0,
                (49, _) => self.background = 0,
                _ => {}
            }
        }
    }
}
