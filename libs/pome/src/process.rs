//! Starting other programs, and waiting for them.
//!
//! ```no_run
//! # fn example() -> Result<(), pome::process::Error> {
//! use pome::process::Command;
//!
//! let (reader, writer) = pome::io::pipe()?;
//! let child = Command::new("wc").arg("-l").stdin(reader).spawn()?;
//! writer.write(b"one\ntwo\n")?;
//! drop(writer);
//! assert!(child.wait().is_success());
//! # Ok(())
//! # }
//! ```
//!
//! A child ends when its parent does. It can take the screen, keys and sound from its parent, unless
//! that has the screen or a stream of samples open. They come back when it ends.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

use pome_protocols::modes::Modes;
use pome_protocols::system::{self, ChildEnd, Outcome, Pid};
use pome_rt::{EXTRA, Ending, TaskPage, sys};
use spin::mutex::SpinMutex;

use crate::focus;
use crate::io::{self, PipeEnd, Standard, Stream};

/// Why a program could not be started.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// With the name.
    NotFound(String),
    /// The name, arguments and streams do not fit in 1,536 bytes.
    TooLong,
    /// With the reason.
    Refused(String),
    /// A stream could not be passed on.
    Io(io::Error),
}

impl<Cause: Into<io::Error>> From<Cause> for Error {
    fn from(error: Cause) -> Self {
        Self::Io(error.into())
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound(name) => write!(formatter, "there is no program or command '{name}'"),
            Self::TooLong => write!(
                formatter,
                "a command can have {} bytes",
                TaskPage::TEXT_SIZE
            ),
            Self::Refused(reason) => formatter.write_str(reason),
            Self::Io(error) => error.fmt(formatter),
        }
    }
}

impl core::error::Error for Error {}

/// A program to start. It has this one's streams and folder, unless it is given others.
#[derive(Clone, Debug)]
pub struct Command {
    words: Vec<String>,
    streams: Vec<(u8, Stream)>,
    is_background: bool,
}

/// A program that has been started.
#[derive(Debug, PartialEq, Eq)]
pub struct Child(Pid);

/// How a program has ended.
#[derive(Clone, Debug)]
pub struct Status {
    end: ChildEnd,
    report: String,
}

struct Record {
    pid: Pid,
    /// The ends of pipes that it may not have claimed yet.
    offers: Vec<PipeEnd>,
    status: Option<Status>,
}

/// As in Unix shells, a program that is ended by a signal has this plus its number as its status.
pub(crate) const SIGNAL_STATUS_BASE: u8 = 128;

static CHILDREN: SpinMutex<Vec<Record>> = SpinMutex::new(Vec::new());

impl Command {
    /// The program called `name`, as `ls` lists it.
    pub fn new(name: &str) -> Self {
        Self {
            words: alloc::vec![name.into()],
            streams: Vec::new(),
            is_background: false,
        }
    }

    /// Adds an argument.
    pub fn arg(mut self, argument: &str) -> Self {
        self.words.push(argument.into());
        self
    }

    /// Adds several.
    pub fn args(self, arguments: impl IntoIterator<Item: AsRef<str>>) -> Self {
        arguments
            .into_iter()
            .fold(self, |command, argument| command.arg(argument.as_ref()))
    }

    /// Sets what it reads.
    pub fn stdin(self, stream: impl Into<Stream>) -> Self {
        self.stream(Standard::Input as u8, stream.into())
    }

    /// Sets where it prints.
    pub fn stdout(self, stream: impl Into<Stream>) -> Self {
        self.stream(Standard::Output as u8, stream.into())
    }

    /// Sets where its complaints go.
    pub fn stderr(self, stream: impl Into<Stream>) -> Self {
        self.stream(Standard::Error as u8, stream.into())
    }

    #[doc(hidden)]
    pub fn stream(mut self, number: u8, stream: Stream) -> Self {
        self.streams.retain(|&(other, _)| other != number);
        self.streams.push((number, stream));
        self
    }

    /// For a shell: Ctrl+C is not meant for it.
    #[doc(hidden)]
    pub fn in_background(self, is_background: bool) -> Self {
        Self {
            is_background,
            ..self
        }
    }

    /// Starts it. This program's own holds on the pipes that it was given end here.
    pub fn spawn(self) -> Result<Child, Error> {
        self.spawn_with(&[])
    }

