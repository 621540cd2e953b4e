//! FAT's dates, which run from 1980 to 2107 in steps of two seconds.

use chrono::{DateTime, Datelike, NaiveDate, Timelike};

const EARLIEST: i64 = 315_532_800;
const LATEST: i64 = 4_354_819_198;

#[derive(Clone, Copy)]
pub struct Stamp {
    pub date: u16,
    pub time: u16,
}

impl Stamp {
    /// The nearest to so many seconds since 1970.
    pub fn of(seconds: i64) -> Self {
        let at = DateTime::from_timestamp(seconds.clamp(EARLIEST, LATEST), 0).unwrap_or_default();
        let [month, day, hour, minute, second] =
            [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|part| part as u8);
        let (date, time) =
            hadris_fat_raw::date::pack(at.year() as u16, month, day, hour, minute, second);
        Self { date, time }
    }

    pub fn seconds(self) -> i64 {
        let (date, time) = (u32::from(self.date), u32::from(self.time));
        // From the top bit down, a date is 7 bits of year, 4 of month and 5 of day. A time is 5
        // bits of hour, 6 of minute and 5 of seconds divided by two.
        let day = NaiveDate::from_ymd_opt(1980 + (date >> 9) as i32, date >> 5 & 15, date & 31);
        let at = day.and_then(|day| day.and_hms_opt(time >> 11, time >> 5 & 63, (time & 31) * 2));
        at.map_or(EARLIEST, |at| at.and_utc().timestamp())
    }
}
