//! Reading, writing and seeking in one open file.

use core::ffi::c_int;

use pome::files::{self, Metadata, Mode, SeekFrom};

use super::console;
use super::disk::{Buffering, DiskFile};
use super::memory::MemoryFile;
use super::pipe::PipeFile;
use super::store::{NodeId, Store};
use crate::errno::{Errno, Result};

#[derive(Clone, Copy)]
pub enum Target {
    Typed,
    Terminal {
        is_buffered: bool,
    },
    Stored(NodeId),
    /// An index in the table of files on the disk.
    Disk(usize),
    /// An index in the table of pipes.
    Pipe(usize),
    Memory(MemoryFile),
    /// `/dev/null`
    Null,
}

/// What a file was first used for, as `fwide` reports it.
#[derive(Clone, Copy)]
pub enum Orientation {
    Bytes = -1,
    Wide = 1,
}

const PUSHBACK: usize = 8;

#[derive(Clone, Copy)]
pub struct Open {
    pub target: Target,
    pub mode: Mode,
    /// In a stored file, in memory, or in the line that was typed.
    pub position: usize,
    /// What `ungetc` gave back fills this from its end.
    pushback: [u8; PUSHBACK],
    pushed: usize,
    pub is_at_end: bool,
    pub has_failed: bool,
    pub orientation: Option<Orientation>,
    /// Unless `O_NONBLOCK` is set.
    pub may_wait: bool,
    pub is_closed_on_exec: bool,
}

impl Open {
    pub const fn new(target: Target, mode: Mode) -> Self {
        Self {
            target,
            mode,
            position: 0,
            pushback: [0; _],
            pushed: 0,
            is_at_end: false,
            has_failed: false,
            orientation: None,
            may_wait: true,
            is_closed_on_exec: false,
        }
    }
}

pub struct Stream<'files> {
    pub(super) open: &'files mut Open,
    pub(super) store: &'files mut Store,
    pub(super) line: &'files mut console::Line,
    pub(super) disk: Option<&'files mut DiskFile>,
    pub pipe: Option<&'files mut PipeFile>,
    pub(super) has_unsent: &'files mut bool,
}

