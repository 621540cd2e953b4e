//! The console: 25 rows in view, the rows that have scrolled off above them, and an alternate
//! screen for programs such as editors. The rows are a ring buffer, so scrolling moves no text: it
//! only adds one to `top`.
//!
//! A write must count once, wherever its driver is killed. Most of what it does is to overwrite
//! cells. Which ones follows from the committed [`Position`], so a retry simply overwrites the same
//! cells again. But to move cells, as inserting a line does, cannot be repeated. So before the
//! first move the screen is copied to [`Undo`], and a retry starts from that copy.

mod codes;
mod sequences;
mod style;

use core::cell::Cell;

use pome_abi::TaskId;
use pome_protocols::terminal::Chunk;
use pome_protocols::{RequestId, Sequence};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use super::glyphs::Glyph;
use crate::saved::{Committed, Ring, publish};
use style::Style;

pub const COLUMNS: usize = 80;
pub const ROWS: usize = 25;
const REMEMBERED_ROWS: usize = 256;

/// A character on the screen, as VGA text memory holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct TextCell {
    /// Its place in the font, which is code page 437 unless there is Cyrillic on the screen.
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

/// A character as the console keeps it. There are more of them than a font has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C, packed)]
pub struct Character {
    pub glyph: Glyph,
    pub colors: u8,
}

pub type Line = [Character; COLUMNS];

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Cursor {
    row: u8,
    /// May equal [`COLUMNS`]: the line wraps only when there is more to put on it.
    column: u8,
    style: Style,
}

/// All zeros is a terminal that has just been reset.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Modes {
    /// The rows above and below the scroll region.
    margins: [u8; 2],
    is_alternate: u8,
    is_cursor_hidden: u8,
    never_wraps: u8,
    inserts: u8,
    /// Whether each of the two character sets is that for drawing lines, and which is in use.
    draws_lines: [u8; 2],
    character_set: u8,
    /// For the main screen and the alternate one.
    saved_cursors: [Cursor; 2],
}

/// A few bytes.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Bytes {
    length: u8,
    bytes: [u8; 63],
}

impl Bytes {
    fn get(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }

    /// What does not fit is dropped.
    fn push(&mut self, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(usize::from(self.length)) {
            *slot = byte;
            self.length += 1;
        }
    }
}

/// All of the terminal's state but its cells. It is committed at the end of each write.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Position {
    last_request: RequestId,
    /// The style and an unfinished sequence are this task's, and end when another writes. It is
    /// `NONE` until the first write, which clears the screen.
    writer: TaskId,
    /// The number of rows that have scrolled off.
    top: u32,
    /// How many rows back the view is.
    scrolled_back: u32,
    cursor: Cursor,
    modes: Modes,
    last_glyph: Glyph,
    /// The parser cannot be saved, so the next write gives a new one these bytes again.
    unfinished: Bytes,
    /// The answer to the writer's last question, such as where the cursor is.
    answer: Bytes,
}

/// Both screens, as they were before a write first moved any cells.
#[derive(FromBytes)]
#[repr(C)]
struct Undo {
    request: Cell<RequestId>,
    top: Cell<u32>,
    is_valid: Cell<u8>,
    screens: [[Cell<Line>; ROWS]; 2],
}

#[derive(FromBytes)]
#[repr(C)]
pub struct Console {
    position: Committed<Position>,
    rows: Ring<Line, REMEMBERED_ROWS>,
    alternate: [Cell<Line>; ROWS],
    undo: Undo,
}

/// What should be on the screen.
pub struct View<'console> {
    console: &'console Console,
    top: Option<u32>,
    is_alternate: bool,
    pub cursor: Option<CursorPosition>,
}

impl View<'_> {
    pub fn row(&self, index: usize) -> Line {
        let stored = |top| self.console.line(self.is_alternate, top, index).get();
        self.top.map_or([Style::new_zeroed().blank(); _], stored)
    }
}

impl Position {
    /// Panics if the state is damaged. Repeated deaths then lead `init` to discard it.
    fn checked(self) -> Self {
        let [above, below] = self.modes.margins.map(usize::from);
        let is_on_screen = |cursor: Cursor| {
            usize::from(cursor.row) < ROWS && usize::from(cursor.column) <= COLUMNS
        };
        let is_valid = is_on_screen(self.cursor)
            && self.modes.saved_cursors.into_iter().all(is_on_screen)
            && (self.scrolled_back as usize) < REMEMBERED_ROWS
            && above + below < ROWS;
        assert!(is_valid, "the console is corrupt");
        self
    }
}

impl Console {
    fn line(&self, is_alternate: bool, top: u32, index: usize) -> &Cell<Line> {
        if is_alternate {
            &self.alternate[index]
        } else {
            self.rows.at(top.wrapping_add(index as u32))
        }
    }

    pub fn view(&self) -> View<'_> {
        let Position {
            writer,
            top,
            scrolled_back,
            cursor,
            modes,
            ..
        } = self.position.get().checked();
        let row = usize::from(cursor.row) + scrolled_back as usize;
        let column = usize::from(cursor.column).min(COLUMNS - 1);
        View {
            console: self,
            top: (writer != TaskId::NONE).then_some(top.wrapping_sub(scrolled_back)),
            is_alternate: modes.is_alternate != 0,
            cursor: (row < ROWS && modes.is_cursor_hidden == 0)
                .then_some(CursorPosition { row, column }),
        }
    }

    pub fn scroll(&self, caller: TaskId, sequence: Sequence, lines: i32) {
        let mut at = self.position.get();
        if at.last_request.advance(caller, sequence) && at.modes.is_alternate == 0 {
            let past = at.top.min((REMEMBERED_ROWS - ROWS) as u32);
            at.scrolled_back = at.scrolled_back.saturating_add_signed(lines).min(past);
            self.position.commit(at);
        }
    }

    pub fn answer(&self, caller: TaskId) -> Chunk {
        let at = self.position.get();
        Chunk::new(
            at.answer
                .get()
                .iter()
                .copied()
                .filter(|_| at.writer == caller),
        )
    }

    /// Each row of both screens, and its place in the copy.
    fn beside_undo(&self, top: u32) -> impl Iterator<Item = (&Cell<Line>, &Cell<Line>)> {
        let copies = self.undo.screens.as_flattened().iter().enumerate();
        copies.map(move |(index, copy)| (self.line(index >= ROWS, top, index % ROWS), copy))
    }

    fn save_for_undo(&self, at: &Position) {
        publish(&self.undo.is_valid, 0);
        for (line, copy) in self.beside_undo(at.top) {
            copy.set(line.get());
        }
        self.undo.request.set(at.last_request);
        self.undo.top.set(at.top);
        publish(&self.undo.is_valid, 1);
    }

    pub fn write(&self, caller: TaskId, sequence: Sequence, text: &[u8]) {
        let mut at = self.position.get().checked();
        if !at.last_request.advance(caller, sequence) {
            return;
        }
        if self.undo.is_valid.get() != 0 && self.undo.request.get() == at.last_request {
            // This is a retry, and the last driver died after it had moved cells.
            for (line, copy) in self.beside_undo(self.undo.top.get()) {
                line.set(copy.get());
            }
        }
        let last_writer = core::mem::replace(&mut at.writer, caller);
        if last_writer != caller {
            at.cursor.style = Style::new_zeroed();
            (at.unfinished.length, at.answer.length) = (0, 0);
        }
        at.scrolled_back = 0;
        let is_first = last_writer == TaskId::NONE;
        let after = sequences::interpret(self, at, text, is_first);
        self.position.commit(after);
    }
}

#[cfg(test)]
mod tests;
