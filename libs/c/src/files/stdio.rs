//! `stdio.h`, but for the `printf` and `scanf` families.

use core::ffi::c_int;

use pome::files::Mode;

use super::disk::{BUFFER_SIZE, Buffering};
use super::stream::Target;
use super::{EOF, FILES, File, console, open, with};
use crate::errno::{self, Errno, OrErrno, Result, status};
use crate::heap;
use crate::pointers::{Buffer, Text, array, array_mut};

const SEEK_SET: c_int = 0;
const SEEK_END: c_int = 2;
const FULLY_BUFFERED: c_int = 0;
const LINE_BUFFERED: c_int = 1;
const UNBUFFERED: c_int = 2;

pub fn parse_mode(text: &[u8]) -> Result<Mode> {
    let (&kind @ (b'r' | b'w' | b'a'), rest) = text.split_first().ok_or(Errno::Invalid)? else {
        return Err(Errno::Invalid);
    };
    let mut mode = match kind {
        b'r' => Mode::READ,
        b'w' => Mode::WRITE | Mode::CREATE | Mode::TRUNCATE,
        _ => Mode::WRITE | Mode::CREATE | Mode::APPEND,
    };
    if rest.contains(&b'+') {
        mode |= Mode::READ | Mode::WRITE;
    }
    mode.set(Mode::EXCLUSIVE, kind != b'r' && rest.contains(&b'x'));
    Ok(mode)
}

export!(
    fopen, freopen, fdopen, fclose, fileno, fflush, setvbuf, setbuf, setlinebuf
);

extern "C" fn fopen(path: Text, mode: Text) -> File {
    let opened = parse_mode(mode.bytes()).and_then(|mode| {
        let file = open(Some(path.bytes()), mode)?;
        if mode.contains(Mode::APPEND) && !mode.contains(Mode::READ) {
            with(file, |stream| stream.seek(0, SEEK_END))?;
        }
        Ok(file)
    });
    opened.or_errno(File::NULL)
}

extern "C" fn freopen(path: Text, mode: Text, file: File) -> File {
    // That asks only for another mode, such as binary, which changes nothing here.
    if path.is_null() {
        return file;
    }
    let mut files = FILES.lock();
    _ = files.close(file);
    let opened =
        parse_mode(mode.bytes()).and_then(|mode| files.open_as(file, Some(path.bytes()), mode));
    opened.or_errno(File::NULL)
}

extern "C" fn fdopen(descriptor: c_int, mode: Text) -> File {
    let file = File::of(descriptor);
    let opened = with(file, |stream| {
        let mode = parse_mode(mode.bytes())?;
        // A terminal's descriptors are all open both ways, on Unix.
        if !stream.is_console() && !stream.open.mode.contains(mode & (Mode::READ | Mode::WRITE)) {
            return Err(Errno::Invalid);
        }
        if mode.contains(Mode::APPEND) && !stream.is_console() && stream.pipe.is_none() {
            stream.seek(0, SEEK_END)?;
        }
        Ok(file)
    });
    opened.or_errno(File::NULL)
}

extern "C" fn fclose(file: File) -> c_int {
    status(FILES.lock().close(file))
}

extern "C" fn fileno(file: File) -> c_int {
    let descriptor = with(file, |stream| match stream.open.target {
        Target::Memory(_) => Err(Errno::BadFile),
        _ => Ok(file.descriptor() as c_int),
    });
    descriptor.or_errno(-1)
}

extern "C" fn fflush(file: File) -> c_int {
    if file.0 == File::NULL.0 {
        console::flush();
        return status(super::flush_all());
    }
    status(with(file, |stream| stream.flush()))
}

/// The buffer is always the library's own.
extern "C" fn setvbuf(file: File, _buffer: Buffer, mode: c_int) -> c_int {
    let buffering = match mode {
        LINE_BUFFERED => Buffering::Lines,
        UNBUFFERED => Buffering::None,
        FULLY_BUFFERED => Buffering::Full,
        _ => return status(Err(Errno::Invalid)),
    };
    status(with(file, |stream| stream.set_buffering(buffering)))
}

extern "C" fn setbuf(file: File, buffer: Buffer) {
    setvbuf(
        file,
        buffer,
        if buffer.is_null() {
            UNBUFFERED
        } else {
            FULLY_BUFFERED
        },
    );
}

extern "C" fn setlinebuf(file: File) {
    setvbuf(file, Buffer::NULL, LINE_BUFFERED);
}

// There is one thread, so every lock is the caller's already.
assembly!("flockfile", ["ret"]);
assembly!("funlockfile", ["ret"]);
assembly!("ftrylockfile", ["xor eax, eax; ret"]);
export!(getc_unlocked = fgetc, getchar_unlocked = getchar);
export!(putc_unlocked = fputc, putchar_unlocked = putchar);

export!(
    fread,
    fgets,
    gets,
    fgetc,
    getc = fgetc,
    getchar,
    ungetc,
    getdelim,
    getline
);

fn read_into(
    buffer: &mut Buffer,
    file: File,
    limit: usize,
    delimiter: Option<u8>,
) -> Result<usize> {
    let sink = |bytes: &[u8]| {
        buffer.push(bytes);
        Ok(())
    };
    with(file, |stream| stream.read(limit, delimiter, sink))
}

