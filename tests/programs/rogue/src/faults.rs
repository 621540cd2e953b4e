//! Each way to die.

use core::arch::asm;
use core::hint::black_box;

use pome_abi::{Role, Syscall};

const RET: u8 = 0xC3;
static CONSTANT: [u8; 1] = [RET];

fn recurse(depth: u64) -> u64 {
    let frame = black_box([depth; 64]);
    if frame[0] == u64::MAX {
        return 0;
    }
    recurse(depth + 1) + black_box(frame)[1]
}

pub fn commit(fault: &str) {
    // SAFETY: none of these completes. Ending the task is what they are for.
    unsafe {
        let read = |address: u64| asm!("mov al, [{}]", in(reg) address, out("al") _);
        let write = |address: u64| asm!("mov byte ptr [{}], 0", in(reg) address);
        let call = |address: u64| asm!("call {}", in(reg) address, clobber_abi("C"));
        match fault {
            "null" => read(0),
            "null-call" => call(0),
            "wild" => write(0x1234_5678_9000),
            "kernel" => read(0xFFFF_FFFF_8010_0000),
            "physical" => write(0xFFFF_8000_000B_8000),
            "device" => write(pome_abi::layout::DEVICES + 0xB_8000),
            "non-canonical" => read(1 << 63),
            "non-canonical-call" => call(1 << 63),
            "write-code" => write(commit as *const () as u64),
            "write-constant" => write(CONSTANT.as_ptr() as u64),
            "run-constant" => call(CONSTANT.as_ptr() as u64),
            "run-stack" => call(black_box(&mut [RET]).as_ptr() as u64),
            "run-mapped" => {
                pome_rt::sys::map(1 << 32, 1).unwrap();
                call(1 << 32);
            }
            "stack" => _ = black_box(recurse(0)),
            "no-stack" => asm!("std", "mov esp, 16", "push rax"),
            "cli" => asm!("cli"),
            "hlt" => asm!("hlt"),
            "cr3" => asm!("mov cr3, rax"),
            "msr" => asm!("wrmsr"),
            "int" => asm!("int 14"),
            "sysret" => asm!("sysretq"),
            "sgdt" => asm!("sgdt [{}]", in(reg) &mut [0_u8; 10]),
            "segment" => asm!("mov ds, eax", in("eax") 0x10),
            "local-segment" => asm!("mov ds, eax", in("eax") 0xF),
            "invalid" => asm!("ud2"),
            "port" => asm!("in al, 0x60", out("al") _),
            "wide-port" => asm!("out dx, ax", in("dx") 0x3C4),
            "kernel-port" => asm!("out 0x21, al"),
            "last-port" => asm!("out dx, al", in("dx") 0xFFFF),
            "divide" => asm!("div {:e}", in(reg) 0, out("eax") _, out("edx") _),
            "float" => asm!("fldcw [{}]", "fld1", "fldz", "fdivp", "fwait", in(reg) &0x340_u16),
            "trap-flag" => step_through(Syscall::Now),
            "trap-flag-call" => step_through(Syscall::Call),
            "panic" => panic!("on purpose"),
            "panic-mid-line" => {
                pome::print!("half a line\x1b[31;41m\x1b[");
                panic!("on purpose");
            }
            _ => panic!("there is no fault '{fault}'"),
        }
    }
}

/// Sets the trap flag, and puts off its first trap past `syscall` by loading SS.
unsafe fn step_through(call: Syscall) {
    // SAFETY: the caller expects no return.
    unsafe {
        asm!(
            "mov ecx, ss", "pushfq", "bts qword ptr [rsp], 8", "popfq", "mov ss, ecx", "syscall",
            "nop", "ud2",
            in("rax") call as u64, in("rdi") Role::Clock.slot().0, in("rsi") 0,
            options(noreturn),
        )
    }
}
