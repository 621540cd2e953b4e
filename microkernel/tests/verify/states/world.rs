//! The real kernel, a supervisor, and a few tasks that may each do anything at any time.

use pome_abi::{
    Capability, Endpoint, Error, Fault, InterruptedCall, Irq, Message, Notifications, Priority,
    Slot, Syscall, TaskId,
};
use pome_kernel::{EndpointState, Instant, Kernel, Registers, Scheduler, Task, TaskIndex};

use super::ledger::{Doing, Ledger, Property, Verdict, ensure};
use crate::dispatch;

pub const MAX_TASKS: usize = 5;
/// Beside the supervisor's. A task calls each through the slot of the same number.
pub const ENDPOINTS: [u64; 2] = [1, 2];
pub const IRQ: Irq = Irq::new(5).unwrap();

/// What the supervisor gives a task each time that it starts it.
#[derive(Clone, Copy)]
pub struct Role {
    pub priority: u8,
    pub calls: &'static [u64],
    pub serves: Option<u64>,
    pub has_irq: bool,
}

/// A task is named by the index of its role.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    // By the running task.
    Call(Slot),
    ReplyReceive(Slot),
    Receive(Slot),
    Signal(Slot),
    /// Its own slot, the client, and the client's slot.
    Wake(Slot, usize, Slot),
    /// With the id that the task's entry had before.
    WakeByStaleId(usize),
    Wait(Notifications),
    Poll(Notifications),
    Fault(InterruptedCall),
    // By the hardware.
    Tick,
    Interrupt,
    // By the supervisor.
    Spawn(usize),
    Destroy(usize, InterruptedCall),
    StartOver(usize),
    Close(u64),
    TickInSupervisor,
}

impl Step {
    pub fn all(tasks: usize) -> Vec<Self> {
        let mut steps = vec![Self::Tick, Self::Interrupt, Self::TickInSupervisor];
        let [first, second] = ENDPOINTS.map(Slot);
        for slot in [first, second, Slot::SERVE, Slot(64 + first.0)] {
            steps.extend([Self::Call(slot), Self::Signal(slot)]);
        }
        for slot in [Slot::SERVE, first] {
            steps.extend([Self::Receive(slot), Self::ReplyReceive(slot)]);
        }
        for wanted in [Notifications::ALL, Notifications::wake(first)] {
            steps.extend([Self::Wait(wanted), Self::Poll(wanted)]);
        }
        for &fate in InterruptedCall::ALL {
            steps.push(Self::Fault(fate));
            steps.extend((0..tasks).map(|task| Self::Destroy(task, fate)));
        }
        for task in 0..tasks {
            steps.extend([first, second].map(|slot| Self::Wake(Slot::SERVE, task, slot)));
            steps.extend([Self::Wake(first, task, first), Self::WakeByStaleId(task)]);
            steps.extend([Self::Spawn(task), Self::StartOver(task)]);
        }
        steps.extend(ENDPOINTS.map(Self::Close));
        steps
    }
}

pub struct World {
    pub kernel: Box<Kernel>,
    pub ledger: Ledger,
}

/// All of a kernel that these tasks can change. The whole would be 128 KiB.
pub struct Snapshot {
    tasks: Vec<(TaskIndex, Task)>,
    scheduler: Scheduler,
    endpoints: [EndpointState; 1 + ENDPOINTS.len()],
    irq_owners: [Option<TaskIndex>; Irq::COUNT],
    ledger: Ledger,
}

pub fn endpoint(number: u64) -> Endpoint {
    Endpoint::new(number).unwrap()
}

impl World {
    /// The supervisor waits at its endpoint, and has started nobody yet.
    pub fn new(roles: &'static [Role]) -> Self {
        let mut kernel = Box::new(Kernel::new());
        let supervisor = kernel.create(Priority::HIGHEST).unwrap();
        let serve = Capability::Serve(Endpoint::SUPERVISOR);
        kernel.grant(supervisor, Slot::SERVE, serve).unwrap();
        kernel.start(supervisor, Registers::ZERO);
        let ledger = Ledger::new(roles);
        let mut world = Self { kernel, ledger };
        world.supervise(|_| {}).unwrap();
        world.choose();
        world
    }

