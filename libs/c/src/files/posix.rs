//! Files by descriptor and by name: `fcntl.h`, `unistd.h`, `utime.h` and `sys/stat.h`.

use core::ffi::c_int;
use core::mem::MaybeUninit;

use pome::files::{self, Metadata, Mode, raw};

use super::disk::BUFFER_SIZE;
use super::{FILES, File, NULL_DEVICE, Stream, inherit, with};
use crate::errno::{Errno, OrErrno, Result, status};
use crate::pointers::{Buffer, Text, array, array_mut};

const O_ACCMODE: c_int = 3;
const O_RDONLY: c_int = 0;
const O_WRONLY: c_int = 1;
const O_CREAT: c_int = 0o100;
const O_EXCL: c_int = 0o200;
const O_TRUNC: c_int = 0o1000;
const O_APPEND: c_int = 0o2000;
const O_RDWR: c_int = 2;
const O_NONBLOCK: c_int = 0o4000;
const O_CLOEXEC: c_int = 0o2_000_000;
const F_GETFD: c_int = 1;
const F_SETFD: c_int = 2;
const F_GETFL: c_int = 3;
const F_SETFL: c_int = 4;
const SEEK_SET: c_int = 0;

export!(
    open, creat, close, dup, dup2, read, write, pread, pwrite, lseek, isatty
);

fn descriptor(file: Result<File>) -> c_int {
    file.map(|file| file.descriptor() as c_int).or_errno(-1)
}

fn mode_of(flags: c_int) -> Mode {
    let mut mode = Mode::empty();
    mode.set(Mode::READ, flags & O_ACCMODE != O_WRONLY);
    mode.set(Mode::WRITE, flags & O_ACCMODE != O_RDONLY);
    mode.set(Mode::APPEND, flags & O_APPEND != 0);
    mode.set(Mode::CREATE, flags & O_CREAT != 0);
    mode.set(Mode::TRUNCATE, flags & O_TRUNC != 0);
    mode.set(Mode::EXCLUSIVE, flags & O_EXCL != 0);
    mode
}

/// Files have no permissions, so it never reads a third argument.
extern "C" fn open(path: Text, flags: c_int) -> c_int {
    descriptor(super::open(Some(path.bytes()), mode_of(flags)))
}

/// What a child gets, if `path` is opened for it with `flags`.
pub fn stream_for(path: &str, flags: c_int) -> Result<pome::io::Stream> {
    let file = super::open(Some(path.as_bytes()), mode_of(flags))?;
    let stream = inherit::stream_of(file.descriptor() as c_int);
    super::close(file).and(stream)
}

export!(pipe, pipe2, fcntl);

extern "C" fn pipe(descriptors: &mut MaybeUninit<[c_int; 2]>) -> c_int {
    pipe2(descriptors, 0)
}

extern "C" fn pipe2(descriptors: &mut MaybeUninit<[c_int; 2]>, flags: c_int) -> c_int {
    let open = |end| inherit::open_pipe(end, flags & O_CLOEXEC != 0);
    status(
        pome::io::pipe()
            .map_err(Errno::from)
            .and_then(|(reader, writer)| {
                let reader = open(reader)?;
                let writer = open(writer).inspect_err(|_| _ = super::close(reader))?;
                for &descriptor in
                    &*descriptors.write([reader, writer].map(|file| file.descriptor() as c_int))
                {
                    fcntl(descriptor, F_SETFL, flags);
                }
                Ok(())
            }),
    )
}

extern "C" fn fcntl(descriptor: c_int, command: c_int, argument: c_int) -> c_int {
    let outcome = with(File::of(descriptor), |stream| {
        let open = &mut *stream.open;
        match command {
            F_GETFD => return Ok(open.is_closed_on_exec.into()),
            F_SETFD => open.is_closed_on_exec = argument & 1 != 0,
            F_GETFL => {
                let access = [O_RDONLY, O_WRONLY, O_RDWR]
                    .into_iter()
                    .rfind(|&access| open.mode.contains(mode_of(access)));
                let flag = |is_set: bool, flag| if is_set { flag } else { 0 };
                return Ok(access.unwrap_or(0)
                    | flag(open.mode.contains(Mode::APPEND), O_APPEND)
                    | flag(!open.may_wait, O_NONBLOCK));
            }
            F_SETFL => open.may_wait = argument & O_NONBLOCK == 0,
            _ => return Err(Errno::Invalid),
        }
        Ok(0)
    });
    outcome.or_errno(-1)
}

extern "C" fn creat(path: Text) -> c_int {
    open(path, O_WRONLY | O_CREAT | O_TRUNC)
}

extern "C" fn close(descriptor: c_int) -> c_int {
    status(FILES.lock().close(File::of(descriptor)))
}

