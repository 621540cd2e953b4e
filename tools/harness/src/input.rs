//! The keyboard and the pointer.
//!
//! Each PS/2 device buffers 16 bytes and drops the rest. So after every event the harness waits
//! until the guest has emptied the controller, which holds however slow the host is.

use pc_keyboard::layouts::Us104Key;
use pc_keyboard::{
    DecodedKey, HandleControl, KeyboardLayout, Modifiers, ScancodeSet, ScancodeSet1,
};
use serde_json::{Value, json};

use crate::picture::{HEIGHT, WIDTH};
use crate::{Error, Key, Machine, Result};

/// QEMU numbers a key by its set 1 scancode, with this bit in place of an `E0` prefix.
const EXTENDED: u8 = 0x80;
const PAUSE_NUMBER: u8 = EXTENDED | 0x46;
/// QEMU's absolute coordinates stay below this.
const ABSOLUTE_RANGE: u32 = 0x8000;
/// The most that one PS/2 packet moves.
const LONGEST_STEP: i32 = 127;
/// The i8042's status register, and its bit for a byte that is still unread.
const READ_STATUS: &str = "i /b 0x64";
const OUTPUT_BUFFER_FULL: u8 = 1;
const NO_CONTROLLER: u8 = 0xFF;

/// A button of the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Right,
    Middle,
}

impl Button {
    fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
            Self::Middle => "middle",
        }
    }
}

