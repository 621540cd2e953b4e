//! The harness's own promises, which the other tests lean on.

use std::fs;
use std::time::Duration;

use pome_tests::{Button, Fields, Result, boot, machine};

#[test]
fn a_command_returns_its_output_and_nothing_else() -> Result {
    let mut pome = boot()?;
    assert_eq!(pome.run("echo echo")?, "echo");
    assert_eq!(pome.run("")?, "");
    let memory = Fields::of(pome.run("free")?);
    assert!(memory.number("free_pages") < memory.number("total_pages"));
    Ok(())
}

#[test]
fn typing_is_paced_so_that_no_key_is_lost() -> Result {
    let text = "The_quick,brown.Fox/jumps-over+13(lazy)dogs?[a]{b}<c>=~!@#$%^*:";
    let mut pome = boot()?;
    pome.wait_for_screen_text("pome> ")?;
    pome.type_text(&format!("echo '{text}'\n"))?;
    pome.wait_for_screen_text(&format!("\n{text}\n")).map(drop)
}

#[test]
fn instructions_are_counted_from_outside() -> Result {
    let mut pome = machine().count_instructions().boot()?;
    let before = pome.instructions()?;
    pome.run("ps")?;
    assert!(pome.instructions()? > before);
    Ok(())
}

#[test]
fn only_a_failure_leaves_its_serial_log_and_a_screenshot() -> Result {
    let evidence = tempfile::TempDir::with_prefix("a space, a comma")?;
    let machine = machine().record_sound().evidence_in(evidence.path());
    drop(machine.clone().boot()?);
    assert_eq!(fs::read_dir(&evidence)?.count(), 0);

    let mut pome = machine.boot()?;
    pome.run("echo last words")?;
    pome.set_timeout(Duration::ZERO);
    let report = format!("{:?}", pome.wait_for("never").unwrap_err());
    for part in [file!(), "\"never\"", "last words"] {
        assert!(report.contains(part), "{report}");
    }
    drop(pome);
    let folder = fs::read_dir(&evidence)?.next().unwrap()?.path();
    assert!(fs::read_to_string(folder.join("serial.log"))?.contains("last words"));
    assert!(fs::read(folder.join("screen.png"))?.starts_with(b"\x89PNG"));
    Ok(())
}

#[test]
fn a_complaint_from_qemu_is_passed_on() {
    let error = machine().cpu("z80").boot().err().unwrap().to_string();
    assert!(error.contains("z80"), "{error}");
}

#[test]
fn the_pointer_lands_on_the_pixel_asked_for() -> Result {
    let mut pome = boot()?;
    pome.start("pointer")?;
    // Nothing says when the program has the focus, and until then it gets no events.
    let mut column = 0;
    pome.wait_until("the first event", |pome| {
        column = 1 - column;
        pome.point_at(column, 50)?;
        Ok(String::from_utf8_lossy(pome.serial_bytes())
            .contains("y=50")
            .then_some(()))
    })?;
    for (x, y) in [(0, 0), (319, 199), (161, 37)] {
        pome.point_at(x, y)?;
        pome.wait_for(&format!("x={x} y={y} buttons=0"))?;
    }
    pome.click(Button::Left)?;
    pome.wait_for("x=161 y=37 buttons=1").map(drop)
}

#[test]
fn the_speaker_is_heard_while_the_machine_runs() -> Result {
    let mut pome = machine().record_sound().boot()?;
    pome.start("beep 440 30000")?;
    let sound = pome.wait_for_pitches(&[440])?;
    assert!(!sound.has_pitches(&[466]), "{sound:?}");
    Ok(())
}
