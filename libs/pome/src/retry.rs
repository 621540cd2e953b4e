//! Retries the requests that a working driver never refuses.
//!
//! A damaged driver may refuse one. An app could do nothing about that but exit, so the stub waits
//! and asks again until the driver has been replaced or reset.

use core::time::Duration;

use pome_abi::Role;
use pome_protocols::Error;
use pome_rt::sys;

const PAUSE: Duration = Duration::from_millis(20);

/// Fails only if the kernel refuses the call.
#[inline(always)]
pub fn until_accepted<T>(role: Role, request: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
    match request() {
        Err(error) if error.is_refusal() => ask_again(role, error, request),
        answer => answer,
    }
}

#[cold]
#[inline(never)]
fn ask_again<T>(
    role: Role,
    error: Error,
    request: impl Fn() -> Result<T, Error>,
) -> Result<T, Error> {
    // If the app has lent the focus to a child, it waits here to get that back.
    if error != Error::NoFocus {
        log::warn!("the {role} driver refuses a valid request ({error}); try `reset {role}`");
    }
    loop {
        sys::pause(PAUSE);
        match request() {
            Err(error) if error.is_refusal() => {}
            answer => return answer,
        }
    }
}