impl Stream<'_> {
    /// Sets the error indicator if `result` is an error.
    pub(super) fn note<T>(&mut self, result: Result<T>) -> Result<T> {
        result.inspect_err(|_| self.open.has_failed = true)
    }

    fn require(&self, mode: Mode) -> Result {
        self.open
            .mode
            .contains(mode)
            .then_some(())
            .ok_or(Errno::BadFile)
    }

    /// The file on the disk, if it is one, with nothing left in the buffer or pushed back.
    #[inline]
    pub fn unbuffered(&mut self) -> Result<Option<&mut files::File>> {
        let Some(disk) = &mut self.disk else {
            return Ok(None);
        };
        let file = disk.settled()?;
        if let pushed @ 1.. = core::mem::take(&mut self.open.pushed) {
            _ = file.seek(SeekFrom::Current(-(pushed as i64)));
        }
        Ok(Some(file))
    }

    /// Fills as much of `bytes` as the file can, and returns how many. A file on the disk is read
    /// straight into them.
    #[inline]
    pub fn read_slice(&mut self, bytes: &mut [u8], delimiter: Option<u8>) -> Result<usize> {
        if self.open.pushed == 0
            && !self.open.is_at_end
            && let Some(disk) = &mut self.disk
        {
            let length = disk.settled().and_then(|file| Ok(file.read(bytes)?));
            self.open.is_at_end |= length.is_ok_and(|length| length < bytes.len());
            return self.note(length);
        }
        let mut rest = &mut *bytes;
        self.read(rest.len(), delimiter, |part| {
            let place = rest.split_off_mut(..part.len()).ok_or(Errno::Range)?;
            place.copy_from_slice(part);
            Ok(())
        })
    }

    /// What can be read now, in two parts. If that is nothing, it is the end of the file, and stays
    /// so until that indicator is cleared.
    pub fn peek(&mut self) -> Result<[&[u8]; 2]> {
        self.note(self.require(Mode::READ))?;
        self.open.orientation.get_or_insert(Orientation::Bytes);
        if self.open.is_at_end {
            return Ok([&[]; 2]);
        }
        if let Some(disk) = &mut self.disk {
            let filled = disk.fill();
            self.note(filled)?;
        }
        if let Some(pipe) = self.pipe.as_mut().filter(|_| self.open.pushed == 0) {
            let filled = pipe.fill(self.open.may_wait);
            self.note(filled)?;
        }
        if matches!(self.open.target, Target::Typed) && !self.has_unread() {
            self.open.position = 0;
            let typed = console::read_line(self.line, self.open.may_wait);
            self.note(typed)?;
        }
        let all = match (self.open.target, &self.disk) {
            (_, Some(disk)) => disk.ahead(),
            (Target::Pipe(_), _) => self.pipe.as_ref().map_or(&[][..], |pipe| pipe.ahead()),
            (Target::Stored(node), _) => self.store.bytes(node),
            (Target::Memory(memory), _) => memory.get().bytes(),
            (Target::Null, _) => &[],
            _ => self.line,
        };
        let rest = all.get(self.open.position..).unwrap_or_default();
        self.open.is_at_end = rest.is_empty() && self.open.pushed == 0;
        Ok([&self.open.pushback[PUSHBACK - self.open.pushed..], rest])
    }

    pub fn peek_byte(&mut self) -> Result<Option<u8>> {
        let [pushed, rest] = self.peek()?;
        Ok(pushed.first().or(rest.first()).copied())
    }

    /// Moves past bytes that [`Self::peek`] has shown.
    pub fn consume(&mut self, count: usize) {
        let from_pushback = count.min(self.open.pushed);
        self.open.pushed -= from_pushback;
        match (&mut self.disk, &mut self.pipe) {
            (Some(disk), _) => disk.consume(count - from_pushback),
            (_, Some(pipe)) => pipe.consume(count - from_pushback),
            _ => self.open.position += count - from_pushback,
        }
    }

    /// Whether this library holds bytes of the terminal or a pipe that have not been read.
    pub fn has_unread(&self) -> bool {
        let has_line =
            matches!(self.open.target, Target::Typed) && self.open.position < self.line.len();
        self.open.pushed > 0
            || has_line
            || self
                .pipe
                .as_ref()
                .is_some_and(|pipe| !pipe.ahead().is_empty())
    }

    /// As `read` does: the terminal and a pipe give what they have, and do not wait for more.
    pub fn read_some(&mut self, bytes: &mut [u8]) -> Result<usize> {
        if self.pipe.is_none() && !matches!(self.open.target, Target::Typed) {
            return self.read_slice(bytes, None);
        }
        self.require(Mode::READ)?;
        match &self.pipe {
            _ if self.has_unread() => {
                let length = bytes.len().min(self.peek()?.map(<[u8]>::len).iter().sum());
                self.read_slice(&mut bytes[..length], None)
            }
            Some(pipe) => pipe.read(bytes, self.open.may_wait),
            None => console::read(bytes, self.open.may_wait),
        }
    }

    /// As `write` does, past the buffer. Returns how much of `bytes`.
    pub fn write_some(&mut self, bytes: &[u8]) -> Result<usize> {
        let Some(pipe) = self.pipe.as_mut().filter(|pipe| pipe.end.is_for_writing()) else {
            return self
                .write(bytes)
                .map(|()| console::flush())
                .map(|()| bytes.len());
        };
        pipe.flush()?;
        match self.open.may_wait {
            true => Ok(pipe.end.write(bytes).map(|()| bytes.len())?),
            false => pipe.end.try_write(bytes)?.ok_or(Errno::WouldBlock),
        }
    }

    /// Gives `sink` up to `limit` bytes, and none after a `delimiter`. Returns how many.
    pub fn read(
        &mut self,
        limit: usize,
        delimiter: Option<u8>,
        mut sink: impl FnMut(&[u8]) -> Result,
    ) -> Result<usize> {
        let mut total = 0;
        while total < limit {
            let part = match self.peek()? {
                [[], []] => break,
                [[], part] | [part, _] => part,
            };
            let part = &part[..part.len().min(limit - total)];
            let end = delimiter.and_then(|wanted| part.iter().position(|&byte| byte == wanted));
            let length = end.map_or(part.len(), |index| index + 1);
            sink(&part[..length])?;
            self.consume(length);
            total += length;
            if end.is_some() {
                break;
            }
        }
        Ok(total)
    }

    /// Gives back all of `bytes` or none.
    pub fn unread(&mut self, bytes: &[u8]) -> bool {
        let open = &mut *self.open;
        let is_taken = open.pushed + bytes.len() <= PUSHBACK && open.mode.contains(Mode::READ);
        if is_taken {
            open.pushed += bytes.len();
            open.pushback[PUSHBACK - open.pushed..][..bytes.len()].copy_from_slice(bytes);
            open.is_at_end = false;
        }
        is_taken
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result {
        self.open.orientation.get_or_insert(Orientation::Bytes);
        let result = match self.open.target {
            _ if !self.open.mode.contains(Mode::WRITE) => Err(Errno::BadFile),
            _ if bytes.is_empty() => Ok(()),
            Target::Disk(_) => self.write_to_disk(bytes),
            Target::Stored(node) => {
                let position = self.start_writing(self.store.bytes(node).len());
                let written = self.store.write(node, position, bytes);
                written.map(|()| self.open.position += bytes.len())
            }
            Target::Memory(memory) => {
                let position = self.start_writing(memory.get().bytes().len());
                memory.get().write(position, bytes).and_then(|count| {
                    self.open.position += count;
                    memory.get().publish(self.open.position);
                    (count == bytes.len()).then_some(()).ok_or(Errno::NoSpace)
                })
            }
            Target::Null => Ok(()),
            Target::Pipe(_) => self.pipe.as_mut().map_or(Ok(()), |pipe| pipe.write(bytes)),
            Target::Typed | Target::Terminal { .. } => {
                console::write(bytes);
                Ok(())
            }
        };
        self.note(result)
    }

    /// Moves to where a write goes, in a file of that `size` that is not on the disk.
    fn start_writing(&mut self, size: usize) -> usize {
        let open = &mut *self.open;
        let here = open
            .position
            .saturating_sub(core::mem::take(&mut open.pushed));
        open.position = if open.mode.contains(Mode::APPEND) {
            size
        } else {
            here
        };
        open.position
    }

    fn write_to_disk(&mut self, bytes: &[u8]) -> Result {
        if self.open.pushed > 0 {
            self.unbuffered()?;
        }
        *self.has_unsent = true;
        self.disk.as_mut().map_or(Ok(()), |disk| disk.write(bytes))
    }

    pub fn flush(&mut self) -> Result {
        console::flush();
        if let Target::Memory(memory) = self.open.target {
            memory.get().publish(self.open.position);
        }
        let flushed = self.disk.as_mut().map_or(Ok(()), |disk| disk.flush());
        let flushed = self.pipe.as_mut().map_or(flushed, |pipe| pipe.flush());
        self.note(flushed)
    }

    pub fn set_buffering(&mut self, buffering: Buffering) -> Result {
        self.unbuffered()?;
        self.pipe
            .iter_mut()
            .for_each(|pipe| pipe.buffering = buffering);
        match (&mut self.open.target, &mut self.disk) {
            (Target::Terminal { is_buffered }, _) => *is_buffered = buffering != Buffering::None,
            (_, Some(disk)) => disk.buffering = buffering,
            _ => {}
        }
        Ok(())
    }

    /// `None` for a device.
    pub fn metadata(&mut self) -> Result<Option<Metadata>> {
        match (self.open.target, &mut self.disk) {
            (_, Some(disk)) => disk.metadata().map(Some),
            (Target::Stored(node), _) => Ok(Some(self.store.metadata(node))),
            (Target::Memory(memory), _) => Ok(Some(Metadata::new(
                0,
                memory.get().bytes().len() as u32,
                false,
                false,
            ))),
            _ => Ok(None),
        }
    }

    pub fn is_console(&self) -> bool {
        matches!(self.open.target, Target::Typed | Target::Terminal { .. })
    }

    pub fn tell(&mut self) -> Result<usize> {
        let position = match &mut self.disk {
            // Until it is sent, nobody knows where an addition to the end will land.
            Some(disk) if self.open.mode.contains(Mode::APPEND) => {
                disk.flush().and_then(|()| disk.tell())?
            }
            Some(disk) => disk.tell()?,
            None => self.open.position,
        };
        let position = position.saturating_sub(self.open.pushed);
        (!self.is_console() && self.pipe.is_none())
            .then_some(position)
            .ok_or(Errno::CannotSeek)
    }

    /// `origin` is `SEEK_SET`, `SEEK_CUR` or `SEEK_END`. Returns the new position.
    pub fn seek(&mut self, offset: i64, origin: c_int) -> Result<i64> {
        let position = if let Some(file) = self.unbuffered()? {
            file.seek(match origin {
                0 => SeekFrom::Start(offset.try_into().or(Err(Errno::Invalid))?),
                1 => SeekFrom::Current(offset),
                2 => SeekFrom::End(offset),
                _ => return Err(Errno::Invalid),
            })? as i64
        } else {
            let (here, size) = (self.tell()?, self.metadata()?.map_or(0, Metadata::size));
            let origin = [0, here as i64, size as i64].get(origin as usize).copied();
            let position = origin.and_then(|origin| origin.checked_add(offset));
            let is_inside = |&position: &i64| match self.open.target {
                _ if position < 0 => false,
                Target::Memory(memory) => memory.get().can_seek_to(position as usize),
                _ => true,
            };
            let position = position.filter(is_inside).ok_or(Errno::Invalid)?;
            self.open.position = position as usize;
            position
        };
        (self.open.pushed, self.open.is_at_end) = (0, false);
        Ok(position)
    }

    pub fn set_size(&mut self, size: i64) -> Result {
        let size = u64::try_from(size)
            .ok()
            .filter(|_| self.require(Mode::WRITE).is_ok());
        let size = size.ok_or(Errno::Invalid)?;
        match (self.open.target, self.unbuffered()?) {
            (_, Some(file)) => Ok(file.set_size(size)?),
            (Target::Stored(node), _) => self.store.resize(node, size as usize),
            _ => Err(Errno::Invalid),
        }
    }
}
