//! Reading and writing wide characters, in the encoding of the locale.

use core::ffi::c_int;

use super::stream::Orientation;
use super::{File, Stream, with};
use crate::errno::{Errno, OrErrno, Result, status};
use crate::pointers::{Buffer, Text, WEOF, Wide};
use crate::text::{Encoding, State};

pub struct WideStream<'call, 'files>(&'call mut Stream<'files>);

impl<'files> Stream<'files> {
    pub fn wide(&mut self) -> WideStream<'_, 'files> {
        self.open.orientation.get_or_insert(Orientation::Wide);
        WideStream(self)
    }
}

impl WideStream<'_, '_> {
    /// `None` is the end of the file.
    pub fn read(&mut self) -> Result<Option<Wide>> {
        let mut state = State::default();
        while let Some(byte) = self.0.peek_byte()? {
            self.0.consume(1);
            if let Some(wide) = self.0.note(Encoding::current().decode(&mut state, byte))? {
                return Ok(Some(wide));
            }
        }
        let is_whole = state == State::default();
        self.0
            .note(is_whole.then_some(None).ok_or(Errno::BadCharacter))
    }

    pub fn unread(&mut self, wide: Wide) -> bool {
        Encoding::current()
            .encode(wide)
            .is_ok_and(|bytes| self.0.unread(&bytes))
    }

    /// As in glibc, the "C" locale writes what it does not know as a question mark.
    pub fn write(&mut self, wide: Wide) -> Result {
        match Encoding::current().encode(wide) {
            Ok(bytes) => self.0.write(&bytes),
            Err(_) if Encoding::current() == Encoding::Bytes => self.0.write(b"?"),
            Err(error) => self.0.note(Err(error)),
        }
    }
}

export!(fwide, fgetwc, getwc = fgetwc, getwchar, ungetwc, fgetws);
export!(fputwc, putwc = fputwc, putwchar, fputws);

/// The orientation is only noted: bytes and wide characters may be mixed.
extern "C" fn fwide(file: File, wanted: c_int) -> c_int {
    let orientation = with(file, |stream| {
        let orientation = &mut stream.open.orientation;
        match wanted {
            ..0 => _ = orientation.get_or_insert(Orientation::Bytes),
            0 => {}
            1.. => _ = orientation.get_or_insert(Orientation::Wide),
        }
        Ok(orientation.map_or(0, |orientation| orientation as c_int))
    });
    orientation.or_errno(0)
}

extern "C" fn fgetwc(file: File) -> Wide {
    with(file, |stream| stream.wide().read())
        .or_errno(None)
        .unwrap_or(WEOF)
}

extern "C" fn getwchar() -> Wide {
    fgetwc(File::STDIN)
}

extern "C" fn ungetwc(wide: Wide, file: File) -> Wide {
    let is_taken = with(file, |stream| Ok(stream.wide().unread(wide))).or_errno(false);
    if is_taken { wide } else { WEOF }
}

extern "C" fn fgetws(buffer: Buffer<Wide>, size: c_int, file: File) -> Buffer<Wide> {
    let line = with(file, |stream| {
        let (mut end, mut stream) = (buffer, stream.wide());
        for count in 1..size {
            match stream.read()? {
                None if count == 1 => return Ok(Buffer::NULL),
                None => break,
                Some(wide) => {
                    end.push(&[wide]);
                    if wide == b'\n'.into() {
                        break;
                    }
                }
            }
        }
        if size < 1 {
            return Err(Errno::Invalid);
        }
        end.finish(&[]);
        Ok(buffer)
    });
    line.or_errno(Buffer::NULL)
}

extern "C" fn fputwc(wide: Wide, file: File) -> Wide {
    with(file, |stream| stream.wide().write(wide))
        .map(|()| wide)
        .or_errno(WEOF)
}

extern "C" fn putwchar(wide: Wide) -> Wide {
    fputwc(wide, File::STDOUT)
}

extern "C" fn fputws(mut text: Text<Wide>, file: File) -> c_int {
    status(with(file, |stream| {
        text.try_for_each(|wide| stream.wide().write(wide))
    }))
}
