//! A program's start and end.
//!
//! A new task begins at `_start`, with the [`StartReason`] in `rdi`. That calls `start`, which
//! reads the arguments from the task page and calls `pome_main`, the function that
//! [`entry!`](crate::entry) has made of the program's `main`. There is no system call to exit: a
//! program asks `init` to destroy it.

use core::fmt::Display;

use pome_abi::{Message, Role, StartReason};
use spin::Once;

use crate::{PageText, TaskPage, sys};

/// The program's name and its arguments, with a zero between each and the next.
static COMMAND: Once<PageText> = Once::new();

fn words() -> impl Iterator<Item = &'static str> {
    COMMAND.get().map_or("", PageText::as_str).split('\0')
}

/// The program's name.
pub fn name() -> &'static str {
    // `init` has no arguments, since no task started it.
    words()
        .next()
        .filter(|name| !name.is_empty())
        .unwrap_or("init")
}

/// The program's arguments, without its name.
pub fn args() -> impl Iterator<Item = &'static str> {
    words().skip(1).filter(|word| !word.starts_with(EXTRA))
}

/// Starts a word of a command that is no argument, but tells of a stream or a variable.
#[doc(hidden)]
pub const EXTRA: char = '\x01';

/// Those words, without the mark.
#[doc(hidden)]
pub fn extras() -> impl Iterator<Item = &'static str> {
    words().skip(1).filter_map(|word| word.strip_prefix(EXTRA))
}

pome_abi::numbered_enum! {
    /// How a program says that it ended.
    pub enum Ending {
        Succeeded = 0,
        /// The text in its task page says why.
        Failed = 1,
        /// The text in its task page says where and why.
        Panicked = 2,
    }
}

impl Ending {
    /// The label of the request that ends the caller.
    pub const LABEL: u64 = 1;
}

/// Ends this task.
pub fn exit(ending: Ending, last_words: impl Display) -> ! {
    exit_with(ending, 0, last_words)
}

/// The same, with an exit status of its own choice, unless that is zero.
#[doc(hidden)]
pub fn exit_with(ending: Ending, status: u8, last_words: impl Display) -> ! {
    TaskPage::own().write_text(last_words);
    let refusal = sys::call(
        Role::System.slot(),
        Message::new(Ending::LABEL, &[ending as u8, status]),
    );
    // Only `init` gets here, as it cannot call itself. Its fault stops the kernel.
    #[cfg(target_os = "none")]
    log_own_backtrace();
    log::error!(
        "cannot go on: {} ({refusal:?})",
        TaskPage::own().read_text()
    );
    sys::pause(core::time::Duration::from_millis(100));
    abort()
}

#[cfg(target_os = "none")]
fn log_own_backtrace() {
    use pome_abi::backtrace::{Backtrace, calls};

    let rbp;
    // SAFETY: it only copies a register.
    unsafe { core::arch::asm!("mov {}, rbp", out(reg) rbp, options(nomem, nostack)) };
    // SAFETY: it is only given aligned addresses between this frame and the top of the stack.
    let read = |address| Some(unsafe { (address as *const u64).read_volatile() });
    let calls = calls(rbp, rbp..pome_abi::layout::STACK_TOP, read);
    log::info!("{}", Backtrace::new(name(), calls));
}

fn abort() -> ! {
    #[cfg(target_os = "none")]
    // SAFETY: it raises an exception, and nothing else.
    unsafe {
        core::arch::asm!("ud2", options(noreturn))
    }
    #[cfg(not(target_os = "none"))]
    std::process::abort()
}

/// What `main` may return.
pub trait Termination {
    #[doc(hidden)]
    fn exit(self) -> !;
}

impl Termination for () {
    fn exit(self) -> ! {
        exit(Ending::Succeeded, "")
    }
}

impl<E: Display> Termination for Result<(), E> {
    fn exit(self) -> ! {
        match self {
            Ok(()) => ().exit(),
            Err(error) => exit(Ending::Failed, error),
        }
    }
}

pub fn run<T: Termination>(reason: StartReason, main: impl FnOnce(StartReason) -> T) -> ! {
    main(reason).exit()
}

pub fn run_on_host() -> i32 {
    #[cfg(not(target_os = "none"))]
    std::eprintln!("error: this program runs inside Pome: try `cargo xtask run`");
    1
}

#[cfg_attr(
    not(target_os = "none"),
    expect(dead_code, reason = "the host has no entry point")
)]
extern "C" fn start(reason: u64) -> ! {
    unsafe extern "C" {
        safe fn pome_main(reason: StartReason) -> !;
    }
    let reason = StartReason::from_number(reason).unwrap_or(StartReason::Run);
    if reason == StartReason::Hang {
        loop {
            // Not `spin_loop`: its `pause` sends an emulator round its main loop each time.
            core::hint::black_box(());
        }
    }
    if reason != StartReason::Boot {
        COMMAND.call_once(|| TaskPage::own().read_text());
    }
    crate::logger::install();
    pome_main(reason)
}

#[cfg(target_os = "none")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    // The call leaves the stack aligned as a function expects.
    core::arch::naked_asm!("call {}", sym start)
}

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    match panic.location() {
        Some(location) => exit(
            Ending::Panicked,
            format_args!("{} (at {location})", panic.message()),
        ),
        None => exit(Ending::Panicked, panic.message()),
    }
}
