//! Ports and device memory.
//!
//! Using them is safe, because the CPU allows only what `system.toml` grants: anything else ends
//! the driver. The exception is a device that does DMA, which can write anywhere.

use core::cell::Cell;
use core::marker::PhantomData;

use pome_abi::layout::DEVICES;
use zerocopy::{FromBytes, IntoBytes};

/// An I/O port.
#[derive(Clone, Copy, Debug)]
pub struct Port(pub u16);

macro_rules! on_the_machine {
    ($operation:expr) => {{
        #[cfg(target_os = "none")]
        // SAFETY: see the module's comment.
        unsafe {
            $operation
        }
        #[cfg(not(target_os = "none"))]
        panic!("ports exist only inside Pome")
    }};
}

#[cfg_attr(not(target_os = "none"), allow(unused_variables))]
impl Port {
    #[inline]
    pub fn read(self) -> u8 {
        on_the_machine!(x86_64::instructions::port::Port::new(self.0).read())
    }

    #[inline]
    pub fn write(self, value: u8) {
        on_the_machine!(x86_64::instructions::port::Port::new(self.0).write(value))
    }

    #[inline]
    pub fn read_u16(self) -> u16 {
        on_the_machine!(x86_64::instructions::port::Port::new(self.0).read())
    }

    #[inline]
    pub fn write_u16(self, value: u16) {
        on_the_machine!(x86_64::instructions::port::Port::new(self.0).write(value))
    }

    /// Reads and stores in one instruction, so that no kill can fall between the two.
    #[inline]
    pub fn read_into(self, destination: &Cell<u8>) {
        on_the_machine!(core::arch::asm!(
            "insb",
            in("dx") self.0,
            inout("rdi") destination.as_ptr() => _,
            options(nostack),
        ))
    }
}

/// A `T` at a physical address.
#[derive(Clone, Copy, Debug)]
pub struct Mmio<T> {
    physical: u32,
    contents: PhantomData<T>,
}

impl<T: FromBytes + IntoBytes + Copy> Mmio<T> {
    pub const fn at(physical: u32) -> Self {
        assert!((physical as usize).is_multiple_of(align_of::<T>()));
        Self {
            physical,
            contents: PhantomData,
        }
    }

    /// The `T` that lies `count` of them further on.
    pub const fn add(self, count: usize) -> Self {
        Self::at(self.physical + (count * size_of::<T>()) as u32)
    }

    /// Where it is in this driver's address space.
    #[inline]
    pub fn pointer(self) -> *mut T {
        (DEVICES + u64::from(self.physical)) as *mut T
    }

    pub fn read(self) -> T {
        // SAFETY: it is aligned, and lies where only devices are mapped.
        unsafe { self.pointer().read_volatile() }
    }

    pub fn write(self, value: T) {
        // SAFETY: as above.
        unsafe { self.pointer().write_volatile(value) }
    }

    /// Copies to memory, such as a framebuffer, that takes accesses of any size and order.
    pub fn copy_from(self, values: &[T]) {
        assert!(u32::try_from(size_of_val(values)).is_ok());
        // SAFETY: as above.
        unsafe {
            self.pointer()
                .copy_from_nonoverlapping(values.as_ptr(), values.len())
        };
        core::hint::black_box(self.pointer());
    }
}
