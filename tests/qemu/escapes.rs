//! Two faults of QEMU's CPU give a task nothing. docs/isolation.md describes them, and
//! `tests/programs/rogue/src/escapes.rs` has the attempts.

use std::fs;

use anyhow::Result;
use pome_abi::Access;
use pome_abi::image::{Image, MAGIC};
use pome_tests::{Fields, Machine, Options, free_memory, machine, machine_with_apps};
use zerocopy::IntoBytes;

/// What plain `qemu-system-x86_64` has. It lacks SMAP, which would stop some attempts by chance.
const PLAIN_CPU: &str = "qemu64";
/// Where the kernel sees physical address 0.
const WINDOW: u64 = 0xFFFF_8000_0000_0000;
/// Sixteen bytes of RAM that nothing uses.
const TARGET: u64 = 0x600;

/// The report of an attempt that must end the task, less the pid and the instruction's address.
fn cause_of_death(pome: &mut Machine, attempt: &str) -> Result<String> {
    let report = pome.run(&format!("rogue escape {attempt}"))?;
    assert!(report.starts_with("error: rogue (pid "), "{report}");
    let (_, rest) = report.split_once(") ").unwrap();
    let (cause, _) = rest.split_once(" (instruction at ").expect(&report);
    Ok(cause.into())
}

fn target(pome: &mut Machine) -> Result<String> {
    Ok(pome.monitor(&format!("xp /2gx {TARGET:#x}"))?)
}

#[test]
fn a_far_call_cannot_write_to_the_kernel() -> Result<()> {
    let mut pome = machine().cpu(PLAIN_CPU).boot()?;
    let before = target(&mut pome)?;
    cause_of_death(&mut pome, &format!("far-call:{:x}", WINDOW + TARGET + 16))?;
    assert_eq!(target(&mut pome)?, before);
    Ok(())
}

#[test]
fn a_far_return_tells_nothing_of_the_kernel() -> Result<()> {
    let mut pome = machine().cpu(PLAIN_CPU).boot()?;
    for instruction in ["far-return", "iret"] {
        // Zeros, and the BIOS's table of interrupt vectors.
        let causes = [WINDOW + TARGET, WINDOW].map(|stack| {
            let cause = cause_of_death(&mut pome, &format!("{instruction}:{stack:x}")).unwrap();
            cause.replace(&format!("{stack:#x}"), "rsp")
        });
        assert_eq!(causes[0], causes[1]);
    }
    Ok(())
}

#[test]
fn single_stepping_a_server_lets_no_far_call_through() -> Result<()> {
    let machine = machine_with_apps(&["tests/programs/stepped"]);
    let mut pome = machine.cpu(PLAIN_CPU).boot()?;
    let before = target(&mut pome)?;
    for (side, end) in [("server", "the server has tried"), ("client", "step (pid ")] {
        pome.run(&format!("step {side} &"))?;
        pome.wait_until(end, |pome| {
            pome.run("chaos 1 stepped")?;
            let output = String::from_utf8_lossy(pome.serial_bytes());
            Ok(output.contains(end).then_some(()))
        })?;
        assert_eq!(target(&mut pome)?, before, "the {side} got through");
    }
    Ok(())
}

#[test]
fn virtual_8086_mode_ends_the_task_whatever_ring_its_segment_names() -> Result<()> {
    let mut pome = machine().cpu(PLAIN_CPU).boot()?;
    let free = free_memory(&mut pome)?;
    for segment in [0, 0x8, 0x23, 0xFFFC] {
        cause_of_death(&mut pome, &format!("virtual-8086:{segment:x}"))?;
    }
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

/// The test image, with the code of `rogue` moved to `address`.
fn with_code_at(address: u64) -> Result<Vec<u8>> {
    let mut file = fs::read(machine().image())?;
    let mut starts = (0..file.len()).step_by(4096);
    let start = starts.find(|&at| file[at..].starts_with(&MAGIC)).unwrap();
    let image = Image::parse(&file[start..]).unwrap();
    let mut programs = image.programs.iter();
    let rogue = programs.find(|it| it.name.as_str() == "rogue").unwrap();
    let offset = rogue.as_bytes().as_ptr().addr() - file.as_ptr().addr();

    let mut moved = *rogue;
    let mut segments = moved.segments.iter_mut();
    let code = segments.find(|it| it.access() == Access::Execute).unwrap();
    moved.entry = moved.entry - code.address + address;
    code.address = address;
    moved.write_to_prefix(&mut file[offset..]).unwrap();
    Ok(file)
}

#[test]
fn no_code_can_lie_where_virtual_8086_mode_reaches() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    for (address, is_refused) in [(0x10_F000, true), (0x11_0000, false)] {
        fs::write(&file, with_code_at(address)?)?;
        let report = Options::new(file.path()).boot()?.run("rogue nothing")?;
        assert_eq!(report.contains("cannot start"), is_refused, "{report}");
    }
    Ok(())
}

#[test]
fn the_resume_stub_is_private_and_bears_interrupts() -> Result<()> {
    let mut pome = machine().count_instructions().boot()?;
    let free = free_memory(&mut pome)?;
    assert_eq!(pome.run("rogue escape interrupt-stub")?, "ok");
    assert_eq!(pome.run("rogue escape read-stub")?, "ok\nok");
    for attempt in ["write-stub", "unmap-stub"] {
        let cause = cause_of_death(&mut pome, attempt)?;
        assert!(cause.contains(" 0x7f0000ff8000"), "{attempt}: {cause}");
    }
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

#[test]
fn an_nmi_leaves_a_running_task_as_it_was() -> Result<()> {
    let mut pome = machine().cpu(PLAIN_CPU).boot()?;
    pome.start("rogue escape count")?;
    pome.wait_for_log("rogue: counting")?;
    // Each round shows that the task has counted on since the last NMI.
    let mut last = 0;
    for _ in 0..3 {
        last = pome.wait_until("the task to count on", |pome| {
            pome.monitor("stop")?;
            let registers = Fields::of(pome.monitor("info registers")?);
            let count = u64::from_str_radix(&registers["RCX"], 16).unwrap_or(0);
            let is_counting = &registers["CPL"] == "3" && registers["R12"].starts_with("c1");
            let has_advanced = is_counting && (last + 5_000_000..1 << 40).contains(&count);
            if has_advanced {
                pome.monitor("nmi")?;
            }
            pome.monitor("cont")?;
            Ok(has_advanced.then_some(count))
        })?;
    }
    pome.send("\x03")?;
    let output = pome.wait_for_prompt()?;
    assert!(!output.contains("error"), "{output}");
    Ok(())
}
