//! A program's terminal, as `termios` sees it. The C library and [`read`](super::read) are built on
//! this. In Unix it is the kernel's *line discipline*, and here it is a library in each program.
//!
//! In *canonical* mode, input is echoed and can be edited, and the program gets nothing until
//! Enter. `line.rs` does the editing. In *raw* mode the program gets each byte as it is typed.
//!
//! Bytes come from the serial shell, if the program is in the foreground there, and from the
//! keyboard, whose keys are turned into what an xterm would send. Only as many are taken as the
//! program asks for, so that the rest stay for the shell.

mod line;

use core::fmt::{self, Write};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_queue::ArrayQueue;
use pome_abi::{Notifications, Slot};
use pome_protocols::modes::{self, Modes};
use pome_protocols::{Error, display, keyboard, shell};
use spin::Once;
use spin::mutex::SpinMutex;

use crate::input::{self, Event};
use line::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Input is edited, and handed over a line at a time.
    pub is_canonical: bool,
    pub echoes: bool,
    /// Enter gives a line feed, and not a carriage return.
    pub maps_return: bool,
}

const BACKSPACE: u8 = 0x08;
const ESCAPE: u8 = 0x1B;
const TAB_STOP: usize = 8;

static SETTINGS: SpinMutex<Settings> = SpinMutex::new(Settings {
    is_canonical: true,
    echoes: true,
    maps_return: true,
});
static LINE: SpinMutex<Line> = SpinMutex::new(Line::new());
/// The first bytes of a UTF-8 character that the program has written only in part.
static UNFINISHED: SpinMutex<heapless::Vec<u8, 3>> = SpinMutex::new(heapless::Vec::new());
/// Where the cursor is, if the program has printed nothing but text. Erasing a tab needs it.
static COLUMN: AtomicUsize = AtomicUsize::new(0);

/// Bytes that have been taken from the keyboard or the shell, and not yet looked at.
fn arrived() -> &'static ArrayQueue<u8> {
    static ARRIVED: Once<ArrayQueue<u8>> = Once::new();
    ARRIVED.call_once(|| ArrayQueue::new(128))
}

pub fn set(settings: Settings, ctrl_c_ends: bool) {
    *SETTINGS.lock() = settings;
    Modes::READS_CTRL_C.set_own(!ctrl_c_ends);
    prepare_to_read();
}

/// Takes the keyboard, or the first keys in answer to a prompt could go to the shell.
pub fn prepare_to_read() {
    _ = crate::focus::claim();
}

/// Rows and columns.
pub fn size() -> [u16; 2] {
    shell::CLIENT.size().unwrap_or([24, 80])
}

/// The cursor's column after `character` has been printed.
fn advance(column: usize, character: char) -> usize {
    match character {
        '\n' | '\r' => 0,
        '\t' => (column + 1).next_multiple_of(TAB_STOP),
        _ if character == char::from(BACKSPACE) => column.saturating_sub(1),
        _ => column + usize::from(!character.is_control()),
    }
}

/// Passes text on, and follows the cursor.
struct Tracked<'text>(fmt::Arguments<'text>);

struct Tracker<'out, 'formatter>(&'out mut fmt::Formatter<'formatter>);

impl Write for Tracker<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        COLUMN.store(text.chars().fold(COLUMN.load(Relaxed), advance), Relaxed);
        self.0.write_str(text)
    }
}

impl fmt::Display for Tracked<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Tracker(formatter).write_fmt(self.0)
    }
}

pub fn print(text: fmt::Arguments) {
    pome_protocols::terminal::print(format_args!("{}", Tracked(text)));
    // The program may have asked the terminal a question, such as where the cursor is. The
    // console's answer must be fetched. On COM1 a real terminal sends its own, and this call fails.
    if modes::take_question()
        && let Ok(answer) = display::Client(Slot::TERMINAL).answer()
    {
        enqueue(answer.bytes());
    }
}

/// Bytes as UTF-8, with a replacement for each run that is not.
pub struct Lossy<'bytes>(pub &'bytes [u8]);

impl fmt::Display for Lossy<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.utf8_chunks().try_for_each(|chunk| {
            formatter.write_str(chunk.valid())?;
            formatter.write_str(if chunk.invalid().is_empty() {
                ""
            } else {
                "\u{fffd}"
            })
        })
    }
}

