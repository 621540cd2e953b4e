//! COM1: the serial shell's terminal, and where the log goes.

#![no_std]
#![no_main]

mod input;
mod logs;
mod output;

use core::time::Duration;

use pome_abi::{Message, Notifications, Role, TaskId};
use pome_driver::saved::{self, RoleState};
use pome_protocols::serial::{self, LogExcerpt};
use pome_protocols::terminal::Chunk;
use pome_protocols::{Error, RoleHeader, Sequence, Service};
use pome_rt::sys::{self, KernelTime};
use zerocopy::FromBytes;

use input::Input;
use logs::Collector;
use output::Output;
use uart::Com1 as Uart;

pome_rt::entry!(|reason| pome_driver::run(reason, Server::take_over));

/// How soon to look again when there is work that cannot be done yet.
const RETRY: Duration = Duration::from_millis(1);
/// How long the log waits for a program to finish its line.
const PATIENCE_WITH_WRITER: Duration = Duration::from_millis(50);

#[derive(FromBytes)]
#[repr(C)]
struct State {
    input: Input,
    output: Output,
}

impl RoleState for State {
    const ROLE: Role = Role::Serial;
    const VERSION: u64 = 2;
}

struct Server {
    uart: Uart,
    header: &'static RoleHeader,
    state: &'static State,
    logs: Collector,
    /// Until when the log is held back, so as not to break into a line being printed.
    hold_log_until: KernelTime,
}

impl Server {
    fn take_over(uart: Uart) -> Self {
        let (header, state) = saved::open::<State>();
        let logs = Collector::resume(&state.output);
        let hold_log_until = sys::now() + PATIENCE_WITH_WRITER * state.output.is_mid_print().into();
        Self {
            uart,
            header,
            state,
            logs,
            hold_log_until,
        }
    }

    fn receive(&mut self) {
        if self.state.input.receive(&mut self.uart) {
            _ = sys::wake(self.header.focus(), Role::Serial.slot());
        }
    }

    /// Each pass is short, so that the server is never away from its endpoint for long.
    fn work(&mut self) {
        self.receive();
        let now = sys::now();
        if now >= self.hold_log_until {
            self.logs.collect(&self.state.output, now);
        }
        let all_sent = self.state.output.transmit(&mut self.uart);
        if !all_sent
            || self.logs.has_backlog()
            || self.state.input.has_room() && self.uart.has_byte()
        {
            sys::set_alarm(Some(if all_sent || !self.uart.can_send() {
                now + RETRY
            } else {
                now
            }));
        }
    }
}

impl serial::Server for Server {
    fn write(&mut self, caller: TaskId, sequence: Sequence, text: Chunk) -> Result<(), Error> {
        self.state.output.write(caller, sequence, &text)?;
        // A writer that never finishes cannot renew its hold.
        if !text.has_more() {
            self.hold_log_until = KernelTime::ZERO;
        } else if self.hold_log_until.is_zero() {
            self.hold_log_until = sys::now() + PATIENCE_WITH_WRITER;
        }
        self.work();
        Ok(())
    }

    fn read(&mut self, caller: TaskId, sequence: Sequence) -> Result<Chunk, Error> {
        self.header.require_focus(caller)?;
        let bytes = self.state.input.read(caller, sequence);
        self.receive();
        Ok(bytes)
    }

    fn read_log(&mut self, _: TaskId, position: u32) -> Result<LogExcerpt, Error> {
        Ok(self.state.output.remembered_log(position))
    }
}

impl Service for Server {
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        serial::dispatch(self, caller, request)
    }

    fn notified(&mut self, news: Notifications) {
        self.logs.note(news.signals());
        if news == Notifications::ALL {
            _ = sys::wake(self.header.focus(), Role::Serial.slot());
        }
        self.work();
    }
}
