//! `string.h` and `strings.h`, and their twins in `wchar.h`.
//!
//! `memcpy`, `memmove`, `memset`, `memcmp`, `bcmp` and `strlen` come with Rust's compiler, as weak
//! symbols too.

use core::ffi::c_int;
use core::iter::repeat_n;
use core::ptr::{self, null};

use spin::mutex::SpinMutex;

use crate::heap;
use crate::pointers::{Bounded, Buffer, Text, Unit, Wide, array, array_mut};

export_with_wide!(memchr wmemchr, strstr wcsstr, strchr wcschr, strrchr wcsrchr);
export_with_wide!(strspn wcsspn, strcspn wcscspn, strpbrk wcspbrk, strnlen wcsnlen);
export!(memrchr, memmem, strchrnul, strcasestr, wcslen);

unsafe extern "C" fn memchr<U: Unit>(start: *const U, wanted: c_int, count: usize) -> *const U {
    let mut places = (0..count).map(|index| start.wrapping_add(index));
    // SAFETY: the caller passes that many, or enough to hold a match.
    let found = places.find(|place| unsafe { place.read() } == U::from_int(wanted));
    found.unwrap_or(null())
}

/// Clang makes this of some calls to `strrchr`.
unsafe extern "C" fn memrchr(start: *const u8, wanted: c_int, count: usize) -> *const u8 {
    // SAFETY: the caller passes that many bytes.
    let bytes = unsafe { array(start, count) };
    let found = bytes.iter().rfind(|&&byte| byte == wanted as u8);
    found.map_or(null(), ptr::from_ref)
}

unsafe extern "C" fn memmem(
    start: *const u8,
    count: usize,
    wanted: *const u8,
    length: usize,
) -> *const u8 {
    // SAFETY: the caller passes that many bytes of each.
    let (bytes, wanted) = unsafe { (array(start, count), array(wanted, length)) };
    let found = (0..=count).find(|&index| bytes[index..].starts_with(wanted));
    found.map_or(null(), |index| start.wrapping_add(index))
}

/// The zero at the end counts as part of the string.
extern "C" fn strchr<U: Unit>(text: Text<U>, wanted: c_int) -> *const U {
    let mut units = text.chain([U::ZERO]);
    let index = units.position(|unit| unit == U::from_int(wanted));
    index.map_or(null(), |index| text.pointer().wrapping_add(index))
}

extern "C" fn strchrnul(text: Text, wanted: c_int) -> Text {
    text.after(text.take_while(|&byte| byte != wanted as u8).count())
}

extern "C" fn strrchr<U: Unit>(text: Text<U>, wanted: c_int) -> *const U {
    let units = text.chain([U::ZERO]).enumerate();
    let last = units
        .filter(|&(_, unit)| unit == U::from_int(wanted))
        .last();
    last.map_or(null(), |(index, _)| text.pointer().wrapping_add(index))
}

extern "C" fn strspn<U: Unit>(text: Text<U>, set: Text<U>) -> usize {
    text.take_while(|&unit| { set }.any(|member| member == unit))
        .count()
}

extern "C" fn strcspn<U: Unit>(text: Text<U>, set: Text<U>) -> usize {
    text.take_while(|&unit| { set }.all(|member| member != unit))
        .count()
}

extern "C" fn strpbrk<U: Unit>(text: Text<U>, set: Text<U>) -> Text<U> {
    let found = text.after(strcspn(text, set));
    { found }.next().map_or(Text::NULL, |_| found)
}

/// The first tail of `text` that `is_wanted`, or null.
fn find<U: Unit>(mut text: Text<U>, is_wanted: impl Fn(Text<U>) -> bool) -> Text<U> {
    while !is_wanted(text) {
        if text.next().is_none() {
            return Text::NULL;
        }
    }
    text
}

