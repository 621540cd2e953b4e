//! The one crate that a Pome driver imports.
//!
//! Each role's module holds the protocol, the saved state and the main loop, and asks for the
//! hardware through one small trait. A driver implements that trait and [`Driver`], and names its
//! role with [`main!`].
//!
//! A driver can be killed at any instruction, and its successor is given no notice of where. So
//! [`Driver::start`] must cope with hardware in any state that a driver could leave it in.

#![cfg_attr(not(test), no_std)]

extern crate alloc;
// `servers/kbd` holds the PS/2 decoding, and names this crate in it.
extern crate self as pome_driver;

pub mod clock;
pub mod disk;
pub mod display;
pub mod hardware;
pub mod keyboard;
pub mod pci;
pub mod saved;
pub mod sound;
#[cfg(test)]
mod testing;

use core::time::Duration;

use pome_abi::StartReason;
use pome_protocols::{Service, system};

pub trait Driver: Sized {
    /// Takes over the hardware, or says why it cannot.
    fn start() -> Result<Self, &'static str>;

    /// Leaves the hardware quiet, for a successor that knows nothing of it. This runs in a task of
    /// its own after the driver has gone, so it does not matter how the driver went.
    fn park() {}
}

/// The time on the kernel's clock, for a driver's own timeouts.
pub fn kernel_time() -> Duration {
    pome_rt::sys::now()
}

/// Makes a type the driver of a role: `main!(sound, Speaker)`.
#[macro_export]
macro_rules! main {
    (disk, $driver:ty) => {
        $crate::entry!($crate::disk::run::<$driver>);
    };
    ($role:ident, $driver:ty) => {
        $crate::entry!(|reason| $crate::run::<$driver, _>(reason, $crate::$role::take_over));
    };
}

#[doc(hidden)]
pub use pome_rt::entry;

/// A driver's whole life: it starts the hardware, takes over the saved state, tells `init` that it
/// is ready, and serves. Or else it only parks the hardware.
#[doc(hidden)]
pub fn run<D: Driver, S: Service>(
    reason: StartReason,
    take_over: impl FnOnce(D) -> S,
) -> Result<(), &'static str> {
    if reason == StartReason::Park {
        D::park();
        return Ok(());
    }
    let mut service = take_over(D::start()?);
    // Notifications were lost while the role had no driver, so act as if every one had come.
    service.notified(pome_abi::Notifications::ALL);
    system::CLIENT
        .driver_ready()
        .map_err(|_| "init does not know this task as a driver")?;
    pome_protocols::serve(&mut service)
}
