//! The display role: a console, and the picture of the app that has the focus.
//!
//! Both live in the saved state, and the hardware only ever shows a copy. So switching back from
//! graphics and taking over from a dead driver are the same thing: draw it again. So is taking the
//! monitor's overlay away, which is mixed in only on the way to the hardware.

mod compositor;
mod console;
mod font;
mod glyphs;
mod miniature;
mod palette;

use core::cell::Cell;
use core::time::Duration;

use pome_abi::layout::{OVERLAY, ROLE_WINDOW};
use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::display::{self, Framebuffer};
pub use pome_protocols::display::{HEIGHT, Palette, Pixels, Rgb, WIDTH};
use pome_protocols::overlay::Overlay;
use pome_protocols::shadow::Shadow;
use pome_protocols::terminal::Chunk;
use pome_protocols::{Error, RoleHeader, Sequence, Service};
use pome_rt::{memory, sys};
use zerocopy::{FromBytes, IntoBytes};

use crate::saved::{self, RoleState, publish};
use compositor::Compositor;
pub use console::{COLUMNS, CursorPosition, ROWS, Row, TextCell};
use console::{Console, Line};
pub use font::{Font, bios_font};
use glyphs::LoadedFont;
pub use palette::standard_palette;

pub trait Display {
    /// The firmware's font. The card may be in any mode.
    fn firmware_font(&mut self) -> Font {
        bios_font()
    }

    /// Shows 80x25 text, in the first 16 colours of [`standard_palette`]. Every row is drawn next. This
    /// is also called when the font changes.
    fn enter_text(&mut self, font: &Font);
    fn draw_row(&mut self, index: usize, row: &Row, font: &Font);
    fn move_cursor(&mut self, position: Option<CursorPosition>);

    /// Shows the picture. The palette and a frame come next.
    fn enter_graphics(&mut self);
    fn load_palette(&mut self, palette: &Palette);
    fn draw_frame(&mut self, pixels: &Pixels);
}

/// How often the framebuffer of an app that does not call `present` is shown.
const REFRESH: Duration = Duration::from_micros(16_667);
/// How often the overlay is shown, if nothing beneath it changes sooner.
const OVERLAY_REFRESH: Duration = Duration::from_millis(33);

pome_abi::numbered_enum! {
    enum Mode {
        Text = 0,
        /// The framebuffer appears by itself.
        Live = 1,
        /// A presented frame is on its way into the saved state. The app is blocked meanwhile, so
        /// its framebuffer is still whole.
        Presenting = 2,
        /// The saved frame is the one to show.
        Presented = 3,
    }
}

#[derive(FromBytes)]
#[repr(C)]
struct State {
    /// In text mode under the overlay, this is the console in miniature.
    frame: Cell<Pixels>,
    palette: Cell<Palette>,
    /// The focus that the rest is about.
    owner: Cell<TaskId>,
    mode: Cell<u8>,
    console: Console,
}

impl RoleState for State {
    const ROLE: Role = Role::Display;
    const VERSION: u64 = 2;
}

struct Server<Hardware> {
    hardware: Hardware,
    header: &'static RoleHeader,
    state: &'static State,
    /// The font that the hardware has now.
    loaded_font: LoadedFont,
    /// What the hardware shows in text mode, so that only changes are drawn.
    drawn: [Option<Line>; ROWS],
    /// While the overlay is shown.
    compositor: Option<Compositor>,
}

fn overlay() -> &'static Overlay {
    // SAFETY: `init` maps it for the driver's life. Its owner has a lower priority than any display
    // driver, so it changes only between requests, and no caller keeps this any longer.
    unsafe { memory::shared(OVERLAY) }
}

/// The app's framebuffer. An app has a lower priority than any display driver, so it cannot change
/// that meanwhile.
fn with_framebuffer<T>(action: impl FnOnce(&mut Framebuffer) -> T) -> T {
    // SAFETY: `init` maps it for the driver's life, and no caller nests these.
    action(unsafe { memory::view(ROLE_WINDOW) })
}

