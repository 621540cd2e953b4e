//! A stream of samples.

use core::ffi::c_int;

use pome::Error;
use pome::sound::{self, Stream};
use spin::mutex::SpinMutex;

use super::{Code, attempt};
use crate::pointers::array;

/// With its number of channels.
static STREAM: SpinMutex<Option<(Stream, usize)>> = SpinMutex::new(None);

fn with_stream<T>(action: impl FnOnce(&mut Stream, usize) -> Result<T, Error>) -> Option<T> {
    attempt(|| {
        let mut stream = STREAM.lock();
        let (stream, channels) = stream.as_mut().ok_or(Code::STREAM_CLOSED)?;
        Ok(action(stream, *channels)?)
    })
}

export!(
    pome_can_stream,
    pome_stream_open,
    pome_stream_write,
    pome_stream_queued
);
export!(
    pome_stream_set_volume,
    pome_stream_finish,
    pome_stream_close
);

extern "C" fn pome_can_stream() -> bool {
    attempt(|| Ok(sound::can_stream()?)) == Some(true)
}

extern "C" fn pome_stream_open(rate: u32, channels: c_int) -> bool {
    let open = || {
        let channels @ (1 | 2) = channels as usize else {
            return Err(Error::OutOfRange.into());
        };
        *STREAM.lock() = Some((Stream::open(rate)?, channels));
        Ok(())
    };
    attempt(open).is_some()
}

unsafe extern "C" fn pome_stream_write(samples: *const i16, frames: usize) -> bool {
    let written = with_stream(|stream, channels| {
        // SAFETY: the caller passes that many frames.
        let frames = unsafe { array(samples, frames * channels) }.chunks_exact(channels);
        stream.write(frames.map(|frame| [frame[0], frame[channels - 1]]))
    });
    written.is_some()
}

extern "C" fn pome_stream_queued() -> usize {
    with_stream(|stream, _| stream.queued()).unwrap_or(0)
}

extern "C" fn pome_stream_set_volume(percent: c_int) -> bool {
    let percent = percent.try_into().or(Err(Error::OutOfRange));
    with_stream(|stream, _| stream.set_volume(percent?)).is_some()
}

extern "C" fn pome_stream_finish() -> bool {
    let finish = || {
        Ok(STREAM
            .lock()
            .take()
            .ok_or(Code::STREAM_CLOSED)?
            .0
            .finish()?)
    };
    attempt(finish).is_some()
}

extern "C" fn pome_stream_close() {
    *STREAM.lock() = None;
}
