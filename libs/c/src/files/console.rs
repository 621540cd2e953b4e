//! Standard output goes to the shell that started the program, and standard input is lines typed
//! there or on the keyboard.

use pome::input::{self, Event, KeyAction};
use pome_protocols::shell;
use spin::mutex::SpinMutex;

use crate::errno::{Errno, Result};
use crate::pointers::Lossy;

/// `stdout` and `stderr` share it, which keeps them in order.
static UNSENT: SpinMutex<heapless::Vec<u8, 1024>> = SpinMutex::new(heapless::Vec::new());

pub fn write(bytes: &[u8]) {
    let mut unsent = UNSENT.lock();
    for &byte in bytes {
        if unsent.is_full() {
            send(&mut unsent);
        }
        _ = unsent.push(byte);
    }
}

pub fn has_whole_line() -> bool {
    UNSENT.lock().contains(&b'\n')
}

pub fn flush() {
    send(&mut UNSENT.lock());
}

/// The last flush, when the rest of a character can no longer come.
pub fn finish() {
    let unsent = core::mem::take(&mut *UNSENT.lock());
    if !unsent.is_empty() {
        pome::print!("{}", Lossy(&unsent));
    }
}

/// Keeps back a character whose last bytes are yet to come.
fn send(unsent: &mut heapless::Vec<u8, 1024>) {
    let tail = unsent
        .utf8_chunks()
        .last()
        .map_or(&[][..], |chunk| chunk.invalid());
    let is_partial = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    let whole = unsent.len() - if is_partial { tail.len() } else { 0 };
    if whole > 0 {
        pome::print!("{}", Lossy(&unsent[..whole]));
        unsent.drain(..whole);
    }
}

pub type Line = heapless::Vec<u8, 1024>;

/// Waits for a line, with echo, Backspace and Ctrl+U. Ctrl+D ends it early, so an empty one is the
/// end. One that does not fit comes in parts.
pub fn read_line(line: &mut Line) -> Result {
    // This takes the keyboard, or the first keys in answer to a prompt could go to the shell.
    _ = input::held();
    flush();
    line.clear();
    while line.len() + char::MAX_LEN_UTF8 <= line.capacity() {
        match next_character()? {
            '\x04' => break,
            '\x08' => erase(line),
            '\x15' => (0..line.len()).for_each(|_| erase(line)),
            typed if matches!(typed, '\n' | '\t') || !typed.is_control() => {
                pome::print!("{typed}");
                _ = line.extend_from_slice(typed.encode_utf8(&mut [0; 4]).as_bytes());
                if typed == '\n' {
                    break;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn erase(line: &mut Line) {
    if let Some((start, _)) = str::from_utf8(line)
        .ok()
        .and_then(|it| it.char_indices().last())
    {
        line.truncate(start);
        pome::print!("\x08 \x08");
    }
}

fn next_character() -> Result<char> {
    loop {
        let from_shell = shell::CLIENT.typed().ok();
        if let Some(character) = from_shell.filter(|&it| it != 0).and_then(char::from_u32) {
            return Ok(character);
        }
        match input::try_read() {
            Ok(Some(Event::Key(key))) if key.action != KeyAction::Up => {
                if let Some(character) = key.character {
                    return Ok(character);
                }
            }
            Ok(Some(_)) => {}
            Err(_) if from_shell.is_none() => return Err(Errno::Busy),
            Ok(None) | Err(_) => input::wait_or(shell::NEWS),
        }
    }
}
