//! Drivers that die, hang or misbehave. That a picture, a tune and the keys outlast a kill and a
//! hang is checked for every driver, in `conformance`.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use pome_tests::{
    Fields, Key, Machine, Options, Result, drivers_of, machine, machine_with_saboteurs,
};

use crate::drills::{self, ROLES, status, swap};

const FRAME_US: u64 = 16_000;
const HANG_US: u64 = 250_000;

/// A machine whose time does not depend on the host: an instruction takes a nanosecond.
fn exact(machine: Options) -> Result<Machine> {
    drills::equipped(machine).count_instructions().boot()
}

/// Runs a sweep, and returns the number of runs.
#[track_caller]
fn sweep(pome: &mut Machine, work: &str, meanwhile: fn(&mut Machine) -> Result) -> Result<u64> {
    pome.start(&format!("drill sweep {work}"))?;
    if work == "keys" {
        pome.wait_for_log("drill: ready")?;
    }
    drills::await_sweep(pome, meanwhile)
}

/// The longest of five repairs, in microseconds.
#[track_caller]
fn repair_time(pome: &mut Machine, mishap: &str, role: &str) -> Result<u64> {
    let output = pome.run(&format!("drill repair {mishap} {role}"))?;
    println!("{mishap} of {}: {output}", &status(pome, role)?["driver"]);
    Ok(Fields::of(output).number("longest_us"))
}

#[test]
fn a_crash_is_repaired_within_a_frame() -> Result {
    let drivers = ROLES.into_iter().flat_map(drivers_of);
    let system = pome_tests::shipped_system();
    let devices = drivers.flat_map(|driver| system.devices_of(&driver));
    let mut pome = exact(machine().devices(devices))?;
    let measure = |pome: &mut Machine, role: &str| {
        drivers_of(role).iter().try_for_each(|driver| {
            swap(pome, role, driver)?;
            assert!((1..FRAME_US).contains(&repair_time(pome, "crash", role)?));
            Result::<()>::Ok(())
        })
    };
    for role in ROLES {
        measure(&mut pome, role)?;
    }
    println!("with a picture:");
    pome.run("drill pictures &")?;
    drills::wait_for_drill_picture(&mut pome, 0)?;
    pome.press(Key::Spacebar)?;
    drills::wait_for_drill_picture(&mut pome, 1)?;
    measure(&mut pome, "display")
}

#[test]
fn a_hang_is_repaired_within_250_ms() -> Result {
    let mut pome = drills::slow_and_exact(machine()).boot()?;
    for role in ROLES {
        assert!((FRAME_US..HANG_US).contains(&repair_time(&mut pome, "hang", role)?));
    }
    Ok(())
}

#[test]
fn sleepers_wake_on_time_across_a_restart() -> Result {
    let mut pome = drills::slow_and_exact(machine()).boot()?;
    for (mishap, limit) in [("crash", FRAME_US), ("hang", HANG_US)] {
        let sleeps = Fields::of(pome.run(&format!("drill sleeps {mishap}"))?);
        assert!(
            sleeps.number("early") == 0 && sleeps.number("latest_us") < limit,
            "{sleeps:?}"
        );
    }
    assert_eq!(status(&mut pome, "clock")?.number("restarts"), 10);
    Ok(())
}

#[test]
fn a_kill_at_any_instruction_writes_to_the_console_once() -> Result {
    let mut pome = exact(machine())?;
    let runs = sweep(&mut pome, "console", |_| Ok(()))?;
    let letters = String::from_iter(('a'..='z').cycle().take(runs as usize));
    pome.wait_until("each letter once", |pome| {
        Ok((pome.screen_text()?.replace('\n', "") == letters).then_some(()))
    })
}

#[test]
fn a_kill_at_any_instruction_loses_and_doubles_no_key() -> Result {
    let mut pome = exact(machine())?;
    sweep(&mut pome, "keys", |pome| {
        pome.type_keys(&[Key::A, Key::ArrowUp, Key::Z])
    })?;
    assert_eq!(pome.wait_for_prompt()?, "");
    Ok(())
}

#[test]
fn a_kill_at_any_instruction_loses_no_alarm_and_no_time() -> Result {
    let mut pome = exact(machine())?;
    sweep(&mut pome, "sleep", |_| Ok(()))?;
    assert_eq!(pome.wait_for_prompt()?, "");
    Ok(())
}

#[test]
fn a_kill_at_any_instruction_starts_a_tone_once() -> Result {
    let mut pome = exact(machine_with_saboteurs())?;
    swap(&mut pome, "sound", "narrator")?;
    let runs = sweep(&mut pome, "tone", |_| Ok(()))?;
    // Each successor finds its run's tone or the one before. Starting a tone twice would bring
    // the one before back, and add a line.
    let lines = pome.log().iter().filter(|line| line.task == "narrator");
    let pitches: Vec<u64> = lines.map(|line| line.text.parse().unwrap()).collect();
    assert_eq!(pitches.len() as u64, 1 + runs);
    for (newest, pitch) in (1000..).zip(pitches) {
        assert!(
            (newest - 1..=newest).contains(&pitch),
            "{pitch} for {newest}"
        );
    }
    Ok(())
}

