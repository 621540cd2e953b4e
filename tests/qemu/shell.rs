//! The two shells, as a user meets them.

use pome_tests::{Fields, Key, Result, VideoMode, boot, free_memory, machine};

#[test]
fn ps_lists_the_servers_and_kill_ends_a_task() -> Result {
    let mut pome = boot()?;
    let free = free_memory(&mut pome)?;
    assert!(Fields::of(&free).number("free_pages") < Fields::of(&free).number("total_pages"));
    pome.run("run sleep 3600000 &")?;
    let tasks = pome.run("ps")?;
    let names: Vec<_> = tasks
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1))
        .collect();
    for name in [
        "NAME", "init", "serial", "kbd", "vga", "pcspk", "timer", "shell", "sleep",
    ] {
        assert!(names.contains(&name), "no {name} in {tasks}");
    }

    let pid = tasks
        .lines()
        .last()
        .and_then(|line| line.split(' ').next())
        .unwrap();
    assert_eq!(
        pome.run(&format!("kill {pid}"))?,
        format!("task {pid} killed")
    );
    assert_eq!(pome.run("kill sleep")?, "error: no task is called 'sleep'");
    assert_eq!(pome.run("free")?, free);
    Ok(())
}

#[test]
fn help_names_every_command_and_ls_every_program() -> Result {
    let mut pome = boot()?;
    let (help, programs) = (pome.run("help")?, pome.run("ls")?);
    let commands =
        "help ls run ps free kill date uptime sleep beep keys echo clear log reboot poweroff";
    for command in commands.split(' ') {
        assert!(
            help.split_whitespace().any(|word| word == command),
            "no {command} in {help}"
        );
    }
    for program in ["snake", "vga", "kbd"] {
        assert!(
            programs.lines().any(|line| line.starts_with(program)),
            "{programs}"
        );
    }
    assert!(
        help.lines()
            .chain(programs.lines())
            .all(|line| line.len() <= 80)
    );
    Ok(())
}

#[test]
fn a_failed_command_names_the_cause() -> Result {
    let mut pome = boot()?;
    for (command, cause) in [
        ("frobnicate", "there is no program or command 'frobnicate'"),
        ("run", "usage: run NAME"),
        ("run ps", "'ps' is built in; leave out `run`"),
        ("exit", "there is no 'exit'; `poweroff` turns"),
        ("kill", "usage: kill NAME|PID"),
        ("kill init", "init cannot be killed"),
        ("run vga", "cannot start vga: it is part of the system"),
        (
            "sleep soon",
            "MS must be a whole number from 0 to 4294967295, not 'soon'",
        ),
        (
            "beep 5 100",
            "HZ must be a whole number from 20 to 15000, not '5'",
        ),
        ("keys --before", "usage: keys [--after MS]"),
        ("bench ipc1 5", "usage: bench ipc0|ipc32|ipc64|notify N"),
        ("echo \"open", "a quote is not closed"),
    ] {
        let output = pome.run(command)?;
        assert!(
            output.starts_with(&format!("error: {cause}")),
            "{command}: {output}"
        );
    }
    Ok(())
}

#[test]
fn the_serial_shell_edits_and_recalls_lines() -> Result {
    let mut pome = boot()?;
    for (typed, printed) in [
        ("echo \"a  b\" c\r", "\na  b c\n"),
        ("echo helo\x1b[Dl\x1b[Fx\x7f\r", "\nhello\n"),
        ("\x1b[A\x1b[A\x1b[B!\r", "\nhello!\n"),
        ("poweroff\x03echo wrong\x17right\r", "\nright\n"),
    ] {
        pome.send(typed)?;
        pome.wait_for(printed)?;
    }
    Ok(())
}

#[test]
fn the_screen_shell_edits_scrolls_and_clears() -> Result {
    let mut pome = boot()?;
    pome.type_text("echo frst")?;
    pome.type_keys(&[
        Key::ArrowLeft,
        Key::ArrowLeft,
        Key::ArrowLeft,
        Key::I,
        Key::Return,
    ])?;
    pome.wait_for_screen_text("pome> echo first\nfirst")?;
    pome.type_keys(&[Key::ArrowUp, Key::Backspace, Key::Backspace, Key::Return])?;
    pome.wait_for_screen_text("pome> echo fir\nfir\n")?;

    pome.type_text("help\nhelp\necho done\n")?;
    assert!(!pome.wait_for_screen_text("\ndone")?.contains("first"));
    pome.type_keys(&[Key::PageUp; 3])?;
    pome.wait_for_screen_text("first")?;
    pome.type_text("clear\n")?;
    pome.wait_until("a clear screen", |pome| {
        Ok((pome.screen_text()?.trim() == "pome>").then_some(()))
    })
}

#[test]
fn a_program_prints_to_the_shell_that_started_it_and_ctrl_c_ends_it() -> Result {
    let mut pome = boot()?;
    pome.type_text("bench ipc0 7\nsleep 3600000\n")?;
    pome.wait_for_screen_text("bench name=ipc0 rounds=7")?;
    pome.wait_until("sleep to start", |pome| {
        Ok(pome.run("ps")?.contains("sleep").then_some(()))
    })?;

    pome.start("sleep 3600000")?;
    pome.send("\x03")?;
    assert_eq!(pome.wait_for_prompt()?, "^C");
    assert_eq!(pome.run("ps")?.matches("sleep").count(), 1);
    pome.chord(Key::LControl, Key::C)?;
    pome.wait_for_screen_text("^C\npome>")?;
    assert!(!String::from_utf8_lossy(pome.serial_bytes()).contains("rounds=7"));
    Ok(())
}

#[test]
fn the_serial_shell_works_beside_a_game_in_32_mib() -> Result {
    let mut pome = machine()
        .memory_mib(32)
        .command_line("snake --seed 5")
        .boot()?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    assert_eq!(pome.run("sleep 10")?, "");
    assert_eq!(
        pome.run("beep 440 10")?,
        "error: another app holds the screen, keys and sound"
    );
    pome.press(Key::Return)?;
    assert_eq!(&pome.wait_for_log("snake: start")?.fields()["seed"], "5");

    pome.run("log")?;
    let line = pome.wait_for_log("snake: start")?;
    assert_eq!((&line.level[..], &line.task[..]), ("INFO", "snake"));
    Ok(())
}

#[test]
fn reboot_starts_afresh_and_poweroff_ends_qemu() -> Result {
    let mut pome = machine().allow_reboot().boot()?;
    pome.run("snake &")?;
    pome.wait_for_mode(VideoMode::Graphics)?;
    assert!(pome.run("reboot")?.contains("Pome"));
    assert!(!pome.run("ps")?.contains("snake"));
    pome.type_text("poweroff")?;
    pome.wait_for_screen_text("pome> poweroff")?;
    pome.send("poweroff\r")?;
    assert!(pome.wait_for_exit()?.success());
    Ok(())
}
