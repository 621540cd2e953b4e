//! Calling a service, and being one.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ffi::c_void;

use pome::Error;
use pome::service::ClientId;
use pome::service::raw::{self, Connection, Handler};
use pome_abi::protocol::FAILED;
use pome_abi::{Message, Slot};
use pome_rt::sys;
use spin::mutex::SpinMutex;

use super::{Code, attempt, record};
use crate::files::console;
use crate::pointers::Text;

const MAX_LABEL: u64 = u16::MAX as u64;

export!(pome_connect, pome_call, pome_try_call, pome_buffer);

/// A `pome_service *` points at one of these, which last for good.
static CONNECTIONS: SpinMutex<Vec<&'static Connection>> = SpinMutex::new(Vec::new());

extern "C" fn pome_connect(role: Text) -> Option<&'static Connection> {
    attempt(|| {
        let name = (!role.is_null()).then(|| str::from_utf8(role.bytes()).ok());
        let connection = Connection::open(name.flatten().ok_or(Error::NoServer)?)?;
        let mut known = CONNECTIONS.lock();
        let index = known.iter().position(|known| known.slot == connection.slot);
        let index = index.unwrap_or_else(|| {
            known.push(Box::leak(Box::new(connection)));
            known.len() - 1
        });
        Ok(known[index])
    })
}

#[inline(always)]
fn call(
    service: Option<&Connection>,
    message: Option<&Cell<Message>>,
    waits: bool,
) -> Result<(), Error> {
    let (Some(service), Some(message)) = (service, message) else {
        return Err(Error::OutOfRange);
    };
    if message.get().label > MAX_LABEL {
        return Err(Error::OutOfRange);
    }
    // C has no way to change the other flag, so both are known here, which keeps the call short.
    let service = Connection::to(service.slot).waiting(waits);
    // A built-in role takes the label as it is.
    let reply = match service.slot.0 < Slot::SERVICES.start {
        true => sys::call(service.slot, message.get())?,
        false => service.call(|| message.get().word_by_word()),
    };
    if reply.label > MAX_LABEL {
        let error = reply.label.checked_sub(FAILED).and_then(Error::from_number);
        return Err(error.unwrap_or(Error::BadReply));
    }
    message.set(reply.word_by_word());
    Ok(())
}

extern "C" fn pome_call(service: Option<&Connection>, message: Option<&Cell<Message>>) -> bool {
    record(call(service, message, true).map_err(Code::from)).is_some()
}

extern "C" fn pome_try_call(service: Option<&Connection>, message: Option<&Cell<Message>>) -> bool {
    record(call(service, message, false).map_err(Code::from)).is_some()
}

extern "C" fn pome_buffer(service: Option<&Connection>) -> *mut c_void {
    service.map_or(core::ptr::null_mut(), |service| {
        service.buffer().as_ptr().cast()
    })
}

/// A `pome_server`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Callbacks {
    called: Option<Called>,
    client_ended: Option<extern "C" fn(ClientId)>,
    interrupted: Option<extern "C" fn()>,
}

type Called = extern "C" fn(ClientId, &mut Message) -> bool;

struct Server {
    callbacks: Callbacks,
    /// That of `callbacks`, or one that refuses, so that no request need look for null.
    called: Called,
}

extern "C" fn refuse(_: ClientId, _: &mut Message) -> bool {
    false
}

impl Handler for Server {
    #[inline(always)]
    fn called(&mut self, client: ClientId, mut message: Message) -> Message {
        message.label = message.operation().into();
        match (self.called)(client, &mut message) {
            false if self.callbacks.called.is_none() => raw::failure(Error::UnknownOperation),
            false => raw::failure(Error::NotYet),
            true if message.label > MAX_LABEL => raw::failure(Error::BadReply),
            true => message,
        }
    }

    fn client_ended(&mut self, client: ClientId) {
        self.callbacks
            .client_ended
            .inspect(|client_ended| client_ended(client));
    }

    fn interrupted(&mut self) {
        self.callbacks
            .interrupted
            .inspect(|interrupted| interrupted());
    }
}

export!(pome_serve, pome_state, pome_client_buffer, pome_wake);

extern "C" fn pome_serve(server: Option<&Callbacks>) -> ! {
    console::flush();
    let callbacks = server.copied().unwrap_or_default();
    let called = callbacks.called.unwrap_or(refuse);
    raw::serve(Server { callbacks, called }, None, 0)
}

extern "C" fn pome_state() -> *mut c_void {
    raw::state().cast()
}

extern "C" fn pome_client_buffer(client: ClientId) -> *mut c_void {
    client.buffer().as_ptr().cast()
}

extern "C" fn pome_wake(client: ClientId) {
    client.wake();
}
