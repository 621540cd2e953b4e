//! The functions of a `long double` that can only be approximated.
//!
//! The x87 gives logarithms, powers of two and the arctangent, and the rest is built on those. Its
//! sine is not used, since QEMU computes that with a `double`.

use core::f64::consts;

use super::long_double::{LongDouble, x87};

/// Short enough that their products with small integers are exact. Together they make ln 2.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// The same for π/2.
const HALF_PI: [f64; 4] = [
    1.570_796_326_734_125_6,
    6.077_100_506_303_966e-11,
    2.022_266_248_711_166_5e-21,
    8.478_427_660_368_9e-32,
];
/// Two to this power, or its negative, is out of range.
const FAR_OUT: f64 = 20_000.0;

impl LongDouble {
    /// `self` less `count` times the sum of `parts`.
    fn less(self, count: Self, parts: &[f64]) -> Self {
        parts.iter().fold(self, |rest, &part| rest - count * part)
    }

    fn clamped(self) -> Self {
        if self.fabs() > FAR_OUT {
            Self::from(FAR_OUT).copysign(self)
        } else {
            self
        }
    }

    /// e^x - 1, for x within ln 2 of zero.
    fn small_expm1(self) -> Self {
        x87!("fldl2e; fmulp st(1), st; f2xm1", self)
    }

    /// (1 + `excess`) times two to the power of `twos`, as the exponential of `self`. That of an
    /// infinity is exact, and must raise no flag.
    fn exponential(self, excess: Self, twos: Self) -> Self {
        x87!(
            "fscale; fstp st(1)",
            excess + 1.0,
            if self.is_finite() { twos } else { self }
        )
    }

    pub fn exp2(self) -> Self {
        let twos = self.clamped().nearest();
        self.exponential(x87!("f2xm1", self.clamped() - twos), twos)
    }

    pub fn exp(self) -> Self {
        let twos = (self.clamped() * consts::LOG2_E).nearest();
        self.exponential(self.clamped().less(twos, &LN_2).small_expm1(), twos)
    }

    pub fn exp10(self) -> Self {
        Self::from(10.0).pow(self)
    }

    pub fn expm1(self) -> Self {
        if self.fabs() < 0.69 {
            self.small_expm1()
        } else {
            self.exp() - 1.0
        }
    }

    pub fn log(self) -> Self {
        x87!("fldln2; fxch; fyl2x", self)
    }

    pub fn log2(self) -> Self {
        x87!("fld1; fxch; fyl2x", self)
    }

    pub fn log10(self) -> Self {
        x87!("fldlg2; fxch; fyl2x", self)
    }

    pub fn log1p(self) -> Self {
        if self.fabs() < 0.29 {
            x87!("fldln2; fxch; fyl2xp1", self)
        } else {
            (self + 1.0).log()
        }
    }

    pub fn pow(self, y: Self) -> Self {
        let (is_whole, size) = (y.trunc() == y, self.fabs());
        if y == 0.0 || self == 1.0 || size == 1.0 && !y.is_finite() && !y.is_nan() {
            return Self::ONE;
        }
        if self < 0.0 && self.is_finite() && !is_whole {
            return f64::NAN.into();
        }
        let result = if is_whole && y.fabs() <= 64.0 {
            // By squaring, so that a power such as 10^19 is exact.
            let count = y.fabs().to_integer();
            let step = |power: Self, bit: u32| {
                power
                    * power
                    * if count >> bit & 1 == 1 {
                        size
                    } else {
                        Self::ONE
                    }
            };
            let power = (0..=count.ilog2()).rev().fold(Self::ONE, step);
            if y < 0.0 { Self::ONE / power } else { power }
        } else {
            (size.log2() * y).exp2()
        };
        let is_odd = is_whole && (y / 2.0).trunc() != y / 2.0;
        if is_odd {
            result.copysign(self)
        } else {
            result
        }
    }

    pub fn cbrt(self) -> Self {
        if self == 0.0 || !self.is_finite() {
            return self;
        }
        let guess = (self.fabs().log2() / 3.0).exp2().copysign(self);
        // One step of Newton's method.
        guess - (guess - self / (guess * guess)) / 3.0
    }

