//! Pushing programs into a running machine.
//!
//! Nothing is compiled for this. A new or faulty program is one of the test image's, with a changed
//! entry in the table.

use std::time::Duration;

use pome_abi::image::{DeviceMemory, Header, Name, PortRange, Program};
use pome_abi::{Priority, Role};
use pome_tests::push::{Link, Port};
use pome_tests::{
    Fields, Key, Machine, Result, VideoMode, boot, free_memory, machine, program_image,
};
use pome_upload::{FrameId, frame};
use zerocopy::{FromBytes, FromZeros, IntoBytes};

const TIMEOUT: Duration = Duration::from_secs(120);

fn boot_with_com2() -> Result<(Machine, Link, Port)> {
    let port = Port::reserve()?;
    let pome = machine()
        .memory_mib(32)
        .arguments(port.arguments())
        .boot()?;
    Ok((pome, Link::open(&port.address, TIMEOUT)?, port))
}

/// The code of `program`, under another name and with any other changes.
fn variant(program: &str, name: &str, change: impl FnOnce(&mut Program)) -> Vec<u8> {
    let mut image = program_image(program);
    let entry = &mut image[size_of::<Header>()..][..size_of::<Program>()];
    let mut record = Program::read_from_bytes(entry).unwrap();
    record.name = Name::new(name).unwrap();
    change(&mut record);
    entry.copy_from_slice(record.as_bytes());
    image
}

/// The line of `drivers` for the sound role.
fn sound_role(pome: &mut Machine) -> Result<String> {
    let drivers = pome.run("drivers")?;
    let line = drivers.lines().find(|line| line.starts_with("sound"));
    Ok(line
        .unwrap()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" "))
}

fn free_pages(pome: &mut Machine) -> Result<u64> {
    Ok(Fields::of(free_memory(pome)?).number("free_pages"))
}

#[test]
fn a_new_driver_takes_over_under_a_game() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    pome.run("snake --play --auto &")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    let verdict = link.push(&variant("pcspk", "pushed-driver", |_| {}))?;
    assert_eq!(verdict.unwrap(), "pushed-driver is the sound driver");
    assert!(sound_role(&mut pome)?.starts_with("sound pushed-driver"));

    // It is a driver like any other from here on.
    assert!(pome.run("swap sound pcspk")?.contains(" swapped for "));
    assert!(
        pome.run("swap sound pushed-driver")?
            .contains(" swapped for ")
    );
    pome.type_keys(&[Key::Escape, Key::Q])?;
    assert_eq!(&pome.wait_for_log("snake: end")?.fields()["result"], "quit");
    Ok(())
}

#[test]
fn the_driver_of_every_role_can_be_pushed() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    pome.type_text("echo bef")?;
    for driver in ["serial", "timer", "vga", "kbd", "pcspk"] {
        link.push(&program_image(driver))?.unwrap();
    }
    pome.type_text("ore and after\n")?;
    pome.wait_for_screen_text("\nbefore and after")?;
    assert_eq!(pome.run("beep 440 10")?, "");
    Ok(())
}

#[test]
fn a_running_app_keeps_its_code_and_the_next_start_gets_the_new() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    let verdict = link.push(&variant("keys", "pushed-app", |_| {}))?;
    assert_eq!(verdict.unwrap(), "pushed-app is ready for its next start");
    assert!(pome.run("ls")?.contains("pushed-app"));
    pome.start("pushed-app")?;
    pome.wait_for_log("keys: ready")?;
    pome.press(Key::A)?;
    pome.wait_for("down A")?;

    // The second would land on the running copy's pages, if the first had freed them.
    for _ in 0..2 {
        link.push(&variant("sleep", "pushed-app", |_| {}))?.unwrap();
    }
    pome.press(Key::B)?;
    pome.wait_for("down B")?;
    pome.press(Key::Escape)?;
    pome.wait_for_prompt()?;
    assert!(pome.run("pushed-app")?.contains("usage: sleep MS"));
    Ok(())
}

#[test]
fn a_driver_that_does_not_start_is_rolled_back_and_forgotten() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    for name in ["pcspk", "pushed-driver"] {
        let without_ports = variant("pcspk", name, |it| it.ports.zero());
        let reason = link.push(&without_ports)?.unwrap_err();
        assert!(reason.contains("0x61"), "{reason}");
        assert!(reason.ends_with("sound goes back to pcspk"), "{reason}");
    }
    assert!(!pome.run("ls")?.contains("pushed-driver"));
    assert!(pome.run("swap sound pcspk")?.contains(" swapped for "));
    Ok(())
}

#[test]
fn a_pushed_default_that_keeps_dying_gives_way_to_the_original() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    // Enough to be silent, and so to become ready, but not to play.
    let dies_of_notes = variant("pcspk", "pcspk", |it| it.ports[..2].zero());
    link.push(&dies_of_notes)?.unwrap();
    pome.run("snake --play --auto &")?;
    pome.wait_for_log("replacing it with pcspk")?;
    pome.run("kill snake")?;
    pome.run("beep 440 10")?;
    let recovered = sound_role(&mut pome)?;
    assert_eq!(pome.run("beep 440 10")?, "");
    assert_eq!(sound_role(&mut pome)?, recovered);
    Ok(())
}

