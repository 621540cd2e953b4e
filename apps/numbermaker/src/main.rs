#![no_std]
#![no_main]
#![forbid(unsafe_code)]

mod bench;

use gamekit::{Error, Flags};
use numbermaker::{Numbermaker, Settings};
use numbermaker_board::Zoom;

pome::main!(main);

fn main() -> Result<(), Error> {
    let mut flags = Flags::new(
        "numbermaker",
        "Build arithmetic out of pipes.",
        pome::args(),
    );
    let settings = Settings::from_flags(&mut flags);
    let frames = flags.number("--bench", 1..=1_000_000, "time N frames of a large factory");
    let cells = flags.number(
        "--cells",
        bench::CELLS,
        "with --bench: pipe cells, in steps of 2000",
    );
    let zoom = flags.number("--zoom", 1..=3, "with --bench: 1 is the nearest");
    match frames {
        Some(frames) => gamekit::run_with_saves(flags, |_, _| {
            let zoom = Zoom::Near.further(zoom.unwrap_or(1) - 1);
            Ok(bench::Bench::new(
                frames,
                cells.unwrap_or(*bench::CELLS.start()),
                zoom,
            ))
        }),
        None => gamekit::run_with_saves(flags, |options, saves| {
            Ok(Numbermaker::new(settings, options, saves))
        }),
    }
}
