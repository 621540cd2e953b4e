//! `poll.h` and `sys/select.h`.

use alloc::vec::Vec;
use core::ffi::c_int;
use core::time::Duration;

use pome::io::{self, terminal};

use super::console::{self, deadline_after, wait_until};
use super::stream::Target;
use super::{FOPEN_MAX, File, with};
use crate::errno::{Errno, OrErrno, Result};
use crate::pointers::array_mut;

const POLLIN: i16 = 0x01;
const POLLOUT: i16 = 0x04;
const POLLERR: i16 = 0x08;
const POLLHUP: i16 = 0x10;
const POLLNVAL: i16 = 0x20;

/// A `struct pollfd`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Request {
    descriptor: c_int,
    wanted: i16,
    found: i16,
}

/// The events that hold for a descriptor, and whether those of the terminal's input were looked at.
fn look(descriptor: c_int, wanted: i16) -> Result<(i16, bool)> {
    with(File::of(descriptor), |stream| {
        let flag = |is_so: bool, event| if is_so { event } else { 0 };
        let has_unread = stream.has_unread();
        Ok(match (&stream.pipe, stream.open.target) {
            (Some(pipe), _) => {
                let (is_ready, is_widowed) = pipe.end.poll()?;
                match pipe.end.is_for_writing() {
                    true => (flag(is_ready, POLLOUT) | flag(is_widowed, POLLERR), false),
                    false => (
                        flag(is_ready || has_unread, POLLIN) | flag(is_widowed, POLLHUP),
                        false,
                    ),
                }
            }
            (_, Target::Typed) if wanted & POLLIN != 0 => {
                terminal::prepare_to_read();
                console::flush();
                (
                    POLLOUT | flag(has_unread || terminal::is_ready().unwrap_or(false), POLLIN),
                    true,
                )
            }
            (_, Target::Typed | Target::Terminal { .. }) => (POLLOUT, false),
            _ => (POLLIN | POLLOUT, false),
        })
    })
}

pub fn is_readable(descriptor: c_int) -> Result<bool> {
    look(descriptor, POLLIN).map(|(events, _)| events & POLLIN != 0)
}

fn wait_for_any(requests: &mut [Request], timeout: Option<Duration>) -> usize {
    let deadline = deadline_after(timeout);
    loop {
        let mut reads_terminal = false;
        for request in requests.iter_mut() {
            request.found = 0;
            if request.descriptor >= 0 {
                let (events, is_typed) =
                    look(request.descriptor, request.wanted).unwrap_or((POLLNVAL, false));
                request.found = events & (request.wanted | POLLERR | POLLHUP | POLLNVAL);
                reads_terminal |= is_typed;
            }
        }
        let count = requests.iter().filter(|request| request.found != 0).count();
        if count > 0
            || !wait_until(
                deadline,
                if reads_terminal {
                    terminal::wait_or
                } else {
                    io::wait_or
                },
            )
        {
            return count;
        }
    }
}

export!(poll, select);

unsafe extern "C" fn poll(requests: *mut Request, count: usize, milliseconds: c_int) -> c_int {
    let timeout = u64::try_from(milliseconds).ok().map(Duration::from_millis);
    // SAFETY: the caller passes that many.
    wait_for_any(unsafe { array_mut(requests, count) }, timeout) as c_int
}

/// An `fd_set` has a bit for each descriptor that there can be. `timeout` is a `struct timeval`.
extern "C" fn select(
    limit: c_int,
    reading: Option<&mut u64>,
    writing: Option<&mut u64>,
    exceptional: Option<&mut u64>,
    timeout: Option<&[i64; 2]>,
) -> c_int {
    let sets = [
        (reading, POLLIN, POLLHUP),
        (writing, POLLOUT, POLLERR),
        (exceptional, 0, 0),
    ];
    let request = |descriptor: c_int| {
        let has_it = |(set, ..): &&(Option<&mut u64>, _, _)| {
            set.as_ref().is_some_and(|set| **set >> descriptor & 1 != 0)
        };
        let wanted = sets
            .iter()
            .filter(has_it)
            .fold(0, |wanted, &(_, event, _)| wanted | event);
        (wanted != 0).then_some(Request {
            descriptor,
            wanted,
            found: 0,
        })
    };
    let mut requests = Vec::from_iter((0..limit.min(FOPEN_MAX as c_int)).filter_map(request));
    let timeout = timeout.map(|&[seconds, microseconds]| {
        Ok::<_, core::num::TryFromIntError>(
            Duration::from_secs(seconds.try_into()?)
                .saturating_add(Duration::from_micros(microseconds.try_into()?)),
        )
    });
    let outcome = timeout
        .transpose()
        .or(Err(Errno::Invalid))
        .and_then(|timeout| {
            wait_for_any(&mut requests, timeout);
            if requests.iter().any(|request| request.found & POLLNVAL != 0) {
                return Err(Errno::BadFile);
            }
            let mut count = 0;
            for (set, event, closed) in sets {
                let ready = requests.iter().filter(|request| {
                    request.wanted & event != 0 && request.found & (event | closed) != 0
                });
                let ready = ready.fold(0_u64, |bits, request| bits | 1 << request.descriptor);
                if let Some(set) = set {
                    (*set, count) = (ready, count + ready.count_ones() as c_int);
                }
            }
            Ok(count)
        });
    outcome.or_errno(-1)
}
