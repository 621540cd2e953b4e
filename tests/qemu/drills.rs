//! What the tests of drivers share.

use std::env;

pub use pome_cli::conform::drills::*;
use pome_tests::{Machine, Options, Result};

/// Attaches what any driver needs: a Sound Blaster, and the devices in `POME_DEVICE`.
pub fn equipped(machine: Options) -> Options {
    let devices = env::var("POME_DEVICE").unwrap_or_default();
    machine.sb16().devices(devices.split_whitespace())
}

/// Waits for a sweep to end, which may take longer than one wait as long as it keeps killing.
/// Returns the number of runs.
#[track_caller]
pub fn await_sweep(pome: &mut Machine, meanwhile: fn(&mut Machine) -> Result) -> Result<u64> {
    loop {
        let known = pome.log().len();
        let has_ended = pome.wait_until("the sweep to go on", |pome| {
            meanwhile(pome)?;
            assert!(
                !pome.unread_text().contains("error:"),
                "{}",
                pome.unread_text()
            );
            let has_ended = pome.log().iter().any(|it| it.text.contains(": swept"));
            Ok((has_ended || pome.log().len() > known + 20).then_some(has_ended))
        })?;
        if has_ended {
            let runs = pome.wait_for_log(": swept")?.fields().number("runs");
            println!("swept runs={runs}");
            assert!(runs > 50, "no request is that short");
            return Ok(runs);
        }
    }
}
