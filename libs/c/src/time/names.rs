//! How the "C" locale writes dates.

use core::ffi::CStr;

pub const DATE_AND_TIME: &CStr = c"%a %b %e %H:%M:%S %Y";
pub const DATE: &CStr = c"%m/%d/%y";
pub const TIME: &CStr = c"%H:%M:%S";
pub const TIME_IN_HALVES: &CStr = c"%I:%M:%S %p";

pub const HALVES: [&CStr; 2] = [c"AM", c"PM"];

#[rustfmt::skip]
pub const SHORT_DAYS: [&CStr; 7] = [c"Sun", c"Mon", c"Tue", c"Wed", c"Thu", c"Fri", c"Sat"];

#[rustfmt::skip]
pub const DAYS: [&CStr; 7] = [
    c"Sunday", c"Monday", c"Tuesday", c"Wednesday", c"Thursday", c"Friday", c"Saturday",
];

#[rustfmt::skip]
pub const SHORT_MONTHS: [&CStr; 12] = [
    c"Jan", c"Feb", c"Mar", c"Apr", c"May", c"Jun", c"Jul", c"Aug", c"Sep", c"Oct", c"Nov", c"Dec",
];

#[rustfmt::skip]
pub const MONTHS: [&CStr; 12] = [
    c"January", c"February", c"March", c"April", c"May", c"June",
    c"July", c"August", c"September", c"October", c"November", c"December",
];

/// The format that a conversion is short for, if it is.
pub fn expansion(letter: u8) -> Option<&'static [u8]> {
    let format = match letter {
        b'c' => DATE_AND_TIME,
        b'D' | b'x' => DATE,
        b'T' | b'X' => TIME,
        b'r' => TIME_IN_HALVES,
        b'R' => c"%H:%M",
        b'F' => c"%Y-%m-%d",
        _ => return None,
    };
    Some(format.to_bytes())
}
