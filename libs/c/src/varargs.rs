//! A `va_list`, as the System V ABI for x86_64 lays it out.

use crate::math::LongDouble;

/// Only a C caller makes one. That it holds the arguments which its format names is that
/// caller's promise.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    /// Where in `registers` the next of each kind is.
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u8,
}

impl VaList {
    const INTEGERS_END: u32 = 6 * 8;
    const FLOATS_END: u32 = Self::INTEGERS_END + 8 * 16;

    fn next_on_stack(&mut self) -> u64 {
        // SAFETY: see the type.
        let word = unsafe { self.stack.read() };
        self.stack = self.stack.wrapping_add(1);
        word
    }

    fn saved_register(&self, offset: u32) -> u64 {
        // SAFETY: the callers keep the offset within the saved registers.
        unsafe { self.registers.add(offset as usize).cast::<u64>().read() }
    }

    /// Above an argument narrower than 64 bits, the bits may be anything.
    pub fn integer(&mut self) -> u64 {
        if self.integer_offset >= Self::INTEGERS_END {
            return self.next_on_stack();
        }
        self.integer_offset += 8;
        self.saved_register(self.integer_offset - 8)
    }

    pub fn pointer<T>(&mut self) -> *mut T {
        self.integer() as *mut T
    }

    pub fn double(&mut self) -> f64 {
        if self.float_offset >= Self::FLOATS_END {
            return f64::from_bits(self.next_on_stack());
        }
        self.float_offset += 16;
        f64::from_bits(self.saved_register(self.float_offset - 16))
    }

    pub fn long_double(&mut self) -> LongDouble {
        self.stack = self.stack.map_addr(|address| address.next_multiple_of(16));
        LongDouble {
            significand: self.next_on_stack(),
            sign_and_exponent: self.next_on_stack() as u16,
        }
    }
}

/// The length modifier of a conversion, in `printf` and `scanf`.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Char,
    Short,
    Int,
    Long,
    LongDouble,
}

impl Size {
    /// Takes the modifier that `format` starts with, if any.
    pub fn parse(format: &mut &[u8]) -> Self {
        let (size, length) = match format {
            [b'h', b'h', ..] => (Self::Char, 2),
            [b'h', ..] => (Self::Short, 1),
            [b'l', b'l', ..] => (Self::Long, 2),
            [b'l' | b'j' | b'z' | b't' | b'q', ..] => (Self::Long, 1),
            [b'L', ..] => (Self::LongDouble, 1),
            _ => (Self::Int, 0),
        };
        *format = &format[length..];
        size
    }

    /// `%C` and `%S` are old names for `%lc` and `%ls`.
    pub fn with_letter(self, letter: u8) -> (Self, u8) {
        match letter {
            b'C' | b'S' => (Self::Long, letter.to_ascii_lowercase()),
            _ => (self, letter),
        }
    }

    /// Of an integer.
    pub fn bytes(self) -> usize {
        match self {
            Self::Char => 1,
            Self::Short => 2,
            Self::Int => 4,
            Self::Long | Self::LongDouble => 8,
        }
    }
}

/// Whether a conversion's letter is that of a float.
pub fn is_float(letter: u8) -> bool {
    b"aefg".contains(&letter.to_ascii_lowercase())
}

/// Takes `wanted` if `format` starts with it.
pub fn take(format: &mut &[u8], wanted: u8) -> bool {
    format.first() == Some(&wanted) && format.split_off_first().is_some()
}

/// Takes the decimal digits that `format` starts with. None make zero.
pub fn take_number(format: &mut &[u8]) -> usize {
    let mut number = 0usize;
    while let [digit @ b'0'..=b'9', rest @ ..] = format {
        number = (number * 10 + usize::from(*digit - b'0')).min(u32::MAX as usize);
        *format = rest;
    }
    number
}

/// Takes the `2$` or the like that names an argument, if `format` starts with one.
pub fn take_position(format: &mut &[u8]) -> Option<usize> {
    const NL_ARGMAX: usize = 4096;
    let mut rest = *format;
    let position = take_number(&mut rest);
    if !((1..=NL_ARGMAX).contains(&position) && take(&mut rest, b'$')) {
        return None;
    }
    *format = rest;
    Some(position)
}
