//! Floats as exact integers, for going to and from text.
//!
//! Rust's own conversions would not do: they know no 80-bit float and only one way to round.

mod decimal;

use core::cmp::Ordering;

pub use decimal::Decimal;

use crate::math::Rounding;

/// How a type of float lays out its bits.
#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    /// The bits of its significand, with the leading one.
    pub precision: u32,
    exponent_bits: u32,
}

/// A float without its sign.
#[derive(Clone, Copy)]
pub enum Magnitude {
    /// A significand, and the power of two that it is multiplied by.
    Finite(u64, i32),
    Infinite,
    NotANumber,
}

impl Format {
    pub const SINGLE: Self = Self::new(24, 8);
    pub const DOUBLE: Self = Self::new(53, 11);
    pub const EXTENDED: Self = Self::new(64, 15);

    const fn new(precision: u32, exponent_bits: u32) -> Self {
        Self {
            precision,
            exponent_bits,
        }
    }

    /// Only the x87 stores the leading one.
    fn significand_bits(self) -> u32 {
        self.precision - u32::from(self != Self::EXTENDED)
    }

    fn leading_one(self) -> u64 {
        1 << (self.precision - 1)
    }

    /// The exponent field of infinities and NaNs.
    fn not_finite(self) -> i32 {
        (1 << self.exponent_bits) - 1
    }

    /// The smallest float is two to this power.
    pub fn least_exponent(self) -> i32 {
        2 - self.not_finite() / 2 - self.precision as i32
    }

    pub fn size(self) -> usize {
        (1 + self.exponent_bits + self.significand_bits()) as usize / 8
    }

    /// Whether it is negative, and its magnitude.
    pub fn unpack(self, bits: u128) -> (bool, Magnitude) {
        let top = (bits >> self.significand_bits()) as i32;
        let fraction = bits as u64 & (self.leading_one() - 1);
        let magnitude = match top & self.not_finite() {
            0 => Magnitude::Finite(fraction, self.least_exponent()),
            field if field < self.not_finite() => Magnitude::Finite(
                fraction | self.leading_one(),
                self.least_exponent() + field - 1,
            ),
            _ if fraction == 0 => Magnitude::Infinite,
            _ => Magnitude::NotANumber,
        };
        (top > self.not_finite(), magnitude)
    }

    /// A finite magnitude must be one that this format has, as [`Self::round`] gives.
    pub fn pack(self, is_negative: bool, magnitude: Magnitude) -> u128 {
        let one = self.leading_one();
        let (significand, field) = match magnitude {
            Magnitude::Finite(subnormal, _) if subnormal < one => (subnormal, 0),
            Magnitude::Finite(normal, exponent) => (normal, exponent - self.least_exponent() + 1),
            Magnitude::Infinite => (one, self.not_finite()),
            Magnitude::NotANumber => (one | one >> 1, self.not_finite()),
        };
        let top = u128::from(is_negative) << self.exponent_bits | field as u128;
        let width = self.significand_bits();
        top << width | u128::from(significand) & ((1 << width) - 1)
    }

    /// Rounds `significand`, which is below 2^126, times two to the power of `exponent`. Also tells
    /// whether that overflowed or underflowed.
    pub fn round(self, is_negative: bool, significand: u128, exponent: i32) -> (Magnitude, bool) {
        let excess = (u128::BITS - significand.leading_zeros()) as i32 - self.precision as i32;
        let mut rounded_exponent = (exponent + excess).max(self.least_exponent());
        let (mut rounded, is_inexact) = match rounded_exponent - exponent {
            lack @ ..=0 => (significand << -lack, false),
            excess => drop_bits(is_negative, significand, excess as u32),
        };
        if rounded >> self.precision != 0 {
            (rounded, rounded_exponent) = (rounded >> 1, rounded_exponent + 1);
        }
        let greatest_exponent = self.least_exponent() + self.not_finite() - 2;
        if rounded == 0 || rounded_exponent <= greatest_exponent {
            let is_tiny = (rounded as u64) < self.leading_one();
            (
                Magnitude::Finite(rounded as u64, rounded_exponent),
                is_tiny && is_inexact,
            )
        } else if rounds_away(is_negative, Ordering::Greater, false) {
            (Magnitude::Infinite, true)
        } else {
            (
                Magnitude::Finite(u64::MAX >> (64 - self.precision), greatest_exponent),
                true,
            )
        }
    }
}

/// Whether a number that cannot be kept exactly goes away from zero. `rest` compares what is lost
/// with half of the last place that is kept.
fn rounds_away(is_negative: bool, rest: Ordering, is_odd: bool) -> bool {
    match Rounding::current() {
        Rounding::ToNearest => rest.is_gt() || rest.is_eq() && is_odd,
        Rounding::Downward => is_negative,
        Rounding::Upward => !is_negative,
        Rounding::TowardZero => false,
    }
}

/// Shifts `bits`, which are below 2^126, right with rounding. Also tells whether any one was lost.
pub fn drop_bits(is_negative: bool, bits: u128, count: u32) -> (u128, bool) {
    let count = count.min(127);
    let (kept, rest) = (bits >> count, bits & ((1 << count) - 1));
    let goes_up =
        rest != 0 && rounds_away(is_negative, (2 * rest).cmp(&(1 << count)), kept & 1 == 1);
    (kept + u128::from(goes_up), rest != 0)
}