/// Prints bytes as UTF-8. A character whose last bytes are yet to come is kept back for them.
pub fn write(bytes: &[u8]) {
    let mut unfinished = UNFINISHED.lock();
    // Nothing here uses the heap, so that a program can say that its memory has run out.
    for part in bytes.chunks(1024) {
        let bytes: heapless::Vec<u8, 1028> = unfinished.iter().chain(part).copied().collect();
        let tail = bytes
            .utf8_chunks()
            .last()
            .map_or(&[][..], |chunk| chunk.invalid());
        let may_go_on = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        let (whole, rest) = bytes.split_at(bytes.len() - if may_go_on { tail.len() } else { 0 });
        *unfinished = rest.iter().copied().collect();
        if !whole.is_empty() {
            print(format_args!("{}", Lossy(whole)));
        }
    }
}

/// For the program's end, when the rest of a character can no longer come.
pub fn finish() {
    if !core::mem::take(&mut *UNFINISHED.lock()).is_empty() {
        print(format_args!("{}", char::REPLACEMENT_CHARACTER));
    }
}

fn enqueue(bytes: &[u8]) {
    // It is filled only when it is empty, but for answers that the program never reads.
    bytes.iter().for_each(|&byte| _ = arrived().push(byte));
}

/// Takes one key, or up to `most` bytes from the shell. Tells whether anything is waiting.
fn fetch(most: usize) -> Result<bool, Error> {
    if !arrived().is_empty() {
        return Ok(true);
    }
    let from_shell = shell::CLIENT.read(most.min(u8::MAX.into()) as u8);
    if let Ok(chunk) = from_shell
        && (chunk.has_more() || !chunk.bytes().is_empty())
    {
        enqueue(chunk.bytes());
        return Ok(true);
    }
    while arrived().is_empty() {
        match input::try_read() {
            Ok(Some(Event::Key(key))) => enqueue_key(key.sequence(&mut [0; _])),
            Ok(Some(_)) => {}
            Err(error) if from_shell.is_err() => return Err(error),
            Ok(None) | Err(_) => return Ok(false),
        }
    }
    Ok(true)
}

/// A program may have asked for the arrow keys in their other form, `ESC O x`.
fn enqueue_key(sequence: &str) {
    match *sequence.as_bytes() {
        [ESCAPE, b'[', last] if Modes::own().contains(Modes::APPLICATION_KEYS) => {
            enqueue(&[ESCAPE, b'O', last])
        }
        ref bytes => enqueue(bytes),
    }
}

/// Whether a read would return at once. This is when a line is edited and echoed.
pub fn is_ready() -> Result<bool, Error> {
    let (settings, mut line) = (*SETTINGS.lock(), LINE.lock());
    if !settings.is_canonical {
        return Ok(line.release() || fetch(0)?);
    }
    while !line.is_complete() && fetch(usize::MAX)? {
        if let Some(byte) = arrived().pop() {
            let echo = line.feed(byte, COLUMN.load(Relaxed));
            if settings.echoes && !echo.is_empty() {
                print(format_args!("{echo}"));
            }
        }
    }
    Ok(line.is_complete())
}

/// As [`read`], but `None` where that would wait.
pub fn try_read(bytes: &mut [u8]) -> Result<Option<usize>, Error> {
    if !is_ready()? {
        return Ok(None);
    }
    let (settings, mut line) = (*SETTINGS.lock(), LINE.lock());
    if line.is_complete() {
        return Ok(Some(line.take(bytes)));
    }
    let mut length = 0;
    while length < bytes.len()
        && fetch(bytes.len() - length)?
        && let Some(byte) = arrived().pop()
    {
        bytes[length] = if byte == b'\r' && settings.maps_return {
            b'\n'
        } else {
            byte
        };
        length += 1;
    }
    if settings.echoes {
        write(&bytes[..length]);
    }
    Ok(Some(length))
}

/// Waits for input. Zero is its end.
pub fn read(bytes: &mut [u8]) -> Result<usize, Error> {
    loop {
        if let Some(length) = try_read(bytes)? {
            return Ok(length);
        }
        wait_or(Notifications::NONE);
    }
}

/// Sleeps until there may be input, here or in a pipe, or for `other` news.
pub fn wait_or(other: Notifications) -> Notifications {
    let news = super::wait_or(keyboard::NEWS | shell::NEWS | other);
    input::expect_events();
    news
}

/// Forgets what has been taken and not read.
pub fn discard_input() {
    *LINE.lock() = Line::new();
    while arrived().pop().is_some() {}
}
