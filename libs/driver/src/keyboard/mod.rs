//! What all keyboard drivers share: they report keys and pointer movements, and this turns those
//! into a queue of events for the task that has the focus.
//!
//! On an interrupt, the driver's [`Input::drain`] adds a [`Report`] for each thing that its device
//! has said. `keys.rs` and `pointer.rs` turn that into an event, `queue.rs` stores it, and the
//! focus is woken. The focus then calls `read` for each event.
//!
//! All of that is saved state. Each report is committed together with the driver's *bookmark*, its
//! own note of how far it has read the device. So a restart loses no key, and types none twice.

mod bytes;
mod diverted;
mod keys;
mod pointer;
mod queue;

use core::cell::Cell;
use core::time::Duration;

use pome_abi::protocol::{HASH_START, hash};
use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::clock::{self, Instant};
use pome_protocols::keyboard::{
    self, Event, KeyAction, KeySet, PackedEvent, PointerEvent, Reading,
};
pub use pome_protocols::keyboard::{Buttons, Key};
use pome_protocols::overlay::HOT_KEY;
use pome_protocols::shadow::Shadow;
use pome_protocols::{Error, RoleHeader, Sequence, Service, system};
use pome_rt::sys;
use zerocopy::{FromBytes, FromZeros};

use crate::saved::{self, Committed, RoleState, publish};
pub use bytes::{Keyboard, PointerKind, Sender};
use diverted::Diverted;
use keys::Keys;
use pointer::Pointer;
pub use pointer::{AbsoluteReport, RelativeReport};
use queue::{Events, Reader, Writer};

/// A device with keys, a pointer, or both.
pub trait Input {
    /// How often to look, for a driver that has no interrupts.
    const POLL_INTERVAL: Option<Duration> = None;

    /// What the driver keeps for its successor: up to 64 bytes of cells, or `()`.
    type Saved: FromBytes + 'static;
    /// Names the layout of that and of the [bookmark](Queue::bookmark). A driver finds both as
    /// zeros, unless the last one had the same name here.
    const SAVED_AS: &str;

    /// Adds all that the device has to `queue`. This is called at the start, and for each interrupt.
    fn drain(&mut self, queue: &mut Queue, saved: &Self::Saved);

    /// Has a pointer that can do both report its motion, or else its position. This is called at
    /// the start, before `drain`, and whenever the app may want the other.
    fn set_relative(&mut self, _is_wanted: bool, _saved: &Self::Saved) {}
}

/// One thing that a device says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Another for a key that is down is a repeat.
    Down(Key),
    Up(Key),
    Motion(RelativeReport),
    Position(AbsoluteReport),
}

const CTRL_C: char = '\x03';

/// All that one report can change.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Progress {
    bookmark: u64,
    keys: Keys,
    pointer: Pointer,
    writer: Writer,
}

#[derive(FromBytes)]
#[repr(C)]
struct State {
    progress: Committed<Progress>,
    reader: Committed<Reader>,
    /// The task that has asked to capture the pointer. That holds while it has the focus.
    captured_by: Cell<TaskId>,
    /// A hash of [`Input::SAVED_AS`].
    saved_as: Cell<u32>,
    saved: Cell<[u64; 8]>,
    events: Events,
    diverted: Diverted,
}

impl RoleState for State {
    const ROLE: Role = Role::Keyboard;
    const VERSION: u64 = 3;
}

/// Where a driver puts its reports.
pub struct Queue {
    state: &'static State,
    has_grown: bool,
}

#[inline(always)]
fn now() -> Instant {
    clock::CLIENT.now().unwrap_or_default()
}

impl Queue {
    /// How far the driver has read its device, in a form of its own choice.
    #[inline(always)]
    pub fn bookmark(&self) -> u64 {
        self.state.progress.get().bookmark
    }

