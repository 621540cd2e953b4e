//! The kernel's logic on the host, driven as `syscall.rs` and `x86/entry.rs` drive it.

mod capabilities;
mod messages;
mod queue;
mod scheduler;

use pome_abi::{Capability, Endpoint, Priority, Slot};
use pome_kernel::{Kernel, Registers, TaskIndex};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn endpoint(number: u64) -> Endpoint {
    Endpoint::new(number).unwrap()
}

/// Starts a task that can call every endpoint below 4, each by the slot of that number.
fn start(kernel: &mut Kernel, priority: u8) -> TaskIndex {
    let index = kernel.create(Priority(priority)).unwrap();
    for number in 0..4 {
        let capability = Capability::Call(endpoint(number));
        kernel.grant(index, Slot(number), capability).unwrap();
    }
    kernel.start(index, Registers::ZERO);
    index
}

/// Leaves the kernel, and returns the task that runs.
fn leave(kernel: &mut Kernel) -> TaskIndex {
    kernel.scheduler.schedule(&mut kernel.tasks);
    kernel.scheduler.current
}
