//! Runs command lines: starts each pipeline's programs, joins them, and waits.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use command_line::syntax::{self, Condition, Pipeline, Target};
use pome::io::{self, PipeEnd, Standard, Stream};
use pome::process::{self, Child, Command, Error, Status};
use pome_protocols::system::Outcome;
use pome_protocols::terminal::FRESH_LINE;

use crate::builtins::{self, Builtin};

const FAILED: u8 = 1;
const BAD_SYNTAX: u8 = 2;
const CANNOT_START: u8 = 126;
const NOT_FOUND: u8 = 127;
const INTERRUPTED: u8 = 130;

/// Why a command has not run, and the exit status for that.
type Failure = (u8, String);

#[derive(Default)]
pub struct Jobs {
    /// `$?`
    pub status: u8,
    /// Whether a person is reading, who should be told even of a plain exit status.
    pub is_interactive: bool,
    /// What built-in commands have printed, and their pipes have had no room for yet.
    unsent: Vec<(PipeEnd, Vec<u8>)>,
}

pub fn complain(reason: &str) {
    match Standard::Error.is_terminal() {
        true => pome::eprintln!("{FRESH_LINE}error: {reason}"),
        false => pome::eprintln!("error: {reason}"),
    }
}

impl Jobs {
    /// `wait` sleeps until there is news. It is given the programs that are in front.
    pub fn run(&mut self, line: &str, mut wait: impl FnMut(&[Child])) {
        let list = syntax::parse(line).unwrap_or_else(|reason| {
            self.fail((BAD_SYNTAX, reason.into()));
            Vec::new()
        });
        for pipeline in list {
            let is_due = match pipeline.condition {
                Condition::Always => true,
                Condition::AfterSuccess => self.status == 0,
                Condition::AfterFailure => self.status != 0,
            };
            if is_due && !self.run_pipeline(&pipeline, &mut wait) {
                return;
            }
        }
    }

    fn fail(&mut self, (status, reason): Failure) {
        complain(&reason);
        self.status = status;
    }

    /// Returns false if it was interrupted.
    fn run_pipeline(&mut self, pipeline: &Pipeline, wait: &mut impl FnMut(&[Child])) -> bool {
        let (before, mut front, mut last) = (self.status, Vec::new(), None);
        let mut input = Standard::Input.stream();
        for (index, command) in pipeline.commands.iter().enumerate() {
            let (next_input, output) = match index + 1 == pipeline.commands.len() {
                true => (Stream::Null, Standard::Output.stream()),
                false => match io::pipe() {
                    Ok((reader, writer)) => (reader.into(), writer.into()),
                    Err(error) => {
                        last = None;
                        self.fail((FAILED, error.to_string()));
                        break;
                    }
                },
            };
            let streams = [
                core::mem::replace(&mut input, next_input),
                output,
                Standard::Error.stream(),
            ];
            (self.status, last) = (0, None);
            match self.start(command, streams, before, pipeline.is_background) {
                Ok(child) => {
                    last = child.as_ref().map(Child::id);
                    front.extend(child.filter(|_| !pipeline.is_background));
                }
                Err(failure) => self.fail(failure),
            }
        }
        drop(input);
        self.await_all(front, last, wait)
    }

    /// The status of `last` becomes the shell's.
    fn await_all(
        &mut self,
        mut front: Vec<Child>,
        last: Option<u32>,
        wait: &mut impl FnMut(&[Child]),
    ) -> bool {
        let mut is_interrupted = false;
        loop {
            while let Some(status) = self.next_end() {
                let id = status.raw().pid.0;
                let was_in_front = front.extract_if(.., |child| child.id() == id).count() > 0;
                if was_in_front && status.raw().outcome == Outcome::Interrupted as u32 {
                    is_interrupted = true;
                    front.iter().for_each(Child::kill);
                } else if self.is_news(&status)
                    || was_in_front && !is_interrupted && is_killed(&status)
                {
                    complain(status.report());
                }
                if was_in_front && last == Some(id) {
                    self.status = status.code();
                }
            }
            if front.is_empty() {
                break;
            }
            wait(&front);
        }
        if is_interrupted {
            pome::println!("^C");
            self.status = INTERRUPTED;
        }
        !is_interrupted
    }

    pub fn is_news(&self, status: &Status) -> bool {
        let has_failed =
            status.raw().outcome == Outcome::Failed as u32 && !status.report().is_empty();
        has_failed && (self.is_interactive || status.is_worth_reporting())
    }

