//! The monitor, worked by keys and read from the screen.

use anyhow::Result;
use pome_tests::{Key, Machine, Picture, VideoMode};
use pome_tests::{boot, drivers_of, machine_with_apps, machine_with_swaps};

use crate::lettering::{shows, wait_for_text};

/// The panel leaves this many rows at the top as they are.
const CLEAR_ROWS: usize = 30;

fn toggle(pome: &mut Machine) -> Result<()> {
    Ok(pome.chord(Key::LControl, Key::Oem8)?)
}

fn open(pome: &mut Machine) -> Result<Picture> {
    toggle(pome)?;
    Ok(wait_for_text(pome, "Choose a driver")?)
}

fn top_of(picture: &Picture) -> &[pome_tests::Rgb] {
    &picture.pixels()[..320 * CLEAR_ROWS]
}

fn is_tracing(pome: &mut Machine) -> Result<bool> {
    pome.run("kill pipes")?;
    let (pid, trace) = (pome.run("ps")?, pome.run("trace dump 400")?);
    let pid = pid.lines().find(|line| line.contains(" pipe-server "));
    let pid = pid.and_then(|line| line.split(' ').next()).unwrap();
    Ok(trace.contains(&format!("restarts pipe-server (pid {pid})")))
}

#[test]
fn each_display_driver_is_killed_by_keys_and_the_picture_is_left_as_it_was() -> Result<()> {
    for driver in drivers_of("display") {
        let mut pome = machine_with_swaps(&[&format!("display={driver}")]).boot()?;
        pome.run("games &")?;
        let before = wait_for_text(&mut pome, "Fill the field")?;
        let panel = open(&mut pome)?;
        assert!(top_of(&panel) == top_of(&before));
        for name in ["timer", "kbd", "init", "games", "shell"] {
            assert!(shows(&panel, name), "{name}");
        }
        // These would move the launcher's selection, if it got them.
        pome.type_keys(&[Key::ArrowRight, Key::ArrowLeft, Key::K, Key::D])?;
        wait_for_text(&mut pome, &format!("{driver} killed, back in"))?;
        let drivers = pome.run("drivers")?;
        let restarted = Vec::from_iter(drivers.lines().filter(|line| line.contains("restarts=1")));
        assert!(matches!(restarted[..], [line] if line.starts_with("display")));
        toggle(&mut pome)?;
        pome.wait_for_picture("the launcher alone", |picture| *picture == before)?;
    }
    Ok(())
}

#[test]
fn a_game_goes_on_beneath_a_hang_a_swap_and_chaos() -> Result<()> {
    let mut pome = boot()?;
    pome.run("snake --play --auto --seed 1 &")?;
    pome.wait_for_log("snake: start")?;
    let first = open(&mut pome)?;
    wait_for_text(&mut pome, "display.present")?;
    pome.wait_for_picture("a new score", |picture| top_of(picture) != top_of(&first))?;
    pome.press(Key::H)?;
    wait_for_text(&mut pome, "vga hung, back in")?;
    pome.press(Key::S)?;
    wait_for_text(&mut pome, "Swap vga for")?;
    pome.press(Key::Return)?;
    wait_for_text(&mut pome, "vga swapped for vbe in")?;
    pome.type_keys(&[Key::ArrowDown, Key::H])?;
    wait_for_text(&mut pome, "is no driver or service")?;
    pome.press(Key::C)?;
    for _ in 0..2 {
        pome.wait_for_log("was made to crash")?;
    }
    pome.type_keys(&[Key::Escape])?;
    pome.wait_for_picture("the game alone", |picture| !shows(picture, "init"))?;
    pome.type_keys(&[Key::Escape, Key::Q])?;
    assert_eq!(pome.wait_for_log("snake: end")?.fields()["result"], *"quit");
    Ok(())
}

#[test]
fn it_lies_over_a_c_program_with_a_palette_of_its_own() -> Result<()> {
    let mut pome = machine_with_apps(&["examples/bricks"]).boot()?;
    pome.run("bricks &")?;
    let before = pome.wait_for_picture("the menu", |picture| picture.colors().len() > 8)?;
    open(&mut pome)?;
    toggle(&mut pome)?;
    pome.wait_for_picture("the menu alone", |picture| *picture == before)?;
    Ok(())
}

#[test]
fn it_lies_over_the_console_and_outlasts_its_own_death_and_a_reset() -> Result<()> {
    let mut pome = boot()?;
    pome.type_text("echo kept")?;
    let before = pome.wait_for_screen_text("pome> echo kept")?;
    assert_eq!(pome.run("monitor")?, "");
    let panel = wait_for_text(&mut pome, "Choose a driver")?;
    assert!(top_of(&panel).iter().any(|&pixel| pixel != [0; 3]));
    assert!(pome.run("kill monitor")?.contains("killed, back in"));
    pome.run("reset keyboard")?;
    wait_for_text(&mut pome, "keyboard reset")?;
    toggle(&mut pome)?;
    pome.wait_for_mode(VideoMode::Text)?;
    assert_eq!(pome.screen_text()?, before);
    assert!(!is_tracing(&mut pome)?);

    open(&mut pome)?;
    pome.run("trace on; monitor off")?;
    pome.wait_for_mode(VideoMode::Text)?;
    assert!(is_tracing(&mut pome)?);
    assert_eq!(pome.run("monitor loud")?, "error: usage: monitor [off]");
    Ok(())
}

#[test]
fn the_app_gets_none_of_its_keys_and_no_key_sticks() -> Result<()> {
    let mut pome = boot()?;
    pome.start("keys")?;
    pome.wait_for_log("keys: ready")?;
    pome.hold(Key::A)?;
    pome.wait_for("down A")?;
    open(&mut pome)?;
    pome.release(Key::A)?;
    pome.type_keys(&[Key::B, Key::Oem8])?;
    toggle(&mut pome)?;
    pome.wait_for_mode(VideoMode::Text)?;
    pome.type_keys(&[Key::Oem8, Key::Escape])?;
    let output = pome.wait_for_prompt()?;
    let events = Vec::from_iter(output.lines().skip(1).take(5));
    let wanted = [
        "down LControl",
        "up LControl",
        "up A",
        "down Oem8 char=`",
        "up Oem8",
    ];
    assert_eq!(events, wanted);
    Ok(())
}

#[test]
fn while_closed_it_never_runs() -> Result<()> {
    let mut pome = boot()?;
    pome_tests::wait_for_monitor(&mut pome)?;
    open(&mut pome)?;
    toggle(&mut pome)?;
    pome.wait_for_mode(VideoMode::Text)?;
    pome.run("sleep 100; trace on; tetris --play &")?;
    pome.wait_for_log("tetris: start")?;
    pome.type_keys(&[Key::K, Key::Escape, Key::Q])?;
    pome.wait_for_log("tetris: end")?;
    let trace = pome.run("trace dump")?;
    assert!(trace.contains("tetris -> keyboard.read") && !trace.contains("monitor"));
    Ok(())
}
