//! The PC speaker. It is wired to channel 2 of the programmable interval timer (PIT), which divides
//! a fixed clock by a number of our choice to make a square wave.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::time::Duration;

use pome_driver::Driver;
use pome_driver::hardware::Port;
use pome_driver::sound::{Hertz, Sound};

pome_driver::main!(sound, Speaker);

const PIT_HERTZ: u32 = 1_193_182;
const PIT_CHANNEL_2: Port = Port(0x42);
const PIT_COMMAND: Port = Port(0x43);
/// Channel 2, a divisor of two bytes with the low one first, and mode 3.
const CHANNEL_2_SQUARE_WAVE: u8 = 0xB6;

const PORT_B: Port = Port(0x61);
/// Bit 0 lets the channel count, and bit 1 connects it to the speaker.
const GATE_AND_SPEAKER: u8 = 0b11;

struct Speaker;

impl Driver for Speaker {
    fn start() -> Result<Self, &'static str> {
        Ok(Self)
    }

    fn park() {
        Self.silence();
    }
}

impl Sound for Speaker {
    fn play(&mut self, pitch: Hertz, _: Duration) {
        let hertz = u32::from(pitch.0);
        // The divisor, rounded to the nearest.
        let [low, high, ..] = ((PIT_HERTZ + hertz / 2) / hertz).to_le_bytes();
        // The command goes with every note, in case a dead driver sent half a divisor.
        PIT_COMMAND.write(CHANNEL_2_SQUARE_WAVE);
        PIT_CHANNEL_2.write(low);
        PIT_CHANNEL_2.write(high);
        PORT_B.write(PORT_B.read() | GATE_AND_SPEAKER);
    }

    fn silence(&mut self) {
        PORT_B.write(PORT_B.read() & !GATE_AND_SPEAKER);
    }
}
