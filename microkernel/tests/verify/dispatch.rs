//! What both checks need around the kernel's logic.

use pome_abi::{Error, Notifications, Slot, Syscall, TaskId};
use pome_kernel::{Instant, Kernel, Queue, TaskIndex};

/// As `Machine::system_call`, which only builds for the guest, for the calls that need no hardware.
pub fn system_call(kernel: &mut Kernel, now: Instant) {
    let caller = kernel.scheduler.current;
    let registers = &kernel.tasks[caller].registers;
    let (first, message) = (registers.rdi, &registers.message);
    let (second, third) = (message.label, message.words[0]);
    let result = match Syscall::from_number(registers.rax) {
        Some(Syscall::Call) => kernel.call(Slot(first)),
        Some(Syscall::ReplyReceive) => kernel.reply_receive(Slot(first)),
        Some(Syscall::Receive) => kernel.receive(Slot(first)),
        Some(Syscall::Signal) => kernel.signal(Slot(first), second),
        Some(Syscall::Wake) => kernel.wake(Slot(first), TaskId(second), Slot(third)),
        Some(Syscall::Wait) => {
            kernel.wait(Notifications(first), second != 0);
            Ok(())
        }
        Some(Syscall::Now) => {
            kernel.current().registers.message.label = now.0;
            Ok(())
        }
        _ => Err(Error::UnknownSyscall),
    };
    let registers = &mut kernel.tasks[caller].registers;
    match result {
        Ok(()) => registers.rax = 0,
        Err(error) => registers.fail(error),
    }
}

/// The tasks in a queue, first to last. It ends even if a bug has made the queue a ring.
pub fn members(kernel: &Kernel, mut queue: Queue) -> impl Iterator<Item = TaskIndex> {
    std::iter::from_fn(move || queue.pop_front(&kernel.tasks)).take(TaskId::TABLE_SIZE)
}
