//! What the kernel does on each entry, between the assembly that saves one task and the assembly
//! that loads another.

use core::mem::offset_of;

use pome_abi::backtrace::Backtrace;
use pome_abi::{Capability, Fault, Irq, Slot, Syscall, TaskId, TaskState};
use pome_kernel::{EndpointState, Place, Registers, Task};
use x86_64::VirtAddr;
use x86_64::registers::control::Cr2;
use x86_64::registers::rflags::RFlags;
use x86_64::structures::idt::ExceptionVector;
use x86_64::structures::tss::TaskStateSegment;

use super::{MACHINE, Machine, cpu, memory, pic, trace};

/// Vectors below this are the CPU's exceptions.
pub const FIRST_IRQ_VECTOR: u8 = 32;
pub const TIMER_VECTOR: u8 = 48;
/// Older CPUs force its low four bits to one.
pub const SPURIOUS_VECTOR: u8 = 63;
pub const VECTORS: usize = 64;

const _: () =
    assert!(offset_of!(Task, registers) == 0 && size_of::<Registers>().is_multiple_of(16));
const _: () = assert!(size_of::<Capability>() == 2 && size_of::<EndpointState>() == 4);
const _: () = assert!(Syscall::Call as u8 == 0 && Syscall::ReplyReceive as u8 == 1);

core::arch::global_asm!(
    include_str!("fast_path.s"),
    include_str!("entry.s"),
    machine = sym MACHINE,
    tss = sym cpu::TSS,
    on_interrupt = sym trace::ON_INTERRUPT,
    on_kernel_exception = sym on_kernel_exception,
    on_syscall = sym trace::ON_SYSCALL,
    VECTORS = const VECTORS,
    FIRST_SECONDARY_VECTOR = const pic::FIRST_SECONDARY_VECTOR,
    SECONDARY_PIC = const pic::SECONDARY,
    OCW2_EOI = const pic::OCW2_EOI,
    REPLY_RECEIVE = const Syscall::ReplyReceive as u8,
    SLOTS = const Slot::COUNT,
    CALL_TAG = const Capability::CALL_TAG,
    SERVE_TAG = const Capability::SERVE_TAG,
    READY = const TaskState::Ready as u8,
    RECEIVING = const TaskState::Receiving as u8,
    AWAITING_REPLY = const TaskState::AwaitingReply as u8,
    TASK_SIZE = const size_of::<Task>(),
    REGISTERS_SIZE = const size_of::<Registers>(),
    RING_0_STACK = const offset_of!(TaskStateSegment, privilege_stack_table),
    TASKS = const offset_of!(Machine, kernel.tasks),
    CURRENT = const offset_of!(Machine, kernel.scheduler.current),
    CONTENDERS = const offset_of!(Machine, kernel.scheduler.contenders),
    ENDPOINT_SERVER = const ENDPOINTS + offset_of!(EndpointState, server),
    ENDPOINT_FIRST_CALLER = const ENDPOINTS + offset_of!(EndpointState, callers.first),
    MESSAGE = const offset_of!(Registers, message),
    RAX = const offset_of!(Registers, rax),
    RBX = const offset_of!(Registers, rbx),
    RBP = const offset_of!(Registers, rbp),
    RDI = const offset_of!(Registers, rdi),
    RIP = const offset_of!(Registers, rip),
    RSP = const offset_of!(Registers, rsp),
    RFLAGS = const offset_of!(Registers, rflags),
    ID = const offset_of!(Task, id),
    STATE = const offset_of!(Task, state),
    PRIORITY = const offset_of!(Task, priority),
    YIELDS_TO = const offset_of!(Task, yields_to),
    CAPABILITIES = const offset_of!(Task, capabilities),
    CALLER = const offset_of!(Task, caller),
    CALLEE = const offset_of!(Task, callee),
    PENDING = const offset_of!(Task, pending),
    PAGE_TABLE = const offset_of!(Task, page_table),
    OWNS_SSE = const offset_of!(Task, owns_sse),
    CALLS = const offset_of!(Task, calls),
    RECEIVES = const offset_of!(Task, receives),
);

const ENDPOINTS: usize = offset_of!(Machine, kernel.endpoints);

unsafe extern "C" {
    static INTERRUPT_STUBS: [[u8; 16]; VECTORS];
    fn syscall_entry();
    fn leave_kernel();
    fn idle_loop();
}

