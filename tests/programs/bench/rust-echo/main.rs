//! A service with no state.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

#[path = "../protocols.rs"]
mod protocols;

use core::hint::black_box;

use pome::service::ClientId;
use protocols::echo::{self, Error};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

#[derive(FromBytes, IntoBytes)]
struct Echo;

impl echo::Server for Echo {
    fn echo(&mut self, _: ClientId, words: [u64; 8]) -> Result<[u64; 8], Error> {
        // This stores the words and loads them again, as a real server would have to.
        Ok(black_box(words))
    }
}

fn main() {
    echo::serve::<Echo>()
}
