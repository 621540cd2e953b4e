//! The real-time clock (RTC), which both clock drivers read the date from. To use one of its
//! registers, write the register's number to one port, and then read or write the other.

#![no_std]
#![forbid(unsafe_code)]

use pome_driver::clock::DateTime;
use pome_driver::hardware::Port;

const INDEX: Port = Port(0x70);
const DATA: Port = Port(0x71);

#[derive(Clone, Copy)]
pub enum Rtc {
    Seconds = 0x00,
    Minutes = 0x02,
    Hours = 0x04,
    Day = 0x07,
    Month = 0x08,
    Year = 0x09,
    RegisterA = 0x0A,
    RegisterB = 0x0B,
    RegisterC = 0x0C,
    Century = 0x32,
}

// Bits of register B, which say what form the others are in.
const B_24_HOURS: u8 = 0x02;
const B_BINARY: u8 = 0x04;
const HOURS_PM: u8 = 0x80;

impl Rtc {
    pub fn read(self) -> u8 {
        INDEX.write(self as u8);
        DATA.read()
    }

    pub fn write(self, value: u8) {
        INDEX.write(self as u8);
        DATA.write(value);
    }
}

pub fn date() -> DateTime {
    use Rtc::{Century, Day, Hours, Minutes, Month, Seconds, Year};
    let read = || [Century, Year, Month, Day, Hours, Minutes, Seconds].map(Rtc::read);
    // A second can tick over between two registers, so read until two readings agree.
    let mut last = read();
    loop {
        let registers = read();
        if registers == last {
            return decode(registers, Rtc::RegisterB.read());
        }
        last = registers;
    }
}

fn decode([century, year, month, day, hours, minute, second]: [u8; 7], format: u8) -> DateTime {
    let number = |raw: u8| {
        if format & B_BINARY != 0 {
            raw
        } else {
            // Binary-coded decimal: four bits for each digit.
            raw / 16 * 10 + raw % 16
        }
    };
    let hour = if format & B_24_HOURS != 0 {
        number(hours)
    } else {
        let afternoon = if hours & HOURS_PM != 0 { 12 } else { 0 };
        number(hours & !HOURS_PM) % 12 + afternoon
    };
    let year = u16::from(number(century)) * 100 + u16::from(number(year));
    let [month, day, minute, second] = [month, day, minute, second].map(number);
    DateTime {
        year,
        month,
        day,
        hour,
        minute,
        second,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_register_format_gives_the_same_date() {
        let expected = DateTime {
            year: 2031,
            month: 12,
            day: 24,
            hour: 13,
            minute: 5,
            second: 59,
        };
        assert_eq!(
            decode([0x20, 0x31, 0x12, 0x24, 0x13, 0x05, 0x59], B_24_HOURS),
            expected
        );
        assert_eq!(
            decode([0x20, 0x31, 0x12, 0x24, 0x81, 0x05, 0x59], 0),
            expected
        );
        assert_eq!(
            decode([20, 31, 12, 24, 13, 5, 59], B_24_HOURS | B_BINARY),
            expected
        );
        assert_eq!(
            decode([0x20, 0x31, 0x12, 0x24, 0x12, 0x05, 0x59], 0).hour,
            0
        );
    }
}