#[test]
fn a_broken_upload_changes_nothing_and_the_next_one_works() -> Result {
    let (mut pome, mut link, port) = boot_with_com2()?;
    let image = variant("pcspk", "pushed-driver", |_| {});
    let before = sound_role(&mut pome)?;

    let garbled = link.push_with(&image, |wire| _ = wire.splice(4000..4004, *b"oops"))?;
    assert!(garbled.unwrap_err().starts_with("the upload"));
    let shortened = link.push_with(&image, |wire| _ = wire.drain(4000..wire.len() - 1))?;
    assert!(shortened.unwrap_err().contains("incomplete"));
    assert!(
        link.push(b"hello")?
            .unwrap_err()
            .contains("not a Pome image")
    );
    assert!(
        link.push(&image[..4096])?
            .unwrap_err()
            .contains("cut short")
    );

    let wire = frame(FrameId(1), &image);
    link.send(&wire[..wire.len() - 1])?;
    drop(link);
    let mut link = Link::open(&port.address, TIMEOUT)?;
    assert_eq!(sound_role(&mut pome)?, before);

    link.send(&wire[..5000])?;
    assert!(pome.run("kill courier")?.contains(" killed, back in "));
    drop(link);
    Link::open(&port.address, TIMEOUT)?.push(&image)?.unwrap();
    assert!(sound_role(&mut pome)?.starts_with("sound pushed-driver"));
    Ok(())
}

#[test]
fn a_program_that_breaks_a_rule_of_the_system_is_refused() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    let port = |first| PortRange { first, count: 1 };
    let ram = DeviceMemory {
        address: 1 << 20,
        pages: 1,
    };
    let call = |program: &mut Program, role: Role| {
        (program.calls[0].role, program.calls[0].slot) = (role.endpoint(), role as u8);
        program.call_count = 1;
    };
    let driver = |change: &dyn Fn(&mut Program)| variant("pcspk", "refused", change);
    let app = |change: &dyn Fn(&mut Program)| {
        variant("pcspk", "refused", |it| {
            (it.serves, it.priority) = (Program::SERVES_NOTHING, Priority(4));
            it.ports.zero();
            change(it);
        })
    };
    for (image, cause) in [
        (
            driver(&|it| it.ports[3] = port(0x60)),
            "port 0x60, which kbd has",
        ),
        (driver(&|it| it.irqs = 1 << 3), "IRQ 3, which courier has"),
        (
            driver(&|it| it.ports[3] = port(0x21)),
            "the kernel owns port 0x21",
        ),
        (driver(&|it| it.memory[0] = ram), "(RAM)"),
        (
            driver(&|it| it.priority = Priority(4)),
            "which refused serves at priority 4",
        ),
        (driver(&|it| call(it, Role::Display)), "calls display"),
        (driver(&|it| it.priority = Priority::HIGHEST), "only init"),
        (
            driver(&|it| it.serves = Role::System as u8),
            "only a new boot",
        ),
        (driver(&|it| it.entry = 0), "damaged"),
        (app(&|it| it.ports[0] = port(0x80)), "serves no role"),
        (
            app(&|it| it.priority = Priority(10).promoted()),
            "prints to display",
        ),
        (
            driver(&|it| it.version.types ^= 1),
            "another version of the sound protocol",
        ),
        (
            variant("pcspk", "snake", |_| {}),
            "snake serves no role in this machine",
        ),
    ] {
        let reason = link.push(&image)?.unwrap_err();
        assert!(reason.contains(cause), "{cause}: {reason}");
    }
    assert!(!pome.run("ls")?.contains("refused"));
    Ok(())
}

#[test]
fn pushing_again_and_again_leaks_no_memory() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    let (driver, app) = (program_image("pcspk"), program_image("sleep"));
    let broken = variant("pcspk", "pcspk", |it| it.ports.zero());
    let mut free = Vec::new();
    for _ in 0..4 {
        link.push(&driver)?.unwrap();
        link.push(&broken)?.unwrap_err();
        link.push(&app)?.unwrap();
        link.push(&app[..8192])?.unwrap_err();
        assert_eq!(pome.run("sleep 1")?, "");
        free.push(free_pages(&mut pome)?);
    }
    // At first there are page tables to make.
    assert_eq!(free[1..], [free[1]; 3]);
    Ok(())
}

#[test]
fn an_upload_that_is_too_large_is_refused() -> Result {
    let (mut pome, mut link, _port) = boot_with_com2()?;
    let before = free_pages(&mut pome)?;
    let reason = link.push(&vec![0; (16 << 20) + 1])?.unwrap_err();
    assert!(reason.contains("16 MiB at most"), "{reason}");
    assert_eq!(free_pages(&mut pome)?, before);
    Ok(())
}

#[test]
fn an_upload_that_falls_silent_gives_its_memory_back() -> Result {
    let port = Port::reserve()?;
    // Counting skips idle time, and with it the courier's patience.
    let machine = machine().count_instructions().arguments(port.arguments());
    let mut pome = machine.boot()?;
    let mut link = Link::open(&port.address, TIMEOUT)?;
    let before = free_pages(&mut pome)?;
    let outcome = link.push_with(&[0; 1 << 20], |wire| wire.truncate(12))?;
    assert_eq!(outcome.unwrap_err(), "the upload stopped halfway");
    // Two page tables at most stay, for the next upload.
    assert!(free_pages(&mut pome)? >= before - 2);
    Ok(())
}

#[test]
fn without_com2_the_courier_leaves() -> Result {
    let mut pome = boot()?;
    // Long enough for `init` to have started another.
    pome.run("sleep 100")?;
    assert!(!pome.run("ps")?.contains("courier"));
    Ok(())
}
