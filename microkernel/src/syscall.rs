//! Turns the registers of a system call into checked types, and carries it out.
//!
//! The call's number is in rax. Its arguments are in rdi and then in the registers of a message,
//! whose label (rsi) also carries the result. rax returns zero or an error. No argument is a pointer
//! that the kernel follows: it never reads or writes a task's memory.

#![forbid(unsafe_code)]

use pome_abi::backtrace::Position;
use pome_abi::layout::{LOWEST_CODE, MAX_PAGES_PER_CALL};
use pome_abi::{
    Access, Capability, Endpoint, Error, Grant, Inspection, InterruptedCall, Irq, Message,
    Notifications, Priority, ShareMode, Slot, Syscall, TaskId, TaskReport, TaskState,
};
use pome_kernel::{Instant, Registers, TaskIndex};

use crate::Result;
use crate::x86::{self, Machine, Source, UserPages};

fn valid<T>(argument: Option<T>) -> Result<T> {
    argument.ok_or(Error::BadArgument)
}

impl Machine {
    #[inline]
    pub fn system_call(&mut self) {
        let kernel = &mut self.kernel;
        let caller = kernel.scheduler.current;
        let registers = &kernel.tasks[caller].registers;
        let (first, message) = (registers.rdi, &registers.message);
        let (second, third) = (message.label, message.words[0]);

        let result = match Syscall::from_number(registers.rax) {
            Some(Syscall::Call) => kernel.call(Slot(first)),
            Some(Syscall::ReplyReceive) => kernel.reply_receive(Slot(first)),
            Some(Syscall::Receive) => kernel.receive(Slot(first)),
            Some(Syscall::Signal) => kernel.signal(Slot(first), second),
            Some(Syscall::Wake) => kernel.wake(Slot(first), TaskId(second), Slot(third)),
            Some(Syscall::Wait) => {
                kernel.wait(Notifications(first), second != 0);
                Ok(())
            }
            Some(Syscall::Now) => {
                kernel.current().registers.message.label = self.timer.now().0;
                Ok(())
            }
            Some(Syscall::Alarm) => {
                self.alarm(Instant(first));
                Ok(())
            }
            Some(Syscall::Map) => self.map(first, second),
            Some(Syscall::Unmap) => self.unmap(first, second),
            Some(call) => self.supervise(call, Slot(first)),
            None => Err(Error::UnknownSyscall),
        };
        let registers = &mut self.kernel.tasks[caller].registers;
        match result {
            Ok(()) => registers.rax = 0,
            Err(error) => registers.fail(error),
        }
    }

    #[inline(never)]
    fn alarm(&mut self, deadline: Instant) {
        let (now, before) = (self.timer.now(), self.kernel.time.next_event());
        let task = self.kernel.scheduler.current;
        self.kernel.set_alarm(task, deadline, now);
        if self.kernel.time.next_event() != before {
            self.timer.arm(self.kernel.time.next_event(), now);
        }
    }

    #[inline(never)]
    fn map(&mut self, address: u64, count: u64) -> Result {
        let pages = UserPages::new(address, count)?;
        self.memory.grow(self.kernel.scheduler.current, pages)
    }

    #[inline(never)]
    fn unmap(&mut self, address: u64, count: u64) -> Result {
        let pages = UserPages::new(address, count)?;
        self.memory.unmap(self.kernel.scheduler.current, pages)
    }

    /// The calls that need the Supervise capability, which only `init` has.
    #[inline(never)]
    fn supervise(&mut self, call: Syscall, slot: Slot) -> Result {
        self.kernel.current().may_supervise(slot)?;
        let request @ Message { label, words } = self.kernel.current().registers.message;

        match call {
            Syscall::Create => {
                let task = self.create(Priority(valid(label.try_into().ok())?))?;
                self.memory.set_quota(task, request.payload());
                self.kernel.current().registers.message.label = self.kernel.tasks[task].id.0;
            }
            Syscall::Trace => self.set_tracing(label != 0),
            Syscall::Close => self.kernel.close(valid(Endpoint::new(label))?)?,
            Syscall::Reserve => {
                let count = valid(Some(label).filter(|&count| count <= MAX_PAGES_PER_CALL))?;
                let address = self.memory.frames.allocate_run(count);
                let address = address.ok_or(Error::OutOfMemory)?;
                self.kernel.current().registers.message.label = address;
            }
            Syscall::Watch => self.kernel.time.watch(),
            _ => self.supervise_task(call, self.kernel.tasks.find(TaskId(label))?, words)?,
        }
        Ok(())
    }

