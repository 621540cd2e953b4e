//! Bytes on their way out, and the log's recent past. Each is a ring buffer: bytes are added at its
//! *head*, and taken from its *tail*.
//!
//! New bytes are written past the head, where they do not count yet. Then one commit of
//! [`Progress`] moves the head and records the request, so a retry cannot print them twice.

use core::cell::Cell;

use pome_abi::TaskId;
use pome_driver::saved::{Committed, Ring, publish};
use pome_protocols::serial::LogExcerpt;
use pome_protocols::terminal::{Chunk, FRESH_LINE};
use pome_protocols::{Error, RequestId, Sequence};
use pome_rt::TaskPage;
use zerocopy::FromBytes;

use crate::Uart;

const CAPACITY: usize = 4096;
const REMEMBERED: usize = 32 * 1024;
const BYTES_PER_PASS: usize = 256;

/// How far a task's log has been taken.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
pub struct LogMark {
    pub task_index: u8,
    pub tail: u32,
}

#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Progress {
    /// Of `bytes`.
    head: u32,
    /// Of `log`.
    log_head: u32,
    last_request: RequestId,
    last_mark: LogMark,
    /// Not zero if the last byte was not a line feed.
    is_mid_line: u8,
    /// Not zero if the last writer said that more follows at once.
    is_mid_print: u8,
}

#[derive(FromBytes)]
#[repr(C)]
pub struct Output {
    progress: Committed<Progress>,
    tail: Cell<u32>,
    bytes: Ring<u8, CAPACITY>,
    log: Ring<u8, REMEMBERED>,
}

impl Output {
    fn room(&self) -> usize {
        let unsent = self.progress.get().head.wrapping_sub(self.tail.get());
        CAPACITY
            .checked_sub(unsent as usize)
            .expect("the output buffer is corrupt")
    }

    fn put(&self, progress: &mut Progress, byte: u8) {
        if byte == FRESH_LINE as u8 {
            if progress.is_mid_line != 0 {
                self.put(progress, b'\n');
            }
            return;
        } else if byte == b'\n' {
            self.put(progress, b'\r');
        }
        self.bytes.at(progress.head).set(byte);
        progress.head = progress.head.wrapping_add(1);
        progress.is_mid_line = (byte != b'\n').into();
    }

    pub fn is_mid_print(&self) -> bool {
        self.progress.get().is_mid_print != 0
    }

    pub fn write(&self, caller: TaskId, sequence: Sequence, text: &Chunk) -> Result<(), Error> {
        let mut progress = self.progress.get();
        if progress.last_request.advance(caller, sequence) {
            // Each byte may be a line feed, which is sent as two.
            if self.room() < 2 * Chunk::CAPACITY {
                return Err(Error::Busy);
            }
            for &byte in text.bytes() {
                self.put(&mut progress, byte);
            }
            progress.is_mid_print = text.has_more().into();
            self.progress.commit(progress);
        }
        Ok(())
    }

    pub fn has_room_for_log_line(&self) -> bool {
        self.room() >= TaskPage::LOG_LINE_SIZE + 2 * "\r\n".len()
    }

    /// Sends `line` on a line of its own, and remembers that it has been taken up to `mark`.
    pub fn log(&self, line: &[u8], mark: LogMark) {
        let mut progress = self.progress.get();
        if !line.is_empty() {
            self.put(&mut progress, FRESH_LINE as u8);
            let harmless = |&byte: &u8| if byte.is_ascii_control() { b' ' } else { byte };
            for byte in line.iter().map(harmless).chain([b'\n']) {
                self.put(&mut progress, byte);
                self.log.at(progress.log_head).set(byte);
                progress.log_head = progress.log_head.wrapping_add(1);
            }
        }
        self.progress.commit(Progress {
            last_mark: mark,
            ..progress
        });
    }

    pub fn last_mark(&self) -> LogMark {
        self.progress.get().last_mark
    }

    pub fn remembered_log(&self, position: u32) -> LogExcerpt {
        let head = self.progress.get().log_head;
        let oldest = head.saturating_sub((REMEMBERED - 2 * TaskPage::LOG_LINE_SIZE) as u32);
        let mut start = position.min(head);
        if start < oldest {
            let is_line_start = |&at: &u32| self.log.at(at - 1).get() == b'\n';
            start = (oldest..head).find(is_line_start).unwrap_or(head);
        }
        let text = Chunk::new((start..head).map(|at| self.log.at(at).get()));
        LogExcerpt {
            next: start + text.bytes().len() as u32,
            text,
        }
    }

    /// Sends some bytes, and tells whether that was all of them.
    ///
    /// If the driver is killed between sending a byte and moving the tail, that byte is sent twice.
    /// This cannot be helped, since no one instruction does both.
    pub fn transmit(&self, uart: &mut Uart) -> bool {
        let head = self.progress.get().head;
        for _ in 0..BYTES_PER_PASS {
            let tail = self.tail.get();
            if tail == head || !uart.can_send() {
                break;
            }
            uart.send(self.bytes.at(tail).get());
            publish(&self.tail, tail.wrapping_add(1));
        }
        self.tail.get() == head
    }
}
