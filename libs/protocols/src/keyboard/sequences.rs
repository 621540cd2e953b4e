//! What an xterm sends for each key.

use super::{Key, KeyAction, KeyEvent};

impl KeyEvent {
    /// The key that it stands for. With Num Lock off, the keypad is the navigation keys.
    #[doc(hidden)]
    pub fn meaning(&self) -> Key {
        match self.key {
            Key::NumpadPeriod if self.character != Some('.') => Key::Delete,
            key if self.character.is_some() => key,
            Key::Numpad0 => Key::Insert,
            Key::Numpad1 => Key::End,
            Key::Numpad2 => Key::ArrowDown,
            Key::Numpad3 => Key::PageDown,
            Key::Numpad4 => Key::ArrowLeft,
            Key::Numpad6 => Key::ArrowRight,
            Key::Numpad7 => Key::Home,
            Key::Numpad8 => Key::ArrowUp,
            Key::Numpad9 => Key::PageUp,
            key => key,
        }
    }

    /// The bytes that a terminal would send, which are none for a release.
    #[doc(hidden)]
    pub fn sequence<'text>(&self, buffer: &'text mut [u8; 4]) -> &'text str {
        match self.meaning() {
            _ if self.action == KeyAction::Up => "",
            Key::Return | Key::NumpadEnter => "\r",
            Key::Backspace => "\x7f",
            Key::ArrowUp => "\x1b[A",
            Key::ArrowDown => "\x1b[B",
            Key::ArrowRight => "\x1b[C",
            Key::ArrowLeft => "\x1b[D",
            Key::Home => "\x1b[H",
            Key::End => "\x1b[F",
            Key::Insert => "\x1b[2~",
            Key::Delete => "\x1b[3~",
            Key::PageUp => "\x1b[5~",
            Key::PageDown => "\x1b[6~",
            Key::F1 => "\x1bOP",
            Key::F2 => "\x1bOQ",
            Key::F3 => "\x1bOR",
            Key::F4 => "\x1bOS",
            Key::F5 => "\x1b[15~",
            Key::F6 => "\x1b[17~",
            Key::F7 => "\x1b[18~",
            Key::F8 => "\x1b[19~",
            Key::F9 => "\x1b[20~",
            Key::F10 => "\x1b[21~",
            Key::F11 => "\x1b[23~",
            Key::F12 => "\x1b[24~",
            _ => self
                .character
                .map_or("", |character| character.encode_utf8(buffer)),
        }
    }
}
