use pome_driver::keyboard::{Buttons, Key, PointerKind, RelativeReport, Report};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

#[path = "../src/ps2/mouse.rs"]
mod mouse;
#[path = "../src/ps2/scancodes.rs"]
mod scancodes;

use mouse::Packet;
use scancodes::{Prefix, Scancodes};

/// Keys with the bytes of their press, as a keyboard sends them.
const PRESSES: &[(Key, &[u8])] = &[
    (Key::A, &[0x1E]),
    (Key::Escape, &[0x01]),
    (Key::LShift, &[0x2A]),
    (Key::LControl, &[0x1D]),
    (Key::RControl, &[0xE0, 0x1D]),
    (Key::CapsLock, &[0x3A]),
    (Key::NumpadLock, &[0x45]),
    (Key::Numpad8, &[0x48]),
    (Key::ArrowUp, &[0xE0, 0x48]),
    (Key::Return, &[0x1C]),
    (Key::NumpadEnter, &[0xE0, 0x1C]),
    (Key::PrintScreen, &[0xE0, 0x2A, 0xE0, 0x37]),
    (Key::PauseBreak, &[0xE1, 0x1D, 0x45]),
];

const KINDS: &[PointerKind] = &[PointerKind::Plain, PointerKind::Wheel];

fn bytes_of(press: &[u8], is_press: bool) -> Vec<u8> {
    let release = if is_press { 0 } else { 0x80 };
    press.iter().map(|byte| byte | release).collect()
}

fn keys(prefix: &mut Prefix, bytes: &[u8]) -> Vec<Report> {
    let scancodes = Scancodes::new();
    let report = |&byte| prefix.add(&scancodes, byte);
    bytes.iter().filter_map(report).collect()
}

/// Right, up, the buttons and the wheel.
type Motion = (i8, i8, u8, i8);

fn motions() -> impl Strategy<Value = Vec<Motion>> {
    vec((-127..=127_i8, -127..=127_i8, 0..8_u8, -7..=7_i8), 1..30)
}

fn packet(kind: PointerKind, (right, up, buttons, wheel): Motion) -> Vec<u8> {
    let first = 0x08 | u8::from(right < 0) << 4 | u8::from(up < 0) << 5 | buttons;
    let bytes = [first, right as u8, up as u8, wheel as u8];
    bytes[..3 + usize::from(kind == PointerKind::Wheel)].to_vec()
}

fn moves(so_far: &mut Packet, kind: PointerKind, bytes: &[u8]) -> Vec<RelativeReport> {
    let report = |&byte| so_far.add(kind, byte);
    bytes.iter().filter_map(report).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn each_stroke_is_one_report(strokes in vec((select(PRESSES), any::<bool>()), 0..30)) {
        let mut prefix = Prefix::default();
        for ((key, press), is_press) in strokes {
            let expected = if is_press { Report::Down(key) } else { Report::Up(key) };
            prop_assert_eq!(keys(&mut prefix, &bytes_of(press, is_press)), [expected]);
            prop_assert!(!prefix.is_open());
        }
    }

    #[test]
    fn a_letter_survives_a_sequence_that_lost_its_end(
        (_, press) in select(PRESSES), is_press: bool, cut: Index,
    ) {
        let mut prefix = Prefix::default();
        keys(&mut prefix, &bytes_of(press, is_press)[..cut.index(press.len())]);
        let expected = [Report::Down(Key::A), Report::Up(Key::A)];
        prop_assert_eq!(keys(&mut prefix, &[0x1E, 0x9E]), expected);
    }

    #[test]
    fn each_packet_is_one_report(kind in select(KINDS), motions in motions()) {
        let mut so_far = Packet::default();
        for motion @ (right, up, buttons, wheel) in motions {
            let expected = RelativeReport {
                right: right.into(),
                down: -i16::from(up),
                buttons: Buttons::from_bits_truncate(buttons),
                wheel: if kind == PointerKind::Wheel { wheel } else { 0 },
            };
            prop_assert_eq!(moves(&mut so_far, kind, &packet(kind, motion)), [expected]);
        }
    }

    #[test]
    fn gentle_motion_finds_the_way_back_after_lost_bytes(
        kind in select(KINDS), motions in motions(), losses in vec(any::<Index>(), 1..3),
    ) {
        let mut so_far = Packet::default();
        let mut bytes: Vec<_> = motions.into_iter().flat_map(|step| packet(kind, step)).collect();
        for loss in losses {
            bytes.remove(loss.index(bytes.len()));
        }
        bytes.extend(packet(kind, (1, -2, 0, 0)).repeat(2));
        moves(&mut so_far, kind, &bytes);

        prop_assert!(!so_far.is_open());
        let click = moves(&mut so_far, kind, &packet(kind, (0, 0, 1, 0)));
        prop_assert_eq!(click[0].buttons, Buttons::LEFT);
    }
}
