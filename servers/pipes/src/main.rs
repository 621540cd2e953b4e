//! The `pipes` role. It is an ordinary service, so what is in a pipe outlives this server.
//!
//! A pipe is a ring buffer with two ends. A [`Hold`] is one client's right to use one end, as a
//! file descriptor is in Unix, and a pipe lasts until nobody holds either. To pass an end to a
//! child, the parent *offers* a second hold, and the child *claims* it.
//!
//! A read of an empty pipe, or a write to a full one, is answered "not yet". The client is noted,
//! and woken when that pipe next changes.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

extern crate alloc;

use alloc::vec::Vec;
use core::ops::Range;

use pome::io::pipes::{self, Error, Handle, KNOWN_EMPTY, MAX_TRANSFER, OTHER_END_CLOSED, READY};
use pome::service::{ClientId, Saved};
use zerocopy::{FromBytes, IntoBytes};

pome::main!(main);

const PIPES: usize = 32;
const HOLDS: usize = 256;
/// So that one program cannot take them all.
const HOLDS_FOR_ONE: usize = 60;
const CAPACITY: usize = 16 << 10;
/// The ring is saved in blocks, so that a short write costs little.
const BLOCK: usize = 128;

const READER: u8 = 0;
const WRITER: u8 = 1;

type Result<T = ()> = core::result::Result<T, Error>;

#[derive(Clone, Copy, Default, FromBytes, IntoBytes)]
#[repr(C)]
struct Pipe {
    /// How many bytes have ever been read. It wraps, and so does `written`.
    read: u32,
    written: u32,
    /// How many holds there are on each end.
    holds: [u32; 2],
}

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct Hold {
    /// `NONE` while it is free.
    client: ClientId,
    /// Its index, plus `HOLDS` for each time that it has been used.
    handle: Handle,
    pipe: u16,
    side: u8,
    is_offered: u8,
}

#[derive(FromBytes, IntoBytes)]
#[repr(C)]
struct State {
    pipes: [Pipe; PIPES],
    holds: [Hold; HOLDS],
    rings: [[[u8; BLOCK]; CAPACITY / BLOCK]; PIPES],
}

struct Server {
    state: Saved<State>,
    /// For each pipe, who has been told "not yet". It is not saved, since a restart wakes everybody.
    waiting: [Vec<ClientId>; PIPES],
}

fn main() {
    pipes::serve_with(|state: Saved<State>| {
        for hold in &state.holds {
            set_known_empty(hold.client, Handle(0));
        }
        Ok(Server {
            state,
            waiting: [const { Vec::new() }; _],
        })
    })
}

fn set_known_empty(client: ClientId, end: Handle) {
    // A client that has ended has no buffer.
    _ = client.buffer().write(KNOWN_EMPTY, &end);
}

impl Pipe {
    fn length(self) -> usize {
        self.written.wrapping_sub(self.read) as usize
    }

    fn is_other_end_closed(self, side: u8) -> bool {
        self.holds[usize::from(side ^ 1)] == 0
    }
}

/// Splits `length` bytes from `position` in a ring by block: the offset of each piece among those
/// bytes, its block, and its range in that block.
fn pieces(position: u32, length: usize) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
    let mut done = 0;
    core::iter::from_fn(move || {
        let at = (position as usize + done) % CAPACITY;
        let size = (BLOCK - at % BLOCK).min(length - done);
        done += size;
        (size > 0).then(|| (done - size, at / BLOCK, at % BLOCK..at % BLOCK + size))
    })
}

impl Server {
    fn hold(&self, client: ClientId, handle: Handle) -> Result<Hold> {
        let hold = self.state.holds[handle.0 as usize % HOLDS];
        (hold.handle == handle && hold.client == client)
            .then_some(hold)
            .ok_or(Error::BadHandle)
    }

    /// The number of the pipe, and the pipe, if `handle` is for that side of it.
    fn pipe(&self, client: ClientId, handle: Handle, side: u8) -> Result<(usize, Pipe)> {
        let hold = self.hold(client, handle)?;
        let number = usize::from(hold.pipe);
        (hold.side == side)
            .then(|| (number, self.state.pipes[number]))
            .ok_or(Error::BadHandle)
    }

    /// Lends a pipe to be changed, and wakes all who are waiting for it.
    fn change_pipe(&mut self, number: usize) -> &mut Pipe {
        while let Some(client) = self.waiting[number].pop() {
            set_known_empty(client, Handle(0));
            client.wake();
        }
        self.state.change(|state| &mut state.pipes[number])
    }

    fn change_hold(&mut self, handle: Handle) -> &mut Hold {
        self.state
            .change(|state| &mut state.holds[handle.0 as usize % HOLDS])
    }

    /// Notes that the client is to be woken, and returns the error that tells it to wait.
    fn add_waiter(&mut self, client: ClientId, number: usize) -> Error {
        if !self.waiting[number].contains(&client) {
            self.waiting[number].push(client);
        }
        Error::NOT_YET
    }

    fn held_by(&self, client: ClientId) -> impl Iterator<Item = (usize, Hold)> {
        let holds = self.state.holds.iter().copied().enumerate();
        holds.filter(move |(_, hold)| hold.client == client)
    }

