//! A split virtqueue, in one page of a role's memory for DMA.

use core::sync::atomic::{Ordering, fence};

use pome_driver::hardware::Mmio;
use virtio_drivers::transport::Transport;
use zerocopy::{FromBytes, IntoBytes};

const AVAILABLE: usize = 0x400;
const USED: usize = 0x600;
/// In either of those rings, after its flags.
const INDEX: usize = 2;
const ENTRIES: usize = 4;

/// One buffer of a request.
#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
pub struct Descriptor {
    pub address: u64,
    pub length: u32,
    pub flags: u16,
    pub next: u16,
}

impl Descriptor {
    /// The request goes on in the descriptor `next`.
    pub const NEXT: u16 = 1;
    /// The device writes the buffer.
    pub const WRITE: u16 = 2;
}

#[derive(Clone, Copy)]
pub struct Ring(pub Mmio<u8>);

impl Ring {
    /// How many descriptors it has.
    pub const LENGTH: u16 = 64;
    /// How much of the page it takes. The rest is the driver's.
    pub const SIZE: usize = 0xA00;

    /// Empties it, and makes it a queue of a device that has just been reset.
    pub fn attach(self, transport: &mut impl Transport, queue: u16) {
        for ring in [AVAILABLE, USED] {
            self.0.field::<u32>(ring).write(0);
        }
        let at = |offset| u64::from(self.0.physical()) + offset as u64;
        transport.queue_set(queue, Self::LENGTH.into(), at(0), at(AVAILABLE), at(USED));
    }

    pub fn describe(self, index: u16, descriptor: Descriptor) {
        self.0.field(0).add(index.into()).write(descriptor);
    }

    /// How many requests have been offered. It wraps, like the next.
    pub fn offered(self) -> u16 {
        self.0.field(AVAILABLE + INDEX).read()
    }

    /// How many the device has finished.
    pub fn finished(self) -> u16 {
        let count = self.0.field(USED + INDEX).read();
        fence(Ordering::Acquire);
        count
    }

    /// Offers the request that starts with the descriptor `first`.
    pub fn offer(self, first: u16) {
        let (count, entries) = (self.offered(), self.0.field::<u16>(AVAILABLE + ENTRIES));
        entries.add((count % Self::LENGTH).into()).write(first);
        fence(Ordering::Release);
        self.0.field(AVAILABLE + INDEX).write(count.wrapping_add(1));
    }
}