extern "C" fn strstr<U: Unit>(text: Text<U>, wanted: Text<U>) -> Text<U> {
    let length = U::length(wanted);
    find(text, |tail| strncmp(tail, wanted, length) == 0)
}

extern "C" fn strcasestr(text: Text, wanted: Text) -> Text {
    let length = wanted.bytes().len();
    find(text, |tail| strncasecmp(tail, wanted, length) == 0)
}

extern "C" fn strnlen<U: Unit>(text: Text<U>, limit: usize) -> usize {
    text.prefix(limit).len()
}

extern "C" fn wcslen(text: Text<Wide>) -> usize {
    text.count()
}

export_with_wide!(strcmp wcscmp, strncmp wcsncmp, strcasecmp wcscasecmp, strncasecmp wcsncasecmp);
export!(strcoll = strcmp::<u8>, wcscoll = strcmp::<Wide>, wmemcmp);

extern "C" fn strcmp<U: Unit>(left: Text<U>, right: Text<U>) -> c_int {
    left.cmp(right) as c_int
}

extern "C" fn strncmp<U: Unit>(left: Text<U>, right: Text<U>, limit: usize) -> c_int {
    left.take(limit).cmp(right.take(limit)) as c_int
}

extern "C" fn strcasecmp<U: Unit>(left: Text<U>, right: Text<U>) -> c_int {
    strncasecmp(left, right, usize::MAX)
}

extern "C" fn strncasecmp<U: Unit>(left: Text<U>, right: Text<U>, limit: usize) -> c_int {
    let lower = |text: Text<U>| text.take(limit).map(U::to_lower);
    lower(left).cmp(lower(right)) as c_int
}

unsafe extern "C" fn wmemcmp(left: *const Wide, right: *const Wide, count: usize) -> c_int {
    // SAFETY: the caller passes that many of each.
    unsafe { array(left, count).cmp(array(right, count)) as c_int }
}

export_with_wide!(strcpy wcscpy, strncpy wcsncpy, stpcpy wcpcpy, stpncpy wcpncpy);
export_with_wide!(strcat wcscat, strncat wcsncat, strdup wcsdup);
export!(
    strlcpy = strlcpy::<u8>,
    strxfrm = strlcpy::<u8>,
    wcsxfrm = strlcpy::<Wide>
);
export!(
    strlcat,
    strndup,
    mempcpy,
    memccpy,
    bzero,
    explicit_bzero = bzero,
    bcopy,
    ffs
);
export!(wmemmove, wmemcpy = wmemmove, wmemset);

extern "C" fn strcpy<U: Unit>(target: Buffer<U>, text: Text<U>) -> Buffer<U> {
    stpcpy(target, text);
    target
}

extern "C" fn strncpy<U: Unit>(target: Buffer<U>, text: Text<U>, size: usize) -> Buffer<U> {
    stpncpy(target, text, size);
    target
}

extern "C" fn stpcpy<U: Unit>(target: Buffer<U>, text: Text<U>) -> Buffer<U> {
    target.finish(text.units())
}

extern "C" fn stpncpy<U: Unit>(mut target: Buffer<U>, text: Text<U>, size: usize) -> Buffer<U> {
    let units = text.prefix(size);
    target.push(units);
    let mut padding = target;
    repeat_n(U::ZERO, size - units.len()).for_each(|zero| padding.push(&[zero]));
    target
}

/// Where a string that has room to grow ends, looking at `limit` units at most, and its length.
fn end_of<U: Unit>(target: Text<U>, limit: usize) -> (Buffer<U>, usize) {
    let length = target.prefix(limit).len();
    // SAFETY: the callers' callers promise the room.
    let end = unsafe { Buffer::new(target.pointer().cast_mut().add(length)) };
    (end, length)
}

unsafe extern "C" fn strcat<U: Unit>(target: Text<U>, text: Text<U>) -> Text<U> {
    end_of(target, usize::MAX).0.finish(text.units());
    target
}

