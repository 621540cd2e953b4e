//! Random system calls. What to ask of a server is chosen in `requests.rs`.

use alloc::format;
use core::time::Duration;

use pome_abi::{Error, Message, Notifications, Role, Slot, Syscall, TaskId};
use pome_rt::sys;

use crate::tally::Row;
use crate::{Fuzzer, expect};

#[rustfmt::skip]
const OF_A_CLIENT: &[Syscall] = {
    use Syscall::*;
    &[Signal, Signal, Wait, Wait, Now, Alarm, Alarm, Map, Map, Unmap, Unmap]
};
#[rustfmt::skip]
const OF_A_SERVER: &[Syscall] = {
    use Syscall::*;
    &[Receive, Receive, ReplyReceive, ReplyReceive, Wake, Wake, Signal, Wait, Map, Unmap]
};

impl Fuzzer {
    /// Makes a system call and counts it. Returns the sender and the message.
    pub(crate) fn trap(
        &mut self,
        number: u64,
        first: u64,
        message: Message,
    ) -> Result<(TaskId, Message), Error> {
        // SAFETY: no address that is passed to `Unmap` is in use.
        let (status, sender, message) = unsafe { sys::raw(number, first, message) };
        expect(status == 0 || Error::from_number(status).is_some(), || {
            format!("system call {number} gave the status {status}")
        });
        let known = Syscall::from_number(number).map(|_| number);
        self.tally.record(Row::Kernel, known, status == 0);
        sys::check(status).map(|()| (TaskId(sender), message))
    }

    pub(crate) fn system_call(&mut self) {
        let number = match self.dice.below(16) {
            0 => self.dice.mostly_below(Syscall::ALL.len() as u64),
            _ if self.is_server => self.dice.pick(OF_A_SERVER) as u64,
            _ => self.dice.pick(OF_A_CLIENT) as u64,
        };
        match Syscall::from_number(number) {
            Some(call @ (Syscall::Map | Syscall::Unmap)) => self.map_or_unmap(call),
            Some(call @ (Syscall::Receive | Syscall::ReplyReceive)) => self.serve(call),
            Some(Syscall::Call) if self.dice.one_in(2) => {
                let result = self.trap(number, Role::Clock.slot().0, Message::default());
                expect(result.is_ok(), || format!("Call gave {result:?}"));
            }
            Some(Syscall::Call) => {
                let slot = self.dice.wild().max(Slot::SERVE.0);
                self.be_refused(number, slot, Error::NoCapability);
            }
            Some(Syscall::Signal) => {
                let slot = self.dice.mostly_below(Role::ALL.len() as u64);
                let bits = self.dice.mostly_below(1 << 16);
                _ = self.trap(number, slot, Message::new(bits, &()));
            }
            Some(Syscall::Wake) => {
                let slot = self.dice.mostly(Slot::SERVE.0);
                let client = self.dice.mostly(self.last_caller.0);
                let client_slot = self.dice.mostly(Role::Mirror.slot().0);
                _ = self.trap(number, slot, Message::new(client, &client_slot));
            }
            Some(Syscall::Wait) => self.wait(),
            Some(Syscall::Now) => {
                let before = sys::now().as_nanos() as u64;
                let now = self.trap(number, 0, Message::default());
                expect(now.is_ok_and(|(_, now)| now.label >= before), || {
                    format!("the time went from {before} to {now:?}")
                });
            }
            Some(Syscall::Alarm) => {
                let soon = sys::now().as_nanos() as u64 + self.dice.below(1_000_000);
                let deadline = self.dice.mostly(soon);
                _ = self.trap(number, deadline, Message::default());
            }
            Some(_) => {
                let slot = self.dice.mostly(Slot::SUPERVISE.0);
                self.be_refused(number, slot, Error::NoCapability);
            }
            None => self.be_refused(number, 0, Error::UnknownSyscall),
        }
    }

    fn be_refused(&mut self, number: u64, first: u64, predicted: Error) {
        let label = self.dice.mostly(TaskId::SUPERVISOR.0);
        let words = self.dice.words();
        let result = self.trap(number, first, Message { label, words });
        expect(result == Err(predicted), || {
            format!("system call {number} ({first:#x}) gave {result:?}, not {predicted:?}")
        });
    }

    /// Sees to it that the next wait ends.
    fn set_short_alarm(&mut self) {
        let delay = Duration::from_micros(self.dice.below(1000));
        sys::set_alarm(Some(sys::now() + delay));
    }

    fn wait(&mut self) {
        let (mut wanted, blocks) = (self.dice.any(), self.dice.one_in(16));
        if blocks {
            wanted |= Notifications::ALARM.0;
            self.set_short_alarm();
        }
        let message = Message::new(blocks.into(), &());
        let result = self.trap(Syscall::Wait as u64, wanted, message);
        let is_right = |found: u64| found & !wanted == 0 && (found != 0 || !blocks);
        expect(result.is_ok_and(|(_, found)| is_right(found.label)), || {
            format!("Wait for {wanted:#x} gave {result:?}")
        });
    }

    fn serve(&mut self, call: Syscall) {
        let slot = self.dice.mostly(Slot::SERVE.0);
        if !self.is_server || slot != Slot::SERVE.0 {
            return self.be_refused(call as u64, slot, Error::NoCapability);
        }
        // Mostly the call that is due.
        let call = match self.owed_reply {
            _ if self.dice.one_in(4) => call,
            Some(_) => Syscall::ReplyReceive,
            None => Syscall::Receive,
        };
        self.set_short_alarm();
        let result = self.trap(call as u64, slot, self.owed_reply.unwrap_or_default());
        let is_right = match (call, result) {
            (Syscall::Receive, Err(error)) => {
                error == Error::ReplyOwed && self.owed_reply.is_some()
            }
            (_, Err(error)) => error == Error::NoCaller,
            (_, Ok(_)) => call == Syscall::Receive || self.owed_reply.is_some(),
        };
        expect(is_right, || format!("{call:?} gave {result:?}"));
        match result {
            Err(Error::ReplyOwed) => {}
            Ok((TaskId::NONE, _)) | Err(_) => self.owed_reply = None,
            Ok((caller, request)) => {
                self.last_caller = caller;
                self.owed_reply = Some(Message::new(0, &request.words));
            }
        }
    }
}