    /// Moves the output of built-in commands on, and returns the end of a child if one has ended.
    pub fn next_end(&mut self) -> Option<Status> {
        let status = process::take_end(|_| true);
        self.unsent.retain_mut(|(pipe, bytes)| {
            loop {
                match pipe.try_write(bytes) {
                    Ok(Some(length)) if length < bytes.len() => _ = bytes.drain(..length),
                    outcome => return outcome == Ok(None),
                }
            }
        });
        if let (Some(status), true) = (&status, self.is_interactive) {
            status
                .modes()
                .undo()
                .for_each(|sequence| pome::print!("{sequence}"));
        }
        status
    }

    fn start(
        &mut self,
        command: &syntax::Command,
        mut streams: [Stream; 3],
        last_status: u8,
        is_background: bool,
    ) -> Result<Option<Child>, Failure> {
        for (number, target) in &command.redirections {
            let (open, path): (fn(&str) -> _, _) = match target {
                Target::Read(path) => (Stream::read, path),
                Target::Create(path) => (Stream::create, path),
                Target::Append(path) => (Stream::append, path),
                Target::Stream(other) => {
                    streams[usize::from(*number)] = streams[usize::from(*other)].clone();
                    continue;
                }
            };
            let path = path.expand(last_status);
            streams[usize::from(*number)] =
                open(&path).map_err(|error| (FAILED, format!("{path}: {error}")))?;
        }
        let words = Vec::from_iter(command.words.iter().map(|word| word.expand(last_status)));
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let [input, output, errors] = streams;
        let (name, arguments) = match words[..] {
            [] => return Ok(None),
            ["exit"] if !self.is_interactive => process::exit(last_status),
            ["exit", status] if !self.is_interactive => {
                process::exit(status.parse().unwrap_or(BAD_SYNTAX))
            }
            ["run"] => return Err((BAD_SYNTAX, "usage: run NAME [ARGS] [&]".into())),
            ["run", name, ref arguments @ ..] => (name, arguments),
            [name, ref arguments @ ..] => match builtins::find(name) {
                Some(builtin) if !builtin.gives_way() => {
                    return self.run_builtin(builtin, arguments, output).map(|()| None);
                }
                _ => (name, arguments),
            },
        };
        let command = Command::new(name)
            .args(arguments)
            .in_background(is_background);
        match command.stdin(input).stdout(output).stderr(errors).spawn() {
            Ok(child) => Ok(Some(child)),
            Err(Error::NotFound(_)) => Err((NOT_FOUND, advice(name))),
            Err(error) => Err((CANNOT_START, error.to_string())),
        }
    }

    fn run_builtin(
        &mut self,
        builtin: &Builtin,
        arguments: &[&str],
        output: Stream,
    ) -> Result<(), Failure> {
        let (outcome, printed) = match output {
            Stream::Terminal if Standard::Output.is_terminal() => {
                (builtin.run(arguments), Vec::new())
            }
            _ => io::capture(|| builtin.run(arguments)),
        };
        let failed = |error: pome::files::Error| (FAILED, error.to_string());
        match output {
            _ if printed.is_empty() => {}
            // The reader has not started yet, and may never read.
            Stream::Pipe(pipe) if !is_own(&pipe) => self.unsent.push((pipe, printed)),
            Stream::Pipe(pipe) => pipe
                .write(&printed)
                .unwrap_or_else(|error| io::give_up(error)),
            Stream::Terminal => io::terminal::write(&printed),
            other => {
                if let Some(mut file) = other.open().map_err(failed)? {
                    file.write(&printed).map_err(failed)?;
                }
            }
        }
        match outcome {
            Err(reason) if reason.is_empty() => self.status = FAILED,
            outcome => outcome.map_err(|reason| (FAILED, reason))?,
        }
        Ok(())
    }
}

/// Whether the shell's own output goes there, so that its reader is running already.
fn is_own(pipe: &PipeEnd) -> bool {
    let mut own = [Standard::Output, Standard::Error]
        .into_iter()
        .map(Standard::stream);
    own.any(|stream| matches!(stream, Stream::Pipe(end) if end == *pipe))
}

fn is_killed(status: &Status) -> bool {
    status.raw().outcome == Outcome::Killed as u32
}

/// For a name that is no program's.
fn advice(name: &str) -> String {
    match name {
        "exit" | "quit" => format!("there is no '{name}'; `poweroff` turns the machine off"),
        _ if builtins::find(name).is_some() => format!("'{name}' is built in; leave out `run`"),
        _ => Error::NotFound(name.into()).to_string(),
    }
}
