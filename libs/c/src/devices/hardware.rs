//! Ports, device memory and PCI. The CPU ends a program that touches what its table does not grant.

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;

use pome_driver::hardware::Mmio;
use pome_driver::pci::{self, Device};

macro_rules! export_port {
    ($bits:literal, $register:literal, $suffix:literal) => {
        assembly!(
            concat!("pome_in", $bits),
            [
                "mov edx, edi; xor eax, eax",
                concat!("in ", $register, ", dx; ret")
            ]
        );
        assembly!(
            concat!("pome_out", $bits),
            [
                "mov edx, edi; mov eax, esi",
                concat!("out dx, ", $register, "; ret")
            ]
        );
        assembly!(
            concat!("pome_in", $bits, "_string"),
            [
                "mov rcx, rdx; mov edx, edi; mov rdi, rsi",
                concat!("rep ins", $suffix, "; ret")
            ]
        );
        assembly!(
            concat!("pome_out", $bits, "_string"),
            [
                "mov rcx, rdx; mov edx, edi",
                concat!("rep outs", $suffix, "; ret")
            ]
        );
    };
}

export_port!(8, "al", "b");
export_port!(16, "ax", "w");
export_port!(32, "eax", "d");

export!(
    pome_device_memory,
    pome_pci_memory,
    pome_pci_ports,
    pome_pci_config,
    pome_dma
);
export!(pome_wait_for_interrupt = wait_for_interrupt);

extern "C" fn pome_device_memory(physical: u32) -> *mut c_void {
    Mmio::<u8>::at(physical).pointer().cast()
}

fn device_and_bar(bar: c_int) -> Option<(Device, u8)> {
    Device::first().ok().zip(bar.try_into().ok())
}

extern "C" fn pome_pci_memory(bar: c_int) -> *mut c_void {
    let memory = device_and_bar(bar).and_then(|(device, bar)| device.memory(bar).ok());
    memory.map_or(null_mut(), |memory| memory.pointer().cast())
}

extern "C" fn pome_pci_ports(bar: c_int) -> u16 {
    let ports = device_and_bar(bar).and_then(|(device, bar)| device.ports(bar).ok());
    ports.map_or(0, |first| first.0)
}

extern "C" fn pome_pci_config(offset: u8) -> u32 {
    Device::first().map_or(u32::MAX, |device| device.read_config(offset))
}

extern "C" fn pome_dma(physical: Option<&mut u64>) -> *mut c_void {
    let Ok(memory) = pci::dma() else {
        return null_mut();
    };
    if let Some(physical) = physical {
        *physical = memory.physical().into();
    }
    memory.pointer().cast()
}

extern "C" fn wait_for_interrupt() {
    pci::wait_for_interrupt();
}
