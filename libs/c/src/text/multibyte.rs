//! The functions of `stdlib.h`, `wchar.h` and `uchar.h` that go between bytes and wide characters.

use core::ffi::c_int;

use spin::mutex::SpinMutex;

use super::{Encoding, State, to_char};
use crate::errno::{Errno, OrErrno, Result};
use crate::files::EOF;
use crate::pointers::{Buffer, Text, WEOF, Wide};

const INVALID: usize = -1isize as usize;
const INCOMPLETE: usize = -2isize as usize;
const SECOND_HALF: usize = -3isize as usize;

/// Makes `$state` the one that the caller passed, or else one that belongs to the function.
macro_rules! or_own {
    ($state:ident) => {
        static OWN: SpinMutex<State> = SpinMutex::new(State::INITIAL);
        let mut own = OWN.lock();
        let $state = $state.unwrap_or(&mut own);
    };
}

export!(
    mbrtowc,
    mbrtoc32 = mbrtowc,
    mbrlen,
    mbtowc,
    mblen,
    mbsinit,
    btowc
);
export!(wcrtomb, c32rtomb = wcrtomb, wctomb, wctob);

/// Reads at most `limit` bytes. Returns the character and their number, or `None` if it needs more.
fn read(text: Text, limit: usize, state: &mut State) -> Result<Option<(Wide, usize)>> {
    for (index, byte) in text.chain([0]).take(limit).enumerate() {
        if let Some(wide) = Encoding::current().decode(state, byte)? {
            return Ok(Some((wide, index + 1)));
        }
    }
    Ok(None)
}

extern "C" fn mbrtowc(
    place: Option<&mut Wide>,
    text: Text,
    limit: usize,
    state: Option<&mut State>,
) -> usize {
    if text.is_null() {
        return mbrtowc(None, Text::of(c""), 1, state);
    }
    or_own!(state);
    let length = read(text, limit, state).map(|found| {
        let Some((wide, length)) = found else {
            return INCOMPLETE;
        };
        if let Some(place) = place {
            *place = wide;
        }
        if wide == 0 { 0 } else { length }
    });
    length.or_errno(INVALID)
}

extern "C" fn mbrlen(text: Text, limit: usize, state: Option<&mut State>) -> usize {
    or_own!(state);
    mbrtowc(None, text, limit, Some(state))
}

extern "C" fn mbtowc(place: Option<&mut Wide>, text: Text, limit: usize) -> c_int {
    match mbrtowc(place, text, limit, Some(&mut State::default())) {
        INCOMPLETE => Err(Errno::BadCharacter).or_errno(-1),
        length => length as c_int,
    }
}

extern "C" fn mblen(text: Text, limit: usize) -> c_int {
    mbtowc(None, text, limit)
}

extern "C" fn mbsinit(state: Option<&State>) -> c_int {
    state.is_none_or(|state| state.count == 0).into()
}

extern "C" fn btowc(byte: c_int) -> Wide {
    let wide = Encoding::current().decode(&mut State::default(), byte as u8);
    wide.ok().flatten().filter(|_| byte != EOF).unwrap_or(WEOF)
}

/// Writing needs no state.
extern "C" fn wcrtomb(mut buffer: Buffer, wide: Wide) -> usize {
    if buffer.is_null() {
        return 1;
    }
    let bytes = Encoding::current()
        .encode(wide)
        .inspect(|bytes| buffer.push(bytes));
    bytes.map(|bytes| bytes.len()).or_errno(INVALID)
}

extern "C" fn wctomb(buffer: Buffer, wide: Wide) -> c_int {
    if buffer.is_null() {
        0
    } else {
        wcrtomb(buffer, wide) as c_int
    }
}

extern "C" fn wctob(wide: Wide) -> c_int {
    match Encoding::current().encode(wide).as_deref() {
        Ok(&[byte]) => byte.into(),
        _ => EOF,
    }
}

export!(
    mbstowcs, mbsrtowcs, mbsnrtowcs, wcstombs, wcsrtombs, wcsnrtombs
);