unsafe extern "C" fn fread(start: *mut u8, size: usize, count: usize, file: File) -> usize {
    let limit = size.saturating_mul(count).min(isize::MAX as usize);
    // SAFETY: the caller passes room for that many bytes.
    let length = unsafe {
        match limit {
            ..BUFFER_SIZE => read_into(&mut Buffer::new(start), file, limit, None),
            _ => with(file, |stream| {
                stream.read_slice(array_mut(start, limit), None)
            }),
        }
    };
    length.or_errno(0) / size.max(1)
}

extern "C" fn fgets(buffer: Buffer, size: c_int, file: File) -> Buffer {
    let mut end = buffer;
    if size <= 0
        || size > 1 && read_into(&mut end, file, size as usize - 1, Some(b'\n')).or_errno(0) == 0
    {
        return Buffer::NULL;
    }
    end.finish(b"");
    buffer
}

extern "C" fn gets(buffer: Buffer) -> Buffer {
    let mut end = buffer;
    let sink = |bytes: &[u8]| {
        end.push(bytes.strip_suffix(b"\n").unwrap_or(bytes));
        Ok(())
    };
    let length = with(File::STDIN, |it| it.read(usize::MAX, Some(b'\n'), sink));
    if length.or_errno(0) == 0 {
        return Buffer::NULL;
    }
    end.finish(b"");
    buffer
}

extern "C" fn fgetc(file: File) -> c_int {
    let byte = with(file, |stream| {
        Ok(stream.peek_byte()?.inspect(|_| stream.consume(1)))
    });
    byte.or_errno(None).map_or(EOF, c_int::from)
}

extern "C" fn getchar() -> c_int {
    fgetc(File::STDIN)
}

extern "C" fn ungetc(character: c_int, file: File) -> c_int {
    let is_taken = character != EOF
        && with(file, |stream| Ok(stream.unread(&[character as u8]))).or_errno(false);
    if is_taken { character & 0xff } else { EOF }
}

unsafe extern "C" fn getdelim(
    line: &mut *mut u8,
    size: &mut usize,
    delimiter: c_int,
    file: File,
) -> isize {
    let mut length = 0;
    let sink = |bytes: &[u8]| {
        // SAFETY: the caller passes null or a block from `malloc`, which then has room for these.
        unsafe {
            heap::reserve(line, size, length + bytes.len() + 1)?;
            Buffer::new(line.add(length)).finish(bytes);
        }
        length += bytes.len();
        Ok(())
    };
    match with(file, |stream| {
        stream.read(usize::MAX, Some(delimiter as u8), sink)
    })
    .or_errno(0)
    {
        0 => -1,
        length => length as isize,
    }
}

unsafe extern "C" fn getline(line: &mut *mut u8, size: &mut usize, file: File) -> isize {
    // SAFETY: the same contract.
    unsafe { getdelim(line, size, b'\n'.into(), file) }
}

export!(fwrite, fputs, puts, fputc, putc = fputc, putchar, perror);

fn write_all(file: File, parts: &[&[u8]]) -> Result {
    with(file, |stream| {
        parts.iter().try_for_each(|part| stream.write(part))
    })
}

unsafe extern "C" fn fwrite(start: *const u8, size: usize, count: usize, file: File) -> usize {
    // SAFETY: the caller passes that many bytes.
    let written = write_all(file, &[unsafe { array(start, size * count) }]);
    written
        .map(|()| if size == 0 { 0 } else { count })
        .or_errno(0)
}

extern "C" fn fputs(text: Text, file: File) -> c_int {
    status(write_all(file, &[text.bytes()]))
}

extern "C" fn puts(text: Text) -> c_int {
    status(write_all(File::STDOUT, &[text.bytes(), b"\n"]))
}

extern "C" fn fputc(character: c_int, file: File) -> c_int {
    write_all(file, &[&[character as u8]])
        .map(|()| character & 0xff)
        .or_errno(EOF)
}

extern "C" fn putchar(character: c_int) -> c_int {
    fputc(character, File::STDOUT)
}

extern "C" fn perror(subject: Text) {
    let subject = if subject.is_null() {
        &[]
    } else {
        subject.bytes()
    };
    let colon: &[u8] = if subject.is_empty() { b"" } else { b": " };
    let cause = errno::strerror(errno::current());
    _ = write_all(File::STDERR, &[subject, colon, cause.bytes(), b"\n"]);
}

export!(
    fseek,
    fseeko = fseek,
    ftell,
    ftello = ftell,
    rewind,
    fgetpos,
    fsetpos
);
export!(feof, ferror, clearerr);

extern "C" fn fseek(file: File, offset: i64, origin: c_int) -> c_int {
    status(with(file, |stream| stream.seek(offset, origin).map(drop)))
}

extern "C" fn ftell(file: File) -> i64 {
    with(file, |stream| Ok(stream.tell()? as i64)).or_errno(-1)
}

extern "C" fn rewind(file: File) {
    fseek(file, 0, SEEK_SET);
    clearerr(file);
}

extern "C" fn fgetpos(file: File, position: &mut i64) -> c_int {
    *position = ftell(file);
    if *position < 0 { -1 } else { 0 }
}

extern "C" fn fsetpos(file: File, position: &i64) -> c_int {
    fseek(file, *position, SEEK_SET)
}

extern "C" fn feof(file: File) -> c_int {
    with(file, |stream| Ok(stream.open.is_at_end))
        .unwrap_or(true)
        .into()
}

extern "C" fn ferror(file: File) -> c_int {
    with(file, |stream| Ok(stream.open.has_failed))
        .unwrap_or(true)
        .into()
}

extern "C" fn clearerr(file: File) {
    _ = with(file, |stream| {
        (stream.open.is_at_end, stream.open.has_failed) = (false, false);
        Ok(())
    });
}
