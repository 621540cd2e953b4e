//! What goes to COM1: the keys of a terminal, or the lines of a script.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use pome_build::process::status;
use pome_harness::wire;

use super::output::Progress;
use super::{WATCH_INTERVAL, tty};

const CTRL_A: u8 = 1;
const CTRL_D: u8 = 4;
/// When it records, QEMU does not wait for room in the UART, which holds 16 bytes.
const KEY_INTERVAL: Duration = Duration::from_millis(5);
/// A script is held back for no longer than this much silence. There may be no shell to wait for,
/// and `reboot` may be a line for a program.
const PATIENCE: Duration = Duration::from_secs(60);
/// Enough of a line to tell whether it is `reboot`.
const LONGEST_COMMAND: usize = 80;

/// Who acts on Ctrl+A.
#[derive(Clone, Copy, PartialEq)]
pub enum Keyboard {
    /// Its monitor shares the port.
    Qemu,
    /// QEMU 7.2 leaves keys that pass its monitor out of a recording. So this process looks for
    /// Ctrl+A and then X.
    Relayed,
    /// A replay takes no keys.
    Unused,
}

/// The standard input. It outlasts a machine that fails to open its window.
pub struct Input {
    is_terminal: bool,
    /// Until reading has started.
    sender: Mutex<Option<SyncSender<Vec<u8>>>>,
    source: Arc<Mutex<Source>>,
}

struct Source {
    chunks: Receiver<Vec<u8>>,
    /// Taken from `chunks`, and not sent yet.
    first: Option<Vec<u8>>,
    /// A command to run to its end before anything is sent.
    foreground: Option<String>,
}

impl Input {
    /// A script is read from now on, and a terminal once it is in raw mode.
    pub fn open() -> Self {
        let (sender, chunks) = mpsc::sync_channel(1);
        let input = Self {
            is_terminal: io::stdin().is_terminal(),
            sender: Mutex::new(Some(sender)),
            source: Arc::new(Mutex::new(Source {
                chunks,
                first: None,
                foreground: None,
            })),
        };
        if !input.is_terminal {
            input.start_reading();
        }
        input
    }

    /// Whether it is a terminal that this process may use. To touch one from the background, as
    /// under `timeout`, would stop the process.
    pub fn has_terminal(&self) -> bool {
        self.is_terminal && tty::is_foreground()
    }

    pub fn way_out(&self, keyboard: Keyboard) -> &'static str {
        match keyboard {
            _ if self.is_terminal && !self.has_terminal() => {
                "end this process. It is in the background, so it reads no keys"
            }
            Keyboard::Qemu | Keyboard::Relayed => "type `poweroff`, or press Ctrl+A and then X",
            Keyboard::Unused => "press Ctrl+C",
        }
    }

    pub(super) fn start_reading(&self) {
        let Some(sender) = self.sender.lock().expect("taking does not panic").take() else {
            return;
        };
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = io::stdin().read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        });
    }

    /// If a script's first line has come and is `poweroff`, which would cut `command` short, takes
    /// it on to run that command first. Tells whether it has.
    pub fn runs_before_poweroff(&self, command: &str) -> bool {
        let mut source = self.source.lock().expect("nothing panics with the lock");
        source.first = source.chunks.try_recv().ok();
        let script = source
            .first
            .as_deref()
            .unwrap_or_default()
            .trim_ascii_start();
        let first_line = script.split(is_line_end).next().unwrap_or_default();
        let can_be_typed = !command.is_empty() && !command.contains(char::is_control);
        if can_be_typed && first_line.trim_ascii() == b"poweroff" {
            status(
                "Running",
                format!("{command} to its end, before `poweroff`"),
            );
            source.foreground = Some(command.into());
        }
        source.foreground.is_some()
    }

    /// Goes on in the background, until the machine ends.
    pub(super) fn send_to(&self, com1: wire::Input, keyboard: Keyboard, progress: &Arc<Progress>) {
        let (source, progress) = (self.source.clone(), progress.clone());
        let is_script = !self.is_terminal;
        thread::spawn(move || {
            let mut typist = Typist::new(com1, keyboard, is_script, &progress);
            // A port that has closed means that the machine has ended.
            _ = match keyboard {
                Keyboard::Unused => typist.keep_awake(),
                _ => typist.type_all(&mut source.lock().expect("nothing panics with the lock")),
            };
            // QEMU would take the port's closing for the end of its output too.
            while !progress.has_ended() {
                progress.wait_for_end(PATIENCE);
            }
        });
    }
}

