//! `malloc` and its kin, on the heap that Rust programs have.

use alloc::alloc::{Layout, alloc, dealloc, realloc as resize};
use alloc::boxed::Box;
use core::ffi::c_int;
use core::ptr::{NonNull, null_mut};

use crate::errno::{Errno, OrErrno, Result};
use crate::pointers::{Buffer, Unit};
use crate::process::crash;

/// By their C names, since a program may bring its own, and then frees with that.
pub mod linked {
    unsafe extern "C" {
        pub safe fn malloc(size: usize) -> *mut u8;
        pub fn realloc(block: *mut u8, size: usize) -> *mut u8;
        pub fn free(block: *mut u8);
    }
}

/// `units` and a zero, for the program to free. Null if there is no room.
pub fn copy_as_string<U: Unit>(units: &[U]) -> *mut U {
    let block = linked::malloc(size_of_val(units) + size_of::<U>()).cast::<U>();
    if !block.is_null() {
        // SAFETY: it was allocated for this.
        unsafe { Buffer::new(block) }.finish(units);
    }
    block
}

/// Makes `block`, which has `size` bytes, hold at least `needed`. If it cannot, both stay.
///
/// # Safety
/// `block` is null or from `malloc`.
pub unsafe fn reserve(block: &mut *mut u8, size: &mut usize, needed: usize) -> Result {
    if block.is_null() || needed > *size {
        let wanted = needed.checked_next_power_of_two().unwrap_or(needed);
        let grown = [wanted, needed].into_iter().find_map(|size| {
            // SAFETY: the caller's promise.
            let grown = unsafe { linked::realloc(*block, size) };
            (!grown.is_null()).then_some((grown, size))
        });
        (*block, *size) = grown.ok_or(Errno::NoMemory)?;
    }
    Ok(())
}

/// `Box::new`, but that ends the program when memory runs out.
pub fn try_box<T>(value: T) -> Result<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the layout is not empty, and is the one that a box of this type frees.
    unsafe {
        let place = NonNull::new(alloc(Layout::new::<T>()).cast::<T>()).ok_or(Errno::NoMemory)?;
        place.write(value);
        Ok(Box::from_raw(place.as_ptr()))
    }
}

/// Lies just before each block, since Rust's allocator must be told what it gave out.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Header {
    size: usize,
    /// Also the distance from the start of the allocation to the block.
    alignment: u32,
    /// [`Self::IN_USE`], to catch most second frees and stray pointers.
    mark: u32,
}

impl Header {
    const IN_USE: u32 = 0xA110_CA7E;

    fn new(size: usize, alignment: usize) -> Result<Self> {
        let alignment = alignment
            .max(size_of::<Self>())
            .try_into()
            .or(Err(Errno::NoMemory))?;
        Ok(Self {
            size,
            alignment,
            mark: Self::IN_USE,
        })
    }

    fn layout(self) -> Result<Layout> {
        let alignment = self.alignment as usize;
        Layout::from_size_align(self.size.saturating_add(alignment), alignment)
            .or(Err(Errno::NoMemory))
    }

    /// Makes a block of an allocation, unless that is null.
    ///
    /// # Safety
    /// `allocation` has this header's layout.
    unsafe fn install(self, allocation: *mut u8) -> Result<*mut u8> {
        if allocation.is_null() {
            return Err(Errno::NoMemory);
        }
        // SAFETY: the block starts within the allocation, and at least a header into it.
        unsafe {
            let block = allocation.add(self.alignment as usize);
            block.cast::<Self>().sub(1).write(self);
            Ok(block)
        }
    }

    /// Undoes [`Self::install`]. Returns the allocation and its layout too.
    ///
    /// # Safety
    /// `block` is from `install`.
    unsafe fn remove(block: *mut u8) -> (Self, *mut u8, Layout) {
        let place = block.cast::<Self>().wrapping_sub(1);
        // SAFETY: the caller's promise.
        let header = place.is_aligned().then(|| unsafe { place.read() });
        let header = header.filter(|header| header.mark == Self::IN_USE);
        let Some((header, Ok(layout))) = header.map(|it| (it, it.layout())) else {
            crash(format_args!(
                "{block:p} is not a block from malloc, or has been freed or overrun"
            ));
        };
        // SAFETY: as above. It is volatile, or a write to what is about to be freed would go.
        unsafe { (&raw mut (*place).mark).write_volatile(0) };
        (
            header,
            block.wrapping_sub(header.alignment as usize),
            layout,
        )
    }
}

fn allocate(size: usize, alignment: usize) -> Result<*mut u8> {
    if !alignment.is_power_of_two() {
        return Err(Errno::Invalid);
    }
    let header = Header::new(size, alignment)?;
    // SAFETY: the layout is the header's, and never empty.
    unsafe { header.install(alloc(header.layout()?)) }
}

export!(
    malloc,
    calloc,
    realloc,
    reallocarray,
    free,
    aligned_alloc,
    memalign = aligned_alloc,
    posix_memalign
);

extern "C" fn malloc(size: usize) -> *mut u8 {
    aligned_alloc(1, size)
}

extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut u8 {
    allocate(size, alignment).or_errno(null_mut())
}

extern "C" fn posix_memalign(place: &mut *mut u8, alignment: usize, size: usize) -> c_int {
    if alignment < size_of::<usize>() {
        return Errno::Invalid as c_int;
    }
    let stored = allocate(size, alignment).map(|block| *place = block);
    stored.map_or_else(|error| error as c_int, |()| 0)
}

extern "C" fn calloc(count: usize, size: usize) -> *mut u8 {
    let size = count.saturating_mul(size);
    // Otherwise the optimizer would see a `malloc` and a `memset`, and call `calloc`.
    let block = core::hint::black_box(linked::malloc(size));
    if !block.is_null() {
        // SAFETY: it is that large.
        unsafe { block.write_bytes(0, size) };
    }
    block
}

unsafe extern "C" fn realloc(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        return malloc(size);
    }
    // SAFETY: the caller passes a block. Each header is installed in an allocation of its layout.
    unsafe {
        if size == 0 {
            free(block);
            return null_mut();
        }
        let (old, allocation, layout) = Header::remove(block);
        let new = Header { size, ..old };
        let resized = new
            .layout()
            .and_then(|it| new.install(resize(allocation, layout, it.size())));
        resized
            .inspect_err(|_| _ = old.install(allocation))
            .or_errno(null_mut())
    }
}

unsafe extern "C" fn reallocarray(block: *mut u8, count: usize, size: usize) -> *mut u8 {
    // SAFETY: the same contract.
    unsafe { linked::realloc(block, count.saturating_mul(size)) }
}

unsafe extern "C" fn free(block: *mut u8) {
    if !block.is_null() {
        // SAFETY: the caller passes a block, and gives it up.
        unsafe {
            let (_, allocation, layout) = Header::remove(block);
            dealloc(allocation, layout);
        }
    }
}
