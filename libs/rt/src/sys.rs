//! System calls. `docs/syscalls.md` is the reference.

use core::time::Duration;

use pome_abi::layout::{MAX_PAGES_PER_CALL, PAGE_SIZE};
use pome_abi::{Error, Message, Notifications, Slot, Syscall, TaskId};

/// The kernel's clock: the time since boot, for timeouts. Apps ask the clock role.
pub type KernelTime = Duration;

/// What ended a `receive`.
pub enum Received {
    Call(TaskId, Message),
    Notified(Notifications),
}

/// Any system call. Returns the status, `rdi` and the message registers.
///
/// # Safety
/// The call must not unmap memory that is still in use.
#[inline(always)]
pub unsafe fn raw(number: u64, first: u64, message: Message) -> (u64, u64, Message) {
    #[cfg(target_os = "none")]
    {
        let (
            mut number,
            mut first,
            Message {
                mut label,
                mut words,
            },
        ) = (number, first, message);
        // SAFETY: the kernel changes no other register, and no memory but as the caller allows.
        unsafe {
            core::arch::asm!(
                "syscall",
                inout("rax") number, inout("rdi") first, inout("rsi") label,
                inout("rdx") words[0], inout("r8") words[1], inout("r9") words[2],
                inout("r10") words[3], inout("r12") words[4], inout("r13") words[5],
                inout("r14") words[6], inout("r15") words[7],
                out("rcx") _, out("r11") _,
                options(nostack),
            );
        }
        (number, first, Message { label, words })
    }
    #[cfg(not(target_os = "none"))]
    panic!("system call {number} ({first}, {message:?}) works only inside Pome")
}

/// A system call that reads three arguments at most and returns one value at most.
///
/// # Safety
/// As for [`raw`].
#[inline(always)]
unsafe fn short(call: Syscall, first: u64, second: u64, third: u64) -> Result<u64, Error> {
    #[cfg(target_os = "none")]
    {
        let (status, value);
        // SAFETY: as in `raw`.
        unsafe {
            core::arch::asm!(
                "syscall",
                inout("rax") call as u64 => status, inout("rdi") first => _,
                inout("rsi") second => value, in("rdx") third,
                out("rcx") _, out("r11") _,
                options(nostack),
            );
        }
        check(status).map(|()| value)
    }
    #[cfg(not(target_os = "none"))]
    panic!("{call:?}({first}, {second}, {third}) works only inside Pome")
}

/// As [`short`], for any call but `Unmap`, which is the only one that can break memory safety.
#[inline(always)]
fn short_safe(call: Syscall, first: u64, second: u64, third: u64) -> Result<u64, Error> {
    debug_assert!(call != Syscall::Unmap);
    // SAFETY: it unmaps nothing.
    unsafe { short(call, first, second, third) }
}

/// Turns a status into a result.
#[inline(always)]
pub fn check(status: u64) -> Result<(), Error> {
    #[cold]
    fn error(status: u64) -> Error {
        Error::from_number(status).unwrap_or(Error::UnknownSyscall)
    }
    if status == 0 {
        Ok(())
    } else {
        Err(error(status))
    }
}

/// A system call that sends or receives a message. Returns the status, the sender and the message.
///
/// When it fails, the kernel gives no sender and a label of all ones. So a label of zero, or a
/// sender, proves success without a look at the status.
#[inline(always)]
fn exchange(call: Syscall, slot: Slot, message: Message) -> (u64, TaskId, Message) {
    // SAFETY: passing a message unmaps nothing.
    let (status, sender, message) = unsafe { raw(call as u64, slot.0, message) };
    (status, TaskId(sender), message)
}

#[inline(always)]
fn received((status, sender, message): (u64, TaskId, Message)) -> Result<Received, Error> {
    match sender {
        TaskId::NONE => check(status).map(|()| Received::Notified(Notifications(message.label))),
        caller => Ok(Received::Call(caller, message)),
    }
}

