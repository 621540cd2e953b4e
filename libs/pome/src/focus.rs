//! Taking the screen, keys and sound on first use, so that a program which needs none of them
//! leaves them with whoever has them.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pome_protocols::shadow::Shadow;
use pome_protocols::{Error, system};

static CLAIMED: AtomicBool = AtomicBool::new(false);

/// Lets the programs that this one starts take the focus from it, unless it is using that.
pub fn lend() {
    if CLAIMED.load(Relaxed) {
        let shadow = Shadow::get();
        let is_idle = shadow.is_screen_open.get() == 0 && shadow.stream.get().rate == 0;
        shadow.lends_focus.set(is_idle.into());
    }
}

#[inline]
pub fn claim() -> Result<(), Error> {
    if !CLAIMED.load(Relaxed) {
        system::CLIENT.claim_focus()?;
        CLAIMED.store(true, Relaxed);
    }
    Ok(())
}
