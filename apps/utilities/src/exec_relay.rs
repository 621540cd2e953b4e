//! The guest's half of `exec`. It runs one program between three pipes, and carries them over COM1.
//!
//! Everything goes as lines of a letter and Base64, so that any byte passes unchanged and the log
//! can be told apart. The host sends `a` for each word of the command, `r` to run it, `i` for input
//! and `c` when that is closed. The lines sent back start with `@`: `r` for ready, `o` for output,
//! `e` for errors, and last `x` with the exit status.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64::prelude::{BASE64_STANDARD, Engine};
use pome::io::{self, PipeEnd, PipeError};
use pome::process::{Command, Error};
use pome_protocols::shell;
use pome_protocols::terminal::{self, Chunk};

pome::main!(main);

/// A line that fits in one request to the serial server is never broken by the log.
const BYTES_IN_A_LINE: usize = (Chunk::CAPACITY - "@o\n".len()) / 4 * 3;

fn send(kind: char, bytes: &[u8]) {
    for part in bytes.chunks(BYTES_IN_A_LINE) {
        terminal::print(format_args!("@{kind}{}\n", BASE64_STANDARD.encode(part)));
    }
}

/// The line that is arriving from the host.
#[derive(Default)]
struct Receiver(Vec<u8>);

impl Receiver {
    fn next(&mut self) -> Option<(u8, Vec<u8>)> {
        while !self.0.ends_with(b"\n") {
            let chunk = shell::CLIENT
                .read(u8::MAX)
                .ok()
                .filter(|chunk| !chunk.bytes().is_empty())?;
            self.0.extend(chunk.bytes());
        }
        let line = core::mem::take(&mut self.0);
        Some((
            line[0],
            BASE64_STANDARD
                .decode(line[1..].trim_ascii())
                .unwrap_or_default(),
        ))
    }

    fn command(&mut self) -> Vec<String> {
        let mut words = Vec::new();
        loop {
            match self.next() {
                Some((b'a', word)) => words.push(String::from_utf8_lossy(&word).into()),
                Some(_) => return words,
                None => _ = io::wait_or(shell::NEWS),
            }
        }
    }
}

/// The program's input, and what has not fitted in it yet.
struct Feed {
    pipe: Option<PipeEnd>,
    unsent: Vec<u8>,
}

impl Feed {
    /// Moves one line on, and tells whether it could.
    fn advance(&mut self, host: &mut Receiver) -> bool {
        let Some(pipe) = &self.pipe else {
            return false;
        };
        if self.unsent.is_empty() {
            match host.next() {
                Some((b'i', bytes)) => self.unsent = bytes,
                Some(_) => self.pipe = None,
                None => return false,
            }
            return true;
        }
        match pipe.try_write(&self.unsent) {
            Ok(Some(length)) => _ = self.unsent.drain(..length),
            Ok(None) => return false,
            Err(_) => self.pipe = None,
        }
        true
    }
}

/// Passes on what is in a pipe, and tells whether there was anything.
fn drain(kind: char, pipe: &PipeEnd) -> Result<bool, PipeError> {
    let mut bytes = [0; 100 * BYTES_IN_A_LINE];
    let length = pipe.try_read(&mut bytes)?.unwrap_or(0);
    send(kind, &bytes[..length]);
    Ok(length > 0)
}

fn run(host: &mut Receiver) -> Result<u8, Error> {
    let words = host.command();
    let (input, output, errors) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let command = Command::new(words.first().map_or("", String::as_str)).args(words.iter().skip(1));
    let child = command
        .stdin(input.0)
        .stdout(output.1)
        .stderr(errors.1)
        .spawn_or_interpret(&[])?;
    let mut feed = Feed {
        pipe: Some(input.1),
        unsent: Vec::new(),
    };
    let mut status = None;
    loop {
        // The end is looked for first, so that nothing can be written after the last look at the pipes.
        status = status.or_else(|| child.try_wait());
        let has_printed = drain('o', &output.0)? | drain('e', &errors.0)?;
        match &status {
            Some(status) if !has_printed => {
                if status.is_worth_reporting() {
                    send('e', format!("error: {}\n", status.report()).as_bytes());
                }
                return Ok(status.code());
            }
            None if !feed.advance(host) && !has_printed => _ = io::wait_or(shell::NEWS),
            _ => {}
        }
    }
}

fn main() {
    send('r', &[0]);
    let mut status = run(&mut Receiver::default()).unwrap_or_else(|error| {
        send('e', format!("error: {error}\n").as_bytes());
        if matches!(error, Error::NotFound(_)) {
            127
        } else {
            126
        }
    });
    // The host ends the machine as soon as it has the status.
    if let Err(error) = pome::files::raw::shut_down() {
        send(
            'e',
            format!("error: the latest changes may not be on the disk: {error}\n").as_bytes(),
        );
        status = status.max(1);
    }
    send('x', &[status]);
    // The shell must not take the rest of the input for commands.
    loop {
        io::wait_or(shell::NEWS);
    }
}
