//! The PCI devices that a driver's `pci` key grants it, and its memory for DMA.
//!
//! `init` starts such a driver only if the machine has one of its devices. Their interrupts arrive
//! as any others do, in `interrupted`, which must clear the cause in the device.

use pome_abi::Notifications;
use pome_protocols::system::{CLIENT, Region};
use pome_rt::sys;

use crate::hardware::{Mmio, Port};

type Result<T> = core::result::Result<T, &'static str>;

/// One of this driver's devices.
#[derive(Clone, Copy, Debug)]
pub struct Device(u8);

impl Device {
    /// Every device that has one of the driver's ids, in the order of `lspci`.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=u8::MAX).map_while(|index| CLIENT.pci_bar(index, 0).ok().map(|_| Self(index)))
    }

    pub fn first() -> Result<Self> {
        Self::all()
            .next()
            .ok_or("it has no device; give it `pci` in its table")
    }

    fn bar(self, bar: u8) -> Region {
        CLIENT.pci_bar(self.0, bar).unwrap_or_default()
    }

    /// In bytes or ports. It is zero for a BAR that the device does not have.
    pub fn bar_size(self, bar: u8) -> usize {
        self.bar(bar).size as usize
    }

    /// The first port of a BAR.
    pub fn ports(self, bar: u8) -> Result<Port> {
        match self.bar(bar) {
            Region { is_ports: 0, .. } => Err("that BAR of its device has no ports"),
            region => Ok(Port(region.start as u16)),
        }
    }

    /// The start of a BAR of memory. [`Mmio::field`] gives its registers.
    pub fn memory(self, bar: u8) -> Result<Mmio<u8>> {
        match self.bar(bar) {
            region if region.is_ports == 0 && region.size > 0 => Ok(Mmio::at(region.start)),
            _ => Err("that BAR of its device has no memory"),
        }
    }

    /// The 32 bits of its configuration space that hold `offset`.
    pub fn read_config(self, offset: u8) -> u32 {
        CLIENT.read_pci_config(self.0, offset).unwrap_or(u32::MAX)
    }

    /// Writes 32 bits, from offset 0x40 on. The header before that is `init`'s.
    pub fn write_config(self, offset: u8, value: u32) -> Result<()> {
        let written = CLIENT.write_pci_config(self.0, offset, value);
        written.or(Err("the header of configuration space cannot be written"))
    }
}

/// The role's `dma_kib` of memory, which starts on a page. It keeps what the last driver left there.
///
/// This also lets the driver's devices reach memory, which they cannot since the last driver ended.
/// So first stop whatever that one had them doing.
pub fn dma() -> Result<Mmio<u8>> {
    match CLIENT.start_dma() {
        Ok(region) => Ok(Mmio::at(region.start)),
        Err(pome_protocols::Error::NotPermitted) => Err("it has no `dma_kib` in its table"),
        Err(_) => Err("too little memory is left in one piece for its DMA; boot anew"),
    }
}

/// Sleeps until a device may have interrupted, in the middle of a request. The watchdog allows it.
pub fn wait_for_interrupt() {
    _ = CLIENT.rearm_pci();
    sys::wait(Notifications::PCI);
}
