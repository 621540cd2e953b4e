//! Where a shell's keystrokes come from.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use command_line::{Edit, SavedInput, TypeAhead};
use pome::print;
use pome::process::Child;
use pome_abi::layout::{ROLE_STATE, SHELL_STATE_SIZE};
use pome_abi::{Notifications, Slot, TaskId};
use pome_protocols::keyboard::{self, Event, Key, KeyAction};
use pome_protocols::system::{self, Pid};
use pome_protocols::terminal::Chunk;
use pome_protocols::{Error, Sequence, display, serial, shell};
use pome_rt::sys::{self, Received};

const SCREEN_SIZE: [u16; 2] = [25, 80];
/// For a terminal that does not say.
const USUAL_SIZE: [u16; 2] = [24, 80];
const TIME_TO_ANSWER: Duration = Duration::from_millis(200);
const ROWS_PER_PAGE: i32 = 12;
const ROWS_PER_WHEEL_CLICK: i32 = 3;

/// What one read from a driver gives.
type Bytes = heapless::Vec<u8, { Chunk::CAPACITY }>;

pub struct Input {
    is_serial: bool,
    typed: TypeAhead<'static>,
    /// The programs that have found nothing typed, and sleep until they are woken.
    waiting_readers: Vec<TaskId>,
    /// Until the terminal has once failed to tell its size.
    may_answer: bool,
}

fn scroll(rows: i32) {
    _ = display::CLIENT.scroll(Sequence::fresh(), rows);
}

/// What a terminal would send for a key.
fn bytes_for(event: Event, buffer: &mut [u8; 4]) -> &str {
    match event {
        Event::Key(key) if key.action != KeyAction::Up => match key.meaning() {
            Key::PageUp => scroll(ROWS_PER_PAGE),
            Key::PageDown => scroll(-ROWS_PER_PAGE),
            // It would be taken for the start of a sequence.
            Key::Escape => {}
            _ => return key.sequence(buffer),
        },
        Event::Pointer(pointer) if pointer.wheel != 0 => {
            scroll(-ROWS_PER_WHEEL_CLICK * i32::from(pointer.wheel));
        }
        _ => {}
    }
    ""
}

fn read_keyboard() -> Option<Bytes> {
    let event = keyboard::CLIENT
        .read(Sequence::fresh())
        .ok()?
        .event
        .unpack()?;
    Some(bytes_for(event, &mut [0; _]).bytes().collect())
}

fn read_serial() -> Option<Bytes> {
    let chunk = serial::CLIENT.read(Sequence::fresh()).ok()?;
    Bytes::from_slice(chunk.bytes())
        .ok()
        .filter(|bytes| !bytes.is_empty())
}

impl Input {
    pub fn new(is_serial: bool) -> Self {
        const { assert!(size_of::<SavedInput>() as u64 <= SHELL_STATE_SIZE) };
        // SAFETY: `init` maps a shell's saved state there for its life, and it is only ever shared.
        let saved = unsafe { pome_rt::memory::shared(ROLE_STATE) };
        Self {
            is_serial,
            typed: TypeAhead::resume(saved),
            waiting_readers: Vec::new(),
            may_answer: true,
        }
    }

    fn fetch(&mut self) -> bool {
        let read = if self.is_serial {
            read_serial
        } else {
            read_keyboard
        };
        self.typed.fetch(Chunk::CAPACITY, read)
    }

    /// The next edit, if one has been typed. While an app has the keys, none has.
    pub fn next_edit(&mut self) -> Option<Edit> {
        loop {
            let edit = self.typed.next_edit();
            if matches!(edit, Some(Edit::Enter | Edit::Cancel)) {
                self.typed.commit();
            }
            if edit.is_some() || !self.fetch() {
                return edit;
            }
        }
    }

    /// The terminal's rows and columns.
    pub fn size(&mut self) -> [u16; 2] {
        if !self.is_serial {
            return SCREEN_SIZE;
        }
        if self.may_answer {
            // The cursor stops in the last corner, and the terminal tells where that is.
            print!("\x1b7\x1b[999;999H\x1b[6n\x1b8");
            let deadline = sys::now() + TIME_TO_ANSWER;
            while sys::now() < deadline {
                while self.fetch() {}
                if let Some(size) = self.typed.take_report() {
                    return size;
                }
                sys::pause(Duration::from_millis(2));
            }
        }
        self.may_answer = false;
        USUAL_SIZE
    }

