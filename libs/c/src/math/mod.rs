//! `math.h`: `float` and `double` from the `libm` crate, and `long double` on the x87.

mod arithmetic;
mod complex;
mod fenv;
mod helpers;
mod long_double;
mod transcendental;

use core::cmp::Ordering;
use core::ffi::c_int;
use core::num::FpCategory::{self, Infinite, Nan, Normal, Zero};

pub use fenv::Rounding;
pub use long_double::LongDouble;

use crate::errno::Errno;

/// What a function's result means, if it is infinite or zero though its arguments are finite.
#[derive(Clone, Copy, PartialEq)]
enum Range {
    /// An infinity is an overflow, and zero is a plain result.
    Plain,
    /// An infinity is exact, as that of `log(0)` is.
    HasPoles,
    /// Zero is an underflow, unless the first argument is zero.
    Exponential,
}

/// Sets `errno` and raises a flag, if the result tells of an error.
#[cold]
fn report(range: Range, result: FpCategory, arguments: &[FpCategory]) {
    let are_finite = !arguments
        .iter()
        .any(|argument| matches!(argument, Nan | Infinite));
    let is_at_zero = arguments.first() == Some(&Zero);
    let (error, flag) = match result {
        Nan if !arguments.contains(&Nan) => (Errno::Domain, fenv::FE_INVALID),
        _ if !are_finite => return,
        Infinite if range == Range::HasPoles || is_at_zero => (Errno::Range, fenv::FE_DIVBYZERO),
        Infinite => (Errno::Range, fenv::FE_OVERFLOW),
        Zero if range == Range::Exponential && !is_at_zero => (Errno::Range, fenv::FE_UNDERFLOW),
        _ => return,
    };
    error.set();
    fenv::feraiseexcept(flag);
}

macro_rules! checked {
    ($range:ident, $result:expr, $($argument:ident),+) => {{
        let result = $result;
        if result.classify() != Normal {
            report(Range::$range, result.classify(), &[$($argument.classify()),+]);
        }
        result
    }};
}

/// Defines and exports the three precisions of each function, whose first `$floats` arguments are
/// floats. In each, `Float` is its type, and `Math` has the functions of that type.
macro_rules! functions {
    ($($floats:tt fn $name:ident $arguments:tt -> $result:tt $body:block)+) => {$(
        mod $name {
            functions!(@one single, f32, libm::Libm<f32>, $arguments $result $body);
            functions!(@one double, f64, libm::Libm<f64>, $arguments $result $body);
            functions!(@one extended, LongDouble, LongDouble, $arguments $result $body);

            export_floats!(concat!(stringify!($name), "f"), $floats, single::function);
            export_floats!(stringify!($name), $floats, double::function);
            functions!(@extended $name $floats $result);
        }
    )+};
    (@one $module:ident, $float:ty, $math:ty, $arguments:tt $result:tt $body:block) => {
        #[allow(unused, reason = "no function needs all of these names")]
        pub mod $module {
            use crate::math::*;

            type Float = $float;
            type Math = $math;

            pub extern "C" fn function $arguments -> $result $body
        }
    };
    (@extended $name:ident $floats:tt Float) => {
        export_long_doubles!(concat!(stringify!($name), "l"), $floats -> float, extended::function);
    };
    (@extended $name:ident $floats:tt $other:tt) => {
        export_long_doubles!(concat!(stringify!($name), "l"), $floats -> integer, extended::function);
    };
}

/// Functions that `Math` has under the same name.
macro_rules! plain {
    (1, $range:ident: $($name:ident)+) => {
        functions! { $(1 fn $name(x: Float) -> Float { checked!($range, Math::$name(x), x) })+ }
    };
    (2, $range:ident: $($name:ident)+) => {
        functions! {$(
            2 fn $name(x: Float, y: Float) -> Float { checked!($range, Math::$name(x, y), x, y) }
        )+}
    };
    (1: $($name:ident)+) => {
        functions! { $(1 fn $name(x: Float) -> Float { Math::$name(x) })+ }
    };
    (2: $($name:ident)+) => {
        functions! { $(2 fn $name(x: Float, y: Float) -> Float { Math::$name(x, y) })+ }
    };
}

plain!(1: fabs floor ceil trunc rint atan tanh asinh cbrt erf);
plain!(2: atan2 copysign fmax fmin);
plain!(1, Plain: sin cos tan asin acos sinh cosh acosh expm1);
plain!(2, Plain: hypot fmod remainder fdim nextafter);
plain!(1, HasPoles: log log2 log10 log1p atanh lgamma);
plain!(1, Exponential: exp exp2 exp10 erfc tgamma);
plain!(2, Exponential: pow);

/// What `libm` does in software, and the processor has an instruction for.
trait Instructions: Sized {
    fn square_root(self) -> Self;
    /// Rounded by the current mode. The least `i64` says that it does not fit.
    fn to_integer(self) -> i64;
}

