//! Virtio over PCI, for drivers that can be killed.
//!
//! Virtio is a family of devices that are made for virtual machines: disks, keyboards and more. All
//! are set up alike, and all move data through a [`Ring`].
//!
//! The `virtio-drivers` crate finds a device's registers and speaks to them. Its queues are not
//! used: they live on the heap, where they would die with their driver, and they wait by spinning.

#![no_std]

mod ring;

use core::ops::Range;
use core::ptr::NonNull;

use pome_driver::hardware::Mmio;
use pome_driver::pci::Device;
use virtio_drivers::transport::pci::bus::{ConfigurationAccess, DeviceFunction, PciRoot};
use virtio_drivers::{BufferDirection, Hal, PhysAddr};

pub use ring::{Descriptor, Ring};
pub use virtio_drivers::transport::pci::PciTransport;
pub use virtio_drivers::transport::{DeviceStatus, Transport};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct Features: u64 {
        const VERSION_1 = 1 << 32;
        const _ = !0;
    }
}

/// Finds the device's registers, and leaves it as it is.
pub fn open(device: Device) -> Result<PciTransport, &'static str> {
    let mut root = PciRoot::new(Configuration { device, sized: 0 });
    // `Configuration` has only the one function, so any address will do.
    let function = DeviceFunction {
        bus: 0,
        device: 0,
        function: 0,
    };
    PciTransport::new::<Addresses, _>(&mut root, function).or(Err("its device is not virtio 1.0"))
}

/// The crate learns a BAR's size by writing ones to it, which only `init` may do. This answers as
/// the device would, and drops every write.
#[derive(Clone)]
struct Configuration {
    device: Device,
    /// A bit for each BAR that ones have been written to.
    sized: u8,
}

/// Where the six BARs are in configuration space, at four bytes each.
const BARS: Range<u8> = 0x10..0x28;

/// The number of the BAR at `offset`, if there is one.
fn bar_at(offset: u8) -> Option<u8> {
    BARS.contains(&offset).then(|| (offset - BARS.start) / 4)
}

impl ConfigurationAccess for Configuration {
    fn read_word(&self, _: DeviceFunction, offset: u8) -> u32 {
        match bar_at(offset).filter(|bar| self.sized & 1 << bar != 0) {
            // The upper half of a 64-bit BAR has no size of its own, and so reads as all ones.
            Some(bar) => !(self.device.bar_size(bar) as u32).saturating_sub(1),
            None => self.device.read_config(offset),
        }
    }

    fn write_word(&mut self, _: DeviceFunction, offset: u8, value: u32) {
        if let Some(bar) = bar_at(offset) {
            let others = self.sized & !(1 << bar);
            self.sized = others | u8::from(value == u32::MAX) << bar;
        }
    }

    unsafe fn unsafe_clone(&self) -> Self {
        self.clone()
    }
}

/// Of the crate's hardware layer, a transport uses only `mmio_phys_to_virt`.
struct Addresses;

// SAFETY: `init` has mapped every BAR of the device where `Mmio` looks for it.
unsafe impl Hal for Addresses {
    unsafe fn mmio_phys_to_virt(physical: PhysAddr, _: usize) -> NonNull<u8> {
        NonNull::new(Mmio::at(physical as u32).pointer()).expect("devices are not mapped at zero")
    }

    fn dma_alloc(_: usize, _: BufferDirection) -> (PhysAddr, NonNull<u8>) {
        unreachable!()
    }

    unsafe fn dma_dealloc(_: PhysAddr, _: NonNull<u8>, _: usize) -> i32 {
        unreachable!()
    }

    unsafe fn share(_: NonNull<[u8]>, _: BufferDirection) -> PhysAddr {
        unreachable!()
    }

    unsafe fn unshare(_: PhysAddr, _: NonNull<[u8]>, _: BufferDirection) {
        unreachable!()
    }
}