    /// Those of them that act on another task.
    fn supervise_task(&mut self, call: Syscall, task: TaskIndex, words: [u64; 8]) -> Result {
        let supervisor = self.kernel.scheduler.current;
        match (call, words) {
            (Syscall::Grant, [what, first, second, ..]) => {
                self.grant(task, valid(Grant::from_number(what))?, first, second)?;
            }
            (Syscall::Share, [address, count, access, mode, from, ..]) => {
                let target = UserPages::new(address, count)?;
                let pages = UserPages::new(from, count);
                let (taker, source) = match valid(ShareMode::from_number(mode))? {
                    ShareMode::Fresh => (task, Source::Fresh),
                    ShareMode::Lend => (task, Source::Lent(supervisor, pages?)),
                    ShareMode::Give => (task, Source::Given(supervisor, pages?)),
                    ShareMode::Device => (task, Source::Physical(valid(from.try_into().ok())?)),
                    ShareMode::Borrow => (supervisor, Source::Lent(task, pages?)),
                    ShareMode::Take => (supervisor, Source::Given(task, pages?)),
                    ShareMode::Revoke => return self.memory.unmap(task, target),
                };
                let access = valid(Access::from_number(access))?;
                if access == Access::Execute && address < LOWEST_CODE {
                    return Err(Error::NotUserAddress);
                }
                self.memory.map(taker, target, access, source)?;
            }
            (Syscall::Notify, [bits, ..]) => self.kernel.notify(task, Notifications(bits)),
            (Syscall::Start, [entry, stack, argument, ..]) if task != supervisor => {
                let registers = x86::user_registers(entry, stack, argument)?;
                self.kernel.start(task, registers);
            }
            (Syscall::Destroy, [interrupted, ..]) if task != supervisor => {
                let interrupted = valid(InterruptedCall::from_number(interrupted))?;
                self.free_resume_page(task);
                self.kernel.destroy(task, interrupted);
                self.memory.destroy_space(task);
                self.sse.forget(task);
                x86::route_system_calls(false);
                x86::enable_irqs(self.kernel.owned_irqs());
            }
            (Syscall::Inspect, [what, ..]) => {
                let Registers { rip, rsp, rbp, .. } = x86::registers_of(&self.kernel.tasks[task]);
                let awaited = match &self.kernel.tasks[task] {
                    task if task.state == TaskState::Waiting => task.awaited.0,
                    task => task.registers.message.label,
                };
                let answer = match valid(Inspection::from_number(what))? {
                    Inspection::Report => Message::new(awaited, &self.inspect(task)),
                    Inspection::Position => Message::new(0, &Position { rip, rsp, rbp }),
                };
                self.kernel.current().registers.message = answer;
            }
            _ => return Err(Error::BadArgument),
        }
        Ok(())
    }

    pub fn create(&mut self, priority: Priority) -> Result<TaskIndex> {
        // Four levels of page table and the resume page. With these free, nothing fails halfway.
        if self.memory.frames.free < 5 {
            return Err(Error::OutOfMemory);
        }
        let task = self.kernel.create(priority)?;
        self.kernel.tasks[task].page_table = self.memory.create_space(task)?;
        self.give_resume_page(task)?;
        Ok(task)
    }

    fn grant(&mut self, task: TaskIndex, what: Grant, first: u64, second: u64) -> Result {
        let endpoint = valid(Endpoint::new(second));
        let port = |number: u64| valid(u16::try_from(number).ok());
        let (kernel, memory) = (&mut self.kernel, &mut self.memory);
        match what {
            Grant::Call => kernel.grant(task, Slot(first), Capability::Call(endpoint?))?,
            Grant::Serve => kernel.grant(task, Slot(first), Capability::Serve(endpoint?))?,
            Grant::Ports => memory.allow_ports(task, port(first)?..=port(second)?)?,
            Grant::Irq => {
                kernel.grant_irq(task, valid(Irq::new(first))?)?;
                x86::enable_irqs(kernel.owned_irqs());
            }
            Grant::FaultAfter => x86::single_step(&mut kernel.tasks[task], first),
        }
        Ok(())
    }

    fn inspect(&self, index: TaskIndex) -> TaskReport {
        let tasks = &self.kernel.tasks;
        let task = &tasks[index];
        TaskReport {
            caller: task.caller.map_or(TaskId::NONE, |caller| tasks[caller].id),
            calls: task.calls,
            receives: task.receives,
            ticks: task.ticks,
            pages: self.memory.pages_of(index),
            free_pages: self.memory.frames.free,
            total_pages: self.memory.frames.total,
            state: task.state as u32,
            endpoint: task.callee.index() as u32,
        }
    }
}
