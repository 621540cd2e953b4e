//! Keys and the pointer, as one stream of events.

mod keys;
mod sequences;

use pome_abi::Role;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

pub use keys::{Key, KeySet};

use crate::Sequence;
use crate::clock::Instant;

crate::protocol! {
    role: Role::Keyboard;

    /// Takes the oldest unread event, if there is one. The focus is woken when more arrive.
    fn read(sequence: Sequence) -> Reading;
    /// The keys that are down now, whatever is still unread.
    fn held() -> KeySet;
    /// Has the pointer go on moving at the screen's edge, while the caller has the focus.
    fn capture(is_wanted: u8) -> ();
    /// The sum of all the pointer's motion, right and down. It wraps.
    fn travel() -> [i32; 2];
    /// As `read`, for the owner of the [overlay](crate::overlay): the presses that are meant for it.
    fn read_diverted(sequence: Sequence) -> PackedEvent;
}

/// Something that the user did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    Key(KeyEvent),
    Pointer(PointerEvent),
    /// Too many events went unread, and some after this point were dropped. The release of a key
    /// or button whose press was reported is never dropped.
    Overflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEvent {
    /// The physical key, named for its place on a US keyboard.
    pub key: Key,
    pub action: KeyAction,
    /// What it typed, with Shift, Caps Lock and Num Lock applied. Ctrl with a letter types a
    /// control character.
    pub character: Option<char>,
    pub time: Instant,
}

pome_abi::numbered_enum! {
    pub enum KeyAction {
        Down = 0,
        /// The key is still down, and the keyboard repeated it.
        Repeat = 1,
        Up = 2,
    }
}

/// The pointer moved, or its buttons or wheel did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerEvent {
    /// From 0 to 319.
    pub x: u16,
    /// From 0 to 199, downward.
    pub y: u16,
    /// Those that are down now.
    pub buttons: Buttons,
    /// Clicks since the last event. Positive is toward the user, which scrolls down.
    pub wheel: i8,
    pub time: Instant,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Buttons: u8 {
        const LEFT = 1;
        const RIGHT = 2;
        const MIDDLE = 4;
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Reading {
    pub event: PackedEvent,
    /// How many are still unread.
    pub remaining: u64,
}

/// An `Option<Event>` as it is sent and saved.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct PackedEvent {
    time: Instant,
    /// For a key, the character or zero. For the pointer, x and y.
    wide: u32,
    kind: u8,
    /// For a key, which one. For the pointer, its buttons.
    subject: u8,
    /// For a key, the action. For the pointer, the wheel.
    change: u8,
    unused: u8,
}

impl PackedEvent {
    const KEY: u8 = 1;
    const POINTER: u8 = 2;
    const OVERFLOW: u8 = 3;

    #[inline]
    pub fn pack(event: Option<Event>) -> Self {
        let none = Self::new_zeroed();
        match event {
            None => none,
            Some(Event::Overflow) => Self {
                kind: Self::OVERFLOW,
                ..none
            },
            Some(Event::Key(KeyEvent {
                key,
                action,
                character,
                time,
            })) => {
                let (wide, subject) = (character.map_or(0, u32::from), key as u8);
                Self {
                    kind: Self::KEY,
                    time,
                    wide,
                    subject,
                    change: action as u8,
                    ..none
                }
            }
            Some(Event::Pointer(PointerEvent {
                x,
                y,
                buttons,
                wheel,
                time,
            })) => {
                let (wide, subject) = (u32::from(x) | u32::from(y) << 16, buttons.bits());
                Self {
                    kind: Self::POINTER,
                    time,
                    wide,
                    subject,
                    change: wheel as u8,
                    ..none
                }
            }
        }
    }

    #[inline(always)]
    pub fn unpack(self) -> Option<Event> {
        match self.kind {
            Self::KEY => Some(Event::Key(KeyEvent {
                key: keys::from_number(self.subject)?,
                action: KeyAction::from_number(self.change.into())?,
                character: char::from_u32(self.wide).filter(|&character| character != '\0'),
                time: self.time,
            })),
            Self::POINTER => Some(Event::Pointer(PointerEvent {
                x: self.wide as u16,
                y: (self.wide >> 16) as u16,
                buttons: Buttons::from_bits_truncate(self.subject),
                wheel: self.change as i8,
                time: self.time,
            })),
            Self::OVERFLOW => Some(Event::Overflow),
            _ => None,
        }
    }
}
