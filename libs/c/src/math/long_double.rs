//! The x87's 80-bit float: its arithmetic, and the functions that have one right answer.
//!
//! The methods are named as `libm` names those of the other two precisions.

use core::cmp::Ordering;
use core::ffi::c_int;
use core::num::FpCategory;
use core::ops::{Add, Div, Mul, Neg, Sub};

use crate::floats::{Format, Magnitude};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct LongDouble {
    /// With its leading one.
    pub significand: u64,
    pub sign_and_exponent: u16,
}

const SIGN: u16 = 0x8000;
const BIAS: u16 = 16383;
const LEADING_ONE: u64 = 1 << 63;

/// Runs x87 code with `$x` on top of the stack and any `$y` below it. The code leaves one number.
macro_rules! x87 {
    ($code:expr, $x:expr) => {{
        let mut operand: LongDouble = $x;
        // SAFETY: it writes only the operand, and leaves the stack empty.
        unsafe {
            x86!(
                concat!("fld tbyte ptr [{0}];", $code, "; fstp tbyte ptr [{0}]"),
                &raw mut operand
            )
        };
        operand
    }};
    ($code:expr, $x:expr, $y:expr) => {{
        let mut operands: [LongDouble; 2] = [$x, $y];
        // SAFETY: as above.
        unsafe {
            x86!(
                concat!(
                    "fld tbyte ptr [{0} + 16]; fld tbyte ptr [{0}];",
                    $code,
                    "; fstp tbyte ptr [{0}]"
                ),
                &raw mut operands
            )
        };
        operands[0]
    }};
}

pub(super) use x87;

macro_rules! operators {
    ($($operator:ident $method:ident $instruction:literal),+) => {$(
        impl<T: Into<Self>> $operator<T> for LongDouble {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                x87!(concat!($instruction, " st, st(1); fstp st(1)"), self, other.into())
            }
        }
    )+};
}

operators!(Add add "fadd", Sub sub "fsub", Mul mul "fmul", Div div "fdiv");

impl Neg for LongDouble {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.sign_and_exponent ^= SIGN;
        self
    }
}

impl<T: Into<Self> + Copy> PartialOrd<T> for LongDouble {
    fn partial_cmp(&self, &other: &T) -> Option<Ordering> {
        Some(self.rank()?.cmp(&other.into().rank()?))
    }
}

impl<T: Into<Self> + Copy> PartialEq<T> for LongDouble {
    fn eq(&self, other: &T) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl From<f64> for LongDouble {
    fn from(double: f64) -> Self {
        let mut operand = Self::from_bits(double.to_bits().into());
        // SAFETY: it writes only the operand, and leaves the stack empty.
        unsafe {
            x86!(
                "fld qword ptr [{0}]; fstp tbyte ptr [{0}]",
                &raw mut operand
            )
        };
        operand
    }
}

impl From<f32> for LongDouble {
    fn from(single: f32) -> Self {
        f64::from(single).into()
    }
}

impl From<LongDouble> for f64 {
    fn from(long: LongDouble) -> Self {
        let mut operand = long;
        // SAFETY: it writes only the operand, and leaves the stack empty.
        unsafe {
            x86!(
                "fld tbyte ptr [{0}]; fstp qword ptr [{0}]",
                &raw mut operand
            )
        };
        Self::from_bits(operand.significand)
    }
}

impl LongDouble {
    pub const ONE: Self = Self {
        significand: LEADING_ONE,
        sign_and_exponent: BIAS,
    };

    pub fn from_bits(bits: u128) -> Self {
        Self {
            significand: bits as u64,
            sign_and_exponent: (bits >> 64) as u16,
        }
    }

    pub fn to_bits(self) -> u128 {
        u128::from(self.sign_and_exponent) << 64 | u128::from(self.significand)
    }

    fn magnitude(self) -> Magnitude {
        Format::EXTENDED.unpack(self.to_bits()).1
    }

    pub fn classify(self) -> FpCategory {
        match self.magnitude() {
            Magnitude::Finite(0, _) => FpCategory::Zero,
            Magnitude::Finite(..LEADING_ONE, _) => FpCategory::Subnormal,
            Magnitude::Finite(..) => FpCategory::Normal,
            Magnitude::Infinite => FpCategory::Infinite,
            Magnitude::NotANumber => FpCategory::Nan,
        }
    }

    pub fn is_nan(self) -> bool {
        self.classify() == FpCategory::Nan
    }

    pub fn is_finite(self) -> bool {
        matches!(self.magnitude(), Magnitude::Finite(..))
    }

    pub fn is_sign_negative(self) -> bool {
        self.sign_and_exponent & SIGN != 0
    }

    /// How many steps it is from zero, among all such floats in order. A NaN is not among them.
    fn rank(self) -> Option<i128> {
        let exponent = i128::from(self.sign_and_exponent & !SIGN);
        let steps = exponent << 63 | i128::from(self.significand & !LEADING_ONE);
        (!self.is_nan()).then_some(if self.is_sign_negative() {
            -steps
        } else {
            steps
        })
    }

