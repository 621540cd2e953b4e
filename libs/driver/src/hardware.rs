//! The two ways to reach a device's registers: I/O ports, by the `in` and `out` instructions, and
//! memory-mapped I/O (MMIO), by loads and stores.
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

/// What a port can carry: `u8`, `u16` or `u32`.
pub trait Width: sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! widths {
    ($($type:ty),*) => { $(impl Width for $type {} impl sealed::Sealed for $type {})* };
}

widths!(u8, u16, u32);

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
    /// The port that lies `offset` further on.
    pub const fn add(self, offset: u16) -> Self {
        Self(self.0 + offset)
    }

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

    #[inline]
    pub fn read_u32(self) -> u32 {
        on_the_machine!(x86_64::instructions::port::Port::new(self.0).read())
    }

    #[inline]
    pub fn write_u32(self, value: u32) {
        on_the_machine!(x86_64::instructions::port::Port::new(self.0).write(value))
    }

    /// Fills `values` from this one port, by one string instruction.
    #[inline]
    pub fn read_all<T: Width>(self, values: &mut [T]) {
        on_the_machine!(core::arch::asm!(
            ".if {size} == 1; rep insb; .elseif {size} == 2; rep insw; .else; rep insd; .endif",
            size = const size_of::<T>(),
            in("dx") self.0,
            inout("rdi") values.as_mut_ptr() => _,
            inout("rcx") values.len() => _,
            options(nostack),
        ))
    }

    /// Sends `values` to this one port, by one string instruction.
    #[inline]
    pub fn write_all<T: Width>(self, values: &[T]) {
        on_the_machine!(core::arch::asm!(
            ".if {size} == 1; rep outsb; .elseif {size} == 2; rep outsw; .else; rep outsd; .endif",
            size = const size_of::<T>(),
            in("dx") self.0,
            inout("rsi") values.as_ptr() => _,
            inout("rcx") values.len() => _,
            options(nostack, readonly),
        ))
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

    /// The `U` that lies `offset` bytes further on.
    pub const fn field<U: FromBytes + IntoBytes + Copy>(self, offset: usize) -> Mmio<U> {
        Mmio::at(self.physical + offset as u32)
    }

    /// The address to give a device.
    pub const fn physical(self) -> u32 {
        self.physical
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
        // Nothing in the program reads the copy, so the compiler must be kept from dropping it.
        core::hint::black_box(self.pointer());
    }

    /// Copies from such memory.
    pub fn copy_to(self, values: &mut [T]) {
        assert!(u32::try_from(size_of_val(values)).is_ok());
        let source = core::hint::black_box(self.pointer());
        // SAFETY: as above.
        unsafe { source.copy_to_nonoverlapping(values.as_mut_ptr(), values.len()) };
    }
}
