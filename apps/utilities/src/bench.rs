//! Times round trips to the `mirror` server, which is in an address space of its own.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::hint::black_box;

use pome::time;
use pome_protocols::mirror::{CLIENT, NEWS};
use pome_protocols::{Error, system};
use pome_rt::sys;
use utilities::Failure;

pome::main!(main);

const USAGE: &str = "bench ipc0|ipc32|ipc64|notify N";

/// Runs the rounds, and tells whether what came back in the end was right.
type Benchmark = fn(u64) -> Result<bool, Error>;

fn main() -> utilities::Result {
    let [name, rounds] = utilities::arguments(USAGE)?;
    let benchmark: Benchmark = match name {
        "ipc0" => |rounds| (0..rounds).try_for_each(|_| CLIENT.empty()).map(|()| true),
        "ipc32" => |rounds| relay(rounds, |words| CLIENT.half(words)),
        "ipc64" => |rounds| relay(rounds, |words| CLIENT.full(words)),
        "notify" => ping_pong,
        _ => return Err(utilities::usage(USAGE)),
    };
    let rounds = utilities::number("N", rounds, 0..=u64::from(u32::MAX))?;
    system::spawn(&["mirror"], false)?;
    CLIENT.subscribe()?;

    let start = time::now();
    let is_intact = benchmark(rounds)?;
    let each = (time::now() - start)
        .as_nanos()
        .checked_div(rounds.into())
        .unwrap_or(0);
    if !is_intact {
        return Err(Failure("the message came back changed".into()));
    }
    pome::println!("bench name={name} rounds={rounds} ns_per_round={each}");
    Ok(())
}

/// Sends each reply as the next request, so that the last one vouches for them all. In between it
/// lies in memory, as a real client's data does.
fn relay<const WORDS: usize>(
    rounds: u64,
    call: impl Fn([u64; WORDS]) -> Result<[u64; WORDS], Error>,
) -> Result<bool, Error> {
    let first = core::array::from_fn(|index| 0x0123_4567_89AB_CDEF_u64.rotate_left(index as u32));
    let mut words = first;
    let in_memory = black_box(&mut words);
    for _ in 0..rounds {
        *in_memory = call(*in_memory)?;
    }
    Ok(words == first)
}

fn ping_pong(rounds: u64) -> Result<bool, Error> {
    for _ in 0..rounds {
        sys::signal(CLIENT.0, 1)?;
        sys::wait(NEWS);
    }
    Ok(true)
}
