//! The system calls that only `init` may make, as methods of the [`Task`] that they act on.
//! `docs/syscalls.md` describes each.

use core::ops::RangeInclusive;

use pome_abi::backtrace::Position;
use pome_abi::layout::{DEVICES, STACK_TOP};
use pome_abi::{Access, Endpoint, Error, Grant, Inspection, InterruptedCall, Message};
use pome_abi::{
    Notifications, Priority, Quota, ShareMode, Slot, StartReason, Syscall, TaskId, TaskReport,
};
use pome_rt::sys;

pub type Result<T = ()> = core::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task(pub TaskId);

/// Makes one of them. `label` is the task that it acts on, or else its first argument.
fn supervise<const N: usize>(call: Syscall, label: u64, words: [u64; N]) -> Result<Message> {
    let request = Message::new(label, &words);
    // SAFETY: only `Give` unmaps anything here, and the callers of `share` vouch for that.
    let (status, _, reply) = unsafe { sys::raw(call as u64, Slot::SUPERVISE.0, request) };
    sys::check(status).map(|()| reply)
}

impl Task {
    /// A stopped task that holds nothing.
    pub fn create(priority: Priority, quota: Quota) -> Result<Self> {
        let words: [u64; 4] = zerocopy::transmute!(quota);
        let reply = supervise(Syscall::Create, priority.0.into(), words)?;
        Ok(Self(TaskId(reply.label)))
    }

    pub fn grant(self, what: Grant, first: u64, second: u64) -> Result {
        supervise(Syscall::Grant, self.0.0, [what as u64, first, second]).map(drop)
    }

    pub fn grant_call(self, slot: Slot, role: Endpoint) -> Result {
        self.grant(Grant::Call, slot.0, role.index() as u64)
    }

    pub fn grant_serve(self, role: Endpoint) -> Result {
        self.grant(Grant::Serve, Slot::SERVE.0, role.index() as u64)
    }

    pub fn grant_ports(self, ports: RangeInclusive<u16>) -> Result {
        self.grant(Grant::Ports, (*ports.start()).into(), (*ports.end()).into())
    }

    /// Maps pages into the task, or out of it, as `mode` says.
    ///
    /// # Safety
    /// `init` must have no further use for pages that it gives. It must unmap those that it borrows
    /// before the task runs again or is destroyed.
    pub unsafe fn share(
        self,
        mode: ShareMode,
        from: u64,
        to: u64,
        pages: u64,
        access: Access,
    ) -> Result {
        for (offset, count) in sys::batches(pages) {
            let (to, from) = (to.saturating_add(offset), from + offset);
            let words = [to, count, access as u64, mode as u64, from];
            supervise(Syscall::Share, self.0.0, words)?;
        }
        Ok(())
    }

    pub fn map_zeros(self, to: u64, pages: u64) -> Result {
        // SAFETY: it neither gives nor borrows.
        unsafe { self.share(ShareMode::Fresh, 0, to, pages, Access::Write) }
    }

    pub fn map_device(self, physical: u64, pages: u64, access: Access) -> Result {
        // SAFETY: as above.
        unsafe {
            self.share(
                ShareMode::Device,
                physical,
                DEVICES + physical,
                pages,
                access,
            )
        }
    }

    /// The pages must stay mapped here until they are revoked, or the task ends.
    pub fn lend(self, from: u64, to: u64, pages: u64, access: Access) -> Result {
        // SAFETY: as above.
        unsafe { self.share(ShareMode::Lend, from, to, pages, access) }
    }

    /// Takes back one lent page, unless the task has unmapped it by itself.
    pub fn revoke(self, address: u64) {
        // SAFETY: as above.
        _ = unsafe { self.share(ShareMode::Revoke, 0, address, 1, Access::Read) };
    }

    /// Runs the task from `entry`, whatever it was doing.
    pub fn start(self, entry: u64, reason: StartReason) -> Result {
        supervise(Syscall::Start, self.0.0, [entry, STACK_TOP, reason as u64]).map(drop)
    }

    /// Does nothing to a task that has ended.
    pub fn notify(self, news: Notifications) {
        _ = supervise(Syscall::Notify, self.0.0, [news.0]);
    }

    pub fn destroy(self, interrupted: InterruptedCall) {
        supervise(Syscall::Destroy, self.0.0, [interrupted as u64]).expect("it is another task");
    }

    /// The task's report, and what it is blocked on: the label of its call, or the notifications
    /// that it waits for.
    pub fn inspect(self) -> Result<(TaskReport, u64)> {
        let reply = supervise(Syscall::Inspect, self.0.0, [Inspection::Report as u64])?;
        Ok((reply.payload(), reply.label))
    }

    pub fn position(self) -> Result<Position> {
        Ok(supervise(Syscall::Inspect, self.0.0, [Inspection::Position as u64])?.payload())
    }
}

/// `init`'s own report, for the counts of the machine's pages that every report has.
pub fn machine() -> TaskReport {
    Task(TaskId::SUPERVISOR).inspect().expect("init lives").0
}

pub fn set_tracing(on: bool) {
    supervise(Syscall::Trace, on.into(), []).expect("init may supervise");
}

/// Fails every call to a role that has no server, until it has one again.
pub fn close(role: Endpoint) {
    _ = supervise(Syscall::Close, role.index() as u64, []);
}

/// Asks for [`Notifications::ACTIVITY`] when any other task has run.
pub fn watch() {
    supervise(Syscall::Watch, 0, []).expect("init may supervise");
}

/// Takes physically contiguous pages for DMA, which are never freed. Returns their physical
/// address.
pub fn reserve(pages: u64) -> Result<u32> {
    Ok(supervise(Syscall::Reserve, pages, [])?.label as u32)
}
