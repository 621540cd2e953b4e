//! The absolute pointer of VMware and QEMU. It reports a position and not a motion, so QEMU's
//! window need not grab the host's mouse.
//!
//! It is reached through VMware's *backdoor*: a read of one port, with a command in other
//! registers. The emulator catches the read, and puts its answer in the registers.

use pome_driver::keyboard::{AbsoluteReport, Buttons};

const MAGIC: u32 = 0x564D_5868;

// Commands of the backdoor.
const GET_VERSION: u32 = 10;
const ABSPOINTER_DATA: u32 = 39;
const ABSPOINTER_STATUS: u32 = 40;
const ABSPOINTER_COMMAND: u32 = 41;

// Arguments of `ABSPOINTER_COMMAND`.
const READ_ID: u32 = 0x4541_4552;
const DISABLE: u32 = 0xF5;
const REQUEST_ABSOLUTE: u32 = 0x5342_4152;
const REQUEST_RELATIVE: u32 = 0x4C45_5252;
/// The answer to `READ_ID`.
const VERSION_ID: u32 = 0x3442_554A;

/// These bits of the status are all set after an error. The rest count the words that are waiting.
const STATUS_ERROR: u32 = 0xFFFF_0000;
const WORDS_PER_REPORT: u32 = 4;
const BUTTONS: [(u32, Buttons); 3] = [
    (0x20, Buttons::LEFT),
    (0x10, Buttons::RIGHT),
    (0x08, Buttons::MIDDLE),
];

/// Returns `eax`, `ebx`, `ecx` and `edx`.
#[cfg(target_os = "none")]
fn backdoor(command: u32, argument: u32) -> [u32; 4] {
    const PORT: u32 = 0x5658;
    let (a, b, c, d): (u32, u64, u32, u32);
    // SAFETY: it changes only the registers named. `rbx` cannot be named, so it is swapped in.
    unsafe {
        core::arch::asm!(
            "xchg {b}, rbx", "in eax, dx", "xchg {b}, rbx",
            b = inout(reg) u64::from(argument) => b,
            inout("eax") MAGIC => a, inout("ecx") command => c, inout("edx") PORT => d,
            out("esi") _, out("edi") _,
            options(nomem, nostack),
        );
    }
    [a, b as u32, c, d]
}

#[cfg(not(target_os = "none"))]
fn backdoor(_: u32, _: u32) -> [u32; 4] {
    panic!("ports exist only inside Pome")
}

/// Tells whether there is such a pointer.
pub fn enable() -> bool {
    let [_, echo, ..] = backdoor(GET_VERSION, !MAGIC);
    if echo != MAGIC {
        return false;
    }
    backdoor(ABSPOINTER_COMMAND, DISABLE);
    // Only a reset of the machine empties its queue, and the answer to READ_ID goes to the back.
    for _ in 0..backdoor(ABSPOINTER_STATUS, 0)[0] & !STATUS_ERROR {
        backdoor(ABSPOINTER_DATA, 1);
    }
    backdoor(ABSPOINTER_COMMAND, READ_ID);
    let is_present = backdoor(ABSPOINTER_DATA, 1)[0] == VERSION_ID;
    if is_present {
        set_relative(false);
    }
    is_present
}

pub fn set_relative(is_relative: bool) {
    let request = if is_relative {
        REQUEST_RELATIVE
    } else {
        REQUEST_ABSOLUTE
    };
    backdoor(ABSPOINTER_COMMAND, request);
}

pub fn report(is_relative: bool) -> Option<AbsoluteReport> {
    let [status, ..] = backdoor(ABSPOINTER_STATUS, 0);
    if status & STATUS_ERROR == STATUS_ERROR {
        enable();
        set_relative(is_relative);
        return None;
    }
    (status & !STATUS_ERROR >= WORDS_PER_REPORT).then(|| {
        let [flags, x, y, wheel] = backdoor(ABSPOINTER_DATA, WORDS_PER_REPORT);
        let down = BUTTONS.into_iter().filter(|(bit, _)| flags & bit != 0);
        let buttons = down.map(|(_, button)| button).collect();
        AbsoluteReport {
            x: x as u16,
            y: y as u16,
            buttons,
            wheel: wheel as i8,
        }
    })
}
