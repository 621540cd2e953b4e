//! The kernel's own `assembly.rs`, and a stand-in for each thing that it names in `src/x86`.

use pome_abi::TaskId;
use pome_kernel::Kernel;

/// Puts `privileged.s` ahead of the first of the kernel's files, and withdraws it after the last.
macro_rules! include_str {
    ("fast_path.s") => {
        concat!(
            core::include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/tests/verify/fast_paths/privileged.s"
            )),
            core::include_str!("fast_path.s"),
        )
    };
    ("fast_notify.s") => {
        concat!(
            core::include_str!("fast_notify.s"),
            ".purgem mov\n.purgem movabs\n"
        )
    };
    ($file:literal) => {
        core::include_str!($file)
    };
}

#[path = "../../../src/x86/assembly.rs"]
mod assembly;

pub struct Machine {
    pub kernel: Kernel,
    pub timer: timer::Timer,
    pub sse: sse::Sse,
}

impl Machine {
    pub const fn new() -> Self {
        Self {
            kernel: Kernel::new(),
            timer: timer::Timer {
                tsc_at_boot: 0x1234_5678,
                nanoseconds_per_cycle: 0x6543_210F,
                counts_per_tick: 2_000_123,
            },
            sse: sse::Sse {
                saved: [sse::SaveArea::INITIAL; TaskId::TABLE_SIZE],
            },
        }
    }
}

pub static mut MACHINE: Machine = Machine::new();

/// A "physical" address is then one of this process.
const PHYSICAL_WINDOW: u64 = 0;

pub mod cpu {
    use x86_64::structures::gdt::SegmentSelector;
    use x86_64::structures::tss::TaskStateSegment;

    pub const USER_CODE: SegmentSelector = SegmentSelector(0x23);
    pub static mut GDT: [u64; 7] = [0; _];
    pub static mut TSS: TaskStateSegment = TaskStateSegment::new();
}

pub mod entry {
    pub const FIRST_IRQ_VECTOR: u8 = 32;
    pub const TIMER_VECTOR: u8 = 48;
    pub const VECTORS: usize = 64;

    pub extern "C" fn on_kernel_exception() -> ! {
        panic!("the assembly took a task's exception for the kernel's")
    }
}

mod pic {
    pub const SECONDARY: u16 = 0xA0;
    pub const OCW2_EOI: u8 = 0x20;
    pub const FIRST_SECONDARY_VECTOR: u8 = 40;
}

pub mod resume {
    pub const RESUME_PAGE: u64 = 0x7F00_00FF_8000;

    #[derive(Clone, Copy, Default)]
    #[repr(C)]
    pub struct ResumePage {
        stub: [u64; 8],
        pub rcx: u64,
        pub r11: u64,
        pub rip: u64,
    }
}

pub mod sse {
    /// What `fxsave` writes.
    #[derive(Clone, Copy)]
    #[repr(C, align(16))]
    pub struct SaveArea([u64; 64]);

    impl SaveArea {
        const XMM0: usize = 20;
        pub const INITIAL: Self = {
            let mut words = [0; _];
            (words[0], words[3]) = (0x37F, 0x1F80);
            Self(words)
        };

        pub fn xmm0(&mut self) -> &mut u64 {
            &mut self.0[Self::XMM0]
        }
    }

    pub struct Sse {
        pub saved: [SaveArea; pome_abi::TaskId::TABLE_SIZE],
    }
}

pub mod timer {
    pub enum Apic {
        InitialCount = 1,
        CurrentCount = 2,
    }

    impl Apic {
        pub const fn address(self) -> u64 {
            self as u64
        }
    }

    pub struct Timer {
        pub tsc_at_boot: u64,
        pub nanoseconds_per_cycle: u64,
        pub counts_per_tick: u32,
    }
}

mod trace {
    unsafe extern "C" {
        fn left_for_rust();
    }

    pub static IS_TRACING: bool = false;
    pub static ON_SYSCALL: unsafe extern "C" fn() = left_for_rust;
    pub static ON_INTERRUPT: unsafe extern "C" fn() = left_for_rust;
}
