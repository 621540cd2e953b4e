//! System calls with bad arguments, and what must not pass from one task to another.

use core::time::Duration;

use pome_abi::layout::{MAX_PAGES_PER_CALL, PAGE_SIZE, TASK_PAGE, USER_END, USER_START};
use pome_abi::{Error, Message, Role, Slot, Syscall, TaskId, TaskState};
use pome_protocols::{mirror, system};
use pome_rt::sys;

use crate::cpu::{Cpu, MARKS, SELECTORS, Sse};
use crate::partner::Favour;
use crate::{await_child, start};

const FREE_ADDRESS: u64 = 1 << 32;
/// Enough to span several of the scheduler's ticks.
const LONG_SPIN: u64 = 4_000_000;

pub fn check(what: &str) {
    match what {
        "capabilities" => capabilities(),
        "addresses" => addresses(),
        "replies" => replies(),
        "doomed-caller" => _ = ask(Favour::OutliveCaller),
        "registers" => registers(),
        "spin" => Cpu::marked(MARKS[1], SELECTORS[1]).spin_unchanged(3 * LONG_SPIN),
        "sse" => sse(),
        "sse-child" => keep_sse(0x77),
        "zeros" => zeros(),
        "reserve" => reserve(),
        "pci-irq" => {
            start(&["rogue-mirror"]);
            ask(Favour::RaisePciIrq).unwrap();
        }
        _ => panic!("there is no check '{what}'"),
    }
}

#[track_caller]
fn refuse(number: u64, first: u64, label: u64, expected: Error) {
    // SAFETY: the call is to fail.
    let (status, ..) = unsafe { sys::raw(number, first, Message::new(label, &())) };
    assert_eq!(
        sys::check(status),
        Err(expected),
        "{number} ({first:#x}, {label:#x})"
    );
    assert_eq!(status, expected as u64);
}

fn ask(favour: Favour) -> Result<Message, Error> {
    sys::call(Role::Mirror.slot(), Message::new(favour as u64, &()))
}

fn capabilities() {
    use Syscall::*;
    for number in [64, 255, 256, 1 << 32, 1 << 32 | 1, u64::MAX] {
        refuse(number, 0, 0, Error::UnknownSyscall);
    }
    let clock = Role::Clock.slot().0;
    let not_held = [11, 63, Slot::SERVE.0, Slot::SUPERVISE.0, 64, u64::MAX];
    // These would be the clock's slot if some bits were ignored.
    let aliases = [64, 1 << 8, 1 << 32, 1 << 63].map(|bit| clock | bit);
    for slot in not_held.into_iter().chain(aliases) {
        refuse(Call as u64, slot, 0, Error::NoCapability);
        refuse(Signal as u64, slot, 1, Error::NoCapability);
    }
    // The right to call gives no other.
    for slot in (0..=Slot::COUNT as u64).chain(aliases) {
        for call in [
            Receive,
            ReplyReceive,
            Wake,
            Create,
            Grant,
            Share,
            Start,
            Destroy,
            Inspect,
            Trace,
            Notify,
            Close,
            Watch,
            Reserve,
        ] {
            refuse(call as u64, slot, TaskId::SUPERVISOR.0, Error::NoCapability);
        }
    }
    refuse(Signal as u64, clock, 1 << 16, Error::BadArgument);
}

fn addresses() {
    let last_page = USER_END - PAGE_SIZE;
    for call in [Syscall::Map as u64, Syscall::Unmap as u64] {
        for count in [0, MAX_PAGES_PER_CALL + 1, 1 << 52, 1 << 32 | 1, u64::MAX] {
            refuse(call, FREE_ADDRESS, count, Error::BadArgument);
        }
        refuse(call, FREE_ADDRESS + 1, 1, Error::Misaligned);
        let too_low = [0, USER_START - PAGE_SIZE];
        let non_canonical = [1 << 47, 1 << 48 | FREE_ADDRESS, 1 << 63];
        let of_the_kernel = [0xFFFF_8000_0000_0000, 0xFFFF_FFFF_8010_0000, !0xFFF];
        let all = [&too_low[..], &[USER_END], &non_canonical, &of_the_kernel];
        for &address in all.into_iter().flatten() {
            refuse(call, address, 1, Error::NotUserAddress);
        }
        refuse(call, last_page, 2, Error::NotUserAddress);
    }
    refuse(Syscall::Map as u64, TASK_PAGE, 1, Error::Occupied);

    // A call that fails changes nothing.
    sys::map(last_page, 1).unwrap();
    refuse(
        Syscall::Map as u64,
        last_page - PAGE_SIZE,
        2,
        Error::Occupied,
    );
    refuse(
        Syscall::Unmap as u64,
        last_page - PAGE_SIZE,
        1,
        Error::NotMapped,
    );
    refuse(
        Syscall::Unmap as u64,
        last_page - PAGE_SIZE,
        2,
        Error::NotMapped,
    );
    refuse(Syscall::Map as u64, last_page, 1, Error::Occupied);
}

