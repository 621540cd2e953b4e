//! The `disk` role: sectors of 512 bytes, which pass through the client's buffer. Programs use
//! [`files`](crate::files) instead, and only a file system or a test calls this.

#![allow(unused_parens, missing_docs)]

pub use pome_abi::storage::{Medium, SECTOR_SIZE};

crate::protocol! {
    role: "disk";
    errors {
        Io = "the disk reports an I/O error",
        ReadOnly = "the disk is read-only",
        PastEnd = "that is past the end of the disk",
        OutOfMemory = "there is no memory left for the RAM disk",
        OtherDisk = "another disk has taken that one's place",
    }

    /// Describes the disk. From then on, no driver of another disk can take over the role.
    fn open() -> Medium;
    /// To the start of the buffer. `disk` is the id that `open` gave.
    fn read(disk: u64, sector: u64, count: u32);
    /// From `offset` in the buffer.
    fn write(disk: u64, sector: u64, count: u32, offset: u32);
    /// Returns once every finished write would outlast a power cut.
    fn flush(disk: u64);
}
