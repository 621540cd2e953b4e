//! What surrounds a program: its variables, and one user.

use alloc::vec::Vec;
use core::ffi::c_int;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use pome_abi::layout::PAGE_SIZE;
use spin::mutex::SpinMutex;

use crate::errno::{Errno, OrErrno, Result, status};
use crate::pointers::Text;

export_variable!(environ, ".quad . + 8, 0");

unsafe extern "C" {
    /// Each is `NAME=VALUE`, and a null ends them. A program may point it at a list of its own.
    safe static environ: AtomicPtr<Text>;
}

/// The list that this library last put in `environ`.
static LIST: SpinMutex<Vec<Text>> = SpinMutex::new(Vec::new());
/// The variables that `setenv` has made. Those of `putenv` stay the program's.
static COPIES: SpinMutex<Vec<Vec<u8>>> = SpinMutex::new(Vec::new());

pub fn variables() -> impl Iterator<Item = Text> {
    let list = environ.load(Relaxed);
    let indexes = (0..).take_while(move |_| !list.is_null());
    // SAFETY: see `environ`. This stops at the null.
    let variables = indexes.map(move |index| unsafe { list.add(index).read() });
    variables.take_while(|variable| !variable.is_null())
}

fn has_name(variable: Text, name: &[u8]) -> bool {
    variable.prefix(name.len() + 1).strip_prefix(name) == Some(b"=")
}

fn checked(name: &Text) -> Result<&[u8]> {
    let name = (!name.is_null()).then(|| name.bytes());
    let name = name.filter(|name| !name.is_empty() && !name.contains(&b'='));
    name.ok_or(Errno::Invalid)
}

/// Puts `new` in the place of what has that name, or at the end.
fn replace(name: &[u8], new: Option<Text>) -> Result {
    let mut list = LIST.lock();
    if environ.load(Relaxed) != list.as_mut_ptr() {
        let mut copy = Vec::new();
        copy.try_reserve(variables().count() + 1)
            .or(Err(Errno::NoMemory))?;
        copy.extend(variables().chain([Text::NULL]));
        *list = copy;
    }
    let room = list.try_reserve(new.is_some().into());
    environ.store(list.as_mut_ptr(), Relaxed);
    room.or(Err(Errno::NoMemory))?;
    list.pop();
    let place = list.iter().position(|&old| has_name(old, name));
    list.retain(|&old| !has_name(old, name));
    if let Some(new) = new {
        let place = place.unwrap_or(list.len());
        list.insert(place, new);
    }
    list.push(Text::NULL);
    let is_listed = |copy: &Vec<u8>| list.iter().any(|text| text.pointer() == copy.as_ptr());
    COPIES.lock().retain(is_listed);
    Ok(())
}

export!(getenv, setenv, unsetenv, putenv, clearenv);

extern "C" fn getenv(name: Text) -> Text {
    let name = name.bytes();
    let found = variables().find(|&variable| has_name(variable, name));
    found.map_or(Text::NULL, |variable| variable.after(name.len() + 1))
}

extern "C" fn setenv(name: Text, value: Text, overwrite: c_int) -> c_int {
    status(checked(&name).and_then(|bytes| {
        if overwrite == 0 && !getenv(name).is_null() {
            return Ok(());
        }
        let (parts, mut copy) = ([bytes, b"=", value.bytes(), b"\0"], Vec::new());
        let room = copy.try_reserve(parts.iter().map(|part| part.len()).sum());
        room.and(COPIES.lock().try_reserve(1))
            .or(Err(Errno::NoMemory))?;
        copy.extend(parts.into_iter().flatten());
        // SAFETY: it ends with a zero, and is kept while it is in the list.
        replace(bytes, Some(unsafe { Text::new(copy.as_ptr()) }))?;
        COPIES.lock().push(copy);
        Ok(())
    }))
}

extern "C" fn unsetenv(name: Text) -> c_int {
    status(checked(&name).and_then(|name| replace(name, None)))
}

extern "C" fn putenv(variable: Text) -> c_int {
    match { variable }.position(|byte| byte == b'=') {
        None => unsetenv(variable),
        Some(0) => status(Err(Errno::Invalid)),
        Some(length) => status(replace(variable.prefix(length), Some(variable))),
    }
}

extern "C" fn clearenv() -> c_int {
    environ.store(core::ptr::null_mut(), Relaxed);
    0
}

/// Takes in those that the parent has passed.
pub fn take_inherited() {
    for variable in pome_rt::extras().filter_map(|word| word.strip_prefix('=')) {
        // SAFETY: it ends with a zero, and is never freed.
        putenv(unsafe { Text::new([variable.as_bytes(), &[0]].concat().leak().as_ptr()) });
    }
}

export!(
    getuid,
    geteuid = getuid,
    getgid = getuid,
    getegid = getuid,
    getpagesize,
    sysconf
);

/// The one user owns every file, as root does.
extern "C" fn getuid() -> u32 {
    0
}

extern "C" fn getpagesize() -> c_int {
    PAGE_SIZE as c_int
}

extern "C" fn sysconf(name: c_int) -> i64 {
    const OPEN_MAX: c_int = 4;
    const PAGESIZE: c_int = 30;
    const NPROCESSORS_CONF: c_int = 83;
    const NPROCESSORS_ONLN: c_int = 84;
    match name {
        OPEN_MAX => crate::files::FOPEN_MAX as i64,
        PAGESIZE => PAGE_SIZE as i64,
        NPROCESSORS_CONF | NPROCESSORS_ONLN => 1,
        _ => Err(Errno::Invalid).or_errno(-1),
    }
}
