//! One end of a pipe, with the buffer of `stdio.h`.

use alloc::vec::Vec;

use pome::io::{self, PipeEnd, PipeError};

use super::disk::Buffering;
use crate::errno::{Errno, Result};

const BUFFER_SIZE: usize = 4096;

pub struct PipeFile {
    pub end: PipeEnd,
    /// How many descriptors share it.
    pub users: u8,
    pub buffering: Buffering,
    /// The program at the other end, if this came from `popen`.
    pub child: Option<u32>,
    /// What has been read ahead, or is yet to be written.
    buffer: Vec<u8>,
    /// How much of what was read ahead has been used.
    taken: usize,
}

impl From<PipeError> for Errno {
    fn from(error: PipeError) -> Self {
        match error {
            PipeError::Broken if crate::signal::is_caught(crate::signal::SIGPIPE) => {
                Self::BrokenPipe
            }
            PipeError::Broken => io::give_up(error),
            PipeError::BadHandle => Self::BadFile,
            PipeError::TooMany => Self::TooManyFiles,
            PipeError::Pome(pome::Error::OutOfMemory) => Self::NoMemory,
            PipeError::Pome(_) => Self::Io,
        }
    }
}

impl PipeFile {
    pub fn new(end: PipeEnd) -> Self {
        Self {
            end,
            users: 1,
            buffering: Buffering::Full,
            child: None,
            buffer: Vec::new(),
            taken: 0,
        }
    }

    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.taken..]
    }

    pub fn consume(&mut self, count: usize) {
        self.taken += count;
    }

    /// Reads past the buffer.
    pub fn read(&self, bytes: &mut [u8], may_wait: bool) -> Result<usize> {
        match may_wait {
            true => Ok(self.end.read(bytes)?),
            false => self.end.try_read(bytes)?.ok_or(Errno::WouldBlock),
        }
    }

    /// Reads ahead, unless some is left of the last time.
    pub fn fill(&mut self, may_wait: bool) -> Result {
        if self.ahead().is_empty() {
            let mut bytes = [0; BUFFER_SIZE];
            let length = self.read(&mut bytes, may_wait)?;
            (self.buffer, self.taken) = (bytes[..length].into(), 0);
        }
        Ok(())
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result {
        if self.buffer.len() + bytes.len() > BUFFER_SIZE {
            self.flush()?;
            return Ok(self.end.write(bytes)?);
        }
        self.buffer.extend_from_slice(bytes);
        match self.buffering {
            Buffering::Lines if bytes.contains(&b'\n') => self.flush(),
            Buffering::None => self.flush(),
            _ => Ok(()),
        }
    }

    pub fn flush(&mut self) -> Result {
        if self.end.is_for_writing() {
            let written = self.end.write(&self.buffer);
            self.buffer.clear();
            written?;
        }
        Ok(())
    }
}
