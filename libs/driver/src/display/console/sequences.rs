//! What text and control sequences do, as in a VT100 and xterm. The `vte` crate finds where each
//! sequence ends, so one that means nothing here is swallowed whole.

use core::cell::Cell;
use core::fmt::{self, Write};
use core::ops::Range;

use pome_protocols::terminal::FRESH_LINE;
use vte::{Params, Parser, Perform};
use zerocopy::FromZeros;

use super::{Bytes, COLUMNS, Character, Console, Line, Position, ROWS};
use crate::display::glyphs::Glyph;

const TAB_STOP: usize = 8;
/// What `` ` `` to `~` stand for in the character set for drawing lines.
const LINE_DRAWING: &str = "♦▒    °±  ┘┐┌└┼─────├┤┴┬│≤≥π#£·";

struct Pen<'console> {
    console: &'console Console,
    at: Position,
    has_saved_for_undo: bool,
    /// Set when the parser has done with all the bytes that it has had.
    is_finished: bool,
}

/// Carries out `text`, and returns the position after it.
pub fn interpret(console: &Console, at: Position, text: &[u8], is_first: bool) -> Position {
    let mut pen = Pen {
        console,
        at,
        has_saved_for_undo: false,
        is_finished: false,
    };
    if is_first {
        pen.erase_rows(0..ROWS);
    }
    let (mut parser, mut unfinished) = (Parser::<0>::new_with_size(), Bytes::new_zeroed());
    for &byte in at.unfinished.get().iter().chain(text) {
        parser.advance(&mut pen, &[byte]);
        // A control character acts at once, even inside a sequence, and must not act again.
        match (core::mem::take(&mut pen.is_finished), byte) {
            (_, 0x1B) => {
                unfinished = Bytes {
                    length: 1,
                    bytes: [byte; _],
                }
            }
            (true, _) | (_, 0x18 | 0x1A) => unfinished.length = 0,
            (_, 0x20..) => unfinished.push(byte),
            _ => {}
        }
    }
    Position {
        unfinished,
        ..pen.at
    }
}

impl Write for Bytes {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.push(byte));
        Ok(())
    }
}

impl<'console> Pen<'console> {
    fn row(&self) -> usize {
        self.at.cursor.row.into()
    }

    fn column(&self) -> usize {
        usize::from(self.at.cursor.column).min(COLUMNS - 1)
    }

    fn region(&self) -> Range<usize> {
        let [above, below] = self.at.modes.margins.map(usize::from);
        above..ROWS - below
    }

