//! The kernel's binary: the logic of the library, on an x86_64 machine.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(target_os = "none")]
mod syscall;
#[cfg(target_os = "none")]
mod x86;

#[cfg(target_os = "none")]
type Result<T = ()> = core::result::Result<T, pome_abi::Error>;

#[cfg(not(target_os = "none"))]
fn main() -> Result<(), &'static str> {
    Err("the kernel runs in QEMU: try `cargo xtask run`")
}
