//! A *virtqueue*: how a driver and a virtio device pass buffers to each other, in memory that both
//! can reach. It has three parts, which here lie in one page of the role's memory for DMA.
//!
//! - The *descriptor table*. Each descriptor gives a buffer's physical address and length. A
//!   request is a chain of them.
//! - The *available ring*, in which the driver puts the first descriptor of each request.
//! - The *used ring*, in which the device puts those that it has finished.
//!
//! Each ring has a count of all that has ever been put in it, and only one side writes it. So no
//! lock is needed: a side fills in an entry, and only then raises the count.

use core::sync::atomic::{Ordering, fence};

use pome_driver::hardware::Mmio;
use virtio_drivers::transport::Transport;
use zerocopy::{FromBytes, IntoBytes};

// The offsets of the three parts in the page.
const DESCRIPTORS: usize = 0;
const AVAILABLE: usize = 0x400;
const USED: usize = 0x600;

// Offsets in either ring, which starts with 16 bits of flags. The count is called its index.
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

/// The queue at the start of this memory.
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
        transport.queue_set(
            queue,
            Self::LENGTH.into(),
            at(DESCRIPTORS),
            at(AVAILABLE),
            at(USED),
        );
    }

    /// Fills in one descriptor.
    pub fn describe(self, index: u16, descriptor: Descriptor) {
        self.0
            .field(DESCRIPTORS)
            .add(index.into())
            .write(descriptor);
    }

    /// How many requests the driver has offered. The count wraps.
    pub fn offered(self) -> u16 {
        self.0.field(AVAILABLE + INDEX).read()
    }

    /// How many of them the device has finished. This wraps too.
    pub fn finished(self) -> u16 {
        let count = self.0.field(USED + INDEX).read();
        // The buffers must not be read before the count that says that they are filled.
        fence(Ordering::Acquire);
        count
    }

    /// Offers the request that starts with the descriptor `first`.
    pub fn offer(self, first: u16) {
        let (count, entries) = (self.offered(), self.0.field::<u16>(AVAILABLE + ENTRIES));
        entries.add((count % Self::LENGTH).into()).write(first);
        // The device must not see the new count before the entry and its descriptors.
        fence(Ordering::Release);
        self.0.field(AVAILABLE + INDEX).write(count.wrapping_add(1));
    }
}
