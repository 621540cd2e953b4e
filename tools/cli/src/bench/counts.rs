//! Figures in guest instructions.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use pome_harness::{Fields, Machine, Options, VideoMode};

use super::Figure;
use super::debugger::{self, Debugger, Leg};

pub use super::key_press::key_press;

/// The folders of the programs that the benchmarks need beside those of `system.toml`.
pub const PROGRAMS: [&str; 4] = [
    "tests/programs/c/processes",
    "tests/programs/bench/rust-client",
    "tests/programs/bench/c-client",
    "tests/programs/bench/filebench",
];

const ROUNDS: u32 = 50_000;
const FRAMES_PER_SECOND: f64 = 60.0;

/// The command, the name in the table, the target, and seL4's count.
type RoundTrip = (&'static str, &'static str, Option<u32>, Option<u32>);

#[rustfmt::skip]
const ROUND_TRIPS: [RoundTrip; 10] = [
    ("bench ipc0", "Call and reply, empty", Some(140), Some(419)),
    ("bench ipc32", "Call and reply, 32 bytes each way", Some(170), Some(444)),
    ("bench ipc64", "Call and reply, 64 bytes each way", Some(170), Some(1485)),
    ("rust-client now", "Asking the clock, from Rust", Some(260), None),
    ("c-client now", "Asking the clock, from C", Some(260), None),
    ("rust-client echo", "A service with no state, in Rust", Some(280), Some(1485)),
    ("c-client echo", "A service with no state, in C", Some(280), Some(1485)),
    ("rust-client count", "A service with 64 bytes of state, in Rust", Some(260), None),
    ("c-client count", "A service with 1 KiB of state, in C", None, None),
    ("bench notify", "Notification ping-pong", Some(300), Some(1927)),
];

/// When QEMU counts instructions, a guest nanosecond is one of them.
fn cost_of_a_round(machine: &mut Machine, command: &str, rounds: u32) -> Result<f64> {
    let line = machine.run(&format!("{command} {rounds}"))?;
    Ok(Fields::of(line).number("ns_per_round") as f64)
}

pub fn round_trips(options: &Options) -> Result<Vec<Figure>> {
    let mut machine = options.clone().count_instructions().boot()?;
    let measure = |(command, title, target, sel4): RoundTrip| {
        let cost = cost_of_a_round(&mut machine, command, ROUNDS)?;
        Ok(Figure {
            target: target.map(f64::from),
            sel4,
            ..Figure::new(title, cost, "instructions")
        })
    };
    ROUND_TRIPS.into_iter().map(measure).collect()
}

/// Where the instructions of each round trip go.
pub fn round_trip_legs(options: &Options) -> Result<Vec<Figure>> {
    let (mut machine, mut debugger) = boot_with_debugger(options)?;
    let measure = |(command, title, ..): RoundTrip| {
        let legs = step_a_round(&mut machine, &mut debugger, command)?;
        let figure = Figure::new(format!("{title}, stepped"), total(&legs), "instructions");
        Ok(figure.with_detail(debugger::describe(&legs, &["one task", "the other"])))
    };
    ROUND_TRIPS.into_iter().map(measure).collect()
}

/// The kernel's share of a call to a built-in role, and of one to a user's service.
pub fn kernel_share(options: &Options) -> Result<Vec<Figure>> {
    let (mut machine, mut debugger) = boot_with_debugger(options)?;
    let measure = |(command, title)| {
        let mut legs = step_a_round(&mut machine, &mut debugger, command)?;
        legs.retain(|leg| leg.task.is_none());
        Ok(Figure::new(title, total(&legs), "instructions"))
    };
    let calls = [
        ("bench ipc64", "In the kernel, for a built-in role"),
        ("rust-client echo", "In the kernel, for a service"),
        ("c-client echo", "In the kernel, with floats on both sides"),
    ];
    calls.into_iter().map(measure).collect()
}

fn step_a_round(machine: &mut Machine, debugger: &mut Debugger, command: &str) -> Result<Vec<Leg>> {
    machine.start(&format!("{command} {}", u32::MAX))?;
    let legs = machine.wait_until("the benchmark to be under way", |_| {
        Ok(trace_one_round(debugger).ok())
    })?;
    machine.send("\x03")?;
    machine.wait_for_prompt()?;
    Ok(legs)
}

fn trace_one_round(debugger: &mut Debugger) -> Result<Vec<Leg>> {
    std::thread::sleep(Duration::from_millis(200));
    debugger.pause()?;
    // Start where the kernel hands over, a few legs on from any interrupt.
    let mut trace = || {
        debugger
            .trace(|legs, here| legs.len() >= 8 && here.task.is_some() && ends_in_kernel(legs))?;
        let start = debugger.location()?;
        debugger.trace(|legs, here| !legs.is_empty() && here == start)
    };
    let legs = trace();
    debugger.resume()?;
    legs
}

pub(super) fn ends_in_kernel(legs: &[Leg]) -> bool {
    legs.last().is_some_and(|leg| leg.task.is_none())
}

pub(super) fn total(legs: &[Leg]) -> f64 {
    legs.iter().map(|leg| f64::from(leg.instructions)).sum()
}

