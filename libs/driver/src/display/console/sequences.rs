//! The terminal emulator: what text and escape sequences do, as in a VT100 and xterm.
//!
//! A program moves the cursor or sets a colour by printing a sequence such as `ESC [ 2 A`, which
//! means "up two rows". The `vte` crate parses the bytes, and calls a method of [`Perform`] for
//! each character and each whole sequence. So a sequence that means nothing here is skipped whole.
//! `codes.rs` names those that do.
//!
//! A write may end in the middle of a sequence, and the parser's state cannot be saved. So the
//! unfinished bytes are saved instead, and the next write gives them to a new parser first.

use core::cell::Cell;
use core::fmt::{self, Write};
use core::ops::Range;

use pome_protocols::terminal::FRESH_LINE;
use vte::{Params, Parser, Perform};
use zerocopy::FromZeros;

use super::codes::{self, csi, esc};
use super::{Bytes, COLUMNS, Character, Console, Line, Position, ROWS};
use crate::display::glyphs::Glyph;

const TAB_STOP: usize = 8;
/// What `` ` `` to `~` stand for in the character set for drawing lines.
const LINE_DRAWING: &str = "♦▒    °±  ┘┐┌└┼─────├┤┴┬│≤≥π#£·";

/// The console during one write.
struct Terminal<'console> {
    console: &'console Console,
    /// A copy, which is committed when the write is done.
    at: Position,
    has_saved_for_undo: bool,
    /// Set when the parser has done with all the bytes that it has had.
    is_finished: bool,
}

/// Carries out `text`, and returns the position after it.
pub fn interpret(console: &Console, at: Position, text: &[u8], is_first: bool) -> Position {
    let mut terminal = Terminal {
        console,
        at,
        has_saved_for_undo: false,
        is_finished: false,
    };
    if is_first {
        terminal.erase_rows(0..ROWS);
    }
    let (mut parser, mut unfinished) = (Parser::<0>::new_with_size(), Bytes::new_zeroed());
    for &byte in at.unfinished.get().iter().chain(text) {
        parser.advance(&mut terminal, &[byte]);
        // A control character acts at once, even inside a sequence, and must not act again.
        match (core::mem::take(&mut terminal.is_finished), byte) {
            (_, codes::ESCAPE) => {
                unfinished = Bytes {
                    length: 1,
                    bytes: [byte; _],
                }
            }
            (true, _) | (_, codes::CANCEL | codes::SUBSTITUTE) => unfinished.length = 0,
            (_, b' '..) => unfinished.push(byte),
            _ => {}
        }
    }
    Position {
        unfinished,
        ..terminal.at
    }
}

impl Write for Bytes {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.push(byte));
        Ok(())
    }
}

impl<'console> Terminal<'console> {
    fn row(&self) -> usize {
        self.at.cursor.row.into()
    }

    fn column(&self) -> usize {
        usize::from(self.at.cursor.column).min(COLUMNS - 1)
    }

