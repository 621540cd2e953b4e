//! The task control block, and the table of them.
//!
//! A task is one thread in one address space. All that it may do is listed in its *capabilities*: a
//! small table that only the supervisor can fill. A system call names one by its *slot*, as a Unix
//! call names an open file by its descriptor.

use core::num::NonZeroU8;
use core::ops::{Index, IndexMut};

use pome_abi::{
    Capability, Endpoint, Error, Message, Notifications, Priority, Slot, TaskId, TaskState,
};

use crate::Instant;

/// An index into the task table. A [`TaskId`] comes from user space, and may be forged or out of date.
/// [`Tasks::find`] checks it, and only then is there one of these.
///
/// Entry 0 stays vacant, so that the fast path can read `None` as a task that is never ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct TaskIndex(NonZeroU8);

impl TaskIndex {
    pub const SUPERVISOR: Self = Self(NonZeroU8::MIN);
    pub const IDLE: Self = Self(NonZeroU8::MAX);

    /// Every index that a task can have.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..u8::MAX).filter_map(NonZeroU8::new).map(Self)
    }

    pub const fn number(self) -> u8 {
        self.0.get()
    }
}

/// A task's registers while it is not running, in the order that an interrupt pushes them.
#[derive(Clone, Copy, Debug, zerocopy::FromBytes)]
#[repr(C)]
pub struct Registers {
    pub message: Message,
    /// A system call's first argument, and who sent the message that it received.
    pub rdi: u64,
    /// A system call's number, and then its status.
    pub rax: u64,
    pub rbx: u64,
    pub rbp: u64,
    pub rcx: u64,
    pub r11: u64,
    /// What interrupted the task. Zero if it is running, or in a system call.
    pub vector: u64,
    pub error_code: u64,
    pub rip: u64,
    pub cs: u64,
    pub rflags: u64,
    pub rsp: u64,
    pub ss: u64,
}

impl Registers {
    pub const ZERO: Self = zerocopy::transmute!([0_u8; size_of::<Self>()]);

    /// Makes a system call return `error`. The sender and the label are set to values that no
    /// successful call returns, so that a stub can test just one register.
    pub fn fail(&mut self, error: Error) {
        self.rax = error as u64;
        self.rdi = TaskId::NONE.0;
        self.message.label = u64::MAX;
    }
}

/// One thread in its own address space.
// The size is a power of two, so that a shift turns an index into an address.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(512))]
pub struct Task {
    pub registers: Registers,
    pub capabilities: [Capability; Slot::COUNT],
    pub id: TaskId,
    pub state: TaskState,
    pub priority: Priority,
    /// The bits of [`Scheduler::ready_bits`](crate::Scheduler) that make it give up the CPU.
    pub preempted_by: u64,
    /// The task after this one in whichever queue it is in.
    pub next: Option<TaskIndex>,
    /// While it waits for the CPU: whether it has begun its time slice, so that a tick can end that.
    pub is_mid_slice: bool,
    /// In a server: the task whose call it has received, and not yet answered.
    pub caller: Option<TaskIndex>,
    /// Where its latest call went.
    pub callee: Endpoint,
    /// Notifications that it has not collected.
    pub pending: Notifications,
    /// While it is blocked, the notifications that end the wait.
    pub awaited: Notifications,
    /// When it is to get [`Notifications::ALARM`].
    pub alarm: Instant,
    /// The physical address of its top page table.
    pub page_table: u64,
    /// The physical address of the page through which it is resumed after an interrupt.
    pub resume_frame: u64,
    /// Whether it has ever used the SSE registers.
    pub uses_sse: bool,
    /// If not zero, how many more instructions it runs before it is made to fault, for `chaos`.
    pub steps_left: u64,
    // Counts, for `ps` and the watchdog.
    pub calls: u64,
    pub receives: u64,
    pub ticks: u64,
}

impl Task {
    pub(crate) const VACANT: Self = Self {
        registers: Registers::ZERO,
        capabilities: [Capability::Empty; Slot::COUNT],
        id: TaskId::NONE,
        state: TaskState::Vacant,
        priority: Priority::IDLE,
        preempted_by: 0,
        next: None,
        is_mid_slice: false,
        caller: None,
        callee: Endpoint::SUPERVISOR,
        pending: Notifications::NONE,
        awaited: Notifications::NONE,
        alarm: Instant::NEVER,
        page_table: 0,
        resume_frame: 0,
        uses_sse: false,
        steps_left: 0,
        calls: 0,
        receives: 0,
        ticks: 0,
    };

    pub fn capability(&self, slot: Slot) -> Capability {
        let found = self.capabilities.get(slot.0 as usize);
        found.copied().unwrap_or(Capability::Empty)
    }

    /// The endpoint that `slot` lets the task call.
    pub fn may_call(&self, slot: Slot) -> Result<Endpoint, Error> {
        match self.capability(slot) {
            Capability::Call(endpoint) => Ok(endpoint),
            _ => Err(Error::NoCapability),
        }
    }

    /// The endpoint that `slot` lets the task serve.
    pub fn may_serve(&self, slot: Slot) -> Result<Endpoint, Error> {
        match self.capability(slot) {
            Capability::Serve(endpoint) => Ok(endpoint),
            _ => Err(Error::NoCapability),
        }
    }

    pub fn may_supervise(&self, slot: Slot) -> Result<(), Error> {
        match self.capability(slot) {
            Capability::Supervise => Ok(()),
            _ => Err(Error::NoCapability),
        }
    }

    /// Sets what the task's system call returns: success, `sender` and `message`.
    pub(crate) fn deliver(&mut self, sender: TaskId, message: Message) {
        self.registers.rax = 0;
        self.registers.rdi = sender.0;
        self.registers.message = message;
    }
}

#[repr(transparent)]
pub struct Tasks([Task; TaskId::TABLE_SIZE]);

impl Tasks {
    pub(crate) const fn new() -> Self {
        let mut tasks = [Task::VACANT; TaskId::TABLE_SIZE];
        let idle = &mut tasks[TaskIndex::IDLE.number() as usize];
        idle.state = TaskState::Ready;
        idle.preempted_by = crate::Scheduler::preemption_mask(Priority::IDLE);
        Self(tasks)
    }

    /// The index of the task that `id` names, if it still lives.
    pub fn find(&self, id: TaskId) -> Result<TaskIndex, Error> {
        NonZeroU8::new(id.index())
            .map(TaskIndex)
            .filter(|&index| self[index].id == id && self[index].state != TaskState::Vacant)
            .ok_or(Error::NoSuchTask)
    }
}

impl Index<TaskIndex> for Tasks {
    type Output = Task;

    fn index(&self, index: TaskIndex) -> &Task {
        &self.0[usize::from(index.number())]
    }
}

impl IndexMut<TaskIndex> for Tasks {
    fn index_mut(&mut self, index: TaskIndex) -> &mut Task {
        &mut self.0[usize::from(index.number())]
    }
}
