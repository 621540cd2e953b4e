//! Sound and display drivers in C, on the half of each role that `pome-driver` holds.

use alloc::string::ToString;
use core::ffi::c_int;
use core::time::Duration;

use pome_abi::{Role, StartReason};
use pome_driver::Driver;
use pome_driver::display::{self, CursorPosition, Display, Font, Palette, Pixels, Row};
use pome_driver::sound::{self, Hertz, Sound};
use pome_protocols::Service;
use pome_rt::{Ending, TaskPage};
use spin::Once;

use crate::files::console;
use crate::pointers::Text;

static REASON: Once<StartReason> = Once::new();
static LIFE: Once<Life> = Once::new();

fn own_role() -> Option<Role> {
    TaskPage::own_role().and_then(Role::at)
}

/// When a server is swapped out, `init` runs it once more to quieten its hardware. Only a driver
/// has anything to do then.
pub fn must_run_main(reason: StartReason) -> bool {
    REASON.call_once(|| reason);
    reason != StartReason::Park || own_role().is_some()
}

/// The members that every kind of driver starts with.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Life {
    start: Option<extern "C" fn() -> Text>,
    park: Option<extern "C" fn()>,
}

/// Proof that the C code has started.
struct Started;

impl Driver for Started {
    fn start() -> Result<Self, &'static str> {
        let start = LIFE.get().and_then(|life| life.start);
        match start.map(|start| start()).filter(|why| !why.is_null()) {
            Some(why) => Err(why.to_string().leak()),
            None => Ok(Self),
        }
    }

    fn park() {
        LIFE.get().and_then(|life| life.park).inspect(|park| park());
    }
}

fn serve<S: Service>(role: Role, life: Life, take_over: impl FnOnce() -> S) -> ! {
    console::flush();
    if own_role() != Some(role) {
        let advice = format_args!("its pome.toml needs serves = \"{role}\"");
        pome_rt::exit(Ending::Failed, advice);
    }
    LIFE.call_once(|| life);
    let reason = REASON.get().copied().unwrap_or(StartReason::Run);
    match pome_driver::run(reason, |Started| take_over()) {
        Ok(()) => pome_rt::exit(Ending::Succeeded, ""),
        Err(why) => pome_rt::exit(Ending::Failed, why),
    }
}

/// A `pome_sound_driver`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct SoundDriver {
    life: Life,
    play: Option<extern "C" fn(u32, u32)>,
    silence: Option<extern "C" fn()>,
    interrupted: Option<extern "C" fn()>,
}

impl Sound for SoundDriver {
    fn play(&mut self, pitch: Hertz, length: Duration) {
        let milliseconds = length.as_millis() as u32;
        self.play.inspect(|play| play(pitch.0.into(), milliseconds));
    }

    fn silence(&mut self) {
        self.silence.inspect(|silence| silence());
    }

    fn interrupted(&mut self) {
        self.interrupted.inspect(|interrupted| interrupted());
    }
}

/// A `pome_display_driver`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct DisplayDriver {
    life: Life,
    enter_text: Option<extern "C" fn(&Font)>,
    draw_row: Option<extern "C" fn(c_int, &Row)>,
    move_cursor: Option<extern "C" fn(c_int, c_int)>,
    enter_graphics: Option<extern "C" fn()>,
    load_palette: Option<extern "C" fn(&Palette)>,
    draw_frame: Option<extern "C" fn(&Pixels)>,
}

impl Display for DisplayDriver {
    fn enter_text(&mut self, font: &Font) {
        static FONT: Once<Font> = Once::new();
        // C may keep the pointer.
        let font = FONT.call_once(|| *font);
        self.enter_text.inspect(|enter| enter(font));
        self.load_palette(&display::standard_palette());
    }

    fn draw_row(&mut self, index: usize, row: &Row, _: &Font) {
        self.draw_row.inspect(|draw| draw(index as c_int, row));
    }

    fn move_cursor(&mut self, position: Option<CursorPosition>) {
        let (row, column) = position.map_or((-1, -1), |at| (at.row as c_int, at.column as c_int));
        self.move_cursor.inspect(|move_to| move_to(row, column));
    }

    fn enter_graphics(&mut self) {
        self.enter_graphics.inspect(|enter| enter());
    }

    fn load_palette(&mut self, palette: &Palette) {
        self.load_palette.inspect(|load| load(palette));
    }

    fn draw_frame(&mut self, pixels: &Pixels) {
        self.draw_frame.inspect(|draw| draw(pixels));
    }
}

export!(pome_serve_sound, pome_serve_display);

extern "C" fn pome_serve_sound(driver: Option<&SoundDriver>) -> ! {
    let driver = driver.copied().unwrap_or_default();
    serve(Role::Sound, driver.life, || sound::take_over(driver))
}

extern "C" fn pome_serve_display(driver: Option<&DisplayDriver>) -> ! {
    let driver = driver.copied().unwrap_or_default();
    serve(Role::Display, driver.life, || display::take_over(driver))
}
