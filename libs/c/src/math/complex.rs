//! `complex.h`, from the `num-complex` crate. What it must approximate, it computes in `double`s.

use num_complex::Complex64;

use super::LongDouble;

/// A `float complex`, which is passed as one 64-bit register.
#[derive(Clone, Copy)]
#[repr(C)]
struct Single(u32, u32);

/// A `double complex`, as bits, so that it is passed in two integer registers.
#[derive(Clone, Copy)]
#[repr(C)]
struct Double(u64, u64);

/// A `long double complex`.
type Extended = [LongDouble; 2];

trait Precision {
    fn load(self) -> Complex64;
    fn store(z: Complex64) -> Self;
}

impl Precision for Single {
    fn load(self) -> Complex64 {
        Complex64::new(f32::from_bits(self.0).into(), f32::from_bits(self.1).into())
    }

    fn store(z: Complex64) -> Self {
        Self((z.re as f32).to_bits(), (z.im as f32).to_bits())
    }
}

impl Precision for Double {
    fn load(self) -> Complex64 {
        Complex64::new(f64::from_bits(self.0), f64::from_bits(self.1))
    }

    fn store(z: Complex64) -> Self {
        Self(z.re.to_bits(), z.im.to_bits())
    }
}

impl Precision for Extended {
    fn load(self) -> Complex64 {
        Complex64::new(self[0].into(), self[1].into())
    }

    fn store(z: Complex64) -> Self {
        [z.re.into(), z.im.into()]
    }
}

/// Exports a function of `long double complex`es. Those come on the stack, and the target puts its
/// result in place of the first. From there it goes to the x87's stack.
macro_rules! export_extended {
    ($name:expr, $target:path) => {
        assembly!(
            $name,
            [
                "push rbp; mov rbp, rsp; lea rdi, [rbp + 16]; call {}",
                "fld tbyte ptr [rbp + 32]; fld tbyte ptr [rbp + 16]; pop rbp; ret",
            ],
            $target
        );
    };
}

/// Defines the three precisions of each function of one number, or only the lesser two.
macro_rules! functions {
    ($($name:ident $(and $extended:ident)? = $function:expr;)+) => {$(
        mod $name {
            use super::*;

            export_floats!(concat!(stringify!($name), "f"), 1, function::<Single>);
            export_floats!(stringify!($name), 2, function::<Double>);

            extern "C" fn function<Z: Precision>(z: Z) -> Z {
                let function: fn(Complex64) -> Complex64 = $function;
                Z::store(function(z.load()))
            }

            $(
                export_extended!(stringify!($extended), $extended);

                extern "C" fn $extended(z: &mut Extended) {
                    let function: fn(Complex64) -> Complex64 = $function;
                    *z = Extended::store(function(z.load()));
                }
            )?
        }
    )+};
}

/// The inverse of `sin`, by Kahan's formulas. They keep their digits near zero and far from it, and
/// let the sign of a zero choose the side of a branch cut.
fn asin(z: Complex64) -> Complex64 {
    let (below, above) = (Complex64::new(1.0 - z.re, -z.im).sqrt(), (z + 1.0).sqrt());
    Complex64::new(
        libm::atan2(z.re, (below * above).re),
        libm::asinh((below.conj() * above).im),
    )
}

fn acos(z: Complex64) -> Complex64 {
    let (below, above) = (Complex64::new(1.0 - z.re, -z.im).sqrt(), (z + 1.0).sqrt());
    Complex64::new(
        2.0 * libm::atan2(below.re, above.re),
        libm::asinh((above.conj() * below).im),
    )
}

fn atanh(z: Complex64) -> Complex64 {
    let (x, y) = (z.re.abs(), z.im);
    let re = libm::log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y)) / 4.0;
    Complex64::new(
        re.copysign(z.re),
        libm::atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y) / 2.0,
    )
}

/// Far out it is ±1, where the crate's formula would divide two infinities.
fn tanh(z: Complex64) -> Complex64 {
    Complex64::new(z.re.clamp(-300.0, 300.0), z.im).tanh()
}

