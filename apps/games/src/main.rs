//! The launcher. It closes the screen while a game runs, and opens it again when that has ended.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

mod cards;
mod launcher;

use alloc::string::{String, ToString};
use core::cell::Cell;

use gamekit::{Error, Flags};
use pome::process::Command;

use cards::CARDS;
use launcher::Launcher;

pome::main!(main);

fn main() -> Result<(), Error> {
    let (mut selected, mut complaint) = (0, String::new());
    loop {
        let about = "Shows the games and their records, and starts one.";
        let (flags, choice) = (Flags::new("games", about, pome::args()), Cell::new(None));
        gamekit::run(flags, |_| Ok(Launcher::new(selected, complaint, &choice)))?;
        let Some(index) = choice.get() else {
            return Ok(());
        };
        selected = index;
        complaint = match Command::new(CARDS[index].program).spawn() {
            Ok(game) => game.wait().report().into(),
            Err(error) => error.to_string(),
        };
    }
}
