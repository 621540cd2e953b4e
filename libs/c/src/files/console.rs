//! The terminal: what is printed there, and what is typed.

use core::time::Duration;

use pome::io::terminal;
use pome_abi::Notifications;
use pome_rt::sys::{self, KernelTime};
use spin::mutex::SpinMutex;

use super::termios;
use crate::errno::{Errno, Result};

/// `stdout` and `stderr` share it, which keeps them in order.
static UNSENT: SpinMutex<heapless::Vec<u8, 1024>> = SpinMutex::new(heapless::Vec::new());

pub fn write(bytes: &[u8]) {
    let mut unsent = UNSENT.lock();
    for &byte in bytes {
        if unsent.is_full() {
            terminal::write(&core::mem::take(&mut *unsent));
        }
        _ = unsent.push(byte);
    }
}

pub fn has_whole_line() -> bool {
    UNSENT.lock().contains(&b'\n')
}

pub fn flush() {
    let mut unsent = UNSENT.lock();
    if !unsent.is_empty() {
        terminal::write(&unsent);
        unsent.clear();
    }
}

/// The last flush, when the rest of a character can no longer come.
pub fn finish() {
    flush();
    terminal::finish();
}

pub type Line = heapless::Vec<u8, 1024>;

pub fn read_line(line: &mut Line, may_wait: bool) -> Result {
    _ = line.resize(line.capacity(), 0);
    let length = read(line, may_wait);
    line.truncate(length.unwrap_or(0));
    length.map(drop)
}

/// Reads as `termios` has been told to.
pub fn read(bytes: &mut [u8], may_wait: bool) -> Result<usize> {
    terminal::prepare_to_read();
    flush();
    let (least, patience) = termios::least_and_patience();
    let mut length = 0;
    // With no least number of bytes the time counts from now, and otherwise from each byte.
    let mut deadline = (least == 0).then(|| sys::now() + patience);
    loop {
        if let Some(more) = terminal::try_read(&mut bytes[length..]).or(Err(Errno::Busy))? {
            length += more;
            if more == 0 || length >= least.min(bytes.len()) {
                return Ok(length);
            }
            deadline = (!patience.is_zero()).then(|| sys::now() + patience);
        } else if !may_wait && length == 0 && least != 0 {
            return Err(Errno::WouldBlock);
        } else if !may_wait || !wait_until(deadline, terminal::wait_or) {
            return Ok(length);
        }
    }
}

/// Has `wait` sleep for news, unless `deadline` has passed. Tells whether it has slept.
pub fn wait_until(deadline: Option<KernelTime>, wait: fn(Notifications) -> Notifications) -> bool {
    let is_early = deadline.is_none_or(|deadline| sys::now() < deadline);
    if is_early {
        sys::set_alarm(deadline);
        wait(Notifications::ALARM);
    }
    is_early
}

/// The time that is `timeout` from now, or never.
pub fn deadline_after(timeout: Option<Duration>) -> Option<KernelTime> {
    timeout.and_then(|timeout| sys::now().checked_add(timeout))
}
