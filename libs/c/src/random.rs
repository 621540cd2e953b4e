//! `rand`, `random` and the `rand48` family.

use core::ffi::c_int;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use spin::mutex::SpinMutex;

use crate::errno::{Errno, OrErrno};

/// A place in one of `random`'s sequences. It fits the smallest state that `initstate` is given.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Position {
    seed: u32,
    steps: u32,
}

struct Generator {
    position: Position,
    /// Made from the position when it is first needed.
    numbers: Option<Pcg32>,
}

static GENERATOR: SpinMutex<Generator> = SpinMutex::new(Generator::seeded(1));

impl Generator {
    const fn seeded(seed: u32) -> Self {
        Self::at(Position { seed, steps: 0 })
    }

    const fn at(position: Position) -> Self {
        Self {
            position,
            numbers: None,
        }
    }

    fn next(&mut self) -> u32 {
        let Position { seed, steps } = self.position;
        self.position.steps = steps.wrapping_add(1);
        let numbers = self.numbers.get_or_insert_with(|| {
            let mut numbers = Pcg32::seed_from_u64(seed.into());
            numbers.advance(steps.into());
            numbers
        });
        numbers.next_u32() >> 1
    }
}

export!(
    rand,
    srand,
    random = rand,
    srandom = srand,
    rand_r,
    initstate,
    setstate
);

/// It returns a `long`, which reads as an `int` too.
extern "C" fn rand() -> i64 {
    GENERATOR.lock().next().into()
}

extern "C" fn srand(seed: u32) {
    *GENERATOR.lock() = Generator::seeded(seed);
}

extern "C" fn rand_r(seed: &mut u32) -> c_int {
    // A step that visits every 32-bit number before it repeats one.
    *seed = seed.wrapping_add(0x9E37_79B9);
    Generator::seeded(*seed).next() as c_int
}

/// Saves the generator's position in the state that is in use, and returns that.
///
/// # Safety
/// `next` lasts until another state takes its place.
unsafe fn change_state(next: *mut Position) -> *mut Position {
    static mut FIRST: Position = Position { seed: 0, steps: 0 };
    static IN_USE: AtomicPtr<Position> = AtomicPtr::new(&raw mut FIRST);
    let last = IN_USE.swap(next, Relaxed);
    // SAFETY: an earlier caller's promise.
    unsafe { last.write(GENERATOR.lock().position) };
    last
}

unsafe extern "C" fn initstate(seed: u32, state: *mut Position, size: usize) -> *mut Position {
    if size < size_of::<Position>() {
        return Err(Errno::Invalid).or_errno(null_mut());
    }
    // SAFETY: the caller passes that many bytes, which last.
    let last = unsafe { change_state(state) };
    srand(seed);
    last
}

unsafe extern "C" fn setstate(state: *mut Position) -> *mut Position {
    // SAFETY: the caller passes a state that has been in use, and lasts.
    unsafe {
        let last = change_state(state);
        *GENERATOR.lock() = Generator::at(state.read());
        last
    }
}

/// The low word first.
type State48 = [u16; 3];

static STATE_48: SpinMutex<State48> = SpinMutex::new([0; _]);

export!(srand48, lrand48, nrand48, mrand48, jrand48);
export_floats!("drand48", 0, drand48);
export_floats!("erand48", 0, erand48);

/// POSIX lays down this generator.
fn next_48_bits(state: &mut State48) -> u64 {
    let last = state
        .iter()
        .rfold(0, |bits, &word| bits << 16 | u64::from(word));
    let next = last.wrapping_mul(0x5_DEEC_E66D).wrapping_add(11) % (1 << 48);
    *state = [0, 16, 32].map(|shift| (next >> shift) as u16);
    next
}

extern "C" fn srand48(seed: u32) {
    *STATE_48.lock() = [0x330E, seed as u16, (seed >> 16) as u16];
}

extern "C" fn nrand48(state: &mut State48) -> u64 {
    next_48_bits(state) >> 17
}

extern "C" fn jrand48(state: &mut State48) -> i64 {
    ((next_48_bits(state) >> 16) as i32).into()
}

extern "C" fn erand48(state: &mut State48) -> f64 {
    next_48_bits(state) as f64 / (1u64 << 48) as f64
}

extern "C" fn lrand48() -> u64 {
    nrand48(&mut STATE_48.lock())
}

extern "C" fn mrand48() -> i64 {
    jrand48(&mut STATE_48.lock())
}

extern "C" fn drand48() -> f64 {
    erand48(&mut STATE_48.lock())
}
