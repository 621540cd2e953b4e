//! Reads a format, and writes all its conversions but those of floats.

use core::ffi::c_int;

use super::float;
use super::output::{Options, Output, Sink};
use crate::errno::{self, Errno, Result};
use crate::floats::Format;
use crate::pointers::{Text, Wide};
use crate::text::{Encoding, State};
use crate::varargs::{Size, VaList, is_float, take, take_number, take_position};

struct Arguments<'call> {
    format: &'call [u8],
    first: VaList,
    next: VaList,
}

impl Arguments<'_> {
    /// The list, at the argument that `2$` or the like has named, or else at the next.
    fn at(&mut self, position: Option<usize>) -> &mut VaList {
        if let Some(position) = position {
            self.next = self.first.clone();
            (1..position).for_each(|earlier| self.skip(earlier));
        }
        &mut self.next
    }

    /// Where the next argument lies depends on the type of this one, which only the format knows.
    fn skip(&mut self, position: usize) {
        let mut conversions = self.format.split(|&byte| byte == b'%').skip(1);
        let float = conversions.find_map(|mut rest| {
            take_position(&mut rest).filter(|&named| named == position)?;
            rest = &rest[rest.iter().position(u8::is_ascii_alphabetic)?..];
            Some(Size::parse(&mut rest)).filter(|_| rest.first().copied().is_some_and(is_float))
        });
        match float {
            Some(Size::LongDouble) => _ = self.next.long_double(),
            Some(_) => _ = self.next.double(),
            None => _ = self.next.integer(),
        }
    }
}

fn take_options(format: &mut &[u8], arguments: &mut Arguments) -> Options {
    let mut options = Options::default();
    loop {
        match format.first() {
            Some(b'-') => options.is_left = true,
            Some(b'0') => options.pads_with_zeros = true,
            Some(b'#') => options.is_alternate = true,
            Some(b'+') => options.plus = b"+",
            Some(b' ') if options.plus.is_empty() => options.plus = b" ",
            // The "C" locale groups no thousands.
            Some(b' ' | b'\'') => {}
            _ => break,
        }
        format.split_off_first();
    }
    let mut number = |format: &mut &[u8]| match take(format, b'*') {
        true => arguments.at(take_position(format)).integer() as c_int as isize,
        false => take_number(format) as isize,
    };
    let width = number(format);
    options.is_left |= width < 0;
    options.width = width.unsigned_abs();
    if take(format, b'.') {
        options.precision = number(format).try_into().ok();
    }
    options
}

/// A string argument, read as wide characters.
#[derive(Clone, Copy)]
enum Characters {
    Multibyte(Text),
    Wide(Text<Wide>),
    One(Option<Wide>),
}

impl Characters {
    fn next(&mut self) -> Result<Option<Wide>> {
        match self {
            Self::Wide(text) => Ok(text.next()),
            Self::One(character) => Ok(character.take()),
            Self::Multibyte(text) => {
                let mut state = State::default();
                loop {
                    let byte = text.next().unwrap_or(0);
                    if let Some(wide) = Encoding::current().decode(&mut state, byte)? {
                        return Ok(Some(wide).filter(|&wide| wide != 0));
                    }
                }
            }
        }
    }
}