    /// The rows that scroll.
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
        self.at.cursor.row = row.min(ROWS - 1) as u8;
        self.at.cursor.column = column.min(COLUMNS - 1) as u8;
    }

    /// The cursor does not leave the scroll region, if it is in it.
    fn move_by(&mut self, rows: isize, column: usize) {
        let region = self.region();
        let bounds = if region.contains(&self.row()) {
            region
        } else {
            0..ROWS
        };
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
        if !self.has_saved_for_undo {
            self.has_saved_for_undo = true;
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
            |terminal, column| &terminal.cells()[column],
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
        self.at.cursor.column = self.column() as u8 + 1;
        self.at.last_glyph = glyph;
    }

    fn erase_display(&mut self, which: u16) {
        match which {
            codes::TO_END => {
                self.erase_line(codes::TO_END);
                self.erase_rows(self.row() + 1..ROWS);
            }
            codes::TO_START => {
                self.erase_rows(0..self.row());
                self.erase_line(codes::TO_START);
            }
            codes::ALL => {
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
            codes::TO_END => self.erase(self.at.cursor.column.into()..COLUMNS),
            codes::TO_START => self.erase(0..self.column() + 1),
            codes::ALL => self.erase(0..COLUMNS),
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
        let is_screen = codes::ALTERNATE_SCREEN.contains(&number);
        match number {
            codes::AUTO_WRAP => self.at.modes.never_wraps = (!is_on).into(),
            codes::SHOW_CURSOR => self.at.modes.is_cursor_hidden = (!is_on).into(),
            _ if is_screen && is_on && self.at.modes.is_alternate == 0 => {
                self.save_cursor();
                self.at.modes.is_alternate = 1;
                self.erase_rows(0..ROWS);
            }
            _ if is_screen && !is_on && self.at.modes.is_alternate != 0 => {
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

impl Perform for Terminal<'_> {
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
        // A control character may come in the middle of a sequence, and does not end it. A byte
        // from 0x80 on is the end of a UTF-8 character, or is not valid at all.
        self.is_finished = byte >= 0x80;
        let column = usize::from(self.at.cursor.column);
        match byte {
            // A program's line feed also returns the carriage, as on any terminal in its usual mode.
            b'\n' => self.next_row(),
            codes::VERTICAL_TAB | codes::FORM_FEED => self.go_down(),
            b'\r' => self.at.cursor.column = 0,
            b'\t' => {
                self.at.cursor.column = (column + 1).next_multiple_of(TAB_STOP).min(COLUMNS) as u8
            }
            codes::BACKSPACE if column > 0 => self.at.cursor.column -= 1,
            codes::BACKSPACE if self.row() > 0 => self.move_to(self.row() - 1, COLUMNS - 1),
            codes::SHIFT_OUT | codes::SHIFT_IN => {
                self.at.modes.character_set = (byte == codes::SHIFT_OUT).into()
            }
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
            // Chooses the first or the second character set. `0` is the one for drawing lines.
            ([set @ (b'(' | b')')], _) => {
                self.at.modes.draws_lines[usize::from(set - b'(')] = (byte == b'0').into()
            }
            ([], esc::SAVE_CURSOR) => self.save_cursor(),
            ([], esc::RESTORE_CURSOR) => self.restore_cursor(),
            ([], esc::INDEX) => self.go_down(),
            ([], esc::NEXT_LINE) => self.next_row(),
            ([], esc::REVERSE_INDEX) if self.row() == self.region().start => {
                self.shift_rows(self.region(), -1)
            }
            ([], esc::REVERSE_INDEX) => self.move_by(-1, self.column()),
            ([], esc::RESET) => {
                self.at.modes = FromZeros::new_zeroed();
                self.at.cursor.style = FromZeros::new_zeroed();
                self.erase_display(codes::ALL);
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
            (b"?", csi::SET_MODE | csi::RESET_MODE) => {
                numbers().for_each(|number| self.set_private_mode(number, action == csi::SET_MODE))
            }
            ([_, ..], _) => {}
            (_, csi::UP) => self.move_by(-signed, column),
            (_, csi::DOWN | csi::ROW_RELATIVE) => self.move_by(signed, column),
            (_, csi::RIGHT | csi::COLUMN_RELATIVE) => self.move_to(row, column + count),
            (_, csi::LEFT) => self.move_to(row, column.saturating_sub(count)),
            (_, csi::NEXT_LINE) => self.move_by(signed, 0),
            (_, csi::PRECEDING_LINE) => self.move_by(-signed, 0),
            (_, csi::COLUMN | csi::COLUMN_ABSOLUTE) => self.move_to(row, count - 1),
            (_, csi::POSITION | csi::ROW_AND_COLUMN) => {
                self.move_to(count - 1, usize::from(second.max(1)) - 1)
            }
            (_, csi::ROW_ABSOLUTE) => self.move_to(count - 1, column),
            (_, csi::FORWARD_TAB) => self.move_to(row, (column / TAB_STOP + count) * TAB_STOP),
            (_, csi::BACKWARD_TAB) => self.move_to(
                row,
                column.div_ceil(TAB_STOP).saturating_sub(count) * TAB_STOP,
            ),
            (_, csi::ERASE_IN_DISPLAY) => self.erase_display(first),
            (_, csi::ERASE_IN_LINE) => self.erase_line(first),
            (_, csi::ERASE_CHARACTERS) => self.erase(column..column + count),
            (_, csi::INSERT_CHARACTERS) => self.shift_cells(-signed),
            (_, csi::DELETE_CHARACTERS) => self.shift_cells(signed),
            (_, csi::INSERT_LINES | csi::DELETE_LINES) if self.region().contains(&row) => {
                self.shift_rows(
                    below,
                    if action == csi::DELETE_LINES {
                        signed
                    } else {
                        -signed
                    },
                );
                self.move_to(row, 0);
            }
            (_, csi::SCROLL_UP) => self.shift_rows(self.region(), signed),
            (_, csi::SCROLL_DOWN) => self.shift_rows(self.region(), -signed),
            (_, csi::REPEAT) => (0..count.min(COLUMNS)).for_each(|_| self.put(self.at.last_glyph)),
            (_, csi::SET_MODE | csi::RESET_MODE)
                if numbers().any(|number| number == codes::INSERT_MODE) =>
            {
                self.at.modes.inserts = (action == csi::SET_MODE).into()
            }
            (_, csi::GRAPHIC_RENDITION) => self.at.cursor.style.apply(parameters),
            (_, csi::SCROLL_REGION) => {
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
            (_, csi::SAVE_CURSOR) => self.save_cursor(),
            (_, csi::RESTORE_CURSOR) => self.restore_cursor(),
            (_, csi::DEVICE_STATUS) if first == codes::REPORT_CURSOR => {
                self.answer(format_args!("\x1b[{};{}R", row + 1, column + 1))
            }
            (_, csi::DEVICE_STATUS) if first == codes::REPORT_STATUS => {
                self.answer(format_args!("\x1b[0n"))
            }
            (_, csi::DEVICE_ATTRIBUTES) => self.answer(format_args!("\x1b[?6c")),
            _ => {}
        }
    }
}
