//! Runs the same seeded events through two machines, and compares them after each.
//!
//! One enters the kernel's real assembly, which takes a fast path or calls the Rust. The other
//! has only the Rust.

mod events;
mod hardware;
mod machine;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use pome_abi::{Endpoint, Message, Notifications, Syscall, TaskId, TaskState};
use pome_kernel::{Instant, Kernel, Queue, Registers, TaskIndex};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::dispatch::members;
use events::{ENDPOINTS, Event, FORGED_FLAGS, MAX_TASKS, TASK_SWITCHED};
use hardware::{Exit, Hardware};
use machine::resume::ResumePage;
use machine::{MACHINE, Machine};

const EVENTS_PER_SEED: u32 = 1000;

/// Every way through `fast_path.s` and `fast_notify.s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Path {
    Call,
    Reply,
    ReceiveBlocks,
    ReceiveCollects,
    Signal,
    WakeSleeper,
    WakeBusyTask,
    WaitCollects,
    WaitFindsNothing,
    Now,
    IrqPreempts,
    IrqStartsTheTick,
    IrqForRunningOwner,
}

const PATHS: usize = Path::IrqForRunningOwner as usize + 1;

impl Path {
    /// The one that the event would take, if it took any.
    fn of(event: Event, registers: &Registers, kernel: &Kernel) -> Option<Self> {
        let current = kernel.scheduler.current;
        let pending = kernel.tasks[current].pending;
        let is_waiting = |client| kernel.tasks[client].state == TaskState::Waiting;
        Some(match event {
            Event::Irq(line) if kernel.irq_owners[usize::from(line)] == Some(current) => {
                Self::IrqForRunningOwner
            }
            Event::Irq(_) if kernel.time.is_ticking() => Self::IrqPreempts,
            Event::Irq(_) => Self::IrqStartsTheTick,
            Event::SystemCall => match Syscall::from_number(registers.rax)? {
                Syscall::Call => Self::Call,
                Syscall::ReplyReceive => Self::Reply,
                Syscall::Receive if pending.is_empty() => Self::ReceiveBlocks,
                Syscall::Receive => Self::ReceiveCollects,
                Syscall::Signal => Self::Signal,
                Syscall::Wake => match kernel.tasks.find(TaskId(registers.message.label)) {
                    Ok(client) if is_waiting(client) => Self::WakeSleeper,
                    _ => Self::WakeBusyTask,
                },
                Syscall::Wait if pending.0 & registers.rdi != 0 => Self::WaitCollects,
                Syscall::Wait => Self::WaitFindsNothing,
                Syscall::Now => Self::Now,
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// All that a task or the kernel can later tell of a machine. The saved registers of a task are
/// compared when it next runs.
#[derive(Debug, PartialEq)]
struct View {
    current: TaskIndex,
    ready_bits: u64,
    next_tick: Instant,
    /// The scheduler's, and then the endpoints': the members, and the last.
    queues: Vec<(Vec<TaskIndex>, TaskIndex)>,
    tasks: Vec<TaskView>,
    cr0: u64,
    cr3: u64,
    initial_count: u32,
}

#[derive(Debug, PartialEq)]
struct TaskView {
    state: TaskState,
    caller: Option<TaskIndex>,
    callee: Endpoint,
    pending: Notifications,
    awaited: Notifications,
    counters: [u64; 3],
    is_mid_slice: Option<bool>,
    /// Kept for a retry.
    request: Option<Message>,
    xmm0: Option<u64>,
}

impl View {
    fn of(machine: &mut Machine, hardware: &mut Hardware) -> Self {
        let (kernel, current) = (&machine.kernel, machine.kernel.scheduler.current);
        let callers = ENDPOINTS.map(|number| kernel.endpoints[number as usize].callers);
        let queues = kernel.scheduler.queues.into_iter().chain(callers);
        let list = |queue: Queue| (members(kernel, queue).collect(), queue.last);
        let view_task = |index: TaskIndex| {
            use TaskState::{AwaitingReply, Calling, Ready, Retrying};
            let task = &kernel.tasks[index];
            let is_calling = matches!(task.state, Calling | Retrying | AwaitingReply);
            let sse = match index == current {
                true => &mut hardware.sse,
                false => &mut machine.sse.saved[usize::from(index.number())],
            };
            TaskView {
                state: task.state,
                caller: task.caller,
                callee: task.callee,
                pending: task.pending,
                awaited: task.awaited,
                counters: [task.calls, task.receives, task.ticks],
                is_mid_slice: (task.state == Ready && index != current)
                    .then_some(task.is_mid_slice),
                request: is_calling.then_some(task.registers.message),
                xmm0: task.uses_sse.then_some(*sse.xmm0()),
            }
        };
        let places = TaskIndex::all().take(MAX_TASKS).chain([TaskIndex::IDLE]);
        Self {
            current,
            ready_bits: kernel.scheduler.ready_bits,
            next_tick: kernel.time.next_tick,
            queues: queues.filter(|queue| !queue.is_empty()).map(list).collect(),
            tasks: places.map(view_task).collect(),
            cr0: hardware.cr0,
            cr3: hardware.cr3,
            initial_count: hardware.initial_count,
        }
    }
}

fn resume_frame(index: TaskIndex) -> u64 {
    static mut PAGES: [[u64; size_of::<ResumePage>() / 8]; 1 + MAX_TASKS] = [[0; _]; _];
    (&raw mut PAGES) as u64 + u64::from(index.number()) * size_of::<ResumePage>() as u64
}

/// The machine that has only the Rust.
struct Reference {
    machine: Box<Machine>,
    hardware: Hardware,
    /// By index: whether its last entry was a ReplyReceive.
    has_replied: [bool; TaskId::TABLE_SIZE],
}

impl Reference {
    fn take(&mut self, event: Event) {
        let kernel = &mut self.machine.kernel;
        let registers = Registers {
            vector: event.vector().map_or(0, u64::from),
            rflags: self.hardware.registers.rflags & !FORGED_FLAGS,
            ..self.hardware.registers
        };
        self.has_replied[usize::from(kernel.scheduler.current.number())] =
            registers.vector == 0 && registers.rax == Syscall::ReplyReceive as u64;
        kernel.current().registers = registers;
        event.handle(&mut self.machine, &mut self.hardware);
    }

    /// Those of `registers` that docs/syscalls.md promises the current task.
    fn promised(&self, registers: &Registers) -> impl PartialEq + std::fmt::Debug + use<> {
        let current = self.machine.kernel.scheduler.current;
        let defined = &self.machine.kernel.tasks[current].registers;
        let may_have_old_words = self.has_replied[usize::from(current.number())]
            && (defined.rax, TaskId(defined.rdi)) == (0, TaskId::NONE);
        let Registers {
            rax,
            rdi,
            rbx,
            rbp,
            rsp,
            rip,
            rflags,
            ..
        } = *registers;
        (
            [
                rax,
                rdi,
                registers.message.label,
                rbx,
                rbp,
                rsp,
                rip,
                rflags,
            ],
            (!may_have_old_words).then_some(registers.message.words),
            (defined.vector != 0).then_some([registers.rcx, registers.r11]),
        )
    }
}

/// Runs one seed's events, and adds up the fast paths that they took.
///
/// # Safety
/// No other thread uses `MACHINE`.
unsafe fn compare(seed: u64, taken: &mut BTreeMap<Path, u64>) {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut hardware = Hardware {
        cr0: TASK_SWITCHED,
        ..Hardware::RESET
    };
    let mut reference = Reference {
        machine: Box::new(Machine::new()),
        hardware,
        has_replied: [false; _],
    };
    let machine = &raw mut MACHINE;
    // SAFETY: the caller's promise. Each reference to `MACHINE` ends before the assembly runs.
    unsafe {
        *machine = Machine::new();
        hardware.leave(&raw const (*machine).kernel.current().registers);
    }

    for count in 1..=EVENTS_PER_SEED {
        let kernel = &mut reference.machine.kernel;
        let (event, registers) = Event::choose(&mut random, kernel);
        let path = Path::of(event, &registers, kernel);
        let (tsc, current_count) = (random.random_range(1 << 32..1 << 60), random.random());
        let xmm0 = kernel.current().uses_sse.then(|| random.random());
        for hardware in [&mut hardware, &mut reference.hardware] {
            (hardware.registers, hardware.segments) = (registers, [0x1B; 4]);
            (hardware.tsc, hardware.current_count) = (tsc, current_count);
            *hardware.sse.xmm0() = xmm0.unwrap_or_default();
        }

        reference.take(event);
        // SAFETY: as above.
        let (exit, view, has_own_stack) = unsafe {
            let mut exit = match event.vector() {
                Some(vector) => hardware.interrupt(vector),
                None => hardware.syscall(),
            };
            if exit == Exit::Rust {
                event.handle(&mut *machine, &mut hardware);
                exit = hardware.leave(&raw const (*machine).kernel.current().registers);
            } else {
                *taken
                    .entry(path.expect("no fast path is for this"))
                    .or_default() += 1;
            }
            let end = (&raw const (*machine).kernel.current().registers).add(1);
            let has_own_stack = Hardware::ring_0_stack() == end as u64;
            (exit, View::of(&mut *machine, &mut hardware), has_own_stack)
        };

        let expected = View::of(&mut reference.machine, &mut reference.hardware);
        let context = format_args!(
            "the assembly departs from the Rust at event {count} of seed {seed}, \
             {event:?} ({path:?}) with {registers:x?}"
        );
        assert_eq!(view, expected, "{context}");
        assert!(has_own_stack, "{context}");
        assert_eq!(
            exit == Exit::Halt,
            view.current == TaskIndex::IDLE,
            "{context}"
        );
        if exit == Exit::Sysret {
            let defined = reference.machine.kernel.current().registers;
            let [found, defined] = [hardware.registers, defined].map(|it| reference.promised(&it));
            assert_eq!(found, defined, "{context}");
            assert_eq!(hardware.segments, [0; 4], "{context}");
        }
    }
}

fn compare_all(seeds: Range<u64>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let mut taken = BTreeMap::new();
    for seed in seeds.clone() {
        // SAFETY: the lock is held.
        unsafe { compare(seed, &mut taken) };
    }
    println!("{taken:?}");
    let rarest = taken.values().min().copied().unwrap_or(0);
    assert!(
        taken.len() == PATHS && rarest >= 100,
        "a fast path was hardly taken"
    );
    let events = (seeds.end - seeds.start) * u64::from(EVENTS_PER_SEED);
    let fast: u64 = taken.values().sum();
    println!("campaign: fast_paths paths={PATHS} events={events} fast={fast} rarest={rarest}");
}

#[test]
fn the_assembly_does_what_the_rust_does() {
    compare_all(0..600);
}

#[test]
#[ignore = "takes a minute"]
fn the_assembly_does_what_the_rust_does_for_long() {
    compare_all(0..50_000);
}
