//! The `printf` family. It allocates nothing, so it can report that memory has run out.

mod float;
mod format;

use core::ffi::c_int;

use pome_rt::TaskPage;

use crate::errno::{Errno, OrErrno, Result};
use crate::files::{self, File};
use crate::heap;
use crate::pointers::{Buffer, Lossy, Text};
use crate::varargs::VaList;

fn as_int(length: Result<usize>) -> c_int {
    length
        .and_then(|it| it.try_into().or(Err(Errno::Overflow)))
        .or_errno(-1)
}

export!(vprintf, vfprintf, vsprintf, vsnprintf, vasprintf);
export_variadic!(printf, 1, vprintf);
export_variadic!(fprintf, 2, vfprintf);
export_variadic!(sprintf, 2, vsprintf);
export_variadic!(snprintf, 3, vsnprintf);
export_variadic!(asprintf, 2, vasprintf);

export_variadic!(pome_log, 1, log_line);

extern "C" fn log_line(format: Text, arguments: &mut VaList) {
    let mut line = heapless::Vec::<u8, { TaskPage::LOG_LINE_SIZE }>::new();
    _ = format::format(format.bytes(), arguments, &mut |bytes| {
        line.extend(bytes.iter().copied().take(line.capacity() - line.len()));
        Ok(())
    });
    log::info!("{}", Lossy(line.trim_ascii_end()));
}

extern "C" fn vprintf(format: Text, arguments: &mut VaList) -> c_int {
    vfprintf(File::STDOUT, format, arguments)
}

extern "C" fn vfprintf(file: File, format: Text, arguments: &mut VaList) -> c_int {
    as_int(files::with(file, |stream| {
        format::format(format.bytes(), arguments, &mut |bytes| stream.write(bytes))
    }))
}

extern "C" fn vsprintf(buffer: Buffer, format: Text, arguments: &mut VaList) -> c_int {
    vsnprintf(buffer, usize::MAX, format, arguments)
}

extern "C" fn vsnprintf(
    mut buffer: Buffer,
    size: usize,
    format: Text,
    arguments: &mut VaList,
) -> c_int {
    let mut room = size.saturating_sub(1);
    let length = format::format(format.bytes(), arguments, &mut |bytes| {
        let fitting = &bytes[..bytes.len().min(room)];
        room -= fitting.len();
        buffer.push(fitting);
        Ok(())
    });
    if size > 0 {
        buffer.finish(b"");
    }
    as_int(length)
}

extern "C" fn vasprintf(text: &mut *mut u8, format: Text, arguments: &mut VaList) -> c_int {
    let length = vsnprintf(Buffer::NULL, 0, format, &mut arguments.clone());
    let Ok(length) = usize::try_from(length) else {
        return -1;
    };
    *text = heap::linked::malloc(length + 1);
    if text.is_null() {
        return -1;
    }
    // SAFETY: it was allocated with this size.
    vsnprintf(unsafe { Buffer::new(*text) }, length + 1, format, arguments)
}
