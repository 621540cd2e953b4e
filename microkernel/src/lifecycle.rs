//! Creating, equipping, starting and destroying tasks. Only the supervisor asks for these.

use pome_abi::{Capability, Endpoint, Error, InterruptedCall, Priority, Slot, TaskState};

use crate::{Kernel, Place, Queue, Registers, Scheduler, Task};

impl Kernel {
    /// Makes a stopped task that holds nothing.
    pub fn create(&mut self, priority: Priority) -> Result<Place, Error> {
        if !(Priority::LOWEST..=Priority::HIGHEST).contains(&priority) {
            return Err(Error::BadArgument);
        }
        let is_vacant = |&place: &Place| self.tasks[place].state == TaskState::Vacant;
        let place = Place::all().find(is_vacant).ok_or(Error::OutOfTasks)?;
        self.tasks[place] = Task {
            id: self.tasks[place].id.successor(place.number()),
            state: TaskState::Stopped,
            priority,
            yields_to: Scheduler::rivals_of(priority),
            ..Task::VACANT
        };
        Ok(place)
    }

    /// Fills an empty slot. An endpoint has one server at most, and a task serves one endpoint.
    pub fn grant(&mut self, place: Place, slot: Slot, capability: Capability) -> Result<(), Error> {
        let index = slot.0 as usize;
        match self.tasks[place].capabilities.get(index) {
            Some(Capability::Empty) => {}
            Some(_) => return Err(Error::Occupied),
            None => return Err(Error::BadArgument),
        }
        if let Capability::Serve(endpoint) = capability {
            let state = &mut self.endpoints[endpoint.index()];
            if slot != Slot::SERVE {
                return Err(Error::BadArgument);
            }
            if state.server.is_some() {
                return Err(Error::Occupied);
            }
            (state.server, state.is_closed) = (Some(place), false);
            // Calls that came while there was no server must go up too, or two servers could
            // wait for each other.
            self.turn_away(endpoint, self.tasks[place].priority, Error::CallDownward);
        }
        self.tasks[place].capabilities[index] = capability;
        Ok(())
    }

    /// Has a task other than the current one run from `registers`, whatever it was doing.
    pub fn start(&mut self, place: Place, registers: Registers) {
        self.stop(place);
        self.tasks[place].registers = registers;
        self.scheduler.unblock(&mut self.tasks, place);
    }

    /// Removes every trace of a task other than the current one.
    pub fn destroy(&mut self, place: Place, interrupted: InterruptedCall) {
        self.stop(place);
        if let Ok(endpoint) = self.tasks[place].may_serve(Slot::SERVE) {
            let endpoint = &mut self.endpoints[endpoint.index()];
            endpoint.server = None;
            match (self.tasks[place].caller, interrupted) {
                (None, _) => {}
                (Some(caller), InterruptedCall::Retry) => {
                    self.tasks[caller].state = TaskState::Retrying;
                    endpoint.callers.push_front(&mut self.tasks, caller);
                }
                (Some(caller), InterruptedCall::Fail) => self.fail(caller, Error::ServerFailed),
            }
        }
        for owner in &mut self.irq_owners {
            owner.take_if(|owner| *owner == place);
        }
        let id = self.tasks[place].id;
        self.tasks[place] = Task { id, ..Task::VACANT };
    }

    /// Fails the calls that wait at an endpoint, and all later ones until it has a server again.
    pub fn close(&mut self, endpoint: Endpoint) -> Result<(), Error> {
        if self.server_of(endpoint).is_some() {
            return Err(Error::Occupied);
        }
        self.endpoints[endpoint.index()].is_closed = true;
        self.turn_away(endpoint, Priority::LOWEST, Error::NoServer);
        Ok(())
    }

    /// Fails the calls that wait at an endpoint, from tasks of priority `lowest` and above.
    fn turn_away(&mut self, endpoint: Endpoint, lowest: Priority, error: Error) {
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

    fn fail(&mut self, caller: Place, error: Error) {
        self.tasks[caller].registers.fail(error);
        self.scheduler.unblock(&mut self.tasks, caller);
    }

    /// Takes a task out of whatever it is waiting for.
    fn stop(&mut self, place: Place) {
        use TaskState::{AwaitingReply, Calling, Ready, Retrying};
        let callee = &mut self.endpoints[self.tasks[place].callee.index()];
        match (self.tasks[place].state, callee.server) {
            (Ready, _) => self.scheduler.remove(&mut self.tasks, place),
            (Calling | Retrying, _) => callee.callers.remove(&mut self.tasks, place),
            (AwaitingReply, Some(server)) => self.tasks[server].caller = None,
            _ => {}
        }
        self.tasks[place].state = TaskState::Stopped;
    }
}
