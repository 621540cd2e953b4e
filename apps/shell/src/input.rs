//! Where a shell's keystrokes come from.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;

use command_line::{Arrival, Edit, TYPE_AHEAD, TypeAhead};
use pome::println;
use pome_abi::{Notifications, Slot, TaskId};
use pome_protocols::keyboard::{self, Event, Key, KeyAction};
use pome_protocols::terminal::Chunk;
use pome_protocols::{Error, Sequence, display, serial, shell, system};
use pome_rt::sys::{self, Received};

const ROWS_PER_PAGE: i32 = 12;
const ROWS_PER_WHEEL_CLICK: i32 = 3;

pub enum Input {
    Keyboard,
    Serial(Box<Line>),
}

/// What has come from COM1 and not been used.
pub struct Line {
    typed: TypeAhead,
    chunk: Chunk,
    bytes_taken: usize,
    /// The command in front has found nothing typed, and sleeps until it is woken.
    has_waiting_reader: bool,
}

impl Line {
    /// Takes in one more byte, if one has come.
    fn advance(&mut self) -> Option<Arrival> {
        if self.bytes_taken == self.chunk.bytes().len() {
            (self.chunk, self.bytes_taken) = (serial::CLIENT.read(Sequence::fresh()).ok()?, 0);
        }
        let byte = *self.chunk.bytes().get(self.bytes_taken)?;
        self.bytes_taken += 1;
        Some(self.typed.feed(byte))
    }
}

fn scroll(rows: i32) {
    _ = display::CLIENT.scroll(Sequence::fresh(), rows);
}

fn edit_for(event: Event) -> Option<Edit> {
    match event {
        Event::Key(key) if key.action != KeyAction::Up => match key.key {
            Key::ArrowLeft => return Some(Edit::Left),
            Key::ArrowRight => return Some(Edit::Right),
            Key::ArrowUp => return Some(Edit::Older),
            Key::ArrowDown => return Some(Edit::Newer),
            Key::Home => return Some(Edit::Home),
            Key::End => return Some(Edit::End),
            Key::Delete => return Some(Edit::Delete),
            Key::PageUp => scroll(ROWS_PER_PAGE),
            Key::PageDown => scroll(-ROWS_PER_PAGE),
            _ => return Edit::typed(key.character?),
        },
        Event::Pointer(pointer) if pointer.wheel != 0 => {
            scroll(-ROWS_PER_WHEEL_CLICK * i32::from(pointer.wheel));
        }
        _ => {}
    }
    None
}

impl Input {
    pub fn new(is_serial: bool) -> Self {
        if !is_serial {
            return Self::Keyboard;
        }
        Self::Serial(Box::new(Line {
            typed: TypeAhead::default(),
            chunk: Chunk::new([]),
            bytes_taken: 0,
            has_waiting_reader: false,
        }))
    }

    pub fn greet(&self) {
        let name = if matches!(self, Self::Keyboard) {
            "\x1b[92mPome\x1b[0m"
        } else {
            "Pome"
        };
        let version = env!("CARGO_PKG_VERSION");
        println!("{name} {version}. Type help for the commands, or snake to play.");
    }

    /// The next edit, if one has been typed. While an app has the keys, none has.
    pub fn next_edit(&mut self) -> Option<Edit> {
        loop {
            let edit = match self {
                Self::Keyboard => {
                    let reading = keyboard::CLIENT.read(Sequence::fresh()).ok()?;
                    edit_for(reading.event.unpack()?)
                }
                Self::Serial(line) => match line.typed.next_edit() {
                    None => (line.advance()? == Arrival::Interrupt).then_some(Edit::Cancel),
                    waiting => waiting,
                },
            };
            if edit.is_some() {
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
        let mut feeder = Feeder { input: self, front };
        if let (Some(reader), Self::Serial(line)) = (front, &mut *feeder.input)
            && core::mem::take(&mut line.has_waiting_reader)
        {
            _ = sys::wake(reader, Slot::SHELL);
        }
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

    /// Reads ahead on COM1 while a command runs, and ends the command at a Ctrl+C.
    pub fn watch_for_interrupt(&mut self) -> Result<(), String> {
        let mut result = Ok(());
        while let Self::Serial(line) = self
            && let Some(arrival) = line.advance()
        {
            match arrival {
                Arrival::Quiet => {}
                Arrival::Interrupt => {
                    _ = system::CLIENT.interrupt();
                    break;
                }
                Arrival::Overflow => {
                    result = Err(format!(
                        "input is being dropped: only {TYPE_AHEAD} keystrokes can wait"
                    ));
                }
            }
        }
        result
    }
}

struct Feeder<'shell> {
    input: &'shell mut Input,
    front: Option<TaskId>,
}

impl shell::Server for Feeder<'_> {
    fn typed(&mut self, caller: TaskId) -> Result<u32, Error> {
        let (Input::Serial(line), true) = (&mut *self.input, self.front == Some(caller)) else {
            return Err(Error::NotPermitted);
        };
        while let Some(edit) = line.typed.next_edit() {
            let character = match edit {
                Edit::Insert(character) => character,
                Edit::Enter => '\n',
                Edit::Backspace => '\x08',
                Edit::EndOfInput => '\x04',
                Edit::DeleteToStart | Edit::Cancel => '\x15',
                _ => continue,
            };
            return Ok(character.into());
        }
        line.has_waiting_reader = true;
        Ok(0)
    }
}
