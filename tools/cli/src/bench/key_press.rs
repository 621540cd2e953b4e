//! The way of one key press, from the first instruction of its interrupt on an idle machine.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use pome_harness::{Machine, Options};
use serde_json::json;

use super::Figure;
use super::counts::{boot_with_debugger, ends_in_kernel, total};
use super::debugger::{self, Debugger, Leg, Location};

const KEYBOARD_VECTOR: u64 = 33;
pub(super) const TIMER_VECTOR: u64 = 48;

/// A key's name in QEMU and in Pome.
type Key = (&'static str, &'static str);
const LETTER: Key = ("a", "A");
/// It sends two bytes, with an interrupt for each.
const ARROW: Key = ("up", "ArrowUp");

/// Instructions to the driver, and on until the app has the event in its registers.
pub fn key_press(options: &Options) -> Result<Vec<Figure>> {
    let (mut machine, mut debugger) = boot_with_debugger(options)?;
    machine.start("keys")?;
    machine.wait_for_log("keys: ready")?;

    let (legs, arrival) = press(&mut machine, &mut debugger, LETTER, |_, debugger| {
        let legs = debugger.trace(app_is_answered)?;
        Ok(Some((legs, debugger.location()?)))
    })?;
    // Stepping holds interrupts off, so this one is counted by QEMU between two breakpoints.
    let arrow = press(&mut machine, &mut debugger, ARROW, |machine, debugger| {
        let (start, timer) = (
            machine.instructions()?,
            interrupt_stub(machine, debugger, TIMER_VECTOR)?,
        );
        loop {
            debugger.run_to(&[arrival.rip, timer], || Ok(()))?;
            match debugger.location()? {
                here if here == arrival => return Ok(Some(machine.instructions()? - start)),
                here if here.rip == timer => return Ok(None),
                // Another program has the same address.
                _ => debugger.trace(|legs, _| !legs.is_empty())?,
            };
        }
    })?;

    let figure = |name, count| Figure::new(name, count, "instructions");
    Ok(vec![
        figure("IRQ to the driver", total(&legs[..1]))
            .at_most(120)
            .beside_sel4(362),
        figure("Key IRQ to the app, a letter", total(&legs))
            .at_most(1000)
            .with_detail(debugger::describe(&legs, &["kbd", "timer", "app"])),
        figure("Key IRQ to the app, an arrow (two IRQs)", arrow as f64).at_most(1300),
    ])
}

/// The driver runs first, then the clock, and then the app, which calls the driver.
fn app_is_answered(legs: &[Leg], next: Location) -> bool {
    let [driver, _, app] = debugger::tasks(legs)[..] else {
        return false;
    };
    next.task == Some(app) && ends_in_kernel(legs) && legs[legs.len() - 2].task == Some(driver)
}

/// Presses `key` until its interrupt finds the machine idle and `measure` gives a result.
fn press<T>(
    machine: &mut Machine,
    debugger: &mut Debugger,
    key: Key,
    measure: impl Fn(&mut Machine, &mut Debugger) -> Result<Option<T>>,
) -> Result<T> {
    for _ in 0..100 {
        // The dearest case: the tick has stopped.
        std::thread::sleep(Duration::from_millis(300));
        debugger.pause()?;
        let stub = interrupt_stub(machine, debugger, KEYBOARD_VECTOR)?;
        debugger.run_to(&[stub], || send(machine, key, true))?;
        let interrupted_cs = debugger.location()?.rsp + 8;
        let was_idle = debugger.read(interrupted_cs)? & 3 == 0;
        let result = if was_idle {
            measure(machine, debugger)?
        } else {
            None
        };
        debugger.resume()?;
        send(machine, key, false)?;
        machine.wait_for(&format!("up {}", key.1))?;
        if let Some(result) = result {
            return Ok(result);
        }
    }
    bail!("no key found the machine idle")
}

/// Unlike the harness's own, this does not wait for the guest, which may be at a breakpoint.
fn send(machine: &mut Machine, key: Key, down: bool) -> Result<()> {
    let data = json!({ "key": { "type": "qcode", "data": key.0 }, "down": down });
    let events = json!({ "events": [{ "type": "key", "data": data }] });
    Ok(machine.qmp("input-send-event", events).map(drop)?)
}

pub(super) fn interrupt_stub(
    machine: &mut Machine,
    debugger: &mut Debugger,
    vector: u64,
) -> Result<u64> {
    let registers = machine.monitor("info registers")?;
    let table = registers
        .split("IDT=")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next());
    let gate = u64::from_str_radix(table.context("QEMU shows no IDT")?, 16)? + 16 * vector;
    let (low, high) = (debugger.read(gate)?, debugger.read(gate + 8)?);
    Ok(high << 32 | (low >> 48) << 16 | low & 0xFFFF)
}
