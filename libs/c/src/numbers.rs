//! Reading numbers from text, for `strtol`, `strtod` and `scanf`.
//!
//! A file gives back only one character, so nothing here looks further ahead. In "1e+x" that takes
//! "1e+", of which "1" is a number. `strtod` then ends after the "1", and `scanf` fails.

use core::ffi::c_int;

use crate::errno::{Errno, OrErrno};
use crate::floats::{Decimal, Format, Magnitude};
use crate::math::LongDouble;
use crate::pointers::{Text, Unit, Wide};
use crate::text::iswspace;

/// Bytes or wide characters, from a string or a file.
pub trait Input {
    fn peek(&mut self) -> Option<Wide>;
    fn advance(&mut self);

    fn is_space(&self, unit: Wide) -> bool {
        u8::try_from(unit).is_ok_and(|byte| crate::ctype::is_space(&byte))
    }
}

impl Input for Text {
    fn peek(&mut self) -> Option<Wide> {
        { *self }.next().map(Wide::from)
    }

    fn advance(&mut self) {
        self.next();
    }
}

impl Input for Text<Wide> {
    fn peek(&mut self) -> Option<Wide> {
        { *self }.next()
    }

    fn advance(&mut self) {
        self.next();
    }

    fn is_space(&self, unit: Wide) -> bool {
        iswspace(unit) != 0
    }
}

pub struct Reader<'input> {
    input: &'input mut dyn Input,
    limit: usize,
    /// The next character in lower case, or zero if it can be no part of a number.
    next: u8,
    pub taken: usize,
    /// How many of those make a whole number.
    pub valid: usize,
}

impl<'input> Reader<'input> {
    pub fn new(input: &'input mut dyn Input, limit: usize) -> Self {
        let mut reader = Self {
            input,
            limit,
            next: 0,
            taken: 0,
            valid: 0,
        };
        reader.look();
        reader
    }

    fn look(&mut self) {
        let next = if self.taken < self.limit {
            self.input.peek()
        } else {
            None
        };
        let byte = next.and_then(|unit| u8::try_from(unit).ok());
        self.next = byte.unwrap_or(0).to_ascii_lowercase();
    }

    fn advance(&mut self) {
        self.input.advance();
        self.taken += 1;
        self.look();
    }

    fn take(&mut self, wanted: u8) -> bool {
        let is_next = self.next == wanted;
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Takes as much of `word` as there is. A number may end with all of it.
    pub fn word(&mut self, word: &str) -> bool {
        let is_whole = word.bytes().all(|letter| self.take(letter));
        if is_whole {
            self.valid = self.taken;
        }
        is_whole
    }

    fn digit(&mut self, base: u32) -> Option<u32> {
        let digit = char::from(self.next).to_digit(base)?;
        self.advance();
        self.valid = self.taken;
        Some(digit)
    }

    fn is_negative(&mut self) -> bool {
        !self.take(b'+') && self.take(b'-')
    }

    fn digits(&mut self, base: u32) -> u128 {
        let mut size = 0;
        while let Some(digit) = self.digit(base) {
            size = Integer::TOO_LARGE.min(size * u128::from(base) + u128::from(digit));
        }
        size
    }

    /// With a `base` of zero, the prefix decides.
    pub fn integer(&mut self, base: u32) -> Integer {
        let is_negative = self.is_negative();
        let has_zero = self.word("0");
        let base = match base {
            0 | 16 if has_zero && self.take(b'x') => 16,
            0 if has_zero => 8,
            0 => 10,
            base => base,
        };
        let size = self.digits(base);
        Integer { is_negative, size }
    }

    /// Returns its bits.
    pub fn float(&mut self, format: Format) -> u128 {
        let is_negative = self.is_negative();
        let magnitude = match self.next {
            b'i' => {
                _ = self.word("inf") && self.word("inity");
                Magnitude::Infinite
            }
            b'n' => {
                if self.word("nan") && self.take(b'(') {
                    while self.next.is_ascii_alphanumeric() || self.next == b'_' {
                        self.advance();
                    }
                    self.word(")");
                }
                Magnitude::NotANumber
            }
            _ => {
                let (significand, exponent) = match self.word("0") && self.take(b'x') {
                    true => self.hexadecimal(),
                    false => Decimal::with(format, |number| self.decimal(number, format)),
                };
                let (magnitude, is_out_of_range) = format.round(is_negative, significand, exponent);
                if is_out_of_range {
                    Errno::Range.set();
                }
                magnitude
            }
        };
        if self.valid == 0 {
            0
        } else {
            format.pack(is_negative, magnitude)
        }
    }

    /// Reads digits around a point, and gives `keep` up to `most` of them, from the first that is
    /// not zero. One more stands for the rest, which can only break a tie. Returns the power of
    /// `base` by which they are off.
    fn significand(&mut self, base: u32, most: usize, keep: &mut dyn FnMut(u32)) -> i64 {
        let (mut kept, mut has_point, mut has_rest, mut power) = (0, false, false, 0);
        loop {
            if let Some(digit) = self.digit(base) {
                power -= i64::from(has_point);
                if kept == most {
                    has_rest |= digit != 0;
                    power += 1;
                } else if kept > 0 || digit != 0 {
                    keep(digit);
                    kept += 1;
                }
            } else if !has_point && self.next == b'.' {
                has_point = true;
                // "1." is a number, and "." is none.
                _ = if self.is_whole() {
                    self.word(".")
                } else {
                    self.take(b'.')
                };
            } else {
                if has_rest {
                    keep(1);
                }
                return power - i64::from(has_rest);
            }
        }
    }

    /// Whether all that has been taken is a number.
    pub fn is_whole(&self) -> bool {
        self.valid > 0 && self.valid == self.taken
    }

    fn exponent(&mut self, letter: u8) -> i64 {
        if !(self.is_whole() && self.take(letter)) {
            return 0;
        }
        let sign = if self.is_negative() { -1 } else { 1 };
        sign * self.digits(10).min(1 << 40) as i64
    }

    fn decimal(&mut self, number: &mut Decimal, format: Format) -> (u128, i32) {
        let keep = &mut |digit: u32| number.multiply_add(10, digit.into());
        number.power = self.significand(10, format.decisive_digits(), keep) + self.exponent(b'e');
        number.scale_to_binary(format)
    }

    fn hexadecimal(&mut self) -> (u128, i32) {
        let mut bits = 0;
        let power = self.significand(16, 24, &mut |digit| bits = bits << 4 | u128::from(digit));
        let exponent = 4 * power + self.exponent(b'p');
        (bits, exponent.clamp(-20_000, 20_000) as i32)
    }
}

pub struct Integer {
    is_negative: bool,
    size: u128,
}

impl Integer {
    const TOO_LARGE: u128 = 1 << 64;