    /// Saves a report and the bookmark after it in one step. So if the driver is killed, its
    /// successor neither misses the report nor adds it again.
    #[inline(always)]
    pub fn add(&mut self, report: Option<Report>, bookmark: u64) {
        let mut draft = self.state.progress.draft();
        let progress = draft.value();
        progress.bookmark = bookmark;
        match report {
            None => {}
            Some(Report::Down(key) | Report::Up(key)) => {
                self.add_key(progress, key, matches!(report, Some(Report::Down(_))));
            }
            Some(Report::Motion(report)) => {
                let event = progress.pointer.move_by(report, now());
                self.add_pointer_event(progress, event);
            }
            Some(Report::Position(report)) => {
                let event = progress.pointer.move_to(report, now());
                self.add_pointer_event(progress, event);
            }
        }
        draft.commit();
    }

    #[inline(always)]
    fn add_key(&mut self, progress: &mut Progress, key: Key, is_press: bool) {
        if progress.keys.has_ctrl() || saved::header().is_overlay_shown() {
            self.route_key(progress, key, is_press);
        } else if let Some(event) = progress.keys.event_for(key, is_press, now()) {
            self.push(progress, Event::Key(event));
        }
    }

    /// For a key that may not be meant for the focus: Ctrl+C, or one for the overlay's owner.
    #[cold]
    #[inline(never)]
    fn route_key(&mut self, progress: &mut Progress, key: Key, is_press: bool) {
        let Some(event) = progress.keys.event_for(key, is_press, now()) else {
            return;
        };
        let is_ctrl_c = event.character == Some(CTRL_C) && event.action == KeyAction::Down;
        if is_ctrl_c && self.interrupt(progress) {
            return;
        }
        let owner = saved::header().overlay_owner();
        let is_hot = key == HOT_KEY && progress.keys.has_ctrl() && owner != TaskId::NONE;
        let is_for_overlay = match event.action {
            KeyAction::Up => false,
            _ => is_hot || saved::header().is_overlay_shown(),
        };
        if !is_for_overlay {
            self.push(progress, Event::Key(event));
        } else if is_hot || key != HOT_KEY {
            // The hot key is passed on only with Ctrl, so the owner need not check for that.
            let head = &mut progress.writer.diverted_head;
            self.state.diverted.push(head, event);
            _ = sys::wake(owner, Role::Keyboard.slot());
        }
    }

    #[inline(never)]
    fn add_pointer_event(&mut self, progress: &mut Progress, event: Option<PointerEvent>) {
        match event.map(Event::Pointer) {
            Some(event) if saved::header().is_overlay_shown() => {
                progress.writer.push_release(&self.state.events, event);
                self.has_grown = true;
            }
            Some(event) => self.push(progress, event),
            None => {}
        }
    }

    #[inline(always)]
    fn push(&mut self, progress: &mut Progress, event: Event) {
        let reader = self.state.reader.get();
        progress.writer.push(&self.state.events, &reader, event);
        self.has_grown = true;
    }

    /// Ends the program that has the focus, and tells whether there was one.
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

struct Server<Hardware> {
    hardware: Hardware,
    header: &'static RoleHeader,
    state: &'static State,
}

#[doc(hidden)]
pub fn take_over<Way>(hardware: impl bytes::IntoInput<Way>) -> impl Service {
    Server::new(hardware.into_input())
}

impl<Hardware: Input> Server<Hardware> {
    fn new(hardware: Hardware) -> Self {
        let (header, state) = saved::open::<State>();
        let saved_as = hash(HASH_START, Hardware::SAVED_AS.as_bytes());
        // The state is new, so the pointer is as the focus last knew it.
        if state.saved_as.get() == 0 {
            let (shadow, mut progress) = (Shadow::get(), state.progress.draft());
            progress.value().pointer.travel = shadow.travel.get();
            progress.commit();
            if shadow.captures_pointer.get() != 0 {
                state.captured_by.set(header.focus());
            }
        }
        if state.saved_as.get() != saved_as {
            publish(&state.saved_as, 0);
            state.saved.set(FromZeros::new_zeroed());
            state.progress.commit(Progress {
                bookmark: 0,
                ..state.progress.get()
            });
            publish(&state.saved_as, saved_as);
        }
        Self {
            hardware,
            header,
            state,
        }
    }