unsafe extern "C" fn strncat<U: Unit>(target: Text<U>, text: Text<U>, limit: usize) -> Text<U> {
    end_of(target, usize::MAX).0.finish(text.prefix(limit));
    target
}

extern "C" fn strlcpy<U: Unit>(target: Buffer<U>, text: Text<U>, size: usize) -> usize {
    let (units, mut target) = (text.units(), Bounded::new(target, size));
    target.push(units);
    target.finish();
    units.len()
}

unsafe extern "C" fn strlcat(target: Text, text: Text, size: usize) -> usize {
    let (end, length) = end_of(target, size);
    length + strlcpy(end, text, size - length)
}

extern "C" fn strdup<U: Unit>(text: Text<U>) -> *mut U {
    heap::copy_as_string(text.units())
}

extern "C" fn strndup(text: Text, limit: usize) -> *mut u8 {
    heap::copy_as_string(text.prefix(limit))
}

unsafe extern "C" fn mempcpy(mut target: Buffer, source: *const u8, count: usize) -> Buffer {
    // SAFETY: the caller passes that many bytes.
    target.push(unsafe { array(source, count) });
    target
}

unsafe extern "C" fn memccpy(
    target: Buffer,
    source: *const u8,
    last: c_int,
    count: usize,
) -> Buffer {
    // SAFETY: the caller passes that many bytes, or enough to hold `last`.
    unsafe {
        let found = memchr(source, last, count);
        if found.is_null() {
            mempcpy(target, source, count);
            return Buffer::NULL;
        }
        mempcpy(target, source, found.addr() - source.addr() + 1)
    }
}

unsafe extern "C" fn bzero(target: *mut u8, count: usize) {
    // SAFETY: the same contract.
    unsafe { target.write_bytes(0, count) }
}

unsafe extern "C" fn bcopy(source: *const u8, target: *mut u8, count: usize) {
    // SAFETY: the same contract.
    unsafe { ptr::copy(source, target, count) }
}

unsafe extern "C" fn wmemmove(target: *mut Wide, source: *const Wide, count: usize) -> *mut Wide {
    // SAFETY: the same contract.
    unsafe { ptr::copy(source, target, count) };
    target
}

unsafe extern "C" fn wmemset(target: *mut Wide, value: Wide, count: usize) -> *mut Wide {
    // SAFETY: the caller passes room for that many.
    unsafe { array_mut(target, count) }.fill(value);
    target
}

extern "C" fn ffs(bits: c_int) -> u32 {
    if bits == 0 {
        0
    } else {
        bits.trailing_zeros() + 1
    }
}

export_with_wide!(strtok_r wcstok);
export!(strsep = strsep::<u8>, strtok);

unsafe extern "C" fn strsep<U: Unit>(rest: &mut Text<U>, separators: Text<U>) -> Text<U> {
    let token = *rest;
    if !token.is_null() {
        let separator = strpbrk(token, separators);
        *rest = separator;
        if !separator.is_null() {
            rest.next();
            // SAFETY: the caller passes a string that may be written.
            unsafe { separator.pointer().cast_mut().write(U::ZERO) };
        }
    }
    token
}

unsafe extern "C" fn strtok_r<U: Unit>(
    text: Text<U>,
    separators: Text<U>,
    rest: &mut Text<U>,
) -> Text<U> {
    let text = if text.is_null() { *rest } else { text };
    if text.is_null() {
        return Text::NULL;
    }
    *rest = text.after(strspn(text, separators));
    if { *rest }.next().is_none() {
        return Text::NULL;
    }
    // SAFETY: the same contract.
    unsafe { strsep(rest, separators) }
}

unsafe extern "C" fn strtok(text: Text, separators: Text) -> Text {
    static REST: SpinMutex<Text> = SpinMutex::new(Text::NULL);
    // SAFETY: the rest is null, or within the string that the caller is still splitting.
    unsafe { strtok_r(text, separators, &mut REST.lock()) }
}