/// Gives a function's hyperbolic twin, or the circular twin of a hyperbolic one.
fn twin(function: fn(Complex64) -> Complex64, z: Complex64) -> Complex64 {
    let swapped = |z: Complex64| Complex64::new(z.im, z.re);
    swapped(function(swapped(z)))
}

// A real result is the first part of a complex one, in the same register.
functions! {
    creal = |z| z;
    cimag = |z| z.im.into();
    cabs = |z| z.norm().into();
    carg = |z| z.arg().into();
    conj = |z| z.conj();
    cproj = |z| match z.re.is_infinite() || z.im.is_infinite() {
        true => Complex64::new(f64::INFINITY, 0f64.copysign(z.im)),
        false => z,
    };
    csqrt and csqrtl = Complex64::sqrt;
    cexp and cexpl = Complex64::exp;
    clog and clogl = Complex64::ln;
    csin and csinl = Complex64::sin;
    ccos and ccosl = Complex64::cos;
    ctan and ctanl = |z| twin(tanh, z);
    csinh and csinhl = Complex64::sinh;
    ccosh and ccoshl = Complex64::cosh;
    ctanh and ctanhl = tanh;
    casin and casinl = asin;
    cacos and cacosl = acos;
    catan and catanl = |z| twin(atanh, z);
    casinh and casinhl = |z| twin(asin, z);
    cacosh and cacoshl = |z| {
        let angle = acos(z);
        Complex64::new(angle.im.abs(), angle.re.copysign(z.im))
    };
    catanh and catanhl = atanh;
}

export_floats!("cpowf", 2, cpow::<Single>);
export_floats!("cpow", 4, cpow::<Double>);
export_extended!("cpowl", cpowl);

extern "C" fn cpow<Z: Precision>(base: Z, exponent: Z) -> Z {
    Z::store(base.load().powc(exponent.load()))
}

extern "C" fn cpowl([base, exponent]: &mut [Extended; 2]) {
    *base = Extended::store(base.load().powc(exponent.load()));
}

assembly!("creall", ["fld tbyte ptr [rsp + 8]; ret"]);
assembly!("cimagl", ["fld tbyte ptr [rsp + 24]; ret"]);
export_long_doubles!("cabsl", 2 -> float, cabsl);
export_long_doubles!("cargl", 2 -> float, cargl);
export_extended!("conjl", conjl);
export_extended!("cprojl", cprojl);

extern "C" fn cabsl(re: LongDouble, im: LongDouble) -> LongDouble {
    re.hypot(im)
}

extern "C" fn cargl(re: LongDouble, im: LongDouble) -> LongDouble {
    im.atan2(re)
}

extern "C" fn conjl([_, im]: &mut Extended) {
    *im = -*im;
}

extern "C" fn cprojl([re, im]: &mut Extended) {
    if re.fabs() == f64::INFINITY || im.fabs() == f64::INFINITY {
        (*re, *im) = (f64::INFINITY.into(), LongDouble::from(0.0).copysign(*im));
    }
}

// What compilers call for `*` and `/`. Those of the other precisions are in `helpers.rs`.
export_extended!("__mulxc3", multiply);
export_extended!("__divxc3", divide);

extern "C" fn multiply(operands: &mut [Extended; 2]) {
    let [[a, b], [c, d]] = *operands;
    operands[0] = [a * c - b * d, a * d + b * c];
}

extern "C" fn divide(operands: &mut [Extended; 2]) {
    let [[a, b], [c, d]] = *operands;
    // Scaled by a power of two, so that the squares stay in range.
    let (_, exponent) = c.fabs().fmax(d.fabs()).frexp();
    let (c, d) = (c.scalbn(-exponent), d.scalbn(-exponent));
    let parts = [a * c + b * d, b * c - a * d];
    operands[0] = parts.map(|part| (part / (c * c + d * d)).scalbn(-exponent));
}
