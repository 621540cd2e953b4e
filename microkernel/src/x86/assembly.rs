//! Assembles the `.s` files that share macros, and tells them where the Rust keeps things.
//!
//! Each `{NAME}` in those files is a constant or a field's offset from the list below, so the two
//! cannot disagree about the layout of a struct.

use core::mem::offset_of;

use pome_abi::{Capability, Notifications, Slot, Syscall, TaskState};
use pome_kernel::{EndpointState, Instant, Queue, Registers, Task, TaskIndex};
use x86_64::registers::{control::Cr0Flags, rflags::RFlags};
use x86_64::structures::{idt::ExceptionVector, tss::TaskStateSegment};

use super::resume::{RESUME_PAGE, ResumePage};
use super::timer::Apic;
use super::{MACHINE, Machine, cpu, entry, pic, sse, trace};

// What the assembly assumes, beyond the constants that it is given.
const _: () = {
    assert!(offset_of!(Task, registers) == 0 && size_of::<Registers>().is_multiple_of(16));
    assert!(offset_of!(Registers, message) == 0 && size_of::<Task>() == size_of::<sse::SaveArea>());
    assert!(size_of::<Capability>() == 2 && size_of::<Queue>() == 2);
    assert!(size_of::<EndpointState>() == 4 && entry::FIRST_IRQ_VECTOR == 32);
    assert!(Syscall::Call as u8 == 0 && Syscall::ReplyReceive as u8 == 1);
    assert!(Syscall::Receive as u8 == 2 && Syscall::Signal as u8 == 3);
    assert!(Syscall::Wake as u8 == 4 && Syscall::Wait as u8 == 5);
};

/// The distance to a field of a task from the end of its registers, where the assembly points.
macro_rules! in_task {
    ($($field:ident).+) => {
        offset_of!(Task, $($field).+) as isize - size_of::<Registers>() as isize
    };
}

const TASKS: usize = offset_of!(Machine, kernel.tasks) + size_of::<Registers>();
const ENDPOINTS: usize = offset_of!(Machine, kernel.endpoints);
const QUEUES: usize = offset_of!(Machine, kernel.scheduler.queues);

