//! A command that makes one file, and runs again only if it or something that it read has changed.
//!
//! A stamp beside the output records the command, and a hash of each input and of the output.

use std::fs;
use std::io::{IsTerminal, stderr};
use std::mem::take;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};

use super::advice;
use crate::{Sandbox, cache};

pub struct Step {
    /// What follows "cannot" if it fails.
    pub purpose: String,
    /// What else the output depends on, such as the tool's version.
    pub context: String,
    pub command: Command,
    pub inputs: Inputs,
    pub output: PathBuf,
}

pub enum Inputs {
    /// A compiler lists them in this file.
    Depfile(PathBuf),
    Known(Vec<PathBuf>),
}

impl Step {
    pub fn is_fresh(&self) -> bool {
        let recorded = fs::read_to_string(self.stamp_file());
        recorded.is_ok_and(|stamp| self.stamp(SystemTime::now()) == Some(stamp))
    }

    pub fn run(&self) -> Result<()> {
        fs::create_dir_all(self.folder_of_output())?;
        _ = fs::remove_file(self.stamp_file());

        let mut command = Command::new(self.command.get_program());
        command.args(self.command.get_args()).stdin(Stdio::null());
        command.current_dir(self.working_folder());
        for (name, value) in self.command.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        if matches!(self.inputs, Inputs::Depfile(_)) && stderr().is_terminal() {
            command.arg("-fdiagnostics-color=always");
        }
        let (started, purpose) = (SystemTime::now(), &self.purpose);
        let output = command
            .output()
            .with_context(|| format!("cannot {purpose}"))?;
        // Taken whole, so that the messages of parallel steps do not mingle.
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "cannot {purpose} ({})\n{}{}",
            output.status,
            messages.trim_end(),
            advice::on(&messages)
        );
        eprint!("{messages}");
        if let Some(stamp) = self.stamp(started) {
            fs::write(self.stamp_file(), stamp)?;
        }
        Ok(())
    }

    /// Leaves no stamp, since a sandbox is used once.
    pub fn run_in(&self, sandbox: &mut Sandbox) -> Result<()> {
        fs::create_dir_all(self.folder_of_output())?;
        sandbox.run(&self.command).map_err(|error| {
            let messages = format!("{error:#}");
            let (purpose, advice) = (&self.purpose, advice::on(&messages));
            anyhow!("cannot {purpose}\n{messages}{advice}")
        })
    }

    fn folder_of_output(&self) -> &Path {
        self.output
            .parent()
            .expect("an output is in the scratch folder")
    }

    fn working_folder(&self) -> &Path {
        self.command
            .get_current_dir()
            .unwrap_or(self.folder_of_output())
    }

    fn stamp_file(&self) -> PathBuf {
        self.output.with_added_extension("stamp")
    }

    /// `None` if a file is gone, or an input has changed after `read_at`.
    fn stamp(&self, read_at: SystemTime) -> Option<String> {
        let inputs = match &self.inputs {
            Inputs::Depfile(file) => prerequisites(&fs::read_to_string(file).ok()?),
            Inputs::Known(inputs) => inputs.clone(),
        };
        let output = cache::digest(&self.output).ok()?;
        let mut stamp = format!("{}\n{:?}\n{output:x}\n", self.context, self.command);
        for input in inputs {
            let path = self.working_folder().join(&input);
            let digest = cache::digest(&path).ok()?;
            if fs::metadata(&path).ok()?.modified().ok()? > read_at {
                return None;
            }
            stamp += &format!("{input:?} {digest:x}\n");
        }
        Some(stamp)
    }
}

/// The files after the colon of a rule, in make's syntax.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let list = rule.split_once(':').map_or("", |(_target, list)| list);
    let (mut files, mut file) = (Vec::new(), String::new());
    let mut characters = list.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some(' ' | '#')) | ('$', Some('$')) => file.extend(characters.next()),
            ('\\', Some('\r' | '\n')) => {}
            (' ' | '\r' | '\n', _) if file.is_empty() => {}
            (' ' | '\r' | '\n', _) => files.push(take(&mut file).into()),
            _ => file.push(character),
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_in_a_depfile_are_undone() {
        let rule = "object: /my\\ game/a.c \\\n b\\#$$.h C:\\c.h \\\r\n d.h";
        let expected = ["/my game/a.c", "b#$.h", "C:\\c.h", "d.h"];
        assert_eq!(prerequisites(rule), expected.map(PathBuf::from));
    }
}
