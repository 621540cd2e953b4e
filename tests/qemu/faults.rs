//! A fault ends its task alone, with a report that says why.

use pome_tests::{Result, VideoMode, boot, free_memory, machine};

const PRIVILEGED: &str = "ran a privileged instruction";
const NOT_CANONICAL: &str = "used a wild pointer: one that is not canonical";

#[rustfmt::skip]
const REPORTS: &[(&str, &str)] = &[
    ("null", "used a null pointer: it read 0x0 "),
    ("null-call", "used a null pointer: it jumped to 0x0 "),
    ("wild", "used a wild pointer: it wrote to 0x123456789000, where nothing is mapped"),
    ("kernel", "read the kernel's memory at 0xffffffff80100000"),
    ("physical", "wrote to the kernel's memory at 0xffff8000000b8000"),
    ("device", "used a wild pointer: it wrote to 0x7f01000b8000"),
    ("non-canonical", NOT_CANONICAL),
    ("non-canonical-call", NOT_CANONICAL),
    ("write-code", "wrote to its own code at 0x"),
    ("write-constant", "wrote to a constant at 0x"),
    ("run-constant", "tried to run data at 0x"),
    ("run-stack", "tried to run data at 0x7f00"),
    ("run-mapped", "tried to run data at 0x100000000"),
    ("stack", "overflowed its stack of 64 KiB at 0x"),
    ("no-stack", "used a null pointer: it wrote to 0x8 "),
    ("cli", PRIVILEGED),
    ("hlt", PRIVILEGED),
    ("cr3", PRIVILEGED),
    ("msr", PRIVILEGED),
    ("int", PRIVILEGED),
    ("sysret", PRIVILEGED),
    ("segment", "loaded a bad segment selector"),
    ("local-segment", "loaded a bad segment selector"),
    ("invalid", "ran an invalid instruction"),
    ("port", "touched port 0x60, which belongs to kbd"),
    ("wide-port", "touched port 0x3c4, which belongs to vga"),
    ("kernel-port", "touched port 0x21, which belongs to the kernel"),
    ("last-port", "touched port 0xffff, which belongs to no driver"),
    ("divide", "divided by zero"),
    ("float", "raised a floating-point exception"),
    ("trap-flag", "set the trap flag"),
    ("trap-flag-call", "set the trap flag"),
    ("panic", "panicked: on purpose (at tests/programs/rogue/src/faults.rs:"),
];

fn each_fault_is_reported(cpu: &str, has_guards: bool) -> Result {
    let mut pome = machine().cpu(cpu).boot()?;
    let before = (free_memory(&mut pome)?, pome.run("drivers")?);
    for (fault, cause) in REPORTS {
        let report = pome.run(&format!("rogue fault {fault}"))?;
        let names_all = report.starts_with("error: rogue (pid ")
            && report.contains(&format!(") {cause}"))
            && (*fault == "panic" || report.contains("(instruction at 0x"));
        assert!(names_all, "{fault}: {report}");
    }
    assert_eq!((pome.run("free")?, pome.run("drivers")?), before);

    assert_eq!(
        pome.run("rogue fault sgdt")?.contains(PRIVILEGED),
        has_guards
    );
    const UMIP_SMEP_SMAP: u64 = 1 << 11 | 1 << 20 | 1 << 21;
    let registers = pome_tests::Fields::of(pome.monitor("info registers")?);
    let cr4 = u64::from_str_radix(&registers["CR4"], 16).unwrap();
    assert_eq!(cr4 & UMIP_SMEP_SMAP, UMIP_SMEP_SMAP * u64::from(has_guards));
    Ok(())
}

#[test]
fn each_fault_is_reported_with_smep_smap_and_umip() -> Result {
    each_fault_is_reported("qemu64,+smep,+smap,+umip", true)
}

#[test]
fn each_fault_is_reported_without_them() -> Result {
    each_fault_is_reported("qemu64", false)
}

#[test]
fn a_report_can_be_read_whatever_the_app_did_to_the_screen() -> Result {
    let mut pome = boot()?;
    pome.type_text("rogue --screen fault port\n")?;
    pome.wait_for_screen_text(") touched port 0x60, which belongs to kbd")?;
    assert_eq!(pome.video_mode()?, VideoMode::Text);
    pome.wait_for_log("touched port 0x60")?;

    pome.type_text("rogue --screen fault panic-mid-line\n")?;
    pome.wait_for_screen_text("half a line\nerror: rogue (pid ")?;

    let report = pome.run("rogue --screen fault panic-mid-line")?;
    assert!(report.starts_with("half a line"), "{report}");
    let bytes = String::from_utf8_lossy(pome.serial_bytes()).into_owned();
    assert!(bytes.contains("\r\nerror: rogue (pid "), "{bytes}");
    pome.wait_for_mode(VideoMode::Text)
}
