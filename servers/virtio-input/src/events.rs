//! Virtio's input events, which are those of Linux's evdev.

use pc_keyboard::{ScancodeSet, ScancodeSet1};
use pome_driver::keyboard::{AbsoluteReport, Buttons, Key, RelativeReport, Report};
use zerocopy::{FromBytes, IntoBytes};

const EV_SYN: u16 = 0;
const EV_KEY: u16 = 1;
const EV_REL: u16 = 2;
const EV_ABS: u16 = 3;

const AXIS_X: u16 = 0;
const AXIS_Y: u16 = 1;
const REL_WHEEL: u16 = 8;
const BTN_LEFT: u16 = 0x110;
const BTN_RIGHT: u16 = 0x111;
const BTN_MIDDLE: u16 = 0x112;
const BUTTONS: [(u16, Buttons); 3] = [
    (BTN_LEFT, Buttons::LEFT),
    (BTN_RIGHT, Buttons::RIGHT),
    (BTN_MIDDLE, Buttons::MIDDLE),
];

/// Up to here, a key's code is its scancode in set 1.
const LAST_PLAIN_KEY: u16 = 88;
#[rustfmt::skip]
const OTHER_KEYS: [(u16, Key); 28] = {
    use Key::*;
    [
        (96, NumpadEnter), (97, RControl), (98, NumpadDivide), (99, PrintScreen), (100, RAltGr),
        (102, Home), (103, ArrowUp), (104, PageUp), (105, ArrowLeft), (106, ArrowRight),
        (107, End), (108, ArrowDown), (109, PageDown), (110, Insert), (111, Delete),
        (113, Mute), (114, VolumeDown), (115, VolumeUp), (119, PauseBreak),
        (125, LWin), (126, RWin), (127, Apps), (140, Calculator),
        (163, NextTrack), (164, Play), (165, PrevTrack), (166, Stop), (172, WWWHome),
    ]
};

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
pub struct Event {
    kind: u16,
    code: u16,
    value: i32,
}

/// The pointer's events so far. They come an axis or a button at a time, and an `EV_SYN` ends them.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct Pointer {
    position: [u16; 2],
    step: [i16; 2],
    buttons: u8,
    wheel: i8,
    has_new_position: u8,
    has_news: u8,
}

fn key(code: u16) -> Option<Key> {
    if code <= LAST_PLAIN_KEY {
        let key = ScancodeSet1::new().advance_state(code as u8).ok()??.code;
        return (key < Key::PowerOnTestOk).then_some(key);
    }
    let known = OTHER_KEYS.iter().find(|(known, _)| *known == code);
    known.map(|&(_, key)| key)
}

impl Event {
    pub fn report(self, pointer: &mut Pointer) -> Option<Report> {
        let Self { kind, code, value } = self;
        match (kind, code) {
            (EV_SYN, _) => return pointer.finish(),
            (EV_KEY, _) => match BUTTONS.iter().find(|(known, _)| *known == code) {
                Some(&(_, button)) => {
                    let mut buttons = Buttons::from_bits_truncate(pointer.buttons);
                    buttons.set(button, value != 0);
                    pointer.buttons = buttons.bits();
                }
                None if value == 0 => return key(code).map(Report::Up),
                None => return key(code).map(Report::Down),
            },
            (EV_REL, AXIS_X | AXIS_Y) => pointer.step[usize::from(code)] = value as i16,
            (EV_REL, REL_WHEEL) => pointer.wheel = value.wrapping_neg() as i8,
            (EV_ABS, AXIS_X | AXIS_Y) => {
                // QEMU's tablet counts to 32,767.
                pointer.position[usize::from(code)] = (value << 1) as u16;
                pointer.has_new_position = 1;
            }
            _ => return None,
        }
        pointer.has_news = 1;
        None
    }
}

impl Pointer {
    fn finish(&mut self) -> Option<Report> {
        let (buttons, wheel) = (Buttons::from_bits_truncate(self.buttons), self.wheel);
        let ([x, y], [right, down]) = (self.position, self.step);
        #[rustfmt::skip]
        let report = match (self.has_news, self.has_new_position) {
            (0, _) => None,
            (_, 0) => Some(Report::Motion(RelativeReport { right, down, buttons, wheel })),
            _ => Some(Report::Position(AbsoluteReport { x, y, buttons, wheel })),
        };
        self.step = [0, 0];
        self.wheel = 0;
        self.has_new_position = 0;
        self.has_news = 0;
        report
    }
}
