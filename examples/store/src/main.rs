//! A key-value store. Nothing here is about recovery, and yet it can be killed at any instruction.

#![no_std]
#![no_main]

mod protocol;

use pome::service::ClientId;
use protocol::{Error, Key};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct Entry {
    key: Key,
    length: usize,
    value: [u8; 248],
}

#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Store {
    /// How many of the entries are in use.
    count: usize,
    entries: [Entry; 56],
    /// The clients that are waiting for a key. The rest are `ClientId::NONE`.
    waiting: [ClientId; 16],
}

impl Store {
    fn find(&self, key: Key) -> Result<usize, Error> {
        let mut entries = self.entries[..self.count].iter();
        entries
            .position(|entry| entry.key == key)
            .ok_or(Error::NotFound)
    }

    fn forget_waiter(&mut self, client: ClientId) {
        for waiter in self.waiting.iter_mut().filter(|waiter| **waiter == client) {
            *waiter = ClientId::NONE;
        }
    }
}

impl protocol::Server for Store {
    fn put(&mut self, client: ClientId, key: Key, length: u64) -> Result<(), Error> {
        let mut entry = Entry {
            key,
            length: length as usize,
            value: [0; _],
        };
        let value = entry.value.get_mut(..entry.length).ok_or(Error::TooLong)?;
        client.buffer().read(0, value)?;

        let index = self.find(key).unwrap_or(self.count);
        *self.entries.get_mut(index).ok_or(Error::Full)? = entry;
        self.count = self.count.max(index + 1);
        // Each asks again, and one whose key has still not come goes back on the list.
        for waiter in &mut self.waiting {
            core::mem::take(waiter).wake();
        }
        Ok(())
    }

    fn get(&mut self, client: ClientId, key: Key) -> Result<u64, Error> {
        let entry = &self.entries[self.find(key)?];
        client.buffer().write(0, &entry.value[..entry.length])?;
        Ok(entry.length as u64)
    }

    fn wait(&mut self, client: ClientId, key: Key) -> Result<u64, Error> {
        self.forget_waiter(client);
        if self.find(key).is_ok() {
            return self.get(client, key);
        }
        let mut waiters = self.waiting.iter_mut();
        let free = waiters.find(|waiter| **waiter == ClientId::NONE);
        *free.ok_or(pome::Error::Busy)? = client;
        Err(Error::NOT_YET)
    }

    fn delete(&mut self, _: ClientId, key: Key) -> Result<(), Error> {
        let index = self.find(key)?;
        self.count -= 1;
        self.entries[index] = self.entries[self.count];
        Ok(())
    }

    fn key(&mut self, _: ClientId, number: u64) -> Result<Key, Error> {
        let entry = self.entries[..self.count].get(number as usize);
        Ok(entry.ok_or(Error::NotFound)?.key)
    }

    fn client_ended(&mut self, client: ClientId) {
        self.forget_waiter(client);
    }
}

fn main() {
    protocol::serve::<Store>()
}
