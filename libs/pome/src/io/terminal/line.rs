//! The line that is being typed at a program, with Backspace, Ctrl+W, Ctrl+U and Ctrl+D.

use alloc::string::String;
use alloc::vec::Vec;

use super::{BACKSPACE, ESCAPE, advance};

/// Ends the input.
const CTRL_D: u8 = 0x04;
/// Erases the line.
const CTRL_U: u8 = 0x15;
/// Erases a word.
const CTRL_W: u8 = 0x17;
/// What most terminals send for the Backspace key.
const DELETE: u8 = 0x7F;

/// A longer line is handed over in parts.
const CAPACITY: usize = 4096;

/// How far an escape sequence has got. An arrow key sends one, which must be skipped whole.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Escape {
    None,
    Begun,
    /// Up to a final letter.
    Sequence,
}

pub struct Line {
    bytes: Vec<u8>,
    /// Where the cursor was when the line began.
    first_column: usize,
    escape: Escape,
    is_complete: bool,
}

impl Line {
    pub const fn new() -> Self {
        Self {
            bytes: Vec::new(),
            first_column: 0,
            escape: Escape::None,
            is_complete: false,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Makes what there is of the line readable, and tells whether there is any.
    pub fn release(&mut self) -> bool {
        self.is_complete = !self.bytes.is_empty();
        self.is_complete
    }

    /// Hands over as much of a complete line as fits. An empty one is the end of the input.
    pub fn take(&mut self, bytes: &mut [u8]) -> usize {
        let length = bytes.len().min(self.bytes.len());
        bytes[..length].copy_from_slice(&self.bytes[..length]);
        self.bytes.drain(..length);
        self.release();
        length
    }

    /// Takes in a byte that was typed with the cursor at `column`, and returns its echo.
    pub fn feed(&mut self, byte: u8, column: usize) -> String {
        if self.bytes.is_empty() {
            self.first_column = column;
        }
        let escape = core::mem::replace(&mut self.escape, Escape::None);
        match (escape, byte) {
            // Arrows and the like mean nothing here.
            (_, ESCAPE) => self.escape = Escape::Begun,
            (Escape::Begun, b'[' | b'O') | (Escape::Sequence, b' '..b'@') => {
                self.escape = Escape::Sequence
            }
            (Escape::Sequence, b'@'..=b'~') => {}
            (_, CTRL_D) => self.is_complete = true,
            (_, BACKSPACE | DELETE) => return self.erase_from(self.last_character()),
            (_, CTRL_U) => return self.erase_from(0),
            (_, CTRL_W) => {
                let before_word = self
                    .bytes
                    .trim_ascii_end()
                    .iter()
                    .rposition(u8::is_ascii_whitespace);
                return self.erase_from(before_word.map_or(0, |space| space + 1));
            }
            (_, b'\r' | b'\n') => return self.push(b'\n'),
            (_, b'\t' | b' '..) => return self.push(byte),
            _ => {}
        }
        String::new()
    }

    /// Where the last character starts. In UTF-8, every byte of one but its first is `10xxxxxx`.
    fn last_character(&self) -> usize {
        self.bytes
            .iter()
            .rposition(|byte| byte & 0xC0 != 0x80)
            .unwrap_or(0)
    }

    fn push(&mut self, byte: u8) -> String {
        self.bytes.push(byte);
        self.is_complete = byte == b'\n' || self.bytes.len() == CAPACITY;
        str::from_utf8(&self.bytes[self.last_character()..])
            .unwrap_or_default()
            .into()
    }

    /// Cuts the line at `start`. The echo goes back over each column, blanks it and goes back
    /// again.
    fn erase_from(&mut self, start: usize) -> String {
        let column = |line: &Self| {
            String::from_utf8_lossy(&line.bytes)
                .chars()
                .fold(line.first_column, advance)
        };
        let before = column(self);
        self.bytes.truncate(start);
        "\x08 \x08".repeat(before - column(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line, and how many columns were erased.
    fn typed(keys: &str) -> (String, usize) {
        let mut line = Line::new();
        let echo = String::from_iter(keys.bytes().map(|byte| line.feed(byte, 2)));
        let mut bytes = [0; 80];
        let length = line.take(&mut bytes);
        (
            String::from_utf8_lossy(&bytes[..length]).into(),
            echo.matches("\x08 \x08").count(),
        )
    }

    #[test]
    fn erasing_takes_back_whole_characters_and_all_their_columns() {
        assert_eq!(typed("a\t\x7f\x7fb\r"), ("b\n".into(), 6));
        assert_eq!(typed("x\ty é\x7f\x1b[1;5D\r"), ("x\ty \n".into(), 1));
        assert_eq!(typed("one two \x17\x7f\x15\x7fz\x04"), ("z".into(), 8));
    }
}
