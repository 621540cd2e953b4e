//! `signal.h`. A signal comes only from `raise` or `abort`: a fault or Ctrl+C ends the program.

use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr::null;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use spin::mutex::SpinMutex;

use crate::errno::{self, Errno, OrErrno, Result, status};
use crate::pointers::Text;
use crate::process::crash;

const SIGABRT: c_int = 6;
pub const SIGPIPE: c_int = 13;
const NSIG: c_int = 32;

/// A `sigset_t`, in which signal 1 is bit 0.
type Set = u64;

/// `SIGKILL` and `SIGSTOP`, which no program may catch, ignore or block.
const FIXED: Set = bit(9) | bit(19);
/// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`, which end no program.
const HARMLESS: Set = bit(17) | bit(18) | bit(23) | bit(28);

const SIG_DFL: usize = 0;
const SIG_IGN: usize = 1;
const SIG_ERR: usize = usize::MAX;
const SA_NODEFER: u32 = 1 << 30;
const SA_RESETHAND: u32 = 1 << 31;

/// A `struct sigaction`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Action {
    handler: usize,
    /// What is blocked while the handler runs.
    mask: Set,
    flags: u32,
}

/// A `siginfo_t`.
#[repr(C)]
struct Information {
    number: c_int,
    others: [c_int; 3],
    address: usize,
}

static ACTIONS: SpinMutex<[Action; NSIG as usize]> = SpinMutex::new([Action::of(SIG_DFL, 0); _]);
static BLOCKED: AtomicU64 = AtomicU64::new(0);
static PENDING: AtomicU64 = AtomicU64::new(0);

impl Action {
    const fn of(handler: usize, flags: u32) -> Self {
        Self {
            handler,
            mask: 0,
            flags,
        }
    }

    /// Runs the handler, if it is one.
    fn run(self, number: c_int) {
        type Handler = extern "C" fn(c_int, &Information, *const u8);
        if self.handler > SIG_IGN {
            let information = Information {
                number,
                others: [0; _],
                address: 0,
            };
            // SAFETY: it was given as a function of these arguments, or of only the first.
            let handler = unsafe { core::mem::transmute::<usize, Handler>(self.handler) };
            handler(number, &information, null());
        }
    }
}

const fn bit(number: c_int) -> Set {
    1 << (number - 1)
}

fn checked_bit(number: c_int) -> Result<Set> {
    let is_signal = (1..NSIG).contains(&number);
    is_signal.then(|| bit(number)).ok_or(Errno::Invalid)
}

pub fn mask() -> Set {
    BLOCKED.load(Relaxed)
}

/// Delivers what was waiting for this change.
pub fn set_mask(blocked: Set) {
    BLOCKED.store(blocked & !FIXED, Relaxed);
    while let due @ 1.. = PENDING.load(Relaxed) & !mask() {
        let number = due.trailing_zeros() as c_int + 1;
        PENDING.fetch_and(!bit(number), Relaxed);
        deliver(number);
    }
}

fn deliver(number: c_int) {
    let action = ACTIONS.lock()[number as usize];
    if action.handler == SIG_DFL && bit(number) & HARMLESS == 0 {
        crash(format_args!("signal {number} was raised"));
    }
    if action.flags & SA_RESETHAND != 0 {
        ACTIONS.lock()[number as usize].handler = SIG_DFL;
    }
    let itself = if action.flags & SA_NODEFER == 0 {
        bit(number)
    } else {
        0
    };
    let before = BLOCKED.fetch_or((action.mask | itself) & !FIXED, Relaxed);
    action.run(number);
    BLOCKED.store(before, Relaxed);
}

/// Whether the program has asked to catch, ignore or block a signal.
pub fn is_caught(number: c_int) -> bool {
    ACTIONS.lock()[number as usize].handler != SIG_DFL || mask() & bit(number) != 0
}

/// Runs it only once, since such a handler often ends by calling `abort`.
pub fn call_abort_handler() {
    let action = core::mem::replace(
        &mut ACTIONS.lock()[SIGABRT as usize],
        Action::of(SIG_DFL, 0),
    );
    action.run(SIGABRT);
}

export!(signal, sigaction, raise, sigprocmask, sigpending, strsignal);

