//! Crashes, hangs and swaps drivers at random, and counts how many come back.
//!
//! A driver is idle nearly all the time, so a random moment would seldom find it at work. Most
//! strikes therefore wait for a random number of the driver's own instructions.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::vec::Vec;
use core::time::Duration;

use pome_abi::Endpoint;
use pome_inspect::driven_role;
use pome_inspect::faults::{drivers_of, usual_targets};
use pome_protocols::Error;
use pome_protocols::system::{self, CLIENT, InjectedFault, RoleInfo};
use pome_rt::sys;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use utilities::Failure;

pome::main!(main);

/// A fault comes after up to 2^15 instructions, about as long as a frame takes to present.
const DELAY_BITS: u32 = 15;

fn main() -> utilities::Result {
    let mut arguments = pome::args();
    let faults = arguments
        .next()
        .ok_or_else(|| utilities::usage("chaos N [ROLE...]"))?;
    let faults = utilities::number("N", faults, 0..=u32::MAX)?;
    let mut roles: Vec<_> = arguments
        .map(driven_role)
        .collect::<Result<_, _>>()
        .map_err(Failure)?;
    if roles.is_empty() {
        roles.extend(usual_targets().map(|role| role.role));
    }
    if roles.is_empty() {
        return Err(Failure("this system has no driver to strike".into()));
    }
    let mut random = Pcg32::seed_from_u64(sys::now().as_nanos() as u64);
    for &role in &roles {
        system::settled(role)?;
        CLIENT.restore_driver_at_exit(role.index() as u8)?;
    }

    let mut recovered = 0;
    for _ in 0..faults {
        sys::pause(Duration::from_micros(random.random_range(0..20_000)));
        let role = roles[random.random_range(0..roles.len())];
        let before = system::settled(role)?;
        let delay = random.random::<u32>() >> random.random_range(32 - DELAY_BITS..28);
        let strike = |fault: InjectedFault| CLIENT.strike(role.index() as u8, fault as u8, delay);
        match random.random_range(0..10) {
            // A driver whose watchdog is off cannot be made to hang.
            0 => strike(InjectedFault::Hang).or_else(|_| strike(InjectedFault::Crash))?,
            1 | 2 => {
                let mut drivers = drivers_of(role);
                // Each of that role's drivers has other files.
                if before.name.as_str() == "disk" {
                    drivers = [before.driver].into();
                }
                // One whose hardware is absent is rolled back, which is a recovery too.
                _ = system::swap(
                    role,
                    drivers[random.random_range(0..drivers.len())].as_str(),
                );
            }
            _ => strike(InjectedFault::Crash)?,
        }
        recovered += u32::from(await_driver(role)?.pid > before.pid);
    }

    pome::println!("chaos faults={faults} recovered={recovered}");
    Ok(())
}

/// A raised watchdog may take any time to find a hang.
fn await_driver(role: Endpoint) -> Result<RoleInfo, Error> {
    loop {
        match system::settled(role) {
            Err(Error::Busy) => {}
            outcome => return outcome,
        }
    }
}
