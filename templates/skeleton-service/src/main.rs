//! A service that keeps a total. It may be killed at any instruction, and no `add` is lost or
//! counted twice.

#![no_std]
#![no_main]

mod protocol;

use pome::service::ClientId;
use protocol::Error;
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

/// The saved state. It is all zeros at boot, and must fit in pome.toml's `state_kib`.
#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Counter {
    total: u64,
}

impl protocol::Server for Counter {
    fn add(&mut self, _client: ClientId, amount: u64) -> Result<u64, Error> {
        self.total = self.total.checked_add(amount).ok_or(Error::Overflow)?;
        Ok(self.total)
    }

    fn total(&mut self, _client: ClientId) -> Result<u64, Error> {
        Ok(self.total)
    }
}

fn main() {
    protocol::serve::<Counter>()
}
