//! Scancode set 1 to key events.
//!
//! `pc-keyboard` supplies the tables. Its state machines are not used, because they cannot be
//! saved, and because they mishandle Pause, a repeated Caps Lock and a lone prefix.

use core::array;

use pc_keyboard::layouts::Us104Key;
use pc_keyboard::{
    DecodedKey, HandleControl, KeyboardLayout, Modifiers, ScancodeSet, ScancodeSet1,
};
use pome_protocols::clock::Instant;
use pome_protocols::keyboard::{Key, KeyAction, KeyEvent, KeySet};
use zerocopy::FromBytes;

const EXTENDED: u8 = 0xE0;
/// Pause sends `E1 1D 45` and at once `E1 9D C5`.
const PAUSE: u8 = 0xE1;
const PAUSE_SECOND: u8 = 0x1D;
const PAUSE_THIRD: u8 = 0x45;
const RELEASE: u8 = 0x80;
/// After `E0`: the Shift that some keys pretend to press or release around themselves.
const FAKE_SHIFTS: [u8; 2] = [0x2A, 0x36];
/// After `E0`: Pause while Ctrl is down.
const BREAK: u8 = 0x46;

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Keys {
    pub held: KeySet,
    /// The lock keys that have been pressed an odd number of times.
    toggled: KeySet,
    /// The last byte, if it was not the end of a sequence. Otherwise zero.
    prefix: u8,
}

/// The key for each code, plain and after `E0`. Looking here is ten times as quick as asking
/// `pc-keyboard` each time.
pub struct Scancodes {
    plain: [Option<Key>; 128],
    extended: [Option<Key>; 128],
}

impl Scancodes {
    pub fn new() -> Self {
        let look_up = |prefix: Option<u8>, code: usize| {
            let mut set = ScancodeSet1::new();
            if let Some(prefix) = prefix {
                _ = set.advance_state(prefix);
            }
            let key = set.advance_state(code as u8).ok()??.code;
            (key < Key::PowerOnTestOk).then_some(key)
        };
        let plain = array::from_fn(|code| look_up(None, code));
        // If the two make no key, the prefix was a stray.
        let extended = array::from_fn(|code| look_up(Some(EXTENDED), code).or(plain[code]));
        Self { plain, extended }
    }
}

impl Keys {
    pub fn is_mid_sequence(&self) -> bool {
        self.prefix != 0
    }

    pub fn abandon_sequence(&mut self) {
        self.prefix = 0;
    }

    /// What `byte` does to the key that it has named.
    #[inline(always)]
    pub fn event_for(&mut self, key: Key, byte: u8, time: Instant) -> Option<KeyEvent> {
        let is_press = byte & RELEASE == 0;
        let action = match (self.held.set(key, is_press), is_press) {
            (false, true) => KeyAction::Down,
            (true, true) => KeyAction::Repeat,
            (true, false) => KeyAction::Up,
            // Such as `AA`, which is also how a keyboard says that it passed its self-test.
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

    /// The key, if `byte` ends a sequence.
    #[inline(always)]
    pub fn key_for(&mut self, scancodes: &Scancodes, byte: u8) -> Option<Key> {
        let (prefix, code) = (core::mem::take(&mut self.prefix), byte & !RELEASE);
        match (prefix, code) {
            _ if byte == EXTENDED || byte == PAUSE => self.prefix = byte,
            (PAUSE, PAUSE_SECOND) => self.prefix = PAUSE_SECOND,
            (PAUSE_SECOND, PAUSE_THIRD) | (EXTENDED, BREAK) => return Some(Key::PauseBreak),
            (EXTENDED, _) if FAKE_SHIFTS.contains(&code) => {}
            (EXTENDED, _) => return scancodes.extended[usize::from(code)],
            _ => return scancodes.plain[usize::from(code)],
        }
        None
    }

    #[inline(always)]
    fn character(&self, key: Key) -> Option<char> {
        let modifiers = Modifiers {
            lshift: self.held.contains(Key::LShift),
            rshift: self.held.contains(Key::RShift),
            lctrl: self.held.contains(Key::LControl),
            rctrl: self.held.contains(Key::RControl),
            capslock: self.toggled.contains(Key::CapsLock),
            numlock: !self.toggled.contains(Key::NumpadLock),
            ..Modifiers::default()
        };
        match Us104Key.map_keycode(key, &modifiers, HandleControl::MapLettersToUnicode) {
            DecodedKey::Unicode(character) => Some(character),
            DecodedKey::RawKey(_) => None,
        }
    }
}

#[cfg(test)]
mod tests;
