//! `errno.h`, with Linux's numbers.

use core::ffi::{CStr, c_int};
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::pointers::Text;

static ERRNO: AtomicI32 = AtomicI32::new(0);

macro_rules! errors {
    ($($name:ident = $number:literal, $text:literal;)+) => {
        /// The errors that this library sets.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Errno {
            $($name = $number,)+
        }

        pub fn describe(number: c_int) -> &'static CStr {
            match number {
                0 => c"Success",
                $($number => $text,)+
                33 => c"Numerical argument out of domain",
                _ => c"Unknown error",
            }
        }
    };
}

errors! {
    NoEntry = 2, c"No such file or directory";
    Io = 5, c"Input/output error";
    BadFile = 9, c"Bad file descriptor";
    NoMemory = 12, c"Cannot allocate memory";
    Denied = 13, c"Permission denied";
    Busy = 16, c"Device or resource busy";
    Exists = 17, c"File exists";
    NoDevice = 19, c"No such device";
    NotFolder = 20, c"Not a directory";
    IsFolder = 21, c"Is a directory";
    Invalid = 22, c"Invalid argument";
    TooManyFiles = 24, c"Too many open files";
    TooLarge = 27, c"File too large";
    NoSpace = 28, c"No space left on device";
    CannotSeek = 29, c"Illegal seek";
    ReadOnly = 30, c"Read-only file system";
    Range = 34, c"Numerical result out of range";
    NameTooLong = 36, c"File name too long";
    NotImplemented = 38, c"Function not implemented";
    NotEmpty = 39, c"Directory not empty";
    Overflow = 75, c"Value too large for defined data type";
}

impl From<pome::files::Error> for Errno {
    #[cold]
    fn from(error: pome::files::Error) -> Self {
        use pome::files::Error;
        match error {
            Error::NotFound => Self::NoEntry,
            Error::Exists => Self::Exists,
            Error::NotFolder => Self::NotFolder,
            Error::IsFolder => Self::IsFolder,
            Error::NotEmpty => Self::NotEmpty,
            Error::BadName | Error::Invalid => Self::Invalid,
            Error::NameTooLong => Self::NameTooLong,
            Error::Protected => Self::Denied,
            Error::BadHandle => Self::BadFile,
            Error::TooManyOpen => Self::TooManyFiles,
            Error::TooLarge => Self::TooLarge,
            Error::Full | Error::FolderFull | Error::NoLog => Self::NoSpace,
            Error::ReadOnly | Error::NewerLog | Error::ShutDown => Self::ReadOnly,
            Error::NoDisk | Error::Unrecognised => Self::NoDevice,
            Error::Pome(pome::Error::OutOfMemory) => Self::NoMemory,
            Error::Io | Error::Damaged | Error::Pome(_) => Self::Io,
        }
    }
}

impl Errno {
    pub fn set(self) {
        ERRNO.store(self as c_int, Relaxed);
    }
}

pub fn current() -> c_int {
    ERRNO.load(Relaxed)
}

pub type Result<T = ()> = core::result::Result<T, Errno>;

/// C's way to fail: `errno` and a special value.
pub trait OrErrno<T> {
    fn or_errno(self, failure: T) -> T;
}

impl<T> OrErrno<T> for Result<T> {
    fn or_errno(self, failure: T) -> T {
        self.inspect_err(|error| error.set()).unwrap_or(failure)
    }
}

/// Zero, or else -1 and `errno`.
pub fn status(result: Result) -> c_int {
    result.map(|()| 0).or_errno(-1)
}

export!(__errno_location = location, strerror);

extern "C" fn location() -> *mut c_int {
    ERRNO.as_ptr()
}

extern "C" fn strerror(number: c_int) -> Text {
    Text::of(describe(number))
}
