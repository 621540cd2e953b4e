//! Measures a role's driver for `compare`, on a machine that runs one instruction a nanosecond.
//!
//! `gauge work ROLE` does the role's built-in work. `gauge review ROLE` looks at the trace of work
//! that somebody else has done. Either then logs its figures.

#![no_std]
#![no_main]

extern crate alloc;

mod review;
mod work;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use pome_abi::layout::PAGE_SIZE;
use pome_abi::{Access, Endpoint};
use pome_inspect::trace::Trace;
use pome_protocols::Error;
use pome_protocols::system::{self, CLIENT, InjectedFault, TraceCommand};
use pome_rt::sys;

use review::Review;

pome::main!(main);

type Result<T = ()> = core::result::Result<T, Error>;

/// Long enough for a card to fall silent, and for QEMU to release all the keys that it pressed.
const SETTLING_TIME: Duration = Duration::from_secs(20);
const CRASHES: usize = 5;

fn main() -> core::result::Result<(), String> {
    let [mode, name] = pome::args().collect::<Vec<_>>()[..] else {
        return Err("usage: gauge work|review ROLE".into());
    };
    let role = pome_inspect::driven_role(name)?;
    let (latencies, instructions) = match mode {
        "work" => own_work(name, role),
        _ => Review::of_trace(role).map(Review::per_call),
    }
    .map_err(|error| error.to_string())?;
    if latencies.is_empty() {
        return Err(alloc::format!(
            "the work has made no call to the {name} role"
        ));
    }
    report(role, latencies, instructions).map_err(|error| error.to_string())
}

/// The work is done twice, since the trace that counts its instructions would slow it.
fn own_work(name: &str, role: Endpoint) -> Result<(Vec<u64>, u64)> {
    // When QEMU skips idle time, it delivers keys and the RTC's interrupts late.
    let needs_spinner = ["clock", "keyboard"].contains(&name);
    let spinner = needs_spinner.then(|| system::spawn(&["saboteur"], true));
    let spinner = spinner.transpose().map_err(|error| error.0)?;
    let mut operation = work::prepare(name)?;
    let latencies = work::latencies(name, &mut operation)?;
    Trace::order(TraceCommand::On)?;
    work::latencies(name, &mut operation)?;
    let review = Review::of_trace(role)?;
    spinner.map(system::kill);
    Ok((latencies, review.busy / work::OPERATIONS as u64))
}

/// The value that `percent` of them do not exceed.
fn percentile(sorted: &[u64], percent: usize) -> u64 {
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

fn report(role: Endpoint, mut latencies: Vec<u64>, instructions: u64) -> Result {
    latencies.sort_unstable();
    let (median, p99) = (percentile(&latencies, 50), percentile(&latencies, 99));
    let (idle, memory, recovery) = (idle_cost(role)?, memory_kib(role)?, recovery_time(role)?);
    log::info!(
        "gauge: median_ns={median} p99_ns={p99} instructions={instructions} idle={idle} \
         memory_kib={memory} recovery_us={recovery}"
    );
    Ok(())
}

/// Instructions in a second without work.
fn idle_cost(role: Endpoint) -> Result<u64> {
    // A scenario may have left a program running.
    for task in system::tasks().filter(|task| task.has_focus != 0) {
        if task.name.as_str() != pome_rt::name() {
            _ = system::kill(task.pid);
        }
    }
    sys::pause(SETTLING_TIME);
    Trace::order(TraceCommand::On)?;
    sys::pause(Duration::from_secs(1));
    Ok(Review::of_trace(role)?.busy)
}

/// Its code and constants, all that it has allocated, and its memory for DMA.
fn memory_kib(role: Endpoint) -> Result<u64> {
    let pid = system::settled(role)?.pid;
    let own = system::tasks().find(|task| task.pid == pid);
    let (program, _) = pome_inspect::rights::program(pid).ok_or(Error::NoServer)?;
    let shared = program
        .segments()
        .filter(|segment| segment.access() != Access::Write);
    let pages = shared.map(|segment| segment.pages).sum::<u32>() + own.map_or(0, |own| own.pages);
    Ok((u64::from(pages) + program.dma_pages) * PAGE_SIZE / 1024)
}

fn recovery_time(role: Endpoint) -> Result<u64> {
    let crash = |_| {
        CLIENT.strike(role.index() as u8, InjectedFault::Crash as u8, 0)?;
        Ok(system::settled(role)?.recovery_microseconds.into())
    };
    let mut times = (0..CRASHES).map(crash).collect::<Result<Vec<u64>>>()?;
    times.sort_unstable();
    Ok(percentile(&times, 50))
}
