//! Turns a CPU exception into a sentence that says what the task did wrong.
//!
//! The CPU gives only the exception's number (its *vector*), an error code, and for a page fault
//! the address. The rest is worked out from the task's memory layout, and from the instruction that
//! faulted.

use alloc::format;
use alloc::string::String;

use pome_abi::Fault;
use pome_abi::hardware::{Hardware, Kind};
use pome_abi::image::Program;
use pome_abi::layout::{MAX_STACK_SIZE, STACK_TOP, USER_END, USER_START};
use pome_protocols::system::Signal;

use super::instruction::{self, Instruction};
use crate::loader::Executable;

// Exception vectors.
const DIVIDE_ERROR: u64 = 0;
pub const DEBUG_TRAP: u64 = 1;
const INVALID_OPCODE: u64 = 6;
const STACK_SEGMENT_FAULT: u64 = 12;
const GENERAL_PROTECTION: u64 = 13;
const PAGE_FAULT: u64 = 14;
const X87_FLOATING_POINT: u64 = 16;
const SIMD_FLOATING_POINT: u64 = 19;

// A page fault's error code.
const WAS_PRESENT: u64 = 1 << 0;
const WAS_WRITE: u64 = 1 << 1;
const WAS_FETCH: u64 = 1 << 4;

/// How far beneath the largest stack an access is still taken for a stack overflow.
const STACK_OVERSHOOT: u64 = 1 << 20;

/// The rest of a sentence that starts with the task's name. `programs` is searched for the owner of
/// a port that the task has touched.
pub fn explain<'a>(
    fault: &Fault,
    code: &Executable,
    programs: impl Iterator<Item = &'a Program>,
) -> String {
    let cause = match fault.vector {
        DIVIDE_ERROR => "divided by zero".into(),
        DEBUG_TRAP => "set the trap flag, and there is no debugger".into(),
        INVALID_OPCODE => "ran an invalid instruction".into(),
        STACK_SEGMENT_FAULT | GENERAL_PROTECTION => explain_protection(fault, code, programs),
        PAGE_FAULT => explain_page(fault, code),
        X87_FLOATING_POINT | SIMD_FLOATING_POINT => "raised a floating-point exception".into(),
        vector => format!("raised CPU exception {vector}"),
    };
    format!("{cause} (instruction at {:#x})", fault.rip)
}

/// The signal that Unix would send for it, which decides the exit status.
pub fn signal(fault: &Fault) -> Signal {
    match fault.vector {
        DIVIDE_ERROR | X87_FLOATING_POINT | SIMD_FLOATING_POINT => Signal::Arithmetic,
        INVALID_OPCODE => Signal::IllegalInstruction,
        _ => Signal::Segmentation,
    }
}

fn explain_page(fault: &Fault, code: &Executable) -> String {
    let (address, error_code) = (fault.address, fault.error_code);
    let stack = code.program.stack_bottom()..STACK_TOP;
    let stack_size = stack.end - stack.start;
    let touched = if error_code & WAS_FETCH != 0 {
        "jumped to"
    } else if error_code & WAS_WRITE != 0 {
        "wrote to"
    } else {
        "read"
    };
    let beneath_stack = STACK_TOP - MAX_STACK_SIZE - STACK_OVERSHOOT..stack.start;
    match address {
        ..USER_START => format!("used a null pointer: it {touched} {address:#x}"),
        USER_END.. => format!("{touched} the kernel's memory at {address:#x}"),
        _ if beneath_stack.contains(&address) => {
            format!(
                "overflowed its stack of {} KiB at {address:#x}",
                stack_size >> 10
            )
        }
        _ if error_code & WAS_PRESENT == 0 && stack.contains(&address) => {
            format!("ran out of memory for its stack at {address:#x}")
        }
        _ if error_code & WAS_PRESENT == 0 => {
            format!("used a wild pointer: it {touched} {address:#x}, where nothing is mapped")
        }
        _ if error_code & WAS_FETCH != 0 => format!("tried to run data at {address:#x}"),
        _ if code.code_at(address).is_empty() => format!("wrote to a constant at {address:#x}"),
        _ => format!("wrote to its own code at {address:#x}"),
    }
}

/// The CPU gives no reason for a protection fault, so this looks at the instruction.
fn explain_protection<'a>(
    fault: &Fault,
    culprit: &Executable,
    mut programs: impl Iterator<Item = &'a Program>,
) -> String {
    let (first, width) = match instruction::decode(culprit.code_at(fault.rip), fault.rdx as u16) {
        Instruction::PortAccess { port, width } => (port, width),
        Instruction::Privileged => return "ran a privileged instruction".into(),
        Instruction::Other if fault.error_code != 0 => {
            return "loaded a bad segment selector".into();
        }
        Instruction::Other => {
            return "used a wild pointer: one that is not canonical, or not aligned".into();
        }
    };
    let owns = |program: &Program, port| program.ports().any(|ports| ports.contains(&port));
    // An access of several bytes touches a port for each.
    let mut touched = (0..width).map(|offset| first.wrapping_add(offset));
    let Some(port) = touched.find(|&port| !owns(culprit.program, port)) else {
        return format!("gave a wild pointer to a string instruction on port {first:#x}");
    };
    let hardware = Hardware {
        kind: Kind::Port,
        range: port.into()..=port.into(),
    };
    let unowned = if hardware.kernel_owned().is_some() {
        "the kernel"
    } else {
        "no driver"
    };
    let owner = programs.find(|program| owns(program, port));
    let owner = owner.map_or(unowned, |program| program.name.as_str());
    let report = format!("touched port {port:#x}, which belongs to {owner}");
    if port == first {
        report
    } else {
        format!("{report}, by an access of {width} bytes at {first:#x}")
    }
}
