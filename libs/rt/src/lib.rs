//! What every task needs: an entry point, system calls, a heap, a panic handler and a logger.
//!
//! Programs also compile for the host, so that editors and `cargo check` understand them and
//! their logic can be tested there. A system call on the host panics.

#![no_std]

#[cfg(not(target_os = "none"))]
extern crate std;

mod aliases;
#[cfg(target_os = "none")]
mod heap;
mod logger;
pub mod memory;
mod process;
pub mod sys;
mod task_page;

#[doc(hidden)]
pub use aliases::Letter;
pub use process::{EXTRA, Ending, Termination, args, exit, exit_with, extras, name};
pub use task_page::{PageText, TaskPage};

#[doc(hidden)]
pub mod macro_support {
    pub use pome_abi::StartReason;

    pub use crate::process::{run, run_on_host};

    /// The address that the build has chosen, or else the linker's usual one.
    pub const fn link_address(chosen: Option<&str>) -> u32 {
        let Some(digits) = chosen else {
            return 0x20_0000;
        };
        match u32::from_str_radix(digits, 16) {
            Ok(address) => address,
            Err(_) => panic!("a POME_ADDRESS variable must hold hexadecimal digits"),
        }
    }
}

/// Makes `$main`, a function of the [`StartReason`](pome_abi::StartReason), the program.
#[macro_export]
macro_rules! entry {
    ($main:expr) => {
        // For `program.ld`. Cargo compiles a program again only if its own variable changes.
        #[cfg(target_os = "none")]
        ::core::arch::global_asm!(
            ".global POME_ADDRESS",
            ".set POME_ADDRESS, {}",
            const $crate::macro_support::link_address(
                option_env!(concat!("POME_ADDRESS_", env!("CARGO_CRATE_NAME")))
            ),
        );

        const _: () = {
            use $crate::macro_support::{StartReason, run, run_on_host};

            #[unsafe(export_name = "pome_main")]
            extern "C" fn pome_entry(reason: StartReason) -> ! {
                run(reason, $main)
            }

            #[cfg(not(target_os = "none"))]
            #[unsafe(export_name = "main")]
            extern "C" fn host_entry() -> i32 {
                run_on_host()
            }
        };
    };
}