/// Sends `request` to the server behind `slot`, and waits for the reply.
#[inline(always)]
pub fn call(slot: Slot, request: Message) -> Result<Message, Error> {
    let (status, _, reply) = exchange(Syscall::Call, slot, request);
    if reply.label == 0 {
        return Ok(reply);
    }
    core::hint::cold_path();
    check(status).map(|()| reply)
}

/// Waits for a call to the endpoint that this task serves, or for any notification.
#[inline(always)]
pub fn receive() -> Result<Received, Error> {
    received(exchange(Syscall::Receive, Slot::SERVE, Message::default()))
}

/// Answers the last call, then waits as [`receive`] does.
#[inline(always)]
pub fn reply_receive(reply: Message) -> Result<Received, Error> {
    received(exchange(Syscall::ReplyReceive, Slot::SERVE, reply))
}

/// Notifies the server behind `slot`.
#[inline(always)]
pub fn signal(slot: Slot, bits: u16) -> Result<(), Error> {
    short_safe(Syscall::Signal, slot.0, bits.into(), 0).map(drop)
}

/// Notifies a client that holds this task's endpoint in `client_slot`.
#[inline(always)]
pub fn wake(client: TaskId, client_slot: Slot) -> Result<(), Error> {
    short_safe(Syscall::Wake, Slot::SERVE.0, client.0, client_slot.0).map(drop)
}

/// Blocks until any of `wanted` arrives, and collects those that have.
#[inline(always)]
pub fn wait(wanted: Notifications) -> Notifications {
    Notifications(short_safe(Syscall::Wait, wanted.0, 1, 0).unwrap_or(0))
}

/// Collects those of `wanted` that have arrived, without blocking.
#[inline(always)]
pub fn poll(wanted: Notifications) -> Notifications {
    Notifications(short_safe(Syscall::Wait, wanted.0, 0, 0).unwrap_or(0))
}

#[inline]
pub fn now() -> KernelTime {
    Duration::from_nanos(nanoseconds())
}

/// As [`now`], without the conversion. The clock's driver needs it to be quick, since every key
/// press is given its time.
#[doc(hidden)]
#[inline(always)]
pub fn nanoseconds() -> u64 {
    // SAFETY: that call never fails.
    unsafe { short_safe(Syscall::Now, 0, 0, 0).unwrap_unchecked() }
}

/// Has [`Notifications::ALARM`] arrive at `deadline`, in place of any earlier alarm.
pub fn set_alarm(deadline: Option<KernelTime>) {
    let nanoseconds = deadline.and_then(|deadline| deadline.as_nanos().try_into().ok());
    _ = short_safe(Syscall::Alarm, nanoseconds.unwrap_or(u64::MAX), 0, 0);
}

/// Sleeps on the kernel's clock, which uses up the task's one alarm.
pub fn pause(duration: Duration) {
    set_alarm(now().checked_add(duration));
    wait(Notifications::ALARM);
}

/// Splits a run of pages into runs that one system call takes: (byte offset, pages).
pub fn batches(pages: u64) -> impl Iterator<Item = (u64, u64)> {
    let starts = (0..pages).step_by(MAX_PAGES_PER_CALL as usize);
    starts.map(move |start| (start * PAGE_SIZE, MAX_PAGES_PER_CALL.min(pages - start)))
}

/// Maps `pages` writable pages of zeros at `address`, or else none.
pub fn map(address: u64, pages: u64) -> Result<(), Error> {
    for (offset, count) in batches(pages) {
        if let Err(error) = short_safe(Syscall::Map, address.saturating_add(offset), count, 0) {
            // SAFETY: these were mapped just now, and nobody has been told.
            _ = unsafe { unmap(address, offset / PAGE_SIZE) };
            return Err(error);
        }
    }
    Ok(())
}

/// # Safety
/// Nothing may use the pages again.
pub unsafe fn unmap(address: u64, pages: u64) -> Result<(), Error> {
    batches(pages).try_for_each(|(offset, count)| {
        // SAFETY: the caller's promise.
        unsafe { short(Syscall::Unmap, address.saturating_add(offset), count, 0) }.map(drop)
    })
}
