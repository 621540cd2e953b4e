//! A print for debugging. The kernel itself never uses it.

/// Sends a line to COM1. The library touches no hardware, so `x86/` sets this at boot.
pub static PRINTER: spin::Once<fn(core::fmt::Arguments)> = spin::Once::new();

/// As `println!`, straight to COM1. In a test on the host it prints nothing.
#[macro_export]
macro_rules! kprintln {
    ($($text:tt)*) => {
        if let Some(print) = $crate::PRINTER.get() {
            print(format_args!($($text)*));
        }
    };
}
