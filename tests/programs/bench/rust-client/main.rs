//! `rust-client NAME N` times N calls, as the shell's `bench` does.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

#[path = "../protocols.rs"]
mod protocols;

use core::hint::black_box;

use pome::screen::Screen;
use pome::time::{self, Duration, Instant};
use protocols::{counter, echo};

pome::main!(main);

fn main() {
    let mut arguments = pome::args();
    let name = arguments.next().expect("a name");
    let rounds: u32 = arguments.next().expect("a count").parse().unwrap();
    let elapsed = match name {
        "now" => ask_the_clock(rounds),
        "echo" => echo(rounds),
        "count" => count(rounds),
        "present" => present(rounds),
        _ => panic!("there is no benchmark called {name}"),
    };
    let each = (elapsed / rounds).as_nanos();
    pome::println!("bench name={name} rounds={rounds} ns_per_round={each}");
}

#[inline(always)]
fn timed(rounds: u32, mut round: impl FnMut()) -> Duration {
    let start = time::now();
    for _ in 0..rounds {
        round();
    }
    time::now() - start
}

fn ask_the_clock(rounds: u32) -> Duration {
    let mut latest = Instant::BOOT;
    let elapsed = timed(rounds, || latest = time::now());
    assert!(latest.since_boot() > elapsed);
    elapsed
}

fn echo(rounds: u32) -> Duration {
    const FIRST: [u64; 8] = [1, 2, 3, 4, 5, 6, 7, 8];
    let (service, mut words) = (echo::connect().unwrap(), FIRST);
    let in_memory = black_box(&mut words);
    let elapsed = timed(rounds, || *in_memory = service.echo(*in_memory).unwrap());
    assert_eq!(words, FIRST);
    elapsed
}

fn count(rounds: u32) -> Duration {
    let service = counter::connect().unwrap();
    let before = service.add(0).unwrap();
    let elapsed = timed(rounds, || _ = service.add(1).unwrap());
    assert_eq!(service.add(0), Ok(before + u64::from(rounds)));
    elapsed
}

/// Every pixel differs from its neighbours, and from the last frame. Drawing is not timed.
fn present(rounds: u32) -> Duration {
    let mut screen = Screen::open().unwrap();
    screen.present().unwrap();
    let frame = |round: u32| {
        for (pixel, color) in screen.pixels().iter_mut().zip(round + 1..) {
            *pixel = color as u8;
        }
        timed(1, || screen.present().unwrap())
    };
    (0..rounds).map(frame).sum()
}
