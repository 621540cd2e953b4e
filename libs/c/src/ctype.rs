//! `ctype.h`, for ASCII.

use core::ffi::c_int;

/// Rust's own test leaves out the vertical tab.
pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

macro_rules! classes {
    ($($name:ident = $test:expr;)+) => {$(
        export!($name);

        extern "C" fn $name(character: c_int) -> c_int {
            let test: fn(&u8) -> bool = $test;
            u8::try_from(character).is_ok_and(|byte| test(&byte)).into()
        }
    )+};
}

classes! {
    isalnum = u8::is_ascii_alphanumeric;
    isalpha = u8::is_ascii_alphabetic;
    isascii = u8::is_ascii;
    isblank = |byte| b" \t".contains(byte);
    iscntrl = u8::is_ascii_control;
    isdigit = u8::is_ascii_digit;
    isgraph = u8::is_ascii_graphic;
    islower = u8::is_ascii_lowercase;
    isprint = |byte| (b' '..=b'~').contains(byte);
    ispunct = u8::is_ascii_punctuation;
    isspace = is_space;
    isupper = u8::is_ascii_uppercase;
    isxdigit = u8::is_ascii_hexdigit;
}

export!(tolower, toupper, toascii);

extern "C" fn toascii(character: c_int) -> c_int {
    character & 0x7f
}

extern "C" fn tolower(character: c_int) -> c_int {
    u8::try_from(character).map_or(character, |byte| byte.to_ascii_lowercase().into())
}

extern "C" fn toupper(character: c_int) -> c_int {
    u8::try_from(character).map_or(character, |byte| byte.to_ascii_uppercase().into())
}
