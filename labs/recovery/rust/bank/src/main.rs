//! A bank that must survive by its own efforts. Its books are in the client's buffer, where each
//! store stays as soon as it is made.

#![no_std]
#![no_main]

mod protocol;

use core::sync::atomic::{Ordering, compiler_fence};

use pome::service::ClientId;
use protocol::{ACCOUNTS, Error, index};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

// @solution
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Books {
    balances: [u64; ACCOUNTS],
    /// The number of the last request that is in them.
    number: u64,
}

/// A request is written to the spare copy, and one store to `current` makes it count.
#[derive(FromBytes)]
#[repr(C)]
struct Memory {
    copies: [Books; 2],
    current: u8,
}

impl Memory {
    fn books(&self) -> Books {
        self.copies[usize::from(self.current)]
    }

    fn commit(&mut self, books: Books, number: u64) {
        let spare = 1 - self.current;
        self.copies[usize::from(spare)] = Books { number, ..books };
        barrier(self);
        self.current = spare;
    }
}
// @skeleton
//~ /// All zeros at first. TODO steps 2 and 3: lay it out as you need, with integers and arrays.
//~ #[derive(FromBytes)]
//~ #[repr(C)]
//~ struct Memory {
//~     balances: [u64; ACCOUNTS],
//~ }
// @end

/// Keeps the compiler from moving a store to `memory` across this point.
// @skeleton
//~ #[allow(dead_code)]
// @end
fn barrier(memory: &mut Memory) {
    core::hint::black_box(memory);
    compiler_fence(Ordering::SeqCst);
}

/// It has no saved state.
#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Bank;

impl Bank {
    fn memory(&mut self, client: ClientId) -> &mut Memory {
        assert!(size_of::<Memory>() <= client.buffer().size());
        // SAFETY: it fits, any bytes are valid for it, and the client is blocked in its call.
        unsafe { &mut *client.buffer().as_ptr().cast() }
    }
}

impl protocol::Server for Bank {
    fn deposit(
        &mut self,
        client: ClientId,
        number: u64,
        account: u64,
        amount: u64,
    ) -> Result<u64, Error> {
        let (memory, account) = (self.memory(client), index(account)?);
        // @solution
        let mut books = memory.books();
        if number != books.number {
            books.balances[account] += amount;
            memory.commit(books, number);
        }
        Ok(books.balances[account])
        // @skeleton
        //~ _ = number;
        //~ memory.balances[account] += amount;
        //~ Ok(memory.balances[account])
        // @end
    }

    fn transfer(
        &mut self,
        client: ClientId,
        number: u64,
        from: u64,
        to: u64,
        amount: u64,
    ) -> Result<u64, Error> {
        let (memory, from, to) = (self.memory(client), index(from)?, index(to)?);
        // @solution
        let mut books = memory.books();
        // A retry of a transfer that has been made is not judged again: the money has gone.
        if number != books.number {
            if books.balances[from] < amount {
                return Err(Error::TooPoor);
            }
            books.balances[from] -= amount;
            books.balances[to] += amount;
            memory.commit(books, number);
        }
        Ok(books.balances[from])
        // @skeleton
        //~ _ = number;
        //~ if memory.balances[from] < amount {
        //~     return Err(Error::TooPoor);
        //~ }
        //~ memory.balances[from] -= amount;
        //~ memory.balances[to] += amount;
        //~ Ok(memory.balances[from])
        // @end
    }

    fn balance(&mut self, client: ClientId, account: u64) -> Result<u64, Error> {
        // @solution
        Ok(self.memory(client).books().balances[index(account)?])
        // @skeleton
        //~ Ok(self.memory(client).balances[index(account)?])
        // @end
    }
}

fn main() {
    protocol::serve::<Bank>()
}