core::arch::global_asm!(
    include_str!("fast_path.s"),
    include_str!("resume.s"),
    include_str!("entry.s"),
    include_str!("fast_notify.s"),
    machine = sym MACHINE,
    gdt = sym cpu::GDT,
    tss = sym cpu::TSS,
    is_tracing = sym trace::IS_TRACING,
    on_interrupt = sym trace::ON_INTERRUPT,
    on_kernel_exception = sym entry::on_kernel_exception,
    on_syscall = sym trace::ON_SYSCALL,

    VECTORS = const entry::VECTORS,
    FIRST_IRQ_VECTOR = const entry::FIRST_IRQ_VECTOR,
    DIVIDE_ERROR = const ExceptionVector::Division as u8,
    NMI = const ExceptionVector::NonMaskableInterrupt as u8,
    DOUBLE_FAULT = const ExceptionVector::Double as u8,
    FIRST_SECONDARY_VECTOR = const pic::FIRST_SECONDARY_VECTOR,
    SECONDARY_PIC = const pic::SECONDARY,
    OCW2_EOI = const pic::OCW2_EOI,
    APIC_INITIAL_COUNT = const Apic::InitialCount.address() as i64,
    APIC_CURRENT_COUNT = const Apic::CurrentCount.address() as i64,
    PHYSICAL_WINDOW = const super::PHYSICAL_WINDOW as i64,
    USER_CODE = const cpu::USER_CODE.0 & !7,
    VM = const RFlags::VIRTUAL_8086_MODE.bits(),
    IOPL = const RFlags::IOPL_LOW.bits() | RFlags::IOPL_HIGH.bits(),
    RESUME_PAGE = const RESUME_PAGE,
    STUB_RCX = const offset_of!(ResumePage, rcx),
    STUB_R11 = const offset_of!(ResumePage, r11),
    STUB_RIP = const offset_of!(ResumePage, rip),
    TASK_SWITCHED = const Cr0Flags::TASK_SWITCHED.bits(),
    RING_0_STACK = const offset_of!(TaskStateSegment, privilege_stack_table),

    REPLY_RECEIVE = const Syscall::ReplyReceive as u8,
    SIGNAL = const Syscall::Signal as u8,
    WAIT = const Syscall::Wait as u8,
    NOW = const Syscall::Now as u8,
    SLOTS = const Slot::COUNT,
    SERVE_SLOT = const Slot::SERVE.0,
    CALL_TAG = const Capability::CALL_TAG,
    SERVE_TAG = const Capability::SERVE_TAG,
    READY = const TaskState::Ready as u8,
    RECEIVING = const TaskState::Receiving as u8,
    WAITING = const TaskState::Waiting as u8,
    AWAITING_REPLY = const TaskState::AwaitingReply as u8,
    FIRST_IRQ_BIT = const Notifications::ANY_IRQ.0.trailing_zeros(),
    FIRST_SIGNAL_BIT = const Notifications::signal(1).0.trailing_zeros(),
    IDLE = const TaskIndex::IDLE.number(),
    NEVER = const Instant::NEVER.0 as i64,

    TASKS = const TASKS,
    TASK_SIZE = const size_of::<Task>(),
    CURRENT = const offset_of!(Machine, kernel.scheduler.current),
    READY_BITS = const offset_of!(Machine, kernel.scheduler.ready_bits),
    QUEUE_FIRST = const QUEUES + offset_of!(Queue, first),
    QUEUE_LAST = const QUEUES + offset_of!(Queue, last),
    ENDPOINT_SERVER = const ENDPOINTS + offset_of!(EndpointState, server),
    ENDPOINT_FIRST_CALLER = const ENDPOINTS + offset_of!(EndpointState, callers.first),
    IRQ_OWNERS = const offset_of!(Machine, kernel.irq_owners),
    NEXT_TICK = const offset_of!(Machine, kernel.time.next_tick),
    COUNTS_PER_TICK = const offset_of!(Machine, timer.counts_per_tick),
    TSC_AT_BOOT = const offset_of!(Machine, timer.tsc_at_boot),
    NANOSECONDS_PER_CYCLE = const offset_of!(Machine, timer.nanoseconds_per_cycle),
    SSE_AREA = const offset_of!(Machine, sse.saved) as isize - TASKS as isize,

    MESSAGE = const in_task!(registers.message),
    RAX = const in_task!(registers.rax),
    RBX = const in_task!(registers.rbx),
    RBP = const in_task!(registers.rbp),
    RCX = const in_task!(registers.rcx),
    R11 = const in_task!(registers.r11),
    RDI = const in_task!(registers.rdi),
    RIP = const in_task!(registers.rip),
    RSP = const in_task!(registers.rsp),
    RFLAGS = const in_task!(registers.rflags),
    VECTOR = const in_task!(registers.vector),
    ID = const in_task!(id),
    STATE = const in_task!(state),
    PRIORITY = const in_task!(priority),
    PREEMPTED_BY = const in_task!(preempted_by),
    NEXT = const in_task!(next),
    IS_MID_SLICE = const in_task!(is_mid_slice),
    CAPABILITIES = const in_task!(capabilities),
    SERVE_CAPABILITY = const in_task!(capabilities) + 2 * Slot::SERVE.0 as isize,
    CALLER = const in_task!(caller),
    CALLEE = const in_task!(callee),
    PENDING = const in_task!(pending),
    AWAITED = const in_task!(awaited),
    PAGE_TABLE = const in_task!(page_table),
    RESUME_FRAME = const in_task!(resume_frame),
    USES_SSE = const in_task!(uses_sse),
    CALLS = const in_task!(calls),
    RECEIVES = const in_task!(receives),
);
