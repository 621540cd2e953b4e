//! The *task page*: one page that each task shares with `init` and the serial server. It carries
//! what does not fit in a message's registers.
//!
//! - The *text buffer* holds a string that goes with a request to `init`, such as the command for
//!   `spawn`, or with its reply, such as the reason for a refusal. A new task finds its own
//!   arguments there.
//! - The *log* is a ring buffer of lines. The task adds them, and the serial server takes them.
//!
//! The task can write anything here, so readers check every length and index.

use core::fmt::{self, Write};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32};

use pome_abi::Endpoint;
use pome_abi::image::Program;
use pome_abi::layout::{FILES, PAGE_SIZE, TASK_PAGE};
use zerocopy::{FromBytes, Immutable, IntoBytes};

const TEXT_SIZE: usize = 1536;
const LOG_SIZE: usize = 2048;
const FOLDER_SIZE: usize = 480;

/// A copy of what is in the text buffer.
pub type PageText = heapless::String<TEXT_SIZE>;

#[derive(FromBytes)]
#[repr(C, align(4096))]
pub struct TaskPage {
    /// The task's index in the kernel's table, which tells the serial server which page to look at.
    task_index: AtomicU16,
    /// What the task has done to its terminal, for its shell to undo.
    terminal_modes: AtomicU16,
    /// Counts the tasks that have had the page.
    generation: AtomicU32,
    /// How much is mapped at [`FILES`].
    file_pages: AtomicU32,
    /// The endpoint that it serves, if it is an endpoint's number.
    serves: AtomicU32,
    text_length: AtomicU32,
    text: [AtomicU8; TEXT_SIZE],
    /// Bytes ever logged. The task moves it, by whole lines.
    log_head: AtomicU32,
    /// Bytes ever taken. The serial server moves it.
    log_tail: AtomicU32,
    log: [AtomicU8; LOG_SIZE],
    /// The path of its current folder, which the programs that it starts inherit.
    folder_length: AtomicU32,
    folder: [AtomicU8; FOLDER_SIZE],
}

const _: () = assert!(size_of::<TaskPage>() as u64 == PAGE_SIZE);

/// Writes as much as fits, and ignores the rest.
pub(crate) struct Truncating<'text, const SIZE: usize>(pub &'text mut heapless::String<SIZE>);

impl<const SIZE: usize> Write for Truncating<'_, SIZE> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(SIZE - self.0.len());
        self.0.push_str(&text[..fits]).map_err(|_| fmt::Error)?;
        if fits == text.len() {
            Ok(())
        } else {
            Err(fmt::Error)
        }
    }
}

impl TaskPage {
    /// The size of the text buffer, in bytes.
    pub const TEXT_SIZE: usize = TEXT_SIZE;
    /// The most bytes in a log line, its line feed included.
    pub const LOG_LINE_SIZE: usize = 256;

