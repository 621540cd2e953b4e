//! Random damage, faults and calls. Each has a short form, and a long one for `cargo xtask campaign`,
//! which gathers the lines that start with `campaign:`.

mod flips;
mod storage_flips;
mod target;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::iter::repeat_with;
use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use pome_cli::disk;
use pome_scenario::in_parallel;
use pome_tests::{Fields, Key, Machine, shipped_machine};

use crate::drills::{self, ROLES};
use target::Area;

fn cores() -> u64 {
    thread::available_parallelism().map_or(1, NonZero::get) as u64
}

/// Runs `work` for each of `0..count`, all at once.
fn side_by_side<T: Send>(count: u64, work: impl Fn(u64) -> Result<T> + Sync) -> Result<Vec<T>> {
    let indices = Vec::from_iter(0..count);
    let results = in_parallel(&indices, indices.len(), |&index| work(index), |_, _| {});
    results.into_iter().collect()
}

/// Shares the seeds out among some machines, and prints how often each outcome came in each area.
/// `POME_FLIPS` changes their number. Returns the worst outcome.
fn flip_many<Outcome: Copy + Debug + Ord + Send>(
    usual_count: u64,
    servers: &str,
    flip: impl Fn(&mut dyn Iterator<Item = u64>) -> Result<Vec<(Area, Outcome)>> + Sync,
) -> Result<Outcome> {
    let flips = env::var("POME_FLIPS").map_or(Ok(usual_count), |count| count.parse())?;
    let next_seed = AtomicU64::new(0);
    let seeds = || repeat_with(|| next_seed.fetch_add(1, Relaxed)).take_while(|&seed| seed < flips);
    // A machine spends half of a trial waiting.
    let outcomes = side_by_side(2 * cores(), |_| flip(&mut seeds()))?.concat();
    let mut counts = BTreeMap::<Area, BTreeMap<Outcome, u32>>::new();
    for &(area, outcome) in &outcomes {
        *counts.entry(area).or_default().entry(outcome).or_default() += 1;
    }
    for (area, counts) in &counts {
        let flips: u32 = counts.values().sum();
        println!("campaign: {flips} flips in {area:?} of {servers}: {counts:?}");
    }
    let worst = outcomes.into_iter().map(|(_, outcome)| outcome).max();
    worst.context("POME_FLIPS is 0")
}

/// Once every driver is ready, and so has all of its pages.
fn free_pages(pome: &mut Machine) -> Result<u64> {
    pome.run("sleep 50")?;
    Ok(Fields::of(pome.run("free")?).number("free_pages"))
}

/// Strikes every role under a game, in rounds of `faults`. Returns how many were recovered.
fn chaos(rounds: u64, faults: u64) -> Result<u64> {
    let (path, _folder) = crate::files::new_disk(64)?;
    let machine = shipped_machine().memory_mib(32).sb16().disk(path);
    // The push role is filled only where there is a COM2.
    let mut pome = machine.arguments(["-serial", "null"]).boot()?;
    pome.set_timeout(Duration::from_secs(60 + faults));
    let roles = ROLES.join(" ") + " files disk pipes monitor push";
    // A first command grows the shell's heap.
    pome.run("ls /")?;
    let (mut recovered, mut first_free) = (0, None);
    for _ in 0..rounds {
        pome.run("snake --play --auto --seed 1 --size 64x36 &")?;
        pome.wait_for_log("snake: start")?;
        // A death of the serial server can double a byte, so the echo is not waited for.
        pome.send(format!("chaos {faults} {roles}\r"))?;
        pome.wait_for("chaos faults=")?;
        recovered += Fields::of(pome.read_line()?).number("recovered");
        pome.wait_for_prompt()?;
        pome.type_keys(&[Key::Escape, Key::Q])?;
        ensure!(pome.wait_for_log("snake: end")?.fields()["result"] == *"quit");
        drills::wait_for_end(&mut pome, "snake")?;
        // A new file server has an empty cache.
        pome.run("reset files")?;
        let free = free_pages(&mut pome)?;
        let first = *first_free.get_or_insert(free);
        ensure!(free == first, "free pages went from {first} to {free}");
    }
    Ok(recovered)
}

#[test]
fn a_little_chaos_over_every_role_leaks_nothing() -> Result<()> {
    assert_eq!(chaos(2, 25)?, 50);
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn long_chaos() -> Result<()> {
    // A machine is idle for most of a fault.
    let (machines, rounds, faults) = (5, 6, 1000);
    let recovered: u64 = side_by_side(machines, |_| chaos(rounds, faults))?
        .iter()
        .sum();
    let faults = machines * rounds * faults;
    println!("campaign: {faults} faults over 10 roles: {recovered} recovered, and no page leaked");
    assert_eq!(recovered, faults);
    Ok(())
}

/// Makes `calls` random calls for each seed, in one boot.
fn fuzz(seeds: impl Iterator<Item = u64>, calls: u64) -> Result<()> {
    let (path, _folder) = crate::files::new_disk(64)?;
    let mut pome = shipped_machine().disk(&path).boot()?;
    pome.set_timeout(Duration::from_secs(60 + calls / 2000));
    // The monitor and the trace get their memory when the panel first opens.
    ensure!(pome.run("monitor; monitor off")?.is_empty());
    let mut first_free = None;
    for seed in seeds {
        let report = pome.run(&format!("fuzz {seed} {calls} --all"))?;
        ensure!(
            report.ends_with(&format!("\nfuzz calls={calls}")),
            "{report}"
        );
        for kind in ["set_size", "show"] {
            ensure!(!Fields::of(&report)[kind].starts_with("0/"), "{report}");
        }
        let disk = report.lines().find(|line| line.starts_with("disk "));
        let disk = Fields::of(disk.unwrap_or_default());
        ensure!(
            !disk["read"].starts_with("0/") && disk["write"].starts_with("0/"),
            "{report}"
        );
        ensure!(pome.run("rm -r /fuzz.tmp")?.is_empty() && pome.run("reset files")?.is_empty());
        let free = free_pages(&mut pome)?;
        let first = *first_free.get_or_insert(free);
        ensure!(free == first, "free pages went from {first} to {free}");
    }
    let drivers = pome.run("drivers")?;
    ensure!(
        drivers.lines().all(|line| line.contains(" restarts=0 ")),
        "{drivers}"
    );
    crate::files::power_off(pome)?;
    ensure!(disk::check(&path)?.is_empty());
    Ok(())
}

#[test]
fn a_little_fuzz_of_every_service_breaks_nothing() -> Result<()> {
    fuzz(1..=2, 30_000)
}

#[test]
#[ignore = "takes half an hour"]
fn long_fuzz() -> Result<()> {
    let (seeds, calls) = (100, 1_000_000);
    side_by_side(cores(), |first| {
        fuzz((first..seeds).step_by(cores() as usize), calls)
    })?;
    println!(
        "campaign: {} calls: no panic, hang, restart, wrong answer or leak",
        seeds * calls
    );
    Ok(())
}
