//! `run` on a terminal.

use std::io::Write;
use std::process::Command;

use pome_harness::PROMPT;

use crate::running::RUN;
use crate::user::{Process, assert_has};

/// Runs `line` in a shell on a terminal of its own, with `$RUN` as the command.
fn on_a_terminal(line: &str) -> Option<Process> {
    let Some(script) = pome_build::process::find("script") else {
        eprintln!("passed over: util-linux's `script` is not installed");
        return None;
    };
    let mut script = Command::new(script);
    let line = line.replace("$RUN", &format!("\"$XTASK\" {RUN}"));
    script.args(["--quiet", "--return", "--command", &line, "/dev/null"]);
    script.env("XTASK", env!("CARGO_BIN_EXE_xtask"));
    let mut terminal = Process::start(script.env("SHELL", "/bin/sh"));
    terminal.wait_until(|terminal| terminal.text().contains(PROMPT));
    Some(terminal)
}

/// Ends the process whose id the terminal's first line gives, and waits for its shell to succeed.
fn end_by_signal(terminal: Process) -> String {
    let pid = pome_harness::Fields::of(terminal.text().lines().next().unwrap()).number("pid");
    let kill = Command::new("sh")
        .args(["-c", &format!("kill {pid}")])
        .status();
    assert!(kill.unwrap().success());
    terminal.finish(true)
}

#[test]
fn a_terminal_is_left_alone_from_the_background() {
    // `timeout` starts a process group of its own.
    let line = r#"sh -c 'echo "pid=$$ "; exec timeout 600 $RUN'; true"#;
    if let Some(terminal) = on_a_terminal(line) {
        assert_has(&end_by_signal(terminal), "in the background");
    }
}

#[test]
fn a_terminal_passes_ctrl_c_on_and_is_restored_after_a_signal() {
    let line = r#"before=$(stty -g); sh -c 'echo "pid=$$ "; exec $RUN'; [ $(stty -g) = $before ]"#;
    let Some(mut terminal) = on_a_terminal(line) else {
        return;
    };
    let mut keys = terminal.xtask.child.stdin.take().unwrap();
    keys.write_all(b"dropped\x03echo kept\r").unwrap();
    terminal.wait_until(|terminal| terminal.text().contains("\nkept"));
    end_by_signal(terminal);
}