    fn line(&self, row: usize) -> &'console Cell<Line> {
        self.console
            .line(self.at.modes.is_alternate != 0, self.at.top, row)
    }

    fn cells(&self) -> &'console [Cell<Character>; COLUMNS] {
        self.line(self.row()).as_array_of_cells()
    }

    fn move_to(&mut self, row: usize, column: usize) {
        (self.at.cursor.row, self.at.cursor.column) =
            (row.min(ROWS - 1) as u8, column.min(COLUMNS - 1) as u8);
    }

    /// The cursor does not leave the scroll region, if it is in it.
    fn move_by(&mut self, rows: isize, column: usize) {
        let bounds = Some(self.region())
            .filter(|region| region.contains(&self.row()))
            .unwrap_or(0..ROWS);
        self.move_to(
            self.row()
                .saturating_add_signed(rows)
                .clamp(bounds.start, bounds.end - 1),
            column,
        );
    }

    fn erase(&self, columns: Range<usize>) {
        let cells = &self.cells()[columns.start..columns.end.min(COLUMNS)];
        cells
            .iter()
            .for_each(|cell| cell.set(self.at.cursor.style.blank()));
    }

    fn erase_rows(&self, rows: Range<usize>) {
        rows.for_each(|row| self.line(row).set([self.at.cursor.style.blank(); _]));
    }

    /// Moves the items of `range` towards its start, or with a negative `count` its end.
    fn shift<T: Copy + 'console>(
        &mut self,
        range: Range<usize>,
        count: isize,
        blank: T,
        item: impl Fn(&Self, usize) -> &'console Cell<T>,
    ) {
        if !core::mem::replace(&mut self.has_saved_for_undo, true) {
            self.console.save_for_undo(&self.at);
        }
        let fill = |to: usize| {
            let from = to
                .checked_add_signed(count)
                .filter(|from| range.contains(from));
            item(self, to).set(from.map_or(blank, |from| item(self, from).get()));
        };
        if count > 0 {
            range.clone().for_each(fill)
        } else {
            range.clone().rev().for_each(fill)
        }
    }

    fn shift_rows(&mut self, rows: Range<usize>, count: isize) {
        self.shift(rows, count, [self.at.cursor.style.blank(); _], Self::line);
    }

    fn shift_cells(&mut self, count: isize) {
        self.shift(
            self.column()..COLUMNS,
            count,
            self.at.cursor.style.blank(),
            |pen, column| &pen.cells()[column],
        );
    }

    fn go_down(&mut self) {
        if self.row() + 1 != self.region().end {
            self.move_to(self.row() + 1, self.column());
        } else if self.region() == (0..ROWS) && self.at.modes.is_alternate == 0 {
            self.at.top = self.at.top.wrapping_add(1);
            self.erase_rows(ROWS - 1..ROWS);
        } else {
            self.shift_rows(self.region(), 1);
        }
    }

    fn next_row(&mut self) {
        self.at.cursor.column = 0;
        self.go_down();
    }

    fn put(&mut self, glyph: Glyph) {
        if usize::from(self.at.cursor.column) == COLUMNS && self.at.modes.never_wraps == 0 {
            self.next_row();
        }
        if self.at.modes.inserts != 0 {
            self.shift_cells(-1);
        }
        self.cells()[self.column()].set(self.at.cursor.style.character(glyph));
        (self.at.cursor.column, self.at.last_glyph) = (self.column() as u8 + 1, glyph);
    }

    fn erase_display(&mut self, which: u16) {
        match which {
            0 => {
                self.erase_line(0);
                self.erase_rows(self.row() + 1..ROWS);
            }
            1 => {
                self.erase_rows(0..self.row());
                self.erase_line(1);
            }
            2 => {
                // What was on the screen stays within reach of scrolling.
                if self.at.modes.is_alternate == 0 {
                    self.at.top = self.at.top.wrapping_add(self.row() as u32 + 1);
                }
                self.erase_rows(0..ROWS);
            }
            _ => {}
        }
    }

    fn erase_line(&self, which: u16) {
        match which {
            // At the margin, the character that has just been printed stays.
            0 => self.erase(self.at.cursor.column.into()..COLUMNS),
            1 => self.erase(0..self.column() + 1),
            2 => self.erase(0..COLUMNS),
            _ => {}
        }
    }

    fn save_cursor(&mut self) {
        self.at.modes.saved_cursors[usize::from(self.at.modes.is_alternate & 1)] = self.at.cursor;
    }

    fn restore_cursor(&mut self) {
        self.at.cursor = self.at.modes.saved_cursors[usize::from(self.at.modes.is_alternate & 1)];
    }

    fn set_private_mode(&mut self, number: u16, is_on: bool) {
        match number {
            7 => self.at.modes.never_wraps = (!is_on).into(),
            25 => self.at.modes.is_cursor_hidden = (!is_on).into(),
            47 | 1047 | 1049 if is_on && self.at.modes.is_alternate == 0 => {
                self.save_cursor();
                self.at.modes.is_alternate = 1;
                self.erase_rows(0..ROWS);
            }
            47 | 1047 | 1049 if !is_on && self.at.modes.is_alternate != 0 => {
                self.at.modes.is_alternate = 0;
                self.restore_cursor();
            }
            _ => {}
        }
    }

    fn answer(&mut self, answer: fmt::Arguments) {
        self.at.answer.length = 0;
        _ = self.at.answer.write_fmt(answer);
    }
}

