//! Synchronous call and reply.
//!
//! A client does not call a task, but an *endpoint*: a queue of callers, and a note of which task
//! serves them just now. The caller blocks until it is answered, and its request stays in its saved
//! registers for all that time. So the kernel needs no message buffers, and when a server dies it
//! can give the same request to the next one.
//!
//! A call must go to a higher priority. Tasks that wait for each other then cannot form a cycle, so
//! there is no deadlock.
//!
//! `x86/fast_path.s` does the common case of [`Kernel::call`] and [`Kernel::reply_receive`] in
//! assembly. What is written here is the definition, and the tests hold the assembly to it.

use pome_abi::{Endpoint, Error, Fault, Message, Notifications, Slot, TaskId, TaskState};

use crate::{Kernel, Queue, TaskIndex};

#[derive(Clone, Copy, Debug)]
#[repr(align(4))] // for the fast path's scaled index
pub struct EndpointState {
    pub server: Option<TaskIndex>,
    /// Callers that the server has yet to receive. If it dies, they wait for the next one.
    pub callers: Queue,
    /// No server is on its way, so a call fails instead of waiting for one.
    pub is_closed: bool,
}

impl EndpointState {
    pub(crate) const UNUSED: Self = Self {
        server: None,
        callers: Queue::EMPTY,
        is_closed: false,
    };
}

impl Kernel {
    pub fn server_of(&self, endpoint: Endpoint) -> Option<TaskIndex> {
        self.endpoints[endpoint.index()].server
    }

    /// Sends the current task's message, and blocks it until the reply.
    pub fn call(&mut self, slot: Slot) -> Result<(), Error> {
        let endpoint = self.current().may_call(slot)?;
        let priority = self.current().priority;
        match self.server_of(endpoint) {
            Some(server) if self.tasks[server].priority <= priority => Err(Error::CallDownward),
            None if self.endpoints[endpoint.index()].is_closed => Err(Error::NoServer),
            _ => {
                self.send(endpoint);
                Ok(())
            }
        }
    }

    /// Turns a fault of the current task into a call from that task to the supervisor.
    pub fn fault(&mut self, fault: &Fault) {
        let registers = &mut self.current().registers;
        registers.message = Message::new(Fault::LABEL, fault);
        // The task never runs on from here. If the supervisor did reply, `sysret` to a wild address
        // would fault in ring 0.
        registers.rip = 0;
        self.send(Endpoint::SUPERVISOR);
    }

    fn send(&mut self, endpoint: Endpoint) {
        let caller = self.scheduler.current;
        let task = self.current();
        task.calls += 1;
        task.callee = endpoint;
        task.state = TaskState::Calling;
        let state = &mut self.endpoints[endpoint.index()];
        match state.server {
            Some(server) if self.tasks[server].state == TaskState::Receiving => {
                self.transfer(caller, server);
                self.scheduler.resume(&mut self.tasks, server);
            }
            _ => state.callers.push_back(&mut self.tasks, caller),
        }
    }

    /// Copies the request from the caller's saved registers to the server's.
    fn transfer(&mut self, caller: TaskIndex, server: TaskIndex) {
        let task = &mut self.tasks[caller];
        task.state = TaskState::AwaitingReply;
        let (sender, request) = (task.id, task.registers.message);
        self.tasks[server].caller = Some(caller);
        self.tasks[server].deliver(sender, request);
    }

    /// Gives the current task its notifications, or else its next caller, or else blocks it.
    ///
    /// A call that a dead server left unanswered comes before even the notifications. So the new
    /// server handles it on the same saved state as the old one did.
    #[inline]
    pub fn receive(&mut self, slot: Slot) -> Result<(), Error> {
        let server = self.scheduler.current;
        let task = &mut self.tasks[server];
        let endpoint = task.may_serve(slot)?;
        if task.caller.is_some() {
            return Err(Error::ReplyOwed);
        }
        task.receives += 1;

        let callers = &mut self.endpoints[endpoint.index()].callers;
        let is_retry = |caller| self.tasks[caller].state == TaskState::Retrying;
        let has_retry = callers.first.is_some_and(is_retry);
        let was_notified = !has_retry && self.tasks[server].collect(Notifications::ALL);
        if !was_notified {
            match callers.pop_front(&self.tasks) {
                Some(caller) => self.transfer(caller, server),
                None => self.tasks[server].state = TaskState::Receiving,
            }
        }
        Ok(())
    }

    /// Answers the current task's caller, then goes on as [`Self::receive`].
    pub fn reply_receive(&mut self, slot: Slot) -> Result<(), Error> {
        let server = self.current();
        server.may_serve(slot)?;
        let caller = server.caller.take().ok_or(Error::NoCaller)?;
        let reply = server.registers.message;
        self.tasks[caller].deliver(TaskId::NONE, reply);
        self.scheduler.resume(&mut self.tasks, caller);
        self.receive(slot)
    }
}
