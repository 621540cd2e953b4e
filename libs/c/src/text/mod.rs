//! Locales, and the encodings that go between their bytes and wide characters.

mod classes;
mod iconv;
mod locale;
mod multibyte;

use alloc::vec::Vec;

pub use classes::{class_named, iswspace, towlower, towupper};

use crate::errno::{Errno, Result};
use crate::pointers::{Text, Wide};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// That of the "C" locale, in which each byte is a character.
    Bytes,
    Utf8,
}

/// In the "C" locale, a byte beyond ASCII is this much below its wide character. Those are
/// surrogates, and so mean nothing in Unicode.
const HIGH_BYTES: Wide = 0xDC00;

/// The bytes of one character.
pub type Encoded = heapless::Vec<u8, { char::MAX_LEN_UTF8 }>;

/// An `mbstate_t`: the start of a character whose last byte is yet to come.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct State {
    bytes: [u8; 3],
    count: u8,
}

impl State {
    const INITIAL: Self = Self {
        bytes: [0; _],
        count: 0,
    };
}

fn to_char(wide: Wide) -> Option<char> {
    char::from_u32(wide as u32)
}

impl Encoding {
    pub fn encode(self, wide: Wide) -> Result<Encoded> {
        let mut bytes = [wide as u8; char::MAX_LEN_UTF8];
        let length = match (self, wide) {
            (Self::Bytes, 0..0x80) => 1,
            (Self::Bytes, _) if (HIGH_BYTES + 0x80..HIGH_BYTES + 0x100).contains(&wide) => 1,
            (Self::Bytes, _) => return Err(Errno::BadCharacter),
            (Self::Utf8, _) => to_char(wide)
                .ok_or(Errno::BadCharacter)?
                .encode_utf8(&mut bytes)
                .len(),
        };
        let mut encoded = Encoded::from_array(bytes);
        encoded.truncate(length);
        Ok(encoded)
    }

    /// Takes one more byte, and returns the character if that was its last.
    pub fn decode(self, state: &mut State, byte: u8) -> Result<Option<Wide>> {
        if self == Self::Bytes {
            let offset = if byte.is_ascii() { 0 } else { HIGH_BYTES };
            return Ok(Some(Wide::from(byte) + offset));
        }
        let State {
            bytes: [a, b, c],
            count,
        } = core::mem::take(state);
        let mut bytes = [a, b, c, 0];
        *bytes
            .get_mut(usize::from(count))
            .ok_or(Errno::BadCharacter)? = byte;
        match str::from_utf8(&bytes[..=count.into()]) {
            Ok(text) => Ok(text.chars().next().map(|character| character as Wide)),
            Err(error) if error.error_len().is_some() => Err(Errno::BadCharacter),
            Err(_) => {
                let [a, b, c, _] = bytes;
                (state.bytes, state.count) = ([a, b, c], count + 1);
                Ok(None)
            }
        }
    }

    /// Takes the character that `text` starts with. A byte that starts none stands for itself.
    pub fn take(self, text: &mut &[u8]) -> Option<Wide> {
        let mut state = State::INITIAL;
        for (index, &byte) in text.iter().enumerate() {
            match self.decode(&mut state, byte) {
                Ok(Some(wide)) => {
                    *text = &text[index + 1..];
                    return Some(wide);
                }
                Ok(None) => {}
                Err(_) => break,
            }
        }
        text.split_off_first()
            .map(|&byte| Wide::from(byte) + HIGH_BYTES)
    }
}

/// A wide format as UTF-8, so that the code for formats need know only bytes.
pub fn to_utf8(text: Text<Wide>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let room = bytes.try_reserve_exact(text.count() * char::MAX_LEN_UTF8);
    room.or(Err(Errno::NoMemory))?;
    for wide in text {
        bytes.extend_from_slice(&Encoding::Utf8.encode(wide)?);
    }
    Ok(bytes)
}

/// The way back: takes what such a format gave, in any pieces, and hands on its characters.
pub fn from_utf8(mut sink: impl FnMut(Wide) -> Result) -> impl FnMut(&[u8]) -> Result {
    let mut state = State::INITIAL;
    move |bytes| {
        for &byte in bytes {
            Encoding::Utf8
                .decode(&mut state, byte)?
                .map_or(Ok(()), &mut sink)?;
        }
        Ok(())
    }
}
