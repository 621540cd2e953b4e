//! `libgen.h`. As POSIX allows, both functions write into their argument.

use crate::pointers::Text;

// As in glibc, the plain name is for the function of `string.h`, and `libgen.h` renames this one.
export!(
    __xpg_basename = basename,
    dirname,
    basename = after_last_slash
);

/// The length of `path` without the slashes at its end, but for one that is the root.
fn trimmed(path: &[u8]) -> usize {
    let last = path.iter().rposition(|&byte| byte != b'/');
    last.map_or(path.len().min(1), |last| last + 1)
}

/// The first `length` bytes of `path`, or "." if that is none.
///
/// # Safety
/// `path` may be written, if it is longer.
unsafe fn shortened(path: Text, length: usize) -> Text {
    if length == 0 {
        return Text::of(c".");
    }
    if path.after(length).next().is_some() {
        // SAFETY: the caller's promise.
        unsafe { path.pointer().cast_mut().add(length).write(0) };
    }
    path
}

fn or_empty(path: Text) -> Text {
    if path.is_null() { Text::of(c"") } else { path }
}

/// What `string.h` calls `basename`, with `_GNU_SOURCE`.
extern "C" fn after_last_slash(path: Text) -> Text {
    let slash = path.bytes().iter().rposition(|&byte| byte == b'/');
    path.after(slash.map_or(0, |slash| slash + 1))
}

unsafe extern "C" fn basename(path: Text) -> Text {
    let path = or_empty(path);
    // SAFETY: the caller passes a string that may be written.
    let path = unsafe { shortened(path, trimmed(path.bytes())) };
    if path.bytes() == b"/" {
        path
    } else {
        after_last_slash(path)
    }
}

unsafe extern "C" fn dirname(path: Text) -> Text {
    let path = or_empty(path);
    let bytes = path.prefix(trimmed(path.bytes()));
    let slash = bytes.iter().rposition(|&byte| byte == b'/');
    let length = slash.map_or(0, |slash| trimmed(&bytes[..=slash]));
    // SAFETY: as in `basename`.
    unsafe { shortened(path, length) }
}
