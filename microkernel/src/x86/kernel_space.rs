//! The kernel's own address space, whose upper half every task shares.
//!
//! The tables of `boot.s` let everything be written and run. In these, only code runs and only
//! variables are written, and the page below the stack is left out to catch an overflow.

use pome_abi::layout::PAGE_SIZE;
use pome_kernel::TaskIndex;
use x86_64::{PhysAddr, VirtAddr, structures::paging::PageTableFlags as Flags};

use super::page_table::{READ_ONLY, WRITABLE, activate};
use super::{KERNEL_BASE, PHYSICAL_WINDOW, memory::Memory, physical_address_of};

// From `kernel.ld` and `boot.s`.
unsafe extern "C" {
    static KERNEL_CODE: u8;
    static KERNEL_CONSTANTS: u8;
    static KERNEL_VARIABLES: u8;
    pub static KERNEL_STACK_GUARD: u8;
    pub static KERNEL_STACK_TOP: u8;
    static PHYSICAL_WINDOW_TABLE: u8;
}

impl Memory {
    /// Builds it, as the idle task's, and leaves the boot page tables for it.
    pub fn enter_kernel_space(&mut self) -> crate::Result {
        let kernel = TaskIndex::IDLE;
        self.space(kernel).root = self.allocate(kernel)?;
        let window = PhysAddr::new(physical_address_of(&raw const PHYSICAL_WINDOW_TABLE));
        self.root(kernel)[VirtAddr::new(PHYSICAL_WINDOW).p4_index()].set_addr(window, WRITABLE);
        self.map_tss(kernel)?;

        let constants = &raw const KERNEL_CONSTANTS as u64;
        let variables = &raw const KERNEL_VARIABLES as u64;
        let guard = &raw const KERNEL_STACK_GUARD as u64;
        let stack = guard + PAGE_SIZE..&raw const KERNEL_STACK_TOP as u64;
        for (range, flags) in [
            (&raw const KERNEL_CODE as u64..constants, Flags::PRESENT),
            (constants..variables, READ_ONLY),
            (variables..guard, WRITABLE),
            (stack, WRITABLE),
        ] {
            for page in range.step_by(PAGE_SIZE as usize) {
                self.set(kernel, page, page - KERNEL_BASE, flags)?;
            }
        }
        activate(self.space(kernel).root);
        Ok(())
    }
}
