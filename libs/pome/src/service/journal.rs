//! Makes a request count exactly once even when its server calls other servers.
//!
//! Say that A serves a request by calling B, and dies before it commits. Its successor starts that
//! request again from the top, but B has done its part already. So A keeps a *journal* of the calls
//! that it has made for the request in hand, and of their replies. The successor makes the same
//! calls, and is given those replies from the journal, without calling B.
//!
//! The last call in the journal may have no reply yet. That one is sent again under the same
//! number, and B answers from its own record if it has seen the number before.
//!
//! If A's own client has died too, nobody asks again, and B's part would stand alone. So a
//! successor does not wait to be asked: as it starts, it finishes any request that has a journal.

use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use pome_abi::Message;
use pome_rt::memory::publish;
use zerocopy::FromBytes;

use super::connection::{Connection, JOURNALED, SEQUENCE_STEP};
use super::server::{failure, wake_clients};
use super::transaction::{RequestId, records};
use crate::Error;

/// How many calls a server can make for one request.
const CAPACITY: usize = 1024;

/// Whether this task has begun to serve. From then on, all its code runs for some request.
static IS_OPEN: AtomicBool = AtomicBool::new(false);
/// How many calls this task has made for the request in hand. A successor starts again from zero.
static POSITION: AtomicUsize = AtomicUsize::new(0);

#[derive(FromBytes)]
#[repr(C)]
pub struct Journal {
    /// What the entries were made for.
    request: Cell<RequestId>,
    length: Cell<usize>,
    /// Not zero if a successor is to finish the request unasked. It is cleared after a crash, since
    /// the request may be the cause.
    is_to_finish: Cell<u8>,
    /// The number of the latest call of any server of this role.
    sequence: Cell<u64>,
    entries: [Entry; CAPACITY],
}

#[derive(FromBytes)]
#[repr(C)]
struct Entry {
    sequence: Cell<u64>,
    /// The slot and the operation.
    target: Cell<[u16; 2]>,
    is_answered: Cell<u32>,
    reply: Cell<Message>,
}

impl Journal {
    /// Called when a request has been committed.
    #[inline(always)]
    pub fn clear(&self) {
        publish(&self.length, 0);
        POSITION.store(0, Relaxed);
    }

    /// Whether `request` has called other services, and is to be finished even if nobody asks.
    pub fn must_finish(&self, request: RequestId) -> bool {
        self.length.get() > 0 && self.request.get() == request && self.is_to_finish.get() != 0
    }

    /// The request will be run again only if the kernel retries it.
    pub fn leave_to_retry(&self) {
        publish(&self.is_to_finish, 0);
    }

    fn fresh_sequence(&self) -> u64 {
        let sequence = self.sequence.get().wrapping_add(SEQUENCE_STEP);
        publish(&self.sequence, sequence);
        sequence
    }

    /// The entry for call number `position` of `request`: the one that a predecessor made, or else
    /// a new one.
    fn entry(&self, request: RequestId, position: usize, target: [u16; 2]) -> Option<&Entry> {
        if self.request.get() != request {
            publish(&self.length, 0);
            publish(&self.request, request);
        }
        publish(&self.is_to_finish, 1);
        let entry = self.entries.get(position)?;
        // If this run has taken another course than the last, the rest of the journal is no use.
        if position >= self.length.get() || entry.target.get() != target {
            publish(&self.length, position);
            entry.sequence.set(self.fresh_sequence());
            entry.target.set(target);
            entry.is_answered.set(0);
            publish(&self.length, position + 1);
        }
        Some(entry)
    }
}

pub fn open() {
    IS_OPEN.store(true, Relaxed);
}

#[inline(always)]
pub fn is_open() -> bool {
    IS_OPEN.load(Relaxed)
}

/// Makes a call for the request in hand, unless a predecessor has.
#[inline(never)]
pub fn call(connection: Connection, request: Message) -> Message {
    let (journal, in_hand) = (&records().journal, records().latest.request.get());
    let target = [connection.slot.0 as u16, request.operation()];
    let (position, last_sequence) = (POSITION.fetch_add(1, Relaxed), journal.sequence.get());
    let Some(entry) = journal.entry(in_hand, position, target) else {
        return failure(Error::TooManyCalls);
    };
    // The entry is inherited if a predecessor made it. If the answer to that one is "not yet", its
    // wake may have gone to the dead task. So the first time, ask again without waiting.
    let mut is_inherited = journal.sequence.get() == last_sequence;
    while entry.is_answered.get() == 0 {
        let reply = connection.send(request, entry.sequence.get() | JOURNALED);
        if connection.must_ask_again(&reply) {
            publish(&entry.sequence, journal.fresh_sequence());
            if !is_inherited {
                connection.wait();
                wake_clients();
            }
            is_inherited = false;
        } else {
            entry.reply.set(reply);
            publish(&entry.is_answered, 1);
        }
    }
    entry.reply.get()
}
