//! `fmemopen` and `open_memstream`: files whose bytes are in memory that the program can see.

use alloc::boxed::Box;
use core::ptr::{NonNull, null_mut};

use pome::files::Mode;

use super::stdio::parse_mode;
use super::stream::{Open, Target};
use super::{FILES, File};
use crate::errno::{Errno, OrErrno, Result};
use crate::heap::{self, linked};
use crate::pointers::{Text, array};

pub struct Memory {
    start: *mut u8,
    capacity: usize,
    length: usize,
    kind: Kind,
}

enum Kind {
    /// The program's array.
    Lent,
    /// From `malloc`, and freed with the file.
    Owned,
    /// From `malloc`, for the program to free. These variables of its own learn where it is.
    Growing {
        start: *mut *mut u8,
        length: *mut usize,
    },
}

/// A [`Memory`] on the heap, so that the table of open files stays small. One descriptor has it,
/// from `open` until [`Self::close`].
#[derive(Clone, Copy)]
pub struct MemoryFile(NonNull<Memory>);

// SAFETY: a program has one thread.
unsafe impl Send for MemoryFile {}

impl MemoryFile {
    pub fn get<'open>(self) -> &'open mut Memory {
        // SAFETY: see the type. Only one call of the library is under way.
        unsafe { &mut *self.0.as_ptr() }
    }

    pub fn close(self, position: usize) {
        // SAFETY: see the type.
        let memory = unsafe { Box::from_raw(self.0.as_ptr()) };
        memory.publish(position);
        if let Kind::Owned = memory.kind {
            // SAFETY: see `Kind`.
            unsafe { linked::free(memory.start) };
        }
    }
}

impl Memory {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the length is within the capacity.
        unsafe { array(self.start, self.length) }
    }

    pub fn can_seek_to(&self, position: usize) -> bool {
        position <= self.capacity || matches!(self.kind, Kind::Growing { .. })
    }

    pub fn publish(&self, position: usize) {
        if let Kind::Growing { start, length } = self.kind {
            // SAFETY: the caller of `open_memstream` keeps them until the file is closed.
            unsafe { (*start, *length) = (self.start, self.length.min(position)) };
        }
    }

    /// Writes as much as fits, and a zero after the end if that fits too. Returns how much.
    pub fn write(&mut self, position: usize, bytes: &[u8]) -> Result<usize> {
        // SAFETY: a growing one is from `malloc`, and all that is written is within the capacity.
        unsafe {
            if let Kind::Growing { .. } = self.kind {
                heap::reserve(
                    &mut self.start,
                    &mut self.capacity,
                    position + bytes.len() + 1,
                )?;
                let gap = position.saturating_sub(self.length);
                self.start.add(self.length).write_bytes(0, gap);
            }
            let count = bytes.len().min(self.capacity - position);
            self.start.add(position).copy_from(bytes.as_ptr(), count);
            if position + count >= self.length {
                self.length = position + count;
                if self.length < self.capacity {
                    self.start.add(self.length).write(0);
                }
            }
            Ok(count)
        }
    }
}

/// `prepare` runs once nothing else can fail.
fn open(kind: Kind, mode: Mode, prepare: impl FnOnce(&mut Memory) -> Result) -> Result<File> {
    let file = FILES.lock().free_file()?;
    let mut memory = heap::try_box(Memory {
        start: null_mut(),
        capacity: 0,
        length: 0,
        kind,
    })?;
    prepare(&mut memory)?;
    let position = if mode.contains(Mode::APPEND) {
        memory.length
    } else {
        0
    };
    let mut open = Open::new(Target::Memory(MemoryFile(Box::leak(memory).into())), mode);
    open.position = position;
    FILES.lock().open[file.descriptor()] = Some(open);
    Ok(file)
}

export!(fmemopen, open_memstream);

unsafe extern "C" fn fmemopen(start: *mut u8, size: usize, mode: Text) -> File {
    let kind = if start.is_null() {
        Kind::Owned
    } else {
        Kind::Lent
    };
    let opened = parse_mode(mode.bytes()).and_then(|mode| {
        open(kind, mode, |memory| {
            (memory.start, memory.capacity, memory.length) = (start, size, size);
            if start.is_null() {
                memory.start = NonNull::new(linked::malloc(size.max(1)))
                    .ok_or(Errno::NoMemory)?
                    .as_ptr();
                // SAFETY: it is that large.
                unsafe { memory.start.write_bytes(0, size) };
            }
            if mode.contains(Mode::APPEND) {
                memory.length = memory.bytes().iter().take_while(|&&byte| byte != 0).count();
            } else if mode.contains(Mode::TRUNCATE) {
                memory.length = 0;
                memory.write(0, b"")?;
            }
            Ok(())
        })
    });
    opened.or_errno(File::NULL)
}

unsafe extern "C" fn open_memstream(start: *mut *mut u8, length: *mut usize) -> File {
    let opened = open(Kind::Growing { start, length }, Mode::WRITE, |memory| {
        memory.write(0, b"").map(drop)
    });
    opened.or_errno(File::NULL)
}
