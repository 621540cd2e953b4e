//! The keyboard role: bytes from a PS/2 controller, turned into a queue of events.

mod keys;
mod pointer;
mod queue;

use core::cell::Cell;
use core::time::Duration;

use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::clock::{self, Instant};
pub use pome_protocols::keyboard::Buttons;
use pome_protocols::keyboard::{self, Event, KeyAction, KeySet, PointerEvent, Reading};
use pome_protocols::{Error, RoleHeader, Sequence, Service, system};
use pome_rt::sys::{self, KernelTime};
use zerocopy::FromBytes;

use crate::hardware::Port;
use crate::saved::{self, Committed, Inbox, RoleState, publish};
use keys::{Keys, Scancodes};
use pointer::Pointer;
pub use pointer::{AbsoluteReport, PointerKind};
use queue::{Events, Reader, Writer};

pub trait Keyboard {
    /// How often to look, for a driver that has no interrupts.
    const POLL_INTERVAL: Option<Duration> = None;

    /// Finds the pointer and turns it on. This is called once per boot, not once per driver.
    fn set_up_pointer(&mut self) -> PointerKind;

    /// If a byte is waiting: who sent it, and the port to read it from. Keys come in scancode
    /// set 1.
    fn waiting_byte(&mut self) -> Option<(Sender, Port)>;

    /// The next report of an absolute pointer, if one is waiting.
    fn absolute_report(&mut self) -> Option<AbsoluteReport>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Keyboard,
    Mouse,
}

/// Neither the release of a key nor a mouse's byte: its movements stop at 127.
const NEVER_SENT: u8 = 0x80;
/// The bytes of a sequence come together. One that stops for this long has lost its end.
const SEQUENCE_TIMEOUT: Duration = Duration::from_millis(20);
const CTRL_C: char = '\x03';

/// All that one byte can change.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Progress {
    bytes: u32,
    keys: Keys,
    pointer: Pointer,
    writer: Writer,
}

#[derive(FromBytes)]
#[repr(C)]
struct State {
    progress: Committed<Progress>,
    reader: Committed<Reader>,
    inbox: Inbox<NEVER_SENT>,
    inbox_is_from_mouse: Cell<u8>,
    /// A [`PointerKind`], or zero until the pointer is set up.
    pointer_kind: Cell<u8>,
    events: Events,
}

impl RoleState for State {
    const ROLE: Role = Role::Keyboard;
    const VERSION: u64 = 1;
}

struct Server<Hardware> {
    hardware: Hardware,
    header: &'static RoleHeader,
    state: &'static State,
    scancodes: Scancodes,
    pointer_kind: PointerKind,
    /// When the controller was last found empty in the middle of a sequence.
    stalled_at: Option<KernelTime>,
}

#[doc(hidden)]
pub fn take_over<Hardware: Keyboard>(mut hardware: Hardware) -> impl Service {
    let (header, state) = saved::open::<State>();
    let known = PointerKind::from_number(state.pointer_kind.get().into());
    let pointer_kind = known.unwrap_or_else(|| hardware.set_up_pointer());
    publish(&state.pointer_kind, pointer_kind as u8);
    Server {
        hardware,
        header,
        state,
        scancodes: Scancodes::new(),
        pointer_kind,
        stalled_at: None,
    }
}

impl<Hardware: Keyboard> Server<Hardware> {
    #[inline(always)]
    fn next_byte(&mut self, count: u32) -> Option<(Sender, u8)> {
        let from_mouse = &self.state.inbox_is_from_mouse;
        let byte = self.state.inbox.byte(count, || {
            let (sender, port) = self.hardware.waiting_byte()?;
            publish(from_mouse, (sender == Sender::Mouse).into());
            Some(port)
        })?;
        Some((
            if from_mouse.get() == 0 {
                Sender::Keyboard
            } else {
                Sender::Mouse
            },
            byte,
        ))
    }

