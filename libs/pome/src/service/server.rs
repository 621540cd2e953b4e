//! The server's side of a service.
//!
//! `Runtime` stands between the main loop and the server's own code, which is a [`Handler`]. It
//! turns each call, interrupt and client's end into a request, and runs that as a transaction. If
//! the request is a retry of one that was committed, it sends the saved reply instead.
//!
//! A handler can keep its state in two ways. With [`serve_state`] the state is the server itself,
//! and all of it is backed up after each request. With [`serve_with`] the server holds a [`Saved`],
//! and only the parts that it has changed are.

use core::fmt::Display;
use core::marker::PhantomData;
use core::time::Duration;

use pome_abi::layout::{PAGE_SIZE, ROLE_PAGES, ROLE_STATE};
use pome_abi::protocol::FAILED;
use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::role_pages::{ClientEntry, Directory, MAX_CLIENTS};
use pome_protocols::{Service, keyboard, system};
use pome_rt::{Ending, TaskPage, memory, sys};
use spin::Once;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::connection::JOURNALED;
use super::transaction::{Request, RequestId, Store, records};
use super::{Buffer, Saved, journal, saved};
use crate::Error;

/// A client's end and an interrupt are transactions too. No stub makes labels like these.
const CLIENT_ENDED: u64 = FAILED;
const INTERRUPTED: u64 = FAILED | 1;

/// One client of this server. It can be kept in saved state, and is never given to another client.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(transparent)]
pub struct ClientId(u64);

impl ClientId {
    /// No client. It is all zeros, as saved state is at boot.
    pub const NONE: Self = Self(0);

    pub(super) fn index(self) -> u8 {
        self.0 as u8 % MAX_CLIENTS as u8
    }

    #[inline]
    fn entry(self) -> Option<&'static ClientEntry> {
        let entry = &own_directory()?.clients[usize::from(self.index())];
        (self != Self::NONE && entry.id.get() == self.0).then_some(entry)
    }

    /// Has a client that was told "not yet" ask again. It does no harm to any other.
    pub fn wake(self) {
        if let Some(entry) = self.entry() {
            wake(entry);
        }
    }

    /// What it shares with this service. The buffer goes when `client_ended` has returned, and
    /// from then on this gives one of no size.
    #[inline]
    pub fn buffer(self) -> Buffer {
        self.entry().map_or(Buffer::NONE, |_| Buffer {
            address: directory().buffer_address(self.index().into()),
            size: directory().buffer_size.get() as usize,
        })
    }
}

fn wake(client: &ClientEntry) {
    // It may have ended, which is no matter.
    _ = sys::wake(client.task.get(), client.slot());
}

/// Only for a task that serves a role.
#[inline(always)]
fn directory() -> &'static Directory {
    // SAFETY: `init` maps it there for the server's life, and it is only ever shared.
    unsafe { memory::shared(ROLE_PAGES) }
}

#[inline(always)]
pub(super) fn backup_address() -> u64 {
    directory().backup_address()
}

/// The directory of this task's role, if that is a service.
#[inline]
fn own_directory() -> Option<&'static Directory> {
    let is_service = TaskPage::own_role().is_some_and(|role| Role::at(role).is_none());
    is_service.then(directory)
}

/// The reply that fails a request with one of Pome's own errors.
#[inline(always)]
pub fn failure(error: Error) -> Message {
    Message::new(FAILED | error as u64, &())
}

/// A server's own code. Each call of a method is one transaction.
pub trait Handler {
    fn called(&mut self, client: ClientId, request: Message) -> Message;
    fn client_ended(&mut self, client: ClientId);
    fn interrupted(&mut self);
    /// Follows each transaction, and the server's start.
    #[inline(always)]
    fn committed(&mut self) {}
}

fn give_up(reason: impl Display) -> ! {
    pome_rt::exit(Ending::Failed, reason)
}

/// All of the saved state, as of the last commit.
fn recovered() -> Option<Store> {
    static STORE: Once<Store> = Once::new();
    let directory = own_directory()?;
    Some(*STORE.call_once(|| {
        let store = Store {
            backup: directory.backup_address(),
            size: directory.state_size.get() as usize,
        };
        store.recover();
        store
    }))
}

