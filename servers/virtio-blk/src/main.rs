//! A virtio disk, one request at a time.
//!
//! A request is three buffers: a header that says what to do, the data, and a byte in which the
//! device says how it went. The driver describes them in the queue, which [`Ring`] explains,
//! notifies the device, and sleeps until the interrupt.
//!
//! The first page of the memory for DMA has the queue, the header and the status. The rest has the
//! data.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome_driver::Driver;
use pome_driver::disk::{Disk, Error, SECTOR_SIZE, Sector};
use pome_driver::hardware::Mmio;
use pome_driver::pci::{self, Device};
use pome_virtio::{Descriptor, DeviceStatus, Features, PciTransport, Ring, Transport};
use zerocopy::{FromBytes, IntoBytes};

pome_driver::main!(disk, VirtioBlk);

const QUEUE: u16 = 0;
const READ_ONLY: Features = Features::from_bits_retain(1 << 5);
const HAS_FLUSH: Features = Features::from_bits_retain(1 << 9);

// Kinds of request.
const READ: u32 = 0;
const WRITE: u32 = 1;
const FLUSH: u32 = 4;
// Values of the status byte.
const SUCCEEDED: u8 = 0;
/// The device never writes this.
const NO_STATUS: u8 = u8::MAX;

// The three descriptors that every request uses.
const HEADER_DESCRIPTOR: u16 = 0;
const DATA_DESCRIPTOR: u16 = 1;
const STATUS_DESCRIPTOR: u16 = 2;

/// Offsets in the memory for DMA.
const HEADER: usize = Ring::SIZE;
const STATUS: usize = HEADER + size_of::<Header>();
const DATA: usize = 4096;
const MOST_SECTORS: usize = 256;

#[derive(Clone, Copy, FromBytes, IntoBytes)]
#[repr(C)]
struct Header {
    kind: u32,
    reserved: u32,
    sector: u64,
}

struct VirtioBlk {
    transport: PciTransport,
    memory: Mmio<u8>,
    sectors: u64,
    features: Features,
}

/// A reset also waits for any request that the last driver, or the BIOS, has left running.
fn reset() -> Result<PciTransport, &'static str> {
    let mut transport = pome_virtio::open(Device::first()?)?;
    transport.set_status(DeviceStatus::empty());
    Ok(transport)
}

impl Driver for VirtioBlk {
    fn start() -> Result<Self, &'static str> {
        let (mut transport, memory) = (reset()?, pci::dma()?);
        let features = transport.begin_init(Features::VERSION_1 | READ_ONLY | HAS_FLUSH);
        Ring(memory).attach(&mut transport, QUEUE);
        transport.finish_init();
        let half = |offset| {
            transport
                .read_config_space::<u32>(offset)
                .or(Err("its disk has no size"))
        };
        let sectors = u64::from(half(0)?) | u64::from(half(4)?) << 32;
        Ok(Self {
            transport,
            memory,
            sectors,
            features,
        })
    }

    fn park() {
        _ = reset();
    }
}

impl VirtioBlk {
    fn request(&mut self, kind: u32, sector: u64, count: usize) -> Result<(), Error> {
        let (memory, ring) = (self.memory, Ring(self.memory));
        memory.field(HEADER).write(Header {
            kind,
            reserved: 0,
            sector,
        });
        memory.add(STATUS).write(NO_STATUS);
        let describe = |index, offset, length: usize, flags, next| {
            let (address, length) = (memory.add(offset).physical().into(), length as u32);
            ring.describe(
                index,
                Descriptor {
                    address,
                    length,
                    flags,
                    next,
                },
            );
        };
        // To read the disk, the device must write the buffer.
        let direction = if kind == READ { Descriptor::WRITE } else { 0 };
        // A flush has no data.
        let after_header = if count > 0 {
            DATA_DESCRIPTOR
        } else {
            STATUS_DESCRIPTOR
        };
        describe(
            HEADER_DESCRIPTOR,
            HEADER,
            size_of::<Header>(),
            Descriptor::NEXT,
            after_header,
        );
        describe(
            DATA_DESCRIPTOR,
            DATA,
            count * SECTOR_SIZE,
            Descriptor::NEXT | direction,
            STATUS_DESCRIPTOR,
        );
        describe(STATUS_DESCRIPTOR, STATUS, 1, Descriptor::WRITE, 0);
        ring.offer(HEADER_DESCRIPTOR);
        self.transport.notify(QUEUE);
        loop {
            // The interrupt is cleared first, so that one which comes after the check is not lost.
            self.transport.ack_interrupt();
            if ring.finished() == ring.offered() {
                break;
            }
            pci::wait_for_interrupt();
        }
        match memory.add(STATUS).read() {
            SUCCEEDED => Ok(()),
            _ => Err(Error::Io),
        }
    }
}

impl Disk for VirtioBlk {
    fn sectors(&self) -> u64 {
        self.sectors
    }

    fn is_read_only(&self) -> bool {
        self.features.contains(READ_ONLY)
    }

    fn read(&mut self, first: u64, sectors: &mut [Sector]) -> Result<(), Error> {
        for (sector, part) in (first..)
            .step_by(MOST_SECTORS)
            .zip(sectors.chunks_mut(MOST_SECTORS))
        {
            self.request(READ, sector, part.len())?;
            self.memory.add(DATA).copy_to(part.as_flattened_mut());
        }
        Ok(())
    }

    fn write(&mut self, first: u64, sectors: &[Sector]) -> Result<(), Error> {
        for (sector, part) in (first..)
            .step_by(MOST_SECTORS)
            .zip(sectors.chunks(MOST_SECTORS))
        {
            self.memory.add(DATA).copy_from(part.as_flattened());
            self.request(WRITE, sector, part.len())?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        // A device without the feature has no cache to flush.
        if self.features.contains(HAS_FLUSH) {
            self.request(FLUSH, 0, 0)?;
        }
        Ok(())
    }

    fn interrupted(&mut self) {
        self.transport.ack_interrupt();
    }
}
