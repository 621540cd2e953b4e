//! A user's services: `clerk` calls `teller`, in Rust, which calls `ledger`, in C.

use std::sync::LazyLock;

use pome_tests::{Fields, Machine, Options, Result, free_memory, machine_with_apps};

use crate::drills::{self, status, strike};

fn machine() -> Options {
    static MACHINE: LazyLock<Options> = LazyLock::new(|| {
        machine_with_apps(&["clerk", "caller"].map(|it| format!("tests/programs/services/{it}")))
    });
    MACHINE.clone()
}

fn sweeps(works: &[&str]) -> Result {
    for work in works {
        let mut pome = machine().count_instructions().boot()?;
        pome.start(&format!("clerk sweep {work}"))?;
        drills::await_sweep(&mut pome, |_| Ok(()))?;
        assert_eq!(pome.wait_for_prompt()?, "");
    }
    Ok(())
}

#[test]
fn a_kill_at_any_instruction_counts_a_request_once() -> Result {
    sweeps(&["request"])
}

#[test]
fn a_kill_at_any_instruction_of_a_chain_counts_each_call_once() -> Result {
    sweeps(&["middle", "back", "both"])
}

#[test]
fn a_kill_at_any_instruction_tells_of_an_end_once() -> Result {
    sweeps(&["end", "tip"])
}

#[test]
fn a_kill_at_any_instruction_loses_no_wake() -> Result {
    sweeps(&["wake", "blocked", "passed-on"])
}

#[track_caller]
fn wait_for_sleeper(pome: &mut Machine, role: &str) -> Result {
    pome.wait_until("a client to wait", |pome| {
        Ok(pome
            .run("ps")?
            .contains(&format!("awaits {role}"))
            .then_some(()))
    })
}

#[test]
fn a_service_is_a_driver_like_any_other() -> Result {
    let mut pome = machine().boot()?;
    assert_eq!(pome.run("clerk add 5")?, "5");
    pome.run("clerk take 8 &")?;
    wait_for_sleeper(&mut pome, "ledger")?;
    strike(&mut pome, "kill", "ledger")?;
    strike(&mut pome, "hang", "ledger")?;
    drills::swap(&mut pome, "ledger", "ledger")?;
    let restarts = status(&mut pome, "sound")?.number("restarts");
    assert_eq!(pome.run("chaos 20 ledger")?, "chaos faults=20 recovered=20");
    assert_eq!(status(&mut pome, "sound")?.number("restarts"), restarts);
    assert_eq!(status(&mut pome, "teller")?.number("restarts"), 0);
    assert!(
        pome.run("chaos 1 legder")?
            .starts_with("error: 'legder' is no role")
    );
    pome.start("clerk add 4")?;
    pome.wait_for("took; left=1")?;
    pome.run("")?;

    assert!(
        pome.run("rights teller")?
            .contains("serves   teller\ncalls    system, serial, ledger")
    );
    assert_eq!(pome.run("reset ledger")?, "");
    assert_eq!(pome.run("clerk add 0")?, "0");
    Ok(())
}

#[test]
fn a_request_that_has_called_others_is_finished_though_its_client_dies_too() -> Result {
    let mut pome = machine().boot()?;
    pome.run("clerk exchange 100 &")?;
    wait_for_sleeper(&mut pome, "ledger")?;
    pome.run("kill clerk")?;
    pome.run("kill teller")?;
    assert_eq!(pome.run("clerk add 99")?, "100");
    // Two for the exchange, one for its client's end, and this one.
    assert_eq!(pome.run("clerk pay 1")?, "[4, 3, 3]");
    Ok(())
}

#[test]
fn one_wake_reaches_a_blocked_server_and_the_clients_that_it_told_to_wait() -> Result {
    let mut pome = machine().boot()?;
    pome.run("clerk withdraw 0 &")?;
    wait_for_sleeper(&mut pome, "teller")?;
    pome.run("clerk withdraw 1 &")?;
    wait_for_sleeper(&mut pome, "ledger")?;
    pome.start("clerk add 2")?;
    pome.wait_for("withdrew")?;
    pome.wait_for("withdrew").map(drop)
}

#[test]
fn a_buffer_outlasts_its_server_and_goes_with_its_client() -> Result {
    let mut pome = machine().boot()?;
    let mut free = Vec::new();
    for _ in 0..3 {
        assert_eq!(pome.run("clerk buffer")?, "before=0 after=196608 mark=238");
        // The ledger has dealt with that end by the time that it answers.
        pome.run("clerk ends")?;
        pome.run("sleep 1")?;
        free.push(Fields::of(free_memory(&mut pome)?).number("free_pages"));
    }
    assert_eq!(free, [free[0]; 3]);
    assert_eq!(pome.run("clerk ends")?, "[6, 9]");
    Ok(())
}

#[test]
fn a_request_that_kills_its_server_fails_and_counts_for_nothing() -> Result {
    let mut pome = machine().boot()?;
    for (how, error) in [
        (0, "the driver dies of this request"),
        (1, "the driver dies of this request"),
        (2, "the server's answer is not in its protocol"),
    ] {
        assert_eq!(
            pome.run(&format!("clerk misbehave {how}"))?,
            format!("error: ledger: {error}")
        );
    }
    // However often it dies, its state is kept.
    pome.run("clerk add 7")?;
    for _ in 0..3 {
        pome.run("clerk misbehave 0")?;
    }
    assert_eq!(pome.run("clerk take 7")?, "took; left=0");
    assert_eq!(pome.run("clerk pay 0")?, "error: there is nothing to pay");
    assert!(pome.run("clerk pay 1024")?.starts_with("[1025, "));
    assert!(
        pome.run("clerk pay 1025")?
            .contains("1,024 calls for one request")
    );
    Ok(())
}

#[test]
fn a_raised_watchdog_allows_long_work_and_waiting_is_no_hang() -> Result {
    let mut pome = drills::slow_and_exact(machine()).boot()?;
    assert_eq!(pome.run("clerk work 500")?, "");
    pome.run("clerk withdraw 1 &")?;
    pome.wait_for("withdrew")?;
    pome.run("clerk take 1")?;
    pome.run("clerk withdraw 1 &")?;
    wait_for_sleeper(&mut pome, "ledger")?;
    pome.run("sleep 3000")?;
    pome.run("clerk add 1")?;
    assert_eq!(status(&mut pome, "teller")?.number("restarts"), 0);
    assert!(
        pome.run("clerk work 700")?
            .contains("the driver dies of this request")
    );
    Ok(())
}

#[test]
fn each_mistake_of_a_c_client_has_its_error() -> Result {
    let mut pome = machine().boot()?;
    assert_eq!(pome.run("caller")?, "ok");
    assert!(
        pome.run("caller serve")?
            .contains("this program serves no role")
    );
    Ok(())
}

#[test]
fn the_trace_has_the_names_that_a_service_declares() -> Result {
    let mut pome = machine().boot()?;
    pome.run("trace on")?;
    pome.run("clerk pay 0")?;
    pome.run("caller")?;
    let dump = pome.run("trace dump")?;
    for event in [
        "clerk -> teller.pay",
        "clerk <- teller.pay failed: Nothing",
        "teller -> ledger.add",
        "caller <- ledger.take failed: NotYet",
        "caller <- ledger.misbehave with label 65535",
    ] {
        assert!(dump.contains(event), "no {event:?} in\n{dump}");
    }
    Ok(())
}
