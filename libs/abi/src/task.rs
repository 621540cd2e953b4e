//! Tasks and what they hold.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::numbered_enum;

/// Names one task for all time. The low byte is its index in the task table, and the rest is a
/// generation, which counts the tasks that have had that index. So the id of a task that has ended
/// never names another.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(transparent)]
pub struct TaskId(pub u64);

impl TaskId {
    /// The number of entries in the task table. The kernel keeps the first and the last.
    pub const TABLE_SIZE: usize = 256;
    pub const NONE: Self = Self(0);
    /// The first task, which the kernel starts.
    pub const SUPERVISOR: Self = Self::NONE.successor(1);

    pub const fn index(self) -> u8 {
        self.0 as u8
    }

    /// The id of the next task at `index`, where `self` was the last.
    pub const fn successor(self, index: u8) -> Self {
        let generation = (self.0 >> 8) + 1;
        Self(generation << 8 | index as u64)
    }
}

/// Higher runs first. Zero is the idle loop's.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(transparent)]
pub struct Priority(pub u8);

impl Priority {
    pub const IDLE: Self = Self(0);
    pub const LOWEST: Self = Self(1);
    /// The supervisor's, and no other task's.
    pub const HIGHEST: Self = Self(31);
    /// `system.toml` counts to 15. The shell, and what outranks it, is moved up by this much.
    const PROMOTION: u8 = 16;

    /// Above every task that has not been promoted, and in the same order among those that have.
    pub const fn promoted(self) -> Self {
        Self(self.nominal() + Self::PROMOTION)
    }

    /// The number that `system.toml` and `ps` give it.
    pub const fn nominal(self) -> u8 {
        self.0 % Self::PROMOTION
    }
}

/// The address that a call is sent to: a queue of callers in the kernel, and the task that serves them.
///
/// Clients name the endpoint and never the task, so the server can be replaced without their
/// knowing. Endpoints are never destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Endpoint(pub(crate) u8);

impl Endpoint {
    pub const COUNT: usize = 128;
    /// Where the kernel reports faults.
    pub const SUPERVISOR: Self = Self(0);

    pub const fn new(number: u64) -> Option<Self> {
        if number < Self::COUNT as u64 {
            Some(Self(number as u8))
        } else {
            None
        }
    }

    /// Every endpoint, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    pub const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }
}

/// An index into a task's capability table. It is also the number of the notification bit by
/// which the server behind it wakes the task, so the bits of IRQs, signals and alarms leave a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(pub u64);

impl Slot {
    pub const COUNT: usize = 64;
    /// The shell that started the task.
    pub const SHELL: Self = Self(12);
    /// The display or serial role, whichever the task prints to.
    pub const TERMINAL: Self = Self(13);
    /// The endpoint that the task serves.
    pub const SERVE: Self = Self(14);
    pub const SUPERVISE: Self = Self(15);
    /// For the services that the task calls, in the order of its `calls`. A built-in role has
    /// [`Role::slot`](crate::Role::slot) instead.
    pub const SERVICES: core::ops::Range<u64> = 50..64;
}

/// The authority in one slot. The IPC fast path reads the tag and the endpoint as two bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Capability {
    Empty = 0,
    /// To call and signal the endpoint's server.
    Call(Endpoint) = Self::CALL_TAG,
    /// To receive the endpoint's calls and wake its clients.
    Serve(Endpoint) = Self::SERVE_TAG,
    /// To create, equip and destroy tasks.
    Supervise = 3,
}

impl Capability {
    pub const CALL_TAG: u8 = 1;
    pub const SERVE_TAG: u8 = 2;
}

/// One of the 16 ISA interrupt lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Irq(u8);

impl Irq {
    pub const COUNT: usize = 16;

    pub const fn new(line: u64) -> Option<Self> {
        if line < Self::COUNT as u64 {
            Some(Self(line as u8))
        } else {
            None
        }
    }

    pub const fn line(self) -> u8 {
        self.0 % Self::COUNT as u8
    }
}

numbered_enum! {
    pub enum TaskState {
        /// This entry of the task table is unused.
        Vacant = 0,
        /// Created, and not yet started.
        Stopped = 1,
        /// Running, or waiting for the CPU.
        Ready = 2,
        /// In an endpoint's queue.
        Calling = 3,
        /// A server has its call.
        AwaitingReply = 4,
        /// Waiting for a call or any notification.
        Receiving = 5,
        /// Waiting for chosen notifications.
        Waiting = 6,
        /// First in an endpoint's queue, because the last server died with its call.
        Retrying = 7,
    }
}

numbered_enum! {
    /// What a program finds in `rdi` at its entry point.
    pub enum StartReason {
        Run = 0,
        /// For a driver: leave the hardware quiet for its successor, then exit.
        Park = 1,
        /// Spin forever, to test recovery.
        Hang = 2,
        /// The kernel started it, as the supervisor, so it has no task page yet.
        Boot = 3,
    }
}

/// What `Inspect` tells of a task, and of the machine.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct TaskReport {
    /// The caller whose request the task is working on.
    pub caller: TaskId,
    /// Calls that it has made.
    pub calls: u64,
    /// Times that it has asked for its next message.
    pub receives: u64,
    /// Scheduler ticks that found it running.
    pub ticks: u64,
    /// The pages that it owns, page tables included.
    pub pages: u64,
    /// Of the machine.
    pub free_pages: u64,
    /// Of the machine.
    pub total_pages: u64,
    /// A [`TaskState`].
    pub state: u32,
    /// The endpoint of its latest call.
    pub endpoint: u32,
}

impl TaskReport {
    /// The time between scheduler ticks. There are none while the CPU is idle.
    pub const TICK: core::time::Duration = core::time::Duration::from_millis(2);

    pub fn state(&self) -> TaskState {
        TaskState::from_number(self.state.into()).unwrap_or(TaskState::Vacant)
    }
}

/// How many pages a task may take for itself, by `Map` or by deepening its stack.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Quota {
    /// It can always grow to this many, since no other task may take the pages that it would need.
    pub guaranteed: u64,
    /// Past its guarantee, it must leave this many free.
    pub left_free: u64,
    /// The most pages that it may have.
    pub most: u64,
    /// The lowest address that its stack can grow to.
    pub stack_bottom: u64,
}

impl Quota {
    /// Any page that is promised to no other task, and a stack that does not grow.
    pub const UNLIMITED: Self = Self {
        guaranteed: 0,
        left_free: 0,
        most: u64::MAX,
        stack_bottom: crate::layout::STACK_TOP,
    };
}
