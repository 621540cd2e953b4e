//! The console's text: 25 rows in view, and the rows that have scrolled off above them.
//!
//! Writing only ever overwrites cells, at places that follow from the committed [`Position`]. So a
//! write that was cut short can simply be done again.
//!
//! It understands CR, LF (which also returns the carriage), tab, backspace, and the escape
//! sequences `ESC [ H`, `J`, `K` and `m`.

use pome_abi::TaskId;
use pome_protocols::terminal::FRESH_LINE;
use pome_protocols::{RequestId, Sequence};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::saved::{Committed, Ring};

pub const COLUMNS: usize = 80;
pub const ROWS: usize = 25;
const REMEMBERED_ROWS: usize = 256;

/// A character on the screen, as VGA text memory holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct TextCell {
    /// In code page 437.
    pub glyph: u8,
    /// The background in the high four bits, the foreground in the low.
    pub colors: u8,
}

pub type Row = [TextCell; COLUMNS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CursorPosition {
    pub row: usize,
    pub column: usize,
}

const GREY_ON_BLACK: u8 = 0x07;
const BRIGHT: u8 = 0x08;
const BLANK: TextCell = TextCell {
    glyph: b' ',
    colors: GREY_ON_BLACK,
};
/// The VGA's number for each ANSI colour.
const ANSI_COLORS: [u8; 8] = [0, 4, 2, 6, 1, 5, 3, 7];

/// Glyphs 128 to 255.
const CODE_PAGE_437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";

const ESCAPE: char = '\x1b';
const CONTROL_SEQUENCE: char = '[';

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Position {
    last_request: RequestId,
    /// The colours and an unfinished escape sequence are this task's, and end when another writes.
    writer: TaskId,
    /// The number of rows that have scrolled off.
    top: u32,
    /// How many rows back the view is.
    scrolled_back: u32,
    row: u8,
    /// May equal [`COLUMNS`]: the line wraps only when there is more to put on it.
    column: u8,
    /// Zero until the first write, which clears the screen.
    colors: u8,
    /// The last introducer of the escape sequence being read, or zero.
    escape: u8,
    parameters: [u8; 3],
    parameter_index: u8,
}

#[derive(FromBytes)]
#[repr(C)]
pub struct Console {
    position: Committed<Position>,
    rows: Ring<Row, REMEMBERED_ROWS>,
}

/// What should be on the screen.
pub struct View<'console> {
    console: &'console Console,
    top: Option<u32>,
    pub cursor: Option<CursorPosition>,
}

impl View<'_> {
    pub fn row(&self, index: usize) -> Row {
        let stored = |top: u32| self.console.rows.at(top.wrapping_add(index as u32)).get();
        self.top.map_or([BLANK; _], stored)
    }
}

impl Console {
    pub fn view(&self) -> View<'_> {
        let Position {
            top,
            scrolled_back,
            row,
            column,
            colors,
            ..
        } = self.position.get();
        assert!(
            usize::from(row) < ROWS && (scrolled_back as usize) < REMEMBERED_ROWS,
            "the console is corrupt"
        );
        let row = usize::from(row) + scrolled_back as usize;
        let cursor = CursorPosition {
            row,
            column: usize::from(column).min(COLUMNS - 1),
        };
        let top = (colors != 0).then_some(top.wrapping_sub(scrolled_back));
        View {
            console: self,
            top,
            cursor: (row < ROWS).then_some(cursor),
        }
    }

    pub fn scroll(&self, caller: TaskId, sequence: Sequence, lines: i32) {
        let mut at = self.position.get();
        if at.last_request.advance(caller, sequence) {
            let past = at.top.min((REMEMBERED_ROWS - ROWS) as u32);
            at.scrolled_back = at.scrolled_back.saturating_add_signed(lines).min(past);
            self.position.commit(at);
        }
    }

    pub fn write(&self, caller: TaskId, sequence: Sequence, text: &[u8]) {
        let mut pen = Pen {
            rows: &self.rows,
            at: self.position.get(),
        };
        if !pen.at.last_request.advance(caller, sequence) {
            return;
        }
        if pen.at.colors == 0 {
            pen.blank_rows(0);
        }
        if core::mem::replace(&mut pen.at.writer, caller) != caller {
            (pen.at.colors, pen.at.escape) = (GREY_ON_BLACK, 0);
        }
        pen.at.scrolled_back = 0;
        for chunk in text.utf8_chunks() {
            chunk
                .valid()
                .chars()
                .for_each(|character| pen.put(character));
            chunk.invalid().iter().for_each(|_| pen.put('?'));
        }
        self.position.commit(pen.at);
    }
}

