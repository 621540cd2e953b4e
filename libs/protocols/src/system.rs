//! What `init` does for other tasks. `init` is never restarted, so nothing here is ever retried.
//!
//! Text may not fit in a message, so it goes in the text buffer of the caller's [`TaskPage`], which
//! is called "the text" below. So does the reason for an [`Error::Refused`].

use core::fmt;
use core::time::Duration;

use pome_abi::image::{Name, RoleKind};
use pome_abi::pci::PciId;
use pome_abi::{Endpoint, Fault, Priority, Role, TaskId, numbered_enum};
use pome_rt::{Ending, PageText, TaskPage, sys};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::Error;

crate::protocol! {
    role: Role::System;

    /// Ends the caller. The kernel sends this for a task that faulted.
    fn fault(fault: Fault) -> ();
    /// Ends the caller, with an [`Ending`] and the reason in the text. The second byte of
    /// `ending` may give a failure's exit status.
    fn exit(ending: u64) -> ();

    /// Runs the command in the text, a name and arguments with zeros between them. The child
    /// prints where the caller does, and ends when the caller does. Ctrl+C ends it too, unless
    /// `background` is set.
    fn spawn(background: u8) -> Pid;
    /// Collects the end of a child, with a report in the text. The caller is woken at each.
    fn collect() -> ChildEnd;
    /// Ends the task whose name or number is in the text.
    fn kill() -> ();

    /// Takes the screen, keys and sound until the caller ends, unless another app has them and
    /// has not lent them to its children.
    fn claim_focus() -> ();
    /// Maps the display's framebuffer into the caller, which has the focus.
    fn map_framebuffer(address: u64) -> ();

    /// The first task numbered above `after`. Fails with `OutOfRange` when there is none.
    fn task_after(after: Pid) -> TaskInfo;
    /// The program at `index`, with its description in the text.
    fn program(index: u32) -> ProgramInfo;
    fn memory() -> MemoryInfo;
    /// Who fills a role. If the last swap failed, the text says why.
    fn role(role: u8) -> RoleInfo;

    /// From a driver: it has taken over its hardware.
    fn driver_ready() -> ();
    /// From the keyboard driver, or a shell: Ctrl+C was typed there. Not zero if that ended a program.
    fn interrupt() -> u8;

    /// Starts to replace a role's driver with the one named in the text.
    fn swap(role: u8) -> ();
    /// Injects an [`InjectedFault`] into a role's driver, once it has run this many more
    /// instructions.
    fn strike(role: u8, fault: u8, instructions: u32) -> ();
    fn power_off() -> ();
    fn reboot() -> ();

    /// From the server of the push role: takes the image of one program from it, at
    /// [`UPLOAD`](pome_abi::layout::UPLOAD). An app is listed at once. For a driver this starts a
    /// swap, and the program is listed when it is ready.
    fn install(size: u32) -> Installed;

    /// More about a task: what did not fit in the reply to `task_after`.
    fn activity(task: Pid) -> Activity;
    /// Replaces the name or number in the text with that task's or program's
    /// [`Program`](pome_abi::image::Program). Gives the task, if one runs.
    fn grants() -> Pid;
    /// Puts a role's [`Names`](pome_abi::protocol::Names) in the text.
    fn names(role: u8) -> ();
    /// For a manager: does a [`TraceCommand`], and tells how things stood. From then on the caller
    /// can read the [trace](pome_abi::trace), as device memory.
    fn trace(command: u8) -> TraceInfo;

    /// Starts a role's default driver afresh, with new state.
    fn reset(role: u8) -> ();
    /// Makes the caller a client of the role that is named in the text.
    fn connect() -> Connected;
    /// From a server: it is done with the client at `index`, which has ended.
    fn release_client(index: u8) -> ();

    /// Maps the sound role's samples into the caller, which has the focus.
    fn map_samples() -> ();
    /// The machine's PCI function at `index`. Fails with `OutOfRange` past the last.
    fn pci_function(index: u32) -> PciFunction;
    /// A BAR of one of the caller's devices, which count from 0.
    fn pci_bar(device: u8, bar: u8) -> Region;
    fn read_pci_config(device: u8, offset: u8) -> u32;
    /// The first 64 bytes are `init`'s.
    fn write_pci_config(device: u8, offset: u8, value: u32) -> ();
    /// The caller has dealt with its devices' interrupts, and they may interrupt again.
    fn rearm_pci() -> ();
    /// Maps the role's memory for DMA into the caller, and lets its devices master the bus.
    fn start_dma() -> Region;
    /// Sees to it that the caller's role has this many pages at `ROLE_POOL`, until power-off.
    fn grow_pool(pages: u32) -> ();
    /// The caller is a server in a long request, and is not hung.
    fn still_working() -> ();
    /// However the caller ends, the role then gets back the driver that it has now.
    fn restore_driver_at_exit(role: u8) -> ();
    /// The app that a shell started, which is this one or its ancestor.
    fn job_of(task: TaskId) -> Pid;
    /// The caller's own number, and its parent's.
    fn own_pids() -> [Pid; 2];
    /// For a manager: maps the [overlay](crate::overlay), owns it until the caller ends, and shows or
    /// hides it. Fails with `Busy` if another task owns it.
    fn set_overlay(is_shown: u8) -> ();
}

