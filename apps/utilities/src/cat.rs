//! Prints files.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::string::String;

use pome::files::File;
use utilities::about;

pome::main!(main);

fn main() -> utilities::Result {
    pome::args()
        .next()
        .ok_or_else(|| utilities::usage("cat FILE..."))?;
    let mut ends_line = true;
    for path in pome::args() {
        let mut file = File::open(path).map_err(about(path))?;
        let (mut bytes, mut kept) = ([0; 4096], 0);
        loop {
            let end = kept + file.read(&mut bytes[kept..]).map_err(about(path))?;
            // The rest of the last character may be in the next piece.
            let last = bytes[..end]
                .utf8_chunks()
                .last()
                .filter(|_| end == bytes.len());
            kept = last.map_or(0, |chunk| chunk.invalid().len());
            pome::print!("{}", String::from_utf8_lossy(&bytes[..end - kept]));
            ends_line = bytes[..end].last().map_or(ends_line, |&last| last == b'\n');
            if end < bytes.len() {
                break;
            }
            bytes.copy_within(end - kept.., 0);
        }
    }
    if !ends_line {
        pome::println!();
    }
    Ok(())
}
