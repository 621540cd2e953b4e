//! Figures by the host's clock. They vary from run to run, and from host to host.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use pome_harness::{Fields, Key, Options, PROMPT};

use super::Figure;
use super::debugger::Debugger;
use super::key_press::{TIMER_VECTOR, interrupt_stub};

const SAMPLES: usize = 5;
const SNAKE_MOVE: Duration = Duration::from_millis(120);
const SNAKE_MOVES: u32 = 500;
/// Where a Multiboot header keeps the entry point.
const ENTRY_OFFSET: usize = 28;

pub(super) fn median(mut sample: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut samples = (0..SAMPLES).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    samples.sort();
    Ok(samples[SAMPLES / 2])
}

/// Counts its turns in `rcx`, for ever.
#[rustfmt::skip]
const CR3_LOOP: [u8; 16] = [
    0x31, 0xC9,       // xor ecx, ecx
    0x0F, 0x20, 0xD8, // mov rax, cr3
    0x0F, 0x22, 0xD8, // again: mov cr3, rax
    0x0F, 0x22, 0xD8, // mov cr3, rax
    0x48, 0xFF, 0xC1, // inc rcx
    0xEB, 0xF5,       // jmp again
];

/// An empty call, beside the two CR3 writes that no call between address spaces can do without.
pub fn round_trip(options: &Options) -> Result<Vec<Figure>> {
    let (mut machine, mut debugger) = Debugger::power_on(options.clone())?;
    debugger.resume()?;
    machine.wait_for_prompt()?;
    let call = median(|| {
        let line = machine.run("bench ipc0 20000")?;
        let nanoseconds = Fields::of(line).number("ns_per_round");
        Ok(Duration::from_nanos(nanoseconds))
    })?;

    // The kernel has no such loop, so it is written over the timer's stub, where interrupts are off.
    machine.start(&format!("bench ipc0 {}", u32::MAX))?;
    debugger.pause()?;
    let stub = interrupt_stub(&mut machine, &mut debugger, TIMER_VECTOR)?;
    debugger.run_to(&[stub], || Ok(()))?;
    debugger.write(stub, &CR3_LOOP)?;
    debugger.trace(|legs, _| !legs.is_empty())?;
    let writes = median(|| {
        let (before, start) = (debugger.rcx()?, Instant::now());
        debugger.resume()?;
        thread::sleep(Duration::from_millis(200));
        debugger.pause()?;
        Ok(start.elapsed().div_f64((debugger.rcx()? - before) as f64))
    })?;
    let ratio = call.div_duration_f64(writes);
    let figure = Figure::new("Call and reply, emulated", ratio, "times two CR3 writes");
    Ok(vec![
        figure.with_detail(format!("{call:.2?} against {writes:.2?}")),
    ])
}

/// From the kernel's first instruction to the prompt on COM1, in a 32 MiB machine.
pub fn boot(image: &Path) -> Result<Vec<Figure>> {
    let bytes = fs::read(image)?;
    let entry = bytes.get(ENTRY_OFFSET..).and_then(<[u8]>::first_chunk);
    let entry = u32::from_le_bytes(*entry.context("the image has no header")?);
    let time = median(|| {
        let (mut machine, mut debugger) = Debugger::power_on(Options::new(image).memory_mib(32))?;
        debugger.run_to(&[entry.into()], || Ok(()))?;
        let start = Instant::now();
        debugger.resume()?;
        // The harness's own waits look too seldom for this.
        while !machine.serial_bytes().ends_with(PROMPT.as_bytes()) {
            ensure!(start.elapsed().as_secs() < 60, "the machine does not boot");
            thread::sleep(Duration::from_micros(200));
        }
        Ok(start.elapsed())
    })?;
    Ok(vec![
        Figure::new("Kernel entry to the prompt", time.as_secs_f64() * 1e3, "ms").at_most(50),
    ])
}

#[derive(Clone, Copy, PartialEq)]
enum Load {
    None,
    Guest,
    Host,
}

/// How far Snake's pace strays from the host's clock, and how much of the CPU it takes.
pub fn snake_pace(options: &Options) -> Result<Vec<Figure>> {
    let cases = [
        (Load::None, "quiet"),
        (Load::Guest, "CPU-bound task"),
        (Load::Host, "loaded host"),
    ];
    let measure = |(load, name)| {
        let is_done = AtomicBool::new(false);
        let (moves, elapsed) = thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            for _ in 0..if load == Load::Host { 2 * cores } else { 0 } {
                scope.spawn(|| {
                    while !is_done.load(Ordering::Relaxed) {
                        std::hint::spin_loop()
                    }
                });
            }
            let result = play(options, load);
            is_done.store(true, Ordering::Relaxed);
            result
        })?;
        // On average, the game is stopped halfway through a move.
        let played = SNAKE_MOVE.as_secs_f64() * (moves as f64 + 0.5);
        let error = 100.0 * (played / elapsed.as_secs_f64() - 1.0).abs();
        let figure = Figure::new(format!("Snake: error in pace, {name}"), error, "%");
        Ok(figure
            .at_most(0.5)
            .with_detail(format!("{moves} moves in {elapsed:.2?}")))
    };
    cases.into_iter().map(measure).collect()
}

fn play(options: &Options, load: Load) -> Result<(u64, Duration)> {
    let mut machine = options.clone().boot()?;
    if load == Load::Guest {
        machine.run(&format!("bench ipc0 {} &", u32::MAX))?;
    }
    machine.start("snake --play --auto --seed 1")?;
    machine.wait_for_log("snake: start")?;
    let start = Instant::now();
    thread::sleep(SNAKE_MOVE * SNAKE_MOVES + SNAKE_MOVE / 2);
    machine.hold(Key::Escape)?;
    let elapsed = start.elapsed();
    machine.press(Key::Q)?;
    Ok((
        machine.wait_for_log("snake: end")?.fields().number("moves"),
        elapsed,
    ))
}

/// The share of the scheduler's ticks that find the CPU busy during a game of Snake.
pub fn snake_load(options: &Options) -> Result<Vec<Figure>> {
    let mut machine = options.clone().boot()?;
    machine.run("snake --play --seed 1 --obstacles 0 &")?;
    let mut sample_after = |seconds| {
        thread::sleep(Duration::from_secs(seconds));
        let tasks = machine.run("ps")?;
        let cpu_milliseconds = |line: &str| line.split_whitespace().nth(4)?.parse::<f64>().ok();
        anyhow::Ok((
            tasks.lines().filter_map(cpu_milliseconds).sum::<f64>(),
            Instant::now(),
        ))
    };
    let (before, after) = (sample_after(2)?, sample_after(10)?);
    let share = (after.0 - before.0) / (after.1 - before.1).as_secs_f64() / 10.0;
    Ok(vec![
        Figure::new("Snake: load, emulated", share, "% of the CPU").at_most(10),
    ])
}
