//! Records what each entry to the kernel did, by looking at the tasks before and after it.
//!
//! So the rest of the kernel has no tracing code, and tracing costs almost nothing while it is off.
//! Turning it on points `syscall` past the fast path, and puts the two handlers at the end of this
//! file in front of the usual ones. Only the fast path of interrupts has to test a flag.

use pome_abi::trace::{self, Buffer, Event, Kind};
use pome_abi::{Capability, Endpoint, Irq, Slot, Syscall, TaskId, TaskState};
use pome_kernel::{Instant, Registers, Task, TaskIndex};
use x86_64::VirtAddr;
use x86_64::registers::model_specific::LStar;

use super::entry::{self, FIRST_IRQ_VECTOR, TIMER_VECTOR};
use super::{Machine, physical};

type Exit = *const Registers;

/// What the assembly calls.
pub static mut ON_SYSCALL: extern "C" fn() -> Exit = entry::on_syscall;
pub static mut ON_INTERRUPT: extern "C" fn(*const Registers) -> Exit = entry::on_interrupt;
/// Keeps interrupts off their fast path.
pub static mut IS_TRACING: bool = false;

unsafe extern "C" {
    fn syscall_entry();
    fn slow_syscall_entry();
}

/// Points `syscall` at the fast path, unless tracing or single-stepping needs to see every call.
pub fn route_system_calls(is_stepping: bool) {
    // SAFETY: only the kernel writes it, and there is one CPU.
    let is_slow = is_stepping || unsafe { IS_TRACING };
    let entry = [syscall_entry, slow_syscall_entry][usize::from(is_slow)];
    LStar::write(VirtAddr::from_ptr(entry as *const ()));
}

impl Machine {
    pub fn set_tracing(&mut self, on: bool) {
        // SAFETY: only the assembly reads the three, and it is not running.
        unsafe {
            IS_TRACING = on;
            if on {
                (ON_SYSCALL, ON_INTERRUPT) = (on_syscall, on_interrupt);
            } else {
                (ON_SYSCALL, ON_INTERRUPT) = (entry::on_syscall, entry::on_interrupt);
            }
        }
        route_system_calls(false);
        let kind = if on { Kind::On } else { Kind::Off };
        Snapshot::now(self).record(kind, TaskId::NONE, None, 0, 0);
    }

    fn id_of(&self, index: Option<TaskIndex>) -> TaskId {
        index.map_or(TaskId::NONE, |index| self.kernel.tasks[index].id)
    }
}

/// The time of an entry to the kernel, and the current task as it was then.
struct Snapshot {
    time: Instant,
    index: TaskIndex,
    task: Task,
    /// The label of the call that it is serving, which its reply will overwrite.
    request: u64,
}

impl Snapshot {
    fn now(machine: &Machine) -> Self {
        let (tasks, index) = (&machine.kernel.tasks, machine.kernel.scheduler.current);
        let label_of = |caller| tasks[caller].registers.message.label;
        Self {
            time: machine.timer.now(),
            index,
            task: tasks[index],
            request: tasks[index].caller.map_or(0, label_of),
        }
    }

    fn record(&self, kind: Kind, peer: TaskId, via: Option<Endpoint>, value: u64, status: u64) {
        let event = Event {
            time: self.time.0,
            task: self.task.id,
            peer,
            value: value as u16,
            status: status as u32,
            endpoint: via.map_or(0, |endpoint| endpoint.index() as u8),
            kind: kind as u8,
        };
        let buffer = physical::<Buffer>(trace::MEMORY.start);
        // SAFETY: that memory is set aside, and any count gives an index within it.
        unsafe {
            let count = (*buffer).header.recorded;
            (&raw mut (*buffer).events[(count % trace::EVENTS) as usize]).write_volatile(event);
            (&raw mut (*buffer).header.recorded).write_volatile(count.wrapping_add(1));
        }
    }

