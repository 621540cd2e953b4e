//! Random requests to the `pipes` role. Each task has one pipe at a time, and knows what is in it.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::vec::Vec;

use pome::io::pipes::{self, Client, Error, Handle, MAX_TRANSFER, Operation};

use crate::tally::Row;
use crate::{Fuzzer, expect};

const MOST_ENDS: usize = 6;
/// The server counts its handles up from small numbers, so one with this bit is nobody's.
const UNUSED: u32 = 1 << 31;

pub struct Pipe {
    client: Client,
    ends: Vec<Handle>,
    contents: VecDeque<u8>,
}

impl Pipe {
    pub fn connect() -> Result<Self, Error> {
        Ok(Self {
            client: pipes::connect()?.without_waiting(),
            ends: Vec::new(),
            contents: VecDeque::new(),
        })
    }

    fn read(&mut self, end: Handle, most: u32) -> Result<(), Error> {
        let mut bytes = alloc::vec![0; self.client.read(end, most)? as usize];
        self.client.buffer().read(0, &mut bytes[..])?;
        let length = self.contents.len().min(most as usize).min(MAX_TRANSFER);
        expect(self.contents.drain(..length).eq(bytes), || {
            format!("a read of {most} bytes from a pipe")
        });
        Ok(())
    }

    fn write(&mut self, end: Handle, length: u32, first: u8) -> Result<(), Error> {
        let places = 0..MAX_TRANSFER.min(length as usize);
        let bytes = Vec::from_iter(places.map(|place| first.wrapping_add(place as u8)));
        self.client.buffer().write(0, &bytes[..])?;
        self.client.write(end, length)?;
        self.contents.extend(bytes);
        Ok(())
    }
}

impl Fuzzer {
    /// Returns `None` for a request that is not to be made this time.
    pub(crate) fn use_pipe(&mut self, pipe: &mut Pipe) -> Option<()> {
        let (operation, client) = (self.dice.pick(Operation::ALL), pipe.client);
        let is_forged = pipe.ends.is_empty() || self.dice.one_in(8);
        let end = match is_forged {
            true => Handle(self.dice.wild() as u32 | UNUSED),
            false => self.dice.pick(&pipe.ends),
        };
        let length = self.dice.mostly_below(MAX_TRANSFER as u64 + 1) as u32;
        let result = match operation {
            Operation::create if !pipe.ends.is_empty() => return None,
            Operation::create => client.create().map(|ends| {
                pipe.ends.extend(ends);
                pipe.contents.clear();
            }),
            Operation::read => pipe.read(end, length),
            Operation::write => pipe.write(end, length, self.dice.any() as u8),
            Operation::poll => client.poll(end).map(drop),
            Operation::offer if pipe.ends.len() == MOST_ENDS => return None,
            Operation::offer => client.offer(end).map(|end| pipe.ends.push(end)),
            Operation::claim => client.claim(end),
            // A pipe must last for a while, or it would never fill.
            Operation::close | Operation::close_all if !self.dice.one_in(8) => return None,
            Operation::close => {
                pipe.ends.retain(|&other| other != end);
                client.close(end)
            }
            Operation::close_all => client.close_all().map(|()| pipe.ends.clear()),
        };
        let takes_end = !matches!(operation, Operation::create | Operation::close_all);
        let is_sane = match result {
            Ok(()) => !(is_forged && takes_end),
            Err(error) => error != Error::Pome(pome::Error::DriverFailed),
        };
        expect(is_sane, || {
            format!("{operation:?} of {end:?} gave {result:?}")
        });
        (self.tally).record(Row::Pipes, Some(operation as u64), result.is_ok());
        Some(())
    }
}
