//! Turning the machine off, and resetting it.

use pome_driver::hardware::Port;

/// ACPI's, where SeaBIOS puts it on both of QEMU's machines.
const PM1A_CONTROL: Port = Port(0x604);
const SLEEP_ENABLE: u16 = 1 << 13;
const RESET_CONTROL: Port = Port(0xCF9);
const RESET_SYSTEM: u8 = 0x06;

pub fn off() {
    PM1A_CONTROL.write_u16(SLEEP_ENABLE);
}

pub fn reset() {
    RESET_CONTROL.write(RESET_SYSTEM);
}
