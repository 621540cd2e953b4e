//! The types and limits that the file system, its server and its clients share.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// In bytes.
pub const SECTOR_SIZE: usize = 512;
/// The most bytes that one request reads from a file or writes to it.
pub const MAX_TRANSFER: usize = 64 << 10;
/// The most bytes in a path.
pub const MAX_PATH: usize = 1024;
/// The roles whose protocols are in every program, whether or not a system has them.
pub const ROLES: [&str; 3] = [FILES, DISK, PIPES];
/// The role beneath `files`.
pub const DISK: &str = "disk";
/// The role that keeps pipes. Every app may call it, since any may be part of a pipeline.
pub const PIPES: &str = "pipes";
/// The role that keeps files.
pub const FILES: &str = "files";

/// Passes the errors of the file system, with their messages, to the macro `$declare`.
#[macro_export]
macro_rules! with_file_errors {
    ($declare:ident) => {
        $declare! {
            NotFound = "no such file or folder",
            Exists = "it exists already",
            NotFolder = "it is not a folder",
            IsFolder = "it is a folder",
            NotEmpty = "the folder is not empty",
            BadName = "a name must be UTF-8, cannot end with a dot or a space, and cannot hold any of \" * : < > ? \\ |",
            NameTooLong = "the name or the path is too long",
            Invalid = "that cannot be done to this file or folder",
            Protected = "the file is read-only, or is the system's own",
            BadHandle = "the file is not open for that",
            TooManyOpen = "too many files are open",
            TooLarge = "a file must be smaller than 4 GiB",
            Full = "the disk is full",
            FolderFull = "the folder has no room for another name",
            ReadOnly = "the disk is read-only",
            Io = "the disk reports an I/O error",
            NoDisk = "the disk has no driver, or another disk has taken its place; see `log`",
            Unrecognised = "the disk holds no FAT volume, and is left as it is",
            Damaged = "the volume is damaged; repair it on the host with fsck.vfat",
            NoLog = "the volume needs 128 KiB free in one piece for POMELOG.SYS, or that file is not its log",
            NewerLog = "the volume's log is from a newer Pome",
            ShutDown = "the machine is going down",
        }
    };
}

macro_rules! declare {
    ($($name:ident = $text:literal,)*) => {
        /// Why the file system refused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum FileError {
            $(#[doc = $text] $name,)*
        }

        impl core::fmt::Display for FileError {
            fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
                formatter.write_str(match self {
                    $(Self::$name => $text,)*
                })
            }
        }
    };
}

with_file_errors!(declare);

impl core::error::Error for FileError {}

/// How to open a file. Join them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub struct Mode(u8);

bitflags::bitflags! {
    impl Mode: u8 {
        /// It can be read.
        const READ = 1 << 0;
        /// It can be written.
        const WRITE = 1 << 1;
        /// Every write goes to its end.
        const APPEND = 1 << 2;
        /// Makes it if it does not exist.
        const CREATE = 1 << 3;
        /// Empties it.
        const TRUNCATE = 1 << 4;
        /// With `CREATE`, fails if it exists.
        const EXCLUSIVE = 1 << 5;
    }
}

/// One opening of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub struct Handle(pub u32);

/// What is known of a file or folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Metadata {
    modified: i64,
    size: u32,
    is_folder: u16,
    is_read_only: u16,
}

impl Metadata {
    #[doc(hidden)]
    pub fn new(modified: i64, size: u32, is_folder: bool, is_read_only: bool) -> Self {
        Self {
            modified,
            size,
            is_folder: is_folder.into(),
            is_read_only: is_read_only.into(),
        }
    }

    /// When it was last written, in seconds since 1970. FAT keeps only even ones.
    pub fn modified(self) -> i64 {
        self.modified
    }

    /// In bytes. That of a folder is zero.
    pub fn size(self) -> u64 {
        self.size.into()
    }

    /// Whether it is a folder, and not a file.
    pub fn is_folder(self) -> bool {
        self.is_folder != 0
    }

    /// Whether another system has marked it so.
    pub fn is_read_only(self) -> bool {
        self.is_read_only != 0
    }
}

/// How much room a volume has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Space {
    /// In bytes.
    pub total: u64,
    /// In bytes.
    pub free: u64,
}

/// What a disk's driver says of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Medium {
    /// Tells it from other disks.
    pub id: u64,
    /// Its size.
    pub sectors: u64,
    /// Not zero if it cannot be written.
    pub is_read_only: u32,
    /// Not zero for a RAM disk, which starts blank and is lost at power-off.
    pub is_volatile: u32,
}
