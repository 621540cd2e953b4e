//! The kernel's logic: who runs, and how messages pass. It touches no hardware, so it is tested
//! on the host. `x86/` connects it to the machine, and `docs/tour/` walks through both.
//!
//! There is one CPU and one kernel stack, and interrupts are off in the kernel. So the kernel needs
//! no locks, and never sleeps. Each system call or interrupt is a plain function from one state of
//! [`Kernel`] to the next. To block a task is only to change its `state`, and to load another task's
//! registers on the way out.

#![no_std]
#![forbid(unsafe_code)]

// So that `pome_kernel::kprintln!` is spelled the same in the library and in the binary.
extern crate self as pome_kernel;

mod ipc;
mod lifecycle;
mod notify;
mod print;
mod queue;
mod scheduler;
mod task;
mod time;

use pome_abi::{Endpoint, Irq};

pub use ipc::EndpointState;
pub use print::PRINTER;
pub use queue::Queue;
pub use scheduler::Scheduler;
pub use task::{Registers, Task, TaskIndex, Tasks};
pub use time::{Instant, Timers};

/// All that the kernel knows, apart from memory.
pub struct Kernel {
    pub tasks: Tasks,
    pub scheduler: Scheduler,
    pub endpoints: [EndpointState; Endpoint::COUNT],
    pub time: Timers,
    /// For each interrupt line, the driver that is notified.
    pub irq_owners: [Option<TaskIndex>; Irq::COUNT],
}

impl Kernel {
    /// A kernel with only the idle task.
    #[expect(clippy::new_without_default, reason = "it is a constant")]
    pub const fn new() -> Self {
        Self {
            tasks: Tasks::new(),
            scheduler: Scheduler::new(),
            endpoints: [EndpointState::UNUSED; Endpoint::COUNT],
            time: Timers::new(),
            irq_owners: [None; Irq::COUNT],
        }
    }

    /// The task that is running, or that was when the kernel was entered.
    pub fn current(&mut self) -> &mut Task {
        &mut self.tasks[self.scheduler.current]
    }
}