macro_rules! instructions {
    ($float:ty, $suffix:literal, $operand:literal) => {
        impl Instructions for $float {
            fn square_root(mut self) -> Self {
                // SAFETY: it writes only the operand, and `xmm0`, which Rust's target never uses.
                unsafe {
                    x86!(
                        concat!(
                            "sqrt",
                            $suffix,
                            " xmm0, [{0}]; mov",
                            $suffix,
                            " [{0}], xmm0"
                        ),
                        &raw mut self
                    )
                };
                self
            }

            fn to_integer(self) -> i64 {
                let mut operand = u64::from(self.to_bits());
                // SAFETY: it writes only the operand.
                unsafe {
                    x86!(
                        concat!("fld ", $operand, " ptr [{0}]; fistp qword ptr [{0}]"),
                        &raw mut operand
                    )
                };
                operand as i64
            }
        }
    };
}

instructions!(f32, "ss", "dword");
instructions!(f64, "sd", "qword");

/// Halves go away from zero. The result of `libm`'s own `round` depends on the rounding mode.
macro_rules! rounded {
    ($x:expr) => {{
        let (fraction, whole) = Math::modf($x);
        whole + Math::trunc(fraction + fraction)
    }};
}

functions! {
    1 fn sqrt(x: Float) -> Float { checked!(Plain, x.square_root(), x) }
    1 fn nearbyint(x: Float) -> Float { fenv::quietly(|| Math::rint(core::hint::black_box(x))) }
    3 fn fma(x: Float, y: Float, z: Float) -> Float { checked!(Plain, Math::fma(x, y, z), x, y, z) }
    1 fn ldexp(x: Float, exponent: c_int) -> Float {
        checked!(Exponential, Math::scalbn(x, exponent), x)
    }
    1 fn scalbn(x: Float, exponent: c_int) -> Float {
        checked!(Exponential, Math::scalbn(x, exponent), x)
    }
    1 fn scalbln(x: Float, exponent: i64) -> Float {
        let exponent = exponent.clamp(c_int::MIN.into(), c_int::MAX.into()) as c_int;
        checked!(Exponential, Math::scalbn(x, exponent), x)
    }
    1 fn ilogb(x: Float) -> c_int { Math::ilogb(x) }
    1 fn logb(x: Float) -> Float {
        match x.classify() {
            Zero => checked!(HasPoles, Float::from(f32::NEG_INFINITY), x),
            Nan | Infinite => Math::fabs(x),
            _ => Float::from(Math::ilogb(x) as f32),
        }
    }
    1 fn round(x: Float) -> Float { rounded!(x) }
    1 fn lround(x: Float) -> i64 { rounded!(x).to_integer() }
    1 fn llround(x: Float) -> i64 { rounded!(x).to_integer() }
    1 fn lrint(x: Float) -> i64 { x.to_integer() }
    1 fn llrint(x: Float) -> i64 { x.to_integer() }
    1 fn frexp(x: Float, exponent: &mut c_int) -> Float {
        let fraction;
        (fraction, *exponent) = Math::frexp(x);
        fraction
    }
    1 fn modf(x: Float, whole: &mut Float) -> Float {
        let fraction;
        (fraction, *whole) = Math::modf(x);
        fraction
    }
    2 fn remquo(x: Float, y: Float, quotient: &mut c_int) -> Float {
        let remainder;
        (remainder, *quotient) = Math::remquo(x, y);
        remainder
    }
    // Compilers make this of a `sin` and a `cos`.
    1 fn sincos(x: Float, sine: &mut Float, cosine: &mut Float) -> () {
        (*sine, *cosine) = Math::sincos(x);
    }
    0 fn nan(_tag: *const u8) -> Float { Math::fabs(Float::from(f32::NAN)) }
    1 fn roundeven(x: Float) -> Float {
        let (away, half) = (rounded!(x), Float::from(0.5f32));
        let is_tie = Math::fabs(away - x) == half;
        if is_tie { rounded!(x * half) / half } else { away }
    }
}

export_long_doubles!("nexttowardl", 2 -> float, nextafter::extended::function);

/// `nexttoward` takes a float in a register, and then a `long double` on the stack.
macro_rules! nexttoward {
    ($name:ident, $module:ident, $float:ty) => {
        assembly!(
            stringify!($name),
            [
                "push rbp; mov rbp, rsp; movq rdi, xmm0; lea rsi, [rbp + 16]",
                "call {}; movq xmm0, rax; pop rbp; ret"
            ],
            $name
        );

        extern "C" fn $name(x: $float, toward: &LongDouble) -> $float {
            let goal = match LongDouble::from(x).partial_cmp(toward) {
                None => <$float>::NAN,
                Some(Ordering::Less) => <$float>::INFINITY,
                Some(Ordering::Greater) => <$float>::NEG_INFINITY,
                Some(Ordering::Equal) => f64::from(*toward) as $float,
            };
            nextafter::$module::function(x, goal)
        }
    };
}

nexttoward!(nexttowardf, single, f32);
nexttoward!(nexttoward, double, f64);
