//! The built-in work for each role.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::time::Duration;

use pome::input::{self, Event};
use pome::screen::{Screen, WIDTH};
use pome::sound::{self, Hertz};
use pome::time;
use pome_protocols::Error;
use pome_rt::sys;

use crate::Result;

pub const OPERATIONS: usize = 100;
const MILLISECOND: u64 = 1_000_000;
/// `compare` has QEMU press a key this often.
const KEY_INTERVAL: u64 = 3 * MILLISECOND;

/// Does operation number `n`, and returns its latency in nanoseconds.
type Operation = Box<dyn FnMut(usize) -> Result<u64>>;

/// QEMU's own clock, which the kernel's follows only roughly.
fn nanoseconds() -> u64 {
    // SAFETY: every 64-bit CPU has it, and reading has no effect.
    unsafe { core::arch::x86_64::_rdtsc() }
}

fn timed(action: impl FnOnce() -> Result) -> Result<u64> {
    let start = nanoseconds();
    action().map(|()| nanoseconds() - start)
}

pub fn prepare(role: &str) -> Result<Operation> {
    match role {
        "display" => present_a_frame(),
        "sound" => Ok(Box::new(start_a_note)),
        "clock" => Ok(Box::new(wake_a_sleeper)),
        "keyboard" => read_a_key(),
        "serial" => Ok(Box::new(print_a_line)),
        _ => Err(Error::OutOfRange),
    }
}

pub fn latencies(role: &str, operation: &mut Operation) -> Result<Vec<u64>> {
    let mut latencies = (0..OPERATIONS).map(operation).collect::<Result<Vec<_>>>()?;
    if role == "keyboard" {
        // The first key was pressed on some whole millisecond, and the quickest came within one.
        let first = latencies
            .iter()
            .min()
            .map_or(0, |least| least - least % MILLISECOND);
        latencies.iter_mut().for_each(|latency| *latency -= first);
    }
    Ok(latencies)
}

/// A square moves, and every tenth frame is all new.
fn present_a_frame() -> Result<Operation> {
    let mut screen = Screen::open()?;
    screen.present()?;
    Ok(Box::new(move |n| {
        screen.pixels().fill((n / 10) as u8);
        for row in screen.pixels().chunks_mut(WIDTH).skip(n).take(32) {
            row[2 * n..][..32].fill(15);
        }
        timed(|| screen.present())
    }))
}

fn start_a_note(n: usize) -> Result<u64> {
    const LENGTH: Duration = Duration::from_millis(30);
    let latency = timed(|| sound::tone(Hertz(400 + 10 * n as u16), LENGTH));
    sys::pause(LENGTH + LENGTH / 3);
    latency
}

/// The latency is how late it wakes.
fn wake_a_sleeper(_: usize) -> Result<u64> {
    const LENGTH: Duration = Duration::from_micros(1300);
    let start = nanoseconds();
    time::sleep(LENGTH);
    Ok((nanoseconds() - start).saturating_sub(LENGTH.as_nanos() as u64))
}

fn next_key() -> Result<u64> {
    while !matches!(input::read()?, Event::Key(_)) {}
    Ok(nanoseconds())
}

/// Gives the time at which the first key would have come, had it been as late as this one.
fn read_a_key() -> Result<Operation> {
    input::held()?;
    log::info!("gauge: ready");
    // The very first comes when the host sends it, and the rest by QEMU's clock.
    next_key()?;
    Ok(Box::new(|n| Ok(next_key()? - n as u64 * KEY_INTERVAL)))
}

fn print_a_line(n: usize) -> Result<u64> {
    timed(|| {
        pome::println!("{n:-<63}");
        Ok(())
    })
}
