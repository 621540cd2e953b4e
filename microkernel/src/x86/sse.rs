//! The x87 and SSE registers, which are switched only for tasks that use them.
//!
//! Saving them costs 512 bytes a switch, and most tasks never touch them. Such a task runs with the
//! flag CR0.TS set, so that its first floating-point instruction traps. The kernel then notes that it
//! uses them, and from then on saves and loads them at each switch.

use core::arch::asm;

use pome_abi::TaskId;
use pome_kernel::{TaskIndex, Tasks};
use x86_64::registers::control::{Cr0, Cr0Flags};

const FCW_AT_RESET: u16 = 0x37F;
const MXCSR_AT_RESET: u32 = 0x1F80;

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
        fcw: FCW_AT_RESET,
        x87_status: [0; _],
        mxcsr: MXCSR_AT_RESET,
        registers: [0; _],
    };
}

pub struct Sse {
    /// By task index.
    pub saved: [SaveArea; TaskId::TABLE_SIZE],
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

    fn area(&mut self, task: TaskIndex) -> &mut SaveArea {
        &mut self.saved[usize::from(task.number())]
    }

    #[inline(never)]
    pub fn switch(&mut self, tasks: &Tasks, from: TaskIndex, to: TaskIndex) {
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

    pub fn load(&mut self, task: TaskIndex) {
        set_usable(true);
        // SAFETY: as above, and it holds what `fxsave` wrote or a valid initial state. `fninit`
        // clears the last-instruction pointers, which some CPUs do not restore.
        unsafe { asm!("fninit", "fxrstor64 [{}]", in(reg) self.area(task), options(nostack)) };
    }

    /// Leaves nothing of a destroyed task for the next one at its index.
    pub fn forget(&mut self, task: TaskIndex) {
        *self.area(task) = SaveArea::INITIAL;
    }
}
