//! How an interrupted task gets all its registers back, without `iretq`. This works round two bugs
//! in QEMU's CPU, and can be skipped on a first reading.
//!
//! Before version 9.2, QEMU lets a far call or return use the stack with the kernel's rights. A task
//! could point `rsp` at the kernel and write there. Both instructions need a descriptor for ring-3
//! code, so the GDT has none. But `iretq`, the usual way back from an interrupt, needs it too. That
//! leaves `sysret`, which does not read the GDT, but overwrites rcx and r11.
//!
//! So each task has a *resume page*, which it can run but not write. The kernel puts the task's
//! rcx, r11 and rip there, and `sysret` goes to a stub in that page which loads the three. A task
//! that made a system call expects to lose rcx and r11, and needs no stub. Its saved `vector` is 0.
//!
//! The second bug is that QEMU obeys the virtual-8086 flag in a task's own 32-bit `iret`, and gives
//! the task whatever cs and I/O privilege it asks for. That mode can only run code below
//! `LOWEST_CODE`, where there is none, so the task faults at once. If an interrupt comes first, the
//! task is resumed without those flags at its 16-bit rip, and faults there.

use pome_abi::layout::{PAGE_SIZE, STACK_TOP, USER_END, USER_START};
use pome_abi::{Access, Error};
use pome_kernel::{Registers, Task, TaskIndex};
use x86_64::structures::gdt::DescriptorFlags;

use super::{Machine, Source, UserPages, cpu, physical, trace};

/// Between the stack and the task page, whose page table it shares.
pub const RESUME_PAGE: u64 = STACK_TOP + 8 * PAGE_SIZE;

#[repr(C)]
pub struct ResumePage {
    stub: [u8; 64],
    pub rcx: u64,
    pub r11: u64,
    pub rip: u64,
}

unsafe extern "C" {
    safe static RESUME_STUB: [u8; 64];
    fn return_by_iret(registers: &Registers) -> !;
}

impl Machine {
    /// The address space does not own the page, so a task that unmaps it does not free it.
    pub fn give_resume_page(&mut self, task: TaskIndex) -> crate::Result {
        let frame = self.memory.frames.allocate().ok_or(Error::OutOfMemory)?;
        // SAFETY: the page was allocated just now.
        unsafe { (*physical::<ResumePage>(frame)).stub = RESUME_STUB };
        self.kernel.tasks[task].resume_frame = frame;
        let page = UserPages::new(RESUME_PAGE, 1)?;
        let source = Source::Physical(frame as u32);
        self.memory.map(task, page, Access::Execute, source)
    }

    /// For a task that is being destroyed.
    pub fn free_resume_page(&mut self, task: TaskIndex) {
        let frame = self.kernel.tasks[task].resume_frame;
        // SAFETY: `give_resume_page` allocated it, and its task never runs again.
        unsafe { self.memory.frames.release(frame) };
    }
}

/// A task's registers. If it was stopped inside the stub, they are those that the stub would leave.
pub fn registers_of(task: &Task) -> Registers {
    let mut registers = task.registers;
    if registers.rip / PAGE_SIZE == RESUME_PAGE / PAGE_SIZE {
        // SAFETY: the page is the task's for as long as it lives.
        let page = unsafe { &*physical::<ResumePage>(task.resume_frame) };
        (registers.rcx, registers.r11, registers.rip) = (page.rcx, page.r11, page.rip);
    }
    registers
}

/// Has the current task run one instruction, and trap again. This returns only if that is not safe.
///
/// With the trap flag set, `sysret` would trap before the task had run anything. So single-stepping
/// needs `iretq`, and the code descriptor is put back for that one instruction. A far call is harmless
/// while rsp is in user space. The next entry to the kernel removes the descriptor again. The fast
/// path of `syscall` does not, so it stays off until the stepped task is destroyed.
pub fn step(task: &mut Task, steps_left: u64) {
    let user_space = USER_START..USER_END;
    if user_space.contains(&task.registers.rip) && user_space.contains(&task.registers.rsp) {
        cpu::single_step(task, steps_left);
        task.registers.vector = 0;
        trace::route_system_calls(true);
        // SAFETY: the CPU saved these registers in ring 3. It was not in virtual-8086 mode, where
        // rip is below `USER_START`, so cs is the task's own. The kernel's stack is given up.
        unsafe {
            cpu::GDT[cpu::USER_CODE.index() as usize] = DescriptorFlags::USER_CODE64.bits();
            return_by_iret(&task.registers)
        }
    }
}
