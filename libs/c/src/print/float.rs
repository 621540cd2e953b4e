//! `%f`, `%e`, `%g` and `%a`, with exact digits.

use core::fmt::Write;

use super::output::{Options, Output};
use crate::errno::Result;
use crate::floats::{Decimal, Format, Magnitude, drop_bits};

/// How a finite number is shown.
struct Layout<'number> {
    /// The digit at an index, counted from the first that is shown.
    digit: &'number dyn Fn(usize) -> u8,
    before_point: usize,
    after_point: usize,
    exponent: Option<i64>,
}

struct Printer<'call, 'sink> {
    output: &'call mut Output<'sink>,
    options: Options,
    letter: u8,
    is_negative: bool,
}

impl Printer<'_, '_> {
    fn write(&mut self, layout: Layout) -> Result {
        let is_upper = self.letter.is_ascii_uppercase();
        let is_hexadecimal = self.letter.eq_ignore_ascii_case(&b'a');
        let (numerals, prefix): (_, &[u8]) = match (is_upper, is_hexadecimal) {
            (true, true) => (b"0123456789ABCDEF", b"0X"),
            (_, true) => (b"0123456789abcdef", b"0x"),
            _ => (b"0123456789abcdef", b""),
        };
        let mut suffix = heapless::String::<8>::new();
        _ = match layout.exponent {
            Some(exponent) if is_hexadecimal => write!(suffix, "p{exponent:+}"),
            Some(exponent) => write!(suffix, "e{exponent:+03}"),
            None => Ok(()),
        };
        if is_upper {
            suffix.make_ascii_uppercase();
        }
        let has_point = layout.after_point > 0 || self.options.is_alternate;
        let count = layout.before_point + layout.after_point;
        let length = count + usize::from(has_point) + suffix.len();
        let lead = [self.options.sign(self.is_negative), prefix];
        self.output
            .padded(&self.options, lead, length, &mut |output| {
                let numeral = |index| numerals[usize::from((layout.digit)(index))];
                output.write_each(0..layout.before_point, numeral)?;
                output.write(if has_point { b"." } else { b"" })?;
                output.write_each(layout.before_point..count, numeral)?;
                output.write(suffix.as_bytes())
            })
    }

    fn decimal(&mut self, number: &mut Decimal) -> Result {
        let precision = self.options.precision.unwrap_or(6) as i64;
        let letter = self.letter.to_ascii_lowercase();
        let exponent = |number: &Decimal| number.highest().unwrap_or(0);
        let last_place = |number: &Decimal| match letter {
            b'f' => -precision,
            b'e' => exponent(number) - precision,
            _ => exponent(number) - (precision - 1).max(0),
        };
        number.round(self.is_negative, last_place(number));
        // Rounding may have carried into a new first digit, so these come after it.
        let (exponent, mut last) = (exponent(number), last_place(number));
        let is_fixed = letter == b'f' || letter == b'g' && exponent >= -4 && last <= 0;
        let (first, units) = if is_fixed {
            (exponent.max(0), 0)
        } else {
            (exponent, exponent)
        };
        if letter == b'g' && !self.options.is_alternate {
            last = number.lowest().unwrap_or(units).min(units);
        }
        self.write(Layout {
            digit: &|index| number.digit(first - index as i64),
            before_point: (first - units + 1) as usize,
            after_point: (units - last) as usize,
            exponent: (!is_fixed).then_some(exponent),
        })
    }

    /// As glibc does, this shows the significand's bits as they lie, so 1.0L is `0x8p-3`.
    fn hexadecimal(&mut self, format: Format, significand: u64, exponent: i32) -> Result {
        let all = (format.precision as usize - 1) / 4;
        let needed = all.saturating_sub(significand.trailing_zeros() as usize / 4);
        let after_point = self.options.precision.unwrap_or(needed);
        let kept = after_point.min(all);
        let (mut bits, _) = drop_bits(
            self.is_negative,
            significand.into(),
            4 * (all - kept) as u32,
        );
        let mut exponent = if significand == 0 {
            0
        } else {
            i64::from(exponent) + 4 * all as i64
        };
        if bits >> (4 * kept) > 0xf {
            (bits, exponent) = (bits >> 4, exponent + 4);
        }
        self.write(Layout {
            digit: &|index| {
                kept.checked_sub(index)
                    .map_or(0, |after| (bits >> (4 * after)) as u8 & 0xf)
            },
            before_point: 1,
            after_point,
            exponent: Some(exponent),
        })
    }
}

pub fn write(
    output: &mut Output,
    mut options: Options,
    letter: u8,
    format: Format,
    bits: u128,
) -> Result {
    let (is_negative, magnitude) = format.unpack(bits);
    let Magnitude::Finite(significand, exponent) = magnitude else {
        let word = match (magnitude, letter.is_ascii_uppercase()) {
            (Magnitude::Infinite, false) => b"inf",
            (Magnitude::Infinite, true) => b"INF",
            (_, false) => b"nan",
            (_, true) => b"NAN",
        };
        options.pads_with_zeros = false;
        let lead = [options.sign(is_negative), b""];
        return output.padded(&options, lead, word.len(), &mut |output| output.write(word));
    };
    let mut printer = Printer {
        output,
        options,
        letter,
        is_negative,
    };
    if letter.eq_ignore_ascii_case(&b'a') {
        return printer.hexadecimal(format, significand, exponent);
    }
    Decimal::with(format, |number| {
        if significand != 0 {
            let zeros = significand.trailing_zeros();
            number.multiply_add(1, significand >> zeros);
            number.scale(exponent + zeros as i32);
        }
        printer.decimal(number)
    })
}
