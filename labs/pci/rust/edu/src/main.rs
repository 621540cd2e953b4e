//! A driver for QEMU's `edu`, a PCI card that is made for learning on.

#![no_std]
#![no_main]

mod protocol;

use pome::service::{ClientId, Saved};
use pome_driver::hardware::Mmio;
use pome_driver::pci;
use protocol::{Error, MAX_FACTORIAL, MEMORY_SIZE};

pome::main!(main);

// The registers, by their offsets in BAR 0.
const IDENTIFICATION: usize = 0x00;
// @solution
const LIVENESS: usize = 0x04;
const FACTORIAL: usize = 0x08;
const STATUS: usize = 0x20;
const INTERRUPT_STATUS: usize = 0x24;
const INTERRUPT_ACKNOWLEDGE: usize = 0x64;
const DMA_SOURCE: usize = 0x80;
const DMA_DESTINATION: usize = 0x88;
const DMA_COUNT: usize = 0x90;
const DMA_COMMAND: usize = 0x98;

const STATUS_COMPUTING: u32 = 0x01;
const STATUS_INTERRUPT_AFTER_FACTORIAL: u32 = 0x80;
const DMA_RUNNING: u32 = 0x01;
const DMA_TO_MEMORY: u32 = 0x02;
const DMA_INTERRUPT: u32 = 0x04;

/// The address by which the card knows its own memory.
const CARD_MEMORY: u32 = 0x4_0000;
// @end

struct Card(Mmio<u8>);

impl Card {
    fn register(&self, offset: usize) -> Mmio<u32> {
        self.0.field(offset)
    }
    // @solution

    /// The card holds its line high until it is told that the cause has been seen.
    fn acknowledge(&self) {
        let causes = self.register(INTERRUPT_STATUS).read();
        self.register(INTERRUPT_ACKNOWLEDGE).write(causes);
    }

    /// An interrupt may be stale, or another device's, so only the card's state says it is done.
    fn wait_until_idle(&self) {
        while self.register(STATUS).read() & STATUS_COMPUTING != 0
            || self.register(DMA_COMMAND).read() & DMA_RUNNING != 0
        {
            pci::wait_for_interrupt();
            self.acknowledge();
        }
    }

    fn transfer(&self, source: u32, destination: u32, count: usize, direction: u32) {
        self.register(DMA_SOURCE).write(source);
        self.register(DMA_DESTINATION).write(destination);
        self.register(DMA_COUNT).write(count as u32);
        self.register(DMA_COMMAND)
            .write(DMA_RUNNING | DMA_INTERRUPT | direction);
        self.wait_until_idle();
    }
    // @end
}

struct Driver {
    card: Card,
    // @solution
    memory: Mmio<u8>,
    // @end
}

// @solution
/// The card's address for a transfer, and its size.
fn on_card(offset: u64, count: u64) -> Result<(u32, usize), Error> {
    match offset.checked_add(count) {
        Some(end) if count > 0 && end <= MEMORY_SIZE as u64 => {
            Ok((CARD_MEMORY + offset as u32, count as usize))
        }
        _ => Err(Error::Refused),
    }
}

// @end
impl protocol::Server for Driver {
    fn invert(&mut self, _client: ClientId, value: u64) -> Result<u64, Error> {
        // @solution
        self.card.register(LIVENESS).write(value as u32);
        Ok(self.card.register(LIVENESS).read().into())
        // @skeleton
        //~ Err(Error::Refused) // TODO
        // @end
    }

    fn factorial(&mut self, _client: ClientId, n: u64) -> Result<u64, Error> {
        // @solution
        if n > MAX_FACTORIAL {
            return Err(Error::Refused);
        }
        self.card.register(FACTORIAL).write(n as u32);
        self.card.wait_until_idle();
        Ok(self.card.register(FACTORIAL).read().into())
        // @skeleton
        //~ Err(Error::Refused) // TODO
        // @end
    }

    fn write(&mut self, client: ClientId, offset: u64, count: u64) -> Result<(), Error> {
        // @solution
        let (address, count) = on_card(offset, count)?;
        let bytes = &mut [0; MEMORY_SIZE][..count];
        client.buffer().read(0, bytes)?;
        self.memory.copy_from(bytes);
        self.card
            .transfer(self.memory.physical(), address, count, 0);
        Ok(())
        // @skeleton
        //~ Err(Error::Refused) // TODO
        // @end
    }

    fn read(&mut self, client: ClientId, offset: u64, count: u64) -> Result<(), Error> {
        // @solution
        let (address, count) = on_card(offset, count)?;
        let bytes = &mut [0; MEMORY_SIZE][..count];
        self.card
            .transfer(address, self.memory.physical(), count, DMA_TO_MEMORY);
        self.memory.copy_to(bytes);
        Ok(client.buffer().write(0, bytes)?)
        // @skeleton
        //~ Err(Error::Refused) // TODO
        // @end
    }

    fn interrupted(&mut self) {
        // @solution
        self.card.acknowledge();
        // @skeleton
        //~ // TODO
        // @end
    }
}

/// Each request can be done again from its start, so the driver needs no saved state.
fn start(_: Saved<()>) -> Result<Driver, &'static str> {
    let card = Card(pci::Device::first()?.memory(0)?);
    let identification = card.register(IDENTIFICATION).read();
    log::info!("the card's identification is {identification:#010x}");
    // @solution
    // The card cannot be reset, so whatever a dead driver started has to run out. Until
    // `pci::dma`, it cannot reach memory.
    card.wait_until_idle();
    card.register(STATUS)
        .write(STATUS_INTERRUPT_AFTER_FACTORIAL);
    let memory = pci::dma()?;
    Ok(Driver { card, memory })
    // @skeleton
    //~ Ok(Driver { card })
    // @end
}

fn main() {
    protocol::serve_with(start)
}
