//! Makes one request of `ledger` or `teller` and prints the result, or runs a sweep.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

#[path = "../protocols.rs"]
mod protocols;
mod sweep;

use alloc::boxed::Box;
use alloc::vec::Vec;

use pome::println;
use protocols::{ledger, teller};

pome::main!(main);

type Result<T = ()> = core::result::Result<T, Box<dyn core::error::Error>>;

fn main() -> Result {
    let words = Vec::from_iter(pome::args());
    let number = || words[1].parse::<u64>();
    match words[0] {
        "add" => println!("{}", ledger::connect()?.add(number()?)?),
        "take" => println!("took; left={}", ledger::connect()?.take(number()?)?),
        "ends" => println!("{:?}", ledger::connect()?.ends()?),
        "misbehave" => ledger::connect()?.misbehave(number()?)?,
        "buffer" => buffer()?,
        "pay" => println!("{:?}", teller::connect()?.pay(number()? as u32)?),
        "withdraw" => println!(
            "withdrew; left={}",
            teller::connect()?.withdraw(number()? as u8)?
        ),
        "exchange" => teller::connect()?.exchange(number()?)?,
        "work" => teller::connect()?.work(number()?)?,
        "sweep" => sweep::run(words[1])?,
        "child" => sweep::child(words[1])?,
        other => panic!("there is no command '{other}'"),
    }
    Ok(())
}

/// Fills the buffer, and has it added up by a server that has been replaced since.
fn buffer() -> Result {
    let ledger = ledger::connect()?;
    let (buffer, before) = (ledger.buffer(), ledger.sum()?);
    for offset in 0..buffer.size() {
        buffer.write(offset, &3_u8)?;
    }
    pome_protocols::system::kill("ledger").unwrap();
    let (after, mut mark) = (ledger.sum()?, 0_u8);
    buffer.read(1, &mut mark)?;
    println!("before={before} after={after} mark={mark}");
    Ok(())
}