impl Output<'_> {
    fn bytes(&mut self, mut options: Options, body: &[u8]) -> Result {
        options.pads_with_zeros = false;
        self.padded(&options, [b""; 2], body.len(), &mut |output| {
            output.write(body)
        })
    }

    /// Writes as many whole characters as fit in `limit`.
    fn characters(&mut self, mut options: Options, text: Characters, limit: usize) -> Result {
        let encoding = if self.is_wide {
            Encoding::Utf8
        } else {
            Encoding::current()
        };
        let visit = |output: &mut Self, writes: bool| {
            let (mut text, mut length) = (text, 0);
            while length < limit
                && let Some(wide) = text.next()?
            {
                let bytes = encoding.encode(wide)?;
                if length + output.measure(&bytes) > limit {
                    break;
                }
                length += output.measure(&bytes);
                output.write(if writes { &bytes } else { b"" })?;
            }
            Ok(length)
        };
        options.pads_with_zeros = false;
        let length = visit(self, false)?;
        self.padded(&options, [b""; 2], length, &mut |output| {
            visit(output, true).map(drop)
        })
    }

    fn character(&mut self, options: Options, size: Size, value: Wide) -> Result {
        let wide = match size {
            Size::Long => Some(value),
            _ if self.is_wide => Encoding::current().decode(&mut State::default(), value as u8)?,
            _ => return self.bytes(options, &[value as u8]),
        };
        let wide = wide.ok_or(Errno::BadCharacter)?;
        self.characters(options, Characters::One(Some(wide)), usize::MAX)
    }

    /// # Safety
    /// `start` is null, or a string of that size of character.
    unsafe fn string(&mut self, options: Options, size: Size, start: *const u8) -> Result {
        let limit = options.precision.unwrap_or(usize::MAX);
        if start.is_null() {
            return self.bytes(options, Text::of(c"(null)").prefix(limit));
        }
        // SAFETY: the caller's promise. Only one of these is read.
        let (narrow, wide) = unsafe { (Text::new(start), Text::new(start.cast())) };
        match size {
            Size::Long => self.characters(options, Characters::Wide(wide), limit),
            _ if self.is_wide => self.characters(options, Characters::Multibyte(narrow), limit),
            _ => self.bytes(options, narrow.prefix(limit)),
        }
    }

    fn integer(&mut self, mut options: Options, letter: u8, sign: &[u8], size: u64) -> Result {
        let (base, prefix): (u64, &[u8]) = match letter {
            b'o' => (8, b""),
            b'x' => (16, b"0x"),
            b'X' => (16, b"0X"),
            b'b' => (2, b"0b"),
            b'B' => (2, b"0B"),
            _ => (10, b""),
        };
        let numerals = if letter == b'X' {
            b"0123456789ABCDEF"
        } else {
            b"0123456789abcdef"
        };
        let (mut digits, mut start, mut rest) = ([0; 64], 64, size);
        while rest > 0 {
            start -= 1;
            digits[start] = numerals[(rest % base) as usize];
            rest /= base;
        }
        let body = &digits[start..];
        let zeros = options.precision.unwrap_or(1).saturating_sub(body.len());
        let zeros = zeros.max((options.is_alternate && base == 8).into());
        let prefix = if options.is_alternate && size != 0 {
            prefix
        } else {
            b""
        };
        options.pads_with_zeros &= options.precision.is_none();
        self.padded(
            &options,
            [sign, prefix],
            zeros + body.len(),
            &mut |output| {
                output.repeat(b'0', zeros)?;
                output.write(body)
            },
        )
    }

    fn convert(&mut self, format: &mut &[u8], arguments: &mut Arguments) -> Result {
        let (written, position) = (*format, take_position(format));
        let (mut options, size) = (take_options(format, arguments), Size::parse(format));
        let (size, letter) = size.with_letter(*format.split_off_first().ok_or(Errno::Invalid)?);
        let (arguments, excess) = (arguments.at(position), 64 - 8 * size.bytes());
        match letter {
            b'%' => self.write(b"%"),
            b'c' => self.character(options, size, arguments.integer() as Wide),
            // SAFETY: the format says that it is a string.
            b's' => unsafe { self.string(options, size, arguments.pointer()) },
            b'd' | b'i' => {
                let value = (arguments.integer() as i64) << excess >> excess;
                let sign = options.sign(value < 0);
                self.integer(options, b'd', sign, value.unsigned_abs())
            }
            b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => self.integer(
                options,
                letter,
                b"",
                arguments.integer() << excess >> excess,
            ),
            b'p' => match arguments.integer() {
                0 => self.bytes(options, b"(nil)"),
                address => {
                    options.is_alternate = true;
                    self.integer(options, b'x', b"", address)
                }
            },
            b'n' => {
                let (place, bytes) = (arguments.pointer::<u8>(), self.length.to_le_bytes());
                // SAFETY: the format says that it points at an integer of that size.
                unsafe { place.copy_from(bytes.as_ptr(), size.bytes()) };
                Ok(())
            }
            _ if is_float(letter) => {
                let (format, bits) = match size {
                    Size::LongDouble => (Format::EXTENDED, arguments.long_double().to_bits()),
                    _ => (Format::DOUBLE, arguments.double().to_bits().into()),
                };
                float::write(self, options, letter, format, bits)
            }
            b'm' => self.bytes(options, errno::strerror(errno::current()).bytes()),
            // No conversion was meant, as in "100%!".
            _ => {
                self.write(b"%")?;
                self.write(&written[..written.len() - format.len()])
            }
        }
    }
}

/// Gives the text to `sink` piece by piece, and returns its length. If it `is_wide`, both are
/// UTF-8, and the length is in characters.
pub fn format(mut format: &[u8], is_wide: bool, arguments: &VaList, sink: Sink) -> Result<usize> {
    let mut output = Output {
        sink,
        is_wide,
        length: 0,
    };
    let mut arguments = Arguments {
        format,
        first: arguments.clone(),
        next: arguments.clone(),
    };
    while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
        output.write(&format[..percent])?;
        format = &format[percent + 1..];
        output.convert(&mut format, &mut arguments)?;
    }
    output.write(format)?;
    Ok(output.length)
}
