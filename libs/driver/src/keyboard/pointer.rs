//! PS/2 mouse packets and absolute reports to pointer events.

use pome_protocols::clock::Instant;
use pome_protocols::display::{HEIGHT, WIDTH};
use pome_protocols::keyboard::{Buttons, PointerEvent};
use zerocopy::FromBytes;

pome_abi::numbered_enum! {
    pub enum PointerKind {
        /// A PS/2 mouse that sends three-byte packets, or no mouse.
        Plain = 1,
        /// A PS/2 mouse that sends a fourth byte for its wheel.
        Wheel = 2,
        /// Its PS/2 bytes only say that there are reports to fetch.
        Absolute = 3,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AbsoluteReport {
    /// From 0 at the left edge to 65,535 at the right.
    pub x: u16,
    /// From 0 at the top to 65,535 at the bottom.
    pub y: u16,
    pub buttons: Buttons,
    pub wheel: i8,
}

// The first byte of a packet.
const ALWAYS_SET: u8 = 0x08;
const X_SIGN: u8 = 0x10;
const Y_SIGN: u8 = 0x20;
const OVERFLOWS: u8 = 0xC0;

const CENTRE: (i32, i32) = (WIDTH as i32 / 2, HEIGHT as i32 / 2);

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Pointer {
    /// From the centre of the screen, which is where it starts.
    offset: [i16; 2],
    buttons: u8,
    packet: [u8; 4],
    received: u8,
}

/// Whether `bytes` could be the start of a packet. After a lost byte, this finds the way back.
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

impl Pointer {
    pub fn is_mid_packet(&self) -> bool {
        self.received != 0
    }

    pub fn abandon_packet(&mut self) {
        self.received = 0;
    }

    pub fn decode(&mut self, kind: PointerKind, byte: u8, time: Instant) -> Option<PointerEvent> {
        let size = match kind {
            PointerKind::Plain => 3,
            PointerKind::Wheel => 4,
            PointerKind::Absolute => return None,
        };
        self.packet[usize::from(self.received)] = byte;
        self.received += 1;
        while !is_plausible(&self.packet[..self.received.into()]) {
            self.packet.rotate_left(1);
            self.received -= 1;
        }
        if self.received < size {
            return None;
        }
        self.received = 0;

        let [flags, right, up, wheel] = self.packet.map(|byte| byte as i8);
        let x = CENTRE.0 + i32::from(self.offset[0]) + i32::from(right);
        let y = CENTRE.1 + i32::from(self.offset[1]) - i32::from(up);
        let wheel = if kind == PointerKind::Wheel { wheel } else { 0 };
        self.update(x, y, Buttons::from_bits_truncate(flags as u8), wheel, time)
    }

    pub fn place(&mut self, report: AbsoluteReport, time: Instant) -> Option<PointerEvent> {
        // The report is in steps of two, and the host rounded it down.
        let scale = |position: u16, size: usize| ((i32::from(position) + 4) * size as i32) >> 16;
        let (x, y) = (scale(report.x, WIDTH), scale(report.y, HEIGHT));
        self.update(x, y, report.buttons, report.wheel, time)
    }

    fn update(
        &mut self,
        x: i32,
        y: i32,
        buttons: Buttons,
        wheel: i8,
        time: Instant,
    ) -> Option<PointerEvent> {
        let (x, y) = (x.clamp(0, WIDTH as i32 - 1), y.clamp(0, HEIGHT as i32 - 1));
        let before = (self.offset, self.buttons);
        (self.offset, self.buttons) = (
            [(x - CENTRE.0) as i16, (y - CENTRE.1) as i16],
            buttons.bits(),
        );
        let changed = before != (self.offset, self.buttons) || wheel != 0;
        changed.then_some(PointerEvent {
            x: x as u16,
            y: y as u16,
            buttons,
            wheel,
            time,
        })
    }
}

#[cfg(test)]
mod tests;
