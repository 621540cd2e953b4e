//! The trace, as it lies in physical memory. The kernel writes the events and `init` the names.
//!
//! It is in the RAM below the kernel, which it never hands out. So it takes no free pages, and
//! `cargo xtask run --trace` can read it from outside, whatever state the system is in.

use core::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

#[doc(hidden)]
pub use crate::aliases::trace::{TENANTS, Tenant};
use crate::image::Name;
use crate::{TaskId, numbered_enum};

/// The physical addresses that are set aside for the [`Buffer`].
pub const MEMORY: Range<u64> = 0x1_0000..0x8_0000;
pub const MAGIC: [u8; 8] = *b"POME TRC";
/// How many events are remembered.
pub const EVENTS: u64 = 13_000;
/// How many tasks are remembered: all that live, and the latest of the rest.
pub const TASK_RECORDS: usize = 2 * TaskId::TABLE_SIZE;
/// The room for the names of all roles and their operations, in bytes.
pub const NAMES_SIZE: usize = 16 << 10;

#[repr(C)]
pub struct Buffer {
    pub header: Header,
    /// The names of the tasks that the events mention, in no order.
    pub tenants: [TaskRecord; TASK_RECORDS],
    /// A line of [`Names`](crate::protocol::Names) for each role, and then a zero.
    pub names: [u8; NAMES_SIZE],
    /// Event `n` is at `n % EVENTS`.
    pub events: [Event; EVENTS as usize],
}

const _: () = assert!(size_of::<Buffer>() as u64 <= MEMORY.end - MEMORY.start);

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Header {
    pub magic: [u8; 8],
    /// How many events there have been since boot. An event is counted only once it is fully
    /// written.
    pub recorded: u64,
}

numbered_enum! {
    /// What `task` did, in an [`Event`].
    pub enum Kind {
        /// Turned tracing on.
        On = 1,
        Off = 2,
        /// Left the CPU to `peer`. The value is the [`TaskState`](crate::TaskState) that it is in.
        Switch = 3,
        /// Called `endpoint`, which `peer` serves. The value is the operation.
        Call = 4,
        /// Took up a call that `peer` had queued. The value is the operation.
        Accept = 5,
        /// Answered `peer`. The value is the operation, and the status the reply's label.
        Reply = 6,
        /// Signalled `endpoint`, which `peer` serves. The value is the bits.
        Signal = 7,
        /// Woke `peer`, a client of `endpoint`.
        Wake = 8,
        /// Was interrupted for `peer`. The value is the line.
        Irq = 9,
        /// Was interrupted for the alarm of `peer`.
        Alarm = 10,
        /// Faulted. The value is the exception's number.
        Fault = 11,
        /// Started `peer`. The value is a [`StartReason`](crate::StartReason).
        Start = 12,
        Destroy = 13,
    }
}

/// Where a task is [`TaskId::NONE`], it is the idle loop or nobody.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Event {
    /// Nanoseconds since boot.
    pub time: u64,
    pub task: TaskId,
    pub peer: TaskId,
    /// The low bits of a reply's label.
    pub status: u32,
    /// Its meaning depends on the [`Kind`]. It is cut to its low bits.
    pub value: u16,
    pub endpoint: u8,
    /// A [`Kind`].
    pub kind: u8,
}

impl Event {
    pub fn kind(&self) -> Option<Kind> {
        Kind::from_number(self.kind.into())
    }
}

/// The name and pid of a task, which stay here for a while after it has ended.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct TaskRecord {
    pub id: TaskId,
    pub name: Name,
    pub pid: u32,
    /// Not zero if it took the place of a driver of the same name that had died.
    pub is_restart: u32,
}