    /// The same, with variables for a C program's environment.
    #[doc(hidden)]
    pub fn spawn_with(mut self, variables: &[String]) -> Result<Child, Error> {
        if self
            .words
            .iter()
            .any(|word| word.starts_with(EXTRA) || word.contains('\0'))
        {
            return Err(Error::Refused(
                "an argument cannot hold a zero byte, or start with a byte of 1".into(),
            ));
        }
        for standard in [Standard::Input, Standard::Output, Standard::Error] {
            if self
                .streams
                .iter()
                .all(|&(number, _)| number != standard as u8)
            {
                self.streams.push((standard as u8, standard.stream()));
            }
        }
        let mut offers = Vec::new();
        let is_usual =
            |(number, stream): &&(u8, Stream)| *number < 3 && matches!(stream, Stream::Terminal);
        for (number, stream) in self.streams.iter().filter(|stream| !is_usual(stream)) {
            let (word, offer) = stream.offer(*number)?;
            self.words.push(word);
            offers.extend(offer);
        }
        self.words.extend(
            variables
                .iter()
                .map(|variable| format!("{EXTRA}={variable}")),
        );
        focus::lend();
        let words = Vec::from_iter(self.words.iter().map(String::as_str));
        let pid = system::spawn(&words, self.is_background).map_err(|error| match error.0 {
            crate::Error::OutOfRange => Error::TooLong,
            _ => {
                // `init` gives only a sentence, so a missing program is known by that.
                let reason = error.to_string();
                let missing = Error::NotFound(words[0].into());
                if reason == missing.to_string() {
                    missing
                } else {
                    Error::Refused(reason)
                }
            }
        })?;
        CHILDREN.lock().push(Record {
            pid,
            offers,
            status: None,
        });
        Ok(Child(pid))
    }

    /// As [`Self::spawn`], but a name such as `echo` or `sh` that is no program's goes to the shell.
    #[doc(hidden)]
    pub fn spawn_or_interpret(self, variables: &[String]) -> Result<Child, Error> {
        const BUILT_IN: [&str; 14] = [
            "sh", "echo", "true", "false", "ls", "pwd", "mkdir", "mv", "rm", "df", "sync", "ps",
            "date", "uptime",
        ];
        let mut interpreted = self.clone();
        match self.spawn_with(variables) {
            Err(Error::NotFound(name)) if BUILT_IN.contains(&name.as_str()) => {
                interpreted.words.insert(0, "subshell".into());
                interpreted.spawn_with(variables)
            }
            outcome => outcome,
        }
    }
}

impl Child {
    /// The number that `ps` shows.
    pub fn id(&self) -> u32 {
        self.0.0
    }

    /// Ends it, and all that it has started. It must still be waited for.
    pub fn kill(&self) {
        // It may have ended already.
        _ = system::kill(self.0);
    }

    /// Waits for its end.
    pub fn wait(self) -> Status {
        loop {
            if let Some(status) = take_end(|id| id == self.id()) {
                return status;
            }
            sys::wait(system::NEWS);
        }
    }

    /// Its status if it has ended, which is given only once.
    pub fn try_wait(&self) -> Option<Status> {
        take_end(|id| id == self.id())
    }
}

impl Status {
    /// Whether its exit status is zero.
    pub fn is_success(&self) -> bool {
        self.code() == 0
    }

    /// The exit status, as `$?` has it: 1 for an error from `main`, 139 for a wild pointer, 134 for
    /// a panic, 137 if it was killed and 130 for Ctrl+C.
    pub fn code(&self) -> u8 {
        match (self.end.signal, self.end.status) {
            (0, 0) => (self.end.outcome != Outcome::Succeeded as u32).into(),
            (0, status) => status,
            (signal, _) => SIGNAL_STATUS_BASE + signal,
        }
    }

    /// Why it failed, in a sentence. It may be empty.
    pub fn report(&self) -> &str {
        &self.report
    }

    /// Whether the report says more than the status does.
    #[doc(hidden)]
    pub fn is_worth_reporting(&self) -> bool {
        self.end.status == 0 && self.end.outcome == Outcome::Failed as u32
    }

    #[doc(hidden)]
    pub fn raw(&self) -> ChildEnd {
        self.end
    }

    #[doc(hidden)]
    pub fn modes(&self) -> Modes {
        Modes::from_bits_retain(self.end.modes)
    }
}

/// Ends this program with an exit status.
pub fn exit(status: u8) -> ! {
    let name = pome_rt::name();
    match status {
        0 => pome_rt::exit(Ending::Succeeded, ""),
        _ => pome_rt::exit_with(
            Ending::Failed,
            status,
            format_args!("{name} exited with status {status}"),
        ),
    }
}

pub(crate) fn has_children() -> bool {
    has_child(|_| true)
}

/// Whether a child whose id `is_wanted` has yet to be waited for.
#[doc(hidden)]
pub fn has_child(is_wanted: impl Fn(u32) -> bool) -> bool {
    CHILDREN.lock().iter().any(|child| is_wanted(child.pid.0))
}

/// Asks `init` for the children that have ended, and notes the status of each.
pub(crate) fn collect() {
    while let Ok(end) = system::CLIENT.collect()
        && end.outcome != 0
    {
        let report = TaskPage::own().read_text().as_str().into();
        if let Some(child) = CHILDREN
            .lock()
            .iter_mut()
            .find(|child| child.pid == end.pid)
        {
            child.offers.clear();
            child.status = Some(Status { end, report });
        }
    }
}

/// The status of a child that has ended, if its id `is_wanted`.
#[doc(hidden)]
pub fn take_end(is_wanted: impl Fn(u32) -> bool) -> Option<Status> {
    collect();
    let mut children = CHILDREN.lock();
    let has_ended = |child: &Record| child.status.is_some() && is_wanted(child.pid.0);
    let index = children.iter().position(has_ended)?;
    children.remove(index).status
}
