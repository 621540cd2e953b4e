//! `termios.h` and `sys/ioctl.h`, with Linux's numbers. The settings are the program's own, so they
//! end with it.

use core::ffi::{c_int, c_ulong};
use core::mem::MaybeUninit;
use core::time::Duration;

use pome::io::terminal::{self, Settings};
use spin::mutex::SpinMutex;

use super::{File, console, poll, with};
use crate::errno::{Errno, Result, status};

const ICRNL: u32 = 0o400;
const IXON: u32 = 0o2000;
const OPOST: u32 = 0o1;
const ONLCR: u32 = 0o4;
const CS8_CREAD: u32 = 0o260;
const ISIG: u32 = 0o1;
const ICANON: u32 = 0o2;
const ECHO: u32 = 0o10;
const ECHOE_ECHOK: u32 = 0o60;
const IEXTEN: u32 = 0o100_000;
const VTIME: usize = 5;
const VMIN: usize = 6;
const B38400: u32 = 0o17;

/// A `struct termios`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Termios {
    input: u32,
    output: u32,
    control: u32,
    local: u32,
    characters: [u8; 20],
    speeds: [u32; 2],
}

static TERMIOS: SpinMutex<Termios> = SpinMutex::new(Termios {
    input: ICRNL | IXON,
    output: OPOST | ONLCR,
    control: CS8_CREAD,
    local: ISIG | ICANON | ECHO | ECHOE_ECHOK | IEXTEN,
    characters: *b"\x03\x1c\x7f\x15\x04\0\x01\0\x11\x13\x1a\0\x12\x0f\x17\x16\0\0\0\0",
    speeds: [B38400; 2],
});

/// How many bytes a read waits for, and how long. Zero is for ever, unless both are.
pub fn least_and_patience() -> (usize, Duration) {
    let Termios {
        local, characters, ..
    } = *TERMIOS.lock();
    match local & ICANON {
        0 => (
            characters[VMIN].into(),
            Duration::from_millis(100) * characters[VTIME].into(),
        ),
        _ => (1, Duration::ZERO),
    }
}

fn require_terminal(descriptor: c_int) -> Result {
    with(File::of(descriptor), |stream| {
        stream.is_console().then_some(()).ok_or(Errno::NotTerminal)
    })
}

export!(tcgetattr, tcsetattr, tcdrain, tcflush, cfmakeraw, ioctl);

extern "C" fn tcgetattr(descriptor: c_int, place: &mut MaybeUninit<Termios>) -> c_int {
    status(require_terminal(descriptor).map(|()| _ = place.write(*TERMIOS.lock())))
}

/// It never discards input, which on COM1 may be a script's.
extern "C" fn tcsetattr(descriptor: c_int, _when: c_int, new: &Termios) -> c_int {
    status(require_terminal(descriptor).map(|()| {
        *TERMIOS.lock() = *new;
        let settings = Settings {
            is_canonical: new.local & ICANON != 0,
            echoes: new.local & ECHO != 0,
            maps_return: new.input & ICRNL != 0,
        };
        terminal::set(settings, new.local & ISIG != 0);
        console::flush();
    }))
}

extern "C" fn tcdrain(descriptor: c_int) -> c_int {
    status(require_terminal(descriptor).map(|()| console::flush()))
}

extern "C" fn tcflush(descriptor: c_int, queue: c_int) -> c_int {
    const TCOFLUSH: c_int = 1;
    status(require_terminal(descriptor).map(|()| {
        if queue != TCOFLUSH {
            terminal::discard_input();
        }
    }))
}

extern "C" fn cfmakeraw(termios: &mut Termios) {
    termios.input = 0;
    termios.output &= !OPOST;
    termios.local &= !(ISIG | ICANON | ECHO | IEXTEN);
    (termios.characters[VMIN], termios.characters[VTIME]) = (1, 0);
}

/// Its third argument is always a pointer, which is passed the same whether or not it is variadic.
unsafe extern "C" fn ioctl(descriptor: c_int, request: c_ulong, place: *mut u8) -> c_int {
    const TIOCGWINSZ: c_ulong = 0x5413;
    const FIONREAD: c_ulong = 0x541B;
    // SAFETY: the caller passes what the request is for: a `struct winsize`, or an `int`.
    status(unsafe {
        match request {
            TIOCGWINSZ => require_terminal(descriptor).map(|()| {
                console::flush();
                place
                    .cast::<[[u16; 2]; 2]>()
                    .write([terminal::size(), [0; 2]]);
            }),
            FIONREAD => poll::is_readable(descriptor)
                .map(|is_readable| place.cast::<c_int>().write(is_readable.into())),
            _ => Err(Errno::NotTerminal),
        }
    })
}
