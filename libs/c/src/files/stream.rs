//! Reading, writing and seeking in one open file.

use core::ffi::c_int;

use pome::files::{self, Metadata, Mode, SeekFrom};

use super::console;
use super::disk::{Buffering, DiskFile};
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
}

const PUSHBACK: usize = 8;

#[derive(Clone, Copy)]
pub struct Open {
    pub target: Target,
    mode: Mode,
    /// In a stored file, or in the line that was typed.
    position: usize,
    /// What `ungetc` gave back fills this from its end.
    pushback: [u8; PUSHBACK],
    pushed: usize,
    pub is_at_end: bool,
    pub has_failed: bool,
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
        }
    }
}

pub struct Stream<'files> {
    pub(super) open: &'files mut Open,
    pub(super) store: &'files mut Store,
    pub(super) line: &'files mut console::Line,
    pub(super) disk: Option<&'files mut DiskFile>,
    pub(super) has_unsent: &'files mut bool,
}

impl Stream<'_> {
    /// Sets the error indicator if `result` is an error.
    fn note<T>(&mut self, result: Result<T>) -> Result<T> {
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

    /// What can be read now, in two parts. If that is nothing, it is the end of the file.
    pub fn peek(&mut self) -> Result<[&[u8]; 2]> {
        self.note(self.require(Mode::READ))?;
        if let Some(disk) = &mut self.disk {
            let filled = disk.fill();
            self.note(filled)?;
        }
        let is_drained = self.open.pushed == 0 && self.open.position >= self.line.len();
        if matches!(self.open.target, Target::Typed) && is_drained && !self.open.is_at_end {
            self.open.position = 0;
            let typed = console::read_line(self.line);
            self.note(typed)?;
        }
        let all = match (self.open.target, &self.disk) {
            (_, Some(disk)) => disk.ahead(),
            (Target::Stored(node), _) => self.store.bytes(node),
            _ => self.line,
        };
        let rest = all.get(self.open.position..).unwrap_or_default();
        self.open.is_at_end |= rest.is_empty() && self.open.pushed == 0;
        Ok([&self.open.pushback[PUSHBACK - self.open.pushed..], rest])
    }

    /// Moves past bytes that [`Self::peek`] has shown.
    pub fn consume(&mut self, count: usize) {
        let from_pushback = count.min(self.open.pushed);
        self.open.pushed -= from_pushback;
        match &mut self.disk {
            Some(disk) => disk.consume(count - from_pushback),
            None => self.open.position += count - from_pushback,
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

    pub fn unread(&mut self, byte: u8) -> bool {
        let open = &mut *self.open;
        let has_room = open.pushed < PUSHBACK;
        if has_room {
            open.pushed += 1;
            open.pushback[PUSHBACK - open.pushed] = byte;
            open.is_at_end = false;
        }
        has_room
    }

    /// Writes all of `bytes` or none.
    pub fn write(&mut self, bytes: &[u8]) -> Result {
        let result = match self.open.target {
            _ if !self.open.mode.contains(Mode::WRITE) => Err(Errno::BadFile),
            _ if bytes.is_empty() => Ok(()),
            Target::Disk(_) => self.write_to_disk(bytes),
            Target::Stored(node) => {
                let position = if self.open.mode.contains(Mode::APPEND) {
                    self.store.bytes(node).len()
                } else {
                    self.tell()?
                };
                let written = self.store.write(node, position, bytes);
                written
                    .map(|()| (self.open.position, self.open.pushed) = (position + bytes.len(), 0))
            }
            _ => {
                console::write(bytes);
                Ok(())
            }
        };
        self.note(result)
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
        let flushed = self.disk.as_mut().map_or(Ok(()), |disk| disk.flush());
        self.note(flushed)
    }

    pub fn set_buffering(&mut self, buffering: Buffering) -> Result {
        self.unbuffered()?;
        match (&mut self.open.target, &mut self.disk) {
            (Target::Terminal { is_buffered }, _) => *is_buffered = buffering != Buffering::None,
            (_, Some(disk)) => disk.buffering = buffering,
            _ => {}
        }
        Ok(())
    }

    /// `None` for the console.
    pub fn metadata(&mut self) -> Result<Option<Metadata>> {
        match (self.open.target, &mut self.disk) {
            (_, Some(disk)) => disk.metadata().map(Some),
            (Target::Stored(node), _) => Ok(Some(self.store.metadata(node))),
            _ => Ok(None),
        }
    }

    pub fn is_console(&self) -> bool {
        matches!(self.open.target, Target::Typed | Target::Terminal { .. })
    }

    pub fn tell(&mut self) -> Result<usize> {
        let position = match &mut self.disk {
            Some(disk) => disk.tell()?,
            None => self.open.position,
        };
        let position = position.saturating_sub(self.open.pushed);
        (!self.is_console())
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
            let position = position.filter(|&it| it >= 0).ok_or(Errno::Invalid)?;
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
