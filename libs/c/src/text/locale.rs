//! `locale.h` and `langinfo.h`. There are two locales, "C" and "C.UTF-8", and they differ only in
//! their encoding.

use core::ffi::{c_char, c_int};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::Encoding;
use crate::pointers::Text;
use crate::time::names;

const LC_CTYPE: c_int = 0;
const LC_ALL: c_int = 6;

/// A bit for each category that is set to "C.UTF-8".
static UTF8_CATEGORIES: AtomicU8 = AtomicU8::new(0);

fn is_utf8(category: c_int) -> bool {
    UTF8_CATEGORIES.load(Relaxed) >> category & 1 != 0
}

impl Encoding {
    pub fn current() -> Self {
        if is_utf8(LC_CTYPE) {
            Self::Utf8
        } else {
            Self::Bytes
        }
    }
}

/// A `struct lconv`.
#[repr(C)]
struct Conventions {
    decimal_point: Text,
    other_texts: [Text; 9],
    numbers: [c_char; 14],
}

export!(
    setlocale,
    localeconv,
    nl_langinfo,
    __pome_mb_cur_max = longest_character
);

/// The empty name asks for the user's locale, and the console speaks UTF-8. So any language's
/// UTF-8 locale is taken for that one too.
extern "C" fn setlocale(category: c_int, name: Text) -> Text {
    let (categories, reported) = match category {
        LC_ALL => (u8::MAX, LC_CTYPE),
        0..LC_ALL => (1 << category, category),
        _ => return Text::NULL,
    };
    if !name.is_null() {
        let encoding = name
            .bytes()
            .rsplit(|&byte| byte == b'.')
            .next()
            .unwrap_or_default();
        let is_named = |known: &&str| encoding.eq_ignore_ascii_case(known.as_bytes());
        match name.bytes() {
            b"C" | b"POSIX" => UTF8_CATEGORIES.fetch_and(!categories, Relaxed),
            name if name.is_empty() || ["UTF-8", "utf8"].iter().any(is_named) => {
                UTF8_CATEGORIES.fetch_or(categories, Relaxed)
            }
            _ => return Text::NULL,
        };
    }
    Text::of(if is_utf8(reported) { c"C.UTF-8" } else { c"C" })
}

extern "C" fn localeconv() -> &'static Conventions {
    const {
        &Conventions {
            decimal_point: Text::of(c"."),
            other_texts: [Text::of(c""); _],
            numbers: [c_char::MAX; _],
        }
    }
}

/// `langinfo.h` numbers its items in this order.
extern "C" fn nl_langinfo(item: c_int) -> Text {
    let codeset = if is_utf8(LC_CTYPE) {
        c"UTF-8"
    } else {
        c"ANSI_X3.4-1968"
    };
    let lists: [&[_]; _] = [
        &[codeset, c".", c"", c"^[yY]", c"^[nN]"],
        &names::HALVES,
        &[
            names::DATE_AND_TIME,
            names::DATE,
            names::TIME,
            names::TIME_IN_HALVES,
        ],
        &names::SHORT_DAYS,
        &names::DAYS,
        &names::SHORT_MONTHS,
        &names::MONTHS,
    ];
    Text::of(
        lists
            .into_iter()
            .flatten()
            .nth(item as usize)
            .unwrap_or(&c""),
    )
}

extern "C" fn longest_character() -> usize {
    if is_utf8(LC_CTYPE) {
        char::MAX_LEN_UTF8
    } else {
        1
    }
}
