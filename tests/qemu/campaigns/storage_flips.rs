//! Flips one bit in a disk's driver or the file system, under a writer and a game.
//!
//! A wrong server can write anything anywhere on the disk, and no reset undoes that. So a spoiled
//! volume is counted, and only harm to the running machine is a failure.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pome_cli::bench::debugger::Debugger;
use pome_cli::disk;
use pome_tests::{Key, Machine, Options};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::flip_many;
use super::target::{Area, Target};
use crate::drills;
use crate::files::new_disk;

/// Each with the pages of its role's state.
const SERVERS: [(&str, u64); 5] = [
    ("fat", 34),
    ("virtio-blk", 1),
    ("fat", 34),
    ("ata", 1),
    ("ramdisk", 1),
];
const SUSPICION: Duration = Duration::from_secs(3);
/// The watchdog lets a driver wait 30 s for its device, and a shell that uses a file waits with it.
const PATIENCE: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    NoEffect,
    HealedItself,
    /// The writer met an error or wrong data, or had to wait.
    CuredByReset,
    /// The machine is well again, but the disk is not.
    VolumeSpoiled,
    /// The game or a shell died, or a reset could not be made.
    Failed,
}

/// Whether the writer has gone on without an error, and stops when it is asked to.
fn writer_is_well(pome: &mut Machine) -> Result<()> {
    pome.run("sleep 200")?;
    pome.start("mkdir stop")?;
    pome.wait_for("scribe rounds=")?;
    pome.send("\r")?;
    drills::wait_for_end(pome, "scribe")?;
    ensure!(pome.run("scribe check")?.starts_with("scribe rounds="));
    Ok(())
}

fn run(target: &mut Target, area: Area, seed: u64, machine: Options) -> Result<Outcome> {
    let (path, _folder) = new_disk(64)?;
    let machine = match target.driver {
        "ata" => machine.ata_disk(&path),
        "ramdisk" => machine,
        _ => machine.disk(&path),
    };
    let (mut pome, mut debugger) = Debugger::power_on(machine.timeout(PATIENCE))?;
    debugger.resume()?;
    pome.wait_for_prompt()?;
    ensure!(pome.run("echo precious > kept; sync")?.is_empty());
    pome.run("tetris --play --seed 1 &")?;
    pome.wait_for_log("tetris: start")?;
    pome.run("scribe write &")?;
    pome.run("sleep 50")?;
    let mut random = Pcg32::seed_from_u64(seed);
    let place = target.flip(area, &mut pome, &mut debugger, &mut random)?;
    let outcome = examine(&mut pome).context(place.clone())?;
    let answer = pome.run("cat kept; echo new > fresh; sync; cat fresh")?;
    crate::files::power_off(pome)?;
    let faults = disk::check(&path).unwrap_or_else(|error| vec![error.to_string()]);
    if answer == "precious\nnew" && faults.is_empty() {
        return Ok(outcome);
    }
    let fault = faults.first();
    eprintln!("flip {seed}, {place}: the shell says {answer:?}, and `disk check` {fault:?}");
    // A RAM disk has gone with its machine, unchecked.
    ensure!(
        fault.is_some() || target.driver == "ramdisk" || answer.ends_with("\nnew"),
        "{place}: the volume is sound, but the resets have not brought it back"
    );
    Ok(Outcome::VolumeSpoiled)
}

/// Resets both roles, even if all seems well, and sees that the game and the shells have lived.
fn examine(pome: &mut Machine) -> Result<Outcome> {
    pome.set_timeout(SUSPICION);
    let is_well = writer_is_well(pome).is_ok();
    pome.set_timeout(PATIENCE);
    pome.dismiss_failure();
    let has_crashed = pome.log().iter().any(|line| line.level == "WARN");

    // The shell may be running `scribe check`, or have half a line.
    pome.send("\x03\x15echo bac\"\"k\r")?;
    pome.wait_for("\nback\n")?;
    pome.wait_for_prompt()?;
    pome.run("kill scribe")?;
    pome.run("reset disk")?;
    pome.run("reset files")?;
    pome.type_keys(&[Key::Escape, Key::Q])?;
    ensure!(pome.wait_for_log("tetris: end")?.fields()["result"] == *"quit");
    drills::wait_for_end(pome, "tetris")?;
    let tasks = pome.run("ps")?;
    let shells = Vec::from_iter(tasks.lines().filter(|task| task.contains(" shell ")));
    let has_no_restart = |task: &&str| task.split_whitespace().nth(7) == Some("0");
    ensure!(
        shells.len() == 2 && shells.iter().all(has_no_restart),
        "{tasks}"
    );
    Ok(match (is_well, has_crashed) {
        (true, false) => Outcome::NoEffect,
        (true, true) => Outcome::HealedItself,
        (false, _) => Outcome::CuredByReset,
    })
}

fn flip(seeds: impl Iterator<Item = u64>) -> Result<Vec<(Area, Outcome)>> {
    let targets = SERVERS.map(|(driver, pages)| Target::of_service(driver, pages));
    let mut targets = targets.into_iter().collect::<Result<Vec<_>>>()?;
    let machine = pome_tests::machine();
    let flip_one = |seed: u64| {
        let target = &mut targets[seed as usize % SERVERS.len()];
        let area = Area::ALL[seed as usize % Area::ALL.len()];
        let outcome = run(target, area, seed, machine.clone());
        let outcome = outcome.inspect_err(|error| eprintln!("flip {seed}, {error:#}"));
        (area, outcome.unwrap_or(Outcome::Failed))
    };
    Ok(seeds.map(flip_one).collect())
}

#[test]
fn a_flip_in_each_server_of_the_files_is_survived() -> Result<()> {
    for (area, outcome) in flip([0, 1, 8, 4].into_iter())? {
        assert_ne!(outcome, Outcome::Failed, "{area:?}");
    }
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn long_storage_flips() -> Result<()> {
    let worst = flip_many(750, "storage", |seeds| flip(seeds))?;
    assert_ne!(worst, Outcome::Failed);
    Ok(())
}
