#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use gamekit::{Error, Flags};
use tetris::{Setup, Tetris};

pome::main!(main);

fn main() -> Result<(), Error> {
    let mut flags = Flags::new("tetris", "Fill rows with falling pieces.", pome::args());
    let setup = Setup::from_flags(&mut flags);
    gamekit::run_with_saves(flags, |options, saves| {
        Ok(Tetris::new(options, setup, saves))
    })
}
