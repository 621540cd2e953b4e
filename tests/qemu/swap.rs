//! Changing drivers. That each driver boots by `--swap`, and takes over and hands over a picture,
//! a tune, the keys or the time, is checked in `conformance`.

use pome_tests::{
    Key, Machine, Result, boot, free_memory, machine, machine_with_saboteurs, machine_with_swaps,
};

use crate::drills::{self, ROLES, status, swap};

/// Expects a swap to fail with `reason`, and the role to keep its driver.
#[track_caller]
fn rolls_back(pome: &mut Machine, role: &str, driver: &str, reason: &str) -> Result {
    let kept = status(pome, role)?["driver"].to_owned();
    let error = pome.run(&format!("swap {role} {driver}"))?;
    assert!(
        error.starts_with(&format!("error: {driver} {reason}"))
            && error.ends_with(&format!("; {role} goes back to {kept}")),
        "{error}"
    );
    assert_eq!(status(pome, role)?["driver"], kept);
    Ok(())
}

#[test]
fn a_game_plays_on_through_a_swap_of_every_role() -> Result {
    let mut pome = machine().memory_mib(32).sb16().boot()?;
    pome.run("snake --play --auto --seed 1 &")?;
    pome.wait_for_log("snake: start")?;
    swap(&mut pome, "display", "vbe")?;
    swap(&mut pome, "sound", "sb16")?;
    swap(&mut pome, "clock", "rtc-timer")?;
    swap(&mut pome, "keyboard", "kbd-poll")?;
    let is_game = |it: &pome_tests::Picture| it.size() == (960, 600) && it.colors().len() > 10;
    let first = pome.wait_for_screen("the game, enlarged", is_game)?;
    pome.wait_for_screen("it to move", |it| *it != first)?;
    pome.type_keys(&[Key::Escape, Key::Q])?;
    assert_eq!(&pome.wait_for_log("snake: end")?.fields()["result"], "quit");
    Ok(())
}

#[test]
fn a_driver_that_never_becomes_ready_is_rolled_back() -> Result {
    let mut pome = machine_with_saboteurs().record_sound().boot()?;
    pome.run("drill tune &")?;
    rolls_back(&mut pome, "sound", "stillborn", "panicked: on purpose")?;
    rolls_back(&mut pome, "sound", "dawdler", "did not become ready")?;
    rolls_back(&mut pome, "sound", "spinner", "did not become ready")?;
    drills::wait_for_the_tune(&mut pome)
}

#[test]
fn a_driver_without_its_hardware_is_rolled_back() -> Result {
    let machine = machine().machine_option("hpet=off");
    let mut pome = machine.arguments(["-vga", "cirrus"]).boot()?;
    let lacks = |what| format!("gave up: this machine has no {what}");
    rolls_back(&mut pome, "sound", "sb16", &lacks("Sound Blaster 16"))?;
    rolls_back(&mut pome, "display", "vbe", &lacks("Bochs VBE display"))?;
    rolls_back(&mut pome, "clock", "timer", &lacks("HPET"))?;
    pome.type_text("sleep 10\necho awake\n")?;
    drills::wait_for_console(&mut pome, "\nawake\n").map(drop)
}

#[test]
fn at_boot_a_driver_without_its_hardware_gives_way() -> Result {
    let machine = machine_with_swaps(&["sound=sb16"]);
    let mut pome = machine.machine_option("hpet=off").boot()?;
    pome.wait_for_log("sb16 gave up: this machine has no Sound Blaster 16; trying pcspk")?;
    assert_eq!(&status(&mut pome, "sound")?["driver"], "pcspk");
    assert_eq!(&status(&mut pome, "clock")?["driver"], "rtc-timer");
    assert_eq!(pome.run("beep 440 10")?, "");
    Ok(())
}

#[test]
fn a_role_with_no_hardware_at_all_is_left_empty() -> Result {
    let mut pome = machine().arguments(["-vga", "none"]).boot()?;
    pome.wait_for_log("the display role is left empty")?;
    assert_eq!(&status(&mut pome, "display")?["driver"], "none");
    assert_eq!(pome.run("beep 440 10")?, "");
    Ok(())
}

#[test]
fn the_outgoing_driver_leaves_nothing_to_its_successor() -> Result {
    let mut pome = machine_with_saboteurs().sb16().boot()?;
    let masked_irqs = |pome: &mut Machine| {
        let pics = pome.monitor("info pic")?;
        let first = pics.lines().find(|line| line.starts_with("pic0"));
        let mask = &pome_tests::Fields::of(first.expect(&pics))["imr"];
        Result::<u8>::Ok(u8::from_str_radix(mask, 16).expect(mask))
    };
    let (free, mask) = (free_memory(&mut pome)?, masked_irqs(&mut pome)?);
    swap(&mut pome, "sound", "sb16")?;
    assert_eq!(masked_irqs(&mut pome)?, mask & !(1 << 5));
    assert!(!drills::is_running(&mut pome, "pcspk")?);

    rolls_back(&mut pome, "sound", "port-thief", "touched port 0x22c")?;
    let too_wide = "touched port 0x62, which belongs to no driver, by an access of 2 bytes at 0x61";
    rolls_back(&mut pome, "sound", "wide-thief", too_wide)?;
    rolls_back(&mut pome, "sound", "memory-thief", "used a wild pointer")?;
    swap(&mut pome, "sound", "pcspk")?;
    assert_eq!(masked_irqs(&mut pome)?, mask);
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

#[test]
fn a_swap_that_makes_no_sense_changes_nothing() -> Result {
    let mut pome = boot()?;
    let before = pome.run("drivers")?;
    for driver in ["vga", "snake", "nothing"] {
        let error = pome.run(&format!("swap sound {driver}"))?;
        let expected = format!("error: '{driver}' is no sound driver; there are: pcspk, sb16");
        assert!(error.starts_with(&expected), "{error}");
    }
    let roles = ROLES.join(", ") + ", disk, files, monitor, pipes";
    assert!(pome.run("swap smell sb16")?.ends_with(&roles));
    let names = |table: String| {
        Vec::from_iter(
            table
                .split(' ')
                .filter(|it| it.starts_with("pid"))
                .map(String::from),
        )
    };
    assert_eq!(names(pome.run("drivers")?), names(before));
    Ok(())
}
