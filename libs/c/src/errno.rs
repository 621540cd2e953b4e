//! `errno.h`, with Linux's numbers.

use core::ffi::c_int;
use core::fmt::Write;
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use spin::mutex::SpinMutex;

use crate::pointers::{Bounded, Buffer, Text};

static ERRNO: AtomicI32 = AtomicI32::new(0);

macro_rules! errors {
    ($($number:literal $text:literal $($name:ident)?;)+) => {
        /// The errors that this library sets.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Errno {
            $($($name = $number,)?)+
        }

        // A table of pointers would double what this adds to every program that prints.
        const NUMBERS: &[u8] = &[$($number),+];
        const TEXTS: &str = concat!($($text, "\0"),+);
    };
}

errors! {
    0 "Success";
    1 "Operation not permitted";
    2 "No such file or directory" NoEntry;
    3 "No such process" NotFound;
    4 "Interrupted system call";
    5 "Input/output error" Io;
    6 "No such device or address";
    7 "Argument list too long" TooBig;
    8 "Exec format error";
    9 "Bad file descriptor" BadFile;
    10 "No child processes" NoChild;
    11 "Resource temporarily unavailable" WouldBlock;
    12 "Cannot allocate memory" NoMemory;
    13 "Permission denied" Denied;
    14 "Bad address";
    16 "Device or resource busy" Busy;
    17 "File exists" Exists;
    18 "Invalid cross-device link";
    19 "No such device" NoDevice;
    20 "Not a directory" NotFolder;
    21 "Is a directory" IsFolder;
    22 "Invalid argument" Invalid;
    23 "Too many open files in system";
    24 "Too many open files" TooManyFiles;
    25 "Inappropriate ioctl for device" NotTerminal;
    26 "Text file busy";
    27 "File too large" TooLarge;
    28 "No space left on device" NoSpace;
    29 "Illegal seek" CannotSeek;
    30 "Read-only file system" ReadOnly;
    31 "Too many links";
    32 "Broken pipe" BrokenPipe;
    33 "Numerical argument out of domain" Domain;
    34 "Numerical result out of range" Range;
    35 "Resource deadlock avoided";
    36 "File name too long" NameTooLong;
    37 "No locks available";
    38 "Function not implemented";
    39 "Directory not empty" NotEmpty;
    40 "Too many levels of symbolic links";
    42 "No message of desired type";
    43 "Identifier removed";
    60 "Device not a stream";
    61 "No data available";
    62 "Timer expired";
    63 "Out of streams resources";
    67 "Link has been severed";
    71 "Protocol error";
    74 "Bad message";
    75 "Value too large for defined data type" Overflow;
    84 "Invalid or incomplete multibyte or wide character" BadCharacter;
    88 "Socket operation on non-socket";
    89 "Destination address required";
    90 "Message too long";
    91 "Protocol wrong type for socket";
    92 "Protocol not available";
    93 "Protocol not supported";
    95 "Operation not supported";
    97 "Address family not supported by protocol" UnknownFamily;
    98 "Address already in use";
    99 "Cannot assign requested address";
    100 "Network is down";
    101 "Network is unreachable";
    102 "Network dropped connection on reset";
    103 "Software caused connection abort";
    104 "Connection reset by peer";
    105 "No buffer space available";
    106 "Transport endpoint is already connected";
    107 "Transport endpoint is not connected";
    110 "Connection timed out";
    111 "Connection refused";
    113 "No route to host";
    114 "Operation already in progress";
    115 "Operation now in progress";
    125 "Operation canceled";
    130 "Owner died";
    131 "State not recoverable";
}

fn known(number: c_int) -> Option<Text> {
    let index = NUMBERS
        .iter()
        .position(|&known| c_int::from(known) == number)?;
    let text = TEXTS
        .as_bytes()
        .split_inclusive(|&byte| byte == 0)
        .nth(index)?;
    // SAFETY: it ends with its zero.
    Some(unsafe { Text::new(text.as_ptr()) })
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

export!(
    __errno_location = location,
    strerror,
    __xpg_strerror_r = strerror_r,
    strerror_r = gnu_strerror_r
);

extern "C" fn location() -> *mut c_int {
    ERRNO.as_ptr()
}

pub extern "C" fn strerror(number: c_int) -> Text {
    known(number).unwrap_or_else(|| unknown("error", number))
}

/// The description of an error or a signal that has none. It lasts until the next.
pub fn unknown(kind: &str, number: c_int) -> Text {
    static TEXT: SpinMutex<heapless::String<32>> = SpinMutex::new(heapless::String::new());
    let mut text = TEXT.lock();
    text.clear();
    _ = write!(text, "Unknown {kind} {number}\0");
    // SAFETY: it has room for the zero.
    unsafe { Text::new(text.as_ptr()) }
}

extern "C" fn strerror_r(number: c_int, buffer: Buffer, size: usize) -> c_int {
    let mut text = Bounded::new(buffer, size);
    text.push(strerror(number).bytes());
    match (text.finish(), known(number)) {
        (_, None) => Errno::Invalid as c_int,
        (None, _) => Errno::Range as c_int,
        _ => 0,
    }
}

/// With `_GNU_SOURCE`, `strerror_r` returns the text, which need not be in the buffer.
unsafe extern "C" fn gnu_strerror_r(number: c_int, buffer: *mut u8, size: usize) -> *const u8 {
    if let Some(text) = known(number) {
        return text.pointer();
    }
    // SAFETY: the caller passes room for that many bytes.
    strerror_r(number, unsafe { Buffer::new(buffer) }, size);
    buffer
}
