//! COM1 on the user's terminal, with each backtrace explained as it passes.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use pome_harness::qemu::Tethered;

const CTRL_A: u8 = 1;
/// When it records, QEMU does not wait for room in the UART, which holds 16 bytes.
const KEY_INTERVAL: Duration = Duration::from_millis(5);
/// Longer than any backtrace.
const LONGEST_LINE: usize = 1024;

/// Who reads the terminal.
#[derive(Clone, Copy, PartialEq)]
pub enum Keyboard {
    /// With its monitor on the same terminal, QEMU passes Ctrl+C on to the guest.
    Qemu,
    /// QEMU 7.2 leaves keys that pass its monitor out of a recording. So this process does the
    /// monitor's work: raw mode, and Ctrl+A and then X.
    Relayed,
    /// A replay takes no keys.
    Unused,
}

impl Keyboard {
    pub fn way_out(self) -> &'static str {
        match self {
            Self::Qemu | Self::Relayed => "type `poweroff`, or press Ctrl+A and then X",
            Self::Unused => "press Ctrl+C",
        }
    }

    /// Gives the machine its COM1.
    pub fn wire(self, qemu: &mut Command) {
        let (port, input) = match self {
            Self::Qemu => ("mon:stdio", Stdio::inherit()),
            Self::Relayed | Self::Unused => ("stdio", Stdio::piped()),
        };
        qemu.args(["-serial", port])
            .stdin(input)
            .stdout(Stdio::piped());
    }
}

/// Dropping it, once QEMU has ended, shows the last output and restores the terminal.
pub struct Terminal {
    output: Option<JoinHandle<io::Result<()>>>,
    /// As `stty -g` gave them, if this process has changed them.
    settings: Option<String>,
}

impl Terminal {
    /// `qemu` has been through [`Keyboard::wire`].
    pub fn attach(qemu: &mut Tethered, keyboard: Keyboard, executables: PathBuf) -> Self {
        let com1 = qemu.child.stdout.take().expect("stdout is piped");
        let output = thread::spawn(move || show(com1, Patient(io::stdout()), &executables));
        let mut settings = None;
        match (qemu.child.stdin.take(), keyboard) {
            (Some(com1), Keyboard::Relayed) => {
                settings = stty(&["-g"]);
                stty(&["raw", "-echo", "opost"]);
                let tether = qemu.take_tether();
                thread::spawn(move || match relay(io::stdin(), com1) {
                    Ok(true) => drop(tether),
                    // The machine outlives the end of its input.
                    _ => std::mem::forget(tether),
                });
            }
            (Some(com1), _) => _ = thread::spawn(|| keep_awake(com1)),
            (None, _) => {}
        }
        Self {
            output: Some(output),
            settings,
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.output.take().map(JoinHandle::join);
        if let Some(settings) = &self.settings {
            stty(&[settings.trim()]);
        }
    }
}

/// `None` where there is no terminal, or no `stty`.
fn stty(arguments: &[&str]) -> Option<String> {
    let mut stty = Command::new("stty");
    let output = stty.args(arguments).stdin(Stdio::inherit()).output().ok()?;
    String::from_utf8(output.stdout)
        .ok()
        .filter(|_| output.status.success())
}

/// Passes keys on until they end, or until Ctrl+A and then X, when it returns true.
fn relay(keys: impl Read, mut com1: impl Write) -> io::Result<bool> {
    let mut is_escaped = false;
    for key in BufReader::new(keys).bytes() {
        match (std::mem::take(&mut is_escaped), key?) {
            (false, CTRL_A) => is_escaped = true,
            (true, b'x' | b'X') => return Ok(true),
            (_, key) => com1.write_all(&[key])?,
        }
        thread::sleep(KEY_INTERVAL);
    }
    Ok(false)
}

/// In a replay of an idle guest, QEMU dozes for a second at each recorded key. Input wakes it,
/// and is then thrown away.
fn keep_awake(mut com1: impl Write) {
    while com1.write_all(b" ").is_ok() {
        thread::sleep(KEY_INTERVAL);
    }
}

fn show(mut com1: impl Read, mut screen: impl Write, executables: &Path) -> io::Result<()> {
    let (mut buffer, mut line) = ([0; 4096], Vec::new());
    while let length @ 1.. = com1.read(&mut buffer)? {
        for piece in buffer[..length].split_inclusive(|&byte| byte == b'\n') {
            screen.write_all(piece)?;
            line.extend(piece);
            line.truncate(LONGEST_LINE);
            if piece.ends_with(b"\n") {
                let text = String::from_utf8_lossy(&line);
                let frames = pome_harness::debug::backtrace::explain(&text, executables);
                screen.write_all(frames.unwrap_or_default().replace('\n', "\r\n").as_bytes())?;
                line.clear();
            }
        }
        screen.flush()?;
    }
    Ok(())
}

/// Waits where a write would block. QEMU makes the terminal non-blocking, for this process too.
struct Patient<W>(W);

impl<W> Patient<W> {
    fn retry<T>(&mut self, mut attempt: impl FnMut(&mut W) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(1));
                }
                outcome => return outcome,
            }
        }
    }
}

impl<W: Write> Write for Patient<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|inner| inner.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(W::flush)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_but_the_way_out_is_relayed() {
        let mut com1 = Vec::new();
        assert!(relay(&b"x\x03\x01\x01x\x01xrest"[..], &mut com1).unwrap());
        assert_eq!(com1, b"x\x03\x01x");
        assert!(!relay(&b"poweroff\r"[..], &mut com1).unwrap());
    }

    #[test]
    fn an_explanation_follows_its_line_even_if_that_comes_in_pieces() {
        let com1 = b"a\xff\r\nbacktrace v".chain(&b"ga 0x1\r\npome> "[..]);
        let mut screen = Vec::new();
        show(com1, &mut screen, Path::new("nowhere")).unwrap();
        assert!(screen.starts_with(b"a\xff\r\nbacktrace vga 0x1\r\n  no symbols in nowhere"));
        assert!(screen.ends_with(b"\r\npome> "));
    }
}
