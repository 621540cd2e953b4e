//! `strptime`. It sets only the fields that the text gives, and those that follow from them.

use core::ffi::{CStr, c_int};
use core::ops::RangeInclusive;

use super::calendar::{Calendar, SECONDS_IN_A_DAY, start_of_month};
use super::names;
use crate::ctype::is_space;
use crate::pointers::Text;
use crate::varargs::take;

struct Parser<'call> {
    rest: &'call [u8],
    calendar: &'call mut Calendar,
    /// The parts that mean something only together with others, which may come later.
    century: Option<c_int>,
    year_in_century: Option<c_int>,
    hour_in_half: Option<c_int>,
    half: c_int,
    /// A week's number, and the weekday that it starts on.
    week: Option<(c_int, c_int)>,
    has_year: bool,
    has_month_or_day: bool,
    has_weekday: bool,
    has_day_of_year: bool,
}

impl Parser<'_> {
    fn skip_spaces(&mut self) {
        while self.rest.first().is_some_and(is_space) {
            self.rest = &self.rest[1..];
        }
    }

    fn digit(&mut self) -> Option<c_int> {
        let digit = char::from(*self.rest.first()?).to_digit(10)?;
        self.rest = &self.rest[1..];
        Some(digit as c_int)
    }

    /// Stops where another digit could only make it too large, so "%m%d" reads "415".
    fn number(&mut self, range: RangeInclusive<c_int>) -> Option<c_int> {
        self.skip_spaces();
        let mut number = self.digit()?;
        for _ in 0..range.end().ilog10() {
            if number * 10 <= *range.end()
                && let Some(digit) = self.digit()
            {
                number = number * 10 + digit;
            }
        }
        range.contains(&number).then_some(number)
    }

    /// Takes one of `names`, in either case, and returns its index.
    fn name(&mut self, names: &[&CStr]) -> Option<c_int> {
        let (index, rest) = names.iter().enumerate().find_map(|(index, name)| {
            let (start, rest) = self.rest.split_at_checked(name.count_bytes())?;
            start
                .eq_ignore_ascii_case(name.to_bytes())
                .then_some((index, rest))
        })?;
        self.rest = rest;
        Some(index as c_int)
    }

    /// `Z`, or a sign, the hours and perhaps the minutes.
    fn zone_offset(&mut self) -> Option<i64> {
        self.skip_spaces();
        let sign = match self.rest.split_off_first()? {
            b'Z' => return Some(0),
            b'+' => 1,
            b'-' => -1,
            _ => return None,
        };
        let hours = self.digit()? * 10 + self.digit()?;
        if matches!(self.rest, [b':', b'0'..=b'9', ..]) {
            self.rest = &self.rest[1..];
        }
        let minutes = match self.digit() {
            Some(tens @ ..6) => tens * 10 + self.digit()?,
            Some(_) => return None,
            None => 0,
        };
        Some((sign * (hours * 60 + minutes) * 60).into())
    }

    fn seconds(&mut self) -> Option<i64> {
        let mut seconds = i64::from(self.digit()?);
        while let Some(digit) = self.digit() {
            seconds = seconds.checked_mul(10)?.checked_add(digit.into())?;
        }
        Some(seconds)
    }

    fn convert(&mut self, letter: u8) -> Option<()> {
        self.has_year |= b"CyY".contains(&letter);
        self.has_month_or_day |= b"bBhmde".contains(&letter);
        self.has_weekday |= b"aAuw".contains(&letter);
        self.has_day_of_year |= letter == b'j';
        match letter {
            b'a' | b'A' => {
                self.calendar.weekday = self
                    .name(&names::DAYS)
                    .or_else(|| self.name(&names::SHORT_DAYS))?
            }
            b'b' | b'B' | b'h' => {
                self.calendar.month0 = self
                    .name(&names::MONTHS)
                    .or_else(|| self.name(&names::SHORT_MONTHS))?;
            }
            b'C' => self.century = Some(self.number(0..=99)?),
            b'd' | b'e' => self.calendar.day = self.number(1..=31)?,
            b'H' | b'k' => (self.calendar.hour, self.hour_in_half) = (self.number(0..=23)?, None),
            b'I' | b'l' => self.hour_in_half = Some(self.number(1..=12)? % 12),
            b'j' => self.calendar.day_of_year0 = self.number(1..=366)? - 1,
            b'm' => self.calendar.month0 = self.number(1..=12)? - 1,
            b'M' => self.calendar.minute = self.number(0..=59)?,
            b'n' | b't' => self.skip_spaces(),
            b'p' | b'P' => self.half = self.name(&names::HALVES)?,
            b's' => *self.calendar = Calendar::of(self.seconds()?).ok()?,
            b'S' => self.calendar.second = self.number(0..=61)?,
            b'u' => self.calendar.weekday = self.number(1..=7)? % 7,
            b'w' => self.calendar.weekday = self.number(0..=6)?,
            b'U' => self.week = Some((self.number(0..=53)?, 0)),
            b'W' => self.week = Some((self.number(0..=53)?, 1)),
            b'y' => self.year_in_century = Some(self.number(0..=99)?),
            b'Y' => {
                (self.calendar.years_since_1900, self.year_in_century) =
                    (self.number(0..=9999)? - 1900, None)
            }
            b'z' => self.calendar.zone_offset = self.zone_offset()?,
            // POSIX has these read and dropped.
            b'g' => _ = self.number(0..=99)?,
            b'G' => _ = self.number(0..=9999)?,
            b'V' => _ = self.number(0..=53)?,
            b'Z' => {
                self.skip_spaces();
                self.rest =
                    &self.rest[self.rest.iter().take_while(|byte| !is_space(byte)).count()..];
            }
            b'%' => take(&mut self.rest, b'%').then_some(())?,
            _ => self.run(names::expansion(letter)?)?,
        }
        Some(())
    }

    fn run(&mut self, mut format: &[u8]) -> Option<()> {
        while let Some(&byte) = format.split_off_first() {
            if byte == b'%' {
                let options = format
                    .iter()
                    .take_while(|byte| b"_-^#+0123456789EO".contains(byte));
                format = &format[options.count()..];
                self.convert(*format.split_off_first()?)?;
            } else if is_space(&byte) {
                self.skip_spaces();
            } else {
                take(&mut self.rest, byte).then_some(())?;
            }
        }
        Some(())
    }

    fn finish(self) -> Option<()> {
        let calendar = self.calendar;
        if let Some(hour) = self.hour_in_half {
            calendar.hour = hour + 12 * self.half;
        }
        calendar.years_since_1900 = match (self.century, self.year_in_century) {
            (Some(century), year) => century * 100 + year.unwrap_or(0) - 1900,
            (None, Some(year @ ..69)) => year + 100,
            (None, Some(year)) => year,
            (None, None) => calendar.years_since_1900,
        };
        let new_year = start_of_month(calendar.year(), 0);
        let week = self.week.filter(|_| self.has_weekday);
        if let Some((week, first_day)) = week.filter(|_| !self.has_day_of_year) {
            let first_week = (first_day - Calendar::of(new_year).ok()?.weekday).rem_euclid(7);
            calendar.day_of_year0 =
                first_week + 7 * (week - 1) + (calendar.weekday - first_day).rem_euclid(7);
        }
        let has_day_of_year = self.has_day_of_year || week.is_some();
        if has_day_of_year && self.has_year && !self.has_month_or_day {
            let day = Calendar::of(new_year + i64::from(calendar.day_of_year0) * SECONDS_IN_A_DAY)
                .ok()?;
            (calendar.month0, calendar.day) = (day.month0, day.day);
        }
        // Where the text gave only part of a date, the caller's own fields may hold anything.
        let midnight = start_of_month(calendar.year(), calendar.month0)
            + (i64::from(calendar.day) - 1) * SECONDS_IN_A_DAY;
        if (self.has_year || self.has_month_or_day)
            && let Ok(day) = Calendar::of(midnight)
        {
            if !self.has_weekday {
                calendar.weekday = day.weekday;
            }
            if !has_day_of_year {
                calendar.day_of_year0 = ((midnight - new_year) / SECONDS_IN_A_DAY) as c_int;
            }
        }
        Some(())
    }
}

export!(strptime);

extern "C" fn strptime(text: Text, format: Text, calendar: &mut Calendar) -> Text {
    let bytes = text.bytes();
    let mut parser = Parser {
        rest: bytes,
        calendar,
        century: None,
        year_in_century: None,
        hour_in_half: None,
        half: 0,
        week: None,
        has_year: false,
        has_month_or_day: false,
        has_weekday: false,
        has_day_of_year: false,
    };
    let end = parser
        .run(format.bytes())
        .map(|()| text.after(bytes.len() - parser.rest.len()));
    end.filter(|_| parser.finish().is_some())
        .unwrap_or(Text::NULL)
}
