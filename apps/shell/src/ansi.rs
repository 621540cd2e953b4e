//! The bytes that a terminal sends: UTF-8, escape sequences, and any of the three line endings.

use alloc::vec::Vec;

use crate::Edit;

const ESCAPE: u8 = 0x1B;
const LONGEST_SEQUENCE: usize = 16;

#[derive(Default)]
pub struct AnsiDecoder {
    /// The start of a character or an escape sequence.
    partial: Vec<u8>,
    after_carriage_return: bool,
}

impl AnsiDecoder {
    /// As it is when `byte` has gone to a program, past it.
    pub(crate) fn after(byte: u8) -> Self {
        Self {
            partial: Vec::new(),
            after_carriage_return: byte == b'\r',
        }
    }

    pub(crate) fn take_carriage_return(&mut self) -> bool {
        core::mem::take(&mut self.after_carriage_return)
    }

    pub fn feed(&mut self, byte: u8) -> Option<Edit> {
        if core::mem::replace(&mut self.after_carriage_return, byte == b'\r') && byte == b'\n' {
            return None;
        }
        let continues = match self.partial[..] {
            [ESCAPE] => matches!(byte, b'[' | b'O'),
            [ESCAPE, ..] => (b' '..=b'~').contains(&byte) && self.partial.len() < LONGEST_SEQUENCE,
            _ => byte & 0xC0 == 0x80,
        };
        if !continues {
            self.partial.clear();
        }
        self.partial.push(byte);

        let edit = match &self.partial[..] {
            [ESCAPE] | [ESCAPE, _] | [ESCAPE, .., ..b'@'] => return None,
            [ESCAPE, _, sequence @ ..] => match sequence {
                [.., b'A'] => Some(Edit::Older),
                [.., b'B'] => Some(Edit::Newer),
                [.., b'C'] => Some(Edit::Right),
                [.., b'D'] => Some(Edit::Left),
                b"H" | b"1~" | b"7~" => Some(Edit::Home),
                b"F" | b"4~" | b"8~" => Some(Edit::End),
                b"3~" => Some(Edit::Delete),
                _ => None,
            },
            bytes => match str::from_utf8(bytes) {
                Ok(text) => text.chars().next().and_then(Edit::typed),
                Err(error) if error.error_len().is_none() => return None,
                Err(_) => Some(Edit::Insert(char::REPLACEMENT_CHARACTER)),
            },
        };
        self.partial.clear();
        edit
    }
}
