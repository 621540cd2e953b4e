//! `wctype.h` and `wcwidth`, from Unicode's tables. The "C" locale knows only ASCII.

use core::ffi::c_int;

use unicode_width::UnicodeWidthChar;

use super::{Encoding, to_char};
use crate::pointers::{Text, Wide};

/// A `wctype_t`.
type Class = extern "C" fn(Wide) -> c_int;
/// A `wctrans_t`.
type Mapping = extern "C" fn(Wide) -> Wide;

fn known(wide: Wide) -> Option<char> {
    to_char(wide).filter(|character| character.is_ascii() || Encoding::current() == Encoding::Utf8)
}

fn breaks_lines(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{2028}' | '\u{2029}')
}

fn is_control(character: char) -> bool {
    character.is_control() || breaks_lines(character)
}

/// The spaces that keep words together do not count, nor does the old "next line".
fn is_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn is_graphic(character: char) -> bool {
    !is_control(character) && !is_space(character)
}

macro_rules! classes {
    ($($function:ident $name:literal = $test:expr;)+) => {
        $(
            export!($function);

            pub extern "C" fn $function(wide: Wide) -> c_int {
                let test: fn(char) -> bool = $test;
                known(wide).is_some_and(test).into()
            }
        )+

        pub fn class_named(name: &[u8]) -> Option<Class> {
            match name {
                $($name => Some($function),)+
                _ => None,
            }
        }
    };
}

classes! {
    iswalnum b"alnum" = |character| character.is_alphabetic() || character.is_ascii_digit();
    iswalpha b"alpha" = char::is_alphabetic;
    iswblank b"blank" = |character| is_space(character) && !breaks_lines(character);
    iswcntrl b"cntrl" = is_control;
    iswdigit b"digit" = |character| character.is_ascii_digit();
    iswgraph b"graph" = is_graphic;
    iswlower b"lower" = char::is_lowercase;
    iswprint b"print" = |character| !is_control(character);
    iswpunct b"punct" = |character| is_graphic(character) && iswalnum(character as Wide) == 0;
    iswspace b"space" = is_space;
    iswupper b"upper" = char::is_uppercase;
    iswxdigit b"xdigit" = |character| character.is_ascii_hexdigit();
}

export!(wctype, iswctype, towlower, towupper, wctrans, towctrans);

extern "C" fn wctype(name: Text) -> Option<Class> {
    class_named(name.bytes())
}

extern "C" fn iswctype(wide: Wide, class: Option<Class>) -> c_int {
    class.map_or(0, |class| class(wide))
}

pub extern "C" fn towlower(wide: Wide) -> Wide {
    let lower = known(wide).and_then(|character| character.to_lowercase().next());
    lower.map_or(wide, |lower| lower as Wide)
}

/// A letter whose capital is two, as that of `ß` is, stays.
pub extern "C" fn towupper(wide: Wide) -> Wide {
    let upper = known(wide)
        .map(char::to_uppercase)
        .filter(|upper| upper.len() == 1);
    upper
        .and_then(|mut upper| upper.next())
        .map_or(wide, |upper| upper as Wide)
}

extern "C" fn wctrans(name: Text) -> Option<Mapping> {
    match name.bytes() {
        b"tolower" => Some(towlower),
        b"toupper" => Some(towupper),
        _ => None,
    }
}

extern "C" fn towctrans(wide: Wide, mapping: Option<Mapping>) -> Wide {
    mapping.map_or(wide, |mapping| mapping(wide))
}

export!(wcwidth, wcswidth);

extern "C" fn wcwidth(wide: Wide) -> c_int {
    if wide == 0 {
        return 0;
    }
    let columns = known(wide)
        .filter(|&character| !is_control(character))
        .and_then(char::width);
    columns.map_or(-1, |columns| columns as c_int)
}

extern "C" fn wcswidth(text: Text<Wide>, limit: usize) -> c_int {
    let columns = |wide| Some(wcwidth(wide)).filter(|&columns| columns >= 0);
    text.take(limit)
        .map(columns)
        .sum::<Option<_>>()
        .unwrap_or(-1)
}
