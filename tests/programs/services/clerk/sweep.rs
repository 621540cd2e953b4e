//! Kills a service at every instruction of a piece of work, and checks the counts after each run.
//!
//! A fault that is not reached in 20 ms comes at once, so these need a machine that counts
//! instructions.

use core::time::Duration;

use pome_inspect::driven_role;
use pome_protocols::system::{self, CLIENT, InjectedFault, Outcome};
use pome_rt::sys;

use crate::Result;
use crate::protocols::{ledger, teller};

pub fn run(work: &str) -> Result {
    let (ledger, teller) = (ledger::connect()?, teller::connect()?);
    let pay = |run: u64| {
        assert_eq!(teller.pay(3)?, [3 * run, 3 * run - 2, 3 * run]);
        assert_eq!(ledger.add(0)?, 3 * run);
        Ok(())
    };
    let runs = match work {
        "request" => sweep("ledger", |run, arm| {
            arm()?;
            assert_eq!(ledger.add(1)?, run);
            Ok(())
        }),
        "middle" => sweep("teller", |run, arm| arm().and_then(|()| pay(run))),
        "back" => sweep("ledger", |run, arm| arm().and_then(|()| pay(run))),
        "both" => sweep("teller", |run, arm| {
            strike("ledger", 1 + run * 389 % 1500)?;
            arm().and_then(|()| pay(run))
        }),
        "end" => sweep("ledger", |run, arm| {
            let child = start_child("sign")?;
            arm()?;
            system::kill(child).unwrap();
            await_child(Outcome::Killed);
            assert_eq!(ledger.ends()?, [run, 7 * run]);
            Ok(())
        }),
        "tip" => sweep("teller", |run, arm| {
            let child = start_child("visit")?;
            arm()?;
            system::kill(child).unwrap();
            await_child(Outcome::Killed);
            assert_eq!(ledger.add(0)?, run);
            Ok(())
        }),
        "wake" => sweep("ledger", |_, arm| {
            start_child("take")?;
            arm()?;
            assert_eq!(ledger.add(1)?, 1);
            await_child(Outcome::Succeeded);
            assert_eq!(ledger.add(0)?, 0);
            Ok(())
        }),
        "blocked" | "passed-on" => sweep("teller", |_, arm| {
            arm()?;
            start_child(work)?;
            assert_eq!(ledger.add(1)?, 1);
            await_child(Outcome::Succeeded);
            // All that is left is the tip for the child's end.
            assert_eq!(ledger.take(1)?, 0);
            Ok(())
        }),
        other => panic!("there is no sweep '{other}'"),
    }?;
    log::info!("clerk: swept runs={runs}");
    Ok(())
}

/// What a sweep's child does.
pub fn child(work: &str) -> Result {
    match work {
        "sign" => ledger::connect()?.buffer().write(0, &7_u8)?,
        "visit" => _ = teller::connect()?,
        "take" => return Ok(ledger::connect()?.take(1).map(drop)?),
        _ => {
            return Ok(teller::connect()?
                .withdraw((work == "blocked").into())
                .map(drop)?);
        }
    }
    sys::pause(Duration::MAX);
    Ok(())
}

/// Starts a child, and lets it run until it sleeps.
fn start_child(work: &str) -> Result<system::Pid> {
    let child = system::spawn(&["clerk", "child", work], false).unwrap();
    sys::pause(Duration::from_millis(3));
    Ok(child)
}

fn await_child(expected: Outcome) {
    loop {
        match system::collect() {
            Some((_, outcome, report)) => return assert_eq!(outcome, expected, "{report}"),
            None => _ = sys::wait(system::NEWS),
        }
    }
}

fn strike(role: &str, instructions: u64) -> Result {
    let role = driven_role(role)?;
    system::settled(role)?;
    Ok(CLIENT.strike(
        role.index() as u8,
        InjectedFault::Crash as u8,
        instructions as u32,
    )?)
}

/// Repeats `work` with the kill one instruction later each time, until the server gets through it.
/// `work` is given the number of the run, from 1, and a way to arm the kill.
fn sweep(name: &str, work: impl Fn(u64, &dyn Fn() -> Result) -> Result) -> Result<u64> {
    let role = driven_role(name)?;
    for run in 1.. {
        let victim = system::settled(role)?.pid;
        work(run, &|| strike(name, run))?;
        if CLIENT.role(role.index() as u8)?.pid == victim {
            return Ok(run);
        }
    }
    unreachable!()
}
