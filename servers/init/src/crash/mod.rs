//! What follows when a task faults or panics: a backtrace, a report, and its end.

mod fault;

use alloc::format;
use alloc::string::String;

use pome_abi::Fault;
use pome_abi::backtrace::{self, Backtrace, Position};
use pome_abi::layout::STACK_TOP;
use pome_protocols::system::Signal;

use crate::processes::{Cause, Kind, Process};
use crate::supervise::Death;
use crate::{Init, devices, memory};

impl Init {
    pub fn faulted(&mut self, process: &Process, fault: Fault) {
        if let Kind::Server(role) = process.kind
            && fault.vector == fault::DEBUG_TRAP
            && self.inject_fault(role)
        {
            return;
        }
        // The kernel has cleared the task's `rip`, so it comes from the message.
        let Fault { rip, rsp, rbp, .. } = fault;
        process.log_backtrace(Some(Position { rip, rsp, rbp }));
        let running = self
            .processes
            .living
            .iter()
            .map(|process| &process.executable);
        let programs = running
            .chain(&self.programs)
            .map(|executable| executable.program);
        let what = fault::explain(&fault, &process.executable, programs);
        self.crashed(process, fault::signal(&fault), what);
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
    /// Logs the calls that led it to `position`, or else to where it is.
    pub fn log_backtrace(&self, position: Option<Position>) {
        let Some(Position { rip, rsp, rbp }) = position.or(self.task.position().ok()) else {
            return;
        };
        let read = |address| memory::peek(self.task, address);
        let is_code = |address| !self.executable.code_at(address).is_empty();
        // A call to a wild address has made no frame, and left its return address on top.
        let wild_call = (!is_code(rip)).then(|| read(rsp)?.checked_sub(1));
        let calls = backtrace::calls(rbp, self.executable.program.stack_bottom()..STACK_TOP, read);
        let calls = wild_call.flatten().into_iter().chain(calls);
        let calls = calls.take(Backtrace::DEPTH).filter(|&call| is_code(call));
        log::info!(
            "{}",
            Backtrace::new(self.executable.name(), [rip].into_iter().chain(calls))
        );
    }
}
