use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use zerocopy::FromZeros;

use super::*;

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

fn bytes_of(press: &[u8], is_press: bool) -> Vec<u8> {
    let release = if is_press { 0 } else { RELEASE };
    press.iter().map(|byte| byte | release).collect()
}

static SCANCODES: std::sync::LazyLock<Scancodes> = std::sync::LazyLock::new(Scancodes::new);

fn event(keys: &mut Keys, byte: u8) -> Option<KeyEvent> {
    let key = keys.key_for(&SCANCODES, byte)?;
    keys.event_for(key, byte, Instant::BOOT)
}

fn decode(keys: &mut Keys, bytes: &[u8]) -> Vec<(Key, KeyAction)> {
    let events = bytes.iter().filter_map(|&it| event(keys, it));
    events.map(|event| (event.key, event.action)).collect()
}

fn typed(bytes: &[u8]) -> String {
    let mut keys = Keys::new_zeroed();
    let character = |&byte| event(&mut keys, byte)?.character;
    bytes.iter().filter_map(character).collect()
}

proptest! {
    #![proptest_config(crate::testing::seeded(500))]

    #[test]
    fn each_stroke_is_one_event(strokes in vec((select(PRESSES), any::<bool>()), 0..60)) {
        let (mut keys, mut held) = (Keys::new_zeroed(), KeySet::default());
        for ((key, press), is_press) in strokes {
            let action = match (held.set(key, is_press), is_press) {
                (false, true) => Some(KeyAction::Down),
                (true, true) => Some(KeyAction::Repeat),
                (was_held, false) => was_held.then_some(KeyAction::Up),
            };
            let expected = Vec::from_iter(action.map(|action| (key, action)));
            prop_assert_eq!(decode(&mut keys, &bytes_of(press, is_press)), expected);
            prop_assert_eq!(keys.held, held);
        }
    }

    #[test]
    fn a_letter_survives_a_sequence_that_lost_its_end(
        (_, press) in select(PRESSES), is_press: bool, cut: Index,
    ) {
        let mut keys = Keys::new_zeroed();
        decode(&mut keys, &bytes_of(press, is_press)[..cut.index(press.len())]);
        let expected = [(Key::A, KeyAction::Down), (Key::A, KeyAction::Up)];
        prop_assert_eq!(decode(&mut keys, &[0x1E, 0x9E]), expected);
    }

    #[test]
    fn any_bytes_give_events_that_agree_with_the_held_keys(bytes in vec(any::<u8>(), 0..300)) {
        let (mut keys, mut held) = (Keys::new_zeroed(), KeySet::default());
        for (key, action) in decode(&mut keys, &bytes) {
            prop_assert_eq!(held.set(key, action != KeyAction::Up), action != KeyAction::Down);
        }
        prop_assert_eq!(keys.held, held);
    }
}

#[test]
fn modifiers_decide_the_character() {
    assert_eq!(typed(&[0x1E, 0x2A, 0x1E, 0x02, 0xAA, 0x1E]), "aA!a");
    assert_eq!(typed(&[0x3A, 0x3A, 0xBA, 0x1E, 0x02, 0x2A, 0x1E]), "A1a");
    assert_eq!(typed(&[0x1D, 0x2E, 0x2A, 0x2E]), "\x03\x03");
    // PrintScreen's Shift is a fake, and Pause is neither Ctrl nor Num Lock.
    assert_eq!(
        typed(&[0xE0, 0x2A, 0x1E, 0xE1, 0x1D, 0x45, 0x1E, 0x48]),
        "aa8"
    );
}