    pub fn hypot(self, other: Self) -> Self {
        let larger = self.fabs().fmax(other.fabs());
        if larger == f64::INFINITY {
            return larger;
        }
        // Scaled, so that the squares stay in range.
        let (_, exponent) = larger.frexp();
        let (x, y) = (self.scalbn(-exponent), other.scalbn(-exponent));
        (x * x + y * y).square_root().scalbn(exponent)
    }

    pub fn sincos(self) -> (Self, Self) {
        if self.fabs() > 2e9 || self.is_nan() {
            let (sine, cosine) = libm::sincos(self.into());
            return (sine.into(), cosine.into());
        }
        let quarters = (self * consts::FRAC_2_PI).nearest();
        let x = if quarters == 0.0 {
            self
        } else {
            self.less(quarters, &HALF_PI)
        };
        // Taylor's series, from its last term: each is the one before times -x² / (n (n + 1)).
        let series = |first: u32| {
            let terms = (0..11).rev().map(|index| first + 2 * index);
            terms.fold(Self::ONE, |sum, n| {
                Self::ONE - x * x * sum / f64::from(n * (n + 1))
            })
        };
        let (sine, cosine) = (x * series(2), series(1));
        match quarters.to_integer().rem_euclid(4) {
            0 => (sine, cosine),
            1 => (cosine, -sine),
            2 => (-sine, -cosine),
            _ => (-cosine, sine),
        }
    }

    pub fn sin(self) -> Self {
        self.sincos().0
    }

    pub fn cos(self) -> Self {
        self.sincos().1
    }

    pub fn tan(self) -> Self {
        let (sine, cosine) = self.sincos();
        sine / cosine
    }

    pub fn atan2(self, x: Self) -> Self {
        x87!("fpatan", x, self)
    }

    pub fn atan(self) -> Self {
        self.atan2(Self::ONE)
    }

    /// The other leg of a right triangle whose hypotenuse is one.
    fn other_leg(self) -> Self {
        ((Self::ONE - self) * (self + 1.0)).square_root()
    }

    pub fn asin(self) -> Self {
        self.atan2(self.other_leg())
    }

    pub fn acos(self) -> Self {
        self.other_leg().atan2(self)
    }

    pub fn sinh(self) -> Self {
        if self.fabs() > 30.0 {
            return self.cosh().copysign(self);
        }
        let grown = self.fabs().expm1();
        ((grown + grown / (grown + 1.0)) / 2.0).copysign(self)
    }

    pub fn cosh(self) -> Self {
        if self.fabs() > 11_000.0 {
            let root = (self.fabs() / 2.0).exp();
            return root / 2.0 * root;
        }
        let grown = self.fabs().exp();
        (grown + Self::ONE / grown) / 2.0
    }

    pub fn tanh(self) -> Self {
        let shrunk = (self.fabs() * -2.0).expm1();
        (shrunk / (shrunk + 2.0)).copysign(self)
    }

    pub fn asinh(self) -> Self {
        let x = self.fabs();
        let size = match x > 1e10 {
            true => x.log() + Self::from(2.0).log(),
            false => (x + x * x / (x.hypot(Self::ONE) + 1.0)).log1p(),
        };
        size.copysign(self)
    }

    pub fn acosh(self) -> Self {
        ((self - 1.0).square_root() * (self + 1.0).square_root()).asinh()
    }

    pub fn atanh(self) -> Self {
        let x = self.fabs();
        ((x * 2.0 / (Self::ONE - x)).log1p() / 2.0).copysign(self)
    }

    /// By Γ(x + 1) = x Γ(x), which gives it the range of a `long double`, and exact factorials.
    pub fn tgamma(mut self) -> Self {
        let mut product = Self::ONE;
        while self > 2.0 && self < 2000.0 {
            self = self - 1.0;
            product = product * self;
        }
        product * libm::tgamma(self.into())
    }

    pub fn lgamma(self) -> Self {
        libm::lgamma(self.into()).into()
    }

    pub fn erf(self) -> Self {
        libm::erf(self.into()).into()
    }

    pub fn erfc(self) -> Self {
        libm::erfc(self.into()).into()
    }
}
