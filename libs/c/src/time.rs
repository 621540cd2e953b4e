//! `time.h`, `sys/time.h` and sleeping. Local time is UTC.

use core::ffi::c_int;
use core::fmt::Write;
use core::mem::MaybeUninit;
use core::ptr::{null, null_mut};

use chrono::format::StrftimeItems;
use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Timelike, Utc};
use pome::time::{self, Duration};
use spin::Once;
use spin::mutex::SpinMutex;

use crate::errno::{Errno, OrErrno, Result, status};
use crate::pointers::{Buffer, Text};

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
        let date = NaiveDate::from_ymd_opt(now.year.into(), now.month.into(), now.day.into());
        let moment = date
            .and_then(|it| it.and_hms_opt(now.hour.into(), now.minute.into(), now.second.into()));
        let seconds = moment.map_or(0, |it| it.and_utc().timestamp().max(0));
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

extern "C" fn clock() -> i64 {
    (pome_rt::sys::now() - *STARTED.call_once(pome_rt::sys::now)).as_micros() as i64
}

const CLOCK_REALTIME: c_int = 0;
const CLOCK_MONOTONIC: c_int = 1;
const TIME_UTC: c_int = 1;

extern "C" fn clock_gettime(clock: c_int, place: &mut SplitTime) -> c_int {
    let now = match clock {
        CLOCK_REALTIME => since_epoch(),
        CLOCK_MONOTONIC => time::now().since_boot(),
        _ => return status(Err(Errno::Invalid)),
    };
    (place.seconds, place.fraction) = (now.as_secs() as i64, now.subsec_nanos().into());
    0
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
    later.saturating_sub(earlier) as f64
}

export!(sleep, usleep, nanosleep);

extern "C" fn sleep(seconds: u32) -> u32 {
    time::sleep(Duration::from_secs(seconds.into()));
    0
}

extern "C" fn usleep(microseconds: u32) -> c_int {
    time::sleep(Duration::from_micros(microseconds.into()));
    0
}

/// Nothing interrupts it, so there is never a remainder to report.
extern "C" fn nanosleep(length: &SplitTime) -> c_int {
    let (0.., 0..1_000_000_000) = (length.seconds, length.fraction) else {
        return status(Err(Errno::Invalid));
    };
    time::sleep(Duration::new(length.seconds as u64, length.fraction as u32));
    0
}

/// A `struct tm`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Calendar {
    second: c_int,
    minute: c_int,
    hour: c_int,
    day: c_int,
    month0: c_int,
    years_since_1900: c_int,
    weekday: c_int,
    day_of_year0: c_int,
    is_summer_time: c_int,
    zone_offset: i64,
    /// The address of its name.
    zone: usize,
}

impl Calendar {
    fn of(moment: DateTime<Utc>) -> Self {
        Self {
            second: moment.second() as c_int,
            minute: moment.minute() as c_int,
            hour: moment.hour() as c_int,
            day: moment.day() as c_int,
            month0: moment.month0() as c_int,
            years_since_1900: moment.year() - 1900,
            weekday: moment.weekday().num_days_from_sunday() as c_int,
            day_of_year0: moment.ordinal0() as c_int,
            is_summer_time: 0,
            zone_offset: 0,
            zone: c"UTC".as_ptr() as usize,
        }
    }

    /// A field beyond its range carries into the next.
    fn moment(&self) -> Result<DateTime<Utc>> {
        let year = self
            .years_since_1900
            .saturating_add(1900 + self.month0.div_euclid(12));
        let first = NaiveDate::from_ymd_opt(year, self.month0.rem_euclid(12) as u32 + 1, 1);
        let hours = (i64::from(self.day) - 1) * 24 + i64::from(self.hour);
        let seconds = (hours * 60 + i64::from(self.minute)) * 60 + i64::from(self.second);
        let moment = first.and_then(|it| {
            it.and_hms_opt(0, 0, 0)?
                .checked_add_signed(TimeDelta::try_seconds(seconds)?)
        });
        Ok(moment.ok_or(Errno::Overflow)?.and_utc())
    }
}

export!(gmtime, gmtime_r, localtime = gmtime, localtime_r = gmtime_r);
export!(mktime, timegm = mktime, strftime, asctime, ctime);

extern "C" fn gmtime_r(seconds: &i64, place: &mut MaybeUninit<Calendar>) -> *mut Calendar {
    let moment = DateTime::from_timestamp(*seconds, 0).ok_or(Errno::Overflow);
    moment
        .map(|it| &raw mut *place.write(Calendar::of(it)))
        .or_errno(null_mut())
}

extern "C" fn gmtime(seconds: &i64) -> *mut Calendar {
    static SHARED: SpinMutex<MaybeUninit<Calendar>> = SpinMutex::new(MaybeUninit::uninit());
    gmtime_r(seconds, &mut SHARED.lock())
}

extern "C" fn mktime(calendar: &mut Calendar) -> i64 {
    let moment = calendar
        .moment()
        .inspect(|&it| *calendar = Calendar::of(it));
    moment.map(|it| it.timestamp()).or_errno(-1)
}

/// `None` unless `directive`, such as `%Y`, is one that chrono knows.
fn expand(directive: &[u8], moment: DateTime<Utc>) -> Option<heapless::String<40>> {
    let (items, mut text) = (
        StrftimeItems::new(str::from_utf8(directive).ok()?),
        heapless::String::new(),
    );
    write!(text, "{}", moment.format_with_items(items)).ok()?;
    Some(text)
}

extern "C" fn strftime(
    mut buffer: Buffer,
    size: usize,
    format: Text,
    calendar: &Calendar,
) -> usize {
    let Ok(moment) = calendar.moment() else {
        return 0;
    };
    let (mut format, mut length) = (format.bytes(), 0);
    while !format.is_empty() {
        let (taken, expansion) = match *format {
            // These ask for another calendar or other digits, and the "C" locale has none.
            [b'%', b'E' | b'O', letter, ..] => (3, expand(&[b'%', letter], moment)),
            [b'%', b'-' | b'_' | b'0', _, ..] => (3, expand(&format[..3], moment)),
            [b'%', _, ..] => (2, expand(&format[..2], moment)),
            _ => (1, None),
        };
        let piece = expansion
            .as_ref()
            .map_or(&format[..taken], |it| it.as_bytes());
        (format, length) = (&format[taken..], length + piece.len());
        if length >= size {
            return 0;
        }
        buffer.push(piece);
    }
    if size > 0 {
        buffer.finish(b"");
    }
    length
}

extern "C" fn asctime(calendar: Option<&Calendar>) -> *const u8 {
    static SHARED: SpinMutex<Option<heapless::String<40>>> = SpinMutex::new(None);
    let mut text = SHARED.lock();
    *text = calendar.and_then(|it| expand(b"%c\n\0", it.moment().ok()?));
    text.as_ref().map_or(null(), |text| text.as_ptr())
}

extern "C" fn ctime(seconds: &i64) -> *const u8 {
    asctime(
        DateTime::from_timestamp(*seconds, 0)
            .map(Calendar::of)
            .as_ref(),
    )
}
