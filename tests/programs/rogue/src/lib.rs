//! `rogue [--screen] MISDEED [ARGUMENT]`. A misdeed that can be survived checks its own results,
//! panics if one is wrong, and otherwise prints `ok`.

#![no_std]
#![cfg(target_os = "none")]

mod cpu;
mod escapes;
mod faults;
mod greed;
mod partner;
mod rudeness;
mod syscalls;

use pome::screen::Screen;
use pome_protocols::system::{self, Outcome};
use pome_rt::sys;

pub use partner::serve;

pub fn run() {
    let mut words = pome::args().peekable();
    let _screen = words.next_if_eq(&"--screen").map(|_| {
        let mut screen = Screen::open().unwrap();
        screen.pixels().fill(2);
        screen.present().unwrap();
        screen
    });
    let (misdeed, argument) = (words.next().unwrap(), words.next().unwrap_or_default());
    match misdeed {
        "nothing" => return,
        "fault" => faults::commit(argument),
        "escape" => escapes::attempt(argument),
        "syscalls" => syscalls::check(argument),
        "rude" => rudeness::check(argument),
        "greedy" => greed::indulge(argument),
        _ => panic!("there is no misdeed '{misdeed}'"),
    }
    pome::println!("ok");
}

fn start(command: &[&str]) -> system::Pid {
    system::spawn(command, false).unwrap_or_else(|error| panic!("{error}"))
}

/// Waits for a child to end, and returns how. One that failed is a failure of this task.
fn await_child() -> Outcome {
    loop {
        match system::collect() {
            Some((_, Outcome::Failed, report)) => panic!("{report}"),
            Some((_, outcome, _)) => return outcome,
            None => _ = sys::wait(system::NEWS),
        }
    }
}
