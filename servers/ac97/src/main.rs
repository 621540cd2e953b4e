//! Intel's 82801AA AC'97 sound controller, a PCI device that reads its samples by DMA.
//!
//! It is given a list of 32 buffers, and plays them in turn until the one that is marked as the
//! last. Here the buffers are the parts of one ring, and each interrupt moves the mark on. The
//! registers have the names of Intel's data sheet.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome_driver::Driver;
use pome_driver::hardware::{Mmio, Port};
use pome_driver::pci::{self, Device};
use pome_driver::sound::{Card, Frame, Mixer};

pome_driver::main!(sound, Mixer<Ac97>);

// The codec's mixer, in BAR 0.
const MASTER_VOLUME: u16 = 0x02;
const PCM_OUT_VOLUME: u16 = 0x18;
const LOUDEST: u16 = 0;

// The bus master's channel for PCM out, in BAR 1.
/// The address of the list of buffers.
const PO_BDBAR: u16 = 0x10;
/// The index of the current buffer.
const PO_CIV: u16 = 0x14;
/// The index of the last valid one, after which the card halts.
const PO_LVI: u16 = 0x15;
/// The status.
const PO_SR: u16 = 0x16;
/// How many samples are left in the current buffer.
const PO_PICB: u16 = 0x18;
/// The control register.
const PO_CR: u16 = 0x1B;
const GLOB_CNT: u16 = 0x2C;

const SR_INTERRUPTS: u16 = 0x1C;
const CR_RUN: u8 = 0x01;
const CR_RESET: u8 = 0x02;
const CR_INTERRUPT_ON_COMPLETION: u8 = 0x10;
const GLOB_CNT_END_COLD_RESET: u32 = 0x02;

const BUFFERS: usize = 32;
const BUFFER_FRAMES: usize = Ac97::FRAMES / BUFFERS;
const BUFFERS_PER_INTERRUPT: usize = 4;
/// In a buffer's descriptor, beside its length in samples.
const INTERRUPT_ON_COMPLETION: u32 = 1 << 31;

struct Ac97 {
    channel: Port,
    /// The ring, and then the list of buffers.
    memory: Mmio<u8>,
}

fn reset(channel: Port) {
    channel.add(PO_CR).write(0);
    channel.add(PO_CR).write(CR_RESET);
    while channel.add(PO_CR).read() & CR_RESET != 0 {}
}

impl Driver for Ac97 {
    fn start() -> Result<Self, &'static str> {
        let device = Device::first()?;
        let (mixer, channel) = (device.ports(0)?, device.ports(1)?);
        reset(channel);
        channel.add(GLOB_CNT).write_u32(GLOB_CNT_END_COLD_RESET);
        mixer.add(MASTER_VOLUME).write_u16(LOUDEST);
        mixer.add(PCM_OUT_VOLUME).write_u16(LOUDEST);
        let memory = pci::dma()?;
        Ok(Self { channel, memory })
    }

    fn park() {
        if let Ok(channel) = Device::first().and_then(|device| device.ports(1)) {
            reset(channel);
        }
    }
}

impl Ac97 {
    /// Lets the card go once round the ring. If this driver hangs, it then falls silent.
    fn extend_list(&self) {
        let current = self.channel.add(PO_CIV).read();
        let last = (usize::from(current) + BUFFERS - 1) % BUFFERS;
        self.channel.add(PO_LVI).write(last as u8);
    }
}

impl Card for Ac97 {
    const RATE: u32 = 48_000;
    const FRAMES: usize = 8192;

    fn ring(&self) -> Mmio<Frame> {
        self.memory.field(0)
    }

    fn play(&mut self) {
        let list = self.ring().add(Self::FRAMES).field::<[u32; 2]>(0);
        for index in 0..BUFFERS {
            let address = self.ring().add(index * BUFFER_FRAMES).physical();
            let interrupts = (index + 1).is_multiple_of(BUFFERS_PER_INTERRUPT);
            let flags = if interrupts {
                INTERRUPT_ON_COMPLETION
            } else {
                0
            };
            list.add(index)
                .write([address, flags | (2 * BUFFER_FRAMES as u32)]);
        }
        self.channel.add(PO_BDBAR).write_u32(list.physical());
        self.extend_list();
        self.channel
            .add(PO_CR)
            .write(CR_RUN | CR_INTERRUPT_ON_COMPLETION);
    }

    fn stop(&mut self) {
        reset(self.channel);
    }

    fn position(&mut self) -> usize {
        loop {
            let current = self.channel.add(PO_CIV).read();
            let left = usize::from(self.channel.add(PO_PICB).read_u16()) / 2;
            // If the card has moved to the next buffer between the two reads, try again.
            if self.channel.add(PO_CIV).read() == current {
                return ((usize::from(current) + 1) * BUFFER_FRAMES - left) % Self::FRAMES;
            }
        }
    }

    fn acknowledge(&mut self) {
        self.channel.add(PO_SR).write_u16(SR_INTERRUPTS);
        self.extend_list();
    }
}
