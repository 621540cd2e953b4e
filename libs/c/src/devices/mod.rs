//! `pome.h`, over the `pome` crate.

mod driver;
mod hardware;
mod input;
mod screen;
mod service;
mod sound;
mod stream;
mod text;
mod time;

use core::ffi::c_char;
use core::fmt::Write;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use pome::Error;
use spin::mutex::SpinMutex;

pub use driver::must_run_main;

/// A `pome_error`: the number of an [`Error`], or one of those below.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
struct Code(u32);

impl Code {
    const OK: Self = Self(0);
    /// Rust's types rule these two mistakes out.
    const SCREEN_CLOSED: Self = Self(64);
    const STREAM_CLOSED: Self = Self(65);
}

impl From<Error> for Code {
    fn from(error: Error) -> Self {
        Self(error as u32)
    }
}

static LAST_ERROR: AtomicU32 = AtomicU32::new(0);

/// Runs `action`, and keeps its error for `pome_last_error`.
fn attempt<T>(action: impl FnOnce() -> Result<T, Code>) -> Option<T> {
    record(action())
}

#[inline(always)]
fn record<T>(result: Result<T, Code>) -> Option<T> {
    LAST_ERROR.store(result.as_ref().err().unwrap_or(&Code::OK).0, Relaxed);
    result.ok()
}

export!(pome_last_error, pome_error_text);

extern "C" fn pome_last_error() -> Code {
    Code(LAST_ERROR.load(Relaxed))
}

extern "C" fn pome_error_text(code: Code) -> *const c_char {
    static TEXT: SpinMutex<heapless::String<96>> = SpinMutex::new(heapless::String::new());
    let mut text = TEXT.lock();
    text.clear();
    _ = match (code, Error::from_number(code.0.into())) {
        (_, Some(error)) => write!(text, "{error}\0"),
        (Code::OK, _) => write!(text, "no error\0"),
        (Code::SCREEN_CLOSED, _) => write!(text, "the screen is not open\0"),
        (Code::STREAM_CLOSED, _) => write!(text, "no stream is open\0"),
        _ => write!(text, "unknown error\0"),
    };
    text.as_ptr().cast()
}
