//! Finds the devices on the PCI bus.
//!
//! Each *function* of a device has 256 bytes of *configuration space*. That says what the function
//! is, which interrupt line it uses, and in its six base address registers (*BARs*) where its ports
//! and memory are. It is reached through two ports: write an address to one, and then read or write
//! the other.

use alloc::vec::Vec;

use pome_abi::Irq;
use pome_abi::pci::{CONFIGURATION_PORTS, PciId};
use pome_driver::hardware::Port;
use pome_protocols::system::Region;
use virtio_drivers::transport::pci::bus::{
    BarInfo, Command, ConfigurationAccess, DeviceFunction, HeaderType, PciRoot, Status,
};

const CONFIG_ADDRESS: Port = Port(*CONFIGURATION_PORTS.start());
const CONFIG_DATA: Port = CONFIG_ADDRESS.add(4);
const ENABLE: u32 = 1 << 31;

/// An offset in a bridge's configuration space. The second byte there is the bus behind the bridge.
const BUS_NUMBERS: u8 = 0x18;
/// An offset too. The first byte there is the IRQ line, and the second the pin, or zero for none.
const INTERRUPT: u8 = 0x3C;

pub const BARS: usize = 6;

/// Configuration space, by way of the two ports.
struct Ports;

impl Ports {
    fn select(at: DeviceFunction, offset: u8) {
        let slot = at.device << 3 | at.function;
        // The data port moves four bytes at a time, so the offset is rounded down.
        CONFIG_ADDRESS.write_u32(ENABLE | u32::from_le_bytes([offset & !3, slot, at.bus, 0]));
    }
}

impl ConfigurationAccess for Ports {
    fn read_word(&self, at: DeviceFunction, offset: u8) -> u32 {
        Self::select(at, offset);
        CONFIG_DATA.read_u32()
    }

    fn write_word(&mut self, at: DeviceFunction, offset: u8, value: u32) {
        Self::select(at, offset);
        CONFIG_DATA.write_u32(value);
    }

    unsafe fn unsafe_clone(&self) -> Self {
        Self
    }
}

#[derive(Clone, Copy)]
pub struct Function {
    pub at: DeviceFunction,
    pub id: PciId,
    pub class: [u8; 2],
    pub irq: Option<Irq>,
}

/// Adds the functions on `bus`, and those behind its bridges.
pub fn scan(bus: u8, found: &mut Vec<Function>) {
    for (at, info) in PciRoot::new(Ports).enumerate_bus(bus) {
        let [line, pin, ..] = Ports.read_word(at, INTERRUPT).to_le_bytes();
        let function = Function {
            at,
            id: PciId::new(info.vendor_id, info.device_id),
            class: [info.class, info.subclass],
            irq: Irq::new(line.into()).filter(|_| pin != 0 && line != 0),
        };
        found.push(function);
        let [_, behind, ..] = function.read(BUS_NUMBERS).to_le_bytes();
        if info.header_type == HeaderType::PciPciBridge && behind > bus {
            function.set(Command::BUS_MASTER, true);
            scan(behind, found);
        }
    }
}

impl Function {
    pub fn read(&self, offset: u8) -> u32 {
        Ports.read_word(self.at, offset)
    }

    pub fn write(&self, offset: u8, value: u32) {
        Ports.write_word(self.at, offset, value);
    }

    /// Sets or clears bits of its command register.
    pub fn set(&self, bits: Command, on: bool) {
        let mut root = PciRoot::new(Ports);
        let (_, mut command) = root.get_status_command(self.at);
        command.set(bits, on);
        root.set_command(self.at, command);
    }

    /// Whether it wants to interrupt, even if it is not allowed to.
    pub fn is_interrupting(&self) -> bool {
        let (status, _) = PciRoot::new(Ports).get_status_command(self.at);
        status.contains(Status::INTERRUPT_STATUS)
    }

    /// Where the firmware has put its registers. `None` if any lie above 4 GiB.
    pub fn bars(&self) -> Option<[Region; BARS]> {
        let mut regions = [Region::default(); BARS];
        let bars = PciRoot::new(Ports).bars(self.at).ok()?;
        for (region, bar) in regions.iter_mut().zip(bars) {
            let (start, size, is_ports) = match bar {
                None => continue,
                Some(BarInfo::IO { address, size }) => (address.into(), size as u16 as u64, true),
                Some(BarInfo::Memory { address, size, .. }) => (address, size, false),
            };
            u32::try_from(start + size).ok()?;
            // The firmware leaves a BAR at zero if it has found no room for it.
            if start != 0 {
                (region.start, region.size) = (start as u32, size as u32);
                region.is_ports = is_ports.into();
            }
        }
        Some(regions)
    }
}
