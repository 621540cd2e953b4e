//! Keys and the pointer.

use core::ffi::c_int;
use core::mem::MaybeUninit;

use pome::Error;
use pome::input::{self, Event, KeyAction};

use super::attempt;
use super::time::Nanoseconds;

/// A `pome_event_type`.
#[derive(Default, PartialEq)]
#[repr(C)]
enum Kind {
    #[default]
    None,
    KeyDown,
    KeyRepeat,
    KeyUp,
    Pointer,
    Overflow,
}

/// A `pome_event`.
#[derive(Default)]
#[repr(C)]
struct FlatEvent {
    kind: Kind,
    key: u32,
    character: u32,
    x: c_int,
    y: c_int,
    buttons: c_int,
    wheel: c_int,
    time: Nanoseconds,
}

impl From<Event> for FlatEvent {
    fn from(event: Event) -> Self {
        match event {
            Event::Key(key) => Self {
                kind: match key.action {
                    KeyAction::Down => Kind::KeyDown,
                    KeyAction::Repeat => Kind::KeyRepeat,
                    KeyAction::Up => Kind::KeyUp,
                },
                key: key.key as u32,
                character: key.character.map_or(0, u32::from),
                time: key.time.into(),
                ..Self::default()
            },
            Event::Pointer(pointer) => Self {
                kind: Kind::Pointer,
                x: pointer.x.into(),
                y: pointer.y.into(),
                buttons: pointer.buttons.bits().into(),
                wheel: pointer.wheel.into(),
                time: pointer.time.into(),
                ..Self::default()
            },
            Event::Overflow => Self {
                kind: Kind::Overflow,
                ..Self::default()
            },
            _ => Self::default(),
        }
    }
}

fn deliver(place: &mut MaybeUninit<FlatEvent>, reading: Result<Option<Event>, Error>) -> bool {
    let event = attempt(|| Ok(reading?)).flatten();
    place.write(event.map(Into::into).unwrap_or_default()).kind != Kind::None
}

export!(
    pome_poll_event,
    pome_wait_event,
    pome_wait_event_until,
    pome_key_held
);

extern "C" fn pome_poll_event(event: &mut MaybeUninit<FlatEvent>) -> bool {
    deliver(event, input::try_read())
}

extern "C" fn pome_wait_event(event: &mut MaybeUninit<FlatEvent>) -> bool {
    deliver(event, input::read().map(Some))
}

extern "C" fn pome_wait_event_until(
    event: &mut MaybeUninit<FlatEvent>,
    deadline: Nanoseconds,
) -> bool {
    deliver(event, input::read_until(deadline.instant()))
}

extern "C" fn pome_key_held(key: u32) -> bool {
    attempt(|| Ok(input::held()?)).is_some_and(|held| held.iter().any(|it| it as u32 == key))
}

export!(pome_capture_pointer, pome_pointer_motion);

extern "C" fn pome_capture_pointer(is_wanted: bool) -> bool {
    attempt(|| Ok(input::capture_pointer(is_wanted)?)).is_some()
}

extern "C" fn pome_pointer_motion(right: Option<&mut c_int>, down: Option<&mut c_int>) -> bool {
    let motion = attempt(|| Ok(input::pointer_motion()?));
    let (x, y) = motion.unwrap_or_default();
    for (place, distance) in [(right, x), (down, y)] {
        if let Some(place) = place {
            *place = distance;
        }
    }
    motion.is_some()
}