fn replies() {
    start(&["rogue-mirror"]);
    ask(Favour::MisuseServerCalls).unwrap();
    assert_eq!(sys::poll(mirror::NEWS), mirror::NEWS);
    ask(Favour::AnswerSlowly).unwrap();

    let child = start(&["rogue", "syscalls", "doomed-caller"]);
    let awaits = |task: system::TaskInfo| task.state == TaskState::AwaitingReply as u8;
    while !system::tasks().any(|task| task.pid == child && awaits(task)) {
        sys::pause(Duration::from_millis(1));
    }
    system::kill(child).unwrap();
    await_child();
    // The next task in the dead one's place is not taken for it.
    start(&["sleep", "100000"]);
    sys::signal(Role::Mirror.slot(), 1).unwrap();
    ask(Favour::Answer).unwrap();

    assert_eq!(ask(Favour::Die), Err(Error::ServerFailed));
    await_child();
}

fn registers() {
    start(&["rogue-mirror"]);
    let mut cpu = Cpu::marked(MARKS[0], SELECTORS[0]);
    let words = cpu.message.words;
    let stacks = [0, 1 << 63, 0xFFFF_FFFF_8010_0000, USER_END];
    // Once the server has the SSE registers, the call takes the slow path too.
    for favour in [Favour::Answer, Favour::AnswerSlowly, Favour::UseSse] {
        for stack in stacks {
            cpu.rsp = stack;
            let request = Message::new(favour as u64, &words);
            let reply = Message::new(0, &words.map(|word| !word));
            let result = cpu.system_call(Syscall::Call, Role::Mirror.slot().0, request);
            if result.0 == Error::ServerFailed as u64 {
                await_child();
            }
            assert_eq!(result, (0, 0, reply));
            let (_, _, time) = cpu.system_call(Syscall::Now, 0, request);
            assert_eq!(time.words, words);
        }
    }

    start(&["rogue", "syscalls", "spin"]);
    for stack in stacks {
        cpu.rsp = stack;
        cpu.spin_unchanged(LONG_SPIN);
    }
    await_child();
}

fn keep_sse(mark: u8) {
    let state = Sse::take_fresh(mark);
    for round in 0..30 {
        match round % 3 {
            0 => _ = ask(Favour::UseSse).unwrap(),
            1 => _ = pome::time::now(),
            _ => Cpu::marked(0, 0).spin_unchanged(LONG_SPIN / 10),
        }
        state.assert_unchanged();
    }
}

fn sse() {
    start(&["rogue-mirror"]);
    start(&["rogue", "syscalls", "sse-child"]);
    keep_sse(0xC1);
    await_child();
    // Each takes the place of one that died with the registers in hand.
    for _ in 0..2 {
        start(&["rogue", "syscalls", "sse-child"]);
        await_child();
    }
}

/// Leaves its pages dirty, for the next round and the next run.
fn zeros() {
    let cpu = Cpu::marked(MARKS[0], SELECTORS[0]);
    let count = Message::new(MAX_PAGES_PER_CALL, &());
    for _ in 0..2 {
        // With the direction flag set, a careless kernel would clear the wrong pages.
        assert_eq!(cpu.system_call(Syscall::Map, FREE_ADDRESS, count).0, 0);
        // SAFETY: the pages were mapped just now.
        let words: &mut [u64; (MAX_PAGES_PER_CALL * PAGE_SIZE / 8) as usize] =
            unsafe { pome_rt::memory::view(FREE_ADDRESS) };
        assert!(words.iter().all(|&word| word == 0));
        words.fill(u64::MAX);
        assert_eq!(cpu.system_call(Syscall::Unmap, FREE_ADDRESS, count).0, 0);
    }
}

/// Not even the page tables that a `Map` needs may come out of what is kept from apps.
fn reserve() {
    const KEPT_FROM_APPS: u64 = (3 << 20) / PAGE_SIZE;
    let mut end = FREE_ADDRESS;
    for count in [MAX_PAGES_PER_CALL, 1] {
        while sys::map(end, count).is_ok() {
            end += count * PAGE_SIZE;
        }
    }
    // Two pages with no table in common need the most tables.
    while sys::map((1 << 40) - PAGE_SIZE, 2).is_err() {
        end -= PAGE_SIZE;
        // SAFETY: nothing refers to the page.
        unsafe { sys::unmap(end, 1).unwrap() };
    }
    let memory = system::CLIENT.memory().unwrap();
    assert_eq!(memory.free_pages, KEPT_FROM_APPS);
}
