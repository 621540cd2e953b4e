//! Open files. A `FILE` is no more than a file descriptor, since the buffer goes with that.

pub mod console;
mod disk;
mod folders;
pub mod inherit;
mod memory;
mod names;
mod pipe;
mod poll;
mod posix;
mod stdio;
mod store;
mod stream;
mod temporary;
mod termios;
mod wide;

use core::ffi::c_int;

use pome::files::Mode;
use spin::mutex::SpinMutex;

use crate::errno::{Errno, Result};
use crate::process::crash;
use disk::DiskFile;
use names::Opened;
use pipe::PipeFile;
pub use posix::stream_for;
use store::Store;
pub use stream::Stream;
use stream::{Open, Target};
pub use wide::WideStream;

pub const EOF: c_int = -1;
pub const FOPEN_MAX: usize = 64;
const NULL_DEVICE: &[u8] = b"/dev/null";

/// A `FILE *`: its descriptor plus one. It points at nothing.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct File(usize);

impl File {
    pub const NULL: Self = Self(0);
    pub const STDIN: Self = Self(1);
    pub const STDOUT: Self = Self(2);
    pub const STDERR: Self = Self(3);

    /// A negative descriptor makes one that is never open.
    pub fn of(descriptor: c_int) -> Self {
        Self(descriptor as u32 as usize + 1)
    }

    pub fn descriptor(self) -> usize {
        self.0
            .checked_sub(1)
            .unwrap_or_else(|| crash("a FILE pointer is null; did fopen fail?"))
    }
}

struct Files {
    open: [Option<Open>; FOPEN_MAX],
    on_disk: [Option<DiskFile>; FOPEN_MAX],
    names: [inherit::Name; FOPEN_MAX],
    pipes: [Option<PipeFile>; FOPEN_MAX],
    /// Whether any file on the disk may have something in its buffer that is yet to be written.
    has_unsent: bool,
    store: Store,
    /// What was typed for standard input.
    line: console::Line,
}

static FILES: SpinMutex<Files> = SpinMutex::new(Files::new());

impl Files {
    const fn new() -> Self {
        let mut open = [None; _];
        open[0] = Some(Open::new(Target::Typed, Mode::READ));
        open[1] = Some(Open::new(
            Target::Terminal { is_buffered: true },
            Mode::WRITE,
        ));
        open[2] = Some(Open::new(
            Target::Terminal { is_buffered: false },
            Mode::WRITE,
        ));
        Self {
            open,
            on_disk: [const { None }; _],
            names: [const { inherit::Name::new() }; _],
            pipes: [const { None }; _],
            has_unsent: false,
            store: Store::new(),
            line: console::Line::new(),
        }
    }

    fn free_file(&self) -> Result<File> {
        let descriptor = self.open.iter().position(Option::is_none);
        Ok(File(descriptor.ok_or(Errno::TooManyFiles)? + 1))
    }

    /// With no `path`, makes a file that has no name.
    fn open_as(&mut self, file: File, path: Option<&[u8]>, mode: Mode) -> Result<File> {
        // A program that opens a file again finds what it has written, even without `fflush`.
        if self.has_unsent {
            self.send_all();
        }
        let slot = self.open.get_mut(file.descriptor()).ok_or(Errno::BadFile)?;
        let target = match self.store.open_anywhere(path, mode)? {
            Opened::Null => Target::Null,
            Opened::Stored(node) => Target::Stored(node),
            Opened::Disk(opened) => {
                let index = self.on_disk.iter().position(Option::is_none);
                let index = index.ok_or(Errno::TooManyFiles)?;
                self.on_disk[index] = Some(DiskFile::new(opened));
                self.names[index].clear();
                _ = self.names[index].extend_from_slice(path.unwrap_or_default());
                Target::Disk(index)
            }
        };
        *slot = Some(Open::new(target, mode));
        Ok(file)
    }

    /// What cannot be sent stays, so that its own file reports the error.
    fn send_all(&mut self) {
        self.on_disk
            .iter_mut()
            .flatten()
            .for_each(DiskFile::try_to_send);
        self.has_unsent = false;
    }