    /// Takes all that the controller has. An unread byte would block every later interrupt.
    #[inline(always)]
    fn drain(&mut self, mut check_pointer: bool) -> bool {
        let state = self.state;
        let mut added = false;
        while let Some((sender, byte)) = self.next_byte(state.progress.get().bytes) {
            check_pointer |= sender == Sender::Mouse;
            let mut progress = state.progress.draft();
            added |= self.decode(progress.value(), sender, byte);
            progress.commit();
        }
        let Progress { keys, pointer, .. } = state.progress.get();
        if self.stalled_at.is_none() && (keys.is_mid_sequence() || pointer.is_mid_packet()) {
            self.stalled_at = Some(sys::now());
        }
        if check_pointer && self.pointer_kind == PointerKind::Absolute {
            added |= self.drain_reports();
        }
        added
    }

    #[inline(never)]
    fn drain_reports(&mut self) -> bool {
        let mut added = false;
        while let Some(report) = self.hardware.absolute_report() {
            let mut progress = self.state.progress.draft();
            let event = progress.value().pointer.place(report, now());
            added |= self.add_pointer_event(progress.value(), event);
            progress.commit();
        }
        added
    }

    /// Tells whether the byte has added an event.
    #[inline(always)]
    fn decode(&mut self, progress: &mut Progress, sender: Sender, byte: u8) -> bool {
        progress.bytes = progress.bytes.wrapping_add(1);
        if let Some(since) = self.stalled_at.take()
            && sys::now() > since + SEQUENCE_TIMEOUT
        {
            progress.keys.abandon_sequence();
            progress.pointer.abandon_packet();
        }
        if sender == Sender::Mouse {
            let event = progress.pointer.decode(self.pointer_kind, byte, now());
            return self.add_pointer_event(progress, event);
        }
        let Some(key) = progress.keys.key_for(&self.scancodes, byte) else {
            return false;
        };
        let Some(key) = progress.keys.event_for(key, byte, now()) else {
            return false;
        };
        if key.character == Some(CTRL_C)
            && key.action == KeyAction::Down
            && self.interrupt(progress)
        {
            return false;
        }
        let reader = self.state.reader.get();
        progress
            .writer
            .push(&self.state.events, &reader, Event::Key(key));
        true
    }

    #[inline(never)]
    fn add_pointer_event(&self, progress: &mut Progress, event: Option<PointerEvent>) -> bool {
        if let Some(event) = event {
            let reader = self.state.reader.get();
            progress
                .writer
                .push(&self.state.events, &reader, Event::Pointer(event));
        }
        event.is_some()
    }

    /// Ends the program that has the focus, if there is one.
    #[cold]
    fn interrupt(&self, progress: &Progress) -> bool {
        let has_ended = system::CLIENT.interrupt().is_ok_and(|ended| ended != 0);
        if has_ended {
            // What was typed at that program is not meant for the shell.
            let mut reader = self.state.reader.draft();
            reader.value().skip_all(&progress.writer);
            reader.commit();
        }
        has_ended
    }
}

#[inline(always)]
fn now() -> Instant {
    clock::CLIENT.now().unwrap_or_default()
}

impl<Hardware: Keyboard> keyboard::Server for Server<Hardware> {
    #[inline(always)]
    fn read(&mut self, caller: TaskId, sequence: Sequence) -> Result<Reading, Error> {
        self.header.require_focus(caller)?;
        let writer = self.state.progress.get().writer;
        let mut reader = self.state.reader.draft();
        let reading = reader
            .value()
            .read(&self.state.events, &writer, caller, sequence);
        reader.commit();
        Ok(reading)
    }

    fn held(&mut self, caller: TaskId) -> Result<KeySet, Error> {
        self.header.require_focus(caller)?;
        Ok(self.state.progress.get().keys.held)
    }
}

impl<Hardware: Keyboard> Service for Server<Hardware> {
    #[inline(always)]
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        keyboard::dispatch(self, caller, request)
    }

    #[inline(always)]
    fn notified(&mut self, news: Notifications) {
        // After a signal, the focus may be new, and has not been told of what is waiting.
        let signalled = news.signals() != 0;
        if self.drain(signalled) | signalled {
            _ = sys::wake(self.header.focus(), Role::Keyboard.slot());
        }
        if let Some(interval) = Hardware::POLL_INTERVAL
            && news.intersects(Notifications::ALARM)
        {
            sys::set_alarm(Some(sys::now() + interval));
        }
    }
}
