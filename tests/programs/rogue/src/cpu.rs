//! Runs a system call or a busy loop with a chosen value in every register, and sees what is left.

use core::arch::{asm, naked_asm};
use core::hint::black_box;
use core::mem::offset_of;

use pome_abi::{Message, Syscall};

/// The direction, nested-task and alignment-check flags.
pub const AWKWARD_FLAGS: u64 = 1 << 10 | 1 << 14 | 1 << 18;
/// Two selectors that ring 3 can load. They name its data segment, and differ in their low bits.
pub const SELECTORS: [u64; 2] = [0x1B, 0x1A];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Cpu {
    pub message: Message,
    pub rdi: u64,
    pub rax: u64,
    rbx: u64,
    rbp: u64,
    rcx: u64,
    r11: u64,
    /// ds, es, fs and gs.
    segments: [u64; 4],
    flags: u64,
    pub rsp: u64,
}

static mut SAVED: [u64; size_of::<Cpu>() / 8] = [0; _];
static mut REAL_STACK: u64 = 0;
static mut ROUNDS: u64 = 0;

/// Loads the registers from `SAVED`, loops `ROUNDS` times or else makes a system call, and stores
/// the registers back.
#[unsafe(naked)]
unsafe extern "C" fn probe() {
    naked_asm!(
        ".irp register, rbx, rbp, r12, r13, r14, r15", "push \\register", ".endr",
        "mov [rip + {stack}], rsp",
        "lea rsp, [rip + {saved} + {SEGMENTS}]",
        ".irp segment, ds, es, fs, gs", "pop rax", "mov \\segment, eax", ".endr",
        "popfq",
        "lea rsp, [rip + {saved}]",
        ".irp register, rsi, rdx, r8, r9, r10, r12, r13, r14, r15, rdi, rax, rbx, rbp, rcx, r11",
        "pop \\register", ".endr",
        "mov rsp, [rip + {saved} + {RSP}]",
        "cmp qword ptr [rip + {rounds}], 0", "jne 2f",
        "syscall", "jmp 3f",
        "2:", "dec qword ptr [rip + {rounds}]", "jnz 2b",
        "3:", "mov [rip + {saved} + {RSP}], rsp",
        "lea rsp, [rip + {saved} + {SEGMENTS}]",
        ".irp register, r11, rcx, rbp, rbx, rax, rdi, r15, r14, r13, r12, r10, r9, r8, rdx, rsi",
        "push \\register", ".endr",
        "lea rsp, [rip + {saved} + {RSP}]",
        "pushfq",
        ".irp segment, gs, fs, es, ds", "mov eax, \\segment", "push rax", ".endr",
        "mov rsp, [rip + {stack}]",
        "push 0", "popfq",
        ".irp register, r15, r14, r13, r12, rbp, rbx", "pop \\register", ".endr",
        "ret",
        saved = sym SAVED, stack = sym REAL_STACK, rounds = sym ROUNDS,
        SEGMENTS = const offset_of!(Cpu, segments), RSP = const offset_of!(Cpu, rsp),
    )
}

impl Cpu {
    /// Registers that can be told from any other task's, with a stack pointer that is of no use.
    pub fn marked(mark: u64, selector: u64) -> Self {
        let value = |index: usize| mark << 56 | index as u64;
        Self {
            message: Message {
                label: value(8),
                words: core::array::from_fn(value),
            },
            rdi: value(9),
            rax: value(10),
            rbx: value(11),
            rbp: value(12),
            rcx: value(13),
            r11: value(14),
            segments: [selector; 4],
            flags: AWKWARD_FLAGS,
            rsp: value(15),
        }
    }

    fn run(self, rounds: u64) -> Self {
        // SAFETY: the task has one thread, `SAVED` has the size of a `Cpu`, and `probe` restores
        // what a function must.
        let mut after = unsafe {
            let saved = (&raw mut SAVED).cast::<Self>();
            (*saved, ROUNDS) = (self, rounds);
            probe();
            *saved
        };
        after.flags &= AWKWARD_FLAGS;
        // The kernel may clear a data segment, and do nothing else to it.
        for (segment, before) in after.segments.iter_mut().zip(self.segments) {
            *segment = if *segment == 0 { before } else { *segment };
        }
        after
    }

    pub fn spin_unchanged(self, rounds: u64) {
        assert_eq!(self.run(rounds), self);
    }

    /// Checks that only the results have changed, and returns them: status, sender and message.
    pub fn system_call(self, call: Syscall, first: u64, message: Message) -> (u64, u64, Message) {
        let before = Self {
            rax: call as u64,
            rdi: first,
            message,
            ..self
        };
        let after = before.run(0);
        let kept = |cpu: Self| (cpu.rbx, cpu.rbp, cpu.rsp, cpu.segments, cpu.flags);
        assert_eq!(kept(after), kept(before));
        // These two may come back as anything that this task has held, such as a constant of this
        // very check. So it goes byte by byte, and looks only for another's private registers.
        for scratch in [after.rcx, after.r11] {
            let [mark, .., index] = black_box(scratch.to_be_bytes());
            let is_foreign = MARKS.contains(&mark.into()) && u64::from(mark) != self.rbx >> 56;
            assert!(!(is_foreign && (11..=15).contains(&index)), "{after:x?}");
        }
        (after.rax, after.rdi, after.message)
    }
}

/// The client's and the server's.
pub const MARKS: [u64; 2] = [0xC1, 0x5E];

/// What `fxsave` writes.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Sse([u8; 512]);

impl Sse {
    const MXCSR: usize = 24;
    const REGISTERS: core::ops::Range<usize> = 32..416;

    fn current() -> Self {
        let mut state = Self([0; _]);
        // SAFETY: the area has the size and alignment that the instruction needs.
        unsafe { asm!("fxsave64 [{}]", in(reg) &mut state) };
        state
    }

    /// Checks that the registers are as after a reset, fills them with `mark`, and returns them.
    pub fn take_fresh(mark: u8) -> Self {
        let mut state = Self::current();
        assert_eq!(state.0[..2], [0x7F, 0x03]);
        assert_eq!(state.0[Self::MXCSR..][..2], [0x80, 0x1F]);
        assert!(state.0[Self::REGISTERS].iter().all(|&byte| byte == 0));
        state.0[Self::REGISTERS].fill(mark);
        // Another rounding mode.
        state.0[Self::MXCSR + 1] |= (mark % 3 + 1) << 5;
        // SAFETY: as in `current`. The compiler uses none of these registers.
        unsafe { asm!("fxrstor64 [{}]", in(reg) &state) };
        let loaded = Self::current();
        assert_eq!(loaded.0[Self::REGISTERS.end - 1], mark);
        loaded
    }

    pub fn assert_unchanged(&self) {
        assert!(Self::current().0 == self.0, "the SSE registers changed");
    }
}
