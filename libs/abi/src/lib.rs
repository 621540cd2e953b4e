//! What the kernel, the tasks and the image builder agree on.

#![no_std]
#![forbid(unsafe_code)]

mod aliases;
pub mod backtrace;
pub mod files;
pub mod hardware;
pub mod image;
pub mod layout;
mod message;
pub mod pci;
pub mod protocol;
mod role;
pub mod rules;
pub mod storage;
mod syscall;
mod task;
pub mod trace;

pub use message::{Fault, Message, Notifications};
pub use role::Role;
pub use syscall::{Access, Error, Grant, Inspection, InterruptedCall, ShareMode, Syscall};
pub use task::{
    Capability, Endpoint, Irq, Priority, Quota, Slot, StartReason, TaskId, TaskReport, TaskState,
};

/// Declares a fieldless enum that can be rebuilt from an untrusted number.
#[macro_export]
macro_rules! numbered_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $number:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        $visibility enum $name { $($(#[$variant_meta])* $variant = $number,)* }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Their names, each followed by a space.
            pub const NAMES: &str = concat!($(stringify!($variant), " "),*);

            /// The variant with this number, if there is one.
            #[inline]
            pub const fn from_number(number: u64) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
