//! The commands that look inside the system.

use alloc::format;

use pome::{print, println};
use pome_abi::TaskId;
use pome_abi::trace::{EVENTS, Event, Kind};
use pome_inspect::trace::Trace;
use pome_inspect::{RoleNames, events, tasks};
use pome_protocols::system::{CLIENT, TraceCommand, TraceInfo};

use crate::builtins::{Outcome, explain};

pub fn ps(_: &[&str]) -> Outcome {
    println!("{}", tasks::HEADER);
    let names = RoleNames::of_this_system();
    for task in tasks::sample() {
        let focus = if task.info.has_focus != 0 {
            "; has the screen"
        } else {
            ""
        };
        println!("{}{focus}", task.row(task.load(None), &names));
    }
    Ok(())
}

pub fn rights(arguments: &[&str]) -> Outcome {
    let missing = || format!("no task or program is called '{}'", arguments[0]);
    println!(
        "{}",
        pome_inspect::rights::describe(arguments[0]).ok_or_else(missing)?
    );
    Ok(())
}

pub fn trace(arguments: &[&str]) -> Outcome {
    let order = |command| Trace::order(command).map_err(explain);
    let lines = match arguments {
        ["on"] => return order(TraceCommand::On).map(drop),
        ["off"] => return order(TraceCommand::Off).map(drop),
        ["dump"] => usize::MAX,
        ["dump", lines] => {
            (lines.parse()).map_err(|_| format!("N must be a whole number, not '{lines}'"))?
        }
        _ => return Err("usage: trace on|off|dump [N]".into()),
    };
    // Printing takes calls, which would push out the very events that are being printed.
    let (buffer, trace) = order(TraceCommand::Off)?;
    if trace.end == 0 {
        return Err("nothing has been traced; `trace on` starts".into());
    }
    dump(&buffer, trace, lines);
    if trace.is_on != 0 {
        order(TraceCommand::Resume)?;
    }
    Ok(())
}

/// Leaves out the switches, and the alarm of `init`'s watchdog.
fn is_worth_a_line(event: &Event) -> bool {
    match event.kind() {
        Some(Kind::Alarm) => event.peer != TaskId::SUPERVISOR,
        kind => kind != Some(Kind::Switch),
    }
}

fn dump(buffer: &Trace, trace: TraceInfo, lines: usize) {
    let mut first = trace.end;
    // Stopping recorded one more event.
    let oldest = (trace.start).max((trace.end + trace.is_on).saturating_sub(EVENTS));
    let is_shown = |&number: &u64| {
        buffer
            .event(number)
            .is_some_and(|event| is_worth_a_line(&event))
    };
    for number in (oldest..trace.end).rev().filter(is_shown).take(lines) {
        first = number;
    }

    let (mut printed, mut dropped, names) = (0, oldest - trace.start, RoleNames::of_this_system());
    for number in first..trace.end {
        // The other shell may have turned tracing on again.
        let Some(event) = buffer.event(number) else {
            dropped += 1;
            continue;
        };
        if is_worth_a_line(&event)
            && let Some(text) = events::describe(&event, &names, |task| buffer.task_record(task))
        {
            let microseconds = event.time / 1000;
            println!(
                "{:4}.{:06} {text}",
                microseconds / 1_000_000,
                microseconds % 1_000_000
            );
            printed += 1;
        }
    }
    println!("trace events={printed} dropped={dropped}");
}

pub fn lspci(_: &[&str]) -> Outcome {
    for function in (0..).map_while(|index| CLIENT.pci_function(index).ok()) {
        let ([bus, device, number], [class, subclass]) = (function.address, function.class);
        print!("{bus:02x}:{device:02x}.{number} {}", function.id);
        print!(" class={class:02x}{subclass:02x}");
        if function.irq != 0 {
            print!(" irq={}", function.irq);
        }
        match function.driver.as_str() {
            "" => println!(),
            driver => println!(" driver={driver}"),
        }
    }
    Ok(())
}
