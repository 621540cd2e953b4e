//! The x86_64 machine: booting, entering and leaving the kernel, paging and the timer. All of the
//! kernel's `unsafe` is in this folder.

mod assembly;
mod boot;
mod cpu;
mod entry;
mod frames;
mod io_bitmap;
mod kernel_space;
mod memory;
mod page_table;
mod panic;
mod pic;
mod resume;
mod sse;
mod timer;
mod trace;

use pome_kernel::Kernel;

pub use cpu::{single_step, user_registers};
pub use memory::{Source, UserPages};
pub use pic::enable_irqs;
pub use resume::registers_of;
pub use trace::route_system_calls;

/// Every variable of the kernel.
pub struct Machine {
    pub kernel: Kernel,
    pub memory: memory::Memory,
    pub timer: timer::Timer,
    pub sse: sse::Sse,
}

static mut MACHINE: Machine = Machine {
    kernel: Kernel::new(),
    memory: memory::Memory::new(),
    timer: timer::Timer::UNCALIBRATED,
    sse: sse::Sse::new(),
};

/// # Safety
/// Call it once per entry to the kernel. With one CPU and interrupts off, the reference is then
/// the only one.
#[inline]
unsafe fn machine() -> &'static mut Machine {
    let machine = &raw mut MACHINE;
    // SAFETY: the caller's promise.
    unsafe { &mut *machine }
}

/// A virtual address of the kernel's is its physical one plus this.
const KERNEL_BASE: u64 = 0xFFFF_FFFF_8000_0000;
/// The direct map: the first 4 GiB of physical addresses appear here, in every address space.
const PHYSICAL_WINDOW: u64 = 0xFFFF_8000_0000_0000;

const fn physical<T>(address: u64) -> *mut T {
    (PHYSICAL_WINDOW + address) as *mut T
}

/// The physical address of one of the kernel's own variables.
fn physical_address_of<T>(variable: *const T) -> u64 {
    variable as u64 - KERNEL_BASE
}
