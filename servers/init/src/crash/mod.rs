//! What happens when a task faults or panics: `init` logs a backtrace, says what went wrong, and
//! ends the task. If that was a server, `supervise/` then restarts it.

mod fault;
mod instruction;

use alloc::format;
use alloc::string::String;

use pome_abi::Fault;
use pome_abi::backtrace::{self, Backtrace, Position};
use pome_abi::image::Program;
use pome_abi::layout::STACK_TOP;
use pome_protocols::system::Signal;

use crate::processes::{Cause, Kind, Process};
use crate::supervise::Death;
use crate::{Init, devices, memory};

impl Init {
    /// Called when the kernel reports that `process` has raised an exception.
    pub fn faulted(&mut self, process: &Process, fault: Fault) {
        if let Kind::Server(role) = process.kind
            && fault.vector == fault::DEBUG_TRAP
        {
            // A fault that was ordered for a chosen instruction arrives as this exception.
            let was_injected = self.inject_fault(role);
            if was_injected {
                return;
            }
        }
        // The kernel has cleared the task's `rip`, so it comes from the message.
        let Fault { rip, rsp, rbp, .. } = fault;
        process.log_backtrace(Some(Position { rip, rsp, rbp }));
        let programs = self.known_programs();
        let what = fault::explain(&fault, &process.executable, programs);
        self.crashed(process, fault::signal(&fault), what);
    }

    /// The programs that are running, and then those that could be started.
    pub fn known_programs(&self) -> impl Iterator<Item = &Program> {
        let running = self
            .processes
            .living
            .iter()
            .map(|process| &process.executable);
        running
            .chain(&self.programs)
            .map(|executable| executable.program)
    }

    /// `what` is the rest of a sentence that starts with the task's name.
    pub fn crashed(&mut self, process: &Process, signal: Signal, what: String) {
        if let Kind::Server(role) = process.kind {
            return self.end_server(role, Death::Crashed(what));
        }
        let report = format!("{} {what}", process.title());
        if !devices::log::goes_to(process.launch.terminal) {
            log::warn!("{report}");
        }
        self.end_app(process, Cause::Crashed(signal), report);
    }
}

impl Process {
    /// Logs the chain of calls that led to `position`, or with `None` to where the task is now.
    pub fn log_backtrace(&self, position: Option<Position>) {
        let Some(Position { rip, rsp, rbp }) = position.or(self.task.position().ok()) else {
            return;
        };
        let read = |address| memory::peek(self.task, address);
        let is_code = |address| !self.executable.code_at(address).is_empty();
        // A call to an address that is not code has made no stack frame. Its return address is
        // still on top of the stack, and the byte before that is in the call instruction.
        let wild_call = if is_code(rip) {
            None
        } else {
            read(rsp).and_then(|address| address.checked_sub(1))
        };
        let calls = backtrace::calls(rbp, self.executable.program.stack_bottom()..STACK_TOP, read);
        let calls = wild_call.into_iter().chain(calls);
        let calls = calls.take(Backtrace::DEPTH).filter(|&call| is_code(call));
        log::info!(
            "{}",
            Backtrace::new(self.executable.name(), [rip].into_iter().chain(calls))
        );
    }
}
