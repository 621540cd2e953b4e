//! The monitor's server: an ordinary service, which owns the overlay.
//!
//! While the panel is closed, it sets no alarm and runs only for its hot key. Whether it is open is
//! saved state, so the panel comes back if this server is killed.

#![no_std]
#![no_main]

use core::time::Duration;

use gamekit::Color;
use monitor::Panel;
use monitor::protocol::{self, Error};
use pome::input::{Event, KeyAction, KeyEvent};
use pome::screen::Rgb;
use pome::service::{self, ClientId, Saved};
use pome_abi::{Role, layout};
use pome_inspect::trace::Trace;
use pome_protocols::overlay::{HOT_KEY, Overlay};
use pome_protocols::system::{self, Pid, TraceCommand};
use pome_protocols::{Sequence, keyboard};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

const FRAME: Duration = Duration::from_millis(33);

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct State {
    is_open: u32,
    /// Not zero if the trace was off before the panel opened.
    has_started_trace: u32,
    /// If that changes, somebody has begun a trace of their own.
    trace_start: u64,
}

struct Server {
    saved: Saved<State>,
    panel: Option<Panel>,
}

fn main() {
    protocol::serve_with(|saved: Saved<State>| {
        let refusal = "another task has the overlay, or this one is not a manager";
        system::CLIENT.set_overlay(0).map_err(|_| refusal)?;
        // The panel may have been open, or its key may be waiting.
        service::set_alarm(Duration::ZERO);
        Ok(Server { saved, panel: None })
    })
}

fn with_overlay(action: impl FnOnce(&mut Overlay)) {
    // SAFETY: `set_overlay` has mapped it for this task's life, and no caller nests these.
    action(unsafe { pome_rt::memory::view(layout::OVERLAY) });
}

fn next_press() -> Option<KeyEvent> {
    let packed = keyboard::CLIENT.read_diverted(Sequence::fresh()).ok()?;
    match packed.unpack()? {
        Event::Key(press) => Some(press),
        _ => None,
    }
}

impl Server {
    fn open(&mut self) -> Result<(), Error> {
        if self.panel.is_some() {
            return Ok(());
        }
        if system::CLIENT.role(Role::Display as u8)?.pid == Pid(0) {
            return Err(Error::NoScreen);
        }
        let (trace, before) = Trace::order(TraceCommand::Resume)?;
        if self.saved.is_open == 0 {
            *self.saved.change(|state| state) = State {
                is_open: 1,
                has_started_trace: (before.is_on == 0).into(),
                trace_start: before.start,
            };
            self.saved.commit();
        }
        self.panel = Some(Panel::new(trace));
        with_overlay(|overlay| {
            for (entry, color) in overlay.palette.iter_mut().zip(Color::all()) {
                let [red, green, blue] = color.rgb();
                *entry = Rgb::new(red, green, blue);
            }
        });
        self.draw();
        Ok(system::CLIENT.set_overlay(1)?)
    }

    fn close(&mut self) -> Result<(), Error> {
        self.panel = None;
        system::CLIENT.set_overlay(0)?;
        if self.saved.is_open != 0 && self.saved.has_started_trace != 0 {
            let (_, before) = Trace::order(TraceCommand::Off)?;
            if before.is_on != 0 && before.start != self.saved.trace_start {
                Trace::order(TraceCommand::Resume)?;
            }
        }
        self.saved.change(|state| state).is_open = 0;
        Ok(())
    }

    fn draw(&mut self) {
        if let Some(panel) = &mut self.panel {
            panel.update();
            let pixels = panel.draw();
            with_overlay(|overlay| overlay.pixels = *pixels);
            service::set_alarm(FRAME);
        }
    }

    fn press(&mut self, press: KeyEvent) -> Result<(), Error> {
        let is_hot_key = press.key == HOT_KEY && press.action == KeyAction::Down;
        match &mut self.panel {
            None if is_hot_key => self.open(),
            None => Ok(()),
            Some(_) if is_hot_key => self.close(),
            Some(panel) => {
                let stays_open = panel.press(press);
                if stays_open { Ok(()) } else { self.close() }
            }
        }
    }
}

impl protocol::Server for Server {
    fn show(&mut self, _: ClientId, is_shown: u8) -> Result<(), Error> {
        match is_shown {
            0 => self.close(),
            _ => self.open(),
        }
    }

    /// The alarm has rung, or the keyboard has a press. There is nobody to tell of a failure.
    fn interrupted(&mut self) {
        if self.saved.is_open != 0 {
            _ = self.open();
        }
        while let Some(press) = next_press() {
            _ = self.press(press);
        }
        self.draw();
    }
}
