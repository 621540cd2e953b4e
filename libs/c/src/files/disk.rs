//! A file on the disk, with the buffer of `stdio.h`.

use alloc::vec::Vec;

use pome::files::{File, Metadata, SeekFrom};

use crate::errno::{Errno, Result};

pub const BUFFER_SIZE: usize = 8192;

#[derive(Clone, Copy, PartialEq)]
pub enum Buffering {
    Full,
    Lines,
    None,
}

pub struct DiskFile {
    file: File,
    /// How many descriptors share it.
    pub users: u8,
    pub buffering: Buffering,
    /// What has been read ahead, or else what is yet to be written.
    buffer: Vec<u8>,
    is_unsent: bool,
    /// How much of what was read ahead has been used.
    taken: usize,
}

impl DiskFile {
    pub fn new(file: File) -> Self {
        Self {
            file,
            users: 1,
            buffering: Buffering::Full,
            buffer: Vec::new(),
            is_unsent: false,
            taken: 0,
        }
    }

    /// Empties the buffer, so that the file and its offset are as the program thinks they are.
    #[inline]
    pub fn settled(&mut self) -> Result<&mut File> {
        if !self.buffer.is_empty() {
            self.empty()?;
        }
        Ok(&mut self.file)
    }

    /// What cannot be written is dropped, as in any C library.
    fn empty(&mut self) -> Result {
        let outcome = match (self.is_unsent, self.buffer.len() - self.taken) {
            (true, _) => self.file.write(&self.buffer),
            (false, 0) => Ok(()),
            (false, ahead) => self.file.seek(SeekFrom::Current(-(ahead as i64))).map(drop),
        };
        self.buffer.clear();
        (self.is_unsent, self.taken) = (false, 0);
        Ok(outcome?)
    }

    /// Sends what is yet to be written.
    #[inline]
    pub fn flush(&mut self) -> Result {
        if self.is_unsent { self.empty() } else { Ok(()) }
    }

    pub fn try_to_send(&mut self) {
        if self.is_unsent && self.file.write(&self.buffer).is_ok() {
            self.buffer.clear();
            self.is_unsent = false;
        }
    }

    /// Reads ahead, unless some of that is left.
    #[inline]
    pub fn fill(&mut self) -> Result {
        if self.is_unsent || self.taken == self.buffer.len() {
            self.settled()?;
            let size = if self.buffering == Buffering::None {
                1
            } else {
                BUFFER_SIZE
            };
            self.buffer
                .try_reserve_exact(size)
                .or(Err(Errno::NoMemory))?;
            self.buffer.resize(size, 0);
            let length = self.file.read(&mut self.buffer);
            self.buffer.truncate(length.unwrap_or(0));
            length?;
        }
        Ok(())
    }

    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.taken..]
    }

    pub fn consume(&mut self, count: usize) {
        self.taken += count;
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result {
        if !self.is_unsent || self.buffer.len() + bytes.len() > BUFFER_SIZE {
            self.settled()?;
            let is_kept = self.buffering != Buffering::None && bytes.len() < BUFFER_SIZE;
            if !is_kept || self.buffer.try_reserve_exact(BUFFER_SIZE).is_err() {
                return Ok(self.file.write(bytes)?);
            }
        }
        self.buffer.extend_from_slice(bytes);
        self.is_unsent = true;
        match self.buffering == Buffering::Lines && bytes.contains(&b'\n') {
            true => self.flush(),
            false => Ok(()),
        }
    }

    pub fn tell(&mut self) -> Result<usize> {
        let offset = self.file.seek(SeekFrom::Current(0))? as usize;
        Ok(match self.is_unsent {
            true => offset + self.buffer.len(),
            false => offset - self.ahead().len(),
        })
    }

    pub fn metadata(&mut self) -> Result<Metadata> {
        Ok(self.file.metadata()?)
    }
}
