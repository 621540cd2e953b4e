//! The allocator of physical pages, or *frames*.
//!
//! A frame that is given back joins a free list, which is kept in the free frames themselves. RAM
//! that has never been used is kept as ranges instead, so that booting need not touch all of it.

use core::ops::Range;

use pome_abi::layout::PAGE_SIZE;

use super::physical;

/// The direct map ends here, and RAM above it goes unused.
const RAM_LIMIT: u64 = 4 << 30;
/// Far more than a BIOS reports. Any further ones go unused.
const MAX_RANGES: usize = 128;

pub struct Frames {
    /// RAM that has never been handed out.
    untouched: heapless::Vec<Range<u64>, MAX_RANGES>,
    /// The head of the free list. Each frame holds the address of the next, or zero.
    free_list: u64,
    pub free: u64,
    pub total: u64,
}

impl Frames {
    pub const fn new() -> Self {
        Self {
            untouched: heapless::Vec::new(),
            free_list: 0,
            free: 0,
            total: 0,
        }
    }

    pub fn add(&mut self, ram: Range<u64>) {
        let start = ram.start.next_multiple_of(PAGE_SIZE);
        let count = ram.end.min(RAM_LIMIT).saturating_sub(start) / PAGE_SIZE;
        let whole_pages = start..start + count * PAGE_SIZE;
        if count > 0 && self.untouched.push(whole_pages).is_ok() {
            self.free += count;
            self.total += count;
        }
    }

    /// The address of a page of zeros.
    pub fn allocate(&mut self) -> Option<u64> {
        if self.free_list == 0 {
            return self.allocate_run(1);
        }
        // SAFETY: `release` wrote this link, and the page has been free since.
        let next = unsafe { physical::<u64>(self.free_list).read() };
        let frame = core::mem::replace(&mut self.free_list, next);
        Some(self.hand_out(frame, 1))
    }

    /// The address of `count` pages of zeros side by side, as a device needs them for DMA.
    pub fn allocate_run(&mut self, count: u64) -> Option<u64> {
        let fits = |range: &&mut Range<u64>| (range.end - range.start) / PAGE_SIZE >= count;
        let range = self.untouched.iter_mut().find(fits)?;
        let first = range.start;
        range.start += count * PAGE_SIZE;
        Some(self.hand_out(first, count))
    }

    fn hand_out(&mut self, first: u64, count: u64) -> u64 {
        self.free -= count;
        // Volatile, or the compiler would make this a `rep stos`, which QEMU runs many times slower.
        for word in 0..(count * PAGE_SIZE) as usize / size_of::<u64>() {
            // SAFETY: the pages are RAM that nobody else has.
            unsafe { physical::<u64>(first).add(word).write_volatile(0) };
        }
        first
    }

    /// # Safety
    /// `frame` came from `allocate`, and nothing will use it again.
    pub unsafe fn release(&mut self, frame: u64) {
        // SAFETY: the caller's promise.
        unsafe { physical::<u64>(frame).write(self.free_list) };
        self.free_list = frame;
        self.free += 1;
    }
}
