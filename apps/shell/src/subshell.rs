//! The shell as an ordinary program, with no prompt and no right to manage. C's `system` runs it.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

mod builtins;
mod drivers;
mod files;
mod inspect;
mod jobs;

use alloc::string::String;
use alloc::vec::Vec;

use command_line::syntax::quote;
use pome_abi::Notifications;

pome::main!(main);

fn main() -> Result<(), &'static str> {
    let line = match Vec::from_iter(pome::args())[..] {
        ["-c", line] | ["sh", "-c", line] => String::from(line),
        [] | ["sh", ..] => return Err("usage: subshell -c LINE"),
        // The quotes make a word of an empty one.
        ref words => String::from_iter(words.iter().map(|word| quote(word) + "'' ")),
    };
    let mut jobs = jobs::Jobs::default();
    jobs.run(&line, |_| _ = pome::io::wait_or(Notifications::NONE));
    pome::process::exit(jobs.status)
}
