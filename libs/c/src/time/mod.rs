//! `time.h`, `sys/time.h` and sleeping.

mod calendar;
mod format;
pub mod names;
mod parse;

use core::ffi::c_int;

use pome::time::{self, Duration};
use spin::Once;

use crate::errno::{Errno, Result, status};

/// On the kernel's clock, which a program may read even if it may not call the clock role.
static STARTED: Once<Duration> = Once::new();

pub fn start_clock() {
    STARTED.call_once(pome_rt::sys::now);
}

/// The date is read once, since it has whole seconds only. The monotonic clock does the rest.
fn since_epoch() -> Duration {
    static BOOT: Once<Duration> = Once::new();
    let boot = BOOT.call_once(|| {
        let now = time::date();
        let hours = (i64::from(now.day) - 1) * 24 + i64::from(now.hour);
        let in_month = (hours * 60 + i64::from(now.minute)) * 60 + i64::from(now.second);
        let month = calendar::start_of_month(now.year.into(), c_int::from(now.month) - 1);
        let seconds = (month + in_month).max(0);
        Duration::from_secs(seconds as u64).saturating_sub(time::now().since_boot())
    });
    *boot + time::now().since_boot()
}

/// A `struct timespec`, with nanoseconds, or a `struct timeval`, with microseconds.
#[repr(C)]
struct SplitTime {
    seconds: i64,
    fraction: i64,
}

export!(
    time = seconds_since_epoch,
    clock,
    clock_gettime,
    clock_getres,
    timespec_get,
    gettimeofday
);
export_floats!("difftime", 0, difftime);

pub extern "C" fn seconds_since_epoch(copy: Option<&mut i64>) -> i64 {
    let seconds = since_epoch().as_secs() as i64;
    if let Some(copy) = copy {
        *copy = seconds;
    }
    seconds
}

fn since_start() -> Duration {
    pome_rt::sys::now() - *STARTED.call_once(pome_rt::sys::now)
}

extern "C" fn clock() -> i64 {
    since_start().as_micros() as i64
}

const CLOCK_REALTIME: c_int = 0;
const CLOCK_MONOTONIC: c_int = 1;
const CLOCK_PROCESS_CPUTIME_ID: c_int = 2;
const CLOCK_MONOTONIC_RAW: c_int = 4;
const TIME_UTC: c_int = 1;

fn read(clock: c_int) -> Result<Duration> {
    match clock {
        CLOCK_REALTIME => Ok(since_epoch()),
        CLOCK_MONOTONIC | CLOCK_MONOTONIC_RAW => Ok(time::now().since_boot()),
        CLOCK_PROCESS_CPUTIME_ID => Ok(since_start()),
        _ => Err(Errno::Invalid),
    }
}

extern "C" fn clock_gettime(clock: c_int, place: &mut SplitTime) -> c_int {
    status(read(clock).map(|now| {
        (place.seconds, place.fraction) = (now.as_secs() as i64, now.subsec_nanos().into());
    }))
}

extern "C" fn clock_getres(clock: c_int, place: Option<&mut SplitTime>) -> c_int {
    status(read(clock).map(|_| {
        if let Some(place) = place {
            (place.seconds, place.fraction) = (0, 1);
        }
    }))
}

extern "C" fn timespec_get(place: &mut SplitTime, base: c_int) -> c_int {
    (base == TIME_UTC && clock_gettime(CLOCK_REALTIME, place) == 0).into()
}

extern "C" fn gettimeofday(place: Option<&mut SplitTime>, zone: Option<&mut [c_int; 2]>) -> c_int {
    if let Some(place) = place {
        clock_gettime(CLOCK_REALTIME, place);
        place.fraction /= 1000;
    }
    if let Some(zone) = zone {
        zone.fill(0);
    }
    0
}

extern "C" fn difftime(later: i64, earlier: i64) -> f64 {
    let size = later.abs_diff(earlier) as f64;
    if later < earlier { -size } else { size }
}

export!(sleep, usleep, nanosleep, clock_nanosleep);

extern "C" fn sleep(seconds: u32) -> u32 {
    time::sleep(Duration::from_secs(seconds.into()));
    0
}

extern "C" fn usleep(microseconds: u32) -> c_int {
    time::sleep(Duration::from_micros(microseconds.into()));
    0
}

impl SplitTime {
    fn duration(&self) -> Result<Duration> {
        let (0.., 0..1_000_000_000) = (self.seconds, self.fraction) else {
            return Err(Errno::Invalid);
        };
        Ok(Duration::new(self.seconds as u64, self.fraction as u32))
    }
}

/// Nothing interrupts it, so there is never a remainder to report.
extern "C" fn nanosleep(length: &SplitTime) -> c_int {
    status(length.duration().map(time::sleep))
}

/// It returns its error, and leaves `errno` alone.
extern "C" fn clock_nanosleep(clock: c_int, flags: c_int, until: &SplitTime) -> c_int {
    const TIMER_ABSTIME: c_int = 1;
    let slept = read(clock).and_then(|now| {
        let start = if flags & TIMER_ABSTIME == 0 {
            Duration::ZERO
        } else {
            now
        };
        time::sleep(until.duration()?.saturating_sub(start));
        Ok(())
    });
    slept.map_or_else(|error| error as c_int, |()| 0)
}
