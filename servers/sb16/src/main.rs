//! The Sound Blaster 16.
//!
//! The card cannot read memory by itself. The PC's ISA DMA controller does that for it, on channel
//! 5, going round and round a ring of samples. So there are two chips to program: that controller,
//! and the card's digital signal processor (DSP), which takes commands.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use pome_driver::Driver;
use pome_driver::hardware::{Mmio, Port};
use pome_driver::sound::{Card, Frame, Mixer};

pome_driver::main!(sound, Mixer<SoundBlaster>);

/// ISA DMA reaches only the first 16 MiB. The kernel never allocates below 1 MiB.
const RING_ADDRESS: u32 = 0x8_0000;
/// The card and the DMA controller count in 16-bit words.
const RING_WORDS: u16 = 2 * SoundBlaster::FRAMES as u16;
const INTERRUPTS_PER_ROUND: u16 = 4;

const DSP_RESET: Port = Port(0x226);
const DSP_READ: Port = Port(0x22A);
const DSP_WRITE: Port = Port(0x22C);
const DSP_READ_STATUS: Port = Port(0x22E);
const DSP_ACKNOWLEDGE_16_BIT: Port = Port(0x22F);
/// In the read status: there is a byte to read. In the write port: it cannot take one yet.
const FULL: u8 = 0x80;
/// What the DSP sends after a reset.
const READY: u8 = 0xAA;
/// A port takes a microsecond to read, and the DSP a hundred to reset.
const POLLS: usize = 1000;

// Commands for the DSP.
const SET_OUTPUT_RATE: u8 = 0x41;
const PLAY_16_BIT_AUTO_INIT: u8 = 0xB6;
const SIGNED_STEREO: u8 = 0x30;
const PAUSE_16_BIT: u8 = 0xD5;

const DMA_PAGE: Port = Port(0x8B);
const DMA_ADDRESS: Port = Port(0xC4);
const DMA_COUNT: Port = Port(0xC6);
const DMA_MASK: Port = Port(0xD4);
const DMA_MODE: Port = Port(0xD6);
/// The address and the count are each two bytes through one port. A write here makes the low one
/// next.
const DMA_CLEAR_FLIP_FLOP: Port = Port(0xD8);
/// It is number 1 of the second controller, which has channels 4 to 7.
const CHANNEL_5: u8 = 1;
const MASKED: u8 = 0x04;
/// Read memory a word at a time, and start again at the end.
const SINGLE_AUTO_INIT_READ: u8 = 0x58;

struct SoundBlaster;

/// Stops the card, whatever it was in the middle of, and tells whether it answered.
fn reset() -> bool {
    DSP_RESET.write(1);
    // The pulse must last 3 µs.
    for _ in 0..4 {
        DSP_READ_STATUS.read();
    }
    DSP_RESET.write(0);
    DMA_MASK.write(CHANNEL_5 | MASKED);
    (0..POLLS).any(|_| DSP_READ_STATUS.read() & FULL != 0 && DSP_READ.read() == READY)
}

fn command(bytes: &[u8]) {
    for &byte in bytes {
        while DSP_WRITE.read() & FULL != 0 {}
        DSP_WRITE.write(byte);
    }
}

impl Driver for SoundBlaster {
    fn start() -> Result<Self, &'static str> {
        if !reset() {
            return Err("this machine has no Sound Blaster 16");
        }
        Ok(Self)
    }

    fn park() {
        reset();
    }
}

impl Card for SoundBlaster {
    /// Over twice the highest playable pitch.
    const RATE: u32 = 32_000;
    const FRAMES: usize = 4096;

    fn ring(&self) -> Mmio<Frame> {
        Mmio::at(RING_ADDRESS)
    }

    fn play(&mut self) {
        DMA_MASK.write(CHANNEL_5 | MASKED);
        DMA_MODE.write(CHANNEL_5 | SINGLE_AUTO_INIT_READ);
        DMA_PAGE.write((RING_ADDRESS >> 16) as u8);
        DMA_CLEAR_FLIP_FLOP.write(0);
        DMA_ADDRESS.write_all(&((RING_ADDRESS / 2) as u16).to_le_bytes());
        DMA_COUNT.write_all(&(RING_WORDS - 1).to_le_bytes());
        DMA_MASK.write(CHANNEL_5);

        let [high, low] = (Self::RATE as u16).to_be_bytes();
        command(&[SET_OUTPUT_RATE, high, low]);
        let [low, high] = (RING_WORDS / INTERRUPTS_PER_ROUND - 1).to_le_bytes();
        command(&[PLAY_16_BIT_AUTO_INIT, SIGNED_STEREO, low, high]);
    }

    fn stop(&mut self) {
        command(&[PAUSE_16_BIT]);
    }

    fn position(&mut self) -> usize {
        DMA_CLEAR_FLIP_FLOP.write(0);
        let read = || u16::from_le_bytes([DMA_COUNT.read(), DMA_COUNT.read()]);
        // The count moves on between its two bytes, so read until the high one holds still.
        let (mut last, mut count) = (read(), read());
        while last >> 8 != count >> 8 {
            last = count;
            count = read();
        }
        // It counts down from `RING_WORDS - 1`, so its inverse counts the words played.
        usize::from(!count % RING_WORDS) / 2
    }

    fn acknowledge(&mut self) {
        DSP_ACKNOWLEDGE_16_BIT.read();
    }
}
