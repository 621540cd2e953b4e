//! COM1: the serial shell and the log.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::Duration;

use crate::transcript::{LogLine, Transcript};
use crate::{Machine, Result, wire};

/// What the shell prints when it is ready for a command.
pub const PROMPT: &str = "pome> ";
/// A boot that is quicker than this is spared questions to the monitor.
const USUAL_BOOT: Duration = Duration::from_secs(2);
/// The longest that a busy host may keep one of the two threads waiting.
const THREAD_DELAY: Duration = Duration::from_secs(10);

/// A thread serves each direction, so neither side ever blocks the other.
pub struct Serial {
    input: Sender<Vec<u8>>,
    /// Gets a message for each piece of input that QEMU has been given.
    written: Receiver<()>,
    unwritten: usize,
    output: Receiver<Vec<u8>>,
    closed: bool,
    raw: Vec<u8>,
    transcript: Transcript,
    /// How much of the transcript's text the waits have passed over.
    text_read: usize,
    /// Which of the transcript's log lines a wait has returned.
    log_claimed: Vec<bool>,
}

impl Serial {
    pub fn attach(
        (mut to_guest, mut from_guest): (wire::Input, wire::Output),
        mut log: File,
    ) -> Self {
        let (input, to_write) = mpsc::channel::<Vec<u8>>();
        let (was_written, written) = mpsc::channel();
        thread::spawn(move || {
            to_write.iter().try_for_each(|bytes| {
                to_guest.write_all(&bytes).ok()?;
                was_written.send(()).ok()
            })
        });
        let (was_read, output) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = from_guest.read(&mut buffer) {
                // A full disk, or a machine that has been dropped, is no reason to block QEMU.
                let _ = log.write_all(&buffer[..length]);
                let _ = was_read.send(buffer[..length].to_vec());
            }
        });
        Self {
            input,
            written,
            unwritten: 0,
            output,
            closed: false,
            raw: Vec::new(),
            transcript: Transcript::default(),
            text_read: 0,
            log_claimed: Vec::new(),
        }
    }

    /// Takes in what has arrived.
    pub fn receive(&mut self) -> &Self {
        self.receive_at_least(0)
    }

    /// The same, after waiting until `length` bytes have come in all.
    pub fn receive_at_least(&mut self, length: usize) -> &Self {
        let known = self.raw.len();
        while self.raw.len() < length
            && let Ok(bytes) = self.output.recv_timeout(THREAD_DELAY)
        {
            self.raw.extend(bytes);
        }
        self.closed = loop {
            match self.output.try_recv() {
                Ok(bytes) => self.raw.extend(bytes),
                Err(reason) => break reason == TryRecvError::Disconnected,
            }
        };
        self.transcript.feed(&self.raw[known..]);
        self.log_claimed.resize(self.transcript.log().len(), false);
        self
    }

    /// Waits until QEMU has been given all input.
    pub fn flush(&mut self) {
        while self.unwritten > 0 && self.written.recv_timeout(THREAD_DELAY).is_ok() {
            self.unwritten -= 1;
        }
    }

    /// The output's size. Moving the cursor can make its text longer than its bytes.
    pub fn size(&self) -> usize {
        self.raw.len().max(self.transcript.text().len())
    }

    /// Whether QEMU has closed the port, and all that it sent has been received.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Whether the last whole line is the kernel's report of a panic, after which nothing runs.
    pub fn kernel_has_panicked(&self) -> bool {
        let finished = &self.transcript.text()[..self.transcript.line_start()];
        let last_line = finished.lines().next_back();
        last_line.is_some_and(|line| line.starts_with("kernel panic"))
    }

    /// Reads up to and over `wanted`, if it has come. Returns what came before it.
    fn read_through(&mut self, wanted: &str) -> Option<String> {
        let unread = self.transcript.text().get(self.text_read..)?;
        let (before, _) = unread.split_once(wanted)?;
        self.text_read += before.len() + wanted.len();
        Some(before.to_owned())
    }

    fn claim_log(&mut self, wanted: &str) -> Option<LogLine> {
        let mut lines = self.transcript.log().iter().zip(&mut self.log_claimed);
        let (line, claimed) =
            lines.find(|(line, claimed)| !**claimed && line.text.contains(wanted))?;
        *claimed = true;
        Some(line.clone())
    }
}

