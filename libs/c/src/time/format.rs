//! `strftime` and its kin. They show each field as it is, and do not check it against the others.

use core::ffi::{CStr, c_int};
use core::fmt::Write;
use core::ptr::null_mut;

use spin::mutex::SpinMutex;

use super::calendar::{Calendar, SECONDS_IN_A_DAY, start_of_month};
use super::names;
use crate::errno::{Errno, OrErrno};
use crate::pointers::{Bounded, Buffer, Text, Wide};
use crate::text;
use crate::varargs::take_number;

type Sink<'sink> = &'sink mut dyn FnMut(&[u8]);

/// What stands between a `%` and its letter.
#[derive(Clone, Copy, Default)]
struct Options {
    /// `0` or `+` for zeros, `_` for spaces, or `-` for none.
    padding: Option<u8>,
    is_upper: bool,
    swaps_case: bool,
    width: Option<usize>,
}

impl Options {
    fn take(format: &mut &[u8]) -> Self {
        let mut options = Self::default();
        loop {
            match format.first() {
                Some(&flag @ (b'0' | b'+' | b'_' | b'-')) => options.padding = Some(flag),
                Some(b'^') => options.is_upper = true,
                Some(b'#') => options.swaps_case = true,
                _ => break,
            }
            format.split_off_first();
        }
        // No buffer that it could fill is likely, and padding is written a byte at a time.
        options.width = Some(take_number(format).min(1 << 20)).filter(|&width| width > 0);
        // These ask for another calendar or other digits, and the "C" locale has none.
        if let [b'E' | b'O', rest @ ..] = format {
            *format = rest;
        }
        options
    }

    /// `digits` and `filler` are how it is padded if the format does not say.
    fn number(self, sink: Sink, sign: &[u8], size: u64, digits: usize, filler: u8) {
        let mut text = heapless::String::<20>::new();
        _ = write!(text, "{size}");
        let (digits, filler) = match self.padding {
            None => (digits, filler),
            Some(b'-') => (0, b' '),
            Some(b'_') => (digits, b' '),
            Some(_) => (digits, b'0'),
        };
        let padding = self
            .width
            .unwrap_or(0)
            .max(digits)
            .saturating_sub(sign.len() + text.len());
        sink(if filler == b'0' { sign } else { b"" });
        (0..padding).for_each(|_| sink(&[filler]));
        sink(if filler == b'0' { b"" } else { sign });
        sink(text.as_bytes());
    }

    fn signed(self, sink: Sink, value: impl Into<i64>, digits: usize, filler: u8) {
        let value = value.into();
        self.number(
            sink,
            if value < 0 { b"-" } else { b"" },
            value.unsigned_abs(),
            digits,
            filler,
        );
    }

    /// A year or a century. As in ISO 8601, one with more than its usual `digits` has a sign.
    fn year(self, sink: Sink, value: i64, digits: usize, is_signed: bool) {
        let width = self.width.unwrap_or(digits);
        let is_long = value >= 10i64.pow(digits as u32);
        let has_plus = match self.padding {
            Some(b'+') => is_long || width > digits,
            None => is_long && is_signed && self.width.is_none(),
            Some(_) => false,
        };
        let sign: &[u8] = if value < 0 {
            b"-"
        } else if has_plus {
            b"+"
        } else {
            b""
        };
        self.number(
            sink,
            sign,
            value.unsigned_abs(),
            self.width.map_or(digits, |_| 0),
            b'0',
        );
    }

    /// `write` gives the text, and is called twice.
    fn text(self, sink: Sink, is_lower: bool, write: &dyn Fn(Sink)) {
        let mut length = 0;
        write(&mut |bytes| length += bytes.len());
        let filler = if matches!(self.padding, Some(b'0' | b'+')) {
            b'0'
        } else {
            b' '
        };
        (length..self.width.unwrap_or(0)).for_each(|_| sink(&[filler]));
        write(&mut |bytes| {
            for &byte in bytes {
                sink(&[match byte {
                    _ if is_lower => byte.to_ascii_lowercase(),
                    _ if self.is_upper => byte.to_ascii_uppercase(),
                    _ => byte,
                }]);
            }
        });
    }

