//! Typed views of pages that another task maps too.

use core::cell::Cell;
use core::sync::atomic::{Ordering, compiler_fence};

use zerocopy::{FromBytes, IntoBytes, KnownLayout};

/// The pages at `address`, as a `T`. Every bit pattern is a valid `T`, so whatever the other task
/// wrote there is only ever wrong, never undefined.
///
/// # Safety
/// The pages stay mapped while the view lives, and it is the only view of them in this task.
pub unsafe fn view<'pages, T: FromBytes + IntoBytes + KnownLayout>(address: u64) -> &'pages mut T {
    // SAFETY: the caller's promise.
    let bytes = unsafe { core::slice::from_raw_parts_mut(address as *mut u8, size_of::<T>()) };
    T::mut_from_bytes(bytes).unwrap_or_else(|_| panic!("{address:#x} is not aligned"))
}

/// The pages at `address`, as a `T` made of atomics or cells, which any number of views may share.
///
/// # Safety
/// The pages are mapped for good, are aligned for `T`, and have no view but shared ones.
pub unsafe fn shared<T: FromBytes>(address: u64) -> &'static T {
    // SAFETY: the caller's promise, and `FromBytes`.
    unsafe { &*(address as *const T) }
}

/// Stores `value` after every store before it, and before every store after it.
///
/// A compiler may reorder stores, which a program cannot normally notice. But a server can be
/// killed between any two, and the next one reads what it left. So use this for the store that
/// makes the others count. There is one CPU, so only the compiler needs a fence.
#[inline(always)]
pub fn publish<T>(cell: &Cell<T>, value: T) {
    compiler_fence(Ordering::SeqCst);
    cell.set(value);
    compiler_fence(Ordering::SeqCst);
}

/// As `ptr::copy_nonoverlapping`, without the call to `memcpy`, which would cost the registers that
/// a message is in.
///
/// # Safety
/// As for that function.
#[inline(always)]
pub unsafe fn copy_words(from: *const u64, to: *mut u64, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(target_os = "none")]
        core::arch::asm!(
            "rep movsq",
            inout("rsi") from => _, inout("rdi") to => _, inout("rcx") count => _,
            options(nostack, preserves_flags),
        );
        #[cfg(not(target_os = "none"))]
        to.copy_from_nonoverlapping(from, count);
    }
}
