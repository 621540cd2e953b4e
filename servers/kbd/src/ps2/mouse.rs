//! A PS/2 mouse's packets: a byte of buttons and flags, the motion right, the motion up, and
//! perhaps the wheel. Nothing marks the start of one, except that its first byte has a bit that is
//! always set.

use pome_driver::keyboard::{Buttons, PointerKind, RelativeReport};
use zerocopy::{FromBytes, Immutable, IntoBytes};

// The first byte of a packet.
const ALWAYS_SET: u8 = 0x08;
const X_SIGN: u8 = 0x10;
const Y_SIGN: u8 = 0x20;
const OVERFLOWS: u8 = 0xC0;

/// As much of a packet as has arrived.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Packet {
    bytes: [u8; 4],
    received: u8,
}

/// Whether `bytes` could be the start of a packet. After a lost byte, others are dropped until they
/// could.
fn is_plausible(bytes: &[u8]) -> bool {
    let agrees = |index: usize, sign: u8| {
        bytes
            .get(index)
            .is_none_or(|&delta| ((delta as i8) < 0) == (bytes[0] & sign != 0))
    };
    bytes
        .first()
        .is_none_or(|first| first & (ALWAYS_SET | OVERFLOWS) == ALWAYS_SET)
        && agrees(1, X_SIGN)
        && agrees(2, Y_SIGN)
}

impl Packet {
    pub fn is_open(self) -> bool {
        self.received != 0
    }

    /// Adds a byte, and returns the report if that completes the packet.
    pub fn add(&mut self, kind: PointerKind, byte: u8) -> Option<RelativeReport> {
        let size = match kind {
            PointerKind::Plain => 3,
            PointerKind::Wheel => 4,
            PointerKind::Absolute => return None,
        };
        self.bytes[usize::from(self.received)] = byte;
        self.received += 1;
        while !is_plausible(&self.bytes[..self.received.into()]) {
            self.bytes.rotate_left(1);
            self.received -= 1;
        }
        if self.received < size {
            return None;
        }
        self.received = 0;

        let [flags, right, up, wheel] = self.bytes.map(|byte| byte as i8);
        Some(RelativeReport {
            right: right.into(),
            down: -i16::from(up),
            buttons: Buttons::from_bits_truncate(flags as u8),
            wheel: if kind == PointerKind::Wheel { wheel } else { 0 },
        })
    }
}
