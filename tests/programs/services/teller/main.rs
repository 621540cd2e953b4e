//! A server that is a client too.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

#[path = "../protocols.rs"]
mod protocols;

use core::time::Duration;

use pome::service::ClientId;
use pome_rt::sys;
use protocols::ledger;
use protocols::teller::{self, Error};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct Teller {
    paid: u64,
}

impl From<ledger::Error> for Error {
    fn from(error: ledger::Error) -> Self {
        match error {
            ledger::Error::Pome(error) => Self::Pome(error),
        }
    }
}

impl teller::Server for Teller {
    fn pay(&mut self, _: ClientId, times: u32) -> Result<[u64; 3], Error> {
        let (mut first, mut last) = (None, 0);
        for _ in 0..times {
            last = ledger::connect()?.add(1)?;
            first.get_or_insert(last);
            self.paid += 1;
        }
        Ok([self.paid, first.ok_or(Error::Nothing)?, last])
    }

    fn withdraw(&mut self, _: ClientId, blocks: u8) -> Result<u64, Error> {
        match blocks {
            0 => Ok(ledger::connect()?.without_waiting().take(1)?),
            _ => Ok(ledger::connect()?.take(1)?),
        }
    }

    fn exchange(&mut self, client: ClientId, amount: u64) -> Result<(), Error> {
        self.pay(client, 1)?;
        ledger::connect()?.take(amount)?;
        self.pay(client, 1).map(drop)
    }

    fn work(&mut self, _: ClientId, milliseconds: u64) -> Result<(), Error> {
        let end = sys::now() + Duration::from_millis(milliseconds);
        while sys::now() < end {}
        Ok(())
    }

    /// A tip, which must be paid once too.
    fn client_ended(&mut self, client: ClientId) {
        _ = self.pay(client, 1);
    }
}

fn main() {
    // A call from outside any request must not spoil the repeating of one from inside.
    _ = ledger::connect().and_then(|ledger| ledger.add(0));
    teller::serve::<Teller>()
}
