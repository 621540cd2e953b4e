//! Turning the machine off, and resetting it.

use alloc::format;
use core::ops::RangeInclusive;

use pome_abi::image::Program;
use pome_driver::hardware::Port;

use crate::Explained;

/// ACPI's power management register, where SeaBIOS puts it on both of QEMU's machines.
const PM1A_CONTROL: Port = Port(0x604);
const SLEEP_ENABLE: u16 = 1 << 13;
const RESET_CONTROL: Port = Port(0xCF9);
const RESET_SYSTEM: u8 = 0x06;

/// Checks that `init` has been granted the ports. Otherwise using them would make it fault, and
/// that stops the machine.
fn require(init: &Program, mut wanted: RangeInclusive<u16>) -> Explained {
    match wanted.find(|port| !init.ports().any(|owned| owned.contains(port))) {
        Some(port) => Err(format!("system.toml does not give init port {port:#x}")),
        None => Ok(()),
    }
}

pub fn off(init: &Program) -> Explained {
    require(init, PM1A_CONTROL.0..=PM1A_CONTROL.0 + 1)?;
    PM1A_CONTROL.write_u16(SLEEP_ENABLE);
    Ok(())
}

pub fn reset(init: &Program) -> Explained {
    require(init, RESET_CONTROL.0..=RESET_CONTROL.0)?;
    RESET_CONTROL.write(RESET_SYSTEM);
    Ok(())
}
