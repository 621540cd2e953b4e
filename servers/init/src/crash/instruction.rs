//! Decodes just enough of an x86 instruction to say why it raised a protection fault.
//!
//! An instruction is any number of prefix bytes, an opcode of one or two bytes, and its operands.

// Prefixes.
const SEGMENT_OVERRIDES: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];
const REX_FIRST: u8 = 0x40;
const REX_LAST: u8 = 0x4F;
const OPERAND_SIZE: u8 = 0x66;
const ADDRESS_SIZE: u8 = 0x67;
const LOCK: u8 = 0xF0;
const REPNE: u8 = 0xF2;
const REP: u8 = 0xF3;

// The first and last of each run of four port opcodes: a byte in, more in, a byte out, more out.
const INSB: u8 = 0x6C;
const OUTSD: u8 = 0x6F;
const IN_AL_IMM8: u8 = 0xE4;
const OUT_IMM8_EAX: u8 = 0xE7;
const IN_AL_DX: u8 = 0xEC;
const OUT_DX_EAX: u8 = 0xEF;
/// Set in a port opcode that moves more than a byte.
const IS_WIDE: u8 = 1 << 0;

// Opcodes that ring 3 may not run.
const INT3: u8 = 0xCC;
const INT: u8 = 0xCD;
const HLT: u8 = 0xF4;
const CLI: u8 = 0xFA;
const STI: u8 = 0xFB;

/// The first byte of every two-byte opcode. The constants below are second bytes.
const TWO_BYTE_ESCAPE: u8 = 0x0F;
/// `lldt`, `ltr` and others.
const GROUP_6: u8 = 0x00;
/// `lgdt`, `lidt`, `invlpg`, `swapgs` and others.
const GROUP_7: u8 = 0x01;
const CLTS: u8 = 0x06;
const SYSRET: u8 = 0x07;
const INVD: u8 = 0x08;
const WBINVD: u8 = 0x09;
const MOV_FROM_CR: u8 = 0x20;
const MOV_FROM_DR: u8 = 0x21;
const MOV_TO_CR: u8 = 0x22;
const MOV_TO_DR: u8 = 0x23;
const WRMSR: u8 = 0x30;
const RDMSR: u8 = 0x32;
const RDPMC: u8 = 0x33;
const SYSENTER: u8 = 0x34;
const SYSEXIT: u8 = 0x35;

pub enum Instruction {
    /// `in`, `out`, `ins` or `outs`. The width is in bytes.
    PortAccess {
        port: u16,
        width: u16,
    },
    Privileged,
    Other,
}

/// The instruction at the start of `code`. `dx` is the register that may hold a port's number.
pub fn decode(code: &[u8], dx: u16) -> Instruction {
    let prefix_count = code.iter().take_while(|&&byte| is_prefix(byte)).count();
    let (prefixes, code) = code.split_at(prefix_count);
    let (opcode, port) = match *code {
        [opcode @ IN_AL_IMM8..=OUT_IMM8_EAX, port, ..] => (opcode, port.into()),
        [opcode @ (INSB..=OUTSD | IN_AL_DX..=OUT_DX_EAX), ..] => (opcode, dx),
        [HLT | CLI | STI | INT3 | INT, ..] => return Instruction::Privileged,
        [TWO_BYTE_ESCAPE, second, ..] if is_privileged(second) => return Instruction::Privileged,
        _ => return Instruction::Other,
    };
    let width = if opcode & IS_WIDE == 0 {
        1
    } else if prefixes.contains(&OPERAND_SIZE) {
        2
    } else {
        4
    };
    Instruction::PortAccess { port, width }
}

fn is_prefix(byte: u8) -> bool {
    SEGMENT_OVERRIDES.contains(&byte)
        || (REX_FIRST..=REX_LAST).contains(&byte)
        || [OPERAND_SIZE, ADDRESS_SIZE, LOCK, REPNE, REP].contains(&byte)
}

fn is_privileged(second_byte: u8) -> bool {
    [
        GROUP_6,
        GROUP_7,
        CLTS,
        SYSRET,
        INVD,
        WBINVD,
        MOV_FROM_CR,
        MOV_FROM_DR,
        MOV_TO_CR,
        MOV_TO_DR,
        WRMSR,
        RDMSR,
        RDPMC,
        SYSENTER,
        SYSEXIT,
    ]
    .contains(&second_byte)
}