/// Apps cannot allocate the last 3 MiB, so that a shell can still start a command.
pub const PAGES_KEPT_FROM_APPS: u64 = 768;

const _: () = assert!(Operation::fault as u64 == Fault::LABEL);
const _: () = assert!(Operation::exit as u64 == Ending::LABEL);

/// The number that people know a task by. Numbers are not reused.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
)]
#[repr(transparent)]
pub struct Pid(pub u32);

impl fmt::Display for Pid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

numbered_enum! {
    /// How a task ended, as its parent learns it.
    pub enum Outcome {
        Succeeded = 1,
        /// It gave up, panicked or faulted.
        Failed = 2,
        Killed = 3,
        /// By Ctrl+C.
        Interrupted = 4,
    }
}

numbered_enum! {
    /// Pome has no signals, but reports a program's end by these, as Unix would.
    pub enum Signal {
        Interrupt = 2,
        IllegalInstruction = 4,
        Abort = 6,
        Arithmetic = 8,
        Kill = 9,
        Segmentation = 11,
        BrokenPipe = 13,
    }
}

numbered_enum! {
    /// What `strike` makes a driver do, to test its recovery.
    pub enum InjectedFault {
        Crash = 0,
        Hang = 1,
    }
}

/// The older name, which programs written against an earlier release may use.
#[doc(hidden)]
pub type Mishap = InjectedFault;

numbered_enum! {
    /// Why a role's last server was replaced.
    pub enum Departure {
        Killed = 1,
        Crashed = 2,
        Hung = 3,
        Swapped = 4,
        /// It was swapped in, and did not start.
        RolledBack = 5,
        Reset = 6,
    }
}

