//! What each task has asked for and is owed, kept apart from the kernel, and the properties that
//! are judged by it. It does not say how the kernel should schedule or queue, only what may come of it.

use std::fmt;

use pome_abi::{Error, InterruptedCall, Message, Notifications, Slot, TaskId, TaskState};
use pome_kernel::{Kernel, Registers, TaskIndex};

use super::world::{ENDPOINTS, IRQ, MAX_TASKS, Role, Step};
use crate::dispatch::members;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// No call is lost, or delivered twice to a live server.
    CallsOnce,
    NoStrayReply,
    NoLostWake,
    NoDeadlock,
    NeedsCapability,
    HighestRuns,
}

#[derive(Debug)]
pub struct Violation(Property, &'static str);

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} is broken: {}", self.0, self.1)
    }
}

pub type Verdict = Result<(), Violation>;

pub fn ensure(holds: bool, property: Property, otherwise: &'static str) -> Verdict {
    holds.then_some(()).ok_or(Violation(property, otherwise))
}

/// A request or a reply is a number that no other has, in each of its registers.
fn message(number: u64) -> Message {
    Message::new(number, &[number; 8])
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doing {
    Dead,
    /// It runs or could, and must find this status, sender and message when it does.
    Running(u64, u64, Message),
    Calling {
        endpoint: u64,
        request: u64,
        /// The live server that has received it.
        server: Option<usize>,
    },
    Receiving,
    Waiting(Notifications),
    // These must end within the step that began them.
    Answered(u64),
    Failed,
    Polling(Notifications),
    Notifying,
}

impl Doing {
    pub fn running(registers: &Registers) -> Self {
        Self::Running(registers.rax, registers.rdi, registers.message)
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    pub doing: Doing,
    /// This and the id are those of its last life, if it is dead.
    pub index: TaskIndex,
    pub id: TaskId,
    /// Sent to it, and not yet collected.
    news: u64,
}

#[derive(Clone, Copy)]
pub struct Ledger {
    pub roles: &'static [Role],
    pub tasks: [Record; MAX_TASKS],
    /// By endpoint.
    pub is_closed: [bool; 1 + ENDPOINTS.len()],
    last_number: u64,
}

impl Ledger {
    pub fn new(roles: &'static [Role]) -> Self {
        let unborn = Record {
            doing: Doing::Dead,
            index: TaskIndex::IDLE,
            id: TaskId::NONE,
            news: 0,
        };
        Self {
            roles,
            tasks: [unborn; _],
            is_closed: [false; _],
            last_number: 0,
        }
    }

    pub fn fresh_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub fn is_alive(&self, task: usize) -> bool {
        !matches!(self.tasks[task].doing, Doing::Dead)
    }

    fn living(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&task| self.is_alive(task))
    }

    pub fn task_at(&self, index: TaskIndex) -> Option<usize> {
        self.living().find(|&task| self.tasks[task].index == index)
    }

    pub fn server_of(&self, endpoint: u64) -> Option<usize> {
        let serves = |&task: &usize| self.roles[task].serves == Some(endpoint);
        self.living().find(serves)
    }

    /// The task whose call `task` has received and not answered.
    pub fn caller_of(&self, task: usize) -> Option<usize> {
        self.tasks.iter().position(
            |record| matches!(record.doing, Doing::Calling { server, .. } if server == Some(task)),
        )
    }

    pub fn has_calls(&self) -> bool {
        let is_calling = |record: &Record| matches!(record.doing, Doing::Calling { .. });
        self.tasks.iter().any(is_calling)
    }

    pub fn note_birth(&mut self, task: usize, index: TaskIndex, id: TaskId) {
        let record = &mut self.tasks[task];
        (record.index, record.id, record.news) = (index, id, 0);
        if let Some(endpoint) = self.roles[task].serves {
            self.is_closed[endpoint as usize] = false;
        }
    }

    pub fn note_death(&mut self, task: usize, fate: InterruptedCall) {
        if let Some(caller) = self.caller_of(task) {
            match (&mut self.tasks[caller].doing, fate) {
                (Doing::Calling { server, .. }, InterruptedCall::Retry) => *server = None,
                (doing, _) => *doing = Doing::Failed,
            }
        }
        self.tasks[task].doing = Doing::Dead;
    }

    pub fn note_interrupt(&mut self) {
        let owner = self.living().find(|&task| self.roles[task].has_irq);
        self.post(owner, Notifications::irq(IRQ));
    }

    fn post(&mut self, task: Option<usize>, news: Notifications) {
        if let Some(task) = task {
            self.tasks[task].news |= news.0;
        }
    }

    /// Notes a system call whose message is `number`, or else gives the error that must refuse it.
    pub fn note_call(&mut self, task: usize, step: Step, number: u64) -> Result<(), Error> {
        let roles = self.roles;
        let called = |task: usize, slot: Slot| {
            let is_held = roles[task].calls.contains(&slot.0);
            is_held.then_some(slot.0).ok_or(Error::NoCapability)
        };
        let served = |slot: Slot| {
            let endpoint = roles[task].serves.filter(|_| slot == Slot::SERVE);
            endpoint.ok_or(Error::NoCapability)
        };
        self.tasks[task].doing = match step {
            Step::Call(slot) => Doing::Calling {
                endpoint: called(task, slot)?,
                request: number,
                server: None,
            },
            Step::ReplyReceive(slot) => {
                served(slot)?;
                let caller = self.caller_of(task).ok_or(Error::NoCaller)?;
                self.tasks[caller].doing = Doing::Answered(number);
                Doing::Receiving
            }
            Step::Receive(slot) => {
                served(slot)?;
                if self.caller_of(task).is_some() {
                    return Err(Error::ReplyOwed);
                }
                Doing::Receiving
            }
            Step::Signal(slot) => {
                let server = self.server_of(called(task, slot)?);
                self.post(server, Notifications::signal(1));
                Doing::Notifying
            }
            Step::Wake(slot, client, theirs) => {
                let endpoint = served(slot)?;
                if !self.is_alive(client) {
                    return Err(Error::NoSuchTask);
                }
                if called(client, theirs)? != endpoint {
                    return Err(Error::NoCapability);
                }
                self.post(Some(client), Notifications::wake(theirs));
                Doing::Notifying
            }
            Step::WakeByStaleId(_) => return served(Slot::SERVE).and(Err(Error::NoSuchTask)),
            Step::Wait(wanted) => Doing::Waiting(wanted),
            Step::Poll(wanted) => Doing::Polling(wanted),
            _ => unreachable!("{step:?} is no system call"),
        };
        Ok(())
    }

    /// Judges the kernel as a step has left it.
    pub fn judge(&mut self, kernel: &Kernel) -> Verdict {
        for task in 0..self.roles.len() {
            let found = &kernel.tasks[self.tasks[task].index];
            if self.is_alive(task) && found.state == TaskState::Ready {
                self.judge_result(task, &found.registers)?;
                self.tasks[task].doing = Doing::running(&found.registers);
            }
        }
        self.living()
            .try_for_each(|task| self.judge_wait(task, kernel))?;
        let current = kernel.scheduler.current;
        let runs = kernel.tasks[current].state == TaskState::Ready
            && (current == TaskIndex::IDLE || self.task_at(current).is_some());
        ensure(runs, Property::HighestRuns, "a blocked or dead task runs")
    }

    /// The task is ready. Is it owed what its system call returns?
    fn judge_result(&mut self, task: usize, found: &Registers) -> Verdict {
        use Property::{CallsOnce, NeedsCapability, NoStrayReply};
        let fails_with = |error: Error| found.rax == error as u64;
        match self.tasks[task].doing {
            Doing::Dead => unreachable!("only the living are judged"),
            doing @ Doing::Running(..) => {
                let is_intact = doing == Doing::running(found);
                ensure(is_intact, NoStrayReply, "a result is overwritten")
            }
            Doing::Answered(reply) => {
                let is_right = found.rax == 0 && found.message == message(reply);
                ensure(is_right, NoStrayReply, "a caller gets another reply")
            }
            Doing::Failed => {
                let is_told = fails_with(Error::ServerFailed);
                ensure(is_told, CallsOnce, "a caller is not told of a failure")
            }
            Doing::Calling {
                endpoint, server, ..
            } => {
                ensure(found.rax != 0, NoStrayReply, "a reply comes from nobody")?;
                let priority = |task: usize| self.roles[task].priority;
                let is_not_above = |server| priority(server) <= priority(task);
                let is_downward = self.server_of(endpoint).is_some_and(is_not_above);
                let has_cause = fails_with(Error::CallDownward) && is_downward
                    || fails_with(Error::NoServer) && self.is_closed[endpoint as usize];
                let may_fail = has_cause && server.is_none();
                ensure(may_fail, CallsOnce, "a call fails for no reason")
            }
            Doing::Notifying => ensure(found.rax == 0, NeedsCapability, "a right is denied"),
            Doing::Receiving if found.rax != 0 => ensure(
                false,
                NoStrayReply,
                "a server is held to a call that is over",
            ),
            Doing::Receiving if TaskId(found.rdi) != TaskId::NONE => {
                self.judge_request(task, found)
            }
            Doing::Receiving => self.judge_news(task, found, Notifications::ALL, true),
            Doing::Waiting(wanted) => self.judge_news(task, found, wanted, true),
            Doing::Polling(wanted) => self.judge_news(task, found, wanted, false),
        }
    }

    fn judge_request(&mut self, task: usize, found: &Registers) -> Verdict {
        let is_sender = |&caller: &usize| self.tasks[caller].id == TaskId(found.rdi);
        let caller = self.living().find(is_sender);
        match caller.map(|caller| &mut self.tasks[caller].doing) {
            Some(Doing::Calling {
                endpoint,
                request,
                server: server @ None,
            }) if self.roles[task].serves == Some(*endpoint) => {
                *server = Some(task);
                let is_whole = found.message == message(*request);
                ensure(is_whole, Property::CallsOnce, "a request is changed")
            }
            _ => ensure(false, Property::CallsOnce, "a server gets a call not due"),
        }
    }

    fn judge_news(
        &mut self,
        task: usize,
        found: &Registers,
        wanted: Notifications,
        blocks: bool,
    ) -> Verdict {
        let due = self.tasks[task].news & wanted.0;
        self.tasks[task].news &= !due;
        let is_right = found.rax == 0 && found.message.label == due && (due != 0 || !blocks);
        ensure(is_right, Property::NoLostWake, "a task gets the wrong news")
    }

    /// Does the task wait for what it asked for, and only because that has not come?
    fn judge_wait(&self, task: usize, kernel: &Kernel) -> Verdict {
        use Property::{CallsOnce, HighestRuns, NoLostWake, NoStrayReply};
        let Record { index, news, .. } = self.tasks[task];
        let found = &kernel.tasks[index];
        let times_in = |queue| members(kernel, queue).filter(|&it| it == index).count();
        let is_kept = found.pending.0 == news;
        ensure(is_kept, NoLostWake, "news is dropped or made up")?;
        match self.tasks[task].doing {
            Doing::Running(..) => {
                let (current, priority) = (kernel.scheduler.current, self.roles[task].priority);
                let queued = times_in(kernel.scheduler.queues[usize::from(priority)]);
                let can_run =
                    found.state == TaskState::Ready && queued == usize::from(index != current);
                ensure(can_run, HighestRuns, "a ready task is mislaid")?;
                let running = self.task_at(current).map(|task| self.roles[task].priority);
                ensure(running >= Some(priority), HighestRuns, "a lower task runs")
            }
            Doing::Calling {
                endpoint,
                request,
                server,
            } => {
                let queued = times_in(kernel.endpoints[endpoint as usize].callers);
                let is_held =
                    |task: usize| kernel.tasks[self.tasks[task].index].caller == Some(index);
                let is_kept = queued == usize::from(server.is_none())
                    && server.is_none_or(is_held)
                    && found.registers.message == message(request);
                ensure(is_kept, CallsOnce, "a call is mislaid or doubled")
            }
            Doing::Receiving => {
                let is_right = found.state == TaskState::Receiving && news == 0;
                ensure(is_right, NoLostWake, "a server sleeps through its news")
            }
            Doing::Waiting(wanted) => {
                let is_right = found.awaited == wanted && news & wanted.0 == 0;
                ensure(is_right, NoLostWake, "a task sleeps through its news")
            }
            Doing::Answered(_) => ensure(false, NoStrayReply, "a reply does not arrive"),
            Doing::Failed => ensure(false, CallsOnce, "a failed call does not return"),
            Doing::Polling(_) | Doing::Notifying => ensure(false, NoLostWake, "it must not block"),
            Doing::Dead => unreachable!("only the living are judged"),
        }
    }
}
