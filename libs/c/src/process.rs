//! A C program's start and end.

use alloc::vec::Vec;
use core::ffi::{c_char, c_int, c_void};
use core::fmt::Display;
use core::ptr::null_mut;

use pome_abi::StartReason;
use pome_rt::Ending;
use spin::mutex::SpinMutex;

use crate::files::console;
use crate::pointers::Text;

/// What to call at `exit`, last first.
static HANDLERS: SpinMutex<Vec<Handler>> = SpinMutex::new(Vec::new());

/// The same for `quick_exit`.
static QUICK_HANDLERS: SpinMutex<Vec<Handler>> = SpinMutex::new(Vec::new());

enum Handler {
    Plain(extern "C" fn()),
    /// A C++ destructor, and the address of its object.
    Destructor(extern "C" fn(usize), usize),
}

/// The functions that `program.ld` gathers between two symbols.
macro_rules! linked_list {
    ($start:ident..$end:ident) => {{
        unsafe extern "C" {
            static $start: [extern "C" fn(); 0];
            static $end: [extern "C" fn(); 0];
        }
        let (start, end) = (&raw const $start, &raw const $end);
        let count = (end.addr() - start.addr()) / size_of::<extern "C" fn()>();
        // SAFETY: the linker has put that many function pointers there.
        unsafe { core::slice::from_raw_parts(start.cast::<extern "C" fn()>(), count) }
    }};
}

#[cfg(target_os = "none")]
pome_rt::entry!(start);

#[cfg_attr(
    not(target_os = "none"),
    expect(dead_code, reason = "the host has no entry point")
)]
fn start(reason: StartReason) {
    unsafe extern "C" {
        fn main(count: c_int, arguments: *mut *mut c_char, environment: *mut *mut c_char) -> c_int;
    }
    if !crate::devices::must_run_main(reason) {
        return;
    }
    crate::time::start_clock();
    crate::files::inherit::take_inherited();
    crate::environment::take_inherited();
    let words = [pome_rt::name()].into_iter().chain(pome::args());
    let to_c = |word: &str| [word.as_bytes(), &[0]].concat().leak().as_mut_ptr().cast();
    let mut arguments: Vec<*mut c_char> = words.map(to_c).collect();
    let count = arguments.len() as c_int;
    arguments.push(null_mut());

    for constructor in linked_list!(__init_array_start..__init_array_end) {
        constructor();
    }
    // SAFETY: both lists end with a null, and last as long as the program.
    exit(unsafe { main(count, arguments.as_mut_ptr(), [null_mut()].as_mut_ptr()) })
}

/// Ends the program as a panic would, with a backtrace in the log.
pub fn crash(reason: impl Display) -> ! {
    console::finish();
    pome_rt::exit(Ending::Panicked, reason)
}

export!(exit, _Exit = exit_at_once, _exit = exit_at_once, abort);
export!(
    atexit,
    __cxa_atexit = at_exit_destroy,
    quick_exit,
    at_quick_exit
);

fn run_all(handlers: &SpinMutex<Vec<Handler>>) {
    // A handler may add another, so the lock is not held while one runs.
    let next = || handlers.lock().pop();
    while let Some(handler) = next() {
        match handler {
            Handler::Plain(function) => function(),
            Handler::Destructor(function, object) => function(object),
        }
    }
}

extern "C" fn quick_exit(status: c_int) -> ! {
    run_all(&QUICK_HANDLERS);
    exit_at_once(status)
}

pub extern "C" fn exit(status: c_int) -> ! {
    run_all(&HANDLERS);
    for destructor in linked_list!(__fini_array_start..__fini_array_end)
        .iter()
        .rev()
    {
        destructor();
    }
    _ = crate::files::flush_all();
    console::finish();
    exit_at_once(status)
}

extern "C" fn exit_at_once(status: c_int) -> ! {
    if status == 0 {
        pome_rt::exit(Ending::Succeeded, "")
    }
    let name = pome_rt::name();
    pome_rt::exit_with(
        Ending::Failed,
        status as u8,
        format_args!("{name} exited with status {status}"),
    )
}

extern "C" fn abort() -> ! {
    crate::signal::call_abort_handler();
    crash("abort was called")
}

export!(
    __pome_assert_failed = assert_failed,
    __pome_crash = crash_with_text
);

extern "C" fn assert_failed(condition: Text, file: Text, line: c_int, function: Text) -> ! {
    crash(format_args!(
        "assertion failed: {condition} (at {file}:{line}), in {function}"
    ))
}

extern "C" fn crash_with_text(reason: Text) -> ! {
    crash(reason)
}

fn register(handlers: &SpinMutex<Vec<Handler>>, handler: Handler) -> c_int {
    let mut handlers = handlers.lock();
    handlers.try_reserve(1).map_or(-1, |()| {
        handlers.push(handler);
        0
    })
}

extern "C" fn atexit(function: extern "C" fn()) -> c_int {
    register(&HANDLERS, Handler::Plain(function))
}

extern "C" fn at_quick_exit(function: extern "C" fn()) -> c_int {
    register(&QUICK_HANDLERS, Handler::Plain(function))
}

extern "C" fn at_exit_destroy(
    destructor: extern "C" fn(usize),
    object: usize,
    _library: *mut c_void,
) -> c_int {
    register(&HANDLERS, Handler::Destructor(destructor, object))
}