/// The saved state, or null if there is none.
pub fn state() -> *mut u8 {
    let has_state = recovered().is_some_and(|store| store.size > 0);
    if has_state {
        ROLE_STATE as *mut u8
    } else {
        core::ptr::null_mut()
    }
}

fn require_store() -> Store {
    recovered().unwrap_or_else(|| match TaskPage::own_role().and_then(Role::at) {
        Some(role) => give_up(format_args!(
            "a {role} driver is not a service; start it with `new driver --role {role}`"
        )),
        None => give_up("this program serves no role; add `serves` to its pome.toml"),
    })
}

/// Serves this task's role for ever. Each transaction covers the first `size` bytes of the state,
/// or else all of it.
#[inline(always)]
pub fn serve(handler: impl Handler, size: Option<usize>, version: u64) -> ! {
    let whole = require_store();
    if directory().has_crashed.get() != 0 {
        records().journal.leave_to_retry();
    }
    // Until this, `init` may go back to the last driver, which must find its state as it left it.
    _ = system::CLIENT.driver_ready();
    whole.commit_start(version);
    journal::open();
    let size = size.unwrap_or(whole.size);
    let store = Store { size, ..whole };
    let mut runtime = Runtime { handler, store };
    runtime.handler.committed();
    if let Some(request) = Store::unfinished() {
        runtime.resume(request);
    }
    pome_protocols::serve(&mut runtime)
}

/// As [`Handler`], for a server whose saved state has a type. `protocol!` writes it.
pub trait Dispatch {
    type State;

    fn called(state: &mut Self::State, client: ClientId, request: Message) -> Message;
    fn client_ended(state: &mut Self::State, client: ClientId);
    fn interrupted(state: &mut Self::State);
}

/// Serves `role`, with a `State` at the start of the saved state.
#[inline(always)]
pub fn serve_state<D: Dispatch<State: FromBytes + IntoBytes>>(role: &str, version: u64) -> ! {
    check_state::<D::State>(role);
    serve(
        Typed::<D>(PhantomData),
        Some(size_of::<D::State>()),
        version,
    )
}

/// Serves `role` with the server that `start` makes, which is given a `State` to keep.
#[inline(always)]
pub fn serve_with<D: Dispatch, State: FromBytes + IntoBytes>(
    role: &str,
    version: u64,
    start: impl FnOnce(Saved<State>) -> Result<D::State, &'static str>,
) -> ! {
    check_state::<State>(role);
    let server = start(Saved(PhantomData)).unwrap_or_else(|reason| give_up(reason));
    // The size is zero because `Saved` backs up its own changes.
    serve(Owned::<D>(server), Some(0), version)
}

fn check_state<State>(role: &str) {
    const { assert!(align_of::<State>() as u64 <= PAGE_SIZE) };
    let (room, size) = (require_store().size, size_of::<State>());
    let served = directory().name.get();
    if served.as_str() != role {
        give_up(format_args!(
            "its pome.toml serves {served}, but its protocol is for {role}"
        ));
    }
    if size > room {
        let kib = size.div_ceil(1024);
        give_up(format_args!(
            "its state has {size} bytes; give [role.{role}] state_kib = {kib}"
        ));
    }
}

/// A server that holds its own [`Saved`].
struct Owned<D: Dispatch>(D::State);

impl<D: Dispatch> Handler for Owned<D> {
    #[inline(always)]
    fn called(&mut self, client: ClientId, request: Message) -> Message {
        D::called(&mut self.0, client, request)
    }

    fn client_ended(&mut self, client: ClientId) {
        D::client_ended(&mut self.0, client);
    }

    fn interrupted(&mut self) {
        D::interrupted(&mut self.0);
    }

    #[inline(always)]
    fn committed(&mut self) {
        saved::back_up();
    }
}

/// Lends the saved state to `D` for the length of each transaction.
struct Typed<D>(PhantomData<D>);

impl<D: Dispatch> Typed<D> {
    #[inline(always)]
    fn state(&mut self) -> &mut D::State {
        // SAFETY: `serve_state` has checked that it fits and that any bytes are valid for it. The
        // reference borrows `self`, of which there is one.
        unsafe { &mut *(ROLE_STATE as *mut D::State) }
    }
}