    #[inline(always)]
    fn saved(&self) -> &'static Hardware::Saved {
        const { assert!(size_of::<Hardware::Saved>() <= 64 && align_of::<Hardware::Saved>() <= 8) };
        // SAFETY: it fits, any bytes are valid for it, and from now on it is only ever shared.
        unsafe { &*self.state.saved.as_ptr().cast() }
    }

    /// The focus and the overlay's owner may be new, and have not been told of what is waiting.
    #[inline(never)]
    fn wake_readers(&self) {
        _ = sys::wake(self.header.focus(), Role::Keyboard.slot());
        let head = self.state.progress.get().writer.diverted_head;
        if self.state.diverted.backlog(head) > 0 {
            _ = sys::wake(self.header.overlay_owner(), Role::Keyboard.slot());
        }
    }

    /// Captures or frees the pointer, as the focus wishes.
    #[inline(never)]
    fn follow_focus(&mut self) {
        let captured_by = self.state.captured_by.get();
        let is_captured = captured_by != TaskId::NONE && captured_by == self.header.focus();
        self.hardware.set_relative(is_captured, self.saved());
        let mut progress = self.state.progress.draft();
        progress.value().pointer.is_captured = is_captured.into();
        progress.commit();
    }
}

impl<Hardware: Input> keyboard::Server for Server<Hardware> {
    #[inline(always)]
    fn read(&mut self, caller: TaskId, sequence: Sequence) -> Result<Reading, Error> {
        self.header.require_focus(caller)?;
        let (events, writer) = (&self.state.events, self.state.progress.get().writer);
        let mut reader = self.state.reader.draft();
        let reading = reader.value().read(events, &writer, caller, sequence);
        reader.commit();
        Ok(reading)
    }

    fn held(&mut self, caller: TaskId) -> Result<KeySet, Error> {
        self.header.require_focus(caller)?;
        let Progress { keys, writer, .. } = self.state.progress.get();
        match self.header.is_overlay_shown() {
            true => Ok(writer.keys),
            false => Ok(keys.held),
        }
    }

    fn capture(&mut self, caller: TaskId, is_wanted: u8) -> Result<(), Error> {
        self.header.require_focus(caller)?;
        let captured_by = if is_wanted != 0 { caller } else { TaskId::NONE };
        publish(&self.state.captured_by, captured_by);
        self.follow_focus();
        Ok(())
    }

    fn travel(&mut self, caller: TaskId) -> Result<[i32; 2], Error> {
        self.header.require_focus(caller)?;
        Ok(self.state.progress.get().pointer.travel)
    }

    #[inline(never)]
    fn read_diverted(&mut self, caller: TaskId, sequence: Sequence) -> Result<PackedEvent, Error> {
        if caller != self.header.overlay_owner() {
            return Err(Error::NotPermitted);
        }
        let head = self.state.progress.get().writer.diverted_head;
        Ok(self.state.diverted.read(head, caller, sequence))
    }
}

impl<Hardware: Input> Service for Server<Hardware> {
    #[inline(always)]
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        keyboard::dispatch(self, caller, request)
    }

    #[inline(always)]
    fn notified(&mut self, news: Notifications) {
        if news.signals() != 0 {
            core::hint::cold_path();
            self.follow_focus();
            self.wake_readers();
        }
        let mut queue = Queue {
            state: self.state,
            has_grown: false,
        };
        self.hardware.drain(&mut queue, self.saved());
        if queue.has_grown {
            _ = sys::wake(self.header.focus(), Role::Keyboard.slot());
        }
        if let Some(interval) = Hardware::POLL_INTERVAL
            && news.intersects(Notifications::ALARM)
        {
            sys::set_alarm(Some(sys::now() + interval));
        }
    }
}
