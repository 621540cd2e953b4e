//! `iconv.h`, among Unicode's own encodings and the two that are its first characters.

use core::ffi::c_int;

use crate::errno::{Errno, OrErrno, Result};
use crate::pointers::{Buffer, Text, array};

#[derive(Clone, Copy)]
enum Charset {
    /// Each byte up to this one is the character of that number.
    Bytes(u8),
    Utf8,
    Utf16(Order),
    Utf32(Order),
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    LittleEndian,
    BigEndian,
}

/// By their names without hyphens.
const CHARSETS: [(&str, Charset); 11] = [
    ("UTF8", Charset::Utf8),
    ("UTF16LE", Charset::Utf16(Order::LittleEndian)),
    ("UTF16BE", Charset::Utf16(Order::BigEndian)),
    ("UTF32LE", Charset::Utf32(Order::LittleEndian)),
    ("UTF32BE", Charset::Utf32(Order::BigEndian)),
    ("WCHAR_T", Charset::Utf32(Order::LittleEndian)),
    ("ISO88591", Charset::Bytes(0xff)),
    ("LATIN1", Charset::Bytes(0xff)),
    ("ASCII", Charset::Bytes(0x7f)),
    ("USASCII", Charset::Bytes(0x7f)),
    ("ANSI_X3.41968", Charset::Bytes(0x7f)),
];

impl Order {
    /// Turns a little-endian number into one of this order, or back.
    fn apply<const SIZE: usize>(self, mut bytes: [u8; SIZE]) -> [u8; SIZE] {
        if self == Self::BigEndian {
            bytes.reverse();
        }
        bytes
    }
}

impl Charset {
    /// The character that `bytes` starts with. [`Errno::Invalid`] says that it is cut short.
    fn decode(self, bytes: &[u8]) -> Result<char> {
        let character = match self {
            Self::Bytes(last) => bytes
                .first()
                .filter(|&&byte| byte <= last)
                .map(|&byte| byte.into()),
            Self::Utf8 => {
                let start = &bytes[..bytes.len().min(char::MAX_LEN_UTF8)];
                if str::from_utf8(start)
                    .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
                {
                    return Err(Errno::Invalid);
                }
                start
                    .utf8_chunks()
                    .next()
                    .and_then(|chunk| chunk.valid().chars().next())
            }
            Self::Utf16(order) => {
                let units = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&unit| u16::from_le_bytes(order.apply(unit)));
                match char::decode_utf16(units).next().ok_or(Errno::Invalid)? {
                    Err(lone) if lone.unpaired_surrogate() < 0xDC00 && bytes.len() < 4 => {
                        return Err(Errno::Invalid);
                    }
                    character => character.ok(),
                }
            }
            Self::Utf32(order) => {
                let unit = *bytes.first_chunk().ok_or(Errno::Invalid)?;
                char::from_u32(u32::from_le_bytes(order.apply(unit)))
            }
        };
        character.ok_or(Errno::BadCharacter)
    }

    fn encode(self, character: char) -> Result<super::Encoded> {
        Ok(match self {
            Self::Bytes(last) if character > last.into() => return Err(Errno::BadCharacter),
            Self::Bytes(_) => [character as u8].into(),
            Self::Utf8 => character.encode_utf8(&mut [0; 4]).bytes().collect(),
            Self::Utf16(order) => {
                let to_bytes = |unit: &u16| order.apply(unit.to_le_bytes());
                character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .flat_map(to_bytes)
                    .collect()
            }
            Self::Utf32(order) => order.apply(u32::from(character).to_le_bytes()).into(),
        })
    }
}

/// An `iconv_t`. No conversion has a state, so it is only the places of two names in [`CHARSETS`].
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Conversion(usize);

impl Conversion {
    const NONE: Self = Self(usize::MAX);

    fn open(to: Text, from: Text) -> Option<Self> {
        let find = |name: Text| {
            let name = name
                .filter(|&byte| byte != b'-')
                .map(|byte| byte.to_ascii_uppercase());
            CHARSETS
                .iter()
                .position(|(known, _)| name.clone().eq(known.bytes()))
        };
        Some(Self(1 + find(to)? * CHARSETS.len() + find(from)?))
    }

    /// To, and from.
    fn charsets(self) -> Result<(Charset, Charset)> {
        let number = self.0.wrapping_sub(1);
        let to = CHARSETS
            .get(number / CHARSETS.len())
            .ok_or(Errno::BadFile)?;
        Ok((to.1, CHARSETS[number % CHARSETS.len()].1))
    }
}

export!(iconv_open, iconv, iconv_close);

extern "C" fn iconv_open(to: Text, from: Text) -> Conversion {
    Conversion::open(to, from)
        .ok_or(Errno::Invalid)
        .or_errno(Conversion::NONE)
}

unsafe extern "C" fn iconv(
    conversion: Conversion,
    input: Option<&mut *const u8>,
    input_left: Option<&mut usize>,
    output: Option<&mut Buffer>,
    output_left: Option<&mut usize>,
) -> isize {
    let converted = conversion.charsets().and_then(|(to, from)| {
        // No input asks for the initial state.
        let (Some(input), Some(input_left), Some(output), Some(output_left)) = (
            input.filter(|start| !start.is_null()),
            input_left,
            output,
            output_left,
        ) else {
            return Ok(0);
        };
        while *input_left > 0 {
            // SAFETY: the caller passes that many bytes.
            let character = from.decode(unsafe { array(*input, *input_left) })?;
            let (taken, bytes) = (from.encode(character)?.len(), to.encode(character)?);
            *output_left = output_left.checked_sub(bytes.len()).ok_or(Errno::TooBig)?;
            output.push(&bytes);
            (*input, *input_left) = (input.wrapping_add(taken), *input_left - taken);
        }
        Ok(0)
    });
    converted.or_errno(-1)
}

extern "C" fn iconv_close(conversion: Conversion) -> c_int {
    conversion.charsets().map(|_| 0).or_errno(-1)
}