    pub fn nextafter(self, toward: Self) -> Self {
        let (Some(from), Some(to)) = (self.rank(), toward.rank()) else {
            return self + toward;
        };
        let rank = from + (to - from).signum();
        let (steps, exponent) = (
            rank.unsigned_abs() as u64,
            (rank.unsigned_abs() >> 63) as u16,
        );
        let size = Self {
            significand: if exponent == 0 {
                steps
            } else {
                steps | LEADING_ONE
            },
            sign_and_exponent: exponent,
        };
        size.copysign(if from == 0 { toward } else { self })
    }

    pub fn fabs(mut self) -> Self {
        self.sign_and_exponent &= !SIGN;
        self
    }

    pub fn copysign(self, other: Self) -> Self {
        if other.is_sign_negative() {
            -self.fabs()
        } else {
            self.fabs()
        }
    }

    pub fn fmax(self, other: Self) -> Self {
        if self < other || self.is_nan() {
            other
        } else {
            self
        }
    }

    pub fn fmin(self, other: Self) -> Self {
        if self > other || self.is_nan() {
            other
        } else {
            self
        }
    }

    pub fn fdim(self, other: Self) -> Self {
        if self <= other {
            0.0.into()
        } else {
            self - other
        }
    }

    pub fn rint(self) -> Self {
        x87!("frndint", self)
    }

    pub fn trunc(mut self) -> Self {
        match (self.sign_and_exponent & !SIGN).checked_sub(BIAS) {
            None => return Self::from_bits(0).copysign(self),
            Some(whole_bits @ ..63) => self.significand &= !(u64::MAX >> (whole_bits + 1)),
            Some(_) => {}
        }
        self
    }

    pub fn floor(self) -> Self {
        if self.trunc() > self {
            self.trunc() - 1.0
        } else {
            self.trunc()
        }
    }

    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// The nearest whole number, whatever the rounding mode.
    pub fn nearest(self) -> Self {
        (self + Self::from(0.5).copysign(self)).trunc()
    }

    /// Rounded by the current mode. The least `i64` says that it does not fit.
    pub fn to_integer(mut self) -> i64 {
        // SAFETY: it writes only the operand, and leaves the stack empty.
        unsafe { x86!("fld tbyte ptr [{0}]; fistp qword ptr [{0}]", &raw mut self) };
        self.significand as i64
    }

    /// The fraction, and the whole part.
    pub fn modf(self) -> (Self, Self) {
        let fraction = match self.classify() {
            FpCategory::Infinite => 0.0.into(),
            _ => self - self.trunc(),
        };
        (fraction.copysign(self), self.trunc())
    }

    /// The x87 does part of the division at a time, and sets bit 10 of its status if more is left.
    pub fn fmod(self, divisor: Self) -> Self {
        x87!(
            "2: fprem; fnstsw [{0}]; test word ptr [{0}], 0x400; jnz 2b; fstp st(1)",
            self,
            divisor
        )
    }

    pub fn remainder(self, divisor: Self) -> Self {
        x87!(
            "2: fprem1; fnstsw [{0}]; test word ptr [{0}], 0x400; jnz 2b; fstp st(1)",
            self,
            divisor
        )
    }

    /// The remainder, and the quotient's sign and last three bits.
    pub fn remquo(self, divisor: Self) -> (Self, c_int) {
        let (part, size) = (self.fabs().fmod(divisor.fabs() * 8.0), divisor.fabs());
        let quotient = ((part - part.remainder(size)) / size)
            .nearest()
            .to_integer() as c_int;
        let is_negative = self.is_sign_negative() != divisor.is_sign_negative();
        (
            self.remainder(divisor),
            if is_negative { -quotient } else { quotient },
        )
    }

    pub fn square_root(self) -> Self {
        x87!("fsqrt", self)
    }

    pub fn scalbn(self, exponent: c_int) -> Self {
        x87!(
            "fscale; fstp st(1)",
            self,
            f64::from(exponent.clamp(-40_000, 40_000)).into()
        )
    }

    pub fn ilogb(self) -> c_int {
        match self.magnitude() {
            Magnitude::Finite(significand @ 1.., exponent) => {
                exponent + significand.ilog2() as c_int
            }
            Magnitude::Infinite => c_int::MAX,
            _ => c_int::MIN,
        }
    }

    pub fn frexp(self) -> (Self, c_int) {
        match self.ilogb() {
            c_int::MIN | c_int::MAX => (self, 0),
            exponent => (self.scalbn(-exponent - 1), exponent + 1),
        }
    }

    /// What the product and the sum lose to rounding is worked out exactly, and added last.
    pub fn fma(self, factor: Self, addend: Self) -> Self {
        let halves = |mut high: Self| {
            let whole = high;
            high.significand &= u64::MAX << 32;
            (high, whole - high)
        };
        let product = self * factor;
        let sum = product + addend;
        if !sum.is_finite() {
            return sum;
        }
        let ((a, b), (c, d)) = (halves(self), halves(factor));
        let product_error = a * c - product + a * d + b * c + b * d;
        let added = sum - product;
        let error = product - (sum - added) + (addend - added) + product_error;
        if error == 0.0 { sum } else { sum + error }
    }
}