fn is_line_end(byte: &u8) -> bool {
    b"\r\n".contains(byte)
}

struct Typist<'a, W> {
    com1: W,
    keyboard: Keyboard,
    is_script: bool,
    progress: &'a Progress,
    /// The start of the line that is being sent.
    line: Vec<u8>,
    is_after_ctrl_a: bool,
}

impl<'a, W: Write> Typist<'a, W> {
    fn new(com1: W, keyboard: Keyboard, is_script: bool, progress: &'a Progress) -> Self {
        Self {
            com1,
            keyboard,
            is_script,
            progress,
            line: Vec::new(),
            is_after_ctrl_a: false,
        }
    }

    fn type_all(&mut self, source: &mut Source) -> io::Result<()> {
        if self.is_script {
            self.progress.wait_until(PATIENCE, |seen| seen.prompts > 0);
        }
        if let Some(command) = &source.foreground {
            self.run_to_end(command)?;
        }
        while !self.progress.has_ended() {
            let next = || source.chunks.recv_timeout(WATCH_INTERVAL);
            match source.first.take().map_or_else(next, Ok) {
                Ok(chunk) => self.type_chunk(&chunk)?,
                Err(RecvTimeoutError::Timeout) => {}
                // The machine outlives the end of its input.
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(())
    }

    fn run_to_end(&mut self, command: &str) -> io::Result<()> {
        let prompts = self.progress.prompts();
        self.send(format!("run {command}\r").as_bytes())?;
        // The script holds nothing for the program to read.
        self.send(&[CTRL_D])?;
        (self.progress).wait_until(Duration::MAX, |seen| seen.prompts > prompts);
        let error = self.progress.state().last_error.take();
        error
            .into_iter()
            .for_each(|error| self.progress.fail(error));
        Ok(())
    }

    fn type_chunk(&mut self, chunk: &[u8]) -> io::Result<()> {
        for piece in chunk.split_inclusive(is_line_end) {
            let greetings = self.progress.state().greetings;
            self.send(piece)?;
            self.line.extend(piece);
            self.line.truncate(LONGEST_COMMAND);
            if piece.last().is_some_and(is_line_end) {
                // What the machine has read ahead is lost when it resets.
                if self.is_script && self.line.trim_ascii() == b"reboot" {
                    (self.progress).wait_until(PATIENCE, |seen| seen.greetings > greetings);
                }
                self.line.clear();
            }
        }
        Ok(())
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.keyboard != Keyboard::Relayed {
            return self.com1.write_all(bytes);
        }
        for &key in bytes {
            match (std::mem::take(&mut self.is_after_ctrl_a), key) {
                (false, CTRL_A) => self.is_after_ctrl_a = true,
                (true, b'x' | b'X') => {
                    self.progress.end();
                    break;
                }
                _ => self.com1.write_all(&[key])?,
            }
            thread::sleep(KEY_INTERVAL);
        }
        Ok(())
    }

    /// In a replay of an idle guest, QEMU dozes for a second at each recorded key. Input wakes it,
    /// and is then thrown away.
    fn keep_awake(&mut self) -> io::Result<()> {
        while !self.progress.has_ended() {
            self.com1.write_all(b" ")?;
            thread::sleep(KEY_INTERVAL);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_but_the_way_out_is_relayed() -> io::Result<()> {
        let progress = Progress::default();
        let mut typist = Typist::new(Vec::new(), Keyboard::Relayed, false, &progress);
        typist.type_chunk(b"x\x03\x01\x01xreboot\r")?;
        assert!(!progress.has_ended());
        typist.type_chunk(b"\x01xrest")?;
        assert!(progress.has_ended());
        assert_eq!(typist.com1, b"x\x03\x01xreboot\r");
        Ok(())
    }
}
