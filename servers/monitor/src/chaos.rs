//! As the `chaos` command, but slowly enough to watch, and without ever waiting for a driver.

use alloc::vec::Vec;
use core::time::Duration;

use pome_inspect::faults;
use pome_protocols::system::{CLIENT, InjectedFault};
use pome_rt::TaskPage;
use pome_rt::sys::KernelTime;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const MILLISECONDS_BETWEEN_FAULTS: core::ops::Range<u64> = 400..900;
/// A fault comes after up to this many of the driver's own instructions, and so mostly in a request.
const MOST_INSTRUCTIONS: u32 = 500;

pub struct Chaos {
    random: Pcg32,
    next_fault: KernelTime,
}

impl Chaos {
    pub fn new(now: KernelTime) -> Self {
        Self {
            random: Pcg32::seed_from_u64(now.as_nanos() as u64),
            next_fault: now,
        }
    }

    pub fn inject_if_due(&mut self, now: KernelTime) {
        if now < self.next_fault {
            return;
        }
        let random = &mut self.random;
        let pause = random.random_range(MILLISECONDS_BETWEEN_FAULTS);
        self.next_fault = now + Duration::from_millis(pause);
        // The monitor spares itself, since its death would end the chaos.
        let roles = faults::usual_targets().map(|role| role.role);
        let roles = Vec::from_iter(roles.filter(|&role| Some(role) != TaskPage::own_role()));
        if let Some(role) = roles.get(random.random_range(0..roles.len().max(1))) {
            let fault = if random.random_ratio(1, 8) {
                InjectedFault::Hang
            } else {
                InjectedFault::Crash
            };
            let delay = random.random_range(0..MOST_INSTRUCTIONS);
            // A role that is not back from its last fault refuses this one.
            _ = CLIENT.strike(role.index() as u8, fault as u8, delay);
        }
    }
}
