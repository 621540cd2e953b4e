//! Drivers that go on, wrongly, and what a reset brings back. `campaigns` damages them at random.

use std::time::Instant;

use pome_tests::{Fields, Key, Machine, Result, boot, machine, machine_with_saboteurs};

use crate::drills::{self, ROLES, status, swap};

fn uptime(pome: &mut Machine) -> Result<u64> {
    Ok(Fields::of(pome.run("uptime")?).number("uptime_ms"))
}

#[test]
fn a_wrong_clock_is_found_and_named_and_leaves_no_jump() -> Result {
    let power_on = Instant::now();
    let mut pome = machine_with_saboteurs().boot()?;
    for (driver, side) in [("racer", "ahead of"), ("laggard", "behind")] {
        let before = uptime(&mut pome)?;
        // It may be found as it starts, and the swap undone.
        pome.run(&format!("swap clock {driver}"))?;
        pome.wait_until("the default to be back", |pome| {
            assert_eq!(pome.run("sleep 100")?, "");
            Ok((status(pome, "clock")?["driver"] == *"timer").then_some(()))
        })?;
        let report = pome.wait_for_log(&format!("{driver} gave up: its clock is"))?;
        assert!(
            report.text.contains(&format!("ms {side} the kernel's")),
            "{report:?}"
        );
        let after = uptime(&mut pome)?;
        assert!(after >= before + 100 && u128::from(after) < power_on.elapsed().as_millis() + 100);
    }
    Ok(())
}

#[test]
fn sleepers_wake_though_the_clock_never_interrupts() -> Result {
    let mut pome = machine_with_saboteurs().boot()?;
    swap(&mut pome, "clock", "mute-clock")?;
    for _ in 0..3 {
        assert_eq!(pome.run("sleep 50")?, "");
    }
    assert_eq!(
        pome.wait_for_log("the clock does not interrupt")?.task,
        "mute-clock"
    );
    Ok(())
}

#[test]
fn an_app_outlasts_a_driver_that_refuses_it_or_hogs_the_cpu() -> Result {
    let mut pome = machine_with_saboteurs().record_sound().boot()?;
    swap(&mut pome, "sound", "refuser")?;
    pome.run("drill tune &")?;
    pome.wait_for_log("the sound driver refuses a valid request")?;
    assert_eq!(pome.run("reset sound")?, "");
    drills::wait_for_the_tune(&mut pome)?;
    pome.press(Key::Escape)?;
    drills::wait_for_end(&mut pome, "drill")?;

    swap(&mut pome, "sound", "hog")?;
    pome.send("keys &\r")?;
    pome.wait_for_log("hog hangs: it answers, but leaves the shells no time to run")?;
    pome.wait_for_log("keys: ready").map(drop)
}

#[test]
fn the_picture_the_music_and_a_sleep_come_back_after_a_reset() -> Result {
    let mut pome = machine().record_sound().boot()?;
    pome.run("drill pictures &")?;
    drills::wait_for_drill_picture(&mut pome, 0)?;
    for role in ROLES {
        // The old driver's picture must not pass for the new one's.
        swap(&mut pome, "display", "vbe")?;
        assert_eq!(pome.run(&format!("reset {role}"))?, "");
        let size = drills::wait_for_drill_picture(&mut pome, 0)?.size();
        assert_eq!(size == (640, 400), role == "display");
    }
    pome.press(Key::Spacebar)?;
    drills::wait_for_drill_picture(&mut pome, 1)?;
    pome.run("reset display")?;
    pome.press(Key::Spacebar)?;
    drills::wait_for_drill_picture(&mut pome, 2)?;
    pome.run("kill drill")?;

    pome.run("drill tune &")?;
    drills::wait_for_the_tune(&mut pome)?;
    pome.run("reset sound")?;
    for _ in 0..2 {
        drills::wait_for_the_tune(&mut pome)?;
    }
    pome.run("kill drill")?;

    let before = uptime(&mut pome)?;
    pome.run("sleep 400 &")?;
    pome.run("reset clock")?;
    drills::wait_for_end(&mut pome, "sleep")?;
    assert!(uptime(&mut pome)? >= before + 400);
    Ok(())
}

#[test]
fn a_stream_and_a_captured_pointer_go_on_after_a_reset() -> Result {
    let mut pome = machine().sb16().record_sound().boot()?;
    swap(&mut pome, "sound", "sb16")?;
    pome.type_text("drill glide\n")?;
    pome.wait_until("the stream", |pome| {
        Ok(pome.frames()?.into_iter().find(|&frame| frame != [0, 0]))
    })?;
    pome.run("reset sound")?;
    drills::wait_for_end(&mut pome, "drill")?;
    assert!(!pome.screen_text()?.contains("error"));

    pome.run("drill motion &")?;
    pome.wait_for_log("drill: ready")?;
    pome.move_pointer(30, 0)?;
    pome.wait_for("motion right=30 down=0")?;
    pome.send("reset keyboard\r")?;
    pome.wait_for_prompt()?;
    pome.move_pointer(0, 7)?;
    pome.wait_for("motion right=30 down=7").map(drop)
}

#[test]
fn of_two_that_swap_drivers_the_last_to_end_puts_them_back() -> Result {
    let mut pome = boot()?;
    let mut pids = Vec::new();
    for _ in 0..2 {
        pome.run("drill restore display &")?;
        pome.wait_for_log("drill: ready")?;
        let tasks = pome.run("ps")?;
        let newest = tasks.lines().rfind(|task| task.contains(" drill "));
        pids.extend(newest.and_then(|task| task.split(' ').next().map(String::from)));
    }
    assert!(pids.len() == 2 && pids[0] != pids[1], "{pids:?}");
    for (pid, driver) in pids.iter().zip(["vbe", "vga"]) {
        swap(&mut pome, "display", "vbe")?;
        pome.run(&format!("kill {pid}"))?;
        assert_eq!(&status(&mut pome, "display")?["driver"], driver);
    }
    Ok(())
}

#[test]
fn chaos_puts_the_drivers_back_when_it_is_interrupted() -> Result {
    let mut pome = boot()?;
    pome.type_text("chaos 9999 display\n")?;
    pome.wait_for_log("swapping display to vbe")?;
    pome.chord(Key::LControl, Key::C)?;
    drills::wait_for_end(&mut pome, "chaos")?;
    assert_eq!(&status(&mut pome, "display")?["driver"], "vga");
    Ok(())
}
