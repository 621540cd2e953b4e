//! The pointer: QEMU's absolute one, and the PS/2 mouse.

use pome_tests::{Button, Key, Machine, Result, machine};

fn watch(absolute: bool, command: &str) -> Result<Machine> {
    let mut pome = machine()
        .machine_option(if absolute { "vmport=on" } else { "vmport=off" })
        .boot()?;
    pome.start(command)?;
    pome.wait_for_log("pointer: ready")?;
    Ok(pome)
}

fn expect(pome: &mut Machine, (x, y): (u16, u16), buttons: u8, wheel: i8) -> Result {
    assert_eq!(
        pome.read_line()?,
        format!("pointer x={x} y={y} buttons={buttons} wheel={wheel}")
    );
    Ok(())
}

fn buttons_and_wheel(pome: &mut Machine, at: (u16, u16)) -> Result {
    for (button, bit) in [(Button::Left, 1), (Button::Right, 2), (Button::Middle, 4)] {
        pome.click(button)?;
        expect(pome, at, bit, 0)?;
        expect(pome, at, 0, 0)?;
    }
    for notches in [1, -1] {
        pome.turn_wheel(notches)?;
        expect(pome, at, 0, -notches as i8)?;
    }
    pome.press(Key::Escape)?;
    assert_eq!(pome.wait_for_prompt()?, "");
    Ok(())
}

#[test]
fn the_absolute_pointer_reaches_every_corner() -> Result {
    let mut pome = watch(true, "pointer")?;
    for (x, y) in [(0, 0), (319, 0), (319, 199), (0, 199), (123, 45)] {
        pome.point_at(x, y)?;
        expect(&mut pome, (x, y), 0, 0)?;
    }
    buttons_and_wheel(&mut pome, (123, 45))
}

#[test]
fn the_mouse_moves_from_the_centre_and_stops_at_the_edges() -> Result {
    let mut pome = watch(false, "pointer")?;
    for (step, at) in [
        ((10, -20), (170, 80)),
        ((-100, -100), (70, 0)),
        ((-100, 7), (0, 7)),
    ] {
        pome.move_pointer(step.0, step.1)?;
        expect(&mut pome, at, 0, 0)?;
    }
    buttons_and_wheel(&mut pome, (0, 7))
}

#[test]
fn typing_while_moving_corrupts_neither() -> Result {
    let mut pome = machine().machine_option("vmport=off").boot()?;
    pome.start("probe backlog")?;
    pome.wait_for("asleep\n")?;
    // The mouse's packet is not waited for, so the key's two bytes can arrive in the middle of it.
    for _ in 0..20 {
        pome.monitor("mouse_move 3 -2")?;
        pome.hold(Key::ArrowRight)?;
        pome.monitor("mouse_move 1 1")?;
        pome.release(Key::ArrowRight)?;
    }
    pome.hold(Key::F12)?;
    let events = pome.wait_for_prompt()?;
    let (moves, keys): (Vec<_>, Vec<_>) = events.lines().partition(|it| it.starts_with("Pointer"));
    assert_eq!(keys[..40], ["Down ArrowRight", "Up ArrowRight"].repeat(20));
    assert!(moves.last().unwrap().contains("x: 240, y: 80"), "{events}");
    Ok(())
}

#[test]
fn a_drag_survives_a_restart_and_a_swap_of_the_driver() -> Result {
    for absolute in [true, false] {
        let mut pome = watch(absolute, "pointer &")?;
        if absolute {
            pome.point_at(160, 100)?;
        }
        pome.hold_button(Button::Left)?;
        pome.wait_for("x=160 y=100 buttons=1 wheel=0\n")?;
        for (step, upheaval) in
            (1..).zip(["kill kbd", "swap keyboard kbd-poll", "swap keyboard kbd"])
        {
            pome.send(format!("{upheaval}\r"))?;
            // The echo and the shell's report, and no event of the pointer.
            let answer = pome.wait_for_prompt()?;
            let lines = Vec::from_iter(answer.trim().lines());
            assert!(
                matches!(lines[..], [echo, report] if echo == upheaval && report.ends_with(" ms")),
                "{answer}"
            );
            match absolute {
                true => pome.point_at(160 + 10 * step, 100)?,
                false => pome.move_pointer(10, 0)?,
            }
            expect(&mut pome, (160 + 10 * step, 100), 1, 0)?;
        }
        pome.release_button(Button::Left)?;
        expect(&mut pome, (190, 100), 0, 0)?;
    }
    Ok(())
}

#[test]
fn a_captured_pointer_goes_on_past_the_edge_until_its_app_ends() -> Result {
    let virtio = machine().devices(["virtio-keyboard-pci", "virtio-mouse-pci"]);
    for (machine, driver) in [
        (machine(), "kbd"),
        (machine().machine_option("vmport=off"), "kbd"),
        (virtio, "virtio-input"),
    ] {
        let mut pome = machine.boot()?;
        crate::drills::swap(&mut pome, "keyboard", driver)?;
        pome.run("drill motion &")?;
        pome.wait_for_log("drill: ready")?;
        pome.move_pointer(1000, -700)?;
        pome.wait_for("motion right=1000 down=-700")?;
        crate::drills::strike(&mut pome, "kill", "keyboard")?;
        pome.move_pointer(-3000, 0)?;
        pome.wait_for("motion right=-2000 down=-700")?;
    }

    let mut pome = crate::c::drive().boot()?;
    pome.start("drive motion")?;
    pome.wait_for("ready\n")?;
    pome.move_pointer(-500, 900)?;
    pome.press(Key::A)?;
    assert_eq!(pome.wait_for_prompt()?, "-500 900");
    pome.start("pointer")?;
    pome.wait_for_log("pointer: ready")?;
    pome.point_at(10, 20)?;
    pome.wait_for("pointer x=10 y=20").map(drop)
}