#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct ChildEnd {
    pub pid: Pid,
    /// An [`Outcome`], or zero if no child has ended.
    pub outcome: u32,
    /// What it gave to `exit`, or zero.
    pub status: u8,
    /// The signal that would have ended it on Unix, or zero if it ended by itself.
    pub signal: u8,
    /// The [`Modes`](crate::modes::Modes) that it has left its terminal in.
    pub modes: u16,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct TaskInfo {
    pub name: Name,
    pub calls: u64,
    pub ticks: u64,
    pub pid: Pid,
    pub pages: u32,
    pub priority: Priority,
    /// A [`TaskState`](pome_abi::TaskState).
    pub state: u8,
    /// Not zero if it holds the screen, keys and sound.
    pub has_focus: u8,
    pub unused: [u8; 5],
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Activity {
    /// A [`TaskState`](pome_abi::TaskState), read at the same moment as `callee` and `awaited`.
    pub state: u8,
    /// The role of its latest call.
    pub callee: Endpoint,
    /// The role that it prints to.
    pub terminal: Endpoint,
    /// If it has taken over a role: the [`Departure`] of the last server. Else zero.
    pub departure: u8,
    pub unused: [u8; 4],
    pub task: TaskId,
    /// The label of the call that it is in, or the notifications that it waits for. Else zero.
    pub awaited: u64,
    /// Times that it has asked for its next message.
    pub receives: u64,
    pub age_nanoseconds: u64,
    /// Of its role, if it is a driver.
    pub restarts: u64,
}

numbered_enum! {
    pub enum TraceCommand {
        Off = 0,
        /// Begins a new trace.
        On = 1,
        /// Goes on with the last one.
        Resume = 2,
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct TraceInfo {
    /// The number of the trace's first event, whether or not that is remembered.
    pub start: u64,
    /// The number of its next event.
    pub end: u64,
    pub is_on: u64,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct ProgramInfo {
    pub name: Name,
    /// The number of the role that it serves, if that is a role's number.
    pub serves: u8,
    /// Not zero if `spawn` will start it.
    pub is_app: u8,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct MemoryInfo {
    pub free_pages: u64,
    pub total_pages: u64,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct RoleInfo {
    pub driver: Name,
    /// Zero while the role is empty.
    pub pid: Pid,
    pub restarts: u32,
    /// From the last failure or swap until a driver was ready again.
    pub recovery_microseconds: u32,
    /// Not zero if the driver is ready, and no fault is being injected into it.
    pub is_settled: u8,
    /// A [`RoleKind`].
    pub kind: u8,
    /// Not zero if a machine may lack its hardware.
    pub is_optional: u8,
    pub role: Endpoint,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Installed {
    pub name: Name,
    /// The number of the role that it is being swapped into, if that is a role's number.
    pub role: u8,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Connected {
    pub slot: u32,
    /// In bytes.
    pub buffer_size: u32,
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct PciFunction {
    pub id: PciId,
    /// Of its driver, or empty.
    pub driver: Name,
    /// The bus, the device and the function.
    pub address: [u8; 3],
    /// The class and the subclass.
    pub class: [u8; 2],
    /// Zero if it has no interrupt.
    pub irq: u8,
    pub unused: [u8; 2],
}

/// Ports or physical memory. Its size is zero where there is none.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Region {
    pub start: u32,
    pub size: u32,
    pub is_ports: u32,
}

/// An [`Error`] from `init`, with the reason if it gave one.
#[derive(Debug)]
pub struct Explained(pub Error);

impl From<Error> for Explained {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// Display it before the next request to `init`, which replaces the text.
impl fmt::Display for Explained {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Error::Refused => formatter.write_str(&TaskPage::own().read_text()),
            error => error.fmt(formatter),
        }
    }
}

/// Runs a program with arguments, as a child of this task.
pub fn spawn(command: &[&str], background: bool) -> Result<Pid, Explained> {
    let mut text = PageText::new();
    for (index, word) in command.iter().enumerate() {
        let separator = if index == 0 { "" } else { "\0" };
        text.push_str(separator)
            .and(text.push_str(word))
            .map_err(|_| Error::OutOfRange)?;
    }
    TaskPage::own().write_text(text);
    Ok(CLIENT.spawn(background.into())?)
}

/// A child that has ended, how, and the report on it.
pub fn collect() -> Option<(Pid, Outcome, PageText)> {
    let end = CLIENT.collect().ok()?;
    Some((
        end.pid,
        Outcome::from_number(end.outcome.into())?,
        TaskPage::own().read_text(),
    ))
}

/// Ends a task, given by name or number.
pub fn kill(task: impl fmt::Display) -> Result<(), Explained> {
    TaskPage::own().write_text(task);
    Ok(CLIENT.kill()?)
}

/// Every task, by rising number.
pub fn tasks() -> impl Iterator<Item = TaskInfo> {
    let after = |pid| CLIENT.task_after(pid).ok();
    core::iter::successors(after(Pid(0)), move |task| after(task.pid))
}

/// Every role, by rising number.
pub fn roles() -> impl Iterator<Item = RoleInfo> {
    (0..=u8::MAX).map_while(|role| CLIENT.role(role).ok())
}

/// The roles that have a driver or should have one, with the devices first.
pub fn driven_roles() -> impl Iterator<Item = RoleInfo> {
    let devices = Role::DRIVEN.map(|role| role as u8);
    let others = (0..=u8::MAX).filter(move |role| !devices.contains(role));
    let all = devices
        .into_iter()
        .chain(others)
        .map_while(|role| CLIENT.role(role).ok());
    all.filter(|role| role.kind == RoleKind::Driver as u8)
        .filter(|role| role.is_optional == 0 || role.pid != Pid(0))
}

/// Waits until a role has a working driver. Fails with `Busy` if that takes very long, as it can
/// when a task of higher priority keeps the driver from running.
pub fn settled(role: impl Into<Endpoint>) -> Result<RoleInfo, Error> {
    settled_within(role.into(), Duration::from_secs(15))
}

/// The same, with a time limit of the caller's choice.
pub fn settled_within(role: Endpoint, patience: Duration) -> Result<RoleInfo, Error> {
    // The pauses are counted, and not timed, so that a stalled host uses up few of them.
    for _ in 0..patience.as_millis() {
        let info = CLIENT.role(role.index() as u8)?;
        if info.is_settled != 0 {
            return Ok(info);
        }
        sys::pause(Duration::from_millis(1));
    }
    Err(Error::Busy)
}

/// Replaces a role's driver, and waits to learn whether the new one works.
pub fn swap(role: impl Into<Endpoint>, driver: &str) -> Result<(), Explained> {
    let role = role.into();
    TaskPage::own().write_text(driver);
    CLIENT.swap(role.index() as u8)?;
    settled(role)?;
    Ok(verdict_on_swap()?)
}

/// Whether the swap that this task asked for has worked, once its role is settled.
pub fn verdict_on_swap() -> Result<(), Error> {
    let has_worked = TaskPage::own().read_text().is_empty();
    has_worked.then_some(()).ok_or(Error::Refused)
}
