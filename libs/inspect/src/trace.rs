//! Reads the kernel's trace from inside the machine.

use pome_abi::TaskId;
use pome_abi::layout::DEVICES;
use pome_abi::trace::{Buffer, EVENTS, Event, MEMORY, TASK_RECORDS, TaskRecord};
use pome_protocols::Error;
use pome_protocols::system::{CLIENT, TraceCommand, TraceInfo};

const BUFFER: *const Buffer = (DEVICES + MEMORY.start) as *const Buffer;

/// Proof that `init` has mapped the buffer in this task.
pub struct Trace(());

impl Trace {
    /// Turns the trace on or off, and tells how it stood before.
    pub fn order(command: TraceCommand) -> Result<(Self, TraceInfo), Error> {
        Ok((Self(()), CLIENT.trace(command as u8)?))
    }

    /// The number of the next event.
    pub fn recorded(&self) -> u64 {
        // SAFETY: it is mapped.
        unsafe { (&raw const (*BUFFER).header.recorded).read_volatile() }
    }

    /// `None` if it has been overwritten, or has yet to happen.
    pub fn event(&self, number: u64) -> Option<Event> {
        let (before, index) = (self.recorded(), (number % EVENTS) as usize);
        // SAFETY: it is mapped. The kernel may overwrite the event, which the count then shows.
        let event = unsafe { (&raw const (*BUFFER).events[index]).read_volatile() };
        let remembered = self.recorded().saturating_sub(EVENTS)..before;
        remembered.contains(&number).then_some(event)
    }

    /// `None` if the task has been forgotten.
    pub fn task_record(&self, task: TaskId) -> Option<TaskRecord> {
        // SAFETY: it is mapped, and any bytes are a valid record.
        let read = |index: usize| unsafe { (&raw const (*BUFFER).tenants[index]).read_volatile() };
        (0..TASK_RECORDS)
            .map(read)
            .find(|record: &TaskRecord| record.id == task && record.pid != 0)
    }
}
