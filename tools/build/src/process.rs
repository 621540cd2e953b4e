//! Running other programs, and telling the user about it.

use std::collections::btree_map::{BTreeMap, Entry};
use std::env;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

/// Prints a line of progress, aligned with cargo's.
pub fn status(verb: &str, detail: impl Display) {
    eprintln!("{verb:>12} {detail}");
}

/// The cargo that started this process, or else the one on the path.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Runs `command` on the user's terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{} failed ({status})", title(command));
    Ok(())
}

/// What `command` prints. Its errors go to the terminal.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| cannot_start(command))?;
    let status = output.status;
    ensure!(status.success(), "{} failed ({status})", title(command));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What a tool says of itself, such as its version. It is asked only once, however many programs
/// this process builds.
pub fn probe(command: &mut Command) -> Result<Output> {
    static ANSWERS: Mutex<BTreeMap<String, Output>> = Mutex::new(BTreeMap::new());
    let mut answers = ANSWERS.lock().expect("nothing panics with the lock");
    let output = match answers.entry(format!("{command:?}")) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(place) => {
            place.insert(command.output().with_context(|| cannot_start(command))?)
        }
    };
    let (status, errors) = (output.status, String::from_utf8_lossy(&output.stderr));
    ensure!(
        status.success(),
        "{} failed ({status})\n{errors}",
        title(command)
    );
    Ok(output.clone())
}

/// Where the program called `name` is on the path. On Windows, `.exe` may be left out.
pub fn find(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which(name).ok()
}

fn cannot_start(command: &Command) -> String {
    let program = command.get_program();
    let is_rust = program == "cargo" || program == "rustc";
    let advice = is_rust.then_some(", which comes with Rust (https://rustup.rs)");
    format!("cannot start {}{}", program.display(), advice.unwrap_or(""))
}

/// The program and its first argument, such as `cargo build`.
fn title(command: &Command) -> String {
    let program = PathBuf::from(command.get_program());
    let words = program.file_stem().into_iter().chain(command.get_args());
    let words: Vec<_> = words.take(2).map(OsStr::to_string_lossy).collect();
    format!("`{}`", words.join(" "))
}
