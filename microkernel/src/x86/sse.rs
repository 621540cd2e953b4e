//! The x87 and SSE registers, which are switched only for tasks that use them.
//!
//! While any other task runs, CR0.TS is set, and its first use of them traps here. From then on it
//! has them saved and loaded at each switch. A task that never uses them never pays.

use core::arch::asm;

use pome_abi::TaskId;
use pome_kernel::{Place, Tasks};
use x86_64::registers::control::{Cr0, Cr0Flags};

/// What `fxsave` writes.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct SaveArea {
    fcw: u16,
    x87_status: [u8; 22],
    mxcsr: u32,
    registers: [u8; 484],
}

impl SaveArea {
    /// As after a reset: zeros, with every exception masked.
    const INITIAL: Self = Self {
        fcw: 0x37F,
        x87_status: [0; _],
        mxcsr: 0x1F80,
        registers: [0; _],
    };
}

pub struct Sse {
    /// By place.
    pub saved: [SaveArea; TaskId::PLACES],
}

fn set_usable(usable: bool) {
    // SAFETY: the kernel itself uses no floating point.
    unsafe { Cr0::update(|flags| flags.set(Cr0Flags::TASK_SWITCHED, !usable)) };
}

impl Sse {
    pub const fn new() -> Self {
        Self {
            saved: [SaveArea::INITIAL; _],
        }
    }

    fn area(&mut self, task: Place) -> &mut SaveArea {
        &mut self.saved[usize::from(task.number())]
    }

    #[inline(never)]
    pub fn switch(&mut self, tasks: &Tasks, from: Place, to: Place) {
        if tasks[from].uses_sse {
            // SAFETY: the area has the size and alignment that the instruction needs.
            unsafe { asm!("fxsave64 [{}]", in(reg) self.area(from), options(nostack)) };
        }
        if tasks[to].uses_sse {
            self.load(to);
        } else {
            set_usable(false);
        }
    }

    pub fn load(&mut self, task: Place) {
        set_usable(true);
        // SAFETY: as above, and it holds what `fxsave` wrote or a valid initial state. `fninit`
        // clears the last-instruction pointers, which some CPUs do not restore.
        unsafe { asm!("fninit", "fxrstor64 [{}]", in(reg) self.area(task), options(nostack)) };
    }

    /// Leaves nothing of a destroyed task for the next one in its place.
    pub fn forget(&mut self, task: Place) {
        *self.area(task) = SaveArea::INITIAL;
    }
}
