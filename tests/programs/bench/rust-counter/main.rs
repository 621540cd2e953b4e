//! A service that changes all 64 bytes of its state in each request.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

#[path = "../protocols.rs"]
mod protocols;

use pome::service::ClientId;
use protocols::counter::{self, Error};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

#[derive(FromBytes, IntoBytes)]
struct Totals([u64; 8]);

impl counter::Server for Totals {
    fn add(&mut self, _: ClientId, amount: u64) -> Result<u64, Error> {
        for total in &mut self.0 {
            *total += amount;
        }
        Ok(self.0[7])
    }
}

fn main() {
    counter::serve::<Totals>()
}
