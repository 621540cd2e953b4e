#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use gamekit::{Error, Flags};
use snake::{Setup, Snake};

pome::main!(main);

fn main() -> Result<(), Error> {
    let mut flags = Flags::new(
        "snake",
        "Eat apples until you fill the field.",
        pome::args(),
    );
    let setup = Setup::from_flags(&mut flags);
    gamekit::run_with_saves(flags, |options, saves| {
        Ok(Snake::new(setup, options, saves))
    })
}
