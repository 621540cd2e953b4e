//! What is left of `stdlib.h`: sorting and division.

use core::cmp::Ordering;
use core::ffi::c_int;
use core::ptr::{null, swap_nonoverlapping};

pub type Compare = extern "C" fn(*const u8, *const u8) -> c_int;

type CompareWith = extern "C" fn(*const u8, *const u8, usize) -> c_int;

export!(qsort, qsort_r, bsearch);

pub unsafe extern "C" fn qsort(start: *mut u8, count: usize, size: usize, compare: Compare) {
    // SAFETY: the same contract.
    unsafe { sort(start, count, size, |left, right| compare(left, right)) }
}

unsafe extern "C" fn qsort_r(
    start: *mut u8,
    count: usize,
    size: usize,
    compare: CompareWith,
    context: usize,
) {
    // SAFETY: the same contract.
    unsafe {
        sort(start, count, size, |left, right| {
            compare(left, right, context)
        })
    }
}

/// A heapsort: it needs no memory, and stays within the array whatever `compare` says.
unsafe fn sort(
    start: *mut u8,
    count: usize,
    size: usize,
    compare: impl Fn(*const u8, *const u8) -> c_int,
) {
    let at = |index: usize| start.wrapping_add(index * size);
    let is_less = |left, right| compare(at(left), at(right)) < 0;
    // SAFETY: it is given two different indexes below `count`.
    let swap = |left, right| unsafe { swap_nonoverlapping(at(left), at(right), size) };
    let sink = |mut parent: usize, end: usize| {
        while 2 * parent + 1 < end {
            let left = 2 * parent + 1;
            let larger = left + usize::from(left + 1 < end && is_less(left, left + 1));
            if !is_less(parent, larger) {
                break;
            }
            swap(parent, larger);
            parent = larger;
        }
    };
    (0..count / 2).rev().for_each(|parent| sink(parent, count));
    for end in (1..count).rev() {
        swap(0, end);
        sink(0, end);
    }
}

extern "C" fn bsearch(
    key: *const u8,
    start: *const u8,
    count: usize,
    size: usize,
    compare: Compare,
) -> *const u8 {
    let mut range = 0..count;
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let element = start.wrapping_add(middle * size);
        match compare(key, element).cmp(&0) {
            Ordering::Less => range.end = middle,
            Ordering::Equal => return element,
            Ordering::Greater => range.start = middle + 1,
        }
    }
    null()
}

/// The quotient and the remainder.
#[repr(C)]
struct Division<T>(T, T);

export!(abs, labs, llabs = labs, imaxabs = labs);
export!(div, ldiv, lldiv = ldiv, imaxdiv = ldiv);

extern "C" fn abs(number: i32) -> i32 {
    number.wrapping_abs()
}

extern "C" fn labs(number: i64) -> i64 {
    number.wrapping_abs()
}

extern "C" fn div(dividend: i32, divisor: i32) -> Division<i32> {
    Division(dividend / divisor, dividend % divisor)
}

extern "C" fn ldiv(dividend: i64, divisor: i64) -> Division<i64> {
    Division(dividend / divisor, dividend % divisor)
}
