//! Real time, and sleeping without using the CPU.
//!
//! These panic if `system.toml` does not let the app call the clock role.

pub use core::time::Duration;

use pome_abi::{Notifications, Role};
use pome_protocols::Error;
use pome_protocols::clock::{CLIENT, NEWS};
pub use pome_protocols::clock::{DateTime, Instant};
use pome_rt::sys;

use crate::retry::until_accepted;

#[inline(always)]
fn ask<T>(request: impl Fn() -> Result<T, Error>) -> T {
    request().unwrap_or_else(|_| ask_again(request))
}

#[cold]
#[inline(never)]
fn ask_again<T>(request: impl Fn() -> Result<T, Error>) -> T {
    until_accepted(Role::Clock, request)
        .unwrap_or_else(|error| panic!("cannot ask the clock: {error}"))
}

/// The monotonic clock. It never steps back.
#[inline]
pub fn now() -> Instant {
    ask(|| CLIENT.now())
}

/// The date and time of day, to the second.
pub fn date() -> DateTime {
    ask(|| CLIENT.date())
}

/// Sleeps for at least `duration`.
pub fn sleep(duration: Duration) {
    sleep_until(now() + duration);
}

/// Sleeps until `deadline`, or not at all if that has passed.
pub fn sleep_until(deadline: Instant) {
    wait_until(deadline, Notifications::NONE);
}

/// Sleeps until `deadline` or any of `other`, and tells whether one of those arrived.
pub(crate) fn wait_until(deadline: Instant, other: Notifications) -> bool {
    // A wake may also mean that the clock has lost the alarm, so only the time says that it is over.
    while ask(|| CLIENT.set_alarm(deadline)) < deadline {
        if sys::wait(NEWS | other).intersects(other) {
            return true;
        }
    }
    false
}
