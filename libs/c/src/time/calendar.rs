//! `struct tm`, and going between it and seconds since 1970. Local time is UTC.
//!
//! The calendar repeats every 400 years. `chrono` does the rest, since its own years end long
//! before an `int`'s.

use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr::null_mut;

use chrono::{DateTime, Datelike, NaiveDate, Timelike};
use spin::mutex::SpinMutex;

use crate::errno::{Errno, OrErrno, Result};
use crate::pointers::Text;

pub const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;
const YEARS_IN_A_CYCLE: i64 = 400;
const SECONDS_IN_A_CYCLE: i64 = 146_097 * SECONDS_IN_A_DAY;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Calendar {
    pub second: c_int,
    pub minute: c_int,
    pub hour: c_int,
    pub day: c_int,
    pub month0: c_int,
    pub years_since_1900: c_int,
    pub weekday: c_int,
    pub day_of_year0: c_int,
    pub is_summer_time: c_int,
    pub zone_offset: i64,
    zone: Text,
}

impl Calendar {
    pub fn of(seconds: i64) -> Result<Self> {
        let moment = DateTime::from_timestamp(seconds.rem_euclid(SECONDS_IN_A_CYCLE), 0);
        let moment = moment.ok_or(Errno::Overflow)?.naive_utc();
        let year =
            i64::from(moment.year()) + seconds.div_euclid(SECONDS_IN_A_CYCLE) * YEARS_IN_A_CYCLE;
        Ok(Self {
            second: moment.second() as c_int,
            minute: moment.minute() as c_int,
            hour: moment.hour() as c_int,
            day: moment.day() as c_int,
            month0: moment.month0() as c_int,
            years_since_1900: (year - 1900).try_into().or(Err(Errno::Overflow))?,
            weekday: moment.weekday().num_days_from_sunday() as c_int,
            day_of_year0: moment.ordinal0() as c_int,
            is_summer_time: 0,
            zone_offset: 0,
            zone: Text::of(c"UTC"),
        })
    }

    pub fn year(&self) -> i64 {
        i64::from(self.years_since_1900) + 1900
    }

    /// A field beyond its range carries into the next.
    pub fn seconds(&self) -> i64 {
        let hours = (i64::from(self.day) - 1) * 24 + i64::from(self.hour);
        let seconds = (hours * 60 + i64::from(self.minute)) * 60 + i64::from(self.second);
        start_of_month(self.year(), self.month0) + seconds
    }
}

/// In seconds since 1970.
pub fn start_of_month(year: i64, month0: c_int) -> i64 {
    let (year, month) = (
        year + i64::from(month0.div_euclid(12)),
        month0.rem_euclid(12) + 1,
    );
    let first = NaiveDate::from_ymd_opt(year.rem_euclid(YEARS_IN_A_CYCLE) as i32, month as u32, 1);
    let days = first.map_or(0, |first| first.to_epoch_days());
    i64::from(days) * SECONDS_IN_A_DAY + year.div_euclid(YEARS_IN_A_CYCLE) * SECONDS_IN_A_CYCLE
}

export!(
    gmtime,
    gmtime_r,
    localtime = gmtime,
    localtime_r = gmtime_r,
    mktime,
    timegm = mktime
);

// There is one zone, so `tzset` has nothing to set.
assembly!("tzset", ["ret"]);
export_variable!(tzname, ".quad . + 16, . + 8; .asciz \"UTC\"");
export_variable!(timezone, ".quad 0");
export_variable!(daylight, ".long 0");

extern "C" fn gmtime_r(&seconds: &i64, place: &mut MaybeUninit<Calendar>) -> *mut Calendar {
    let calendar = Calendar::of(seconds).map(|calendar| &raw mut *place.write(calendar));
    calendar.or_errno(null_mut())
}

extern "C" fn gmtime(seconds: &i64) -> *mut Calendar {
    static SHARED: SpinMutex<MaybeUninit<Calendar>> = SpinMutex::new(MaybeUninit::uninit());
    gmtime_r(seconds, &mut SHARED.lock())
}

extern "C" fn mktime(calendar: &mut Calendar) -> i64 {
    let seconds = calendar.seconds();
    let normalized = Calendar::of(seconds).map(|normal| *calendar = normal);
    normalized.map(|()| seconds).or_errno(-1)
}
