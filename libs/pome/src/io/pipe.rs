//! One end of a pipe.

use alloc::sync::Arc;

use pome_abi::Notifications;
use pome_protocols::system;
use pome_rt::sys;

use super::pipes::{
    self, Client, Error, Handle, KNOWN_EMPTY, MAX_TRANSFER, OTHER_END_CLOSED, READY,
};
use crate::process;

type Result<T = ()> = core::result::Result<T, Error>;

/// One end of a pipe. It is closed when the last clone is dropped, or the program ends.
#[derive(Clone, Debug)]
pub struct PipeEnd(Arc<Hold>);

/// This task's handle for one end, as a file descriptor is in Unix.
#[derive(Debug)]
struct Hold {
    client: Client,
    handle: Handle,
    is_for_writing: bool,
}

/// Makes a pipe, and returns the end to read and the end to write. It holds 16 KiB.
pub fn pipe() -> Result<(PipeEnd, PipeEnd)> {
    let [reader, writer] = pipes::connect()?.create()?;
    Ok((PipeEnd::new(reader, false)?, PipeEnd::new(writer, true)?))
}

impl PipeEnd {
    fn new(handle: Handle, is_for_writing: bool) -> Result<Self> {
        let client = pipes::connect()?.without_waiting();
        Ok(Self(Arc::new(Hold {
            client,
            handle,
            is_for_writing,
        })))
    }

    /// Takes over what a parent has offered.
    pub(super) fn claim(handle: Handle, is_for_writing: bool) -> Result<Self> {
        pipes::connect()?.claim(handle)?;
        Self::new(handle, is_for_writing)
    }

    /// A hold for a child to claim. It keeps the end open until the child has done so, or has ended.
    pub(crate) fn offer(&self) -> Result<Self> {
        Self::new(self.0.client.offer(self.0.handle)?, self.0.is_for_writing)
    }

    pub(super) fn handle(&self) -> Handle {
        self.0.handle
    }

    /// Which of the two it is.
    pub fn is_for_writing(&self) -> bool {
        self.0.is_for_writing
    }

    /// Waits for at least one byte, and returns how many. Zero means that no writer is left.
    pub fn read(&self, bytes: &mut [u8]) -> Result<usize> {
        let mut known_empty = Handle(0);
        _ = self.0.client.buffer().read(KNOWN_EMPTY, &mut known_empty);
        if known_empty == self.handle() && !bytes.is_empty() {
            wait_or(Notifications::NONE);
        }
        self.waiting(|| self.try_read(bytes))
    }

    /// Writes all of `bytes`, waiting for room. Fails with `Broken` if no reader is left.
    pub fn write(&self, mut bytes: &[u8]) -> Result {
        while !bytes.is_empty() {
            bytes = &bytes[self.waiting(|| self.try_write(bytes))?..];
        }
        Ok(())
    }

    /// As [`Self::read`], but `None` where that would wait.
    pub fn try_read(&self, bytes: &mut [u8]) -> Result<Option<usize>> {
        let Hold { client, handle, .. } = *self.0;
        let Some(length) =
            none_if_not_yet(client.read(handle, bytes.len().min(MAX_TRANSFER) as u32))?
        else {
            return Ok(None);
        };
        let filled = bytes
            .get_mut(..length as usize)
            .ok_or(crate::Error::BadReply)?;
        client.buffer().read(0, filled)?;
        Ok(Some(filled.len()))
    }

    /// Writes up to 4 KiB and returns how much, or `None` if there is no room for that.
    pub fn try_write(&self, bytes: &[u8]) -> Result<Option<usize>> {
        let (Hold { client, handle, .. }, length) = (&*self.0, bytes.len().min(MAX_TRANSFER));
        client.buffer().write(0, &bytes[..length])?;
        Ok(none_if_not_yet(client.write(*handle, length as u32))?.map(|()| length))
    }

    /// Whether a read or write would go through at once, and whether the other end is closed.
    #[doc(hidden)]
    pub fn poll(&self) -> Result<(bool, bool)> {
        let state = self.0.client.poll(self.0.handle)?;
        Ok((state & READY != 0, state & OTHER_END_CLOSED != 0))
    }

    fn waiting<T>(&self, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        loop {
            if let Some(done) = attempt()? {
                return Ok(done);
            }
            wait_or(Notifications::NONE);
        }
    }
}

fn none_if_not_yet<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(Error::NOT_YET) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Sleeps until a pipe may be ready or a child has ended, or for `other` news.
#[doc(hidden)]
pub fn wait_or(other: Notifications) -> Notifications {
    // A child that has ended without claiming its end must not keep that open.
    let children = if process::has_children() {
        system::NEWS
    } else {
        Notifications::NONE
    };
    let news = sys::wait(Notifications::ANY_SERVICE | children | other);
    if news.intersects(children) {
        process::collect();
    }
    news
}

impl PartialEq for PipeEnd {
    fn eq(&self, other: &Self) -> bool {
        self.handle() == other.handle()
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // This fails for an offer that has been claimed, which is as it should be.
        _ = self.client.close(self.handle);
    }
}
