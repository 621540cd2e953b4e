//! The kernel's own output: a panic goes to COM1 and the text screen, and `kprintln!` to COM1.

use core::fmt::{self, Write};

use pome_abi::backtrace::{self, Backtrace};
use pome_abi::layout::PAGE_SIZE;
use x86_64::instructions::{self, port::Port};

use super::kernel_space::{KERNEL_STACK_GUARD, KERNEL_STACK_TOP};

const COM1_DATA: u16 = 0x3F8;
const COM1_LINE_STATUS: u16 = 0x3FD;
const TRANSMITTER_EMPTY: u8 = 0x20;
const TEXT_SCREEN: u64 = 0xB_8000;
const TEXT_CELLS: usize = 80 * 25;
const WHITE_ON_RED: u8 = 0x4F;

/// Counts the cells that it has written on the screen. With `None`, it writes only to COM1.
struct Console(Option<usize>);

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            // SAFETY: sending a byte touches no memory. Only a panic writes to the screen, whose
            // driver will not run again, and the cell is within the screen.
            unsafe {
                while Port::<u8>::new(COM1_LINE_STATUS).read() & TRANSMITTER_EMPTY == 0 {}
                Port::new(COM1_DATA).write(byte);
                if let Some(written) = &mut self.0
                    && !byte.is_ascii_control()
                {
                    let cell = super::physical::<[u8; 2]>(TEXT_SCREEN).add(*written % TEXT_CELLS);
                    cell.write_volatile([byte, WHITE_ON_RED]);
                    *written += 1;
                }
            }
        }
        Ok(())
    }
}

pub fn print(text: fmt::Arguments) {
    _ = write!(Console(None), "kernel: {text}\r\n");
}

pub fn send(backtrace: &Backtrace) {
    _ = write!(Console(None), "\r\n{backtrace}");
}

/// The return addresses on the stack. It is inlined, so that the first frame is still there when the walk begins.
#[inline(always)]
fn calls() -> impl Iterator<Item = u64> {
    let rbp;
    // SAFETY: it only copies a register.
    unsafe { core::arch::asm!("mov {}, rbp", out(reg) rbp, options(nomem, nostack)) };
    let bottom = &raw const KERNEL_STACK_GUARD as u64 + PAGE_SIZE;
    // SAFETY: it is only given aligned addresses in the stack.
    let read = |address| Some(unsafe { (address as *const u64).read_volatile() });
    backtrace::calls(rbp, bottom..&raw const KERNEL_STACK_TOP as u64, read)
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    send(&Backtrace::new("pome-kernel", calls()));
    let mut out = Console(Some(0));
    _ = write!(out, "\r\nkernel panic: {}", panic.message());
    if let Some(location) = panic.location() {
        _ = write!(out, " ({location})\r\n");
    }
    loop {
        instructions::hlt();
    }
}