struct Pen<'console> {
    rows: &'console Ring<Row, REMEMBERED_ROWS>,
    at: Position,
}

impl Pen<'_> {
    fn cells(&self, row: u8) -> &[core::cell::Cell<TextCell>; COLUMNS] {
        self.rows
            .at(self.at.top.wrapping_add(row.into()))
            .as_array_of_cells()
    }

    fn blank_rows(&self, first: u8) {
        (first..ROWS as u8).for_each(|row| self.cells(row).iter().for_each(|cell| cell.set(BLANK)));
    }

    fn blank_rest_of_row(&self) {
        self.cells(self.at.row)[self.at.column.into()..]
            .iter()
            .for_each(|cell| cell.set(BLANK));
    }

    fn put(&mut self, character: char) {
        match (char::from(core::mem::take(&mut self.at.escape)), character) {
            (_, ESCAPE) | (ESCAPE, CONTROL_SEQUENCE) => {
                self.at.escape = character as u8;
                (self.at.parameters, self.at.parameter_index) = ([0; _], 0);
            }
            (CONTROL_SEQUENCE, ' '..='~') => self.continue_sequence(character),
            (_, '\n') => self.next_row(),
            (_, FRESH_LINE) if self.at.column > 0 => self.next_row(),
            (_, '\r') => self.at.column = 0,
            (_, '\t') => {
                self.at.column = (self.at.column + 1).next_multiple_of(8).min(COLUMNS as u8)
            }
            (_, '\x08') if self.at.column > 0 => self.at.column -= 1,
            (_, '\x08') if self.at.row > 0 => {
                (self.at.row, self.at.column) = (self.at.row - 1, COLUMNS as u8 - 1);
            }
            _ if character.is_control() => {}
            _ => self.print(character),
        }
    }

    fn print(&mut self, character: char) {
        let glyph = match character {
            ' '..='~' => character as u8,
            _ => CODE_PAGE_437
                .chars()
                .position(|it| it == character)
                .map_or(b'?', |at| 128 + at as u8),
        };
        if usize::from(self.at.column) >= COLUMNS {
            self.next_row();
        }
        let cell = &self.cells(self.at.row)[usize::from(self.at.column)];
        cell.set(TextCell {
            glyph,
            colors: self.at.colors,
        });
        self.at.column += 1;
    }

    fn next_row(&mut self) {
        self.at.column = 0;
        if usize::from(self.at.row) < ROWS - 1 {
            self.at.row += 1;
        } else {
            self.at.top = self.at.top.wrapping_add(1);
            self.blank_rows(self.at.row);
        }
    }

    fn continue_sequence(&mut self, character: char) {
        let index = usize::from(self.at.parameter_index).min(self.at.parameters.len() - 1);
        match character {
            '0'..='9' => {
                let parameter = &mut self.at.parameters[index];
                *parameter = parameter
                    .saturating_mul(10)
                    .saturating_add(character as u8 - b'0');
            }
            ';' => self.at.parameter_index = index as u8 + 1,
            'H' => (self.at.row, self.at.column) = (0, 0),
            'J' if self.at.parameters[0] == 2 => {
                // What was on the screen stays within reach of scrolling.
                self.at.top = self.at.top.wrapping_add(u32::from(self.at.row) + 1);
                self.blank_rows(0);
            }
            'J' => {
                self.blank_rest_of_row();
                self.blank_rows(self.at.row + 1);
            }
            'K' => self.blank_rest_of_row(),
            'm' => self
                .at
                .parameters
                .into_iter()
                .take(index + 1)
                .for_each(|code| self.style(code)),
            _ => {}
        }
        if character < '@' {
            self.at.escape = CONTROL_SEQUENCE as u8;
        }
    }

    fn style(&mut self, code: u8) {
        let (color, colors) = (ANSI_COLORS[usize::from(code % 10 % 8)], self.at.colors);
        self.at.colors = match code {
            0 => GREY_ON_BLACK,
            1 => colors | BRIGHT,
            30..=37 => colors & 0xF8 | color,
            40..=47 => colors & 0x0F | color << 4,
            90..=97 => colors & 0xF0 | color | BRIGHT,
            _ => colors,
        };
        if self.at.colors == 0 {
            self.at.colors = BRIGHT;
        }
    }
}

#[cfg(test)]
mod tests;
