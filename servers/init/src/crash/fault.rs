//! Says in plain words what a task did.

use alloc::format;
use alloc::string::String;

use pome_abi::Fault;
use pome_abi::hardware::{Hardware, Kind};
use pome_abi::image::Program;
use pome_abi::layout::{MAX_STACK_SIZE, STACK_TOP, USER_END, USER_START};
use pome_protocols::system::Signal;

use crate::loader::Executable;

pub const DEBUG_TRAP: u64 = 1;

const OPERAND_SIZE_PREFIX: u8 = 0x66;

// A page fault's error code.
const WAS_PRESENT: u64 = 1 << 0;
const WAS_WRITE: u64 = 1 << 1;
const WAS_FETCH: u64 = 1 << 4;

/// The rest of a sentence that starts with the task's name. `programs` may own a port.
pub fn explain<'a>(
    fault: &Fault,
    code: &Executable,
    programs: impl Iterator<Item = &'a Program>,
) -> String {
    let cause = match fault.vector {
        0 => "divided by zero".into(),
        DEBUG_TRAP => "set the trap flag, and there is no debugger".into(),
        6 => "ran an invalid instruction".into(),
        12 | 13 => explain_protection(fault, code, programs),
        14 => explain_page(fault, code),
        16 | 19 => "raised a floating-point exception".into(),
        vector => format!("raised CPU exception {vector}"),
    };
    format!("{cause} (instruction at {:#x})", fault.rip)
}

pub fn signal(fault: &Fault) -> Signal {
    match fault.vector {
        0 | 16 | 19 => Signal::Arithmetic,
        6 => Signal::IllegalInstruction,
        _ => Signal::Segmentation,
    }
}

fn explain_page(fault: &Fault, code: &Executable) -> String {
    let (address, error_code) = (fault.address, fault.error_code);
    let stack = code.program.stack_bottom()..STACK_TOP;
    let stack_size = stack.end - stack.start;
    let touched = match error_code {
        _ if error_code & WAS_FETCH != 0 => "jumped to",
        _ if error_code & WAS_WRITE != 0 => "wrote to",
        _ => "read",
    };
    let beneath_stack = STACK_TOP - MAX_STACK_SIZE - (1 << 20)..stack.start;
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
    let is_prefix = |byte: &&u8| matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x40..=0x4F | 0x64..=0x67 | 0xF0 | 0xF2 | 0xF3);
    let code = culprit.code_at(fault.rip);
    let (prefixes, code) = code.split_at(code.iter().take_while(is_prefix).count());
    let (opcode, first) = match *code {
        [opcode @ 0xE4..=0xE7, port, ..] => (opcode, port.into()),
        [opcode @ (0x6C..=0x6F | 0xEC..=0xEF), ..] => (opcode, fault.rdx as u16),
        [0xF4 | 0xFA | 0xFB | 0xCC | 0xCD, ..]
        | [
            0x0F,
            0x00 | 0x01 | 0x06..=0x09 | 0x20..=0x23 | 0x30 | 0x32..=0x35,
            ..,
        ] => {
            return "ran a privileged instruction".into();
        }
        _ if fault.error_code != 0 => return "loaded a bad segment selector".into(),
        _ => return "used a wild pointer: one that is not canonical, or not aligned".into(),
    };
    // An access of several bytes touches a port for each.
    let width = match opcode & 1 {
        0 => 1,
        _ if prefixes.contains(&OPERAND_SIZE_PREFIX) => 2,
        _ => 4,
    };
    let owns = |program: &Program, port| program.ports().any(|ports| ports.contains(&port));
    let mut touched = (0..width).map(|offset| first.wrapping_add(offset));
    let Some(port) = touched.find(|&port| !owns(culprit.program, port)) else {
        return format!("gave a wild pointer to a string instruction on port {first:#x}");
    };
    let (kind, range) = (Kind::Port, port.into()..=port.into());
    let unowned = Hardware { kind, range }
        .kernel_owned()
        .map_or("no driver", |_| "the kernel");
    let owner = programs.find(|program| owns(program, port));
    let owner = owner.map_or(unowned, |program| program.name.as_str());
    let report = format!("touched port {port:#x}, which belongs to {owner}");
    match port == first {
        true => report,
        false => format!("{report}, by an access of {width} bytes at {first:#x}"),
    }
}
