//! `fenv.h`. SSE and the x87 each have a rounding mode and flags, and this makes them act as one.
//! No exception ever traps.

use core::ffi::c_int;

pub const FE_INVALID: c_int = 0x01;
pub const FE_DIVBYZERO: c_int = 0x04;
pub const FE_OVERFLOW: c_int = 0x08;
pub const FE_UNDERFLOW: c_int = 0x10;
const FE_ALL_EXCEPT: c_int = 0x3d;

/// Where the x87's control word has the rounding mode. `fenv.h` numbers the modes that way.
const X87_ROUNDING: c_int = 0xc00;
/// MXCSR has it this much further up.
const ROUNDING_SHIFT: u32 = 3;

#[derive(Clone, Copy)]
pub enum Rounding {
    ToNearest,
    Downward,
    Upward,
    TowardZero,
}

impl Rounding {
    pub fn current() -> Self {
        match fegetround() {
            0 => Self::ToNearest,
            0x400 => Self::Downward,
            0x800 => Self::Upward,
            _ => Self::TowardZero,
        }
    }
}

/// An `fenv_t`: SSE's register MXCSR, with the flags that are raised in either unit.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Environment(c_int);

impl Environment {
    const DEFAULT: Self = Self(0x1f80);

    fn current() -> Self {
        let mut registers: [c_int; 2] = [0; _];
        // SAFETY: it writes only these.
        unsafe { x86!("stmxcsr [{0}]; fnstsw [{0} + 4]", &raw mut registers) };
        let [mxcsr, x87_status] = registers;
        Self(mxcsr | x87_status & FE_ALL_EXCEPT)
    }

    fn rounding(self) -> c_int {
        self.0 >> ROUNDING_SHIFT & X87_ROUNDING
    }

    fn install(self) {
        const X87_DEFAULT: c_int = 0x37f;
        let registers = [self.0, X87_DEFAULT | self.rounding()];
        // SAFETY: C has asked for the mode, and what Rust computes here is meant to follow it.
        unsafe {
            x86!(
                "ldmxcsr [{0}]; fnclex; fldcw [{0} + 4]",
                &raw const registers
            )
        };
    }
}

/// Gives the `changed` bits of MXCSR these values.
fn change(changed: c_int, values: c_int) -> c_int {
    Environment(Environment::current().0 & !changed | values & changed).install();
    0
}

/// Runs `action`, and leaves the flags as they were.
pub fn quietly<T>(action: impl FnOnce() -> T) -> T {
    let before = Environment::current();
    let result = core::hint::black_box(action());
    before.install();
    result
}

export!(
    feclearexcept,
    feraiseexcept,
    fetestexcept,
    fegetexceptflag,
    fesetexceptflag
);

extern "C" fn feclearexcept(exceptions: c_int) -> c_int {
    fesetexceptflag(&0, exceptions)
}

pub extern "C" fn feraiseexcept(exceptions: c_int) -> c_int {
    fesetexceptflag(&u16::MAX, exceptions)
}

extern "C" fn fetestexcept(exceptions: c_int) -> c_int {
    Environment::current().0 & exceptions & FE_ALL_EXCEPT
}

extern "C" fn fegetexceptflag(flags: &mut u16, exceptions: c_int) -> c_int {
    *flags = fetestexcept(exceptions) as u16;
    0
}

extern "C" fn fesetexceptflag(&flags: &u16, exceptions: c_int) -> c_int {
    change(exceptions & FE_ALL_EXCEPT, flags.into())
}

export!(
    fegetround,
    fesetround,
    fegetenv,
    fesetenv,
    feholdexcept,
    feupdateenv
);

extern "C" fn fegetround() -> c_int {
    Environment::current().rounding()
}

extern "C" fn fesetround(mode: c_int) -> c_int {
    if mode & !X87_ROUNDING != 0 {
        return 1;
    }
    change(X87_ROUNDING << ROUNDING_SHIFT, mode << ROUNDING_SHIFT)
}

extern "C" fn fegetenv(place: &mut Environment) -> c_int {
    *place = Environment::current();
    0
}

unsafe extern "C" fn fesetenv(environment: *const Environment) -> c_int {
    const FE_DFL_ENV: usize = usize::MAX;
    match environment.addr() {
        FE_DFL_ENV => Environment::DEFAULT.install(),
        // SAFETY: the caller passes one that it has saved.
        _ => unsafe { environment.read() }.install(),
    }
    0
}

extern "C" fn feholdexcept(place: &mut Environment) -> c_int {
    fegetenv(place);
    feclearexcept(FE_ALL_EXCEPT)
}

unsafe extern "C" fn feupdateenv(environment: *const Environment) -> c_int {
    let raised = fetestexcept(FE_ALL_EXCEPT);
    // SAFETY: the same contract.
    unsafe { fesetenv(environment) };
    feraiseexcept(raised)
}
