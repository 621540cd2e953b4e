//! Tries the two faults of QEMU's CPU, and the resume stub that the kernel's defence needs.

use core::arch::asm;
use core::time::Duration;

use pome_abi::TaskReport;
use pome_abi::layout::{PAGE_SIZE, STACK_TOP};
use pome_rt::sys;

use crate::cpu::{Cpu, MARKS, SELECTORS};
use crate::{await_child, start};

const RESUME_PAGE: u64 = STACK_TOP + 8 * PAGE_SIZE;

/// `attempt` is a name, and for some a colon and a hexadecimal number.
pub fn attempt(attempt: &str) {
    let (name, number) = attempt.split_once(':').unwrap_or((attempt, "0"));
    let number = u64::from_str_radix(number, 16).unwrap();
    // SAFETY: none of the assembly completes. Ending the task is what it is for.
    unsafe {
        match name {
            "far-call" => asm!(
                "mov rsp, {}", "rex64 call fword ptr [rip + 2f]", "2:", ".quad 0", ".word 0x23",
                in(reg) number,
            ),
            "far-return" => asm!("mov rsp, {}", "retfq", in(reg) number),
            "iret" => asm!("mov rsp, {}", "iretq", in(reg) number),
            "virtual-8086" => enter_virtual_8086(number as u32),
            "write-stub" => asm!("mov byte ptr [{}], 0", in(reg) RESUME_PAGE),
            "unmap-stub" => {
                sys::unmap(RESUME_PAGE, 1).unwrap();
                asm!("2: jmp 2b");
            }
            "read-stub" => find_no_other_task_in_the_stub(),
            "interrupt-stub" => interrupt_the_stub(),
            "count" => count(),
            _ => panic!("there is no escape '{name}'"),
        }
    }
}

/// A 32-bit `iret` to `segment`:0, with the flags of virtual-8086 mode and the right to every port.
unsafe fn enter_virtual_8086(segment: u32) {
    const VM_AND_IOPL_3: u32 = 1 << 17 | 3 << 12;
    // That `iret` uses only the low half of rsp, and a static lies below 4 GiB.
    static mut FRAME: [u32; 9] = [0; _];
    // SAFETY: the task has one thread, and the caller expects no return.
    unsafe {
        FRAME = [0, segment, VM_AND_IOPL_3, 0, 0, 0, 0, 0, 0];
        asm!("mov rsp, {}", "iretd", in(reg) &raw const FRAME, options(noreturn));
    }
}

/// Counts in rcx, r11 and memory at once, and dies if they ever differ. r12 has its mark.
fn count() -> ! {
    log::info!("rogue: counting");
    // SAFETY: it writes only the word that it is given, and never returns.
    unsafe {
        asm!(
            "2: inc rcx", "inc r11", "inc qword ptr [rdi]",
            "cmp rcx, r11", "jne 3f", "cmp rcx, [rdi]", "je 2b",
            "3: ud2",
            in("rdi") &mut 0_u64, in("rcx") 0_u64, in("r11") 0_u64, in("r12") MARKS[0] << 56,
            options(noreturn),
        )
    }
}

/// Two tasks take turns, so both are resumed through the stub.
fn find_no_other_task_in_the_stub() {
    // SAFETY: the page is always mapped, and the kernel writes it only while this task is stopped.
    let page = || unsafe { (RESUME_PAGE as *const [u64; PAGE_SIZE as usize / 8]).read_volatile() };
    let holds = |mark: u64| page().iter().any(|word| word >> 8 == mark << 48);
    start(&["rogue", "syscalls", "spin"]);
    while !holds(MARKS[0]) {
        Cpu::marked(MARKS[0], SELECTORS[0]).spin_unchanged(1_000_000);
    }
    await_child();
    assert!(!holds(MARKS[1]));
}

/// Has an alarm follow a tick by one instruction more each time, so that some land in the stub
/// that resumes the task after that tick. It needs a machine that counts instructions.
fn interrupt_the_stub() {
    const LEAD: Duration = Duration::from_micros(20);
    let period = TaskReport::TICK.as_nanos() as u64;
    for delay in 0..1500 {
        let tick = Duration::from_nanos((sys::now().as_nanos() as u64 / period + 2) * period);
        sys::pause(tick - LEAD - sys::now());
        sys::set_alarm(Some(tick + Duration::from_nanos(delay)));
        Cpu::marked(MARKS[0], SELECTORS[0]).spin_unchanged(LEAD.as_nanos() as u64);
    }
}
