//! The server.

#![no_std]
#![no_main]

#[path = "../../protocol.rs"]
mod protocol;

use pome::service::ClientId;
// @solution
use protocol::{Error, Key, MAX_KEYS, MAX_VALUE, MAX_WATCHERS};
// @skeleton
//~ use protocol::{Error, Key};
// @end
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

// @solution
#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Entry {
    is_used: u64,
    key: Key,
    length: u64,
    value: [u8; MAX_VALUE],
}

// @end
/// The saved state. It is all zeros at boot, and outlives the server. Any bytes must be valid for
/// it, so it holds integers, arrays, `ClientId`s and structs like itself, with no padding.
#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Store {
    // @solution
    entries: [Entry; MAX_KEYS],
    /// The clients that were told "not yet". `ClientId::NONE` is a free place.
    watchers: [ClientId; MAX_WATCHERS],
    // @skeleton
    //~ // TODO step 2: the keys and their values. Step 4: who waits.
    // @end
}

// @solution
impl Store {
    fn find(&self, key: Key) -> Result<usize, Error> {
        let has_key = |entry: &Entry| entry.is_used != 0 && entry.key == key;
        self.entries.iter().position(has_key).ok_or(Error::NotFound)
    }

    fn forget_watcher(&mut self, client: ClientId) {
        if let Some(watcher) = self.watchers.iter_mut().find(|other| **other == client) {
            *watcher = ClientId::NONE;
        }
    }
}

// @end
impl protocol::Server for Store {
    fn put(&mut self, client: ClientId, key: Key, length: u64) -> Result<(), Error> {
        // @solution
        if length > MAX_VALUE as u64 {
            return Err(Error::TooLong);
        }
        let unused = self.entries.iter().position(|entry| entry.is_used == 0);
        let index = self.find(key).ok().or(unused).ok_or(Error::Full)?;
        let entry = &mut self.entries[index];
        let value = &mut entry.value[..length as usize];
        client.buffer().read(0, value)?;
        (entry.is_used, entry.key, entry.length) = (1, key, length);
        // Each asks again, and one whose key is still missing goes back on the list.
        for watcher in &mut self.watchers {
            core::mem::replace(watcher, ClientId::NONE).wake();
        }
        Ok(())
        // @skeleton
        //~ _ = (client, key, length);
        //~ Err(pome::Error::UnknownOperation.into()) // TODO step 2
        // @end
    }

    fn get(&mut self, client: ClientId, key: Key) -> Result<u64, Error> {
        // @solution
        let entry = &self.entries[self.find(key)?];
        let value = &entry.value[..entry.length as usize];
        client.buffer().write(0, value)?;
        Ok(entry.length)
        // @skeleton
        //~ _ = (client, key);
        //~ Err(pome::Error::UnknownOperation.into()) // TODO step 2
        // @end
    }

    fn delete(&mut self, _client: ClientId, key: Key) -> Result<(), Error> {
        // @solution
        self.entries[self.find(key)?].is_used = 0;
        Ok(())
        // @skeleton
        //~ _ = key;
        //~ Err(pome::Error::UnknownOperation.into()) // TODO step 2
        // @end
    }

    fn watch(&mut self, client: ClientId, key: Key) -> Result<u64, Error> {
        // @solution
        if self.find(key).is_ok() {
            return self.get(client, key);
        }
        // It may ask again at any time, as after a restart.
        self.forget_watcher(client);
        let is_free = |watcher: &&mut ClientId| **watcher == ClientId::NONE;
        *self.watchers.iter_mut().find(is_free).ok_or(Error::Full)? = client;
        Err(Error::NOT_YET)
        // @skeleton
        //~ _ = (client, key);
        //~ Err(pome::Error::UnknownOperation.into()) // TODO step 4
        // @end
    }

    fn client_ended(&mut self, client: ClientId) {
        // @solution
        self.forget_watcher(client);
        // @skeleton
        //~ _ = client; // TODO step 4
        // @end
    }
}

fn main() {
    protocol::serve::<Store>()
}
