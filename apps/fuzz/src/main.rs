//! `fuzz SEED N`: shares N random calls out among short-lived tasks, and adds up their tallies.
//!
//! The seed fixes each task's dice. How the tasks interleave is up to the scheduler.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::time::Duration;

use fuzzer::{CLIENT, Dice, FOLDER, Orders, SERVER, Tally};
use pome_abi::Notifications;
use pome_protocols::system::{self, Pid};
use pome_rt::sys;
use utilities::Failure;

pome::main!(main);

const WORKERS: usize = 4;
const LARGEST_SHARE: u64 = 5000;
/// How long a doomed server lives at most.
const ROUND: Duration = Duration::from_millis(5);

struct Foreman {
    dice: Dice,
    unassigned: u64,
    /// Small enough that even a short run has many tasks.
    largest_share: u64,
    workers: Vec<Pid>,
    server: Option<(Pid, Orders)>,
    tally: Tally,
    calls_all: bool,
}

fn main() -> utilities::Result {
    if let Some(orders) = Orders::received() {
        orders.carry_out();
    }
    let (seed, calls, calls_all) = match pome::args().collect::<Vec<_>>()[..] {
        [seed, calls] => (seed, calls, false),
        [seed, calls, "--all"] => (seed, calls, true),
        _ => return Err(utilities::usage("fuzz SEED N [--all]")),
    };
    if calls_all {
        _ = pome::files::make_folder(FOLDER);
    }
    let seed = utilities::number("SEED", seed, 0..=u64::MAX)?;
    let calls = utilities::number("N", calls, 0..=u64::MAX)?;
    let mut foreman = Foreman {
        dice: Dice::new(seed),
        unassigned: calls,
        largest_share: (calls / 8).clamp(1, LARGEST_SHARE),
        workers: Vec::new(),
        server: None,
        tally: Tally::default(),
        calls_all,
    };
    while foreman.tally.calls() < calls {
        foreman.hire()?;
        sys::set_alarm(Some(sys::now() + ROUND));
        sys::wait(system::NEWS | Notifications::ALARM);
        if let Some((
            server,
            Orders {
                is_doomed: true, ..
            },
        )) = foreman.server
        {
            _ = system::kill(server);
        }
        foreman.collect()?;
    }
    if calls_all {
        _ = monitor::protocol::connect().and_then(|monitor| monitor.show(0));
    }
    pome::println!("{}fuzz calls={}", foreman.tally, foreman.tally.calls());
    Ok(())
}

impl Foreman {
    fn share(&mut self) -> Orders {
        let calls = (1 + self.dice.below(self.largest_share)).min(self.unassigned);
        Orders {
            seed: self.dice.any(),
            calls: calls as u32,
            is_doomed: false,
            calls_all: self.calls_all,
        }
    }

    fn hire(&mut self) -> utilities::Result {
        if self.server.is_none() {
            let orders = if self.unassigned == 0 || self.dice.one_in(2) {
                Orders::doomed(&mut self.dice, false)
            } else {
                Orders {
                    calls_all: false,
                    ..self.share()
                }
            };
            match orders.give_to(SERVER).map_err(|error| error.to_string()) {
                Ok(pid) => {
                    self.unassigned -= u64::from(orders.calls) * u64::from(!orders.is_doomed);
                    self.server = Some((pid, orders));
                }
                // Another command's server will do, for as long as it lasts.
                Err(reason) if reason.ends_with("its role is taken") => {}
                Err(reason) => return Err(Failure(reason)),
            }
        }
        while self.workers.len() < WORKERS && self.unassigned > 0 {
            let orders = self.share();
            self.workers.push(orders.give_to(CLIENT)?);
            self.unassigned -= u64::from(orders.calls);
        }
        Ok(())
    }

    fn collect(&mut self) -> utilities::Result {
        while let Some((pid, _, report)) = system::collect() {
            self.workers.retain(|&worker| worker != pid);
            let server = self.server.take_if(|(server, _)| *server == pid);
            let is_doomed = server.is_some_and(|(_, orders)| orders.is_doomed);
            let is_expected = is_doomed && !fuzzer::is_finding(&report);
            if self.tally.add(&report).is_none() && !is_expected {
                let calls = self.tally.calls();
                return Err(Failure(format!("after {calls} calls: {report}")));
            }
        }
        Ok(())
    }
}