pub(super) fn boot_with_debugger(options: &Options) -> Result<(Machine, Debugger)> {
    // This counts instructions too, but idles in real time, so that a key can find it idle.
    let options = options.clone().arguments(["-icount", "shift=0"]);
    let (mut machine, mut debugger) = Debugger::power_on(options)?;
    debugger.resume()?;
    machine.wait_for_prompt()?;
    Ok((machine, debugger))
}

/// How much more an empty round trip costs among 200 tasks than among 10.
pub fn crowding(options: &Options) -> Result<Vec<Figure>> {
    let mut machine = options.clone().count_instructions().boot()?;
    let empty_call = |machine: &mut Machine| cost_of_a_round(machine, "bench ipc0", ROUNDS);
    let few = empty_call(&mut machine)?;
    // Less the header, and with `bench` and its server.
    let tasks = |machine: &mut Machine| anyhow::Ok(machine.run("ps")?.lines().count() + 1);
    let tasks_before = tasks(&mut machine)?;
    for _ in tasks_before..200 {
        machine.run(&format!("sleep {} &", u32::MAX))?;
    }
    let (tasks_after, many) = (tasks(&mut machine)?, empty_call(&mut machine)?);
    anyhow::ensure!(tasks_after == 200, "only {tasks_after} tasks started");
    let figure = Figure::new(
        "Extra cost of a call among 200 tasks",
        100.0 * (many / few - 1.0),
        "%",
    );
    let detail = format!("{few} instructions among {tasks_before} tasks, {many} among 200");
    Ok(vec![figure.at_most(5).with_detail(detail)])
}

/// The guest's time by its HPET, in seconds.
fn guest_seconds(machine: &mut Machine) -> pome_harness::Result<f64> {
    let dump = machine.monitor("xp /2wx 0xfed000f0")?;
    let halves = dump
        .split("0x")
        .filter_map(|half| u32::from_str_radix(half.trim(), 16).ok());
    let counts: f64 = halves
        .zip([1.0, 2f64.powi(32)])
        .map(|(half, weight)| f64::from(half) * weight)
        .sum();
    Ok(counts / 100e6)
}

/// Lets at least `seconds` of guest time pass, with QEMU logging what `log` names. Returns how
/// many did, and the instructions in them.
fn observe(machine: &mut Machine, seconds: f64, log: &str) -> Result<(f64, f64)> {
    let sample = |machine: &mut Machine, log: &str| {
        machine.monitor("stop")?;
        machine.monitor(&format!("log {log}"))?;
        let sample = (guest_seconds(machine)?, machine.instructions()? as f64);
        machine.monitor("cont")?;
        anyhow::Ok(sample)
    };
    let start = sample(machine, log)?;
    machine.wait_until("guest time to pass", |machine| {
        Ok((guest_seconds(machine)? >= start.0 + seconds).then_some(()))
    })?;
    let end = sample(machine, "none")?;
    Ok((end.0 - start.0, end.1 - start.1))
}

pub fn idle(options: &Options) -> Result<Vec<Figure>> {
    let mut machine = options.clone().count_instructions().boot()?;
    machine.wait_for_screen_text(pome_harness::PROMPT.trim())?;
    observe(&mut machine, 60.0, "none")?;
    let (seconds, instructions) = observe(&mut machine, 36_000.0, "none")?;
    let figure = Figure::new(
        "At the idle prompt",
        instructions / seconds,
        "instructions a second",
    );
    Ok(vec![figure.at_most(5000)])
}

pub fn full_frame(options: &Options) -> Result<Vec<Figure>> {
    let mut machine = options.clone().count_instructions().boot()?;
    machine.run("swap display vbe")?;
    let cost = cost_of_a_round(&mut machine, "rust-client present", 20)?;
    let figure = Figure::new("A whole new frame on vbe", cost, "instructions");
    Ok(vec![figure.at_most(150_000)])
}

/// Snake going straight on, in a 32 MiB machine.
pub fn snake(options: &Options) -> Result<Vec<Figure>> {
    let log = tempfile::NamedTempFile::new()?;
    let options = options
        .clone()
        .arguments(["-D".as_ref(), log.path().as_os_str()]);
    let mut machine = options.memory_mib(32).count_instructions().boot()?;
    machine.start("snake --play --once --seed 1 --obstacles 0")?;
    machine.wait_for_mode(VideoMode::Graphics)?;
    observe(&mut machine, 2.0, "none")?;
    let (seconds, instructions) = observe(&mut machine, 10.0, "mmu")?;
    anyhow::ensure!(
        machine.video_mode()? == VideoMode::Graphics,
        "the game ended"
    );

    let switches = fs::read_to_string(log.path())?
        .matches("CR3 update")
        .count() as f64;
    let frames = seconds * FRAMES_PER_SECOND;
    anyhow::ensure!(
        switches > frames,
        "QEMU logged {switches} switches in {frames} frames"
    );
    Ok(vec![
        Figure::new(
            "Snake: address-space switches",
            switches / frames,
            "a frame",
        )
        .at_most(5),
        Figure::new(
            "Snake: load at 1 instruction a ns",
            instructions / seconds / 1e7,
            "% of the CPU",
        )
        .at_most(10)
        .with_detail(format!("{:.0} instructions a frame", instructions / frames)),
    ])
}