    fn record_syscall(&self, machine: &Machine) {
        let (tasks, asked) = (&machine.kernel.tasks, &self.task.registers);
        let (label, named) = (asked.message.label, TaskId(asked.message.label));
        let endpoint = match self.task.capability(Slot(asked.rdi)) {
            Capability::Call(endpoint) | Capability::Serve(endpoint) => Some(endpoint),
            _ => None,
        };
        let server =
            machine.id_of(endpoint.and_then(|endpoint| machine.kernel.server_of(endpoint)));
        match Syscall::from_number(asked.rax) {
            Some(Syscall::Call) => self.record(Kind::Call, server, endpoint, label, 0),
            Some(Syscall::Signal) => self.record(Kind::Signal, server, endpoint, label, 0),
            Some(Syscall::Wake | Syscall::Notify) => self.record(Kind::Wake, named, endpoint, 0, 0),
            Some(Syscall::Start) => {
                self.record(Kind::Start, named, endpoint, asked.message.words[2], 0)
            }
            Some(Syscall::Destroy) => self.record(Kind::Destroy, named, endpoint, 0, 0),
            Some(Syscall::ReplyReceive | Syscall::Receive) => {
                if let Some(caller) = self.task.caller {
                    self.record(Kind::Reply, tasks[caller].id, endpoint, self.request, label);
                }
                if let Some(caller) = tasks[self.index].caller {
                    let request = tasks[caller].registers.message.label;
                    self.record(Kind::Accept, tasks[caller].id, endpoint, request, 0);
                }
            }
            _ => {}
        }
    }

    fn record_switch(&self, machine: &Machine) {
        let next = machine.kernel.scheduler.current;
        if next != self.index {
            let state = machine.kernel.tasks[self.index].state as u64;
            self.record(Kind::Switch, machine.id_of(Some(next)), None, state, 0);
        }
    }
}

/// Looks at the machine before or after the usual handler, which has a reference of its own.
fn observe<T>(look: impl FnOnce(&Machine) -> T) -> T {
    // SAFETY: no other reference exists outside the usual handlers, and this one ends here.
    look(unsafe { super::machine() })
}

extern "C" fn on_syscall() -> Exit {
    let before = observe(Snapshot::now);
    let exit = entry::on_syscall();
    observe(|machine| {
        if machine.kernel.tasks[before.index].registers.rax == 0 {
            before.record_syscall(machine);
        }
        before.record_switch(machine);
    });
    exit
}

extern "C" fn on_interrupt(saved: *const Registers) -> Exit {
    let before = observe(Snapshot::now);
    // SAFETY: the entry stub has just filled it, and no reference to it exists.
    let vector = unsafe { (*saved).vector };
    let has_alarm = |machine: &Machine, task| machine.kernel.tasks[task].alarm != Instant::NEVER;
    let tasks = TaskIndex::all().take_while(|_| vector == TIMER_VECTOR.into());
    let tasks = tasks.filter(|&task| observe(|machine| has_alarm(machine, task)));
    let sleepers = heapless::Vec::<TaskIndex, { TaskId::TABLE_SIZE }>::from_iter(tasks);
    let exit = entry::on_interrupt(saved);
    observe(|machine| {
        if let Some(irq) = Irq::new(vector.wrapping_sub(FIRST_IRQ_VECTOR.into())) {
            let owner = machine.id_of(machine.kernel.irq_owners[usize::from(irq.line())]);
            before.record(Kind::Irq, owner, None, irq.line().into(), 0);
        } else if machine.kernel.tasks[before.index].state != TaskState::Ready {
            before.record(Kind::Fault, TaskId::SUPERVISOR, None, vector, 0);
        }
        for &index in sleepers.iter().filter(|&&task| !has_alarm(machine, task)) {
            before.record(Kind::Alarm, machine.id_of(Some(index)), None, 0, 0);
        }
        before.record_switch(machine);
    });
    exit
}
