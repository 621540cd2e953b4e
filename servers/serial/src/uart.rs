//! The 16550 UART, which is the chip behind a serial port. It has eight registers on consecutive
//! ports, and the prefix of each constant below is its register's name in the data sheet.
//!
//! The `uart_16550` crate is not used, as setting it up empties the receiver, and a restart must
//! lose nothing.

#![no_std]

use pome_driver::Driver;
use pome_driver::hardware::Port;

pub type Com1 = Uart<0x3F8>;
pub type Com2 = Uart<0x2F8>;

const IER_DATA_READY: u8 = 0x01;
/// Turn the FIFOs on, and interrupt when 14 bytes are waiting or the line pauses.
const FCR_ENABLE_TRIGGER_14: u8 = 0xC1;
const IIR_FIFOS_ENABLED: u8 = 0xC0;
/// Eight data bits, no parity and one stop bit.
const LCR_8N1: u8 = 0x03;
/// While this is set, the first two ports hold the divisor that sets the speed.
const LCR_DIVISOR_LATCH: u8 = 0x80;
/// On a PC, OUT2 connects the UART to its interrupt line.
const MCR_DTR_RTS_OUT2: u8 = 0x0B;
const LSR_DATA_READY: u8 = 0x01;
const LSR_TRANSMITTER_EMPTY: u8 = 0x20;
const DIVISOR_115200_BAUD: u8 = 1;
/// What a port reads as when no device is behind it.
const NO_DEVICE: u8 = 0xFF;

/// The UART whose registers start at port `BASE`. If the machine has none there, what is sent is
/// lost and nothing arrives.
pub struct Uart<const BASE: u16>;

impl<const BASE: u16> Driver for Uart<BASE> {
    fn start() -> Result<Self, &'static str> {
        Self::LINE_CONTROL.write(LCR_DIVISOR_LATCH | LCR_8N1);
        Self::DATA.write(DIVISOR_115200_BAUD);
        Self::INTERRUPT_ENABLE.write(0);
        Self::LINE_CONTROL.write(LCR_8N1);
        Self::MODEM_CONTROL.write(MCR_DTR_RTS_OUT2);
        Self::INTERRUPT_ENABLE.write(IER_DATA_READY);
        // Turning the FIFOs on empties them. If input is arriving already, do without.
        if Self::INTERRUPT_IDENTIFICATION.read() & IIR_FIFOS_ENABLED == 0 && !Self.has_byte() {
            Self::FIFO_CONTROL.write(FCR_ENABLE_TRIGGER_14);
        }
        Ok(Self)
    }
}

impl<const BASE: u16> Uart<BASE> {
    const DATA: Port = Port(BASE);
    const INTERRUPT_ENABLE: Port = Port(BASE + 1);
    const FIFO_CONTROL: Port = Port(BASE + 2);
    const INTERRUPT_IDENTIFICATION: Port = Port(BASE + 2);
    const LINE_CONTROL: Port = Port(BASE + 3);
    const MODEM_CONTROL: Port = Port(BASE + 4);
    const LINE_STATUS: Port = Port(BASE + 5);

    pub fn is_present(&self) -> bool {
        Self::LINE_CONTROL.read() == LCR_8N1
    }

    pub fn has_byte(&self) -> bool {
        let status = Self::LINE_STATUS.read();
        status & LSR_DATA_READY != 0 && status != NO_DEVICE
    }

    /// The port to read a waiting byte from.
    pub fn waiting_byte(&mut self) -> Option<Port> {
        self.has_byte().then_some(Self::DATA)
    }

    pub fn can_send(&self) -> bool {
        Self::LINE_STATUS.read() & LSR_TRANSMITTER_EMPTY != 0
    }

    pub fn send(&mut self, byte: u8) {
        Self::DATA.write(byte);
    }
}
