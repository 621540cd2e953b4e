//! Notifications: how an interrupt, an alarm or another task gets a task's attention without waiting.
//!
//! Each task has one word of pending bits. To notify is to set some, which never blocks and cannot
//! run out of room. Two notifications of the same bit merge into one, so a bit means only "look
//! again", and the details are fetched by a call or from the device.

use pome_abi::{Error, Irq, Notifications, Slot, TaskId, TaskState};

use crate::{Kernel, Task, TaskIndex};

impl Task {
    /// If any of `wanted` are pending, clears them and makes them the result of the task's system call.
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
    pub fn notify(&mut self, index: TaskIndex, bits: Notifications) {
        let task = &mut self.tasks[index];
        task.pending.0 |= bits.0;
        let wanted = match task.state {
            TaskState::Receiving => Notifications::ALL,
            TaskState::Waiting => task.awaited,
            _ => return,
        };
        if task.collect(wanted) {
            self.scheduler.unblock(&mut self.tasks, index);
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

    /// Collects any of `wanted`. If none is pending, it blocks if asked to, and else returns none.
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

    /// This is all that the kernel does for a device.
    #[inline]
    pub fn interrupt(&mut self, irq: Irq) {
        if let Some(owner) = self.irq_owners[usize::from(irq.line())] {
            self.notify(owner, Notifications::irq(irq));
        }
    }

    pub fn grant_irq(&mut self, index: TaskIndex, irq: Irq) -> Result<(), Error> {
        match &mut self.irq_owners[usize::from(irq.line())] {
            Some(_) => return Err(Error::Occupied),
            owner => *owner = Some(index),
        }
        Ok(())
    }

    /// A bit for each line that has an owner.
    pub fn owned_irqs(&self) -> u16 {
        let highest_first = self.irq_owners.iter().rev();
        highest_first.fold(0, |lines, owner| lines << 1 | u16::from(owner.is_some()))
    }
}
