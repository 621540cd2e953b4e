//! What comes from COM1: shown, with each backtrace explained, and read for signs of progress.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use pome_harness::PROMPT;
use pome_harness::debug::backtrace;

pub const CLOSED: &str = "the standard output was closed";
/// How the serial shell's first line starts.
const GREETING: &str = concat!("Pome ", env!("CARGO_PKG_VERSION"), ". ");
/// Longer than any backtrace.
const LONGEST_LINE: usize = 1024;

/// What the threads of one machine know of it.
#[derive(Default)]
pub struct Progress {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub prompts: u64,
    pub greetings: u64,
    /// The last line outside the log, if it reports an error.
    pub last_error: Option<String>,
    /// Whether a line since the last prompt looks like the kernel's last words.
    has_panicked: bool,
    bytes: usize,
    has_ended: bool,
    failure: Option<String>,
}

impl Progress {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics with the lock")
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_all();
    }

    pub fn prompts(&self) -> u64 {
        self.state().prompts
    }

    pub fn may_be_stuck(&self) -> bool {
        let state = self.state();
        state.prompts == 0 || state.has_panicked
    }

    /// The machine has ended, or is to.
    pub fn end(&self) {
        self.update(|state| state.has_ended = true);
    }

    pub fn has_ended(&self) -> bool {
        self.state().has_ended
    }

    pub fn fail(&self, cause: String) {
        self.state().failure.get_or_insert(cause);
    }

    pub fn failure(&self) -> Option<String> {
        self.state().failure.clone()
    }

    pub fn wait_for_end(&self, time: Duration) {
        drop((self.changed).wait_timeout_while(self.state(), time, |state| !state.has_ended));
    }

    /// Returns when `is_done`, when the machine ends, or when it has been silent for `patience`.
    pub fn wait_until(&self, patience: Duration, is_done: impl Fn(&State) -> bool) {
        loop {
            let state = self.state();
            let bytes = state.bytes;
            if state.has_ended || is_done(&state) {
                return;
            }
            let is_silent = |state: &mut State| state.bytes == bytes && !state.has_ended;
            let outcome = self.changed.wait_timeout_while(state, patience, is_silent);
            if outcome.is_ok_and(|(_, wait)| wait.timed_out()) {
                return;
            }
        }
    }
}

/// Goes on until COM1 closes.
pub fn show(mut com1: impl Read, screen: impl Write, executables: &Path, progress: &Progress) {
    if let Err(error) = copy(&mut com1, screen, executables, progress) {
        progress.fail(match error.kind() {
            ErrorKind::BrokenPipe => CLOSED.into(),
            _ => format!("cannot write to the standard output: {error}"),
        });
    }
    progress.end();
    // QEMU must not be held up while it ends.
    _ = io::copy(&mut com1, &mut io::sink());
}

fn copy(
    mut com1: impl Read,
    mut screen: impl Write,
    executables: &Path,
    progress: &Progress,
) -> io::Result<()> {
    let (mut buffer, mut line) = ([0; 4096], Vec::new());
    while let Ok(length @ 1..) = com1.read(&mut buffer) {
        // A prompt ends with a space.
        for piece in buffer[..length].split_inclusive(|byte| b"\n ".contains(byte)) {
            screen.write_all(piece)?;
            line.extend(piece);
            line.drain(..line.len().saturating_sub(LONGEST_LINE));
            if line.ends_with(PROMPT.as_bytes()) {
                let mut state = progress.state();
                state.prompts += 1;
                state.has_panicked = false;
            } else if piece.ends_with(b"\n") {
                let text = String::from_utf8_lossy(&line);
                note_line(text.trim(), &mut progress.state());
                let frames = backtrace::explain(&text, executables).unwrap_or_default();
                screen.write_all(frames.replace('\n', "\r\n").as_bytes())?;
                line.clear();
            }
        }
        screen.flush()?;
        progress.update(|state| state.bytes += length);
    }
    Ok(())
}

fn note_line(line: &str, state: &mut State) {
    state.has_panicked |= line.starts_with("kernel panic");
    state.greetings += u64::from(line.contains(GREETING));
    if !line.is_empty() && !line.starts_with('[') && !line.starts_with(PROMPT.trim_end()) {
        state.last_error = line.strip_prefix("error: ").map(Into::into);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_explanation_follows_its_line_even_if_that_comes_in_pieces() {
        let com1 = b"a\xff\r\nbacktrace v".chain(&b"ga 0x1\r\npome> "[..]);
        let (mut screen, progress) = (Vec::new(), Progress::default());
        show(com1, &mut screen, Path::new("nowhere"), &progress);
        assert!(screen.starts_with(b"a\xff\r\nbacktrace vga 0x1\r\n  no symbols in nowhere"));
        assert!(screen.ends_with(b"\r\npome> "));
        assert_eq!((progress.prompts(), progress.failure()), (1, None));
    }

    #[test]
    fn a_machine_may_be_stuck_before_its_prompt_and_after_a_panic() {
        for (com1, may_be_stuck) in [
            ("Pome needs a 64-bit CPU\n", true),
            ("pome> ls\r\n", false),
            ("pome> \r\nkernel panic: two\r\nlines\r\n", true),
            ("pome> cat log\r\nkernel panic: old\r\npome> ", false),
        ] {
            let progress = Progress::default();
            show(com1.as_bytes(), io::sink(), Path::new(""), &progress);
            assert_eq!(progress.may_be_stuck(), may_be_stuck, "{com1}");
        }
    }

    #[test]
    fn output_that_cannot_be_written_is_a_failure() {
        let (mut full, progress) = ([0; 2], Progress::default());
        show(&b"hello"[..], &mut full[..], Path::new(""), &progress);
        assert!(progress.has_ended() && progress.failure().unwrap().contains("cannot write"));
    }
}
