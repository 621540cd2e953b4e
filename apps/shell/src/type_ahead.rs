//! What has been typed and not yet used, as the bytes that a terminal sends.
//!
//! They are kept in the shell's saved state until their line is entered. So a shell that is killed
//! loses none of them, and its successor starts again from the beginning of that line.

use alloc::string::String;
use core::cell::Cell;

use pome_rt::memory::publish;
use zerocopy::FromBytes;

use crate::{AnsiDecoder, Edit};

/// The most bytes that can wait here. Any more stay with the terminal's driver.
pub const TYPE_AHEAD: usize = 16 * 1024;

const CTRL_C: u16 = 0x03;
const LINE_FEED: u16 = 0x0A;
/// In place of a byte, where some may be missing.
const GAP: u16 = 0x100;
/// In place of a byte of a report.
const TAKEN: u16 = 0x101;

/// All zeros is empty. Positions count up, and wrap.
#[derive(FromBytes)]
#[repr(C)]
pub struct SavedInput {
    /// Where the line in hand begins.
    start: Cell<u32>,
    end: Cell<u32>,
    /// Not zero while bytes are on their way here from the driver, which has then forgotten them.
    is_fetching: Cell<u8>,
    bytes: [Cell<u16>; TYPE_AHEAD],
}

pub struct TypeAhead<'saved> {
    saved: &'saved SavedInput,
    /// Of the next byte to decode.
    cursor: u32,
    /// No Ctrl+C lies between the cursor and here, if this is ahead of it.
    searched: u32,
    decoder: AnsiDecoder,
}

impl<'saved> TypeAhead<'saved> {
    pub fn resume(saved: &'saved SavedInput) -> Self {
        let start = saved.start.get();
        let typed = Self {
            saved,
            cursor: start,
            searched: start,
            decoder: AnsiDecoder::default(),
        };
        if saved.is_fetching.get() != 0 {
            typed.append([GAP]);
        }
        typed
    }

    fn at(&self, position: u32) -> &Cell<u16> {
        &self.saved.bytes[position as usize % TYPE_AHEAD]
    }

    fn append(&self, bytes: impl IntoIterator<Item = u16>) {
        for byte in bytes {
            self.at(self.saved.end.get()).set(byte);
            publish(&self.saved.end, self.saved.end.get().wrapping_add(1));
        }
        publish(&self.saved.is_fetching, 0);
    }

    /// If there is room for `most` bytes, takes those that `read` gives. Tells whether it gave any.
    pub fn fetch<Bytes>(&mut self, most: usize, read: impl FnOnce() -> Option<Bytes>) -> bool
    where
        Bytes: IntoIterator<Item = u8>,
    {
        let end = self.saved.end.get();
        if end.wrapping_sub(self.saved.start.get()) as usize + most > TYPE_AHEAD {
            if !self.is_empty() {
                return false;
            }
            // One line fills it all. A successor would not get the whole of that.
            self.at(end.wrapping_sub(1)).set(GAP);
            publish(&self.saved.start, end.wrapping_sub(1));
        }
        publish(&self.saved.is_fetching, 1);
        let bytes = read();
        let has_read = bytes.is_some();
        self.append(bytes.into_iter().flatten().map(u16::from));
        has_read
    }

    fn is_empty(&self) -> bool {
        self.cursor == self.saved.end.get()
    }

    /// Passes over what is no input: a report that has been taken, or the second half of a CR LF.
    fn peek(&mut self) -> Option<u16> {
        while self.cursor != self.saved.end.get() {
            match self.at(self.cursor).get() {
                TAKEN => self.step(),
                LINE_FEED if self.decoder.take_carriage_return() => self.step(),
                byte => return Some(byte),
            }
        }
        None
    }

    fn step(&mut self) {
        if self.searched == self.cursor {
            self.searched = self.cursor.wrapping_add(1);
        }
        self.cursor = self.cursor.wrapping_add(1);
    }

    pub fn has_byte(&mut self) -> bool {
        self.peek().is_some()
    }

    /// The next byte as it is, for a program.
    pub fn next_byte(&mut self) -> Option<u8> {
        loop {
            let byte = self.peek()?;
            self.step();
            if let Ok(byte) = u8::try_from(byte) {
                self.decoder = AnsiDecoder::after(byte);
                return Some(byte);
            }
        }
    }

    /// Takes out the terminal's report of its cursor, `ESC [ ROW ; COLUMN R`, if that has come.
    pub fn take_report(&mut self) -> Option<[u16; 2]> {
        let waiting = self.saved.end.get().wrapping_sub(self.cursor);
        let at = |offset: usize| self.at(self.cursor.wrapping_add(offset as u32));
        let ascii = |offset| char::from(at(offset as usize).get().min(0x7F) as u8);
        let text = String::from_iter((0..waiting).map(ascii));
        text.match_indices("\x1b[").find_map(|(start, opening)| {
            let (numbers, _) = text[start + opening.len()..].split_once('R')?;
            let (row, column) = numbers.split_once(';')?;
            let place = [row.parse().ok()?, column.parse().ok()?];
            (start..=start + opening.len() + numbers.len())
                .for_each(|offset| at(offset).set(TAKEN));
            Some(place)
        })
    }

    /// The next edit, if its bytes are here.
    pub fn next_edit(&mut self) -> Option<Edit> {
        while let Some(byte) = self.peek() {
            self.step();
            let edit = u8::try_from(byte).map_or(Some(Edit::Gap), |byte| self.decoder.feed(byte));
            if edit.is_some() {
                return edit;
            }
        }
        None
    }

    /// The edits so far have been used, and must not be given to a successor.
    pub fn commit(&mut self) {
        publish(&self.saved.start, self.cursor);
    }

    /// Has `interrupt` deal with any new Ctrl+C. If that ends a program, it is discarded with all
    /// before it, and this says so.
    pub fn take_interrupt(&mut self, mut interrupt: impl FnMut() -> bool) -> bool {
        while self.searched != self.saved.end.get() {
            let byte = self.at(self.searched).get();
            self.searched = self.searched.wrapping_add(1);
            if byte == CTRL_C && interrupt() {
                (self.cursor, self.decoder) = (self.searched, AnsiDecoder::default());
                self.commit();
                return true;
            }
        }
        false
    }
}
