//! Pipes, redirection, and programs that start others.

use std::process::Command;

use pome_tests::{Key, Options, Result, boot, converse, free_memory, machine_with_apps};

use crate::drills;

const FOLDER: &str = "tests/programs/c/processes";

fn machine() -> Options {
    machine_with_apps(&[FOLDER, "tests/programs/c/terminal"])
}

#[test]
fn the_shell_joins_and_redirects_as_sh_does() -> Result {
    let mut pome = machine().boot()?;
    let failure = "error: processes exited with status 3";
    converse(
        &mut pome,
        &[
            ("echo 'a  b' \"c\\\"\" | wc", "1 3 8"),
            (
                "echo one > f; echo two >> f; cat < f | cat | cat f - > g; wc -l g",
                "4 g",
            ),
            (
                "processes exit 3 && echo no || echo $?; echo $?",
                &format!("{failure}\n3\n0"),
            ),
            ("processes exit 3 | true; echo $?", &format!("{failure}\n0")),
            (
                "false; echo $? '$?'; none; echo $?",
                "1 $?\nerror: there is no program or command 'none'\n127",
            ),
            (
                "cat < none; echo $?",
                "error: none: no such file or folder\n1",
            ),
            ("ps | wc -l > /dev/null; cat < /dev/null", ""),
            (
                "subshell -c 'cat none' 2> e; wc -l < e",
                "error: subshell exited with status 1\n1",
            ),
            (
                "echo $HOME",
                "error: the shell has no variables but $?; put a plain $ in single quotes",
            ),
            ("cat f f f | sleep 1; top 1 | wc -c > t; echo $?", "0"),
        ],
    )?;
    assert!(pome.run("processes crash; echo $?")?.ends_with("\n139"));

    let free = free_memory(&mut pome)?;
    pome.start("sleep 99999 | terminal count | cat; echo not reached")?;
    pome.send("\x03")?;
    assert!(pome.wait_for_prompt()?.ends_with("^C"));
    converse(&mut pome, &[("echo $?", "130"), ("free", &free)])
}

#[test]
fn c_has_pipes_and_children_as_on_the_host() -> Result {
    let mut pome = machine().boot()?;
    let output = pome.run("processes")?;
    assert!(
        output.ends_with("\nprocesses are fine") && output.contains("null pointer"),
        "{output}"
    );

    if cfg!(target_os = "linux") {
        let folder = tempfile::tempdir()?;
        let source = format!("{}/../{FOLDER}/main.c", env!("CARGO_MANIFEST_DIR"));
        let script = format!("cc -o processes '{source}' && ./processes");
        let on_host = Command::new("sh")
            .args(["-c", &script])
            .current_dir(&folder)
            .output()?;
        assert_eq!(on_host.stdout, b"processes are fine\n", "{on_host:?}");
    }
    Ok(())
}

#[test]
fn what_is_in_a_pipe_outlasts_its_server() -> Result {
    let mut pome = machine().boot()?;
    pome.type_text("chaos 40 pipes\n")?;
    pome.wait_for_log("pipe-server")?;
    while drills::is_running(&mut pome, "chaos")? {
        assert_eq!(
            pome.run("processes rounds 500; echo a b | wc")?,
            "rounds=500\n1 2 4"
        );
    }
    pome.wait_for_screen_text("chaos faults=40 recovered=40")
        .map(drop)
}

#[test]
fn a_child_has_the_keyboard_and_the_screen_until_it_ends() -> Result {
    let mut pome = machine().boot()?;
    pome.type_text("processes system\n")?;
    pome.wait_for_screen_text("\n$")?;
    pome.type_text("wc\n")?;
    pome.wait_until("wc", |pome| {
        Ok(drills::is_running(pome, "wc")?.then_some(()))
    })?;
    pome.type_text("a b\n")?;
    pome.chord(Key::LControl, Key::D)?;
    pome.wait_for_screen_text("a b\n1 2 4\nstatus 0\n$")?;
    pome.type_text("snake --play\n")?;
    pome.wait_for_log("snake: start")?;
    pome.type_keys(&[Key::Escape, Key::Q])?;
    pome.wait_for_screen_text("snake --play\nstatus 0\n$")?;
    pome.type_text("exit 5\n")?;
    pome.wait_for_screen_text("status 5").map(drop)
}

#[test]
fn a_raw_program_gets_every_key_and_leaves_the_terminal_as_it_was() -> Result {
    let mut pome = machine().boot()?;
    pome.type_text("terminal raw\n")?;
    // The console has answered where its cursor is.
    let screen = pome.wait_for_screen_text("1b 5b 36 3b 31 52")?;
    assert_eq!(screen.lines().nth(4), Some(&*format!("{:19}80x25 0", "")));
    pome.type_keys(&[Key::ArrowUp, Key::Return, Key::NumpadLock, Key::Numpad4])?;
    pome.chord(Key::LControl, Key::C)?;
    pome.wait_for_screen_text("52 1b 5b 41 0d 1b 5b 44 03")?;
    pome.run("kill terminal")?;
    drills::wait_for_console(&mut pome, "pome> terminal raw\nerror: terminal (pid")?;
    drills::wait_for_console(&mut pome, "was killed\npome> ▁")?;

    pome.start("terminal raw")?;
    pome.wait_for("80x24 0")?;
    let start = pome.serial_bytes().len();
    pome.send(b"\x1b[A\r\x03\xe9qecho af\"\"ter\r")?;
    pome.wait_for("after")?;
    let sent = String::from_utf8_lossy(&pome.serial_bytes()[start..]).into_owned();
    assert!(
        sent.contains("1b 5b 41 0d 03 e9 \x1b[?1049l\x1b[?25h\x1b[0mpome> "),
        "{sent:?}"
    );
    Ok(())
}

#[test]
fn a_program_gets_what_is_typed_and_the_shell_the_rest() -> Result {
    let mut pome = machine().boot()?;
    pome.send("terminal line\r\nx\ty\r\n")?;
    pome.wait_for("78 09 79 0a \n")?;
    let lines = format!("{:70}\n", "").repeat(400);
    pome.send(format!("terminal count\n{lines}\x04echo af\"\"ter\n"))?;
    pome.wait_for("bytes=28400")?;
    pome.wait_for("after")?;

    pome.type_text("terminal line\n")?;
    pome.wait_for_screen_text("\n>")?;
    pome.type_keys(&[
        Key::A,
        Key::Tab,
        Key::Backspace,
        Key::Backspace,
        Key::B,
        Key::Return,
    ])?;
    pome.wait_for_screen_text("\n> b\n62 0a").map(drop)
}

#[test]
fn tab_completes_commands_and_files() -> Result {
    let mut pome = boot()?;
    pome.run("mkdir 'My folder'; echo found > 'My folder/notes.txt'")?;
    pome.send("ca\tmy\tn\t\r")?;
    assert_eq!(pome.wait_for_prompt()?, "cat my\\ folder/notes.txt \nfound");
    pome.send("re\tse\tsou\t\r")?;
    assert_eq!(pome.wait_for_prompt()?, "re\nreboot  reset");
    pome.wait_for_log("resetting sound").map(drop)
}
