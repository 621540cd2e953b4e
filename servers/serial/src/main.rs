//! COM1: the serial shell's terminal, and where the log goes.
//!
//! The line is slow, and a server must not wait. So `write` only copies into a ring buffer,
//! `output.rs`, which is sent as fast as the UART takes it. Bytes that arrive wait in another,
//! `input.rs`. Both are saved state, so a restart loses nothing. `logs.rs` collects the lines that
//! tasks have logged, and they go out between the lines that programs print.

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
        let mut hold_log_until = sys::now();
        if state.output.is_mid_print() {
            hold_log_until += PATIENCE_WITH_WRITER;
        }
        Self {
            uart,
            header,
            state,
            logs,
            hold_log_until,
        }
    }

    /// Takes what has arrived, and wakes the reader if there was anything.
    fn receive(&mut self) {
        if self.state.input.receive(&mut self.uart) {
            _ = sys::wake(self.header.focus(), Role::Serial.slot());
        }
    }

    /// Does a little of everything, and sets the alarm if more is left. Each pass is short, so that
    /// calls are not kept waiting.
    fn work(&mut self) {
        self.receive();
        let now = sys::now();
        if now >= self.hold_log_until {
            self.logs.collect(&self.state.output, now);
        }
        let all_sent = self.state.output.transmit(&mut self.uart);
        let has_more = !all_sent
            || self.logs.has_backlog()
            || (self.state.input.has_room() && self.uart.has_byte());
        if has_more {
            let can_go_on = !all_sent && self.uart.can_send();
            sys::set_alarm(Some(if can_go_on { now } else { now + RETRY }));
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
        // This is the driver's start. The last one may have died before it woke the reader.
        if news == Notifications::ALL {
            _ = sys::wake(self.header.focus(), Role::Serial.slot());
        }
        self.work();
    }
}