    pub fn snapshot(&self) -> Snapshot {
        let kernel = &*self.kernel;
        let places = TaskIndex::all().take(1 + self.ledger.roles.len());
        let places = places.chain([TaskIndex::IDLE]);
        Snapshot {
            tasks: places
                .map(|task_index| (task_index, kernel.tasks[task_index]))
                .collect(),
            scheduler: Scheduler { ..kernel.scheduler },
            endpoints: *kernel.endpoints.first_chunk().unwrap(),
            irq_owners: kernel.irq_owners,
            ledger: self.ledger,
        }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        for (task_index, task) in &snapshot.tasks {
            self.kernel.tasks[*task_index] = *task;
        }
        self.kernel.scheduler = Scheduler {
            ..snapshot.scheduler
        };
        *self.kernel.endpoints.first_chunk_mut().unwrap() = snapshot.endpoints;
        self.kernel.irq_owners = snapshot.irq_owners;
        self.ledger = snapshot.ledger;
    }

    pub fn running(&self) -> Option<usize> {
        self.ledger.task_at(self.kernel.scheduler.current)
    }

    pub fn can_take(&self, step: Step) -> bool {
        match step {
            Step::Tick | Step::Interrupt | Step::TickInSupervisor => true,
            Step::Spawn(task) => !self.ledger.is_alive(task),
            Step::Destroy(task, _) | Step::StartOver(task) => self.ledger.is_alive(task),
            Step::Close(endpoint) => self.ledger.server_of(endpoint).is_none(),
            _ => self.running().is_some(),
        }
    }

    pub fn take(&mut self, step: Step) -> Verdict {
        match step {
            Step::Tick => self.tick(),
            Step::Interrupt => {
                self.ledger.note_interrupt();
                self.kernel.interrupt(IRQ);
            }
            Step::Spawn(task) => self.supervise(|world| world.spawn(task))?,
            Step::Destroy(task, fate) => self.supervise(|world| world.destroy(task, fate))?,
            Step::StartOver(task) => self.supervise(|world| world.start(task))?,
            Step::Close(number) => self.supervise(|world| {
                world.kernel.close(endpoint(number)).unwrap();
                world.ledger.is_closed[number as usize] = true;
            })?,
            Step::TickInSupervisor => self.supervise(Self::tick)?,
            Step::Fault(fate) => self.fault(fate)?,
            _ => self.system_call(step)?,
        }
        self.choose();
        self.ledger.judge(&self.kernel)
    }

    /// Shows that nothing is deadlocked: once the missing servers are back and every server does its
    /// job, no call is left waiting.
    pub fn finish_every_call(&mut self) -> Verdict {
        const ENOUGH_STEPS: usize = 10 * MAX_TASKS;
        for _ in 0..ENOUGH_STEPS {
            if !self.ledger.has_calls() {
                return Ok(());
            }
            let Some(step) = self.helpful_step() else {
                break;
            };
            self.take(step)?;
        }
        ensure(false, Property::NoDeadlock, "a call can never end")
    }

    fn helpful_step(&self) -> Option<Step> {
        let ledger = &self.ledger;
        if let Some(task) = self.running() {
            return Some(match (ledger.roles[task].serves, ledger.caller_of(task)) {
                (None, _) => Step::Wait(Notifications::ALL),
                (Some(_), None) => Step::Receive(Slot::SERVE),
                (Some(_), Some(_)) => Step::ReplyReceive(Slot::SERVE),
            });
        }
        let mut roles = ledger.roles.iter().enumerate();
        roles.find_map(|(task, role)| match ledger.tasks[task].doing {
            Doing::Dead if !ledger.is_closed[role.serves? as usize] => Some(Step::Spawn(task)),
            // A server that waits for something else has chosen to, and is stuck in no call.
            Doing::Waiting(_) => role.serves.map(|_| Step::StartOver(task)),
            _ => None,
        })
    }

    fn choose(&mut self) {
        self.kernel.scheduler.schedule(&mut self.kernel.tasks);
    }

    fn tick(&mut self) {
        self.kernel.time.tick_soon();
        self.kernel.advance(Instant(0));
        self.choose();
    }