/// With no `buffer` it only counts, and leaves `source` and `state` as they are.
extern "C" fn mbsnrtowcs(
    mut buffer: Buffer<Wide>,
    source: &mut Text,
    mut limit: usize,
    size: usize,
    state: Option<&mut State>,
) -> usize {
    or_own!(state);
    let (mut source_copy, mut state_copy) = (*source, *state);
    let (source, state, size) = match buffer.is_null() {
        true => (&mut source_copy, &mut state_copy, usize::MAX),
        false => (source, state, size),
    };
    for count in 0..size {
        let (wide, length) = match read(*source, limit, state) {
            Ok(Some(found)) => found,
            Ok(None) => {
                *source = source.after(limit);
                return count;
            }
            Err(error) => return Err(error).or_errno(INVALID),
        };
        if !buffer.is_null() {
            buffer.push(&[wide]);
        }
        if wide == 0 {
            *source = Text::NULL;
            return count;
        }
        (*source, limit) = (source.after(length), limit - length);
    }
    size
}

extern "C" fn mbsrtowcs(
    buffer: Buffer<Wide>,
    source: &mut Text,
    size: usize,
    state: Option<&mut State>,
) -> usize {
    mbsnrtowcs(buffer, source, usize::MAX, size, state)
}

extern "C" fn mbstowcs(buffer: Buffer<Wide>, mut source: Text, size: usize) -> usize {
    mbsrtowcs(buffer, &mut source, size, Some(&mut State::default()))
}

/// With no `buffer` it only counts, and leaves `source` as it is.
extern "C" fn wcsnrtombs(
    mut buffer: Buffer,
    source: &mut Text<Wide>,
    limit: usize,
    size: usize,
) -> usize {
    let mut length = 0;
    for wide in (*source).chain([0]).take(limit) {
        let bytes = match Encoding::current().encode(wide) {
            Ok(bytes) => bytes,
            Err(error) => return Err(error).or_errno(INVALID),
        };
        if !buffer.is_null() {
            if length + bytes.len() > size {
                break;
            }
            buffer.push(&bytes);
            *source = if wide == 0 {
                Text::NULL
            } else {
                source.after(1)
            };
        }
        length += if wide == 0 { 0 } else { bytes.len() };
    }
    length
}

extern "C" fn wcsrtombs(buffer: Buffer, source: &mut Text<Wide>, size: usize) -> usize {
    wcsnrtombs(buffer, source, usize::MAX, size)
}

extern "C" fn wcstombs(buffer: Buffer, mut source: Text<Wide>, size: usize) -> usize {
    wcsrtombs(buffer, &mut source, size)
}

/// In UTF-16 a character may be two surrogates, and a state holds one between the two calls.
impl State {
    const HOLDS_SURROGATE: u8 = u8::MAX;

    fn hold(&mut self, surrogate: u16) {
        self.bytes[..2].copy_from_slice(&surrogate.to_le_bytes());
        self.count = Self::HOLDS_SURROGATE;
    }

    fn take_surrogate(&mut self) -> Option<u16> {
        let [low, high, _] = (self.count == Self::HOLDS_SURROGATE).then_some(self.bytes)?;
        *self = Self::INITIAL;
        Some(u16::from_le_bytes([low, high]))
    }
}

export!(mbrtoc16, c16rtomb);

extern "C" fn mbrtoc16(
    place: Option<&mut u16>,
    text: Text,
    limit: usize,
    state: Option<&mut State>,
) -> usize {
    or_own!(state);
    let mut wide = WEOF;
    let length = match state.take_surrogate() {
        Some(second) => {
            wide = second.into();
            SECOND_HALF
        }
        None => mbrtowc(Some(&mut wide), text, limit, Some(state)),
    };
    if let Some(character) = to_char(wide)
        && let [first, second] = *character.encode_utf16(&mut [0; 2])
    {
        wide = first.into();
        state.hold(second);
    }
    if let Some(place) = place.filter(|_| wide != WEOF) {
        *place = wide as u16;
    }
    length
}

extern "C" fn c16rtomb(buffer: Buffer, unit: u16, state: Option<&mut State>) -> usize {
    or_own!(state);
    match state.take_surrogate().filter(|_| !buffer.is_null()) {
        Some(first) => {
            let character = char::decode_utf16([first, unit])
                .next()
                .and_then(|pair| pair.ok());
            wcrtomb(
                buffer,
                character.map_or(WEOF, |character| character as Wide),
            )
        }
        None if (0xD800..0xDC00).contains(&unit) && !buffer.is_null() => {
            state.hold(unit);
            0
        }
        None => wcrtomb(buffer, unit.into()),
    }
}
