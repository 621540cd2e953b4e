//! The characters that the console can show, and their places in the font.
//!
//! A VGA's font has 256 glyphs, and code page 437 fills it. So while there is Cyrillic on the screen,
//! its letters borrow the places of glyphs that are not on the screen.

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::console::{Line, Row, TextCell};
use super::font::Font;

const CODE_PAGE_SIZE: usize = 256;
/// Glyphs 1 to 31 of code page 437, and then 127 to 255.
const LOW: &str = "☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼";
const HIGH: &str = "⌂ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
/// Each of the first looks like the one at its place in the second.
const LOOKALIKES: [&str; 2] = [
    "АВГЕКМНОРСТХІЈЅаеёорсухіїјѕβμ‘’“”–—━┃╭╮╰╯┏┓┗┛▶◀●✓",
    "ABΓEKMHOPCTXIJSaeëopcyxiïjsßµ''\"\"--─│┌┐└┘┌┐└┘►◄•√",
];
/// Those of `cyrillic.txt`, in its order.
const DRAWN: &str = "БДЁЖЗИЙЛПУФЦЧШЩЪЫЬЭЮЯЄЇҐЎбвгджзийклмнптфцчшщъыьэюяєґў";
const DRAWN_COUNT: usize = DRAWN.len() / 'Б'.len_utf8();
/// Blocks of letters side by side. Each letter has eight columns, and the first 14 of a glyph's lines.
const DRAWINGS: &str = include_str!("cyrillic.txt");
const LETTERS_IN_A_BLOCK: usize = 11;

/// A place in code page 437, or from 256 on in [`DRAWN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub struct Glyph(pub u16);

impl Glyph {
    pub const SPACE: Self = Self(b' ' as u16);
    const UNKNOWN: u8 = b'?';

    /// `None` for a character that takes no room.
    pub fn of(character: char) -> Option<Self> {
        let place = |among: &str, wanted| among.chars().position(|other| other == wanted);
        let index = match character {
            ' '..='~' => character as usize,
            // Delete, combining accents, and marks of no width.
            '\x7f'
            | '\u{300}'..='\u{36f}'
            | '\u{200b}'..='\u{200f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' => return None,
            _ => {
                if let Some(index) = place(LOOKALIKES[0], character) {
                    return Self::of(LOOKALIKES[1].chars().nth(index)?);
                }
                let mut sets = [(1, LOW), (127, HIGH), (CODE_PAGE_SIZE, DRAWN)].into_iter();
                sets.find_map(|(first, set)| Some(first + place(set, character)?))
                    .unwrap_or(Self::UNKNOWN.into())
            }
        };
        Some(Self(index as u16))
    }

    /// A number that is no glyph's, from damaged state, counts as the last.
    fn index(self) -> usize {
        usize::from(self.0).min(CODE_PAGE_SIZE + DRAWN_COUNT - 1)
    }
}

fn drawing(letter: usize) -> [u8; 16] {
    let block = DRAWINGS
        .split("\n\n")
        .nth(letter / LETTERS_IN_A_BLOCK)
        .unwrap_or_default();
    let mut lines = block.lines().map(|line| {
        let pixels = line
            .split(' ')
            .nth(letter % LETTERS_IN_A_BLOCK)
            .unwrap_or_default();
        pixels
            .bytes()
            .fold(0, |bits: u8, pixel| bits << 1 | u8::from(pixel == b'#'))
    });
    core::array::from_fn(|_| lines.next().unwrap_or(0))
}

/// The font that the hardware has.
pub struct LoadedFont {
    firmware: Font,
    pub font: Font,
    /// For each glyph, its place in that font if it has one.
    places: [Option<u8>; CODE_PAGE_SIZE + DRAWN_COUNT],
}

impl LoadedFont {
    pub fn new(firmware: Font) -> Self {
        Self {
            firmware,
            font: firmware,
            places: core::array::from_fn(|index| index.try_into().ok()),
        }
    }

    /// The row as the hardware needs it, unless the font lacks some of it.
    pub fn row(&self, line: &Line) -> Option<Row> {
        let mut row = [TextCell {
            glyph: 0,
            colors: 0,
        }; _];
        for (cell, character) in row.iter_mut().zip(line) {
            *cell = TextCell {
                glyph: self.places[character.glyph.index()]?,
                colors: character.colors,
            };
        }
        Some(row)
    }

    /// Makes a font that has all of `screen`.
    pub fn fit(&mut self, screen: impl Iterator<Item = Line>) {
        let mut is_shown = [false; CODE_PAGE_SIZE + DRAWN_COUNT];
        screen
            .flatten()
            .for_each(|character| is_shown[character.glyph.index()] = true);
        *self = Self::new(self.firmware);
        if !is_shown[CODE_PAGE_SIZE..].contains(&true) {
            return;
        }
        // The least used first. Not those for boxes, which a VGA draws wider.
        let mut spare = (0x80..0xB0)
            .chain(0xE0..0xFF)
            .chain(1..0x20)
            .filter(|&place| !is_shown[usize::from(place)]);
        // The others get places too, since they are likely to follow and a new font takes a while.
        let letters = |are_shown| {
            (0..DRAWN_COUNT).filter(move |&letter| is_shown[CODE_PAGE_SIZE + letter] == are_shown)
        };
        for letter in letters(true).chain(letters(false)) {
            let place: Option<u8> = spare.next();
            self.places[CODE_PAGE_SIZE + letter] = Some(place.unwrap_or(Glyph::UNKNOWN));
            if let Some(place) = place.map(usize::from) {
                (self.places[place], self.font[place]) = (None, drawing(letter));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::display::console::Character;

    #[test]
    fn all_of_the_code_page_and_the_alphabet_have_glyphs_of_their_own() {
        let glyphs = |text: &str| {
            Vec::from_iter(
                text.chars()
                    .map(|character| Glyph::of(character).unwrap().0),
            )
        };
        assert_eq!(
            glyphs(&format!("{LOW}~{HIGH}")),
            Vec::from_iter((1..32).chain(126..256))
        );
        let alphabet = glyphs(&String::from_iter(('А'..='я').chain("ЁёЄєЇїҐґЎў".chars())));
        assert_eq!(HashSet::<_>::from_iter(&alphabet).len(), alphabet.len());
        assert!(!alphabet.contains(&Glyph::UNKNOWN.into()));
        let drawings = HashSet::<_>::from_iter((0..DRAWN_COUNT).map(drawing));
        assert!(drawings.len() == DRAWN_COUNT && !drawings.contains(&[0; 16]));
        assert_eq!(LOOKALIKES[0].chars().count(), LOOKALIKES[1].chars().count());
    }

    #[test]
    fn cyrillic_takes_no_place_that_is_on_the_screen() {
        let mut characters = "ЖÇüя".chars().cycle().map(|character| Character {
            glyph: Glyph::of(character).unwrap(),
            colors: 7,
        });
        let line: Line = core::array::from_fn(|_| characters.next().unwrap());
        let mut loaded = LoadedFont::new(core::array::from_fn(|glyph| [glyph as u8; 16]));
        assert_eq!(loaded.row(&line), None);
        loaded.fit([line].into_iter());
        let shown = loaded
            .row(&line)
            .unwrap()
            .map(|cell| loaded.font[usize::from(cell.glyph)]);
        assert_eq!(shown[..3], [drawing(3), [0x80; 16], [0x81; 16]]);
    }
}
