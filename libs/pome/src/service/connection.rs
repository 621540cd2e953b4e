//! The client's side of a service.
//!
//! The low 16 bits of a request's label are its operation. The stub numbers the request in the high
//! bits, which is how a server tells a retry from a new request that happens to look the same.
//!
//! A server has one thread, so it cannot block in a request that must wait, such as a read of an
//! empty pipe. It answers "not yet" instead. The stub then sleeps until the server wakes it, and
//! asks again.

use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use pome_abi::protocol::FAILED;
use pome_abi::{Message, Notifications, Slot};
use pome_protocols::role_pages::client_buffer_address;
use pome_protocols::system;
use pome_rt::{TaskPage, sys};
use spin::Once;

use super::server::failure;
use super::{Buffer, journal};
use crate::Error;

/// Set in the label of a request that comes from a server's [`journal`].
pub const JOURNALED: u64 = 1 << 17;
/// What a request's number goes up by.
pub const SEQUENCE_STEP: u64 = 1 << 18;

const NOT_YET: u64 = FAILED | Error::NotYet as u64;

/// Of what this task shares with the service in each slot.
static BUFFER_SIZES: [AtomicU32; Slot::COUNT] = [const { AtomicU32::new(0) }; _];

/// Whether a call sleeps and asks again when the server says "not yet".
const WAITS: u8 = 1 << 0;
/// Whether a server's calls go by way of its [`journal`].
const KEEPS_JOURNAL: u8 = 1 << 1;

/// The right to call one service. It has two fields, so that it is passed in registers.
#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub slot: Slot,
    flags: u8,
}

impl Connection {
    pub fn open(role: &str) -> Result<Self, Error> {
        TaskPage::own().write_text(role);
        let connected = system::CLIENT.connect()?;
        let slot = Slot(connected.slot.into());
        BUFFER_SIZES[slot.0 as usize].store(connected.buffer_size, Relaxed);
        Ok(Self::to(slot))
    }

    #[inline(always)]
    pub fn to(slot: Slot) -> Self {
        let flags = WAITS | KEEPS_JOURNAL;
        Self { slot, flags }
    }

    #[inline(always)]
    pub fn waiting(mut self, waits: bool) -> Self {
        self.flags = self.flags & !WAITS | if waits { WAITS } else { 0 };
        self
    }

    pub fn repeatable(mut self) -> Self {
        self.flags &= !KEEPS_JOURNAL;
        self
    }

    pub fn buffer(self) -> Buffer {
        match BUFFER_SIZES[self.slot.0 as usize].load(Relaxed) {
            0 => Buffer::NONE,
            size => Buffer {
                address: client_buffer_address(self.slot),
                size: size as usize,
            },
        }
    }

    /// Returns the reply, which has [`FAILED`] in its label if the server's own code gave none.
    ///
    /// The request is made anew for each try, which is cheaper than keeping a copy.
    #[inline(always)]
    pub fn call(self, request: impl Fn() -> Message) -> Message {
        if journal::is_open() {
            core::hint::cold_path();
            return self.call_as_server(request().word_by_word()).word_by_word();
        }
        self.call_plainly(request)
    }

    #[inline(never)]
    fn call_as_server(self, request: Message) -> Message {
        match self.flags & KEEPS_JOURNAL {
            0 => self.call_plainly(|| request),
            _ => journal::call(self, request),
        }
    }

    #[inline(always)]
    fn call_plainly(self, request: impl Fn() -> Message) -> Message {
        static SEQUENCE: AtomicU64 = AtomicU64::new(0);
        loop {
            let reply = self.send(request(), SEQUENCE.fetch_add(SEQUENCE_STEP, Relaxed));
            if !self.must_ask_again(&reply) {
                return reply;
            }
            self.wait();
        }
    }

    #[inline(always)]
    pub(super) fn send(self, mut request: Message, sequence: u64) -> Message {
        request.label |= sequence;
        sys::call(self.slot, request).unwrap_or_else(|error| failure(error.into()))
    }

    #[inline(always)]
    pub(super) fn must_ask_again(self, reply: &Message) -> bool {
        reply.label == NOT_YET && self.flags & WAITS != 0
    }

    /// Sleeps until the server wakes this task. So does `init`, when the server is replaced.
    #[cold]
    pub(super) fn wait(self) {
        sys::wait(Notifications::wake(self.slot));
    }
}

/// A connection that is made on first use.
pub struct LazyConnection(Once<Connection>);

impl LazyConnection {
    #[expect(
        clippy::new_without_default,
        reason = "it is only ever built as a static"
    )]
    pub const fn new() -> Self {
        Self(Once::new())
    }

    #[inline]
    pub fn get(&self, role: &str) -> Result<Connection, Error> {
        self.0.try_call_once(|| Connection::open(role)).copied()
    }
}
