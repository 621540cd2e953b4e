//! Turns the kernel's trace on and off, and writes the names that go with it.
//!
//! The kernel records events with task ids and endpoint numbers only. `init` adds a record of each
//! task's name, and the names of each role's operations. A program that shows the trace maps the
//! buffer and reads it directly.

use pome_abi::image::Name;
use pome_abi::layout::{DEVICES, PAGE_SIZE};
use pome_abi::trace::{Buffer, MAGIC, MEMORY, TASK_RECORDS, TaskRecord};
use pome_abi::{Access, Endpoint, Error, StartReason, TaskId};
use pome_protocols::system::{TraceCommand, TraceInfo};
use zerocopy::FromZeros;

use crate::kernel::{self, Task};
use crate::processes::{Kind, Process};
use crate::{Init, memory};

const BUFFER: *mut Buffer = (DEVICES + MEMORY.start) as *mut Buffer;

/// There is only one, and the buffer is mapped for as long as it exists.
pub struct Trace {
    is_on: bool,
    /// The number of the first event since `trace on`.
    start: u64,
    /// Where to start looking for a free task record.
    next_record: usize,
    /// The name of each role's last server. If the same program starts again, that is a restart.
    last_servers: [Option<Name>; Endpoint::COUNT],
}

pub fn map_into(task: Task, access: Access) -> Result<(), Error> {
    task.map_device(
        MEMORY.start,
        (MEMORY.end - MEMORY.start) / PAGE_SIZE,
        access,
    )
}

impl Trace {
    pub fn set_up() -> Result<Self, Error> {
        map_into(Task(TaskId::SUPERVISOR), Access::Write)?;
        let mut trace = Self {
            is_on: false,
            start: 0,
            next_record: 0,
            last_servers: [None; _],
        };
        trace.task_records().zero();
        // SAFETY: it is mapped, and the kernel leaves it alone while tracing is off.
        unsafe {
            (*BUFFER).header.recorded = 0;
            (*BUFFER).header.magic = MAGIC;
        }
        if memory::command_line().is_some_and(|(options, _)| options.ends_with(b" --trace")) {
            trace.carry_out(TraceCommand::On);
        }
        Ok(trace)
    }

    fn task_records(&mut self) -> &mut [TaskRecord] {
        let buffer = BUFFER;
        // SAFETY: it is mapped, the kernel never touches this part, and the view borrows `self`.
        unsafe { &mut (*buffer).tenants }
    }

    /// Records a new task's name, over the record of one that ended long ago.
    pub fn record_task(&mut self, process: &Process) {
        let name = process.executable.program.name;
        let mut is_restart = false;
        if let Kind::Server(role) = process.kind {
            // A task that only parks the hardware is not a server.
            let server = (process.launch.reason == StartReason::Run).then_some(name);
            is_restart = server.is_some() && server == self.last_servers[role.index()];
            self.last_servers[role.index()] = server;
        }
        let mut index = self.next_record;
        // Skip the tasks that are alive. There are twice as many records as tasks, so this ends.
        while Task(self.task_records()[index].id).inspect().is_ok() {
            index = (index + 1) % TASK_RECORDS;
        }
        self.next_record = (index + 1) % TASK_RECORDS;
        self.task_records()[index] = TaskRecord {
            id: process.task.0,
            name,
            pid: process.pid.0,
            is_restart: is_restart.into(),
        };
    }

    /// Returns how the trace stood before the command.
    pub fn carry_out(&mut self, command: TraceCommand) -> TraceInfo {
        // SAFETY: it is mapped.
        let end = unsafe { (&raw const (*BUFFER).header.recorded).read_volatile() };
        let before = TraceInfo {
            start: self.start,
            end,
            is_on: self.is_on.into(),
        };
        if command == TraceCommand::On {
            self.start = end;
        }
        let on = command != TraceCommand::Off;
        if self.is_on != on {
            self.is_on = on;
            kernel::set_tracing(on);
        }
        before
    }
}

impl Init {
    /// Writes the names of every role's operations where the host finds them, as far as they fit.
    pub fn publish_names(&self) {
        let buffer = BUFFER;
        let text = self
            .roles
            .iter()
            .flat_map(|role| role.names.bytes().chain([b'\n']))
            .chain([0]);
        // SAFETY: it is mapped, and nothing else here refers to this part.
        let names = unsafe { &mut (*buffer).names };
        for (slot, byte) in names.iter_mut().zip(text) {
            *slot = byte;
        }
    }
}
