//! The `files` role. A path is at the start of the client's buffer, and is passed by its length. It
//! starts at the root, and has no `.` or `..`.

use pome_abi::storage::{FileError, Handle, MAX_PATH, Metadata, Mode, Space};
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// In place of an offset: use that of the handle, and move it.
pub const CURRENT: u64 = u64::MAX;
/// Where a second path or a listing goes in the buffer.
pub const AFTER_PATH: usize = MAX_PATH;
/// In place of a position in a folder: there is no more.
pub const END: u32 = u32::MAX;

// What `seek` counts from, with the numbers that C gives them.
pub const SEEK_SET: u8 = 0;
pub const SEEK_CUR: u8 = 1;
pub const SEEK_END: u8 = 2;

/// What `list` puts in the buffer for each file. Its name follows.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Listed {
    pub metadata: Metadata,
    pub name_length: u64,
}

macro_rules! declare {
    ($($name:ident = $text:literal,)*) => {
        crate::protocol! {
            role: "files";
            errors { $($name = $text,)* }

            fn open(path: u32, mode: Mode) -> Handle;
            fn open_temporary() -> Handle;
            fn close(file: Handle);
            /// To the buffer. Returns how many bytes.
            fn read(file: Handle, offset: u64, length: u32) -> u32;
            /// From the buffer.
            fn write(file: Handle, offset: u64, length: u32);
            /// `origin` is `SEEK_SET`, `SEEK_CUR` or `SEEK_END`.
            fn seek(file: Handle, origin: u8, distance: i64) -> u64;
            fn set_size(file: Handle, size: u64);
            fn describe_open(file: Handle) -> Metadata;
            fn describe(path: u32) -> Metadata;
            /// Returns how many it has listed, and the position to go on from.
            fn list(path: u32, position: u32) -> [u32; 2];
            fn make_folder(path: u32);
            fn remove(path: u32, is_folder: u8);
            fn rename(old: u32, new: u32);
            fn set_modified(path: u32, seconds: i64);
            fn space() -> Space;
            fn sync();
            /// Closes every file and syncs, and from then on refuses any change.
            fn shut_down();
        }

        impl From<FileError> for Error {
            fn from(error: FileError) -> Self {
                match error {
                    $(FileError::$name => Self::$name,)*
                }
            }
        }
    };
}

pome_abi::with_file_errors!(declare);
