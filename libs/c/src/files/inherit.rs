//! The descriptors that a program is given, and those that it gives to a child.
//!
//! A pipe is passed as a hold on its end. A file is passed by its name, and opened again.

use alloc::vec::Vec;
use core::ffi::c_int;

use pome::files::{self, Mode, raw};
use pome::io::{self, PipeEnd, Stream};

use super::disk::{Buffering, DiskFile};
use super::pipe::PipeFile;
use super::stream::{Open, Target};
use super::{FILES, FOPEN_MAX, File, Files, with};
use crate::errno::{Errno, Result};

/// The name by which a file on the disk was opened, or nothing if that was too long.
pub type Name = heapless::Vec<u8, 255>;

impl Files {
    fn add_pipe(&mut self, file: File, end: PipeEnd) -> Result<File> {
        let index = self
            .pipes
            .iter()
            .position(Option::is_none)
            .ok_or(Errno::TooManyFiles)?;
        let mode = if end.is_for_writing() {
            Mode::WRITE
        } else {
            Mode::READ
        };
        self.pipes[index] = Some(PipeFile::new(end));
        self.open[file.descriptor()] = Some(Open::new(Target::Pipe(index), mode));
        Ok(file)
    }

    fn adopt(&mut self, file: File, stream: Stream) -> Result {
        let open = match (
            &stream,
            stream.open().unwrap_or_else(|error| io::give_up(error)),
        ) {
            (Stream::Pipe(end), _) => return self.add_pipe(file, end.clone()).map(drop),
            (Stream::File { path, mode, .. }, Some(opened)) => {
                let index = self
                    .on_disk
                    .iter()
                    .position(Option::is_none)
                    .ok_or(Errno::TooManyFiles)?;
                self.on_disk[index] = Some(DiskFile::new(opened));
                self.names[index] = Name::from_slice(path.as_bytes()).unwrap_or_default();
                Some(Open::new(Target::Disk(index), *mode))
            }
            (Stream::Terminal, _) => Some(Open::new(
                Target::Terminal { is_buffered: true },
                Mode::WRITE,
            )),
            _ => Some(Open::new(Target::Null, Mode::READ | Mode::WRITE)),
        };
        self.open[file.descriptor()] = open;
        Ok(())
    }

    /// Before the current folder changes, so that the names stay right.
    pub(super) fn anchor_names(&mut self) {
        for (name, _) in self
            .names
            .iter_mut()
            .zip(&self.on_disk)
            .filter(|(_, disk)| disk.is_some())
        {
            let path = raw::as_text(name).and_then(|path| raw::absolute(path).ok());
            *name = Name::from_slice(path.unwrap_or_default().as_bytes()).unwrap_or_default();
        }
    }
}

/// Opens what the parent has passed.
pub fn take_inherited() {
    for (number, stream) in
        io::take_inherited().filter(|&(number, _)| usize::from(number) < FOPEN_MAX)
    {
        let file = File::of(number.into());
        _ = FILES.lock().adopt(file, stream);
        // So that what a program printed before it crashed is not lost.
        let buffering = if number == 2 {
            Buffering::None
        } else {
            Buffering::Lines
        };
        _ = with(file, |stream| stream.set_buffering(buffering));
    }
}

/// Gives an end of a pipe the lowest free descriptor.
pub fn open_pipe(end: PipeEnd, is_closed_on_exec: bool) -> Result<File> {
    let mut files = FILES.lock();
    let file = files.free_file()?;
    files.add_pipe(file, end)?;
    files.open[file.descriptor()]
        .iter_mut()
        .for_each(|open| open.is_closed_on_exec = is_closed_on_exec);
    Ok(file)
}

/// What a child would get for `descriptor`.
pub fn stream_of(descriptor: c_int) -> Result<Stream> {
    let (target, mode, offset) = with(File::of(descriptor), |stream| {
        let offset = if stream.unbuffered()?.is_some() {
            stream.tell()?
        } else {
            0
        };
        Ok((stream.open.target, stream.open.mode, offset as u64))
    })?;
    let files = FILES.lock();
    Ok(match target {
        Target::Typed | Target::Terminal { .. } => Stream::Terminal,
        Target::Pipe(index) => files.pipes[index]
            .as_ref()
            .ok_or(Errno::BadFile)?
            .end
            .clone()
            .into(),
        Target::Disk(index) => Stream::File {
            path: raw::absolute(raw::as_text(&files.names[index]).ok_or(files::Error::BadName)?)?,
            mode: mode & (Mode::READ | Mode::WRITE | Mode::APPEND),
            offset,
        },
        Target::Null => Stream::Null,
        _ => return Err(Errno::BadFile),
    })
}

/// What a child gets unless it is told otherwise: 0, 1 and 2, and every pipe that is not marked.
pub fn inherited_streams() -> Vec<(c_int, Stream)> {
    let is_inherited = |&descriptor: &c_int| {
        let open = FILES.lock().open[descriptor as usize];
        descriptor < 3
            || open.is_some_and(|open| {
                matches!(open.target, Target::Pipe(_)) && !open.is_closed_on_exec
            })
    };
    let descriptors = (0..FOPEN_MAX as c_int).filter(is_inherited);
    descriptors
        .map(|descriptor| (descriptor, stream_of(descriptor).unwrap_or(Stream::Null)))
        .collect()
}