    pub fn signed(self) -> i64 {
        let value = self.size as i128 * if self.is_negative { -1 } else { 1 };
        let limit = if self.is_negative { i64::MIN } else { i64::MAX };
        value.try_into().or(Err(Errno::Range)).or_errno(limit)
    }

    pub fn unsigned(self) -> u64 {
        let size = u64::try_from(self.size).or(Err(Errno::Range));
        let value = size.map(|size| {
            if self.is_negative {
                size.wrapping_neg()
            } else {
                size
            }
        });
        value.or_errno(u64::MAX)
    }
}

type End<'c, U> = Option<&'c mut Text<U>>;

/// Reads what follows any spaces, and sets `end` after it, or at the start if it is no number.
fn convert<U: Unit, T>(text: Text<U>, end: End<U>, read: impl FnOnce(&mut Reader) -> T) -> T
where
    Text<U>: Input,
{
    let spaces = text.take_while(|&unit| text.is_space(unit.into())).count();
    let mut rest = text.after(spaces);
    let mut reader = Reader::new(&mut rest, usize::MAX);
    let value = read(&mut reader);
    if let Some(end) = end {
        *end = text.after(if reader.valid == 0 {
            0
        } else {
            spaces + reader.valid
        });
    }
    value
}

fn checked(base: c_int) -> Option<u32> {
    let base = matches!(base, 0 | 2..=36).then_some(Some(base as u32));
    base.ok_or(Errno::Invalid).or_errno(None)
}

/// Defines the functions of one kind of string, and exports them under these names.
macro_rules! conversions {
    (
        $module:ident: $unit:ty, $($signed:ident)+, $($unsigned:ident)+,
        $single:literal $double:literal $extended:literal
    ) => {
        pub mod $module {
            use super::*;

            export!($($signed = signed,)+ $($unsigned = unsigned),+);
            export_floats!($single, 0, single);
            export_floats!($double, 0, double);
            export_long_doubles!($extended, 0 -> float, extended);

            pub extern "C" fn signed(text: Text<$unit>, end: End<$unit>, base: c_int) -> i64 {
                convert(text, end, |reader| {
                    checked(base).map_or(0, |base| reader.integer(base).signed())
                })
            }

            extern "C" fn unsigned(text: Text<$unit>, end: End<$unit>, base: c_int) -> u64 {
                convert(text, end, |reader| {
                    checked(base).map_or(0, |base| reader.integer(base).unsigned())
                })
            }

            extern "C" fn single(text: Text<$unit>, end: End<$unit>) -> f32 {
                f32::from_bits(convert(text, end, |reader| reader.float(Format::SINGLE)) as u32)
            }

            pub extern "C" fn double(text: Text<$unit>, end: End<$unit>) -> f64 {
                f64::from_bits(convert(text, end, |reader| reader.float(Format::DOUBLE)) as u64)
            }

            extern "C" fn extended(text: Text<$unit>, end: End<$unit>) -> LongDouble {
                LongDouble::from_bits(convert(text, end, |reader| reader.float(Format::EXTENDED)))
            }
        }
    };
}

conversions! {
    narrow: u8, strtol strtoll strtoimax, strtoul strtoull strtoumax, "strtof" "strtod" "strtold"
}
conversions! {
    wide: Wide, wcstol wcstoll wcstoimax, wcstoul wcstoull wcstoumax, "wcstof" "wcstod" "wcstold"
}

export!(atol, atoll = atol, atoi = atol);
export_floats!("atof", 0, atof);

extern "C" fn atol(text: Text) -> i64 {
    narrow::signed(text, None, 10)
}

extern "C" fn atof(text: Text) -> f64 {
    narrow::double(text, None)
}
