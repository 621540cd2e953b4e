//! Mode 13h.

use core::ptr::null_mut;

use pome::Error;
use pome::screen::{HEIGHT, Rgb, Screen, WIDTH};
use spin::mutex::SpinMutex;

use super::{Code, attempt};
use crate::pointers::array;

static SCREEN: SpinMutex<Option<Screen>> = SpinMutex::new(None);

fn keep(screen: Result<Screen, Error>) -> *mut u8 {
    attempt(|| Ok(SCREEN.lock().insert(screen?).pixels().as_mut_ptr())).unwrap_or(null_mut())
}

fn with_screen(action: impl FnOnce(&mut Screen) -> Result<(), Error>) -> bool {
    attempt(|| Ok(action(SCREEN.lock().as_mut().ok_or(Code::SCREEN_CLOSED)?)?)).is_some()
}

export!(pome_screen_open, pome_screen_open_at, pome_screen_close);
export!(
    pome_screen_present,
    pome_screen_show,
    pome_screen_set_palette
);

extern "C" fn pome_screen_open() -> *mut u8 {
    keep(Screen::open())
}

extern "C" fn pome_screen_open_at(address: usize) -> *mut u8 {
    keep(Screen::open_at(address))
}

extern "C" fn pome_screen_close() {
    *SCREEN.lock() = None;
}

extern "C" fn pome_screen_present() -> bool {
    with_screen(Screen::present)
}

unsafe extern "C" fn pome_screen_show(pixels: *const u8) -> bool {
    let is_closed = SCREEN.lock().is_none();
    if is_closed && pome_screen_open().is_null() {
        return false;
    }
    with_screen(|screen| {
        // SAFETY: the caller passes a whole frame, which may be the screen's own.
        unsafe {
            screen
                .pixels()
                .as_mut_ptr()
                .copy_from(pixels, WIDTH * HEIGHT)
        };
        screen.present()
    })
}

unsafe extern "C" fn pome_screen_set_palette(
    first: usize,
    colors: *const Rgb,
    count: usize,
) -> bool {
    // SAFETY: the caller passes that many colours.
    let colors = unsafe { array(colors, count) };
    with_screen(|screen| screen.set_palette(first.try_into().or(Err(Error::OutOfRange))?, colors))
}