    pub fn own() -> &'static Self {
        // SAFETY: `init` maps it for every task, itself included.
        unsafe { crate::memory::shared(TASK_PAGE) }
    }

    /// Readies the page for a new task. Log lines of the last one stay until they are taken.
    pub fn hand_to(&self, task_index: u8, program: &Program) {
        self.task_index.store(task_index.into(), Relaxed);
        self.set_terminal_modes(0);
        self.file_pages.store(program.file_pages(), Relaxed);
        self.serves.store(program.serves.into(), Relaxed);
        self.generation.fetch_add(1, Relaxed);
        self.set_folder(&[]);
        self.text.iter().for_each(|byte| byte.store(0, Relaxed));
        if self.log_backlog() as usize > LOG_SIZE {
            self.log_head.store(self.log_tail.load(Acquire), Release);
        }
    }

    /// This task's [data files](pome_abi::files).
    pub fn own_files() -> &'static [u8] {
        let size = Self::own().file_pages.load(Relaxed) as usize * PAGE_SIZE as usize;
        // SAFETY: `init` has mapped that many pages there, read-only and for good.
        unsafe { core::slice::from_raw_parts(FILES as *const u8, size) }
    }

    /// The role that this task serves.
    #[inline]
    pub fn own_role() -> Option<Endpoint> {
        Endpoint::new(Self::own().serves.load(Relaxed).into())
    }

    #[inline]
    pub fn folder(&self) -> heapless::Vec<u8, FOLDER_SIZE> {
        let bytes = self
            .folder
            .iter()
            .take(self.folder_length.load(Relaxed) as usize);
        bytes.map(|byte| byte.load(Relaxed)).collect()
    }

    /// Does nothing, and returns false, if `path` is too long.
    pub fn set_folder(&self, path: &[u8]) -> bool {
        let fits = path.len() <= FOLDER_SIZE;
        if fits {
            self.folder
                .iter()
                .zip(path)
                .for_each(|(slot, &byte)| slot.store(byte, Relaxed));
            self.folder_length.store(path.len() as u32, Relaxed);
        }
        fits
    }

    pub fn terminal_modes(&self) -> u16 {
        self.terminal_modes.load(Relaxed)
    }

    pub fn set_terminal_modes(&self, modes: u16) {
        self.terminal_modes.store(modes, Relaxed);
    }

    /// Changes when the page goes to a new task.
    pub fn generation(&self) -> u32 {
        self.generation.load(Relaxed)
    }

    /// The signal that tells the serial server of new lines from this task. There are only 16
    /// signals, so several tasks share each.
    pub fn log_signal(task_index: u8) -> u16 {
        1 << (task_index % 16)
    }

    pub(crate) fn own_log_signal(&self) -> u16 {
        Self::log_signal(self.task_index.load(Relaxed) as u8)
    }

    /// Puts as much of `text` as fits in the text buffer.
    pub fn write_text(&self, text: impl fmt::Display) {
        let mut fitting = PageText::new();
        _ = write!(Truncating(&mut fitting), "{text}");
        self.write_record(fitting.as_bytes());
    }

    /// Puts the bytes of `record` in the text buffer.
    pub fn write_record<T: IntoBytes + Immutable + ?Sized>(&self, record: &T) {
        for (slot, &byte) in self.text.iter().zip(record.as_bytes()) {
            slot.store(byte, Relaxed);
        }
        self.text_length.store(size_of_val(record) as u32, Release);
    }

    /// What [`Self::write_record`] wrote.
    pub fn read_record<T: FromBytes + IntoBytes>(&self) -> T {
        const { assert!(size_of::<T>() <= TEXT_SIZE) };
        let mut record = T::new_zeroed();
        for (byte, slot) in record.as_mut_bytes().iter_mut().zip(&self.text) {
            *byte = slot.load(Relaxed);
        }
        record
    }

    /// What is in the text buffer, up to any byte that is not UTF-8.
    pub fn read_text(&self) -> PageText {
        let length = self.text_length.load(Acquire) as usize;
        let bytes: heapless::Vec<u8, TEXT_SIZE> = self
            .text
            .iter()
            .take(length)
            .map(|byte| byte.load(Relaxed))
            .collect();
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        PageText::try_from(text).unwrap_or_default()
    }

    /// How many bytes of the log have not been taken.
    fn log_backlog(&self) -> u32 {
        self.log_head
            .load(Acquire)
            .wrapping_sub(self.log_tail.load(Acquire))
    }

    fn log_byte(&self, start: u32, offset: usize) -> &AtomicU8 {
        &self.log[(start as usize + offset) % LOG_SIZE]
    }

    /// Adds a line if there is room for it.
    pub(crate) fn push_log_line(&self, line: &str) -> bool {
        let fits = self.log_backlog() as usize + line.len() < LOG_SIZE;
        if fits {
            let head = self.log_head.load(Relaxed);
            for (offset, byte) in line.bytes().chain([b'\n']).enumerate() {
                self.log_byte(head, offset).store(byte, Relaxed);
            }
            self.log_head
                .store(head.wrapping_add(line.len() as u32 + 1), Release);
        }
        fits
    }

    /// The oldest line that has not been taken, and what to pass to [`Self::take_log`] to take it.
    pub fn peek_log(&self) -> Option<(heapless::Vec<u8, { Self::LOG_LINE_SIZE }>, u32)> {
        let (tail, backlog) = (self.log_tail.load(Acquire), self.log_backlog());
        match backlog as usize {
            0 => None,
            1..=LOG_SIZE => {
                let offsets = 0..Self::LOG_LINE_SIZE.min(backlog as usize);
                let bytes = offsets.map(|offset| self.log_byte(tail, offset).load(Relaxed));
                let line: heapless::Vec<_, _> = bytes.take_while(|&byte| byte != b'\n').collect();
                let taken = backlog.min(line.len() as u32 + 1);
                Some((line, tail.wrapping_add(taken)))
            }
            // The task has damaged its log, so skip all of it.
            _ => Some((heapless::Vec::new(), tail.wrapping_add(backlog))),
        }
    }

    pub fn take_log(&self, tail: u32) {
        self.log_tail.store(tail, Release);
    }
}