#[test]
fn a_kill_at_any_instruction_of_the_serial_server_repeats_one_byte_at_most() -> Result {
    let mut pome = exact(machine())?;
    let runs = sweep(&mut pome, "serial", |_| Ok(()))?;
    let output = pome.wait_for_prompt()?;
    let lines: Vec<_> = output.split_whitespace().collect();
    assert_eq!(lines.len() as u64, runs);
    for (run, line) in (1..).zip(lines) {
        let digits = Vec::from_iter(format!("{run:04}").chars().map(String::from));
        let expected = format!("<{}>", digits.join("."));
        let mut bytes = line.as_bytes().to_vec();
        bytes.dedup();
        assert!(
            bytes == expected.as_bytes() && line.len() <= bytes.len() + 1,
            "{run}: {line}"
        );
    }
    Ok(())
}

#[test]
fn a_frame_is_whole_wherever_its_driver_is_killed() -> Result {
    let mut pome = exact(machine())?;
    pome.run("drill pictures &")?;
    drills::wait_for_drill_picture(&mut pome, 0)?;
    for n in 1..=14 {
        pome.press(Key::K)?;
        pome.wait_for_log("vga was made to crash")?;
        drills::wait_for_drill_picture(&mut pome, n)?;
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_stalled_host_restarts_nothing() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("pid");
    let mut pome = machine()
        .arguments(["-pidfile".as_ref(), file.as_os_str()])
        .boot()?;
    let qemu = fs::read_to_string(file)?;
    pome.run("snake --play --auto --turbo --seed 1 &")?;
    for driver in ["vbe", "vga", "vbe"] {
        // The guest gets a few moments at a time, with drivers starting and at work.
        pome.start(&format!("swap display {driver}"))?;
        for stall in [1100, 300, 50, 50] {
            for (signal, milliseconds) in [("-STOP", stall), ("-CONT", 1)] {
                let kill = format!("kill {signal} {}", qemu.trim());
                assert!(Command::new("sh").args(["-c", &kill]).status()?.success());
                thread::sleep(Duration::from_millis(milliseconds));
            }
        }
        let answer = pome.wait_for_prompt()?;
        assert!(
            answer.contains(driver) && !answer.contains("error"),
            "{answer}"
        );
    }
    for role in ROLES {
        assert_eq!(status(&mut pome, role)?.number("restarts"), 0, "{role}");
    }
    Ok(())
}

#[test]
fn a_driver_that_keeps_dying_is_backed_off_and_replaced() -> Result {
    let mut pome = machine_with_saboteurs().record_sound().boot()?;
    swap(&mut pome, "sound", "fragile")?;
    pome.run("drill tune &")?;
    for wait in [0, 0, 10, 20] {
        pome.wait_for_log("fragile panicked: on purpose")?;
        pome.wait_for_log(&format!("restarting fragile after {wait} ms"))?;
    }
    pome.wait_for_log("fragile died 5 times in a row; replacing it with pcspk")?;
    drills::wait_for_the_tune(&mut pome)
}

#[test]
fn a_request_that_always_kills_or_hangs_a_driver_goes_to_another() -> Result {
    let mut pome = machine_with_saboteurs().boot()?;
    for (driver, report) in [("allergic", "panicked"), ("sleeper", "hangs: it sleeps")] {
        swap(&mut pome, "sound", driver)?;
        assert_eq!(pome.run("beep 440 10")?, "");
        pome.wait_for_log(&format!("{driver} {report}"))?;
        pome.wait_for_log(&format!(
            "{driver} died 5 times in a row; replacing it with pcspk"
        ))?;
    }
    Ok(())
}

#[test]
fn corrupt_state_is_discarded() -> Result {
    let mut pome = machine_with_saboteurs().record_sound().boot()?;
    for role in ["display", "keyboard", "serial"] {
        pome.start(&format!("swap {role} vandal-{role}"))?;
        if role == "serial" {
            // What the log said of it was in the state.
            pome.wait_for("the damage is done")?;
        } else {
            pome.wait_for_log(&format!("discarding the {role} role's state"))?;
        }
        pome.wait_for_prompt()?;
    }
    pome.wait_for_log("vga died 5 times in a row; replacing it with vbe")?;
    pome.wait_for_log("kbd died 5 times in a row; replacing it with virtio-input")?;
    pome.wait_for_log("trying kbd-poll")?;
    // The state of these two has no value that kills.
    pome.run("swap clock vandal-clock")?;
    pome.run("swap sound vandal-sound")?;

    pome.type_text("echo well\n")?;
    drills::wait_for_console(&mut pome, "echo well\nwell\npome> ▁")?;
    assert_eq!(pome.run("sleep 10")?, "");
    pome.run("drill tune &")?;
    drills::wait_for_the_tune(&mut pome)?;
    for (role, default) in ROLES
        .into_iter()
        .zip(["serial", "timer", "vga", "kbd", "pcspk"])
    {
        let status = status(&mut pome, role)?;
        assert!(
            status["driver"] == *default && status.number("restarts") <= 10,
            "{status:?}"
        );
    }
    Ok(())
}