pub fn stub_address(vector: usize) -> VirtAddr {
    VirtAddr::from_ptr(
        (&raw const INTERRUPT_STUBS)
            .cast::<[u8; 16]>()
            .wrapping_add(vector),
    )
}

pub fn syscall_address() -> VirtAddr {
    VirtAddr::from_ptr(syscall_entry as *const ())
}

fn end_of_registers(task: &Task) -> VirtAddr {
    // SAFETY: the address of one of the kernel's variables is canonical.
    unsafe { VirtAddr::new_unsafe((&raw const task.registers).wrapping_add(1) as u64) }
}

/// The idle task runs in ring 0, where an interrupt keeps the stack that it finds. So its stack
/// is where the TSS would point for any other task.
pub fn prepare_idle(idle: &mut Task) {
    idle.registers = Registers {
        rip: idle_loop as *const () as u64,
        rsp: end_of_registers(idle).as_u64(),
        cs: cpu::KERNEL_CODE.0.into(),
        ss: cpu::KERNEL_DATA.0.into(),
        rflags: RFlags::INTERRUPT_FLAG.bits(),
        ..Registers::ZERO
    };
}

pub fn leave_boot(machine: &mut Machine) -> ! {
    machine.start_ticking();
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

extern "C" fn on_kernel_exception(saved: &Registers) -> ! {
    panic!("exception in the kernel: {:x?}", describe(saved))
}

#[inline(never)]
pub extern "C" fn on_interrupt(saved: *const Registers) -> *const Registers {
    // SAFETY: the entry stub has just filled it, and no reference to it exists yet.
    let vector = unsafe { (*saved).vector as u8 };
    // SAFETY: this is an entry to the kernel, from a task or the idle loop.
    let machine = unsafe { super::machine() };
    if vector < FIRST_IRQ_VECTOR {
        machine.exception(vector);
    } else if let Some(irq) = Irq::new((vector - FIRST_IRQ_VECTOR).into()) {
        machine.kernel.interrupt(irq);
    } else if vector == TIMER_VECTOR {
        machine.timer_expired();
    }
    if !machine.kernel.time.is_ticking() && machine.kernel.scheduler.contenders != 0 {
        machine.start_ticking();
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
    #[inline(never)]
    fn exception(&mut self, vector: u8) {
        let place = self.kernel.scheduler.current;
        let task = self.kernel.current();
        if vector == ExceptionVector::DeviceNotAvailable as u8 {
            self.sse.hand_to(&mut self.kernel.tasks, place);
        } else if vector == ExceptionVector::Debug as u8 && task.fuse > 1 {
            task.fuse -= 1;
        } else {
            let fault = describe(&task.registers);
            if task.id == TaskId::SUPERVISOR {
                super::panic::send(&Backtrace::new("init", [fault.rip]));
                panic!("init faulted: {fault:x?}");
            }
            self.kernel.fault(&fault);
        }
    }

    #[inline(never)]
    fn timer_expired(&mut self) {
        self.timer.acknowledge();
        let now = self.timer.now();
        self.kernel.advance(now);
        self.timer.arm(self.kernel.time.next_event(), now);
    }

    #[inline]
    fn start_ticking(&mut self) {
        let now = self.timer.now();
        self.kernel.time.tick_after(now);
        self.timer.arm(self.kernel.time.next_event(), now);
    }

    /// Chooses a task and readies the CPU for it, all but the registers that it returns.
    #[inline(always)]
    fn leave(&mut self) -> *const Registers {
        let previous = self.kernel.scheduler.current;
        self.kernel.scheduler.choose(&mut self.kernel.tasks);
        let next = self.kernel.scheduler.current;
        let task = &self.kernel.tasks[next];
        if next != previous {
            // SAFETY: the CPU reads this only on an interrupt, and they are off.
            unsafe { cpu::TSS.0.privilege_stack_table[0] = end_of_registers(task) };
            if task.owns_sse || self.kernel.tasks[previous].owns_sse {
                super::sse::set_usable(task.owns_sse);
            }
            // The idle task keeps the last address space, which is likely to be needed next.
            if next == Place::IDLE {
                self.kernel.time.note_running(previous);
            } else {
                memory::activate(task.page_table);
            }
        }
        &task.registers
    }
}
