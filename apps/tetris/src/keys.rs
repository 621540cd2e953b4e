//! Which key does what.

use alloc::{format, string::String};

use gamekit::Key;
use serde::{Deserialize, Serialize};
use tetris_rules::Button;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Press(Button),
    Retry,
}

/// Each has one key. There are two for turning.
pub const SLOTS: [(Action, &str, Key); 9] = [
    (Action::Press(Button::Left), "Move left", Key::ArrowLeft),
    (Action::Press(Button::Right), "Move right", Key::ArrowRight),
    (Action::Press(Button::Clockwise), "Turn", Key::ArrowUp),
    (Action::Press(Button::Clockwise), "Turn, too", Key::X),
    (Action::Press(Button::Anticlockwise), "Turn back", Key::Z),
    (Action::Press(Button::SoftDrop), "Lower", Key::ArrowDown),
    (Action::Press(Button::HardDrop), "Drop", Key::Spacebar),
    (Action::Press(Button::Hold), "Hold", Key::C),
    (Action::Retry, "Retry", Key::R),
];

/// The number and label of the key in each of [`SLOTS`].
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Keys([(u8, String); SLOTS.len()]);

impl Default for Keys {
    fn default() -> Self {
        Self(SLOTS.map(|(_, _, key)| (key as u8, label(key))))
    }
}

impl Keys {
    pub fn action(&self, key: Key) -> Option<Action> {
        self.slot_of(key).map(|slot| SLOTS[slot].0)
    }

    pub fn label(&self, slot: usize) -> &str {
        &self.0[slot].1
    }

    /// Escape pauses, Ctrl would end the program along with C, and Pause cannot be held.
    pub fn can_bind(key: Key) -> bool {
        !matches!(
            key,
            Key::Escape | Key::LControl | Key::RControl | Key::PauseBreak
        )
    }

    /// A key that is in use trades places, so every action always has one.
    pub fn bind(&mut self, slot: usize, key: Key) {
        match self.slot_of(key) {
            Some(other) => self.0.swap(slot, other),
            None => self.0[slot] = (key as u8, label(key)),
        }
    }

    fn slot_of(&self, key: Key) -> Option<usize> {
        self.0.iter().position(|&(number, _)| number == key as u8)
    }
}

/// What is on the key's cap, in the characters that the small font has.
fn label(key: Key) -> String {
    let special = match key {
        Key::ArrowLeft => "←",
        Key::ArrowRight => "→",
        Key::ArrowUp => "↑",
        Key::ArrowDown => "↓",
        Key::Spacebar => "Space",
        Key::Return => "Enter",
        Key::OemComma => ",",
        Key::OemPeriod => ".",
        Key::OemMinus => "-",
        Key::OemPlus => "=",
        Key::Oem1 => "Colon",
        Key::Oem2 => "/",
        Key::Oem3 => "'",
        Key::Oem4 => "LBracket",
        Key::Oem6 => "RBracket",
        Key::Oem7 => "Backslash",
        Key::Oem8 => "Tilde",
        Key::NumpadDivide => "Num/",
        Key::NumpadMultiply => "Num*",
        Key::NumpadSubtract => "Num-",
        Key::NumpadAdd => "Num+",
        _ => {
            return format!("{key:?}")
                .replace("Numpad", "Num")
                .replace("Key", "");
        }
    };
    special.into()
}
