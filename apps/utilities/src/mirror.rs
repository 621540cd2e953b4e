//! The other end of `bench`: an ordinary server, on the loop and stubs that drivers use.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome_abi::{Message, Notifications, Role, TaskId};
use pome_protocols::{Error, Service, mirror};
use pome_rt::sys;

pome::main!(main);

struct Mirror {
    subscriber: TaskId,
}

fn main() {
    pome_protocols::serve(&mut Mirror {
        subscriber: TaskId::NONE,
    })
}

/// Stores the words and loads them again, as a real server would have to.
#[inline(always)]
fn through_memory<const WORDS: usize>(words: [u64; WORDS]) -> [u64; WORDS] {
    core::hint::black_box(words)
}

impl mirror::Server for Mirror {
    fn empty(&mut self, _: TaskId) -> Result<(), Error> {
        Ok(())
    }

    fn half(&mut self, _: TaskId, words: [u64; 4]) -> Result<[u64; 4], Error> {
        Ok(through_memory(words))
    }

    fn full(&mut self, _: TaskId, words: [u64; 8]) -> Result<[u64; 8], Error> {
        Ok(through_memory(words))
    }

    fn subscribe(&mut self, caller: TaskId) -> Result<(), Error> {
        self.subscriber = caller;
        Ok(())
    }
}

impl Service for Mirror {
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        mirror::dispatch(self, caller, request)
    }

    fn notified(&mut self, _: Notifications) {
        _ = sys::wake(self.subscriber, Role::Mirror.slot());
    }
}
