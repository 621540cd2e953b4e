//! The disks that `run`, `test`, `conform` and `compare` give their machines.

#![cfg(unix)]

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use pome_harness::PROMPT;
use pome_harness::qemu::Tethered;
use tempfile::{NamedTempFile, TempDir};

/// It may have to compile the system first.
const PATIENCE: Duration = Duration::from_secs(300);

/// Has a data folder of its own. In a command, `~` is that folder.
struct User(TempDir);

impl User {
    fn new() -> Self {
        Self(TempDir::with_prefix("data, ").unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn start(&self, line: &str) -> Process {
        let (home, output) = (
            self.0.path().to_str().unwrap(),
            NamedTempFile::new().unwrap(),
        );
        let append = || File::options().append(true).open(&output).unwrap();
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(line.split(' ').map(|word| word.replace('~', home)));
        xtask.env("XDG_DATA_HOME", home).stdin(Stdio::piped());
        let xtask = Tethered::spawn(xtask.stdout(append()).stderr(append())).unwrap();
        Process { xtask, output }
    }

    #[track_caller]
    fn does(&self, line: &str) -> String {
        self.start(line).finish(true)
    }

    #[track_caller]
    fn boot(&self, options: &str) -> Process {
        let mut machine = self.start(format!("run --headless {options}").trim_end());
        machine.wait_until(|machine| machine.text().contains(PROMPT));
        machine
    }
}

struct Process {
    xtask: Tethered,
    output: NamedTempFile,
}

impl Process {
    fn text(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.output).unwrap()).into()
    }

    #[track_caller]
    fn wait_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        loop {
            let is_over = self.xtask.exit_status().is_some() || start.elapsed() > PATIENCE;
            if is_done(self) {
                return;
            }
            assert!(!is_over, "{}", self.text());
            thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    fn finish(mut self, succeeds: bool) -> String {
        self.wait_until(|process| process.xtask.exit_status().is_some());
        let status = self.xtask.exit_status().unwrap();
        assert_eq!(status.success(), succeeds, "{}", self.text());
        self.text()
    }

    /// Enters each command, and then `poweroff`. Returns all that was printed.
    #[track_caller]
    fn enter(mut self, commands: &[&str]) -> String {
        let mut input = self.xtask.child.stdin.take().unwrap();
        for command in commands {
            writeln!(input, "{command}").unwrap();
            self.wait_until(|machine| {
                let text = machine.text();
                let rest = text.rsplit_once(&format!("{command}\r"));
                rest.is_some_and(|(_, rest)| rest.contains(PROMPT))
            });
        }
        writeln!(input, "poweroff").unwrap();
        self.finish(true)
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[test]
fn run_keeps_one_disk_which_one_machine_has_at_a_time() {
    let user = User::new();
    user.boot("--no-disk").enter(&[]);
    assert!(!user.path("pome").exists());

    let first = user.boot("");
    assert_has(&user.boot("").enter(&[]), "no disk");
    for line in [
        "disk rm ~/pome/disk.img x",
        "run --headless --disk ~/pome/disk.img",
    ] {
        assert_has(&user.start(line).finish(false), "disk.img is in use");
    }
    assert_has(&first.enter(&["mkdir kept"]), "pome/disk.img");
    assert_has(&user.boot("--swap disk=ata").enter(&["ls /"]), "kept");
    user.does("disk check ~/pome/disk.img");
}

#[test]
fn scenarios_share_a_disk_only_if_it_is_named() {
    let user = User::new();
    fs::write(user.path("a.scenario"), "run mkdir made\nrun sync").unwrap();
    fs::write(user.path("b.scenario"), "run mkdir made").unwrap();
    user.does("test ~ --jobs 1");
    assert!(!user.path("pome").exists());

    let line = "test ~ --disk ~/d.img";
    assert_has(&user.start(line).finish(false), "there is no disk");
    user.does("disk new ~/d.img");
    assert_has(&user.start(line).finish(false), "1 passed, 1 failed");
    assert_has(&user.does("disk ls ~/d.img"), "made/");
}

#[test]
fn a_replay_has_the_disk_as_it_was_recorded() {
    for driver in ["virtio-blk", "ata"] {
        let user = User::new();
        fs::write(user.path("note"), "as it was\n").unwrap();
        user.does("disk new ~/d.img --size 8");
        user.does("disk put ~/d.img ~/note");
        let before = fs::read(user.path("d.img")).unwrap();

        let machine = user.boot(&format!(
            "--swap disk={driver} --disk ~/d.img --record ~/a.rec"
        ));
        let recorded = machine.enter(&["cp note b", "sync", "cat b", "uptime"]);
        assert_has(&recorded, "as it was");
        assert!(fs::read(user.path("d.img")).unwrap() == before);

        user.does("disk rm ~/d.img note");
        let replayed = user.does(&format!(
            "run --headless --swap disk={driver} --replay ~/a.rec"
        ));
        let session = &recorded[recorded.find(PROMPT).unwrap()..recorded.rfind(PROMPT).unwrap()];
        assert_has(&replayed, session);
    }
}

#[test]
fn each_disk_driver_conforms() {
    for driver in ["virtio-blk", "ata", "ramdisk"] {
        User::new().does(&format!("conform {driver}"));
    }
}

#[test]
fn two_disk_drivers_are_compared() {
    assert_has(
        &User::new().does("compare disk virtio-blk ata"),
        "median latency",
    );
}