impl Machine {
    /// Types on the keyboard, with a US layout. `\n` is Enter.
    #[track_caller]
    pub fn type_text(&mut self, text: &str) -> Result {
        for character in text.chars() {
            match keystroke(character) {
                Some((key, false)) => self.press(key)?,
                Some((key, true)) => self.chord(Key::LShift, key)?,
                None => {
                    return Err(Error::new(format!(
                        "a US keyboard cannot type {character:?}"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Presses and releases each key in turn.
    #[track_caller]
    pub fn type_keys(&mut self, keys: &[Key]) -> Result {
        for &key in keys {
            self.press(key)?;
        }
        Ok(())
    }

    /// Presses a key and releases it.
    #[track_caller]
    pub fn press(&mut self, key: Key) -> Result {
        // Sent together, so that a slow host cannot stretch a tap into a hold.
        self.inject(&[key_event(key, true)?, key_event(key, false)?])
    }

    /// Presses `key` while `modifier` is held, as in Ctrl+C.
    #[track_caller]
    pub fn chord(&mut self, modifier: Key, key: Key) -> Result {
        self.hold(modifier)?;
        self.press(key)?;
        self.release(modifier)
    }

    /// Presses a key and keeps it down. Holding it again is a key repeat.
    #[track_caller]
    pub fn hold(&mut self, key: Key) -> Result {
        self.inject(&[key_event(key, true)?])
    }

    #[track_caller]
    pub fn release(&mut self, key: Key) -> Result {
        self.inject(&[key_event(key, false)?])
    }

    /// Puts the pointer on a pixel of the 320x200 picture. The guest's driver must have turned on
    /// the absolute pointer, which `vmport=off` takes away.
    #[track_caller]
    pub fn point_at(&mut self, x: u16, y: u16) -> Result {
        let centre = |pixel: u16, size: u32| {
            let value = (2 * u32::from(pixel) + 1) * ABSOLUTE_RANGE / (2 * size);
            value.min(ABSOLUTE_RANGE - 1) as i32
        };
        self.inject(&motion("abs", centre(x, WIDTH), centre(y, HEIGHT)))
    }

    /// Moves a relative mouse right and down, in its own units.
    #[track_caller]
    pub fn move_pointer(&mut self, mut right: i32, mut down: i32) -> Result {
        while (right, down) != (0, 0) {
            let [x, y] = [right, down].map(|left| left.clamp(-LONGEST_STEP, LONGEST_STEP));
            self.inject(&motion("rel", x, y))?;
            (right, down) = (right - x, down - y);
        }
        Ok(())
    }

    /// Presses a button and releases it.
    #[track_caller]
    pub fn click(&mut self, button: Button) -> Result {
        self.hold_button(button)?;
        self.release_button(button)
    }

    #[track_caller]
    pub fn hold_button(&mut self, button: Button) -> Result {
        self.inject(&[button_event(button.name(), true)])
    }

    #[track_caller]
    pub fn release_button(&mut self, button: Button) -> Result {
        self.inject(&[button_event(button.name(), false)])
    }

    /// Turns the wheel: up, away from the user, if `notches` is positive.
    #[track_caller]
    pub fn turn_wheel(&mut self, notches: i32) -> Result {
        let name = if notches > 0 {
            "wheel-up"
        } else {
            "wheel-down"
        };
        for _ in 0..notches.unsigned_abs() {
            self.inject(&[button_event(name, true), button_event(name, false)])?;
        }
        Ok(())
    }

    #[track_caller]
    fn inject(&mut self, events: &[Value]) -> Result {
        self.qmp_running("input-send-event", json!({ "events": events }))?;
        self.wait_until("the guest to read the keyboard controller", |machine| {
            // While a virtio driver restarts, QEMU gives keys to PS/2, where they stay unread.
            let is_unread = match machine.is_virtio_input_unread()? {
                Some(is_unread) => is_unread,
                None => machine.is_ps2_unread()?,
            };
            Ok((!is_unread).then_some(()))
        })
    }

    fn is_ps2_unread(&mut self) -> Result<bool> {
        let answer = self.monitor(READ_STATUS)?;
        let digits = answer.trim().rsplit("0x").next().unwrap_or_default();
        let status = u8::from_str_radix(digits, 16)
            .map_err(|_| Error::new(format!("QEMU answered `{READ_STATUS}` with {answer:?}")))?;
        Ok(status & OUTPUT_BUFFER_FULL != 0 && status != NO_CONTROLLER)
    }

    /// `None` unless a driver has started such a device. It clears the device's interrupt as it
    /// starts to read.
    fn is_virtio_input_unread(&mut self) -> Result<Option<bool>> {
        if !self.has_virtio_input {
            return Ok(None);
        }
        let (devices, mut is_unread) = (self.qmp("x-query-virtio", json!({}))?, None);
        for device in devices.as_array().into_iter().flatten() {
            if device["name"] == "virtio-input" {
                let status =
                    self.qmp("x-query-virtio-status", json!({ "path": device["path"] }))?;
                if status["started"] == true {
                    *is_unread.get_or_insert(false) |= status["isr"] != 0;
                }
            }
        }
        Ok(is_unread)
    }
}

#[track_caller]
fn key_event(key: Key, down: bool) -> Result<Value> {
    let Some((number, _)) = keys().find(|&(_, candidate)| candidate == key) else {
        return Err(Error::new(format!("QEMU's keyboard has no {key:?}")));
    };
    let key = json!({ "type": "number", "data": number });
    Ok(json!({ "type": "key", "data": { "key": key, "down": down } }))
}

fn button_event(name: &str, down: bool) -> Value {
    json!({ "type": "btn", "data": { "button": name, "down": down } })
}

fn motion(kind: &str, x: i32, y: i32) -> [Value; 2] {
    [("x", x), ("y", y)]
        .map(|(axis, value)| json!({ "type": kind, "data": { "axis": axis, "value": value } }))
}

/// Every key that QEMU's keyboard has.
pub fn all_keys() -> impl Iterator<Item = Key> {
    keys().map(|(_, key)| key)
}

/// Every key with its number, found by decoding each scancode.
fn keys() -> impl Iterator<Item = (u8, Key)> {
    (1..=u8::MAX).filter_map(|number| {
        if number == PAUSE_NUMBER {
            return Some((number, Key::PauseBreak));
        }
        let mut decoder = ScancodeSet1::new();
        if number & EXTENDED != 0 {
            decoder.advance_state(0xe0).ok()?;
        }
        Some((
            number,
            decoder.advance_state(number & !EXTENDED).ok()??.code,
        ))
    })
}

/// The key that types `character`, and whether it takes Shift.
fn keystroke(character: char) -> Option<(Key, bool)> {
    let mut strokes = keys().flat_map(|(_, key)| [(key, false), (key, true)]);
    strokes.find(|&(key, lshift)| {
        let modifiers = Modifiers {
            lshift,
            ..Modifiers::default()
        };
        Us104Key.map_keycode(key, &modifiers, HandleControl::Ignore)
            == DecodedKey::Unicode(character)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_ascii_can_be_typed() {
        assert!((' '..='~').all(|character| keystroke(character).is_some()));
        assert_eq!(keystroke('\n'), Some((Key::Return, false)));
        assert_eq!(keystroke('*'), Some((Key::Key8, true)));
        assert_eq!(keystroke('é'), None);
    }
}