impl<D: Dispatch> Handler for Typed<D> {
    #[inline(always)]
    fn called(&mut self, client: ClientId, request: Message) -> Message {
        D::called(self.state(), client, request)
    }

    fn client_ended(&mut self, client: ClientId) {
        D::client_ended(self.state(), client);
    }

    fn interrupted(&mut self) {
        D::interrupted(self.state());
    }
}

struct Runtime<H> {
    handler: H,
    store: Store,
}

impl<H: Handler> Runtime<H> {
    #[inline(always)]
    fn run(&mut self, request: Request, work: impl FnOnce(&mut H) -> Message) -> Message {
        let reply = self.store.run(request, || work(&mut self.handler));
        self.handler.committed();
        reply
    }

    #[inline(always)]
    fn answer(&mut self, request: Request) -> Message {
        let Request {
            client, message, ..
        } = request;
        match Store::reply_to(&request) {
            Some(reply) => reply,
            None => self.run(request, |handler| handler.called(client, message)),
        }
    }

    /// For a request that may be asked again long after.
    #[inline(never)]
    fn answer_and_keep(&mut self, client: ClientId, message: Message) -> Message {
        self.answer(request(client.0, client, message, true))
    }

    /// Tells the handler, once, that a client has ended, and has `init` free its entry.
    fn end(&mut self, client: ClientId) {
        let end = request(client.0, client, Message::new(CLIENT_ENDED, &()), true);
        if Store::reply_to(&end).is_none() {
            self.run(end, |handler| {
                handler.client_ended(client);
                Message::default()
            });
        }
        _ = system::CLIENT.release_client(client.index());
    }

    fn interrupt(&mut self) {
        let interrupt = request(0, ClientId::NONE, Message::new(INTERRUPTED, &()), false);
        self.run(interrupt, |handler| {
            handler.interrupted();
            Message::default()
        });
    }

    /// Finishes the request that the last server died in.
    #[cold]
    fn resume(&mut self, request: Request) {
        match request.id.label {
            INTERRUPTED => self.interrupt(),
            _ if request.client.entry().is_none() => {}
            CLIENT_ENDED => self.end(request.client),
            _ => _ = self.answer(request),
        }
    }
}

#[inline(always)]
fn request(sender: u64, client: ClientId, message: Message, is_kept: bool) -> Request {
    let label = message.label;
    Request {
        id: RequestId { sender, label },
        client,
        message,
        is_kept,
    }
}

impl<H: Handler> Service for Runtime<H> {
    #[inline(always)]
    fn called(&mut self, caller: TaskId, message: Message) -> Message {
        // Only `connect` gives a task the right to call, so it has an entry.
        let index = directory().index_of[usize::from(caller.index())].get();
        let entry = &directory().clients[usize::from(index) % MAX_CLIENTS];
        let client = ClientId(entry.id.get());
        if message.label & JOURNALED != 0 {
            core::hint::cold_path();
            let reply = self.answer_and_keep(client, message.word_by_word());
            return reply.word_by_word();
        }
        self.answer(request(caller.0, client, message, false))
    }

    #[inline(never)]
    fn notified(&mut self, news: Notifications) {
        if news.intersects(Notifications::ANY_IRQ | Notifications::ALARM | keyboard::NEWS) {
            self.interrupt();
        }
        if news.signals() != 0 {
            let clients = directory().clients.iter();
            for client in clients.filter(|client| client.has_ended.get() != 0) {
                self.end(ClientId(client.id.get()));
            }
        }
        if news.intersects(Notifications::ANY_SERVICE) {
            wake_clients();
        }
    }
}

/// A service has woken this one, so clients to whom its "not yet" was passed on may ask again.
pub fn wake_clients() {
    let clients = directory().clients.iter();
    clients
        .filter(|client| client.is_connected())
        .for_each(wake);
}

/// Has this server's `interrupted` called after `delay`, in place of any earlier alarm. A
/// successor does not inherit it.
pub fn set_alarm(delay: Duration) {
    sys::set_alarm(sys::now().checked_add(delay));
}

/// Tells the watchdog that a long request is getting somewhere, which starts its time anew.
pub fn still_working() {
    _ = system::CLIENT.still_working();
}
