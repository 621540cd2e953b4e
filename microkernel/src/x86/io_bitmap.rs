//! Which I/O ports a task may use.
//!
//! When ring 3 runs `in` or `out`, the CPU looks up the port in a bitmap that follows the TSS, and
//! faults if the bit is set. There is one TSS, at the same virtual address in every address space.
//! But a driver has its own pages mapped behind it, so loading CR3 switches the bitmap too.

use core::ops::RangeInclusive;

use pome_abi::{Error, layout::PAGE_SIZE};
use pome_kernel::TaskIndex;
use x86_64::{VirtAddr, instructions::tlb};

use super::cpu::{IO_BITMAP_PAGES, TSS, TSS_ADDRESS};
use super::memory::{Memory, Page};
use super::page_table::{OWNED, READ_ONLY, WRITABLE};
use super::{physical, physical_address_of};
use crate::Result;

const BITMAP_ADDRESS: u64 = TSS_ADDRESS + PAGE_SIZE;

#[repr(align(4096))]
struct AlignedPage(Page);

/// A page of bitmap that denies every port.
static DENY_ALL: AlignedPage = AlignedPage([0xFF; _]);

impl Memory {
    /// Maps the TSS, a bitmap that denies every port, and the byte of ones that must follow it.
    pub fn map_tss(&mut self, task: TaskIndex) -> Result {
        let tss = physical_address_of(&raw const TSS);
        self.set(task, TSS_ADDRESS, tss, WRITABLE)?;
        for page in 0..=IO_BITMAP_PAGES {
            let frame = physical_address_of(&DENY_ALL);
            self.set(task, BITMAP_ADDRESS + page * PAGE_SIZE, frame, READ_ONLY)?;
        }
        Ok(())
    }

    /// Clears bits in the task's bitmap. Until the first of these calls, it shares the kernel's.
    pub fn allow_ports(&mut self, task: TaskIndex, ports: RangeInclusive<u16>) -> Result {
        // Three tables and the bitmap. Running out halfway would leave the CPU without a TSS.
        if self.frames.free < 3 + IO_BITMAP_PAGES {
            return Err(Error::OutOfMemory);
        }
        let subtree = &mut self.root(task)[VirtAddr::new(TSS_ADDRESS).p4_index()];
        if !subtree.flags().contains(OWNED) {
            subtree.set_unused();
            self.map_tss(task)?;
            for page in (0..IO_BITMAP_PAGES).map(|index| BITMAP_ADDRESS + index * PAGE_SIZE) {
                let frame = self.allocate_copy(task, &DENY_ALL.0)?;
                self.set(task, page, frame, READ_ONLY | OWNED)?;
            }
            tlb::flush_all();
        }
        for port in ports.map(u64::from) {
            let byte = BITMAP_ADDRESS + port / 8;
            let frame = self.find(task, byte).ok_or(Error::NotMapped)?.addr();
            // SAFETY: the byte is in this task's own bitmap.
            unsafe { *physical::<u8>(frame.as_u64() + byte % PAGE_SIZE) &= !(1 << (port % 8)) };
        }
        Ok(())
    }
}