    /// Wakes the supervisor, has it do one thing, and has it wait again.
    fn supervise(&mut self, action: impl FnOnce(&mut Self)) -> Verdict {
        self.kernel
            .notify(TaskIndex::SUPERVISOR, Notifications::ALARM);
        self.choose();
        let runs = self.kernel.scheduler.current == TaskIndex::SUPERVISOR;
        ensure(runs, Property::HighestRuns, "the supervisor does not run")?;
        action(self);
        self.kernel.wait(Notifications::ALL, false);
        let waits = self.kernel.receive(Slot::SERVE).is_ok();
        ensure(waits, Property::NoStrayReply, "the dead are owed a reply")
    }

    fn spawn(&mut self, task: usize) {
        let (role, kernel) = (self.ledger.roles[task], &mut self.kernel);
        let task_index = kernel.create(Priority(role.priority)).unwrap();
        for &number in role.calls {
            let call = Capability::Call(endpoint(number));
            kernel.grant(task_index, Slot(number), call).unwrap();
        }
        if let Some(number) = role.serves {
            let serve = Capability::Serve(endpoint(number));
            kernel.grant(task_index, Slot::SERVE, serve).unwrap();
        }
        if role.has_irq {
            kernel.grant_irq(task_index, IRQ).unwrap();
        }
        self.ledger
            .note_birth(task, task_index, kernel.tasks[task_index].id);
        self.start(task);
    }

    fn start(&mut self, task: usize) {
        let record = &mut self.ledger.tasks[task];
        self.kernel.start(record.index, Registers::ZERO);
        record.doing = Doing::running(&Registers::ZERO);
    }

    fn destroy(&mut self, task: usize, fate: InterruptedCall) {
        self.kernel.destroy(self.ledger.tasks[task].index, fate);
        self.ledger.note_death(task, fate);
    }

    fn fault(&mut self, fate: InterruptedCall) -> Verdict {
        let task = self.running().unwrap();
        let fault: Fault = Message::new(0, &[self.ledger.fresh_number(); 8]).payload();
        self.kernel.fault(&fault);
        let heard = &self.kernel.tasks[TaskIndex::SUPERVISOR].registers;
        let is_heard = TaskId(heard.rdi) == self.ledger.tasks[task].id
            && heard.message == Message::new(Fault::LABEL, &fault);
        ensure(is_heard, Property::CallsOnce, "a fault is not reported")?;
        self.supervise(|world| world.destroy(task, fate))
    }

    fn system_call(&mut self, step: Step) -> Verdict {
        let task = self.running().unwrap();
        let number = self.ledger.fresh_number();
        let id_of = |task: usize| self.ledger.tasks[task].id.0;
        let (call, first, label, word) = match step {
            Step::Call(slot) => (Syscall::Call, slot.0, number, number),
            Step::ReplyReceive(slot) => (Syscall::ReplyReceive, slot.0, number, number),
            Step::Receive(slot) => (Syscall::Receive, slot.0, 0, 0),
            Step::Signal(slot) => (Syscall::Signal, slot.0, 1, 0),
            Step::Wake(slot, client, theirs) => (Syscall::Wake, slot.0, id_of(client), theirs.0),
            Step::WakeByStaleId(client) => {
                let stale = id_of(client).saturating_sub(TaskId::TABLE_SIZE as u64);
                let served = self.ledger.roles[task].serves.unwrap_or(0);
                (Syscall::Wake, Slot::SERVE.0, stale, served)
            }
            Step::Wait(wanted) => (Syscall::Wait, wanted.0, 1, 0),
            Step::Poll(wanted) => (Syscall::Wait, wanted.0, 0, 0),
            _ => unreachable!("{step:?} is no system call"),
        };
        let words = [word; 8];
        let registers = &mut self.kernel.current().registers;
        (registers.rax, registers.rdi) = (call as u64, first);
        registers.message = Message { label, words };

        // A refused call is left out of the ledger, so anything that it did shows up as wrong.
        let refusal = self.ledger.note_call(task, step, number);
        let key = refusal.is_err().then(|| self.key());
        dispatch::system_call(&mut self.kernel, Instant(0));
        let Err(error) = refusal else { return Ok(()) };
        let registers = self.kernel.current().registers;
        self.ledger.tasks[task].doing = Doing::running(&registers);
        let property = match error {
            Error::NoCaller => Property::NoStrayReply,
            Error::ReplyOwed => Property::CallsOnce,
            _ => Property::NeedsCapability,
        };
        let is_refused = registers.rax == error as u64 && key == Some(self.key());
        ensure(
            is_refused,
            property,
            "a forbidden system call has an effect",
        )
    }
}
