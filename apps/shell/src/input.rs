//! Where a shell's keystrokes come from.

use command_line::{Edit, SavedInput, TypeAhead};
use pome::println;
use pome_abi::layout::{ROLE_STATE, SHELL_STATE_SIZE};
use pome_abi::{Notifications, Slot, TaskId};
use pome_protocols::keyboard::{self, Event, Key, KeyAction};
use pome_protocols::terminal::Chunk;
use pome_protocols::{Error, Sequence, display, serial, shell, system};
use pome_rt::sys::{self, Received};

const ROWS_PER_PAGE: i32 = 12;
const ROWS_PER_WHEEL_CLICK: i32 = 3;

/// What one read from a driver gives.
type Bytes = heapless::Vec<u8, { Chunk::CAPACITY }>;

pub struct Input {
    is_serial: bool,
    typed: TypeAhead<'static>,
    /// The command in front has found nothing typed, and sleeps until it is woken.
    has_waiting_reader: bool,
}

fn scroll(rows: i32) {
    _ = display::CLIENT.scroll(Sequence::fresh(), rows);
}

/// What a terminal would send for a key.
fn bytes_for(event: Event, buffer: &mut [u8; 4]) -> &str {
    match event {
        Event::Key(key) if key.action != KeyAction::Up => match (key.key, key.character) {
            (Key::ArrowUp, _) => return "\x1b[A",
            (Key::ArrowDown, _) => return "\x1b[B",
            (Key::ArrowRight, _) => return "\x1b[C",
            (Key::ArrowLeft, _) => return "\x1b[D",
            (Key::Home, _) => return "\x1b[H",
            (Key::End, _) => return "\x1b[F",
            (Key::Delete, _) => return "\x1b[3~",
            (Key::PageUp, _) => scroll(ROWS_PER_PAGE),
            (Key::PageDown, _) => scroll(-ROWS_PER_PAGE),
            (Key::Escape, _) | (_, None) => {}
            (_, Some(character)) => return character.encode_utf8(buffer),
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
            has_waiting_reader: false,
        }
    }

    pub fn greet(&self) {
        let name = if self.is_serial {
            "Pome"
        } else {
            "\x1b[92mPome\x1b[0m"
        };
        let version = env!("CARGO_PKG_VERSION");
        println!("{name} {version}. Type help for the commands, or snake to play.");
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

    /// Sleeps until there is news of any kind. Meanwhile it gives the command in `front` what has
    /// been typed on COM1, a character each time that it asks.
    ///
    /// The shell stays the only reader of COM1. So it still sees Ctrl+C, and keeps all that the
    /// command does not ask for.
    pub fn wait(&mut self, front: Option<TaskId>) -> Notifications {
        if let Some(reader) = front
            && core::mem::take(&mut self.has_waiting_reader)
        {
            _ = sys::wake(reader, Slot::SHELL);
        }
        let mut feeder = Feeder { input: self, front };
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

    fn has_more_for_command(&mut self) -> bool {
        // More may have been held back for lack of room.
        let has_ended = self.typed.is_empty() && self.watch_for_interrupt();
        !has_ended && !self.typed.is_empty()
    }

    /// Reads ahead on COM1 while a command runs. At a Ctrl+C it ends the command, and says so.
    pub fn watch_for_interrupt(&mut self) -> bool {
        while self.is_serial {
            if self.typed.take_interrupt() {
                _ = system::CLIENT.interrupt();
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
    front: Option<TaskId>,
}

impl shell::Server for Feeder<'_> {
    fn typed(&mut self, caller: TaskId) -> Result<u32, Error> {
        if !self.input.is_serial || self.front != Some(caller) {
            return Err(Error::NotPermitted);
        }
        while self.input.has_more_for_command() {
            let edit = self.input.typed.next_edit();
            self.input.typed.commit();
            let character = match edit {
                Some(Edit::Insert(character)) => character,
                Some(Edit::Enter) => '\n',
                Some(Edit::Backspace) => '\x08',
                Some(Edit::EndOfInput) => '\x04',
                Some(Edit::DeleteToStart | Edit::Cancel) => '\x15',
                _ => continue,
            };
            return Ok(character.into());
        }
        self.input.has_waiting_reader = true;
        Ok(0)
    }
}
