//! The 16550. The `uart_16550` crate is not used, as setting it up empties the receiver, and a
//! restart must lose nothing.

use pome_driver::Driver;
use pome_driver::hardware::Port;

const DATA: Port = Port(0x3F8);
const INTERRUPT_ENABLE: Port = Port(0x3F9);
const FIFO_CONTROL: Port = Port(0x3FA);
const INTERRUPT_IDENTIFICATION: Port = Port(0x3FA);
const LINE_CONTROL: Port = Port(0x3FB);
const MODEM_CONTROL: Port = Port(0x3FC);
const LINE_STATUS: Port = Port(0x3FD);

const IER_DATA_READY: u8 = 0x01;
const FCR_ENABLE_TRIGGER_14: u8 = 0xC1;
const IIR_FIFOS_ENABLED: u8 = 0xC0;
const LCR_8N1: u8 = 0x03;
const LCR_DIVISOR_LATCH: u8 = 0x80;
const MCR_DTR_RTS_OUT2: u8 = 0x0B;
const LSR_DATA_READY: u8 = 0x01;
const LSR_TRANSMITTER_EMPTY: u8 = 0x20;
const DIVISOR_115200_BAUD: u8 = 1;

pub struct Uart;

impl Driver for Uart {
    fn start() -> Result<Self, &'static str> {
        LINE_CONTROL.write(LCR_DIVISOR_LATCH | LCR_8N1);
        DATA.write(DIVISOR_115200_BAUD);
        INTERRUPT_ENABLE.write(0);
        LINE_CONTROL.write(LCR_8N1);
        MODEM_CONTROL.write(MCR_DTR_RTS_OUT2);
        INTERRUPT_ENABLE.write(IER_DATA_READY);
        // Turning the FIFOs on empties them. If input is arriving already, do without.
        if INTERRUPT_IDENTIFICATION.read() & IIR_FIFOS_ENABLED == 0 && !Self.has_byte() {
            FIFO_CONTROL.write(FCR_ENABLE_TRIGGER_14);
        }
        Ok(Self)
    }
}

impl Uart {
    pub fn has_byte(&self) -> bool {
        // With no UART, the port reads as all ones.
        let status = LINE_STATUS.read();
        status & LSR_DATA_READY != 0 && status != 0xFF
    }

    /// The port to read a waiting byte from.
    pub fn waiting_byte(&mut self) -> Option<Port> {
        self.has_byte().then_some(DATA)
    }

    pub fn can_send(&self) -> bool {
        LINE_STATUS.read() & LSR_TRANSMITTER_EMPTY != 0
    }

    pub fn send(&mut self, byte: u8) {
        DATA.write(byte);
    }
}