impl Perform for Pen<'_> {
    fn print(&mut self, character: char) {
        self.is_finished = true;
        let draws_lines =
            self.at.modes.draws_lines[usize::from(self.at.modes.character_set & 1)] != 0;
        let offset = (character as usize)
            .checked_sub('`' as usize)
            .filter(|_| draws_lines);
        let character = offset
            .and_then(|offset| LINE_DRAWING.chars().nth(offset))
            .unwrap_or(character);
        if let Some(glyph) = Glyph::of(character) {
            self.put(glyph);
        }
    }

    fn execute(&mut self, byte: u8) {
        // One of these is the end of a character, or a byte that is none.
        self.is_finished = byte >= 0x80;
        let column = usize::from(self.at.cursor.column);
        match byte {
            // A program's line feed also returns the carriage, as on any terminal in its usual mode.
            b'\n' => self.next_row(),
            0x0B | 0x0C => self.go_down(),
            b'\r' => self.at.cursor.column = 0,
            b'\t' => {
                self.at.cursor.column = (column + 1).next_multiple_of(TAB_STOP).min(COLUMNS) as u8
            }
            0x08 if column > 0 => self.at.cursor.column -= 1,
            0x08 if self.row() > 0 => self.move_to(self.row() - 1, COLUMNS - 1),
            0x0E | 0x0F => self.at.modes.character_set = (byte == 0x0E).into(),
            _ if char::from(byte) == FRESH_LINE && column > 0 => self.next_row(),
            _ => {}
        }
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], _: bool) {
        self.is_finished = true;
    }

    fn esc_dispatch(&mut self, marks: &[u8], _: bool, byte: u8) {
        self.is_finished = true;
        match (marks, byte) {
            ([set @ (b'(' | b')')], _) => {
                self.at.modes.draws_lines[usize::from(set - b'(')] = (byte == b'0').into()
            }
            ([], b'7') => self.save_cursor(),
            ([], b'8') => self.restore_cursor(),
            ([], b'D') => self.go_down(),
            ([], b'E') => self.next_row(),
            ([], b'M') if self.row() == self.region().start => self.shift_rows(self.region(), -1),
            ([], b'M') => self.move_by(-1, self.column()),
            ([], b'c') => {
                (self.at.modes, self.at.cursor.style) =
                    (FromZeros::new_zeroed(), FromZeros::new_zeroed());
                self.erase_display(2);
                self.move_to(0, 0);
            }
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, marks: &[u8], is_too_long: bool, action: char) {
        self.is_finished = true;
        let numbers = || parameters.iter().map(|parameter| parameter[0]);
        let (first, second) = (numbers().next().unwrap_or(0), numbers().nth(1).unwrap_or(0));
        // A count or a place that is left out is 1.
        let (count, row, column) = (usize::from(first.max(1)), self.row(), self.column());
        let (signed, below) = (count as isize, row..self.region().end);
        match (marks, action) {
            _ if is_too_long => {}
            (b"?", 'h' | 'l') => {
                numbers().for_each(|number| self.set_private_mode(number, action == 'h'))
            }
            ([_, ..], _) => {}
            (_, 'A') => self.move_by(-signed, column),
            (_, 'B' | 'e') => self.move_by(signed, column),
            (_, 'C' | 'a') => self.move_to(row, column + count),
            (_, 'D') => self.move_to(row, column.saturating_sub(count)),
            (_, 'E') => self.move_by(signed, 0),
            (_, 'F') => self.move_by(-signed, 0),
            (_, 'G' | '`') => self.move_to(row, count - 1),
            (_, 'H' | 'f') => self.move_to(count - 1, usize::from(second.max(1)) - 1),
            (_, 'd') => self.move_to(count - 1, column),
            (_, 'I') => self.move_to(row, (column / TAB_STOP + count) * TAB_STOP),
            (_, 'Z') => self.move_to(
                row,
                column.div_ceil(TAB_STOP).saturating_sub(count) * TAB_STOP,
            ),
            (_, 'J') => self.erase_display(first),
            (_, 'K') => self.erase_line(first),
            (_, 'X') => self.erase(column..column + count),
            (_, '@') => self.shift_cells(-signed),
            (_, 'P') => self.shift_cells(signed),
            (_, 'L' | 'M') if self.region().contains(&row) => {
                self.shift_rows(below, if action == 'M' { signed } else { -signed });
                self.move_to(row, 0);
            }
            (_, 'S') => self.shift_rows(self.region(), signed),
            (_, 'T') => self.shift_rows(self.region(), -signed),
            (_, 'b') => (0..count.min(COLUMNS)).for_each(|_| self.put(self.at.last_glyph)),
            (_, 'h' | 'l') if numbers().any(|number| number == 4) => {
                self.at.modes.inserts = (action == 'h').into()
            }
            (_, 'm') => self.at.cursor.style.apply(parameters),
            (_, 'r') => {
                let end = if second == 0 {
                    ROWS
                } else {
                    ROWS.min(second.into())
                };
                if count < end {
                    self.at.modes.margins = [count - 1, ROWS - end].map(|margin| margin as u8);
                    self.move_to(0, 0);
                }
            }
            (_, 's') => self.save_cursor(),
            (_, 'u') => self.restore_cursor(),
            (_, 'n') if first == 6 => self.answer(format_args!("\x1b[{};{}R", row + 1, column + 1)),
            (_, 'n') if first == 5 => self.answer(format_args!("\x1b[0n")),
            (_, 'c') => self.answer(format_args!("\x1b[?6c")),
            _ => {}
        }
    }
}
