//! What a program is given to read and write, and how that is passed to it.
//!
//! Each stream is a word of the command, after the arguments: its number, a letter and the rest.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::pipes::Handle;
use super::{Error, PipeEnd};
use crate::files::{self, File, Mode, SeekFrom};

/// Where a program's input comes from, or its output goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stream {
    /// That of its shell.
    Terminal,
    /// `/dev/null`: it has no input, and takes any output.
    Null,
    /// The program gets a hold of its own on that end.
    Pipe(PipeEnd),
    /// The program opens the file for itself, so it must be allowed to call `files`.
    File {
        /// From the root.
        path: String,
        /// How it is opened.
        mode: Mode,
        /// Where it starts, unless it appends.
        offset: u64,
    },
}

impl From<PipeEnd> for Stream {
    fn from(end: PipeEnd) -> Self {
        Self::Pipe(end)
    }
}

impl Stream {
    /// A file to read, which must exist.
    pub fn read(path: &str) -> Result<Self, files::Error> {
        Self::file(path, Mode::READ, Mode::empty())
    }

    /// A file to write, which is made or emptied now.
    pub fn create(path: &str) -> Result<Self, files::Error> {
        // It appends, so that programs which share it do not write over each other.
        Self::file(
            path,
            Mode::WRITE | Mode::APPEND,
            Mode::CREATE | Mode::TRUNCATE,
        )
    }

    /// A file to add to, which is made now if need be.
    pub fn append(path: &str) -> Result<Self, files::Error> {
        Self::file(path, Mode::WRITE | Mode::APPEND, Mode::CREATE)
    }

    fn file(path: &str, mode: Mode, at_first: Mode) -> Result<Self, files::Error> {
        if path == "/dev/null" {
            return Ok(Self::Null);
        }
        File::with_mode(path, mode | at_first)?;
        Ok(Self::File {
            path: files::raw::absolute(path)?,
            mode,
            offset: 0,
        })
    }

    /// Opens the file, if it is one.
    #[doc(hidden)]
    pub fn open(&self) -> Result<Option<File>, files::Error> {
        let Self::File { path, mode, offset } = self else {
            return Ok(None);
        };
        let mut file = File::with_mode(path, *mode)?;
        file.seek(SeekFrom::Start(*offset))?;
        Ok(Some(file))
    }

    /// The word that passes it to a child as stream `number`, and what to keep while that lives.
    pub(crate) fn offer(&self, number: u8) -> Result<(String, Option<PipeEnd>), Error> {
        let offer = match self {
            Self::Pipe(end) => Some(end.offer()?),
            _ => None,
        };
        let rest = match (self, &offer) {
            (_, Some(end)) if end.is_for_writing() => format!("w {}", end.handle().0),
            (_, Some(end)) => format!("r {}", end.handle().0),
            (Self::File { path, mode, offset }, _) => format!("f {} {offset} {path}", mode.bits()),
            (Self::Terminal, _) => "t".into(),
            _ => "n".into(),
        };
        Ok((format!("{}{number} {rest}", pome_rt::EXTRA), offer))
    }

    fn claim(word: &str) -> Option<(u8, Self)> {
        let fields = Vec::from_iter(word.splitn(5, ' '));
        let (number, rest) = fields.split_first()?;
        let number = number.parse().ok()?;
        let stream = match *rest {
            [side @ ("r" | "w"), handle] => {
                match PipeEnd::claim(Handle(handle.parse().ok()?), side == "w") {
                    Ok(end) => Self::Pipe(end),
                    Err(error) => super::give_up(error),
                }
            }
            ["f", mode, offset, path] => Self::File {
                path: path.into(),
                mode: Mode::from_bits_retain(mode.parse().ok()?),
                offset: offset.parse().ok()?,
            },
            ["t"] => Self::Terminal,
            _ => Self::Null,
        };
        Some((number, stream))
    }
}

/// The streams that this program was given, by number. Of 0, 1 and 2, any that is not among them is
/// the terminal. Call it once.
#[doc(hidden)]
pub fn take_inherited() -> impl Iterator<Item = (u8, Stream)> {
    pome_rt::extras().filter_map(Stream::claim)
}
