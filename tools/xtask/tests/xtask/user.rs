//! Somebody who runs `cargo xtask` from a script.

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
pub struct User(TempDir);

impl User {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("data, ").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::create_dir_all(self.path(name).with_file_name("")).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let home = self.0.path().to_str().unwrap();
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(line.split(' ').map(|word| word.replace('~', home)));
        xtask.env("XDG_DATA_HOME", home);
        xtask
    }

    pub fn start(&self, line: &str) -> Process {
        Process::start(&mut self.command(line))
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut is_done: impl FnMut() -> bool) {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < PATIENCE, "waited for {what}");
            thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    pub fn does(&self, line: &str) -> String {
        self.start(line).finish(true)
    }

    #[track_caller]
    pub fn boot(&self, options: &str) -> Process {
        let mut machine = self.start(format!("run --headless {options}").trim_end());
        machine.wait_until(|machine| machine.text().contains(PROMPT));
        machine
    }
}

pub struct Process {
    pub xtask: Tethered,
    output: NamedTempFile,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let append = || File::options().append(true).open(&output).unwrap();
        command.stdin(Stdio::piped()).stdout(append());
        let xtask = Tethered::spawn(command.stderr(append())).unwrap();
        Self { xtask, output }
    }

    /// Gives it all of its input at once.
    pub fn reading(mut self, script: &str) -> Self {
        let mut input = self.xtask.child.stdin.take().unwrap();
        input.write_all(script.as_bytes()).unwrap();
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.output).unwrap()).into()
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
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
    pub fn finish(mut self, succeeds: bool) -> String {
        self.wait_until(|process| process.xtask.exit_status().is_some());
        let status = self.xtask.exit_status().unwrap();
        assert_eq!(status.success(), succeeds, "{}", self.text());
        self.text()
    }

    /// Enters each command, and then `poweroff`. Returns all that was printed.
    #[track_caller]
    pub fn enter(mut self, commands: &[&str]) -> String {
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
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
