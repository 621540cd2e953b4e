//! The kernel trusts no argument, and lets nothing pass between tasks but messages.
//! `tests/programs/rogue/src/syscalls.rs` has the cases.

use pome_tests::{Fields, Result, boot, free_memory, machine};

fn the_kernel_holds(cpu: &str) -> Result {
    let mut pome = machine().cpu(cpu).boot()?;
    let free = free_memory(&mut pome)?;
    pome.monitor("nmi")?;
    for check in "capabilities addresses replies registers sse zeros zeros".split(' ') {
        let output = pome.run(&format!("rogue syscalls {check}"))?;
        let is_ok = !output.is_empty() && output.lines().all(|line| line == "ok");
        assert!(is_ok, "{check}: {output}");
    }
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

#[test]
fn the_kernel_holds_with_smep_smap_and_umip() -> Result {
    the_kernel_holds("qemu64,+smep,+smap,+umip")
}

#[test]
fn the_kernel_holds_without_them() -> Result {
    the_kernel_holds("qemu64")
}

#[test]
fn a_short_fuzz_gets_past_the_checks_and_breaks_nothing() -> Result {
    let mut pome = boot()?;
    // The server of the pipes gets its heap when it first has a client wait.
    pome.run("sleep 20 | wc")?;
    let before = (free_memory(&mut pome)?, pome.run("drivers")?);
    let report = pome.run("fuzz 1 40000")?;
    assert!(report.ends_with("\nfuzz calls=40000"), "{report}");
    let tally = Fields::of(&report);
    let kinds = "Call ReplyReceive Receive Signal Wake Wait Now Alarm Map Unmap \
                 spawn claim_focus read_log held scroll load start set_alarm full offer";
    for kind in kinds.split(' ') {
        assert!(!tally[kind].starts_with("0/"), "{kind}: {report}");
    }
    assert_eq!((pome.run("free")?, pome.run("drivers")?), before);

    assert_eq!(pome.run("fuzz 1 0")?, "fuzz calls=0");
    assert_eq!(pome.run("fuzz 1")?, "error: usage: fuzz SEED N [--all]");
    Ok(())
}