    /// Sleeps until there is news, and tells whether it may be of a child or a pipe.
    pub fn wait_at_prompt(&mut self) -> bool {
        self.waiting_readers.clear();
        self.serve(&[])
            .intersects(system::NEWS | Notifications::ANY_SERVICE)
    }

    /// Sleeps until there is news, while the programs in `front` run.
    ///
    /// The shell stays the only reader of COM1. So it still sees Ctrl+C, and keeps all that they do
    /// not ask for.
    pub fn attend(&mut self, front: &[Child]) {
        if self.watch_for_interrupt() {
            return;
        }
        if self.typed.has_byte() {
            self.waiting_readers
                .drain(..)
                .for_each(|reader| _ = sys::wake(reader, Slot::SHELL));
        }
        self.serve(front);
    }

    fn serve(&mut self, front: &[Child]) -> Notifications {
        let mut feeder = Feeder {
            input: self,
            front,
            known_reader: TaskId::NONE,
        };
        let mut next = sys::receive();
        loop {
            next = match next {
                Ok(Received::Notified(news)) => return news,
                Ok(Received::Call(caller, request)) => {
                    sys::reply_receive(shell::dispatch(&mut feeder, caller, request))
                }
                // A caller that died has no use for its reply.
                Err(_) => sys::receive(),
            };
        }
    }

    /// Reads ahead on COM1, and tells whether a Ctrl+C there has ended a program.
    fn watch_for_interrupt(&mut self) -> bool {
        while self.is_serial {
            if self
                .typed
                .take_interrupt(|| system::CLIENT.interrupt() != Ok(0))
            {
                return true;
            }
            if !self.fetch() {
                break;
            }
        }
        false
    }
}

struct Feeder<'shell> {
    input: &'shell mut Input,
    front: &'shell [Child],
    /// The last task that was found to be in front.
    known_reader: TaskId,
}

impl Feeder<'_> {
    /// Whether it is a program in front, or has been started by one.
    fn is_in_front(&mut self, task: TaskId) -> bool {
        let is_of_job = |child: &Child| system::CLIENT.job_of(task) == Ok(Pid(child.id()));
        if task != self.known_reader && self.front.iter().any(is_of_job) {
            self.known_reader = task;
        }
        task == self.known_reader
    }
}

impl shell::Server for Feeder<'_> {
    fn typed(&mut self, caller: TaskId) -> Result<u32, Error> {
        let mut bytes = Vec::from(self.read(caller, 1)?.bytes());
        if let Some(first @ 0xC0..) = bytes.first() {
            bytes.extend(self.read(caller, first.leading_ones() as u8 - 1)?.bytes());
        }
        Ok(match String::from_utf8_lossy(&bytes).chars().next() {
            Some('\r') => '\n'.into(),
            Some('\x7f') => '\x08'.into(),
            character => character.map_or(0, u32::from),
        })
    }

    fn read(&mut self, caller: TaskId, most: u8) -> Result<Chunk, Error> {
        if !self.input.is_serial || !self.is_in_front(caller) {
            return Err(Error::NotPermitted);
        }
        let input = &mut *self.input;
        // More may have been held back for lack of room.
        let has_ended = !input.typed.has_byte() && input.watch_for_interrupt();
        let mut bytes = Bytes::new();
        while !has_ended
            && bytes.len() < Chunk::CAPACITY.min(most.into())
            && !matches!(bytes.last(), Some(b'\r' | b'\n' | 0x04))
            && let Some(byte) = input.typed.next_byte()
        {
            _ = bytes.push(byte);
        }
        input.typed.commit();
        if !input.waiting_readers.contains(&caller) {
            input.waiting_readers.push(caller);
        }
        Ok(Chunk::new(bytes).with_more(input.typed.has_byte()))
    }

    fn size(&mut self, caller: TaskId) -> Result<[u16; 2], Error> {
        match self.input.is_serial && !self.is_in_front(caller) {
            true => Ok(USUAL_SIZE),
            false => Ok(self.input.size()),
        }
    }
}
