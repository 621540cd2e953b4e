//! Creating, starting and destroying tasks, and granting them capabilities. Only the supervisor
//! asks for these.
//!
//! The hard part is a death. The task may be in a ready queue or an endpoint's queue, or its server
//! may be working on its call. If it is itself a server, a caller may be waiting for its reply. Each
//! of those links must be undone, and that caller's request passed on to the next server.

use pome_abi::{Capability, Endpoint, Error, InterruptedCall, Priority, Slot, TaskState};

use crate::{Kernel, Queue, Registers, Scheduler, Task, TaskIndex};

impl Kernel {
    /// Makes a stopped task that holds nothing.
    pub fn create(&mut self, priority: Priority) -> Result<TaskIndex, Error> {
        if !(Priority::LOWEST..=Priority::HIGHEST).contains(&priority) {
            return Err(Error::BadArgument);
        }
        let is_vacant = |&index: &TaskIndex| self.tasks[index].state == TaskState::Vacant;
        let index = TaskIndex::all().find(is_vacant).ok_or(Error::OutOfTasks)?;
        self.tasks[index] = Task {
            id: self.tasks[index].id.successor(index.number()),
            state: TaskState::Stopped,
            priority,
            preempted_by: Scheduler::preemption_mask(priority),
            ..Task::VACANT
        };
        Ok(index)
    }

    /// Fills an empty slot. An endpoint has one server at most, and a task serves one endpoint.
    pub fn grant(&mut self, task: TaskIndex, slot: Slot, right: Capability) -> Result<(), Error> {
        match self.tasks[task].capabilities.get(slot.0 as usize) {
            Some(Capability::Empty) => {}
            Some(_) => return Err(Error::Occupied),
            None => return Err(Error::BadArgument),
        }
        if let Capability::Serve(endpoint) = right {
            let state = &mut self.endpoints[endpoint.index()];
            if slot != Slot::SERVE {
                return Err(Error::BadArgument);
            }
            if state.server.is_some() {
                return Err(Error::Occupied);
            }
            (state.server, state.is_closed) = (Some(task), false);
            // Calls that came while there was no server must go up too, or two servers could
            // wait for each other.
            self.fail_callers(endpoint, self.tasks[task].priority, Error::CallDownward);
        }
        self.tasks[task].capabilities[slot.0 as usize] = right;
        Ok(())
    }

    /// Makes a task other than the current one ready to run from `registers`, whatever it was doing.
    pub fn start(&mut self, index: TaskIndex, registers: Registers) {
        self.stop(index);
        self.tasks[index].registers = registers;
        self.scheduler.unblock(&mut self.tasks, index);
    }

    /// Removes a task other than the current one. `interrupted` is the fate of a call that it was serving.
    pub fn destroy(&mut self, index: TaskIndex, interrupted: InterruptedCall) {
        self.stop(index);
        if let Ok(endpoint) = self.tasks[index].may_serve(Slot::SERVE) {
            let endpoint = &mut self.endpoints[endpoint.index()];
            endpoint.server = None;
            match (self.tasks[index].caller, interrupted) {
                (None, _) => {}
                (Some(caller), InterruptedCall::Retry) => {
                    self.tasks[caller].state = TaskState::Retrying;
                    endpoint.callers.push_front(&mut self.tasks, caller);
                }
                (Some(caller), InterruptedCall::Fail) => self.fail(caller, Error::ServerFailed),
            }
        }
        for line in &mut self.irq_owners {
            line.take_if(|owner| *owner == index);
        }
        // The id stays, so that the next task at this index gets the next generation.
        let id = self.tasks[index].id;
        self.tasks[index] = Task { id, ..Task::VACANT };
    }

    /// Fails the calls that wait at an endpoint, and all later ones until it has a server again.
    pub fn close(&mut self, endpoint: Endpoint) -> Result<(), Error> {
        if self.server_of(endpoint).is_some() {
            return Err(Error::Occupied);
        }
        self.endpoints[endpoint.index()].is_closed = true;
        self.fail_callers(endpoint, Priority::LOWEST, Error::NoServer);
        Ok(())
    }

    /// Fails the calls that wait at an endpoint, from tasks of priority `lowest` and above.
    fn fail_callers(&mut self, endpoint: Endpoint, lowest: Priority, error: Error) {
        let mut waiting = self.endpoints[endpoint.index()].callers;
        let mut kept = Queue::EMPTY;
        while let Some(caller) = waiting.pop_front(&self.tasks) {
            if self.tasks[caller].priority >= lowest {
                self.fail(caller, error);
            } else {
                kept.push_back(&mut self.tasks, caller);
            }
        }
        self.endpoints[endpoint.index()].callers = kept;
    }

    fn fail(&mut self, caller: TaskIndex, error: Error) {
        self.tasks[caller].registers.fail(error);
        self.scheduler.unblock(&mut self.tasks, caller);
    }

    /// Takes a task out of whatever it is waiting for.
    fn stop(&mut self, index: TaskIndex) {
        use TaskState::{AwaitingReply, Calling, Ready, Retrying};
        let callee = &mut self.endpoints[self.tasks[index].callee.index()];
        match (self.tasks[index].state, callee.server) {
            (Ready, _) => self.scheduler.remove(&mut self.tasks, index),
            (Calling | Retrying, _) => callee.callers.remove(&mut self.tasks, index),
            (AwaitingReply, Some(server)) => self.tasks[server].caller = None,
            _ => {}
        }
        self.tasks[index].state = TaskState::Stopped;
    }
}