#[doc(hidden)]
pub fn take_over<Hardware: Display>(mut hardware: Hardware) -> impl Service {
    let (header, state) = saved::open::<State>();
    let mut server = Server {
        loaded_font: LoadedFont::new(hardware.firmware_font()),
        hardware,
        header,
        state,
        drawn: [None; _],
        compositor: None,
    };
    // The last driver may have spoiled the mode as it crashed.
    if server.mode() == Mode::Text && Shadow::get().is_screen_open.get() != 0 {
        server.follow_shadow();
    }
    server.follow_focus();
    server.follow_overlay();
    server.switch_to(server.mode());
    server
}

impl<Hardware: Display> Server<Hardware> {
    fn mode(&self) -> Mode {
        Mode::from_number(self.state.mode.get().into()).unwrap_or(Mode::Text)
    }

    /// If the saved state is new or belongs to another task, sets it from the focus's shadow. Tells
    /// whether the screen must then be drawn again.
    fn follow_focus(&self) -> bool {
        self.state.owner.get() != self.header.focus() && self.follow_shadow()
    }

    /// The same, whoever the state belongs to.
    fn follow_shadow(&self) -> bool {
        let (focus, shadow, before) = (self.header.focus(), Shadow::get(), self.mode());
        let mode = match (shadow.is_screen_open.get(), shadow.has_presented.get()) {
            (0, _) => Mode::Text,
            (_, 0) => Mode::Live,
            _ => Mode::Presenting,
        };
        with_framebuffer(|framebuffer| self.state.palette.set(framebuffer.palette));
        publish(&self.state.mode, mode as u8);
        publish(&self.state.owner, focus);
        (before, mode) != (Mode::Text, Mode::Text)
    }

    /// Tells whether the overlay has been shown or hidden since the last call.
    fn follow_overlay(&mut self) -> bool {
        let was_shown = self.compositor.is_some();
        if self.header.is_overlay_shown() != was_shown {
            self.compositor = if was_shown { None } else { Compositor::new() };
        }
        self.compositor.is_some() != was_shown
    }

    fn is_in_text_mode(&self) -> bool {
        self.mode() == Mode::Text && self.compositor.is_none()
    }

    fn switch_to(&mut self, mode: Mode) {
        publish(&self.state.mode, mode as u8);
        self.drawn = [None; _];
        if self.is_in_text_mode() {
            self.hardware.enter_text(&self.loaded_font.font);
        } else {
            self.hardware.enter_graphics();
            self.send_palette();
        }
        self.draw();
    }

    fn send_palette(&mut self) {
        let mut palette = match self.mode() {
            Mode::Text => miniature::palette(),
            _ => self.state.palette.get(),
        };
        if let Some(compositor) = &mut self.compositor {
            palette = compositor.fit(overlay(), &palette);
        }
        self.hardware.load_palette(&palette);
    }

    fn send_frame(&mut self, pixels: &Pixels) {
        match &mut self.compositor {
            Some(compositor) => {
                self.hardware.draw_frame(compositor.mix(overlay(), pixels));
                sys::set_alarm(Some(sys::now() + OVERLAY_REFRESH));
            }
            None => self.hardware.draw_frame(pixels),
        }
    }

    fn send_saved_frame(&mut self) {
        // SAFETY: nothing writes the frame while the hardware reads it. A copy would not fit on a
        // driver's stack.
        self.send_frame(unsafe { &*self.state.frame.as_ptr() });
    }

    fn draw(&mut self) {
        match self.mode() {
            Mode::Text => self.draw_console(),
            Mode::Live => {
                with_framebuffer(|framebuffer| self.send_frame(&framebuffer.pixels));
                sys::set_alarm(Some(sys::now() + REFRESH));
            }
            Mode::Presenting => {
                with_framebuffer(|framebuffer| {
                    self.state.frame.set(framebuffer.pixels);
                    publish(&self.state.mode, Mode::Presented as u8);
                    self.send_frame(&framebuffer.pixels);
                });
            }
            Mode::Presented => self.send_saved_frame(),
        }
    }

