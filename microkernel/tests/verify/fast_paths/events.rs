//! What can happen next, chosen by a seed, and what the kernel's Rust does about it.

use pome_abi::{
    Capability, Endpoint, InterruptedCall, Irq, Message, Notifications, Priority, Slot, Syscall,
    TaskState,
};
use pome_kernel::{Instant, Kernel, Registers, TaskIndex};
use rand::RngExt;
use rand_pcg::Pcg64;
use x86_64::registers::control::Cr0Flags;
use x86_64::registers::rflags::RFlags;

use super::hardware::Hardware;
use super::machine::Machine;
use super::machine::entry::{FIRST_IRQ_VECTOR, TIMER_VECTOR};
use super::machine::sse::SaveArea;
use crate::dispatch;

pub const MAX_TASKS: usize = 8;
// Each list has both ends of its range.
pub const ENDPOINTS: [u64; 3] = [0, 9, 127];
const SLOTS: [u64; 3] = [0, 50, 63];
const IRQS: [u64; 3] = [0, 8, 15];
const PRIORITIES: [u8; 6] = [1, 1, 2, 2, 17, 31];

pub const TASK_SWITCHED: u64 = Cr0Flags::TASK_SWITCHED.bits();
/// What QEMU lets a task give itself.
pub const FORGED_FLAGS: u64 =
    RFlags::VIRTUAL_8086_MODE.bits() | RFlags::IOPL_LOW.bits() | RFlags::IOPL_HIGH.bits();

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// As the registers say.
    SystemCall,
    Irq(u8),
    FirstUseOfSse,
    Tick,
    // The supervisor's work, which comes with a timer interrupt here.
    Spawn {
        priority: u8,
        serves: Option<u64>,
        irq: u64,
        /// Which endpoint the first slot calls. The others follow.
        rotation: usize,
    },
    Destroy(TaskIndex, InterruptedCall),
    Close(u64),
}

fn pick<T: Copy>(random: &mut Pcg64, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}

fn any_place(random: &mut Pcg64) -> TaskIndex {
    TaskIndex::all()
        .nth(random.random_range(0..MAX_TASKS))
        .unwrap()
}

/// Mostly `usual`, and at times a value that is just wrong, or wrong only in a high bit.
fn mostly(random: &mut Pcg64, usual: u64) -> u64 {
    match random.random_range(0..24) {
        0 => usual ^ 1 << random.random_range(0..64),
        1 => pick(
            random,
            &[0, 1, Slot::SERVE.0, 64, 0xFFFF, 0x1_0000, u64::MAX],
        ),
        _ => usual,
    }
}

impl Event {
    pub fn vector(self) -> Option<u8> {
        match self {
            Self::SystemCall => None,
            Self::Irq(line) => Some(FIRST_IRQ_VECTOR + line),
            Self::FirstUseOfSse => Some(7),
            _ => Some(TIMER_VECTOR),
        }
    }

    /// An event, and the registers with which the current task meets it.
    pub fn choose(random: &mut Pcg64, kernel: &Kernel) -> (Self, Registers) {
        let current = kernel.scheduler.current;
        let words: [u64; size_of::<Registers>() / 8] = std::array::from_fn(|_| random.random());
        let mut registers: Registers = zerocopy::transmute!(words);
        (registers.cs, registers.rflags) = (0x23, registers.rflags & 0x3F_FFFF & !FORGED_FLAGS);

        let some_place = any_place(random);
        let is_vacant = kernel.tasks[some_place].state == TaskState::Vacant;
        let is_idle = current == TaskIndex::IDLE;
        let event = match random.random_range(0..if is_idle { 20 } else { 100 }) {
            0..10 => Self::Irq(pick(random, &IRQS) as u8),
            10..15 if is_vacant => Self::Spawn {
                priority: pick(random, &PRIORITIES),
                serves: Some(pick(random, &ENDPOINTS)).filter(|_| random.random_bool(0.7)),
                irq: pick(random, &IRQS),
                rotation: random.random_range(0..ENDPOINTS.len()),
            },
            15..17 if !is_vacant && some_place != current => {
                Self::Destroy(some_place, pick(random, InterruptedCall::ALL))
            }
            17 => Self::Close(pick(random, &ENDPOINTS)),
            10..20 => Self::Tick,
            20 if !kernel.tasks[current].uses_sse => Self::FirstUseOfSse,
            _ => Self::SystemCall,
        };
        match event {
            Self::SystemCall => choose_call(random, kernel, &mut registers),
            _ if random.random_bool(0.05) => {
                (registers.cs, registers.rflags) = (0, registers.rflags | FORGED_FLAGS);
            }
            _ => {}
        }
        (event, registers)
    }