fn exchange(number: c_int, new: Option<Action>) -> Result<Action> {
    let bit = checked_bit(number)?;
    let slot = &mut ACTIONS.lock()[number as usize];
    match new {
        None => Ok(*slot),
        Some(_) if bit & FIXED != 0 => Err(Errno::Invalid),
        Some(new) => {
            if new.handler == SIG_IGN {
                PENDING.fetch_and(!bit, Relaxed);
            }
            Ok(core::mem::replace(slot, new))
        }
    }
}

/// Such a handler does not block its signal, so it may leave by `longjmp`.
unsafe extern "C" fn signal(number: c_int, handler: usize) -> usize {
    let old = exchange(number, Some(Action::of(handler, SA_NODEFER)));
    old.map(|old| old.handler).or_errno(SIG_ERR)
}

unsafe extern "C" fn sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int {
    // SAFETY: the caller passes nulls or actions, which may be the same one.
    status(unsafe {
        exchange(number, new.as_ref().copied()).map(|action| {
            if !old.is_null() {
                old.write(action);
            }
        })
    })
}

pub extern "C" fn raise(number: c_int) -> c_int {
    if number == 0 {
        return 0;
    }
    status(checked_bit(number).map(|bit| {
        PENDING.fetch_or(bit, Relaxed);
        set_mask(mask());
    }))
}

unsafe extern "C" fn sigprocmask(how: c_int, set: *const Set, old: *mut Set) -> c_int {
    const SIG_BLOCK: c_int = 0;
    const SIG_UNBLOCK: c_int = 1;
    const SIG_SETMASK: c_int = 2;
    // SAFETY: the caller passes null or a set.
    let blocked = match (unsafe { set.as_ref() }, how) {
        (None, _) => mask(),
        (Some(set), SIG_BLOCK) => mask() | set,
        (Some(set), SIG_UNBLOCK) => mask() & !set,
        (Some(&set), SIG_SETMASK) => set,
        _ => return status(Err(Errno::Invalid)),
    };
    if !old.is_null() {
        // SAFETY: as above. It may be the same one.
        unsafe { old.write(mask()) };
    }
    set_mask(blocked);
    0
}

extern "C" fn sigpending(set: &mut MaybeUninit<Set>) -> c_int {
    set.write(PENDING.load(Relaxed));
    0
}

extern "C" fn strsignal(number: c_int) -> Text {
    Text::of(match number {
        1 => c"Hangup",
        2 => c"Interrupt",
        3 => c"Quit",
        4 => c"Illegal instruction",
        5 => c"Trace/breakpoint trap",
        6 => c"Aborted",
        7 => c"Bus error",
        8 => c"Floating point exception",
        9 => c"Killed",
        10 => c"User defined signal 1",
        11 => c"Segmentation fault",
        12 => c"User defined signal 2",
        13 => c"Broken pipe",
        14 => c"Alarm clock",
        15 => c"Terminated",
        17 => c"Child exited",
        18 => c"Continued",
        19 => c"Stopped (signal)",
        20 => c"Stopped",
        21 => c"Stopped (tty input)",
        22 => c"Stopped (tty output)",
        23 => c"Urgent I/O condition",
        28 => c"Window changed",
        _ => return errno::unknown("signal", number),
    })
}

export!(sigemptyset, sigfillset, sigaddset, sigdelset, sigismember);

extern "C" fn sigemptyset(set: &mut MaybeUninit<Set>) -> c_int {
    set.write(0);
    0
}

extern "C" fn sigfillset(set: &mut MaybeUninit<Set>) -> c_int {
    set.write(bit(NSIG) - 1);
    0
}

extern "C" fn sigaddset(set: &mut Set, number: c_int) -> c_int {
    status(checked_bit(number).map(|bit| *set |= bit))
}

extern "C" fn sigdelset(set: &mut Set, number: c_int) -> c_int {
    status(checked_bit(number).map(|bit| *set &= !bit))
}

extern "C" fn sigismember(set: &Set, number: c_int) -> c_int {
    let is_member = checked_bit(number).map(|bit| (set & bit != 0).into());
    is_member.or_errno(-1)
}