    fn draw_console(&mut self) {
        let (view, is_miniature) = (self.state.console.view(), self.compositor.is_some());
        for (index, drawn) in self.drawn.iter_mut().enumerate() {
            let line = view.row(index);
            if drawn
                .as_ref()
                .is_none_or(|drawn| drawn.as_bytes() != line.as_bytes())
            {
                let Some(row) = self.loaded_font.row(&line) else {
                    self.loaded_font.fit((0..ROWS).map(|index| view.row(index)));
                    return self.switch_to(Mode::Text);
                };
                if is_miniature {
                    // SAFETY: nothing else refers to the frame meanwhile.
                    let frame = unsafe { &mut *self.state.frame.as_ptr() };
                    miniature::draw_row(frame, index, &row, &self.loaded_font.font);
                } else {
                    self.hardware.draw_row(index, &row, &self.loaded_font.font);
                }
                *drawn = Some(line);
            }
        }
        if is_miniature {
            self.send_saved_frame();
        } else {
            self.hardware.move_cursor(view.cursor);
        }
    }

    /// Under the overlay, its next refresh is soon enough.
    fn console_changed(&mut self) {
        if self.is_in_text_mode() {
            self.draw_console();
        }
    }

    fn require_picture(&self, caller: TaskId) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        (self.mode() != Mode::Text)
            .then_some(())
            .ok_or(Error::OutOfRange)
    }
}

impl<Hardware: Display> display::Server for Server<Hardware> {
    fn write(&mut self, caller: TaskId, sequence: Sequence, text: Chunk) -> Result<(), Error> {
        self.state.console.write(caller, sequence, text.bytes());
        // Drawing is the slow part, and the rest of the text is on its way.
        if text.has_more() && self.is_in_text_mode() {
            sys::set_alarm(Some(sys::now() + REFRESH));
        } else {
            self.console_changed();
        }
        Ok(())
    }

    fn answer(&mut self, caller: TaskId) -> Result<Chunk, Error> {
        Ok(self.state.console.answer(caller))
    }

    fn scroll(&mut self, caller: TaskId, sequence: Sequence, lines: i32) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        self.state.console.scroll(caller, sequence, lines);
        self.console_changed();
        Ok(())
    }

    fn show_picture(&mut self, caller: TaskId) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        let palette = standard_palette();
        with_framebuffer(|framebuffer| {
            framebuffer.pixels.fill(0);
            framebuffer.palette = palette;
        });
        self.state.palette.set(palette);
        self.switch_to(Mode::Live);
        Ok(())
    }

    fn show_console(&mut self, caller: TaskId) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        if self.mode() != Mode::Text {
            self.switch_to(Mode::Text);
        }
        Ok(())
    }

    fn present(&mut self, caller: TaskId) -> Result<(), Error> {
        self.require_picture(caller)?;
        publish(&self.state.mode, Mode::Presenting as u8);
        self.draw();
        Ok(())
    }

    fn load_palette(&mut self, caller: TaskId) -> Result<(), Error> {
        self.require_picture(caller)?;
        with_framebuffer(|framebuffer| self.state.palette.set(framebuffer.palette));
        self.send_palette();
        // The mixed frame's colours have moved to other places in the palette.
        if self.compositor.is_some() {
            self.draw();
        }
        Ok(())
    }
}

impl<Hardware: Display> Service for Server<Hardware> {
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        display::dispatch(self, caller, request)
    }

    fn notified(&mut self, news: Notifications) {
        let (has_new_focus, has_new_overlay) = (self.follow_focus(), self.follow_overlay());
        let refreshes = self.mode() != Mode::Presented || self.compositor.is_some();
        if has_new_focus || has_new_overlay {
            self.switch_to(self.mode());
        } else if news.intersects(Notifications::ALARM) && refreshes {
            self.draw();
        }
    }
}