    /// As `on_syscall` and `on_interrupt` in `x86/entry.rs`, which only build for the guest.
    pub fn handle(self, machine: &mut Machine, hardware: &mut Hardware) {
        let Machine { kernel, timer, sse } = machine;
        let previous = kernel.scheduler.current;
        let area = |index: TaskIndex| usize::from(index.number());
        match self {
            Self::SystemCall => {
                let cycles = u128::from(hardware.tsc - timer.tsc_at_boot);
                let now = (cycles * u128::from(timer.nanoseconds_per_cycle)) >> 32;
                dispatch::system_call(kernel, Instant(now as u64));
            }
            Self::Irq(line) => kernel.interrupt(Irq::new(line.into()).unwrap()),
            Self::FirstUseOfSse => {
                kernel.current().uses_sse = true;
                (hardware.cr0, hardware.sse) = (0, sse.saved[area(previous)]);
            }
            Self::Tick => kernel.advance(kernel.time.next_tick.min(Instant(1 << 60))),
            Self::Spawn {
                priority,
                serves,
                irq,
                rotation,
            } => {
                let index = kernel.create(Priority(priority)).unwrap();
                let endpoint = |number| Endpoint::new(number).unwrap();
                let called = ENDPOINTS.into_iter().cycle().skip(rotation);
                for (slot, number) in SLOTS.into_iter().zip(called) {
                    let call = Capability::Call(endpoint(number));
                    kernel.grant(index, Slot(slot), call).unwrap();
                }
                // Either may be taken.
                if let Some(number) = serves {
                    _ = kernel.grant(index, Slot::SERVE, Capability::Serve(endpoint(number)));
                }
                _ = kernel.grant_irq(index, Irq::new(irq).unwrap());
                let task = &mut kernel.tasks[index];
                (task.page_table, task.resume_frame) =
                    (task.id.0 << 12, super::resume_frame(index));
                sse.saved[area(index)] = SaveArea::INITIAL;
                kernel.start(index, Registers::ZERO);
            }
            Self::Destroy(index, fate) => kernel.destroy(index, fate),
            Self::Close(number) => _ = kernel.close(Endpoint::new(number).unwrap()),
        }
        if self.vector().is_some() && !kernel.time.is_ticking() && kernel.scheduler.ready_bits != 0
        {
            kernel.time.tick_soon();
            hardware.initial_count = hardware.current_count % timer.counts_per_tick + 1;
        }

        kernel.scheduler.schedule(&mut kernel.tasks);
        let next = kernel.scheduler.current;
        if next != previous {
            if kernel.tasks[previous].uses_sse {
                sse.saved[area(previous)] = hardware.sse;
                hardware.cr0 = TASK_SWITCHED;
            }
            if kernel.tasks[next].uses_sse {
                (hardware.cr0, hardware.sse) = (0, sse.saved[area(next)]);
            }
            if next != TaskIndex::IDLE {
                hardware.cr3 = kernel.tasks[next].page_table;
            }
        }
    }
}

/// Mostly what a real task would ask, since those calls take the fast paths.
fn choose_call(random: &mut Pcg64, kernel: &Kernel, registers: &mut Registers) {
    use Syscall::{Call, Now, Receive, ReplyReceive, Signal, Wait, Wake};
    let task = &kernel.tasks[kernel.scheduler.current];
    let call = match (task.may_serve(Slot::SERVE), task.caller) {
        _ if random.random_bool(0.3) => pick(random, &Syscall::ALL[..=Now as usize]),
        (Err(_), _) => pick(random, &[Call, Call, Signal, Wait]),
        (Ok(_), None) => pick(random, &[Receive, Receive, Wake]),
        (Ok(_), Some(_)) => pick(random, &[ReplyReceive, ReplyReceive, Wake]),
    };
    let (slot, Message { label, words }) = (pick(random, &SLOTS), registers.message);
    let arguments = match call {
        Call => [slot, label, words[0]],
        Signal => [slot, label & 0xFFFF, words[0]],
        Wake => {
            let [one, other] = [(); 2].map(|()| &kernel.tasks[any_place(random)]);
            let is_asleep = one.state == TaskState::Waiting;
            let client = if is_asleep { one } else { other };
            let calls_here =
                |&slot: &u64| client.may_call(Slot(slot)) == task.may_serve(Slot::SERVE);
            let right_slot = SLOTS.into_iter().find(calls_here).unwrap_or(slot);
            let slot = pick(random, &[right_slot, right_slot, slot]);
            [Slot::SERVE.0, client.id.0, slot]
        }
        Wait => {
            let wanted = pick(
                random,
                &[Notifications::ALL, Notifications::wake(Slot(slot))],
            );
            [wanted.0, random.random_range(0..2), words[0]]
        }
        _ => [Slot::SERVE.0, label, words[0]],
    };
    registers.rax = mostly(random, call as u64);
    let message = &mut registers.message;
    [registers.rdi, message.label, message.words[0]] = arguments.map(|it| mostly(random, it));
}
