//! System call numbers, arguments and errors. `docs/syscalls.md` is the reference.
//!
//! The number goes in `rax`, and the status comes back in it. `rdi` holds the first argument,
//! most often a slot. The others travel as a [`Message`](crate::Message) does.

use core::fmt;

use crate::numbered_enum;

numbered_enum! {
    pub enum Syscall {
        // Messages
        Call = 0,
        ReplyReceive = 1,
        Receive = 2,
        // Notifications
        Signal = 3,
        Wake = 4,
        Wait = 5,
        // Time
        Now = 6,
        Alarm = 7,
        // A task's own memory
        Map = 8,
        Unmap = 9,
        // For the supervisor
        Create = 10,
        Grant = 11,
        Share = 12,
        Start = 13,
        Destroy = 14,
        Inspect = 15,
        Trace = 16,
        Notify = 17,
        Close = 18,
        Watch = 19,
        Reserve = 20,
    }
}

numbered_enum! {
    /// Why the kernel refused a system call.
    pub enum Error {
        UnknownSyscall = 1,
        NoCapability = 2,
        NoSuchTask = 3,
        BadArgument = 4,
        CallDownward = 5,
        NoCaller = 6,
        ReplyOwed = 7,
        ServerFailed = 8,
        Misaligned = 9,
        NotUserAddress = 10,
        Occupied = 11,
        NotMapped = 12,
        OutOfMemory = 13,
        OutOfTasks = 14,
        NoServer = 15,
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::UnknownSyscall => "there is no such system call",
            Self::NoCapability => "the task holds no capability for that",
            Self::NoSuchTask => "there is no such task",
            Self::BadArgument => "an argument is out of range",
            Self::CallDownward => "a call can only go to a higher priority",
            Self::NoCaller => "no caller is waiting for a reply",
            Self::ReplyOwed => "the last call has not been answered",
            Self::ServerFailed => "the server died of this request",
            Self::Misaligned => "the address is not a multiple of 4096",
            Self::NotUserAddress => "the address is outside user space",
            Self::Occupied => "the address is already in use",
            Self::NotMapped => "nothing is mapped at the address",
            Self::OutOfMemory => "out of memory",
            Self::OutOfTasks => "too many tasks",
            Self::NoServer => "the endpoint is closed",
        })
    }
}

numbered_enum! {
    /// What a task may do with a page. No page is both writable and executable.
    pub enum Access {
        Read = 0,
        Write = 1,
        Execute = 2,
    }
}

numbered_enum! {
    /// Where the pages of a `Share` come from.
    pub enum ShareMode {
        /// New, zeroed pages.
        Fresh = 0,
        /// The supervisor's pages, which both tasks then see.
        Lend = 1,
        /// The supervisor's pages, which it gives up.
        Give = 2,
        /// Physical addresses.
        Device = 3,
        /// The other way round: the task's pages, which the supervisor sees until it unmaps them.
        Borrow = 4,
        /// The task's pages, which it gives up to the supervisor.
        Take = 5,
        /// None: pages that were lent to the task are unmapped from it.
        Revoke = 6,
    }
}

numbered_enum! {
    /// What an `Inspect` asks for.
    pub enum Inspection {
        /// A [`TaskReport`](crate::TaskReport).
        Report = 0,
        /// A [`Position`](crate::backtrace::Position).
        Position = 1,
    }
}

numbered_enum! {
    /// What a `Grant` hands over.
    pub enum Grant {
        Call = 0,
        Serve = 1,
        Ports = 2,
        Irq = 3,
        /// Has the task fault after a number of instructions, to test recovery.
        FaultAfter = 4,
    }
}

numbered_enum! {
    /// What becomes of the call that a server was working on when it is destroyed.
    pub enum InterruptedCall {
        /// It is the first that the endpoint's next server receives.
        Retry = 0,
        /// It fails with [`Error::ServerFailed`].
        Fail = 1,
    }
}
