//! Files and names for temporary use.

use core::ffi::c_int;
use core::fmt::Write;

use pome::files::Mode;
use rand::SeedableRng;
use rand::distr::{Alphanumeric, Distribution};
use rand_pcg::Pcg32;
use spin::mutex::SpinMutex;

use super::{FILES, File, open};
use crate::errno::{Errno, OrErrno, Result};
use crate::pointers::{Buffer, Text, array_mut};

export!(tmpfile, tmpnam, mkstemp, mkstemps, mkdtemp);

extern "C" fn tmpfile() -> File {
    open(None, Mode::READ | Mode::WRITE).or_errno(File::NULL)
}

extern "C" fn tmpnam(buffer: Buffer) -> Buffer {
    /// The last name that was given out, and its number.
    static LAST: SpinMutex<(u64, heapless::String<20>)> =
        SpinMutex::new((0, heapless::String::new()));
    let (number, name) = &mut *LAST.lock();
    // The time keeps two programs from choosing the same one.
    *number = (*number).max(pome_rt::sys::now().as_micros() as u64);
    loop {
        *number += 1;
        name.clear();
        _ = write!(name, "/.tmp/{number:x}");
        if FILES.lock().store.describe(name.as_bytes()).is_err() {
            break;
        }
    }
    _ = name.push('\0');
    if buffer.is_null() {
        // SAFETY: nothing is pushed: it is only returned.
        return unsafe { Buffer::new(name.as_mut_ptr()) };
    }
    { buffer }.push(name.as_bytes());
    buffer
}

/// Fills in the `XXXXXX` that comes before the last `suffix` bytes, until `make` finds it free.
///
/// # Safety
/// `template` may be written.
unsafe fn make_unique<T>(
    template: Text,
    suffix: c_int,
    make: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    const BLANK: &[u8] = b"XXXXXX";
    // SAFETY: the caller's promise.
    let name = unsafe { array_mut(template.pointer().cast_mut(), template.bytes().len()) };
    let end = name
        .len()
        .checked_sub(suffix as usize)
        .filter(|&end| name[..end].ends_with(BLANK));
    let end = end.ok_or(Errno::Invalid)?;
    let mut letters =
        Alphanumeric.sample_iter(Pcg32::seed_from_u64(pome_rt::sys::now().as_nanos() as u64));
    for _ in 0..100 {
        name[end - BLANK.len()..end].fill_with(|| letters.next().unwrap_or(b'X'));
        match make(name) {
            Err(Errno::Exists) => {}
            outcome => return outcome,
        }
    }
    Err(Errno::Exists)
}

unsafe extern "C" fn mkstemps(template: Text, suffix: c_int) -> c_int {
    let mode = Mode::READ | Mode::WRITE | Mode::CREATE | Mode::EXCLUSIVE;
    // SAFETY: the same contract.
    let file = unsafe { make_unique(template, suffix, |name| open(Some(name), mode)) };
    file.map(|file| file.descriptor() as c_int).or_errno(-1)
}

unsafe extern "C" fn mkstemp(template: Text) -> c_int {
    // SAFETY: the same contract.
    unsafe { mkstemps(template, 0) }
}

unsafe extern "C" fn mkdtemp(template: Text) -> Text {
    // SAFETY: the same contract.
    let made = unsafe {
        make_unique(template, 0, |name| {
            FILES.lock().store.make_folder_anywhere(name)
        })
    };
    made.map(|()| template).or_errno(Text::NULL)
}
