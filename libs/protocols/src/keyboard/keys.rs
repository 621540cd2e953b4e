//! Physical keys, and sets of them.

pub use pc_keyboard::KeyCode as Key;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Every real key, by number: `pc-keyboard` has no way back from one.
#[rustfmt::skip]
const KEYS: [Key; 120] = {
    use Key::*;
    [
        Escape, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
        PrintScreen, SysRq, ScrollLock, PauseBreak,
        Oem8, Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9, Key0, OemMinus, OemPlus,
        Backspace, Insert, Home, PageUp, NumpadLock, NumpadDivide, NumpadMultiply, NumpadSubtract,
        Tab, Q, W, E, R, T, Y, U, I, O, P, Oem4, Oem6, Oem5, Oem7,
        Delete, End, PageDown, Numpad7, Numpad8, Numpad9, NumpadAdd,
        CapsLock, A, S, D, F, G, H, J, K, L, Oem1, Oem3, Return, Numpad4, Numpad5, Numpad6,
        LShift, Z, X, C, V, B, N, M, OemComma, OemPeriod, Oem2, RShift,
        ArrowUp, Numpad1, Numpad2, Numpad3, NumpadEnter,
        LControl, LWin, LAlt, Spacebar, RAltGr, RWin, Apps, RControl,
        ArrowLeft, ArrowDown, ArrowRight, Numpad0, NumpadPeriod,
        Oem9, Oem10, Oem11, Oem12, Oem13,
        PrevTrack, NextTrack, Mute, Calculator, Play, Stop, VolumeDown, VolumeUp, WWWHome,
    ]
};

const _: () = {
    let mut number = 0;
    while number < KEYS.len() {
        assert!(
            KEYS[number] as usize == number,
            "pc-keyboard has renumbered its keys"
        );
        number += 1;
    }
};

#[inline]
pub(super) fn from_number(number: u8) -> Option<Key> {
    KEYS.get(usize::from(number)).copied()
}

/// A set of keys.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(transparent)]
pub struct KeySet([u64; 2]);

impl KeySet {
    const fn word_and_bit(key: Key) -> (usize, u64) {
        (key as usize / 64, 1 << (key as usize % 64))
    }

    pub const fn contains(self, key: Key) -> bool {
        let (word, bit) = Self::word_and_bit(key);
        self.0[word] & bit != 0
    }

    /// Adds or removes `key`, and tells whether it was there before.
    pub const fn set(&mut self, key: Key, present: bool) -> bool {
        let (word, bit) = Self::word_and_bit(key);
        let before = self.0[word] & bit != 0;
        self.0[word] = if present {
            self.0[word] | bit
        } else {
            self.0[word] & !bit
        };
        before
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn iter(self) -> impl Iterator<Item = Key> {
        KEYS.into_iter().filter(move |&key| self.contains(key))
    }
}
