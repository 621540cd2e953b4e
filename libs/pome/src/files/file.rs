//! An open file.

use core::fmt;

use pome_abi::storage::{Handle, MAX_TRANSFER};

use super::protocol::{CURRENT, Client, SEEK_CUR, SEEK_END, SEEK_SET, connect};
use super::{Error, Metadata, Mode, Result, data, path};

/// Where to [seek](File::seek) to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeekFrom {
    /// So many bytes after the start.
    Start(u64),
    /// So many bytes after the present offset.
    Current(i64),
    /// So many bytes after the end.
    End(i64),
}

/// A file, which is closed when this is dropped. It has no buffer: each call goes to the server.
#[derive(Debug)]
pub struct File(Source);

#[derive(Debug)]
enum Source {
    Disk(Client, Handle),
    /// One of `data/`, and the offset in it.
    Data(&'static [u8], u64),
}

impl File {
    /// Opens a file to read it. A name that is not on the disk is looked for in `data/`.
    pub fn open(path: &str) -> Result<Self> {
        Self::with_mode(path, Mode::READ).or_else(|error| {
            let bytes = data::fall_back(path, error)?;
            Ok(Self(Source::Data(bytes, 0)))
        })
    }

    /// Makes a file, or empties it, to write it.
    pub fn create(path: &str) -> Result<Self> {
        Self::with_mode(path, Mode::WRITE | Mode::CREATE | Mode::TRUNCATE)
    }

    /// Opens a file on the disk.
    #[inline]
    pub fn with_mode(path: &str, mode: Mode) -> Result<Self> {
        let files = connect()?;
        let handle = files.open(path::send(files, 0, path)?, mode)?;
        Ok(Self(Source::Disk(files, handle)))
    }

    /// Makes a file that has no name, and so is gone when it is closed.
    pub fn temporary() -> Result<Self> {
        let files = connect()?;
        Ok(Self(Source::Disk(files, files.open_temporary()?)))
    }

    /// Fills `bytes`, and returns how many. That is fewer only at the end of the file.
    #[inline]
    pub fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let Source::Data(_, offset) = self.0 else {
            return self.transfer_in(CURRENT, bytes);
        };
        let length = self.transfer_in(offset, bytes)?;
        self.seek(SeekFrom::Current(length as i64)).map(|_| length)
    }

    /// As [`Self::read`], from `offset`. The file's own offset stays as it is.
    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<usize> {
        self.transfer_in(offset.min(CURRENT - 1), bytes)
    }

    #[inline]
    fn transfer_in(&self, offset: u64, bytes: &mut [u8]) -> Result<usize> {
        let (files, handle) = match self.0 {
            Source::Disk(files, handle) => (files, handle),
            Source::Data(all, _) => {
                let rest = all.get(offset as usize..).unwrap_or_default();
                let length = rest.len().min(bytes.len());
                bytes[..length].copy_from_slice(&rest[..length]);
                return Ok(length);
            }
        };
        let mut done = 0;
        for part in bytes.chunks_mut(MAX_TRANSFER) {
            let length = files.read(
                handle,
                offset.saturating_add(done as u64),
                part.len() as u32,
            )?;
            let filled = part
                .get_mut(..length as usize)
                .ok_or(crate::Error::BadReply)?;
            files.buffer().read(0, filled)?;
            done += length as usize;
            if (length as usize) < MAX_TRANSFER {
                break;
            }
        }
        Ok(done)
    }

    /// Writes all of `bytes`. Each 64 KiB of them is written wholly or not at all.
    pub fn write(&mut self, bytes: &[u8]) -> Result {
        self.transfer_out(CURRENT, bytes)
    }

    /// As [`Self::write`], at `offset`. The file's own offset stays as it is.
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result {
        self.transfer_out(offset.min(u32::MAX.into()), bytes)
    }

    fn transfer_out(&self, mut offset: u64, bytes: &[u8]) -> Result {
        let (files, handle) = self.on_disk()?;
        for part in bytes.chunks(MAX_TRANSFER) {
            files.buffer().write(0, part)?;
            files.write(handle, offset, part.len() as u32)?;
            offset = offset.saturating_add(part.len() as u64);
        }
        Ok(())
    }

    /// Returns the new offset. A write past the end fills the gap with zeros.
    pub fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        let (origin, distance) = match to {
            SeekFrom::Start(offset) => (SEEK_SET, offset.try_into().or(Err(Error::TooLarge))?),
            SeekFrom::Current(distance) => (SEEK_CUR, distance),
            SeekFrom::End(distance) => (SEEK_END, distance),
        };
        match &mut self.0 {
            Source::Disk(files, handle) => files.seek(*handle, origin, distance),
            Source::Data(all, offset) => {
                let origin = match origin {
                    SEEK_SET => 0,
                    SEEK_CUR => *offset,
                    _ => all.len() as u64,
                };
                *offset = origin.checked_add_signed(distance).ok_or(Error::Invalid)?;
                Ok(*offset)
            }
        }
    }

    /// Cuts the file short, or adds zeros to it.
    pub fn set_size(&self, size: u64) -> Result {
        self.on_disk()
            .and_then(|(files, handle)| files.set_size(handle, size))
    }

    /// Its size and time.
    pub fn metadata(&self) -> Result<Metadata> {
        match self.0 {
            Source::Disk(files, handle) => files.describe_open(handle),
            Source::Data(all, _) => Ok(data::describe(all)),
        }
    }

    fn on_disk(&self) -> Result<(Client, Handle)> {
        match self.0 {
            Source::Disk(files, handle) => Ok((files, handle)),
            Source::Data(..) => Err(Error::BadHandle),
        }
    }
}

impl Drop for File {
    #[inline]
    fn drop(&mut self) {
        _ = self
            .on_disk()
            .and_then(|(files, handle)| files.close(handle));
    }
}

impl fmt::Write for File {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write(text.as_bytes()).or(Err(fmt::Error))
    }
}
