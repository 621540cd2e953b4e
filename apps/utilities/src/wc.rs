//! Counts lines, words and bytes.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::string::ToString;
use alloc::vec::Vec;

pome::main!(main);

/// The option that chooses each count.
const COUNTS: [char; 3] = ['l', 'w', 'c'];

fn count(path: Option<&str>) -> utilities::Result<[u64; 3]> {
    let ([mut lines, mut words, mut size], mut is_in_word) = ([0; 3], false);
    utilities::read_through(path, |bytes| {
        for &byte in bytes {
            let is_space = matches!(byte, b' ' | b'\t'..=b'\r');
            lines += u64::from(byte == b'\n');
            words += u64::from(!is_space && !is_in_word);
            is_in_word = !is_space;
        }
        size += bytes.len() as u64;
    })?;
    Ok([lines, words, size])
}

fn main() -> utilities::Result {
    let (options, paths): (Vec<_>, Vec<_>) =
        pome::args().partition(|word| word.len() > 1 && word.starts_with('-'));
    let chosen = Vec::from_iter(options.iter().flat_map(|option| option[1..].chars()));
    if !chosen.iter().all(|option| COUNTS.contains(option)) {
        return Err(utilities::usage("wc [-lwc] [FILE...]"));
    }
    let show = |counts: [u64; 3], name: Option<&str>| {
        let counts = counts.into_iter().zip(COUNTS);
        let shown = counts.filter(|(_, option)| chosen.is_empty() || chosen.contains(option));
        let fields = shown
            .map(|(count, _)| count.to_string())
            .chain(name.map(Into::into));
        pome::println!("{}", Vec::from_iter(fields).join(" "));
    };
    let mut totals = [0; 3];
    for path in utilities::inputs(&paths) {
        let counts = count(path)?;
        show(counts, path);
        totals = core::array::from_fn(|index| totals[index] + counts[index]);
    }
    if paths.len() > 1 {
        show(totals, Some("total"));
    }
    Ok(())
}
