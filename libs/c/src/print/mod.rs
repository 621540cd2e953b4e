//! The `printf` family, with `err.h`. It allocates nothing, so it can report that memory has run
//! out. The `wprintf` family does allocate.

mod float;
mod format;
mod output;

use core::ffi::c_int;

use pome_rt::TaskPage;

use crate::errno::{self, Errno, OrErrno, Result};
use crate::files::{self, File};
use crate::heap;
use crate::pointers::{Bounded, Buffer, Lossy, Text, Wide};
use crate::text;
use crate::varargs::VaList;

fn as_int(length: Result<usize>) -> c_int {
    length
        .and_then(|length| length.try_into().or(Err(Errno::Overflow)))
        .or_errno(-1)
}

export!(vprintf, vfprintf, vdprintf, vsprintf, vsnprintf, vasprintf);
export_variadic!(printf, 1, vprintf);
export_variadic!(fprintf, 2, vfprintf);
export_variadic!(dprintf, 2, vdprintf);
export_variadic!(sprintf, 2, vsprintf);
export_variadic!(snprintf, 3, vsnprintf);
export_variadic!(asprintf, 2, vasprintf);

export_variadic!(pome_log, 1, log_line);

extern "C" fn log_line(format: Text, arguments: &VaList) {
    let mut line = heapless::Vec::<u8, { TaskPage::LOG_LINE_SIZE }>::new();
    _ = format::format(format.bytes(), false, arguments, &mut |bytes| {
        line.extend(bytes.iter().copied().take(line.capacity() - line.len()));
        Ok(())
    });
    log::info!("{}", Lossy(line.trim_ascii_end()));
}

extern "C" fn vprintf(format: Text, arguments: &VaList) -> c_int {
    vfprintf(File::STDOUT, format, arguments)
}

extern "C" fn vfprintf(file: File, format: Text, arguments: &VaList) -> c_int {
    as_int(files::with(file, |stream| {
        format::format(format.bytes(), false, arguments, &mut |bytes| {
            stream.write(bytes)
        })
    }))
}

extern "C" fn vdprintf(descriptor: c_int, format: Text, arguments: &VaList) -> c_int {
    let file = File::of(descriptor);
    let length = vfprintf(file, format, arguments);
    files::with(file, |stream| stream.flush())
        .map(|()| length)
        .or_errno(-1)
}

extern "C" fn vsprintf(buffer: Buffer, format: Text, arguments: &VaList) -> c_int {
    vsnprintf(buffer, usize::MAX, format, arguments)
}

extern "C" fn vsnprintf(buffer: Buffer, size: usize, format: Text, arguments: &VaList) -> c_int {
    let mut text = Bounded::new(buffer, size);
    let length = format::format(format.bytes(), false, arguments, &mut |bytes| {
        text.push(bytes);
        Ok(())
    });
    text.finish();
    as_int(length)
}

extern "C" fn vasprintf(text: &mut *mut u8, format: Text, arguments: &VaList) -> c_int {
    let Ok(length) = usize::try_from(vsnprintf(Buffer::NULL, 0, format, arguments)) else {
        return -1;
    };
    *text = heap::linked::malloc(length + 1);
    if text.is_null() {
        return -1;
    }
    // SAFETY: it was allocated with this size.
    vsnprintf(unsafe { Buffer::new(*text) }, length + 1, format, arguments)
}

export!(vwprintf, vfwprintf, vswprintf);
export_variadic!(wprintf, 1, vwprintf);
export_variadic!(fwprintf, 2, vfwprintf);
export_variadic!(swprintf, 3, vswprintf);

fn format_wide(
    format: Text<Wide>,
    arguments: &VaList,
    sink: &mut dyn FnMut(Wide) -> Result,
) -> Result<usize> {
    format::format(
        &text::to_utf8(format)?,
        true,
        arguments,
        &mut text::from_utf8(sink),
    )
}

extern "C" fn vwprintf(format: Text<Wide>, arguments: &VaList) -> c_int {
    vfwprintf(File::STDOUT, format, arguments)
}

extern "C" fn vfwprintf(file: File, format: Text<Wide>, arguments: &VaList) -> c_int {
    as_int(files::with(file, |stream| {
        let mut stream = stream.wide();
        format_wide(format, arguments, &mut |wide| stream.write(wide))
    }))
}

/// Unlike `vsnprintf`, it fails if the text does not fit.
extern "C" fn vswprintf(
    buffer: Buffer<Wide>,
    size: usize,
    format: Text<Wide>,
    arguments: &VaList,
) -> c_int {
    let mut text = Bounded::new(buffer, size);
    let length = format_wide(format, arguments, &mut |wide| {
        text.push(&[wide]);
        Ok(())
    });
    as_int(length.and(text.finish().ok_or(Errno::Overflow)))
}

export!(vwarn, vwarnx, verr, verrx);
export_variadic!(warn, 1, vwarn);
export_variadic!(warnx, 1, vwarnx);
export_variadic!(err, 2, verr);
export_variadic!(errx, 2, verrx);

/// Writes the program's name, then the message and the cause if there are any.
fn complain(message: Text, arguments: &VaList, cause: Option<Text>) {
    _ = files::with(File::STDERR, |stream| {
        stream.write(pome_rt::name().as_bytes())?;
        stream.write(b": ")?;
        if !message.is_null() {
            format::format(message.bytes(), false, arguments, &mut |bytes| {
                stream.write(bytes)
            })?;
            stream.write(if cause.is_some() { b": " } else { b"" })?;
        }
        stream.write(cause.as_ref().map_or(b"", Text::bytes))?;
        stream.write(b"\n")
    });
}

extern "C" fn vwarn(format: Text, arguments: &VaList) {
    complain(format, arguments, Some(errno::strerror(errno::current())));
}

extern "C" fn vwarnx(format: Text, arguments: &VaList) {
    complain(format, arguments, None);
}

extern "C" fn verr(status: c_int, format: Text, arguments: &VaList) -> ! {
    vwarn(format, arguments);
    crate::process::exit(status)
}

extern "C" fn verrx(status: c_int, format: Text, arguments: &VaList) -> ! {
    vwarnx(format, arguments);
    crate::process::exit(status)
}
