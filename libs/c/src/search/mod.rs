//! `search.h`: a hash table, linear search, linked queues and trees.

mod tree;

use alloc::vec::Vec;
use core::ffi::c_int;
use core::ptr::null_mut;

use spin::mutex::SpinMutex;
use xxhash_rust::xxh64::xxh64;

use crate::errno::{Errno, OrErrno};
use crate::pointers::Text;
use crate::stdlib::Compare;

/// An `ENTRY`. A slot with no key is free.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    key: Text,
    data: usize,
}

/// It never grows, since the program holds pointers into it.
static TABLE: SpinMutex<Vec<Entry>> = SpinMutex::new(Vec::new());

export!(hcreate, hdestroy, hsearch);

extern "C" fn hcreate(count: usize) -> c_int {
    let (mut table, slots) = (TABLE.lock(), count.max(4).saturating_mul(2));
    if !table.is_empty() {
        return 0;
    }
    let free = Entry {
        key: Text::NULL,
        data: 0,
    };
    let room = table.try_reserve_exact(slots).or(Err(Errno::NoMemory));
    room.map(|()| table.resize(slots, free))
        .map(|()| 1)
        .or_errno(0)
}

extern "C" fn hdestroy() {
    *TABLE.lock() = Vec::new();
}

extern "C" fn hsearch(wanted: Entry, action: c_int) -> *mut Entry {
    const ENTER: c_int = 1;
    let (mut table, key) = (TABLE.lock(), wanted.key.bytes());
    let home = (xxh64(key, 0) as usize).checked_rem(table.len());
    let (before, after) = table.split_at_mut(home.unwrap_or(0));
    let mut slots = after.iter_mut().chain(before);
    let found = match slots.find(|slot| slot.key.is_null() || slot.key.bytes() == key) {
        Some(slot) if !slot.key.is_null() => Ok(slot),
        _ if action != ENTER => Err(Errno::NotFound),
        None => Err(Errno::NoMemory),
        Some(free) => {
            *free = wanted;
            Ok(free)
        }
    };
    found.map(core::ptr::from_mut).or_errno(null_mut())
}

export!(lfind, lsearch);

extern "C" fn lfind(
    key: *const u8,
    start: *mut u8,
    count: &usize,
    size: usize,
    compare: Compare,
) -> *mut u8 {
    let mut elements = (0..*count).map(|index| start.wrapping_add(index * size));
    let found = elements.find(|&element| compare(key, element) == 0);
    found.unwrap_or(null_mut())
}

unsafe extern "C" fn lsearch(
    key: *const u8,
    start: *mut u8,
    count: &mut usize,
    size: usize,
    compare: Compare,
) -> *mut u8 {
    let found = lfind(key, start, count, size, compare);
    if !found.is_null() {
        return found;
    }
    let end = start.wrapping_add(*count * size);
    // SAFETY: the caller leaves room for one more.
    unsafe { end.copy_from(key, size) };
    *count += 1;
    end
}

/// How each element of a queue starts. Either link may be null.
#[repr(C)]
struct Links {
    next: *mut Links,
    previous: *mut Links,
}

export!(insque, remque);

/// # Safety
/// Each is null or an element.
unsafe fn join(first: *mut Links, second: *mut Links) {
    // SAFETY: the caller's promise.
    unsafe {
        if !first.is_null() {
            (*first).next = second;
        }
        if !second.is_null() {
            (*second).previous = first;
        }
    }
}

unsafe extern "C" fn insque(element: *mut Links, previous: *mut Links) {
    // SAFETY: the caller passes an element, and null or one that is in a queue.
    unsafe {
        join(
            element,
            previous.as_ref().map_or(null_mut(), |links| links.next),
        );
        join(previous, element);
    }
}

unsafe extern "C" fn remque(element: *mut Links) {
    // SAFETY: the caller passes an element that is in a queue.
    unsafe { join((*element).previous, (*element).next) }
}
