//! `run` in a script: it ends, and its status tells how.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use pome_harness::PROMPT;
use pome_harness::qemu::Tethered;

use crate::user::{Process, User, assert_has};

pub const RUN: &str = "run --headless --no-disk";

#[test]
fn a_machine_that_cannot_go_on_is_a_failure() {
    let user = User::new();
    for (options, last_words) in [
        ("--memory 8", "kernel panic: too little memory"),
        ("--qemu-arg -cpu --qemu-arg qemu32", "needs a 64-bit CPU"),
    ] {
        let text = user.start(&format!("{RUN} {options}")).finish(false);
        assert_has(&text, last_words);
        assert_has(&text, "error: the machine has halted");
    }
}

#[test]
fn the_lines_after_a_reboot_are_run_by_pipe_and_by_socket() {
    let user = User::new();
    for variables in [&[][..], &[("POME_COM1_SOCKET", "1")]] {
        let run = Process::start(user.command(RUN).envs(variables.iter().copied()));
        let text = run.reading("reboot\r\necho again\npoweroff\n").finish(true);
        assert_eq!(text.matches("Type help").count(), 2, "{text}");
        assert_has(&text, "\nagain\r\n");
    }
}

#[test]
fn poweroff_waits_for_the_app_and_the_status_is_the_apps() {
    let user = User::new();
    let run = |app| user.start(&format!("{RUN} {app}")).reading("poweroff\n");
    let game = run("snake --play --auto --turbo --once --size 6x6");
    assert_has(&game.finish(true), "snake: end result=won");
    assert_has(&run("snake --fast").finish(false), "unknown flag");
}

#[test]
fn a_silent_machine_ends_when_its_output_is_closed() {
    let user = User::new();
    let mut run = user.command(RUN);
    run.stdin(Stdio::null()).stdout(Stdio::piped());
    let mut run = Tethered::spawn(run.stderr(Stdio::null())).unwrap();
    let mut words = BufReader::new(run.child.stdout.take().unwrap()).split(b' ');
    assert!(words.any(|word| word.unwrap().ends_with(b"pome>")));
    drop(words);
    user.wait_until("`run` to end", || run.exit_status().is_some());
    assert_eq!(run.exit_status().unwrap().code(), Some(1));
}

#[test]
fn even_sigkill_leaves_no_temporary_file() {
    let user = User::new();
    let temporary = user.path("tmp");
    fs::create_dir(&temporary).unwrap();
    let count = || fs::read_dir(&temporary).unwrap().count();
    let mut run = Process::start(user.command(RUN).env("TMPDIR", &temporary));
    run.wait_until(|run| run.text().contains(PROMPT));
    assert_eq!(count(), 1);
    run.xtask.child.kill().unwrap();
    user.wait_until("the folder to go", || count() == 0);
}
