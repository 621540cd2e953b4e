//! The user's terminal, on Unix.

use std::io::{self, stdin, stdout};
use std::thread;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::getpgrp;
use rustix::termios::{OptionalActions, OutputModes, Termios, tcgetattr, tcgetpgrp, tcsetattr};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Each key is read at once and is not echoed, Ctrl+C too. It lasts until this is dropped, or a
/// signal ends the process.
pub struct RawMode(Termios);

impl RawMode {
    pub fn enter() -> io::Result<Self> {
        let usual = tcgetattr(stdin())?;
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let on_signal = Self(usual.clone());
        thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                drop(on_signal);
                _ = emulate_default_handler(signal);
            }
        });
        let mut raw = usual.clone();
        raw.make_raw();
        // The host's own messages end their lines with a bare line feed.
        raw.output_modes |= OutputModes::OPOST;
        tcsetattr(stdin(), OptionalActions::Now, &raw)?;
        Ok(Self(usual))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        if is_foreground() {
            _ = tcsetattr(stdin(), OptionalActions::Now, &self.0);
        }
    }
}

/// A terminal that does not control this process has no background.
pub fn is_foreground() -> bool {
    tcgetpgrp(stdin())
        .ok()
        .is_none_or(|group| group == getpgrp())
}

/// Whether the reader of a pipe has gone, which a silent machine would never find by writing.
pub fn is_output_closed() -> bool {
    let stdout = stdout();
    let mut output = [PollFd::new(&stdout, PollFlags::OUT)];
    poll(&mut output, Some(&Timespec::default())).is_ok()
        && (output[0].revents()).intersects(PollFlags::ERR | PollFlags::HUP)
}
