//! From saving a file to running it. The edits are real ones, so they are made in a copy.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pome_build::process;
use pome_harness::PROMPT;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::Figure;
use super::timings::median;

const C_PROGRAMS: usize = 60;

/// A copy of the checkout that has been built once, and a cache of its own for `pome`.
pub struct Scratch(TempDir);

fn seconds(name: impl Into<String>, time: Duration) -> Figure {
    Figure::new(name, time.as_secs_f64(), "s")
}

fn timed(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{errors}");
    Ok(start.elapsed())
}

impl Scratch {
    pub fn copy_of(checkout: &Path) -> Result<Self> {
        let scratch = Self(tempfile::tempdir()?);
        let is_source = |name: &str| !["target", ".git", ".pome"].contains(&name);
        let walk = WalkDir::new(checkout).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_source)) {
            let entry = entry?;
            let copy = scratch
                .checkout()
                .join(entry.path().strip_prefix(checkout)?);
            if entry.file_type().is_dir() {
                fs::create_dir(copy)?;
            } else {
                fs::copy(entry.path(), copy)?;
            }
        }
        timed(&mut scratch.cargo("xtask build"))?;
        Ok(scratch)
    }

    fn checkout(&self) -> PathBuf {
        self.0.path().join("checkout")
    }

    fn cargo(&self, line: &str) -> Command {
        let mut cargo = process::cargo();
        cargo.args(line.split(' ')).current_dir(self.checkout());
        cargo.env_remove("CARGO_TARGET_DIR");
        cargo.env("XDG_DATA_HOME", self.0.path().join("data"));
        cargo
    }

    fn pome(&self, line: &str) -> Command {
        let mut pome = Command::new(self.checkout().join("target/release/pome"));
        pome.args(line.split(' ')).current_dir(self.0.path());
        pome.env("XDG_CACHE_HOME", self.0.path().join("cache"));
        pome.env("XDG_DATA_HOME", self.0.path().join("data"));
        pome
    }

    /// Adds `text` just after the first `opener` that follows `landmark`.
    fn insert(&self, file: &str, landmark: &str, opener: char, text: &str) -> Result<()> {
        let path = self.checkout().join(file);
        let mut source = fs::read_to_string(&path)?;
        let start = source.find(landmark);
        let place = start.and_then(|start| Some(start + source[start..].find(opener)?));
        source.insert_str(
            place.with_context(|| format!("{file} has no `{landmark}`"))? + 1,
            text,
        );
        Ok(fs::write(path, source)?)
    }

    /// Gives a function a statement that it has not had before.
    fn edit(&self, file: &str, function: &str) -> Result<()> {
        static EDITS: AtomicU32 = AtomicU32::new(0);
        let statement = format!("core::hint::black_box({});", EDITS.fetch_add(1, Relaxed));
        self.insert(file, &format!("fn {function}("), '{', &statement)
    }

    /// Returns when it has shown the prompt.
    fn start_machine(&self) -> Result<Child> {
        let mut run = self.cargo("xtask run --headless");
        let run = run.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = run.stderr(Stdio::null()).spawn()?;
        let (mut seen, mut byte) = (Vec::new(), [0]);
        while !seen.ends_with(PROMPT.as_bytes()) {
            let output = child.stdout.as_mut().expect("it is piped");
            let read = output.read_exact(&mut byte);
            read.context("`cargo xtask run` ended before the prompt")?;
            seen.extend(byte);
        }
        Ok(child)
    }

    fn time_to_prompt(&self) -> Result<Duration> {
        let start = Instant::now();
        let (machine, elapsed) = (self.start_machine()?, start.elapsed());
        power_off(machine).map(|()| elapsed)
    }

    pub fn runs(&self) -> Result<Vec<Figure>> {
        let unchanged = median(|| self.time_to_prompt())?;
        let edited = median(|| {
            self.edit("servers/pcspk/src/main.rs", "start")?;
            self.time_to_prompt()
        })?;
        Ok(vec![
            seconds("cargo xtask run, no change", unchanged).at_most(2),
            seconds("cargo xtask run, one driver edited", edited).at_most(5),
        ])
    }

    pub fn pushes(&self) -> Result<Vec<Figure>> {
        let machine = self.start_machine()?;
        let push = |(name, file, function)| {
            let time = median(|| {
                self.edit(file, function)?;
                timed(&mut self.cargo(&format!("xtask push {name}")))
            })?;
            Ok(seconds(format!("Push of {name}"), time).at_most(2))
        };
        let programs = [
            ("pcspk", "servers/pcspk/src/main.rs", "start"),
            ("snake", "apps/snake/src/lib.rs", "draw"),
            ("numbermaker", "apps/numbermaker/src/screens.rs", "draw"),
        ];
        let figures = programs.into_iter().map(push).collect();
        power_off(machine).and(figures)
    }

    /// Every program depends on the list of system calls, and so does `xtask` itself.
    pub fn new_system_call(&self) -> Result<Vec<Figure>> {
        let list = "pub enum Syscall";
        self.insert("libs/abi/src/syscall.rs", list, '{', "Spare = 99,")?;
        let mut shell = Command::new("sh");
        shell.args(["-c", r#""$0" xtask build >/dev/null 2>&1 && times"#]);
        shell.arg(process::cargo().get_program());
        let report = process::output(shell.current_dir(self.checkout()))?;
        // The shell's own times and its children's, each written as `1m2.5s`.
        let time = |word: &str| {
            let (minutes, seconds) = word.strip_suffix('s')?.split_once('m')?;
            Some(60.0 * minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()?)
        };
        let total = report.split_whitespace().map(time).sum::<Option<f64>>();
        let total = total.context("cannot read the output of `times`")?;
        Ok(vec![
            Figure::new("A new system call", total, "s of CPU").at_most(20),
        ])
    }

    /// With an installed `pome`, outside the checkout.
    pub fn folders(&self) -> Result<Vec<Figure>> {
        timed(&mut self.cargo("build --release --package pome"))?;
        let first_build = |name: &str| {
            timed(&mut self.pome(&format!("new app {name}")))?;
            timed(&mut self.pome(&format!("build --app {name}")))
        };
        first_build("first")?;
        let second = first_build("second")?;
        let size = size_of_folder(&self.0.path().join("second"));

        let mut build = String::from("build");
        for number in 0..C_PROGRAMS {
            timed(&mut self.pome(&format!("new app c{number} --lang c")))?;
            build += &format!(" --app c{number}");
        }
        timed(&mut self.pome(&build))?;
        let unchanged = median(|| timed(&mut self.pome(&build)))?;
        Ok(vec![
            seconds("First build of a second Rust folder", second)
                .at_most(5)
                .with_detail(format!("the folder then has {} MB", size / 1_000_000)),
            seconds(
                format!("No change, with {C_PROGRAMS} C programs"),
                unchanged,
            )
            .at_most(1),
        ])
    }
}

fn power_off(mut machine: Child) -> Result<()> {
    let input = machine.stdin.as_mut().expect("it is piped");
    input.write_all(b"poweroff\n")?;
    Ok(machine.wait_with_output().map(drop)?)
}

fn size_of_folder(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries
        .flat_map(|entry| entry.metadata())
        .map(|file| file.len())
        .sum()
}
