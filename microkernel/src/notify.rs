//! Notifications: the way that interrupts, alarms and servers reach a task without waiting for it.

use pome_abi::{Error, Irq, Notifications, Slot, TaskId, TaskState};

use crate::{Kernel, Place, Task};

impl Task {
    /// Makes whichever of `wanted` are pending the result of the task's system call, if any are.
    #[inline]
    pub(crate) fn collect(&mut self, wanted: Notifications) -> bool {
        let found = self.pending.0 & wanted.0;
        if found != 0 {
            self.pending.0 &= !found;
            self.registers.rax = 0;
            self.registers.rdi = TaskId::NONE.0;
            self.registers.message.label = found;
        }
        found != 0
    }
}

impl Kernel {
    /// Sets bits in a task, and makes it ready if it is waiting for one of them.
    #[inline]
    pub fn notify(&mut self, place: Place, news: Notifications) {
        let task = &mut self.tasks[place];
        task.pending.0 |= news.0;
        let wanted = match task.state {
            TaskState::Receiving => Notifications::ALL,
            TaskState::Waiting => task.awaited,
            _ => return,
        };
        if task.collect(wanted) {
            self.scheduler.unblock(&mut self.tasks, place);
        }
    }

    /// From a client to its server, at any priority. With no server, the signal is dropped.
    #[inline]
    pub fn signal(&mut self, slot: Slot, bits: u64) -> Result<(), Error> {
        let endpoint = self.current().may_call(slot)?;
        let bits = u16::try_from(bits).map_err(|_| Error::BadArgument)?;
        if let Some(server) = self.server_of(endpoint) {
            self.notify(server, Notifications::signal(bits));
        }
        Ok(())
    }

    /// From a server to a client, which must hold the server's endpoint in `client_slot`.
    #[inline]
    pub fn wake(&mut self, slot: Slot, client: TaskId, client_slot: Slot) -> Result<(), Error> {
        let endpoint = self.current().may_serve(slot)?;
        let client = self.tasks.find(client)?;
        if self.tasks[client].may_call(client_slot) != Ok(endpoint) {
            return Err(Error::NoCapability);
        }
        self.notify(client, Notifications::wake(client_slot));
        Ok(())
    }

    /// Collects any of `wanted`. If none is pending it blocks, or else returns an empty set.
    #[inline]
    pub fn wait(&mut self, wanted: Notifications, block: bool) {
        let task = self.current();
        if !task.collect(wanted) {
            task.registers.message.label = Notifications::NONE.0;
            if block {
                task.awaited = wanted;
                task.state = TaskState::Waiting;
            }
        }
    }

    #[inline]
    pub fn interrupt(&mut self, irq: Irq) {
        if let Some(owner) = self.irq_owners[usize::from(irq.line())] {
            self.notify(owner, Notifications::irq(irq));
        }
    }

    pub fn grant_irq(&mut self, place: Place, irq: Irq) -> Result<(), Error> {
        match &mut self.irq_owners[usize::from(irq.line())] {
            Some(_) => return Err(Error::Occupied),
            owner => *owner = Some(place),
        }
        Ok(())
    }

    /// A bit for each line that has an owner.
    pub fn owned_irqs(&self) -> u16 {
        let highest_first = self.irq_owners.iter().rev();
        highest_first.fold(0, |lines, owner| lines << 1 | u16::from(owner.is_some()))
    }
}
