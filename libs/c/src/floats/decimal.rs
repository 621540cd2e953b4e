//! A decimal number with as many digits as a float can need. It lives on the stack.
//!
//! A digit's place is the power of ten that it counts: 0 for the units, -1 for the tenths.

use core::cmp::Ordering;

use heapless::VecView;

use super::{Format, rounds_away};

const LIMB_DIGITS: i64 = 9;
const LIMB: u64 = 1_000_000_000;

pub struct Decimal<'stack> {
    /// Nine digits each, the lowest first. The last is never zero.
    limbs: &'stack mut VecView<u32>,
    /// The place of the lowest digit.
    pub power: i64,
}

impl Format {
    /// A number that is halfway between two floats has fewer digits than this.
    pub fn decisive_digits(self) -> usize {
        if self == Self::EXTENDED { 11_520 } else { 770 }
    }
}

impl Decimal<'_> {
    /// Gives `action` a zero, with room for the format's decisive digits times any of its powers
    /// of two.
    pub fn with<T>(format: Format, mut action: impl FnMut(&mut Decimal) -> T) -> T {
        // Apart, so that only a `long double` takes 10 KiB of the stack.
        #[inline(never)]
        fn with_room<const LIMBS: usize, T>(action: &mut dyn FnMut(&mut Decimal) -> T) -> T {
            action(&mut Decimal {
                limbs: &mut heapless::Vec::<u32, LIMBS>::new(),
                power: 0,
            })
        }
        match format {
            Format::EXTENDED => with_room::<2600, T>(&mut action),
            _ => with_room::<180, T>(&mut action),
        }
    }

    /// Makes the digits `digits * factor + addend`.
    pub fn multiply_add(&mut self, factor: u32, addend: u64) {
        let mut carry = addend;
        for limb in self.limbs.iter_mut() {
            carry += u64::from(*limb) * u64::from(factor);
            (*limb, carry) = ((carry % LIMB) as u32, carry / LIMB);
        }
        while carry > 0 {
            _ = self.limbs.push((carry % LIMB) as u32);
            carry /= LIMB;
        }
    }

    /// Multiplies by two to the power of `exponent`. To halve is to take five tenths.
    pub fn scale(&mut self, exponent: i32) {
        let (base, longest_step) = if exponent < 0 { (5u32, 13) } else { (2, 31) };
        let mut steps = exponent.unsigned_abs();
        while steps > 0 {
            let step = steps.min(longest_step);
            self.multiply_add(base.pow(step), 0);
            steps -= step;
        }
        self.power += i64::from(exponent.min(0));
    }

    /// The limb that holds a place, and what that place counts in it.
    fn locate(&self, place: i64) -> Option<(usize, u32)> {
        const UNITS: [u32; LIMB_DIGITS as usize] = [
            1,
            10,
            100,
            1000,
            10_000,
            100_000,
            1_000_000,
            10_000_000,
            100_000_000,
        ];
        let offset = usize::try_from(place - self.power).ok()?;
        Some((offset / UNITS.len(), UNITS[offset % UNITS.len()]))
    }

    pub fn digit(&self, place: i64) -> u8 {
        let digit = self
            .locate(place)
            .and_then(|(index, unit)| Some(self.limbs.get(index)? / unit % 10));
        digit.unwrap_or(0) as u8
    }

    /// The place of the first digit. Zero has none.
    pub fn highest(&self) -> Option<i64> {
        let (last, others) = self.limbs.split_last()?;
        Some(self.power + others.len() as i64 * LIMB_DIGITS + i64::from(last.checked_ilog10()?))
    }

    /// The place of the last digit that is not zero.
    pub fn lowest(&self) -> Option<i64> {
        let index = self.limbs.iter().position(|&limb| limb != 0)?;
        let (mut limb, mut place) = (self.limbs[index], self.power + index as i64 * LIMB_DIGITS);
        while limb % 10 == 0 {
            (limb, place) = (limb / 10, place + 1);
        }
        Some(place)
    }

    /// Leaves no digit below `place`.
    pub fn round(&mut self, is_negative: bool, place: i64) {
        let (Some(lowest), Some((mut index, unit))) = (self.lowest(), self.locate(place)) else {
            return;
        };
        if lowest >= place {
            return;
        }
        let further = if lowest < place - 1 {
            Ordering::Greater
        } else {
            Ordering::Equal
        };
        let rest = self.digit(place - 1).cmp(&5).then(further);
        let goes_up = rounds_away(is_negative, rest, self.digit(place) % 2 == 1);
        // One limb more, for a carry.
        _ = self.limbs.resize(self.limbs.len().max(index + 1) + 1, 0);
        self.limbs[..index].fill(0);
        self.limbs[index] = (self.limbs[index] / unit + u32::from(goes_up)) * unit;
        while self.limbs[index] == LIMB as u32 {
            self.limbs[index] = 0;
            index += 1;
            self.limbs[index] += 1;
        }
        while self.limbs.last() == Some(&0) {
            self.limbs.pop();
        }
    }

    /// A significand and a power of two that round to the same float as this does.
    pub fn scale_to_binary(&mut self, format: Format) -> (u128, i32) {
        const FAR_OUT: i32 = 20_000;
        let Some(highest) = self.highest() else {
            return (0, 0);
        };
        // A digit is worth 3.322 bits.
        let bits = highest * 3322 / 1000;
        if bits.abs() > i64::from(8 - format.least_exponent()) {
            return (1, FAR_OUT * bits.signum() as i32);
        }
        // That leaves some 80 bits before the point. The last of them notes if any come after it.
        let exponent = bits as i32 - 80;
        self.scale(-exponent);
        let places = (0..=self.highest().unwrap_or(0)).rev();
        let whole = places.fold(0, |whole, place| whole * 10 + u128::from(self.digit(place)));
        (whole | u128::from(self.lowest() < Some(0)), exponent)
    }
}