    fn word(self, sink: Sink, is_lower: bool, word: &[u8]) {
        self.text(sink, is_lower, &|sink| sink(word));
    }

    fn name(mut self, sink: Sink, names: &[&CStr], index: c_int) {
        self.is_upper |= self.swaps_case;
        self.word(
            sink,
            false,
            names.get(index as usize).unwrap_or(&c"?").to_bytes(),
        );
    }
}

impl Calendar {
    /// The number of a week that starts on `first_day`. What comes before the first is week zero.
    fn week(&self, first_day: i64) -> i64 {
        (i64::from(self.day_of_year0) + 7 - (i64::from(self.weekday) - first_day).rem_euclid(7)) / 7
    }

    /// In ISO 8601 a week belongs to the year that has its Thursday.
    fn iso_year_and_week(&self) -> (i64, i64) {
        let days_in =
            |year| (start_of_month(year + 1, 0) - start_of_month(year, 0)) / SECONDS_IN_A_DAY;
        let thursday =
            i64::from(self.day_of_year0) + 3 - (i64::from(self.weekday) - 1).rem_euclid(7);
        let (year, thursday) = match self.year() {
            year if thursday < 0 => (year - 1, thursday + days_in(year - 1)),
            year if thursday >= days_in(year) => (year + 1, thursday - days_in(year)),
            year => (year, thursday),
        };
        (year, thursday / 7 + 1)
    }

    /// `None` if the letter is no conversion.
    fn convert(&self, sink: Sink, options: Options, letter: u8) -> Option<()> {
        let hour_in_half = (i64::from(self.hour) + 11).rem_euclid(12) + 1;
        let half = names::HALVES[usize::from(self.hour >= 12)].to_bytes();
        match letter {
            b'a' => options.name(sink, &names::SHORT_DAYS, self.weekday),
            b'A' => options.name(sink, &names::DAYS, self.weekday),
            b'b' | b'h' => options.name(sink, &names::SHORT_MONTHS, self.month0),
            b'B' => options.name(sink, &names::MONTHS, self.month0),
            b'C' => options.year(sink, self.year().div_euclid(100), 2, false),
            b'd' => options.signed(sink, self.day, 2, b'0'),
            b'e' => options.signed(sink, self.day, 2, b' '),
            // The options are the year's, which has what the month and the day leave of the width.
            b'F' => {
                let width = options
                    .width
                    .map(|width| width.saturating_sub("-mm-dd".len()));
                Options { width, ..options }.year(sink, self.year(), 4, true);
                self.write(sink, b"-%m-%d");
            }
            b'g' => options.signed(sink, self.iso_year_and_week().0.rem_euclid(100), 2, b'0'),
            b'G' => options.year(sink, self.iso_year_and_week().0, 4, true),
            b'H' => options.signed(sink, self.hour, 2, b'0'),
            b'I' => options.signed(sink, hour_in_half, 2, b'0'),
            b'j' => options.signed(sink, i64::from(self.day_of_year0) + 1, 3, b'0'),
            b'k' => options.signed(sink, self.hour, 2, b' '),
            b'l' => options.signed(sink, hour_in_half, 2, b' '),
            b'm' => options.signed(sink, i64::from(self.month0) + 1, 2, b'0'),
            b'M' => options.signed(sink, self.minute, 2, b'0'),
            b'n' => options.word(sink, false, b"\n"),
            b'p' => options.word(sink, options.swaps_case, half),
            b'P' => options.word(sink, true, half),
            b's' => options.signed(sink, self.seconds(), 1, b' '),
            b'S' => options.signed(sink, self.second, 2, b'0'),
            b't' => options.word(sink, false, b"\t"),
            b'u' => options.signed(
                sink,
                (i64::from(self.weekday) - 1).rem_euclid(7) + 1,
                1,
                b'0',
            ),
            b'U' => options.signed(sink, self.week(0), 2, b'0'),
            b'V' => options.signed(sink, self.iso_year_and_week().1, 2, b'0'),
            b'w' => options.signed(sink, self.weekday, 1, b'0'),
            b'W' => options.signed(sink, self.week(1), 2, b'0'),
            b'y' => options.signed(sink, self.year().rem_euclid(100), 2, b'0'),
            b'Y' => options.year(sink, self.year(), 4, true),
            // A program that fills in the standard's fields alone leaves the others as they come.
            b'z' => {
                let offset = Some(self.zone_offset)
                    .filter(|offset| offset.unsigned_abs() < SECONDS_IN_A_DAY as u64);
                let minutes = offset.unwrap_or(0) / 60;
                let (sign, minutes) = (
                    if minutes < 0 { b"-" } else { b"+" },
                    minutes.unsigned_abs(),
                );
                options.number(sink, sign, minutes / 60 * 100 + minutes % 60, 5, b'0');
            }
            b'Z' => options.word(sink, options.swaps_case, b"UTC"),
            b'%' => options.word(sink, false, b"%"),
            _ => {
                let format = names::expansion(letter)?;
                options.text(sink, false, &|sink| self.write(sink, format));
            }
        }
        Some(())
    }

