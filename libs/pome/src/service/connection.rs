//! The client's side of a service.
//!
//! The low 16 bits of a request's label are its operation. The stub numbers the request in the high
//! bits, which is how a server tells a retry from a new request that happens to look the same.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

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

/// The right to call one service.
#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub slot: Slot,
    buffer_size: u32,
    /// Whether a call sleeps and asks again when the server says "not yet".
    pub waits: bool,
}

impl Connection {
    pub fn open(role: &str) -> Result<Self, Error> {
        TaskPage::own().write_letter(role);
        let connected = system::CLIENT.connect()?;
        Ok(Self {
            slot: Slot(connected.slot.into()),
            buffer_size: connected.buffer_size,
            waits: true,
        })
    }

    pub fn buffer(self) -> Buffer {
        match self.buffer_size {
            0 => Buffer::NONE,
            size => Buffer {
                address: client_buffer_address(self.slot),
                size: size as usize,
            },
        }
    }

    /// Returns the reply, which has [`FAILED`] in its label if the server's own code gave none.
    #[inline(always)]
    pub fn call(self, request: Message) -> Message {
        static SEQUENCE: AtomicU64 = AtomicU64::new(0);
        if journal::is_open() {
            return journal::call(self, request);
        }
        loop {
            let reply = self.send(request, SEQUENCE.fetch_add(SEQUENCE_STEP, Relaxed));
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
        reply.label == NOT_YET && self.waits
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
