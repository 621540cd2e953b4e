//! Where the pointer is, and how far it has travelled.

use pome_protocols::clock::Instant;
use pome_protocols::display::{HEIGHT, WIDTH};
use pome_protocols::keyboard::{Buttons, PointerEvent};
use zerocopy::FromBytes;

/// From a tablet, or any pointer that knows where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AbsoluteReport {
    /// From 0 at the left edge to 65,535 at the right.
    pub x: u16,
    /// From 0 at the top to 65,535 at the bottom.
    pub y: u16,
    pub buttons: Buttons,
    pub wheel: i8,
}

/// From a mouse. One of its steps is a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelativeReport {
    pub right: i16,
    pub down: i16,
    pub buttons: Buttons,
    pub wheel: i8,
}

const CENTRE: [i32; 2] = [WIDTH as i32 / 2, HEIGHT as i32 / 2];

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Pointer {
    /// The sum of all its motion, right and down, which wraps and knows no edge.
    pub travel: [i32; 2],
    /// From the centre of the screen, which is where it starts.
    offset: [i16; 2],
    buttons: u8,
    /// Not zero while the focus wants to hear of motion against an edge too.
    pub is_captured: u8,
}

impl Pointer {
    fn position(&self) -> [i32; 2] {
        [0, 1].map(|axis| CENTRE[axis] + i32::from(self.offset[axis]))
    }

    pub fn move_to(&mut self, report: AbsoluteReport, time: Instant) -> Option<PointerEvent> {
        // The report is in steps of two, and the host rounded it down.
        let scale = |position: u16, size: usize| {
            (((i32::from(position) + 4) * size as i32) >> 16).min(size as i32 - 1)
        };
        let [x, y] = self.position();
        let report = RelativeReport {
            right: (scale(report.x, WIDTH) - x) as i16,
            down: (scale(report.y, HEIGHT) - y) as i16,
            buttons: report.buttons,
            wheel: report.wheel,
        };
        self.move_by(report, time)
    }

    pub fn move_by(&mut self, report: RelativeReport, time: Instant) -> Option<PointerEvent> {
        let (step, before) = ([report.right, report.down].map(i32::from), self.position());
        let after = [0, 1].map(|axis| (before[axis] + step[axis]).clamp(0, 2 * CENTRE[axis] - 1));
        let has_changed = after != before
            || report.buttons.bits() != self.buttons
            || report.wheel != 0
            || self.is_captured != 0 && step != [0, 0];
        self.travel = [0, 1].map(|axis| self.travel[axis].wrapping_add(step[axis]));
        self.offset = [0, 1].map(|axis| (after[axis] - CENTRE[axis]) as i16);
        self.buttons = report.buttons.bits();
        has_changed.then_some(PointerEvent {
            x: after[0] as u16,
            y: after[1] as u16,
            buttons: report.buttons,
            wheel: report.wheel,
            time,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use zerocopy::FromZeros;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn the_pointer_stops_at_the_edge_and_its_travel_does_not(
            steps in vec((-200..200_i16, -200..200_i16, 0..8_u8, -1..=1_i8), 1..30),
            is_captured: bool,
        ) {
            let (mut last, mut travel) = ((160, 100, 0), [0, 0]);
            let mut pointer = Pointer { is_captured: is_captured.into(), ..Pointer::new_zeroed() };
            for (right, down, bits, wheel) in steps {
                let (x, y) = ((last.0 + right).clamp(0, 319), (last.1 + down).clamp(0, 199));
                let is_news =
                    (x, y, bits) != last || wheel != 0 || is_captured && (right, down) != (0, 0);
                let (buttons, time) = (Buttons::from_bits_truncate(bits), Instant::BOOT);
                let event = PointerEvent { x: x as u16, y: y as u16, buttons, wheel, time };
                let report = RelativeReport { right, down, buttons, wheel };
                prop_assert_eq!(pointer.move_by(report, time), is_news.then_some(event));
                last = (x, y, bits);
                travel = [travel[0] + i32::from(right), travel[1] + i32::from(down)];
                prop_assert_eq!(pointer.travel, travel);
            }
        }
    }

    #[test]
    fn absolute_reports_reach_every_corner() {
        for (position, corner) in [(0, (0, 0)), (u16::MAX, (319, 199))] {
            let report = AbsoluteReport {
                x: position,
                y: position,
                buttons: Buttons::empty(),
                wheel: 0,
            };
            let event = Pointer::new_zeroed()
                .move_to(report, Instant::BOOT)
                .unwrap();
            assert_eq!((event.x, event.y), corner);
        }
    }
}
