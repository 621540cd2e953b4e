//! Scancode set 1. A key sends one byte when it is pressed, and the same with the top bit set when
//! it is released. Keys that the first PC lacked, such as the arrows, send the prefix `E0` before
//! each.
//!
//! `pc-keyboard` supplies the tables. Its state machine is not used, because that cannot be saved,
//! and mishandles Pause and a lone prefix.

use core::array;

use pc_keyboard::{ScancodeSet, ScancodeSet1};
use pome_driver::keyboard::{Key, Report};
use zerocopy::{FromBytes, Immutable, IntoBytes};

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
            // The crate's codes from this one on are status reports, and not keys.
            (key < Key::PowerOnTestOk).then_some(key)
        };
        let plain = array::from_fn(|code| look_up(None, code));
        // If the two make no key, the prefix was a stray.
        let extended = array::from_fn(|code| look_up(Some(EXTENDED), code).or(plain[code]));
        Self { plain, extended }
    }
}

/// The last byte, if it was not the end of a sequence. Otherwise zero.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub struct Prefix(u8);

impl Prefix {
    pub fn is_open(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn add(&mut self, scancodes: &Scancodes, byte: u8) -> Option<Report> {
        let key = self.key_for(scancodes, byte)?;
        Some(match byte & RELEASE {
            0 => Report::Down(key),
            _ => Report::Up(key),
        })
    }

    #[inline(always)]
    fn key_for(&mut self, scancodes: &Scancodes, byte: u8) -> Option<Key> {
        let (prefix, code) = (core::mem::take(&mut self.0), byte & !RELEASE);
        match (prefix, code) {
            _ if byte == EXTENDED || byte == PAUSE => self.0 = byte,
            (PAUSE, PAUSE_SECOND) => self.0 = PAUSE_SECOND,
            (PAUSE_SECOND, PAUSE_THIRD) | (EXTENDED, BREAK) => return Some(Key::PauseBreak),
            (EXTENDED, _) if FAKE_SHIFTS.contains(&code) => {}
            (EXTENDED, _) => return scancodes.extended[usize::from(code)],
            _ => return scancodes.plain[usize::from(code)],
        }
        None
    }
}