    /// Makes `copy` another descriptor for `file`.
    fn duplicate(&mut self, file: File, copy: File) -> Result<File> {
        let open = self.open.get(file.descriptor()).copied().flatten();
        let open = open
            .filter(|_| copy.descriptor() < FOPEN_MAX)
            .ok_or(Errno::BadFile)?;
        match open.target {
            Target::Memory(_) => return Err(Errno::BadFile),
            Target::Stored(node) => self.store.share(node),
            Target::Disk(index) => self.on_disk[index].iter_mut().for_each(|it| it.users += 1),
            Target::Pipe(index) => self.pipes[index].iter_mut().for_each(|it| it.users += 1),
            _ => {}
        }
        _ = self.close(copy);
        self.open[copy.descriptor()] = Some(open);
        self.open[copy.descriptor()]
            .iter_mut()
            .for_each(|open| open.is_closed_on_exec = false);
        Ok(copy)
    }

    fn close(&mut self, file: File) -> Result {
        let open = self.open.get_mut(file.descriptor()).and_then(Option::take);
        let open = open.ok_or(Errno::BadFile)?;
        match open.target {
            Target::Memory(memory) => memory.close(open.position),
            Target::Stored(node) => self.store.close(node),
            Target::Disk(index) => {
                let disk = self.on_disk[index].as_mut().ok_or(Errno::BadFile)?;
                let flushed = disk.flush();
                disk.users -= 1;
                if disk.users == 0 {
                    self.on_disk[index] = None;
                }
                return flushed;
            }
            Target::Pipe(index) => {
                let pipe = self.pipes[index].as_mut().ok_or(Errno::BadFile)?;
                let flushed = pipe.flush();
                pipe.users -= 1;
                self.pipes[index].take_if(|pipe| pipe.users == 0);
                return flushed;
            }
            _ => console::flush(),
        }
        Ok(())
    }
}

/// Empties every file's buffer, and returns the last error.
pub fn flush_all() -> Result {
    let mut outcome = Ok(());
    let mut files = FILES.lock();
    for disk in files.on_disk.iter_mut().flatten() {
        outcome = disk.flush().and(outcome);
    }
    for pipe in files.pipes.iter_mut().flatten() {
        outcome = pipe.flush().and(outcome);
    }
    outcome
}

pub fn close(file: File) -> Result {
    FILES.lock().close(file)
}

/// Writes a line to `stderr`.
pub fn complain(line: core::fmt::Arguments) {
    _ = with(File::STDERR, |stream| {
        stream.write(alloc::format!("{line}\n").as_bytes())
    });
}

fn open(path: Option<&[u8]>, mode: Mode) -> Result<File> {
    let mut files = FILES.lock();
    let file = files.free_file()?;
    files.open_as(file, path, mode)
}

/// A program that is about to wait for an answer must first have sent its prompt.
fn for_use(pipes: &mut [Option<PipeFile>], index: usize) -> Option<&mut PipeFile> {
    let may_wait = pipes[index]
        .as_ref()
        .is_some_and(|pipe| !pipe.end.is_for_writing() && pipe.ahead().is_empty());
    if may_wait {
        let present = pipes.iter_mut().map_while(Option::as_mut);
        present
            .filter(|pipe| pipe.buffering == disk::Buffering::Lines)
            .for_each(|pipe| _ = pipe.flush());
    }
    pipes[index].as_mut()
}

/// Runs one call's worth of reading or writing.
pub fn with<T>(file: File, action: impl FnOnce(&mut Stream) -> Result<T>) -> Result<T> {
    let Files {
        open,
        on_disk,
        pipes,
        has_unsent,
        store,
        line,
        ..
    } = &mut *FILES.lock();
    let open = open
        .get_mut(file.descriptor())
        .and_then(Option::as_mut)
        .ok_or(Errno::BadFile)?;
    let target = open.target;
    let (disk, pipe) = match target {
        Target::Disk(index) => (on_disk[index].as_mut(), None),
        Target::Pipe(index) => (None, for_use(pipes, index)),
        _ => (None, None),
    };
    let result = action(&mut Stream {
        open,
        store,
        line,
        disk,
        pipe,
        has_unsent,
    });
    if let Target::Terminal { is_buffered } = target
        && (!is_buffered || console::has_whole_line())
    {
        console::flush();
    }
    result
}