extern "C" fn dup(old: c_int) -> c_int {
    let mut files = FILES.lock();
    descriptor(
        files
            .free_file()
            .and_then(|copy| files.duplicate(File::of(old), copy)),
    )
}

extern "C" fn dup2(old: c_int, new: c_int) -> c_int {
    descriptor(FILES.lock().duplicate(File::of(old), File::of(new)))
}

fn count(length: Result<usize>) -> isize {
    length.map(|length| length as isize).or_errno(-1)
}

unsafe extern "C" fn read(descriptor: c_int, start: *mut u8, length: usize) -> isize {
    // SAFETY: the caller passes room for that many bytes.
    let bytes = unsafe { array_mut(start, length) };
    count(with(File::of(descriptor), |stream| {
        // The end-of-file indicator belongs to `stdio.h`.
        let was_at_end = core::mem::take(&mut stream.open.is_at_end);
        let length = stream.read_some(bytes);
        stream.open.is_at_end = was_at_end;
        length
    }))
}

unsafe extern "C" fn write(descriptor: c_int, start: *const u8, length: usize) -> isize {
    // SAFETY: the caller passes that many bytes.
    let bytes = unsafe { array(start, length) };
    let written = with(File::of(descriptor), |stream| {
        match stream.unbuffered()? {
            // A write that fails part of the way says how far it got.
            Some(file) => {
                let mut done = 0;
                for part in bytes.chunks(pome_abi::storage::MAX_TRANSFER) {
                    match file.write(part) {
                        Ok(()) => done += part.len(),
                        Err(error) if done == 0 => return Err(error.into()),
                        Err(_) => break,
                    }
                }
                Ok(done)
            }
            None => stream.write_some(bytes),
        }
    });
    count(written)
}

/// Runs `action` at `offset`, and leaves the file's own offset as it was.
fn at<T>(
    stream: &mut Stream,
    offset: i64,
    action: impl FnOnce(&mut Stream) -> Result<T>,
) -> Result<T> {
    let here = stream.tell()?;
    stream.seek(offset, SEEK_SET)?;
    let outcome = action(stream);
    stream.seek(here as i64, SEEK_SET).and(outcome)
}

unsafe extern "C" fn pread(descriptor: c_int, start: *mut u8, length: usize, offset: i64) -> isize {
    // SAFETY: as in `read`.
    let bytes = unsafe { array_mut(start, length) };
    count(with(File::of(descriptor), |stream| {
        match stream.unbuffered()? {
            Some(file) if offset >= 0 => Ok(file.read_at(offset as u64, bytes)?),
            _ => at(stream, offset, |stream| stream.read_slice(bytes, None)),
        }
    }))
}

unsafe extern "C" fn pwrite(
    descriptor: c_int,
    start: *const u8,
    length: usize,
    offset: i64,
) -> isize {
    // SAFETY: as in `write`.
    let bytes = unsafe { array(start, length) };
    let written = with(File::of(descriptor), |stream| {
        match stream.unbuffered()? {
            Some(file) if offset >= 0 => Ok(file.write_at(offset as u64, bytes)?),
            _ => at(stream, offset, |stream| stream.write(bytes)),
        }
    });
    count(written.map(|()| length))
}

extern "C" fn lseek(descriptor: c_int, offset: i64, origin: c_int) -> i64 {
    with(File::of(descriptor), |stream| stream.seek(offset, origin)).or_errno(-1)
}

extern "C" fn isatty(descriptor: c_int) -> c_int {
    let is_terminal =
        |stream: &mut Stream| stream.is_console().then_some(1).ok_or(Errno::NotTerminal);
    with(File::of(descriptor), is_terminal).or_errno(0)
}

export!(fsync, fdatasync = fsync, sync, ftruncate, truncate);

extern "C" fn fsync(descriptor: c_int) -> c_int {
    status(with(File::of(descriptor), |stream| {
        match stream.unbuffered()? {
            Some(_) => Ok(files::sync()?),
            None => Ok(()),
        }
    }))
}

extern "C" fn sync() {
    _ = files::sync();
}

extern "C" fn ftruncate(descriptor: c_int, size: i64) -> c_int {
    status(with(File::of(descriptor), |stream| stream.set_size(size)))
}

extern "C" fn truncate(path: Text, size: i64) -> c_int {
    status(
        super::open(Some(path.bytes()), Mode::WRITE).and_then(|file| {
            let outcome = with(file, |stream| stream.set_size(size));
            FILES.lock().close(file).and(outcome)
        }),
    )
}

/// A `struct stat`.
#[repr(C)]
struct Status {
    size: i64,
    blocks: i64,
    /// Seconds and nanoseconds. FAT keeps only the time of the last write in full, so all three
    /// are that.
    times: [[i64; 2]; 3],
    links: u64,
    block_size: i64,
    user_and_group: [u32; 2],
    mode: u32,
}

