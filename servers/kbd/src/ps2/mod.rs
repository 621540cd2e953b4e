//! Turns the bytes of a PS/2 keyboard and mouse into reports.
//!
//! A key or a movement may take several bytes, and the driver can be killed between any two. The
//! controller gives up each byte only once. So a byte is read straight into saved state, the
//! [`Inbox`], and the decoder's own state is a [`Bookmark`], which is committed together with each
//! report. A new driver goes on from exactly there.
//!
//! `pome-driver` compiles this folder too, for drivers that implement only its `Keyboard` trait.

mod mouse;
mod scancodes;

use core::cell::Cell;
use core::time::Duration;

use pome_driver::keyboard::{Input, Keyboard, PointerKind, Queue, RelativeReport, Report, Sender};
use pome_driver::saved::{Inbox, publish};
use pome_driver::{Driver, kernel_time};
use zerocopy::{FromBytes, Immutable, IntoBytes, transmute};

use mouse::Packet;
use scancodes::{Prefix, Scancodes};

/// Marks an empty inbox. It is no key's release, and as a movement it would be -128, where a mouse
/// stops at -127.
const NEVER_SENT: u8 = 0x80;
/// The bytes of a sequence come together. One that stops for this long has lost its end.
const SEQUENCE_TIMEOUT: Duration = Duration::from_millis(20);

/// The decoder's state: all that one byte can change.
#[derive(Clone, Copy, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Bookmark {
    /// How many bytes have been decoded. It wraps.
    bytes: u16,
    prefix: Prefix,
    packet: Packet,
}

#[derive(FromBytes)]
#[repr(C)]
pub struct Saved {
    inbox: Inbox<NEVER_SENT>,
    inbox_is_from_mouse: Cell<u8>,
    /// A [`PointerKind`], or zero until the pointer is set up.
    pointer_kind: Cell<u8>,
    is_relative: Cell<u8>,
}

pub struct Ps2<Controller> {
    controller: Controller,
    scancodes: Scancodes,
    pointer_kind: PointerKind,
    /// Whether the absolute pointer gives its motion in place of its position.
    is_relative: bool,
    /// Whether it may have reports to fetch.
    has_reports: bool,
    /// When the controller was last found empty in the middle of a sequence.
    stalled_at: Option<Duration>,
}

impl<Controller: Driver + Keyboard> Driver for Ps2<Controller> {
    fn start() -> Result<Self, &'static str> {
        Controller::start().map(Self::new)
    }
}

impl<Controller: Keyboard> Ps2<Controller> {
    pub fn new(controller: Controller) -> Self {
        Self {
            controller,
            scancodes: Scancodes::new(),
            pointer_kind: PointerKind::Plain,
            is_relative: false,
            has_reports: true,
            stalled_at: None,
        }
    }

    #[inline(always)]
    fn next_byte(&mut self, saved: &Saved, count: u16) -> Option<u8> {
        saved.inbox.byte(count.into(), || {
            let (sender, port) = self.controller.waiting_byte()?;
            publish(&saved.inbox_is_from_mouse, (sender == Sender::Mouse).into());
            Some(port)
        })
    }

    #[inline(never)]
    fn add_mouse_byte(&mut self, queue: &mut Queue, mut bookmark: Bookmark, byte: u8) {
        self.has_reports = true;
        let report = bookmark.packet.add(self.pointer_kind, byte);
        queue.add(report.map(Report::Motion), transmute!(bookmark));
    }

    #[inline(never)]
    fn fetch_reports(&mut self, queue: &mut Queue) {
        self.has_reports = false;
        while self.pointer_kind == PointerKind::Absolute
            && let Some(position) = self.controller.absolute_report()
        {
            let motion = RelativeReport {
                right: position.x as i16,
                down: position.y as i16,
                buttons: position.buttons,
                wheel: position.wheel,
            };
            let report = if self.is_relative {
                Report::Motion(motion)
            } else {
                Report::Position(position)
            };
            queue.add(Some(report), queue.bookmark());
        }
    }
}

impl<Controller: Keyboard> Input for Ps2<Controller> {
    const POLL_INTERVAL: Option<Duration> = Controller::POLL_INTERVAL;

    type Saved = Saved;
    const SAVED_AS: &str = "ps2";

    /// Reads until the controller is empty, since an unread byte would block every later interrupt.
    #[inline(always)]
    fn drain(&mut self, queue: &mut Queue, saved: &Saved) {
        let mut bookmark: Bookmark = transmute!(queue.bookmark());
        while let Some(byte) = self.next_byte(saved, bookmark.bytes) {
            bookmark.bytes = bookmark.bytes.wrapping_add(1);
            if let Some(since) = self.stalled_at.take()
                && kernel_time() > since + SEQUENCE_TIMEOUT
            {
                (bookmark.prefix, bookmark.packet) = Default::default();
            }
            if saved.inbox_is_from_mouse.get() == 0 {
                let report = bookmark.prefix.add(&self.scancodes, byte);
                queue.add(report, transmute!(bookmark));
            } else {
                self.add_mouse_byte(queue, bookmark, byte);
            }
            bookmark = transmute!(queue.bookmark());
        }
        if bookmark.prefix.is_open() || bookmark.packet.is_open() {
            self.stalled_at.get_or_insert_with(kernel_time);
        }
        if self.has_reports {
            self.fetch_reports(queue);
        }
    }

    /// This comes before the first `drain`, so it is where the pointer is set up.
    fn set_relative(&mut self, is_wanted: bool, saved: &Saved) {
        let known = PointerKind::from_number(saved.pointer_kind.get().into());
        self.pointer_kind = known.unwrap_or_else(|| self.controller.set_up_pointer());
        publish(&saved.pointer_kind, self.pointer_kind as u8);
        if self.pointer_kind == PointerKind::Absolute {
            self.is_relative = self.controller.set_relative(is_wanted);
            // Reports that are waiting are of the other kind, so they are thrown away.
            if saved.is_relative.get() != u8::from(self.is_relative) {
                while self.controller.absolute_report().is_some() {}
                publish(&saved.is_relative, self.is_relative.into());
            }
        }
    }
}
