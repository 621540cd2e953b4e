use std::cell::Cell;
use std::time::{Duration, Instant};

use pome_harness::{Fields, Machine, Result};

use super::{Check, Subject, drills};

pub const CHECKS: [Check; 2] = [
    Check::on(drills::slow_and_exact, "wakes sleepers on time", sleeps),
    Check::new("keeps real time", real_time),
];

fn sleeps(pome: &mut Machine, subject: &Subject) -> Result {
    // When QEMU skips idle time, it delivers the RTC's interrupts late.
    pome.run("saboteur &")?;
    let on_time = |pome: &mut Machine| {
        let sleeps = pome.run("drill sleeps")?;
        require!(
            sleeps.starts_with("early=0 "),
            "a sleeper woke early: {sleeps}"
        );
        let latest = Fields::of(sleeps).number("latest_us");
        require!(latest < 2000, "a sleeper woke {latest} µs late");
        Ok(())
    };
    on_time(pome)?;
    subject.survives(pome, on_time)?;

    pome.run("kill saboteur")?;
    let dates = pome.run("drill minute")?;
    require!(
        dates.starts_with("before=2031-03-"),
        "the date should be in March 2031: {dates}"
    );
    let seconds = |key| {
        let fields = Fields::of(dates.as_str());
        let parts = fields[key][11..19].split(':').flat_map(str::parse::<i32>);
        parts.fold(0, |sum, part| sum * 60 + part)
    };
    let passed = (seconds("after") - seconds("before")).rem_euclid(86_400);
    require!(
        (59..=61).contains(&passed),
        "a sleep of a minute took {passed} s by the date"
    );
    Ok(())
}

fn real_time(pome: &mut Machine, subject: &Subject) -> Result {
    let last = Cell::new(0);
    subject.survives(pome, |pome| {
        let start = Instant::now();
        pome.run("sleep 100")?;
        // No load on the host can make it shorter.
        let taken = start.elapsed();
        require!(
            taken >= Duration::from_millis(99),
            "a sleep of 100 ms took {taken:?}"
        );
        let now = Fields::of(pome.run("uptime")?).number("uptime_ms");
        let before = last.replace(now);
        require!(
            now >= before + 100,
            "over a sleep of 100 ms, uptime went from {before} to {now}"
        );
        Ok(())
    })
}