    fn write(&self, sink: Sink, mut format: &[u8]) {
        while let Some(percent) = format.iter().position(|&byte| byte == b'%') {
            sink(&format[..percent]);
            let written = &format[percent..];
            format = &written[1..];
            let options = Options::take(&mut format);
            let letter = format.split_off_first();
            if letter
                .and_then(|&letter| self.convert(sink, options, letter))
                .is_none()
            {
                sink(&written[..written.len() - format.len()]);
            }
        }
        sink(format);
    }
}

export!(strftime, wcsftime, asctime, asctime_r, ctime, ctime_r);

extern "C" fn strftime(buffer: Buffer, size: usize, format: Text, calendar: &Calendar) -> usize {
    let mut text = Bounded::new(buffer, size);
    calendar.write(&mut |bytes| text.push(bytes), format.bytes());
    text.finish().unwrap_or(0)
}

extern "C" fn wcsftime(
    buffer: Buffer<Wide>,
    size: usize,
    format: Text<Wide>,
    calendar: &Calendar,
) -> usize {
    let Ok(format) = text::to_utf8(format) else {
        return 0;
    };
    let mut text = Bounded::new(buffer, size);
    let mut sink = text::from_utf8(|wide| {
        text.push(&[wide]);
        Ok(())
    });
    calendar.write(&mut |bytes| _ = sink(bytes), &format);
    drop(sink);
    text.finish().unwrap_or(0)
}

/// The size that `asctime_r` may count on, which is enough for a year of four digits.
const ASCTIME_SIZE: usize = 26;

unsafe fn write_asctime(calendar: Option<&Calendar>, start: *mut u8, size: usize) -> *mut u8 {
    let written = calendar.ok_or(Errno::Invalid).and_then(|calendar| {
        // SAFETY: the caller passes room for that many bytes.
        let length = strftime(
            unsafe { Buffer::new(start) },
            size,
            Text::of(c"%a %b %e %T %-Y\n"),
            calendar,
        );
        (length > 0).then_some(start).ok_or(Errno::Overflow)
    });
    written.or_errno(null_mut())
}

unsafe extern "C" fn asctime_r(calendar: Option<&Calendar>, start: *mut u8) -> *mut u8 {
    // SAFETY: the caller passes room for that many bytes.
    unsafe { write_asctime(calendar, start, ASCTIME_SIZE) }
}

extern "C" fn asctime(calendar: Option<&Calendar>) -> *mut u8 {
    static SHARED: SpinMutex<[u8; 80]> = SpinMutex::new([0; _]);
    let mut text = SHARED.lock();
    // SAFETY: that is its size.
    unsafe { write_asctime(calendar, text.as_mut_ptr(), text.len()) }
}

unsafe extern "C" fn ctime_r(&seconds: &i64, start: *mut u8) -> *mut u8 {
    // SAFETY: the same contract.
    unsafe { asctime_r(Calendar::of(seconds).ok().as_ref(), start) }
}

extern "C" fn ctime(&seconds: &i64) -> *mut u8 {
    asctime(Calendar::of(seconds).ok().as_ref())
}
