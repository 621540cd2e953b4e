//! Virtio keyboards, tablets and mice.
//!
//! The driver offers each device a queue of empty buffers, and the device fills one with each
//! event, in order. The buffers are in the role's memory for DMA, which outlives the driver, and
//! the saved *bookmark* says how many have been read. So a new driver first takes the events that
//! came while the last one hung, and only then sets the queues up afresh.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

mod events;

use core::cell::Cell;

use pome_driver::Driver;
use pome_driver::hardware::Mmio;
use pome_driver::keyboard::{Input, Queue};
use pome_driver::pci::{self, Device};
use pome_driver::saved::publish;
use pome_virtio::{Descriptor, DeviceStatus, Features, PciTransport, Ring, Transport};
use zerocopy::{FromBytes, transmute};

use events::{Event, Pointer};

pome_driver::main!(keyboard, VirtioInput);

/// Each has a page of the memory for DMA, and 16 bits of the bookmark.
const MAX_DEVICES: usize = 4;
const PAGE_SIZE: usize = 4096;
const EVENT_QUEUE: u16 = 0;

struct Source {
    transport: PciTransport,
    ring: Ring,
}

struct VirtioInput {
    sources: heapless::Vec<Source, MAX_DEVICES>,
    has_started: bool,
}

#[derive(FromBytes)]
#[repr(C)]
struct Saved {
    /// Not zero if the rings and the bookmark agree.
    are_rings_valid: Cell<u8>,
    pointer: Cell<Pointer>,
}

/// Stops each device, and leaves its ring as it is.
fn stop_devices() -> Result<heapless::Vec<PciTransport, MAX_DEVICES>, &'static str> {
    let stop = |device| {
        let mut transport = pome_virtio::open(device)?;
        transport.set_status(DeviceStatus::empty());
        Ok(transport)
    };
    Device::all().take(MAX_DEVICES).map(stop).collect()
}

impl Driver for VirtioInput {
    fn start() -> Result<Self, &'static str> {
        let (transports, memory) = (stop_devices()?, pci::dma()?);
        let source = |(index, transport)| Source {
            transport,
            ring: Ring(memory.add(index * PAGE_SIZE)),
        };
        Ok(Self {
            sources: transports.into_iter().enumerate().map(source).collect(),
            has_started: false,
        })
    }

    fn park() {
        _ = stop_devices();
    }
}

impl Source {
    /// The device uses the buffers in the order that they are offered.
    fn event(&self, number: u16) -> Mmio<Event> {
        let events = self.ring.0.field(Ring::SIZE);
        events.add((number % Ring::LENGTH).into())
    }

    fn start(&mut self) {
        self.transport.begin_init(Features::VERSION_1);
        self.ring.attach(&mut self.transport, EVENT_QUEUE);
        for index in 0..Ring::LENGTH {
            let descriptor = Descriptor {
                address: self.event(index).physical().into(),
                length: size_of::<Event>() as u32,
                flags: Descriptor::WRITE,
                next: 0,
            };
            self.ring.describe(index, descriptor);
        }
        self.offer_up_to(0);
        self.transport.finish_init();
    }

    /// Gives back the buffers of the events before number `read`.
    fn offer_up_to(&self, read: u16) {
        while self.ring.offered() != read.wrapping_add(Ring::LENGTH) {
            self.ring.offer(self.ring.offered() % Ring::LENGTH);
        }
    }
}

impl VirtioInput {
    fn read_rings(&mut self, queue: &mut Queue, saved: &Saved) {
        let mut read: [u16; MAX_DEVICES] = transmute!(queue.bookmark());
        for (index, source) in self.sources.iter_mut().enumerate() {
            source.transport.ack_interrupt();
            // A ring cannot hold so many, so the bookmark is wrong. To trust it would type the old
            // events again, up to a thousand times each.
            let finished = source.ring.finished();
            if finished.wrapping_sub(read[index]) > Ring::LENGTH {
                read[index] = finished;
                queue.add(None, transmute!(read));
            }
            while read[index] != source.ring.finished() {
                let mut pointer = saved.pointer.get();
                let report = source.event(read[index]).read().report(&mut pointer);
                read[index] = read[index].wrapping_add(1);
                // An event with no report may be read twice, and sets the same values again. The
                // values of a report must last until it has been added.
                if report.is_none() {
                    saved.pointer.set(pointer);
                }
                queue.add(report, transmute!(read));
                saved.pointer.set(pointer);
            }
            source.offer_up_to(read[index]);
        }
    }
}

impl Input for VirtioInput {
    type Saved = Saved;
    const SAVED_AS: &str = "virtio-input";

    fn drain(&mut self, queue: &mut Queue, saved: &Saved) {
        if saved.are_rings_valid.get() != 0 {
            self.read_rings(queue, saved);
        }
        if !self.has_started {
            self.has_started = true;
            publish(&saved.are_rings_valid, 0);
            // The queues start empty, so the bookmark goes back to zero.
            queue.add(None, 0);
            self.sources.iter_mut().for_each(Source::start);
            publish(&saved.are_rings_valid, 1);
        }
    }
}
