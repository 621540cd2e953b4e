//! Which keys are down, and what a press types.
//!
//! `pc-keyboard` supplies the layout. Its state machine is not used, because that cannot be saved,
//! and toggles Caps Lock again when the key repeats.

use pc_keyboard::layouts::Us104Key;
use pc_keyboard::{DecodedKey, HandleControl, KeyboardLayout, Modifiers};
use pome_protocols::clock::Instant;
use pome_protocols::keyboard::{Key, KeyAction, KeyEvent, KeySet};
use zerocopy::FromBytes;

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Keys {
    pub held: KeySet,
    /// The lock keys that have been pressed an odd number of times.
    toggled: KeySet,
}

impl Keys {
    #[inline(always)]
    pub fn has_ctrl(&self) -> bool {
        self.held.contains(Key::LControl) | self.held.contains(Key::RControl)
    }

    #[inline(always)]
    pub fn event_for(&mut self, key: Key, is_press: bool, time: Instant) -> Option<KeyEvent> {
        let action = match (self.held.set(key, is_press), is_press) {
            (false, true) => KeyAction::Down,
            (true, true) => KeyAction::Repeat,
            (true, false) => KeyAction::Up,
            // A PS/2 keyboard that has passed its self-test seems to release Shift.
            (false, false) => return None,
        };
        if action == KeyAction::Down && matches!(key, Key::CapsLock | Key::NumpadLock) {
            self.toggled.set(key, !self.toggled.contains(key));
        }
        let character = if is_press { self.character(key) } else { None };
        Some(KeyEvent {
            key,
            action,
            character,
            time,
        })
    }

    #[inline(never)]
    fn modifiers(&self) -> Modifiers {
        Modifiers {
            lshift: self.held.contains(Key::LShift),
            rshift: self.held.contains(Key::RShift),
            lctrl: self.held.contains(Key::LControl),
            rctrl: self.held.contains(Key::RControl),
            capslock: self.toggled.contains(Key::CapsLock),
            numlock: !self.toggled.contains(Key::NumpadLock),
            ..Modifiers::default()
        }
    }

    #[inline(always)]
    fn character(&self, key: Key) -> Option<char> {
        let has_shift = self.held.contains(Key::LShift) | self.held.contains(Key::RShift);
        // Most keys come with no modifier, so that case is kept quick.
        let modifiers = match has_shift | self.has_ctrl() || !self.toggled.is_empty() {
            true => self.modifiers(),
            false => Modifiers {
                numlock: true,
                ..Modifiers::default()
            },
        };
        match Us104Key.map_keycode(key, &modifiers, HandleControl::MapLettersToUnicode) {
            DecodedKey::Unicode(character) => Some(character),
            DecodedKey::RawKey(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use zerocopy::FromZeros;

    use super::Key::*;
    use super::*;

    fn typed(strokes: &[(Key, bool)]) -> String {
        let mut keys = Keys::new_zeroed();
        let character = |&(key, down)| keys.event_for(key, down, Instant::BOOT)?.character;
        strokes.iter().filter_map(character).collect()
    }

    #[test]
    fn modifiers_decide_the_character() {
        let (down, up) = (|key| (key, true), |key| (key, false));
        let shifted = [
            down(A),
            down(LShift),
            down(A),
            down(Key1),
            up(LShift),
            down(A),
        ];
        assert_eq!(typed(&shifted), "aA!a");
        assert_eq!(
            typed(&[CapsLock, CapsLock, A, Key1, LShift, A].map(down)),
            "A1a"
        );
        assert_eq!(typed(&[LControl, C, LShift, C].map(down)), "\x03\x03");
        assert_eq!(typed(&[Numpad8, NumpadLock, Numpad8].map(down)), "8");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn events_agree_with_the_held_keys(
            strokes in vec((select(&[A, LShift, CapsLock, ArrowUp, WWWHome][..]), any::<bool>()), 0..60),
        ) {
            let (mut keys, mut held) = (Keys::new_zeroed(), KeySet::default());
            for (key, is_press) in strokes {
                let expected = match (held.set(key, is_press), is_press) {
                    (false, true) => Some(KeyAction::Down),
                    (true, true) => Some(KeyAction::Repeat),
                    (was_held, false) => was_held.then_some(KeyAction::Up),
                };
                let event = keys.event_for(key, is_press, Instant::BOOT);
                prop_assert_eq!(event.map(|event| event.action), expected);
                prop_assert_eq!(keys.held, held);
            }
        }
    }
}