impl Machine {
    /// Runs `command` on the serial shell, and waits for the next prompt. Returns the output,
    /// without the echo, log lines or the last line end.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> Result<String> {
        self.start(command)?;
        self.wait_for_prompt()
    }

    /// Enters `command` on the serial shell, and waits only for its echo.
    #[track_caller]
    pub fn start(&mut self, command: &str) -> Result {
        self.serial.text_read = self.serial.receive().transcript.line_start();
        self.send(format!("{command}\r"))?;
        let what = format!("the shell to echo {command:?}");
        self.serial.text_read = self.wait_until(&what, |Self { serial, .. }| {
            Ok(serial.transcript.end_of_echo(serial.text_read, command))
        })?;
        Ok(())
    }

    /// Sends bytes to COM1 as they are, such as `"\x03"` for Ctrl+C.
    #[track_caller]
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> Result {
        self.serial.unwritten += 1;
        match self.serial.input.send(bytes.as_ref().to_vec()) {
            Ok(()) => Ok(()),
            Err(_) => Err(self.fail("QEMU has closed the serial port")),
        }
    }

    /// Waits for `text` on COM1, outside the log. Returns what came between the last wait's text
    /// and this. Lines end in `\n`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> Result<String> {
        self.wait_until(&format!("{text:?} on COM1"), |machine| {
            Ok(machine.serial.read_through(text))
        })
    }

    /// Waits for the next line on COM1, or the rest of this one, outside the log.
    #[track_caller]
    pub fn read_line(&mut self) -> Result<String> {
        self.wait_for("\n")
    }

    /// Waits for the next prompt. Returns the output before it, without the last line end.
    #[track_caller]
    pub fn wait_for_prompt(&mut self) -> Result<String> {
        let output = self.wait_for(PROMPT)?;
        Ok(output.strip_suffix('\n').unwrap_or(&output).to_owned())
    }

    /// As [`Self::wait_for_prompt`], but gives up once the machine has refused to boot.
    #[track_caller]
    #[doc(hidden)]
    pub fn wait_for_first_prompt(&mut self) -> Result {
        let has_booted = self.wait_until(&format!("{PROMPT:?} on COM1"), |machine| {
            if machine.serial.read_through(PROMPT).is_some() {
                return Ok(Some(true));
            }
            Ok((machine.now() > USUAL_BOOT && machine.has_halted()).then_some(false))
        })?;
        match has_booted {
            true => Ok(()),
            false => Err(self.fail("the machine halted before the shell started")),
        }
    }

    /// Waits for a log line whose text contains `text`. Returns the oldest that no earlier wait
    /// has returned, so the line may have come before this call.
    #[track_caller]
    pub fn wait_for_log(&mut self, text: &str) -> Result<LogLine> {
        self.wait_until(&format!("a log line with {text:?}"), |machine| {
            Ok(machine.serial.claim_log(text))
        })
    }

    /// What has come on COM1, outside the log, since the last command's echo or wait's text.
    pub fn unread_text(&mut self) -> &str {
        let start = self.serial.text_read;
        let text = self.serial.receive().transcript.text();
        text.get(start..).unwrap_or_default()
    }

    /// Every log line so far.
    pub fn log(&mut self) -> &[LogLine] {
        self.serial.receive().transcript.log()
    }

    /// Every byte from COM1 so far.
    pub fn serial_bytes(&mut self) -> &[u8] {
        &self.serial.receive().raw
    }
}
