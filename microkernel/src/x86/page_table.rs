//! Walking x86_64's four levels of page table.
//!
//! A virtual address is four indexes of 9 bits, one for each level, and an offset of 12. An entry
//! holds the *physical* address of the next table, so the kernel reaches that through its direct map.

use pome_abi::layout::USER_END;
use pome_kernel::TaskIndex;
use x86_64::structures::paging::page_table::{PageTable, PageTableEntry, PageTableFlags as Flags};
use x86_64::{PhysAddr, VirtAddr};

use super::{memory::Memory, physical};
use crate::Result;

pub const LEVELS: u8 = 4;
/// The CPU ignores this bit. It marks a frame that is freed with the address space.
pub const OWNED: Flags = Flags::BIT_9;
pub const READ_ONLY: Flags = Flags::PRESENT.union(Flags::NO_EXECUTE);
pub const WRITABLE: Flags = READ_ONLY.union(Flags::WRITABLE);

/// Switches address space. Loading CR3 also empties the TLB, so it is not done without need.
#[inline]
pub fn activate(root: u64) {
    // SAFETY: every address space maps the kernel alike.
    unsafe {
        let active: u64;
        core::arch::asm!("mov {}, cr3", out(reg) active, options(nomem, nostack));
        if active != root {
            core::arch::asm!("mov cr3, {}", in(reg) root, options(nostack));
        }
    }
}

/// # Safety
/// A page table is at `frame`, and no other reference to it is in use.
pub unsafe fn table_at<'table>(frame: u64) -> &'table mut PageTable {
    // SAFETY: the caller's promise.
    unsafe { &mut *physical(frame) }
}

impl Memory {
    pub fn root(&mut self, task: TaskIndex) -> &mut PageTable {
        // SAFETY: a live task has a root, and the reference borrows `self`.
        unsafe { table_at(self.space(task).root) }
    }

    /// The entry that maps `address`, if it is mapped.
    pub fn find(&mut self, task: TaskIndex, address: u64) -> Option<&mut PageTableEntry> {
        let address = VirtAddr::new_truncate(address);
        let mut table = self.root(task);
        for index in [address.p4_index(), address.p3_index(), address.p2_index()] {
            // SAFETY: outside the direct map, an upper entry in use points to a table.
            table = unsafe { table_at(table[index].frame().ok()?.start_address().as_u64()) };
        }
        Some(&mut table[address.p1_index()]).filter(|entry| !entry.is_unused())
    }

    /// The entry for `address`. Any tables that are missing on the way to it are made.
    pub fn prepare(&mut self, task: TaskIndex, address: u64) -> Result<&mut PageTableEntry> {
        let mut flags = Flags::PRESENT | Flags::WRITABLE | OWNED;
        flags.set(Flags::USER_ACCESSIBLE, address < USER_END);
        let address = VirtAddr::new_truncate(address);
        let mut frame = self.space(task).root;
        for index in [address.p4_index(), address.p3_index(), address.p2_index()] {
            // SAFETY: as in `find`. Allocating touches no page table.
            let entry = unsafe { &mut table_at(frame)[index] };
            if entry.is_unused() {
                entry.set_addr(PhysAddr::new(self.allocate(task)?), flags);
            }
            frame = entry.addr().as_u64();
        }
        // SAFETY: as in `find`.
        Ok(unsafe { &mut table_at(frame)[address.p1_index()] })
    }

    /// Maps one page, whatever was there.
    pub fn set(&mut self, task: TaskIndex, address: u64, frame: u64, flags: Flags) -> Result {
        let entry = self.prepare(task, address)?;
        entry.set_addr(PhysAddr::new(frame), flags);
        Ok(())
    }
}
