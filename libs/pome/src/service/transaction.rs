//! Makes each request a *transaction*: it counts exactly once or not at all, wherever its server is
//! killed.
//!
//! A service's saved state has two copies, the *live* one and the *backup*, which are equal between
//! requests. A request takes three steps:
//!
//! 1. The server's code changes the live copy, and its reply is saved.
//! 2. One store to `status` *commits* the request. A kill comes either before that store or after
//!    it.
//! 3. The live copy is written over the backup.
//!
//! A server that is restarted looks at `status`. If the request was not committed, it copies the
//! backup over the live state, and the kernel's retry runs the request afresh. If it was, the new
//! server does step 3 again, and answers the retry with the saved reply.

use core::cell::Cell;

use pome_abi::Message;
use pome_abi::layout::{ROLE_RECORDS, ROLE_STATE};
use pome_protocols::role_pages::MAX_CLIENTS;
use pome_rt::memory::{self, publish};
use zerocopy::FromBytes;

use super::ClientId;
use super::journal::Journal;

/// In `status`: the latest request is done, and its reply is saved.
const ANSWERED: u8 = 1 << 0;
/// In `status`: the live state is whole, and the backup may be behind it.
const LIVE_IS_VALID: u8 = 1 << 1;

const NOT_KEPT: u8 = u8::MAX;

/// Tells one request from every other.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes)]
#[repr(C)]
pub struct RequestId {
    pub sender: u64,
    pub label: u64,
}

/// What one transaction is for: a call, a client's end or an interrupt.
#[derive(Clone, Copy)]
pub struct Request {
    pub id: RequestId,
    pub client: ClientId,
    pub message: Message,
    /// Whether its record is kept until that client's next request, and not only until anybody's.
    pub is_kept: bool,
}

/// A request that has been carried out, and its reply.
#[derive(FromBytes)]
#[repr(C)]
pub struct Record {
    pub request: Cell<RequestId>,
    reply: Cell<Message>,
}

/// What the library saves beside the server's own state, to recover by.
#[derive(FromBytes)]
#[repr(C)]
pub struct Records {
    status: Cell<u8>,
    /// Where in `kept` the latest request's record belongs, or [`NOT_KEPT`].
    keep_at: Cell<u8>,
    /// The latest request's client and message, from which a new server can run it again.
    client: Cell<ClientId>,
    message: Cell<Message>,
    /// The version of the state's layout.
    version: Cell<u64>,
    /// The kernel's retry is the first call that a successor gets, so one record is enough for it.
    pub latest: Record,
    /// A client that is a server may repeat a call much later, so each has a record of its own.
    kept: [Record; MAX_CLIENTS],
    pub journal: Journal,
}

const _: () = assert!(size_of::<Records>() as u64 <= ROLE_STATE - ROLE_RECORDS);

/// Only for a task that serves a service.
#[inline(always)]
pub fn records() -> &'static Records {
    // SAFETY: `init` maps the pages there for the server's life, and they are only ever shared.
    unsafe { memory::shared(ROLE_RECORDS) }
}

/// The first `size` bytes of the saved state, and their backup.
#[derive(Clone, Copy)]
pub struct Store {
    pub backup: u64,
    pub size: usize,
}

impl Store {
    #[inline(always)]
    fn copy(self, from: u64, to: u64) {
        // SAFETY: both copies are whole pages, and the server's code holds no reference to either.
        unsafe { memory::copy_words(from as _, to as _, self.size.div_ceil(8)) };
    }

    /// Finishes or undoes whatever the last server left half done.
    pub fn recover(self) {
        let records = records();
        let status = records.status.get();
        if status & LIVE_IS_VALID == 0 {
            // It died before the commit, so undo.
            self.copy(self.backup, ROLE_STATE);
        } else if status & ANSWERED == 0 {
            // It died after a commit that answers no request: at its start, or an early one.
            self.copy(ROLE_STATE, self.backup);
        } else {
            // It died after the commit, so redo what follows that.
            self.finish(records.keep_at.get());
        }
        publish(&records.status, status & !LIVE_IS_VALID);
    }

    /// Commits what the server has changed before its first request. State of another `version`
    /// is discarded.
    pub fn commit_start(self, version: u64) {
        let records = records();
        if records.version.get() != version {
            // SAFETY: as in `copy`.
            unsafe { (ROLE_STATE as *mut u8).write_bytes(0, self.size) };
        }
        publish(&records.status, records.status.get() | LIVE_IS_VALID);
        publish(&records.version, version);
        self.copy(ROLE_STATE, self.backup);
    }

    /// Commits in the middle of a request, which stays unanswered. `back_up` is the copy.
    #[inline]
    pub fn commit_early(back_up: impl FnOnce()) {
        publish(&records().status, LIVE_IS_VALID);
        back_up();
        publish(&records().status, 0);
    }

    /// The saved reply to `request`, if it has been carried out.
    #[inline(always)]
    pub fn reply_to(request: &Request) -> Option<Message> {
        let records = records();
        let record = match request.is_kept {
            true => &records.kept[usize::from(request.client.index())],
            false => &records.latest,
        };
        let is_done = record.request.get() == request.id
            && (request.is_kept || records.status.get() & ANSWERED != 0);
        is_done.then(|| record.reply.get().word_by_word())
    }

    /// Runs `work` as one transaction.
    #[inline(always)]
    pub fn run(self, request: Request, work: impl FnOnce() -> Message) -> Message {
        let records = records();
        let keep_at = if request.is_kept {
            request.client.index()
        } else {
            NOT_KEPT
        };
        publish(&records.status, 0);
        publish(&records.latest.request, request.id);
        records.message.set(request.message.word_by_word());
        records.client.set(request.client);
        records.keep_at.set(keep_at);
        let reply = work();
        records.latest.reply.set(reply.word_by_word());
        publish(&records.status, ANSWERED | LIVE_IS_VALID);
        self.finish(keep_at);
        reply
    }

    /// What follows a commit. It can be done any number of times.
    #[inline(always)]
    fn finish(self, keep_at: u8) {
        let records = records();
        self.copy(ROLE_STATE, self.backup);
        if let Some(kept) = records.kept.get(usize::from(keep_at)) {
            kept.request.set(records.latest.request.get());
            kept.reply.set(records.latest.reply.get());
        }
        records.journal.clear();
    }

    /// The request that the last server died in, if it had called other services for it. Those have
    /// done their part, so this server must finish it.
    pub fn unfinished() -> Option<Request> {
        let records = records();
        let id = records.latest.request.get();
        let is_open = records.status.get() & ANSWERED == 0 && records.journal.must_finish(id);
        is_open.then(|| Request {
            id,
            client: records.client.get(),
            message: records.message.get(),
            is_kept: records.keep_at.get() != NOT_KEPT,
        })
    }
}
