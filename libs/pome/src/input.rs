//! Presses and releases of keys, and the pointer, in the order that they happened.
//!
//! At least 256 unread key events are remembered. Past that, [`Event::Overflow`] says that some
//! were dropped, and no key is left looking stuck.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pome_abi::{Notifications, Role};
pub use pome_protocols::keyboard::{
    Buttons, Event, Key, KeyAction, KeyEvent, KeySet, PointerEvent,
};
use pome_protocols::keyboard::{CLIENT, NEWS};
use pome_protocols::shadow::Shadow;
use pome_protocols::{Error, Sequence};
use pome_rt::sys::{self, KernelTime};

use crate::focus;
use crate::retry::until_accepted;
use crate::time::{self, Duration, Instant};

/// Once the driver has said that it has no more, it is not asked again until it sends a wake.
static WORTH_ASKING: AtomicBool = AtomicBool::new(true);

/// The next event, if there is one already.
pub fn try_read() -> Result<Option<Event>, Error> {
    focus::claim()?;
    if !WORTH_ASKING.load(Relaxed) && sys::poll(NEWS).is_empty() {
        return Ok(None);
    }
    ask()
}

#[inline(always)]
fn ask() -> Result<Option<Event>, Error> {
    WORTH_ASKING.store(true, Relaxed);
    let reading = until_accepted(Role::Keyboard, || CLIENT.read(Sequence::fresh()))?;
    WORTH_ASKING.store(reading.remaining > 0, Relaxed);
    Ok(reading.event.unpack())
}

/// Waits for the next event.
pub fn read() -> Result<Event, Error> {
    let mut event = try_read()?;
    loop {
        if let Some(event) = event {
            return Ok(event);
        }
        sys::wait(NEWS);
        event = ask()?;
    }
}

/// Makes the next read ask the driver. It is for a caller whose own wait may have used up the
/// driver's wake.
pub(crate) fn expect_events() {
    WORTH_ASKING.store(true, Relaxed);
}

/// Waits for the next event or for `deadline`, whichever comes first. An event that is there
/// already comes first, even if the deadline has passed.
pub fn read_until(deadline: Instant) -> Result<Option<Event>, Error> {
    loop {
        if let Some(event) = try_read()? {
            return Ok(Some(event));
        }
        if !time::wait_until(deadline, NEWS) {
            return Ok(None);
        }
        WORTH_ASKING.store(true, Relaxed);
    }
}

/// The end of a short wait, on the kernel's clock. It is public for the game kit.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Timeout(KernelTime);

impl Timeout {
    /// It errs on the late side, since the kernel's clock may run a little fast.
    pub fn after(time: Duration) -> Self {
        Self(sys::now() + time + time / 1000)
    }

    /// As [`read_until`], but with no switch to the clock's driver.
    pub fn read(self) -> Result<Option<Event>, Error> {
        loop {
            if let Some(event) = try_read()? {
                return Ok(Some(event));
            }
            sys::set_alarm(Some(self.0));
            if !sys::wait(NEWS | Notifications::ALARM).intersects(NEWS) {
                return Ok(None);
            }
            WORTH_ASKING.store(true, Relaxed);
        }
    }
}

/// The keys that are down at this moment, whether or not their events have been read.
pub fn held() -> Result<KeySet, Error> {
    focus::claim()?;
    until_accepted(Role::Keyboard, || CLIENT.held())
}

static HAS_ASKED_TRAVEL: AtomicBool = AtomicBool::new(false);

/// Has the pointer go on moving at the screen's edge, as for steering or aiming, or ends that. It
/// ends with the app too. In a window, QEMU then grabs the mouse at the next click.
pub fn capture_pointer(is_wanted: bool) -> Result<(), Error> {
    focus::claim()?;
    Shadow::get().captures_pointer.set(is_wanted.into());
    until_accepted(Role::Keyboard, || CLIENT.capture(is_wanted.into()))?;
    pointer_motion().map(drop)
}

/// How far the pointer has moved, right and down, since the last call of this or of
/// [`capture_pointer`]. A tablet stops at its edge, captured or not.
pub fn pointer_motion() -> Result<(i32, i32), Error> {
    focus::claim()?;
    let [right, down] = until_accepted(Role::Keyboard, || CLIENT.travel())?;
    let [last_right, last_down] = Shadow::get().travel.replace([right, down]);
    if !HAS_ASKED_TRAVEL.swap(true, Relaxed) {
        return Ok((0, 0));
    }
    Ok((right.wrapping_sub(last_right), down.wrapping_sub(last_down)))
}