    fn require_holds(&self, client: ClientId, count: usize) -> Result {
        let has_room = self.held_by(client).count() + count <= HOLDS_FOR_ONE
            && self.held_by(ClientId::NONE).count() >= count;
        has_room.then_some(()).ok_or(Error::TooMany)
    }

    fn add_hold(&mut self, client: ClientId, pipe: u16, side: u8) -> Handle {
        let (index, last) = self
            .held_by(ClientId::NONE)
            .next()
            .expect("room was required");
        let handle = Handle(last.handle.0.max(index as u32).wrapping_add(HOLDS as u32));
        *self.change_hold(handle) = Hold {
            client,
            handle,
            pipe,
            side,
            is_offered: 0,
        };
        self.change_pipe(pipe.into()).holds[usize::from(side)] += 1;
        handle
    }

    fn release(&mut self, hold: Hold) {
        self.change_hold(hold.handle).client = ClientId::NONE;
        self.change_pipe(hold.pipe.into()).holds[usize::from(hold.side)] -= 1;
    }
}

impl pipes::Server for Server {
    fn create(&mut self, client: ClientId) -> Result<[Handle; 2]> {
        self.require_holds(client, 2)?;
        let number = self
            .state
            .pipes
            .iter()
            .position(|pipe| pipe.holds == [0; 2]);
        let number = number.ok_or(Error::TooMany)?;
        *self.change_pipe(number) = Pipe::default();
        Ok([READER, WRITER].map(|side| self.add_hold(client, number as u16, side)))
    }

    fn read(&mut self, client: ClientId, end: Handle, most: u32) -> Result<u32> {
        let (number, pipe) = self.pipe(client, end, READER)?;
        if pipe.length() == 0 && most != 0 && !pipe.is_other_end_closed(READER) {
            return Err(self.add_waiter(client, number));
        }
        let (length, buffer) = (
            pipe.length().min(most as usize).min(MAX_TRANSFER),
            client.buffer(),
        );
        for (offset, block, range) in pieces(pipe.read, length) {
            buffer.write(offset, &self.state.rings[number][block][range])?;
        }
        self.change_pipe(number).read = pipe.read.wrapping_add(length as u32);
        // The pipe is empty now. Saying so spares the client a call that could only be told "not
        // yet".
        if length == pipe.length() && !pipe.is_other_end_closed(READER) {
            self.add_waiter(client, number);
            _ = buffer.write(KNOWN_EMPTY, &end);
        }
        Ok(length as u32)
    }

    fn write(&mut self, client: ClientId, end: Handle, length: u32) -> Result {
        let ((number, pipe), buffer) = (self.pipe(client, end, WRITER)?, client.buffer());
        if length as usize > MAX_TRANSFER {
            return Err(pome::Error::OutOfRange.into());
        } else if pipe.is_other_end_closed(WRITER) {
            return Err(Error::Broken);
        } else if pipe.length() + length as usize > CAPACITY {
            return Err(self.add_waiter(client, number));
        }
        for (offset, block, range) in pieces(pipe.written, length as usize) {
            let block = self.state.change(|state| &mut state.rings[number][block]);
            buffer.read(offset, &mut block[range])?;
        }
        self.change_pipe(number).written = pipe.written.wrapping_add(length);
        Ok(())
    }

    fn poll(&mut self, client: ClientId, end: Handle) -> Result<u8> {
        let hold = self.hold(client, end)?;
        let pipe = self.state.pipes[usize::from(hold.pipe)];
        let is_ready = match hold.side {
            READER => pipe.length() > 0,
            _ => pipe.length() + MAX_TRANSFER <= CAPACITY,
        };
        self.add_waiter(client, hold.pipe.into());
        let mut state = 0;
        if is_ready {
            state |= READY;
        }
        if pipe.is_other_end_closed(hold.side) {
            state |= OTHER_END_CLOSED;
        }
        Ok(state)
    }

    fn close(&mut self, client: ClientId, end: Handle) -> Result {
        let hold = self.hold(client, end)?;
        self.release(hold);
        Ok(())
    }

    fn offer(&mut self, client: ClientId, end: Handle) -> Result<Handle> {
        let hold = self.hold(client, end)?;
        self.require_holds(client, 1)?;
        let offer = self.add_hold(client, hold.pipe, hold.side);
        self.change_hold(offer).is_offered = 1;
        Ok(offer)
    }

    fn claim(&mut self, client: ClientId, end: Handle) -> Result {
        let hold = self.state.holds[end.0 as usize % HOLDS];
        if hold.handle != end || hold.is_offered == 0 || hold.client == ClientId::NONE {
            return Err(Error::BadHandle);
        }
        *self.change_hold(end) = Hold {
            client,
            is_offered: 0,
            ..hold
        };
        Ok(())
    }

    fn close_all(&mut self, client: ClientId) -> Result {
        self.client_ended(client);
        Ok(())
    }

    fn client_ended(&mut self, client: ClientId) {
        for index in 0..HOLDS {
            if self.state.holds[index].client == client {
                self.release(self.state.holds[index]);
            }
        }
    }
}
