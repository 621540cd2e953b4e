//! Input as it really arrives, on the keyboard and on COM1.

use pome_tests::{Key, Machine, Result, boot, machine};

const AS_KEYBOARD: u8 = 0xD2;
const AS_MOUSE: u8 = 0xD3;

/// Has the controller pass `byte` on as if a device had sent it.
fn inject(pome: &mut Machine, sender: u8, byte: u8) -> Result {
    pome.monitor(&format!("o /b 0x64 {sender:#x}"))?;
    pome.monitor(&format!("o /b 0x60 {byte:#x}"))?;
    pome.wait_until("the guest to read the byte", |pome| {
        let status = pome.monitor("i /b 0x64")?;
        let last_digit = status.trim().chars().last().and_then(|it| it.to_digit(16));
        Ok(last_digit.filter(|digit| digit & 1 == 0).map(drop))
    })
}

/// What `keys` prints for all that `action` does, with commas between the lines.
fn events_of(pome: &mut Machine, action: impl FnOnce(&mut Machine) -> Result) -> Result<String> {
    pome.start("keys")?;
    pome.wait_for_log("keys: ready")?;
    action(pome)?;
    pome.press(Key::Escape)?;
    let output = pome.wait_for("\ndown Escape")?;
    pome.wait_for_prompt()?;
    Ok(output.trim().replace('\n', ", "))
}

#[test]
fn odd_keys_are_one_event_each() -> Result {
    let mut pome = boot()?;
    let events = events_of(&mut pome, |pome| {
        pome.type_keys(&[Key::PauseBreak, Key::PrintScreen, Key::A])
    })?;
    let expected = "down PauseBreak, up PauseBreak, down PrintScreen, up PrintScreen, \
                    down A char=a, up A";
    assert_eq!(events, expected);

    // A repeat is another press, which must not toggle Caps Lock again.
    let events = events_of(&mut pome, |pome| {
        pome.hold(Key::CapsLock)?;
        pome.type_keys(&[Key::CapsLock, Key::A, Key::CapsLock, Key::A])
    })?;
    let expected = "down CapsLock, down CapsLock, up CapsLock, down A char=A, up A, \
                    down CapsLock, up CapsLock, down A char=a, up A";
    assert_eq!(events, expected);
    Ok(())
}

#[test]
fn stray_bytes_cost_no_key() -> Result {
    const SELF_TEST_PASSED: u8 = 0xAA;
    const PREFIX: u8 = 0xE0;
    let mut pome = machine().machine_option("vmport=off").boot()?;
    let events = events_of(&mut pome, |pome| {
        for (sender, byte) in [(AS_KEYBOARD, SELF_TEST_PASSED), (AS_KEYBOARD, PREFIX)] {
            inject(pome, sender, byte)?;
            pome.press(Key::A)?;
        }
        // A key inside a mouse packet, whose bytes would be keys too.
        inject(pome, AS_MOUSE, 0x08)?;
        pome.press(Key::A)?;
        [0x10, 0x11, 0]
            .into_iter()
            .try_for_each(|byte| inject(pome, AS_MOUSE, byte))
    })?;
    assert_eq!(events, ["down A char=a, up A"; 3].join(", "));

    // With the prefix, Return would be the keypad's. The time between them tells.
    inject(&mut pome, AS_KEYBOARD, PREFIX)?;
    pome.run("sleep 50")?;
    let events = events_of(&mut pome, |pome| pome.press(Key::Return))?;
    assert_eq!(events, "down Return, up Return");
    Ok(())
}

#[test]
fn keys_that_arrive_with_no_driver_are_found_by_the_next() -> Result {
    let mut pome = boot()?;
    pome.run("hang kbd")?;
    pome.type_text("echo ke\"\"pt\n")?;
    pome.wait_for_screen_text("\nkept").map(drop)
}

#[test]
fn a_paste_arrives_whole_with_any_line_ending() -> Result {
    let mut pome = boot()?;
    for ending in ["\r", "\n", "\r\n"] {
        let lines: Vec<_> = (0..200)
            .map(|n| format!("{n} {}", "é€😀x".repeat(5)))
            .collect();
        // The first command leaves the rest waiting.
        let paste: String = lines
            .iter()
            .map(|line| format!("echo {line}{ending}"))
            .collect();
        assert!(paste.len() > 10 * 1024);
        pome.send(format!("sleep 20{ending}{paste}"))?;
        assert_eq!(pome.wait_for_prompt()?, "sleep 20");
        for line in lines {
            assert_eq!(pome.wait_for_prompt()?, format!("echo {line}\n{line}"));
        }
    }
    Ok(())
}

#[test]
fn a_bad_line_is_an_error_and_the_next_one_works() -> Result {
    let mut pome = boot()?;
    let longest = "x".repeat(1024 - "echo ".len());
    assert_eq!(pome.run(&format!("echo {longest}"))?, longest);
    for excess in [1, 10_000] {
        pome.send(format!("echo {longest}{}\r", "y".repeat(excess)))?;
        let output = pome.wait_for_prompt()?;
        let error = "error: the line is too long: the limit is 1024 bytes";
        assert_eq!(output.lines().skip(1).collect::<Vec<_>>(), [error]);
    }

    pome.send(b"echo a\xff\x00\x1b[99~b \xc3\xa9\x7fc\r")?;
    assert_eq!(pome.wait_for_prompt()?.lines().last(), Some("a\u{fffd}b c"));
    assert_eq!(
        pome.run("née")?,
        "error: there is no program or command 'née'"
    );
    Ok(())
}

#[test]
fn more_lines_than_the_shell_can_hold_wait_their_turn() -> Result {
    let mut pome = boot()?;
    pome.start("keys")?;
    pome.wait_for_log("keys: ready")?;
    pome.send(String::from_iter(
        (0..40).map(|line| format!("echo {line:994}\r")),
    ))?;
    pome.press(Key::Escape)?;
    pome.wait_for_prompt()?;
    for line in 0..40 {
        assert_eq!(
            pome.wait_for_prompt()?.lines().last(),
            Some(&*line.to_string())
        );
    }
    Ok(())
}

#[test]
fn a_shell_that_is_killed_leaves_what_was_typed_to_the_next() -> Result {
    let mut pome = boot()?;
    let shells = pome.run("ps")?;
    let mut shells = shells.lines().filter(|line| line.contains(" shell "));
    let mut pid = || {
        shells
            .next()
            .and_then(|line| line.split_whitespace().next())
            .unwrap()
    };
    let (on_screen, on_serial) = (pid(), pid());
    let lines = String::from_iter((0..30).map(|line| format!("echo number\"\" {line}\r")));
    pome.send(format!("kill {on_serial}\r{lines}"))?;
    for line in 0..30 {
        assert!(
            !pome
                .wait_for(&format!("number {line}\n"))?
                .contains("error")
        );
    }
    pome.wait_for_prompt()?;

    pome.type_text("echo one")?;
    pome.wait_for_screen_text("echo one")?;
    pome.run(&format!("kill {on_screen}"))?;
    pome.type_text(" line\n")?;
    pome.wait_for_screen_text("\none line\n").map(drop)
}
