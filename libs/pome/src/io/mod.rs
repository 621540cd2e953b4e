//! Standard input and output, and pipes.
//!
//! They are the shell's terminal, unless the program's parent has put a pipe or a file in its place.

mod pipe;
#[doc(hidden)]
#[allow(missing_docs, unused_parens)]
pub mod pipes;
mod stream;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod terminal;

use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use pome_protocols::system::Signal;
use pome_rt::Ending;
use spin::mutex::SpinMutex;

use crate::files::{self, File};
use crate::process::SIGNAL_STATUS_BASE;
pub use pipe::{PipeEnd, pipe, wait_or};
pub use pipes::Error as PipeError;
pub use stream::{Stream, take_inherited};

/// Why reading or writing failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Of the terminal.
    Pome(crate::Error),
    /// Of a pipe.
    Pipe(PipeError),
    /// Of a file.
    File(files::Error),
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Pome(error)
    }
}

impl From<PipeError> for Error {
    fn from(error: PipeError) -> Self {
        Self::Pipe(error)
    }
}

impl From<files::Error> for Error {
    fn from(error: files::Error) -> Self {
        Self::File(error)
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pome(error) => error.fmt(formatter),
            Self::Pipe(error) => error.fmt(formatter),
            Self::File(error) => error.fmt(formatter),
        }
    }
}

impl core::error::Error for Error {}

/// One of a program's three streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// What [`read`] reads.
    Input = 0,
    /// Where [`print!`](crate::print) goes.
    Output = 1,
    /// Where [`eprintln!`](crate::eprintln) goes.
    Error = 2,
}

struct Streams {
    streams: [Stream; 3],
    files: [Option<File>; 3],
}

/// While this is `Some`, the standard output goes here.
static CAPTURED: SpinMutex<Option<Vec<u8>>> = SpinMutex::new(None);

fn with_streams<T>(action: impl FnOnce(&mut Streams) -> T) -> T {
    static STREAMS: SpinMutex<Option<Streams>> = SpinMutex::new(None);
    action(STREAMS.lock().get_or_insert_with(|| {
        let mut streams = [const { Stream::Terminal }; _];
        for (number, stream) in take_inherited().filter(|&(number, _)| number < 3) {
            streams[usize::from(number)] = stream;
        }
        Streams {
            streams,
            files: [const { None }; _],
        }
    }))
}

impl Streams {
    fn file(&mut self, which: Standard) -> Result<Option<&mut File>, Error> {
        let file = &mut self.files[which as usize];
        if file.is_none() {
            *file = self.streams[which as usize].open()?;
        }
        Ok(file.as_mut())
    }
}

impl Standard {
    /// What it is, to pass on to a child.
    pub fn stream(self) -> Stream {
        with_streams(|own| own.streams[self as usize].clone())
    }

    /// Whether a person is at the other end.
    pub fn is_terminal(self) -> bool {
        let is_captured = self == Self::Output && CAPTURED.lock().is_some();
        !is_captured && matches!(self.stream(), Stream::Terminal)
    }

    /// Writes all of `bytes`. A terminal shows them as UTF-8.
    pub fn write(self, bytes: &[u8]) -> Result<(), Error> {
        if let (Self::Output, Some(captured)) = (self, &mut *CAPTURED.lock()) {
            captured.extend_from_slice(bytes);
            return Ok(());
        }
        with_streams(|own| {
            if let Some(file) = own.file(self)? {
                return Ok(file.write(bytes)?);
            }
            match &own.streams[self as usize] {
                Stream::Pipe(end) => end.write(bytes)?,
                Stream::Terminal => terminal::write(bytes),
                _ => {}
            }
            Ok(())
        })
    }
}

/// Waits for input, and returns how many bytes it has put in `bytes`. Zero is the end of the input.
/// A terminal gives a line at a time, and Ctrl+D ends it.
pub fn read(bytes: &mut [u8]) -> Result<usize, Error> {
    with_streams(|own| {
        if let Some(file) = own.file(Standard::Input)? {
            return Ok(file.read(bytes)?);
        }
        match &own.streams[Standard::Input as usize] {
            Stream::Pipe(end) => Ok(end.read(bytes)?),
            Stream::Terminal => Ok(terminal::read(bytes)?),
            _ => Ok(0),
        }
    })
}

/// Writes `bytes` to the standard output. If that fails the program ends, and quietly if it is
/// because nobody is reading.
pub fn write(bytes: &[u8]) {
    Standard::Output
        .write(bytes)
        .unwrap_or_else(|error| give_up(error));
}

/// Ends the program, since one of its streams has failed.
#[doc(hidden)]
pub fn give_up(error: impl Into<Error>) -> ! {
    match error.into() {
        Error::Pipe(PipeError::Broken) => pome_rt::exit_with(
            Ending::Failed,
            SIGNAL_STATUS_BASE + Signal::BrokenPipe as u8,
            "",
        ),
        error => pome_rt::exit(
            Ending::Failed,
            format_args!(
                "{} cannot use its input or output: {error}",
                pome_rt::name()
            ),
        ),
    }
}

/// Runs `action`, and returns what it has written to the standard output in place of writing it.
#[doc(hidden)]
pub fn capture<T>(action: impl FnOnce() -> T) -> (T, Vec<u8>) {
    *CAPTURED.lock() = Some(Vec::new());
    (action(), CAPTURED.lock().take().unwrap_or_default())
}

/// Gathers the pieces of one `print!`, so that most take one request.
struct Gatherer(Standard, heapless::Vec<u8, 512>);

impl Gatherer {
    fn send(&mut self, bytes: &[u8]) {
        for bytes in [&self.1[..], bytes]
            .into_iter()
            .filter(|bytes| !bytes.is_empty())
        {
            self.0.write(bytes).unwrap_or_else(|error| give_up(error));
        }
        self.1.clear();
    }
}

impl Write for Gatherer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.1.extend_from_slice(text.as_bytes()).is_err() {
            self.send(text.as_bytes());
        }
        Ok(())
    }
}

#[doc(hidden)]
pub fn print(to: Standard, text: fmt::Arguments) {
    if to.is_terminal() {
        return terminal::print(text);
    }
    let mut gatherer = Gatherer(to, heapless::Vec::new());
    _ = gatherer.write_fmt(text);
    gatherer.send(&[]);
}
