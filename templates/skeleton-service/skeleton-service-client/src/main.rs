//! Adds 1 to the total as many times as its argument says, and prints the total.

#![no_std]
#![no_main]

extern crate alloc;

#[path = "../../src/protocol.rs"]
mod protocol;

use alloc::boxed::Box;
use core::error::Error;

pome::main!(main);

fn main() -> Result<(), Box<dyn Error>> {
    let times: u64 = pome::args().next().unwrap_or("1").parse()?;
    let counter = protocol::connect()?;
    for _ in 0..times {
        counter.add(1)?;
    }
    pome::println!("total={}", counter.total()?);
    Ok(())
}