impl Status {
    const FILE: u32 = 0o100_666;
    const READ_ONLY_FILE: u32 = 0o100_444;
    const FOLDER: u32 = 0o040_777;
    const PIPE: u32 = 0o010_600;
    const DEVICE: u32 = 0o020_666;

    /// `None` is a device.
    fn new(metadata: Option<Metadata>) -> Self {
        let size = metadata.map_or(0, Metadata::size);
        Self {
            size: size as i64,
            blocks: size.div_ceil(512) as i64,
            times: [[metadata.map_or(0, Metadata::modified), 0]; _],
            links: 1,
            block_size: BUFFER_SIZE as i64,
            user_and_group: [0; _],
            mode: match metadata {
                None => Self::DEVICE,
                Some(it) if it.is_folder() => Self::FOLDER,
                Some(it) if it.is_read_only() => Self::READ_ONLY_FILE,
                Some(_) => Self::FILE,
            },
        }
    }
}

export!(
    stat,
    lstat = stat,
    fstat,
    access,
    utime,
    chdir,
    getcwd,
    realpath
);
export!(mkdir, remove, unlink, rmdir, rename);

extern "C" fn stat(path: Text, place: &mut MaybeUninit<Status>) -> c_int {
    let metadata = match path.bytes() {
        NULL_DEVICE => Ok(None),
        path => FILES.lock().store.describe(path).map(Some),
    };
    status(metadata.map(|metadata| _ = place.write(Status::new(metadata))))
}

extern "C" fn fstat(descriptor: c_int, place: &mut MaybeUninit<Status>) -> c_int {
    status(with(File::of(descriptor), |stream| {
        let status = place.write(Status::new(stream.metadata()?));
        if stream.pipe.is_some() {
            status.mode = Status::PIPE;
        }
        Ok(())
    }))
}

extern "C" fn access(path: Text) -> c_int {
    stat(path, &mut MaybeUninit::uninit())
}

/// `times` is a `struct utimbuf`: the time of access, and then that of the last write.
extern "C" fn utime(path: Text, times: Option<&[i64; 2]>) -> c_int {
    let seconds = times.map_or_else(|| crate::time::seconds_since_epoch(None), |times| times[1]);
    status(FILES.lock().store.set_modified(path.bytes(), seconds))
}

extern "C" fn chdir(path: Text) -> c_int {
    let mut files = FILES.lock();
    files.anchor_names();
    status(files.store.enter(path.bytes()))
}

extern "C" fn getcwd(buffer: Buffer, size: usize) -> Buffer {
    let name = files::current_folder();
    let needed = name.len() + 1;
    let buffer = match buffer.is_null() {
        // SAFETY: it is allocated with the size that is needed.
        true => unsafe { Buffer::new(crate::heap::linked::malloc(needed.max(size))) },
        false => (size >= needed)
            .then_some(buffer)
            .ok_or(Errno::Range)
            .or_errno(Buffer::NULL),
    };
    if !buffer.is_null() {
        buffer.finish(name.as_bytes());
    }
    buffer
}

/// There are no links, so this only follows `.` and `..`.
fn absolute(path: &[u8]) -> Result<raw::Absolute> {
    const PATH_MAX: usize = 1024;
    let mut whole = raw::Absolute::new();
    if !path.starts_with(b"/") {
        raw::follow(&mut whole, files::current_folder().as_bytes())?;
    }
    raw::follow(&mut whole, path)?;
    let fits = whole.insert(0, b'/').is_ok() && whole.len() < PATH_MAX;
    fits.then_some(whole).ok_or(Errno::NameTooLong)
}

extern "C" fn realpath(path: Text, buffer: Buffer) -> Buffer {
    if access(path) != 0 {
        return Buffer::NULL;
    }
    let whole = absolute(path.bytes()).map(|whole| {
        if buffer.is_null() {
            // SAFETY: nothing is pushed: it is only returned.
            return unsafe { Buffer::new(crate::heap::copy_as_string(&whole)) };
        }
        buffer.finish(&whole);
        buffer
    });
    whole.or_errno(Buffer::NULL)
}

extern "C" fn mkdir(path: Text) -> c_int {
    status(FILES.lock().store.make_folder_anywhere(path.bytes()))
}

extern "C" fn remove(path: Text) -> c_int {
    status(FILES.lock().store.remove_anywhere(path.bytes(), None))
}

extern "C" fn unlink(path: Text) -> c_int {
    status(
        FILES
            .lock()
            .store
            .remove_anywhere(path.bytes(), Some(false)),
    )
}

extern "C" fn rmdir(path: Text) -> c_int {
    status(FILES.lock().store.remove_anywhere(path.bytes(), Some(true)))
}

extern "C" fn rename(old: Text, new: Text) -> c_int {
    status(FILES.lock().store.rename_anywhere(old.bytes(), new.bytes()))
}
