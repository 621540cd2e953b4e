//! Prints files, or its input.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::vec::Vec;

use pome::io::{self, Standard};

pome::main!(main);

fn main() -> utilities::Result {
    let mut ends_line = true;
    for path in utilities::inputs(&Vec::from_iter(pome::args())) {
        utilities::read_through(path, |bytes| {
            io::write(bytes);
            ends_line = bytes.ends_with(b"\n");
        })?;
    }
    // The prompt should have a line of its own.
    if !ends_line && Standard::Output.is_terminal() {
        io::write(b"\n");
    }
    Ok(())
}
