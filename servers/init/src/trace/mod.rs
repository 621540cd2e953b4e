//! Turns the kernel's trace on and off, and writes the names that go with it. Whoever shows the
//! trace reads it by itself.

use pome_abi::image::Name;
use pome_abi::layout::{DEVICES, PAGE_SIZE};
use pome_abi::trace::{Buffer, MAGIC, MEMORY, TENANTS, Tenant};
use pome_abi::{Access, Endpoint, Error, StartReason, TaskId};
use pome_protocols::system::{TraceCommand, TraceInfo};
use zerocopy::FromZeros;

use crate::kernel::{self, Task};
use crate::processes::{Kind, Process};
use crate::{Init, memory};

const BUFFER: *mut Buffer = (DEVICES + MEMORY.start) as *mut Buffer;

/// There is one, and the buffer is mapped for as long as it exists.
pub struct Trace {
    is_on: bool,
    /// The number of the first event since `trace on`.
    start: u64,
    next_tenant: usize,
    /// By role, the server whose next start would be a restart.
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
            next_tenant: 0,
            last_servers: [None; _],
        };
        trace.tenants().zero();
        // SAFETY: it is mapped, and the kernel leaves it alone while tracing is off.
        unsafe { ((*BUFFER).header.recorded, (*BUFFER).header.magic) = (0, MAGIC) };
        if memory::command_line().is_some_and(|(options, _)| options.ends_with(b" --trace")) {
            trace.obey(TraceCommand::On);
        }
        Ok(trace)
    }

    fn tenants(&mut self) -> &mut [Tenant] {
        let buffer = BUFFER;
        // SAFETY: it is mapped, the kernel never touches this part, and the view borrows `self`.
        unsafe { &mut (*buffer).tenants }
    }

    /// Remembers a new task, in place of one that is long dead.
    pub fn enrol(&mut self, process: &Process) {
        let (name, mut is_restart) = (process.executable.program.name, 0);
        if let Kind::Server(role) = process.kind {
            let successor = (process.launch.reason == StartReason::Run).then_some(name);
            let last = core::mem::replace(&mut self.last_servers[role.index()], successor);
            is_restart = u32::from(last.is_some() && last == successor);
        }
        let mut index = self.next_tenant;
        // There is room for twice as many as can live.
        while Task(self.tenants()[index].id).inspect().is_ok() {
            index = (index + 1) % TENANTS;
        }
        self.next_tenant = (index + 1) % TENANTS;
        let (id, pid) = (process.task.0, process.pid.0);
        self.tenants()[index] = Tenant {
            id,
            name,
            pid,
            is_restart,
        };
    }

    pub fn obey(&mut self, command: TraceCommand) -> TraceInfo {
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
        if core::mem::replace(&mut self.is_on, on) != on {
            kernel::set_tracing(on);
        }
        before
    }
}

impl Init {
    /// Writes the names of every role's operations where the host finds them, as far as they fit.
    pub fn publish_names(&self) {
        let (buffer, lines) = (BUFFER, self.roles.iter());
        let text = lines
            .flat_map(|role| role.names.bytes().chain([b'\n']))
            .chain([0]);
        // SAFETY: it is mapped, and nothing else here refers to this part.
        let names = unsafe { &mut (*buffer).names };
        names
            .iter_mut()
            .zip(text)
            .for_each(|(place, byte)| *place = byte);
    }
}
