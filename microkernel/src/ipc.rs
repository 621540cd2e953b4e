//! Synchronous call and reply.
//!
//! A caller blocks until it is answered, and its request stays in its saved registers for all
//! that time. So the kernel buffers nothing, and when a server dies it can hand the same request
//! to the next one.
//!
//! `x86/fast_path.s` does the common case of [`Kernel::call`] and [`Kernel::reply_receive`] in
//! assembly. What is written here is the definition.

use pome_abi::{Endpoint, Error, Fault, Message, Notifications, Slot, TaskId, TaskState};

use crate::{Kernel, Place, Queue};

#[derive(Clone, Copy, Debug)]
#[repr(align(4))] // for the fast path's scaled index
pub struct EndpointState {
    pub server: Option<Place>,
    /// Callers that the server has yet to receive. They outlast it.
    pub callers: Queue,
    /// No server is on its way, so a call fails in place of waiting for one.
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
    pub fn server_of(&self, endpoint: Endpoint) -> Option<Place> {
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

    /// Has the current task call the supervisor with the news of its own fault.
    pub fn fault(&mut self, fault: &Fault) {
        let registers = &mut self.current().registers;
        registers.message = Message::new(Fault::LABEL, fault);
        // A fault is final. This also keeps a wild address away from `sysret`, which would fault
        // in ring 0, should the supervisor ever reply.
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
                self.hand_over(caller, server);
                self.scheduler.resume(&mut self.tasks, server);
            }
            _ => state.callers.push_back(&mut self.tasks, caller),
        }
    }

    fn hand_over(&mut self, caller: Place, server: Place) {
        let task = &mut self.tasks[caller];
        task.state = TaskState::AwaitingReply;
        let (sender, request) = (task.id, task.registers.message);
        self.tasks[server].caller = Some(caller);
        self.tasks[server].deliver(sender, request);
    }

    /// Gives the current task its notifications, or else its next caller, or else blocks it.
    ///
    /// A retry comes before even the notifications. The new server then finds its saved state just
    /// as the old one did when it took up that call.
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
        if callers.first.is_some_and(is_retry) || !self.tasks[server].collect(Notifications::ALL) {
            match callers.pop_front(&self.tasks) {
                Some(caller) => self.hand_over(caller, server),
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
