//! What the kernel does on each entry, between the assembly that saves one task and the assembly
//! that loads another.
//!
//! Both handlers have the same shape: change the kernel's state, and then call `leave`, which asks
//! the scheduler for a task and switches to its address space. That is the whole context switch.

use pome_abi::backtrace::Backtrace;
use pome_abi::layout::USER_END;
use pome_abi::{Fault, Irq, TaskId};
use pome_kernel::{Registers, TaskIndex};
use x86_64::VirtAddr;
use x86_64::registers::control::Cr2;
use x86_64::structures::idt::ExceptionVector;

use super::{Machine, cpu, page_table, resume};

/// Vectors below this are the CPU's exceptions.
pub const FIRST_IRQ_VECTOR: u8 = 32;
pub const TIMER_VECTOR: u8 = 48;
/// Older CPUs force its low four bits to one.
pub const SPURIOUS_VECTOR: u8 = 63;
pub const VECTORS: usize = 64;

unsafe extern "C" {
    pub safe static INTERRUPT_STUBS: [[u8; 16]; VECTORS];
    fn leave_kernel();
}

pub fn leave_boot(machine: &mut Machine) -> ! {
    machine.kernel.time.tick_soon();
    machine.timer.fire_within_a_tick();
    let registers = machine.leave();
    // SAFETY: `leave` has readied the CPU for these registers, and the stack is given up.
    unsafe { core::arch::asm!("jmp {}", sym leave_kernel, in("rax") registers, options(noreturn)) }
}

#[inline(never)]
pub extern "C" fn on_syscall() -> *const Registers {
    // SAFETY: this is an entry to the kernel.
    let machine = unsafe { super::machine() };
    machine.system_call();
    machine.leave()
}

pub extern "C" fn on_kernel_exception(saved: &Registers) -> ! {
    panic!("exception in the kernel: {:x?}", describe(saved))
}

#[inline(never)]
pub extern "C" fn on_interrupt(saved: *const Registers) -> *const Registers {
    // SAFETY: the entry stub has just filled it, and no reference to it exists yet.
    let vector = unsafe { (*saved).vector as u8 };
    // SAFETY: this is an entry to the kernel, from a task or the idle loop.
    let machine = unsafe { super::machine() };
    let is_nmi = vector == ExceptionVector::NonMaskableInterrupt as u8;
    if is_nmi || vector == ExceptionVector::Debug as u8 {
        // SAFETY: these have stacks of their own, so the task was saved there and not in the task table.
        machine.kernel.current().registers = unsafe { *saved };
    }
    if vector < FIRST_IRQ_VECTOR && !is_nmi {
        machine.exception(vector);
    } else if let Some(irq) = Irq::new(vector.wrapping_sub(FIRST_IRQ_VECTOR).into()) {
        machine.kernel.interrupt(irq);
    } else if vector == TIMER_VECTOR {
        machine.timer_expired();
    }
    // The tick stops while the CPU is idle. Now that a task is ready, it is needed again.
    if !machine.kernel.time.is_ticking() && machine.kernel.scheduler.ready_bits != 0 {
        machine.kernel.time.tick_soon();
        machine.timer.fire_within_a_tick();
    }
    machine.leave()
}

fn describe(registers: &Registers) -> Fault {
    let is_page_fault = registers.vector == ExceptionVector::Page as u64;
    Fault {
        vector: registers.vector,
        error_code: registers.error_code,
        address: if is_page_fault { Cr2::read_raw() } else { 0 },
        rip: registers.rip,
        rsp: registers.rsp,
        rbp: registers.rbp,
        rdx: registers.message.words[0],
    }
}

impl Machine {
    /// Unless the kernel can mend it, the current task is stopped and `init` is told.
    #[inline(never)]
    fn exception(&mut self, vector: u8) {
        let index = self.kernel.scheduler.current;
        let task = self.kernel.current();
        let trapped_at = task.registers.rip;
        task.registers = resume::registers_of(task);
        // Some exceptions are not faults: the first use of SSE, and the stack's next page.
        if vector == ExceptionVector::DeviceNotAvailable as u8 {
            task.uses_sse = true;
            return self.sse.load(index);
        }
        if vector == ExceptionVector::Page as u8 && self.memory.grow_stack(index, Cr2::read_raw()) {
            return;
        }
        // A single step that ended in the resume stub does not count as one of the task's own.
        let steps = u64::from(trapped_at == task.registers.rip);
        if vector == ExceptionVector::Debug as u8 && task.steps_left > steps {
            resume::step(task, task.steps_left - steps);
        }
        // The error code of a far return is the selector that it popped, and QEMU lets a task pop
        // that from the kernel's memory. It must not get to see it.
        if vector == ExceptionVector::GeneralProtection as u8 && task.registers.rsp > USER_END {
            task.registers.error_code = 0;
        }
        let fault = describe(&task.registers);
        if task.id == TaskId::SUPERVISOR {
            super::panic::send(&Backtrace::new("init", [fault.rip]));
            panic!("init faulted: {fault:x?}");
        }
        self.kernel.fault(&fault);
    }

    #[inline(never)]
    fn timer_expired(&mut self) {
        self.timer.acknowledge();
        let now = self.timer.now();
        self.kernel.advance(now);
        if !self.kernel.time.is_ticking() && self.kernel.scheduler.ready_bits != 0 {
            self.kernel.time.tick_after(now);
        }
        self.timer.arm(self.kernel.time.next_event(), now);
    }

    /// Chooses the next task, and switches all but its general registers, which it returns.
    #[inline(always)]
    fn leave(&mut self) -> *const Registers {
        let previous = self.kernel.scheduler.current;
        self.kernel.scheduler.schedule(&mut self.kernel.tasks);
        let next = self.kernel.scheduler.current;
        let task = &self.kernel.tasks[next];
        if next != previous {
            let end = (&raw const task.registers).wrapping_add(1) as u64;
            // SAFETY: the CPU reads this only on an interrupt, and they are off. The address of
            // one of the kernel's variables is canonical.
            unsafe { cpu::TSS.0.privilege_stack_table[0] = VirtAddr::new_unsafe(end) };
            if task.uses_sse || self.kernel.tasks[previous].uses_sse {
                self.sse.switch(&self.kernel.tasks, previous, next);
            }
            // The idle task keeps the last address space, which is likely to be needed next.
            if next == TaskIndex::IDLE {
                self.kernel.time.note_running(previous);
            } else {
                page_table::activate(task.page_table);
            }
        }
        &task.registers
    }
}
