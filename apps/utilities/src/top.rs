//! Shows the busiest tasks, each second. It only prints, so a game keeps the screen and the keys.
//!
//! It keeps time by the kernel, and so goes on while the clock's driver is down.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::format;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::time::Duration;

use pome::{print, println};
use pome_inspect::RoleNames;
use pome_inspect::tasks::{self, Sample};
use pome_protocols::system::CLIENT;
use pome_rt::sys;

pome::main!(main);

const FIRST_PERIOD: Duration = Duration::from_millis(250);
const PERIOD: Duration = Duration::from_secs(1);
/// With three more lines and the cursor's, this fits a terminal of 80 by 24.
const ROWS: usize = 20;
const COLUMNS: usize = 79;

const CLEAR: &str = "\x1b[2J";
const HOME: &str = "\x1b[H";
const CLEAR_REST_OF_LINE: &str = "\x1b[K";
const CLEAR_BELOW: &str = "\x1b[J";

fn main() -> utilities::Result {
    let updates = match pome::args().collect::<Vec<_>>()[..] {
        [] => u64::MAX,
        [count] => utilities::number("N", count, 1..=u32::MAX)?.into(),
        _ => return Err(utilities::usage("top [N]")),
    };
    print!("{CLEAR}{HOME}");
    let mut earlier: Vec<_> = tasks::sample().collect();
    for update in 0..updates {
        sys::pause(if update == 0 { FIRST_PERIOD } else { PERIOD });
        let now: Vec<_> = tasks::sample().collect();
        show(&now, &earlier)?;
        earlier = now;
    }
    Ok(())
}

fn show(now: &[Sample], earlier: &[Sample]) -> utilities::Result {
    let load = |task: &Sample| task.load(earlier.iter().find(|it| it.info.pid == task.info.pid));
    let mut rows: Vec<_> = now.iter().map(|task| (load(task), task)).collect();
    rows.sort_unstable_by_key(|&(load, task)| (Reverse(load), task.info.pid));

    let busy: u64 = rows.iter().map(|(load, _)| load.cpu_per_mille).sum();
    let memory = CLIENT.memory()?;
    let summary = format!(
        "up {} s, {} tasks, CPU {}% busy, {} of {} pages free. Ctrl+C ends top.",
        sys::now().as_secs(),
        rows.len(),
        tasks::percent(busy.min(1000)),
        memory.free_pages,
        memory.total_pages,
    );
    let names = RoleNames::of_this_system();
    let shown = rows
        .iter()
        .take(ROWS)
        .map(|(load, task)| task.row(*load, &names));
    let rest = (rows.len() > ROWS).then(|| format!("and {} more", rows.len() - ROWS));

    print!("{HOME}");
    for line in [summary, tasks::HEADER.into()]
        .into_iter()
        .chain(shown)
        .chain(rest)
    {
        println!("{line:.COLUMNS$}{CLEAR_REST_OF_LINE}");
    }
    print!("{CLEAR_BELOW}");
    Ok(())
}
