//! A CPU as the kernel sees it, and the way to run the kernel's assembly on one.

use std::mem::offset_of;

use pome_kernel::Registers;

use super::machine::entry::VECTORS;
use super::machine::resume::{RESUME_PAGE, ResumePage};
use super::machine::sse::SaveArea;
use super::machine::{MACHINE, cpu};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Hardware {
    pub cr0: u64,
    pub cr3: u64,
    pub tsc: u64,
    /// ds, es, fs and gs.
    pub segments: [u16; 4],
    /// Of the local APIC's timer.
    pub initial_count: u32,
    pub current_count: u32,
    pub registers: Registers,
    pub sse: SaveArea,
}

// As in `privileged.s`.
const _: () = assert!(offset_of!(Hardware, current_count) == 36);

impl Hardware {
    pub const RESET: Self = Self {
        cr0: 0,
        cr3: 0,
        tsc: 0,
        segments: [0; _],
        initial_count: 0,
        current_count: 0,
        registers: Registers::ZERO,
        sse: SaveArea::INITIAL,
    };
}

#[unsafe(no_mangle)]
static mut HARDWARE: Hardware = Hardware::RESET;

/// How the assembly gave up the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Exit {
    Sysret,
    Halt,
    /// It called the Rust, so it took no fast path.
    Rust,
}

std::arch::global_asm!(
    ".lcomm host_stack, 8",
    ".lcomm entry_point, 8",
    ".lcomm exit_kind, 8",
    ".global run_natively",
    "run_natively:",
    ".irp register, rbx, rbp, r12, r13, r14, r15", "push \\register", ".endr",
    "mov [rip + host_stack], rsp",
    "mov [rip + entry_point], rdi",
    "fxrstor64 [rip + {hardware} + {SSE}]",
    "lea rsp, [rip + {hardware} + {REGISTERS}]",
    ".irp register, rsi, rdx, r8, r9, r10, r12, r13, r14, r15, rdi, rax, rbx, rbp, rcx, r11",
    "pop \\register", ".endr",
    "mov rsp, [rip + {hardware} + {RSP}]",
    "jmp [rip + entry_point]",

    ".set kind, 0",
    ".irp label, left_by_sysret, left_by_hlt, left_for_rust",
    ".global \\label", "\\label:",
    "mov qword ptr [rip + exit_kind], offset kind", "jmp 2f",
    ".set kind, kind + 1",
    ".endr",
    "2: mov [rip + {hardware} + {RSP}], rsp",
    "lea rsp, [rip + {hardware} + {VECTOR}]",
    ".irp register, r11, rcx, rbp, rbx, rax, rdi, r15, r14, r13, r12, r10, r9, r8, rdx, rsi",
    "push \\register", ".endr",
    "fxsave64 [rip + {hardware} + {SSE}]",
    "mov rsp, [rip + host_stack]",
    ".irp register, r15, r14, r13, r12, rbp, rbx", "pop \\register", ".endr",
    "mov rax, [rip + exit_kind]",
    "ret",
    hardware = sym HARDWARE,
    SSE = const offset_of!(Hardware, sse),
    REGISTERS = const offset_of!(Hardware, registers),
    VECTOR = const offset_of!(Hardware, registers.vector),
    RSP = const offset_of!(Hardware, registers.rsp),
);

unsafe extern "C" {
    fn run_natively(entry_point: *const ()) -> Exit;
    fn syscall_entry();
    fn leave_kernel();
    safe static INTERRUPT_STUBS: [[u8; 16]; VECTORS];
}

/// Each of these runs the assembly on `MACHINE`.
///
/// # Safety
/// No other thread uses `MACHINE`, and no reference to it is live.
impl Hardware {
    unsafe fn run(&mut self, entry_point: *const ()) -> Exit {
        // SAFETY: the caller's promise. The assembly keeps what a function must.
        let exit = unsafe {
            HARDWARE = *self;
            let exit = run_natively(entry_point);
            *self = HARDWARE;
            exit
        };
        let registers = &mut self.registers;
        if exit == Exit::Sysret {
            (registers.rip, registers.rflags) = (registers.rcx, registers.r11);
        }
        if exit == Exit::Sysret && registers.rip == RESUME_PAGE {
            // SAFETY: the caller's promise. Every task has been given a page.
            let page = unsafe {
                let kernel = &raw mut MACHINE.kernel;
                *((*kernel).current().resume_frame as *const ResumePage)
            };
            (registers.rcx, registers.r11, registers.rip) = (page.rcx, page.r11, page.rip);
        }
        exit
    }

    pub unsafe fn syscall(&mut self) -> Exit {
        let registers = &mut self.registers;
        (registers.rcx, registers.r11) = (registers.rip, registers.rflags);
        // SAFETY: the caller's promise.
        unsafe { self.run(syscall_entry as *const ()) }
    }

    pub unsafe fn interrupt(&mut self, vector: u8) -> Exit {
        let Registers {
            rip,
            cs,
            rflags,
            rsp,
            ss,
            ..
        } = self.registers;
        // SAFETY: the caller's promise. The TSS points at the end of a task's registers.
        unsafe {
            let frame = Self::ring_0_stack() as *mut [u64; 5];
            frame.sub(1).write([rip, cs, rflags, rsp, ss]);
            self.registers.rsp = frame.sub(1) as u64;
            self.run(INTERRUPT_STUBS[usize::from(vector)].as_ptr().cast())
        }
    }

    /// Goes on after [`Exit::Rust`], to the task whose registers are at `next`.
    pub unsafe fn leave(&mut self, next: *const Registers) -> Exit {
        self.registers.rax = next as u64;
        // SAFETY: the caller's promise.
        unsafe {
            cpu::TSS.privilege_stack_table[0] = x86_64::VirtAddr::from_ptr(next.add(1));
            self.run(leave_kernel as *const ())
        }
    }

    pub unsafe fn ring_0_stack() -> u64 {
        // SAFETY: the caller's promise.
        unsafe { cpu::TSS.privilege_stack_table[0] }.as_u64()
    }
}
