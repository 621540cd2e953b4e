//! What C's pointers stand for.

use core::ffi::{CStr, c_int};
use core::fmt::{self, Display};
use core::{ptr, slice};

pub use pome::io::terminal::Lossy;

/// A `wchar_t`, which is a Unicode code point, or a `wint_t`, which may also be [`WEOF`].
pub type Wide = i32;

pub const WEOF: Wide = -1;

/// What a string is made of: bytes, or wide characters.
pub trait Unit: Copy + Ord + Into<Wide> + 'static {
    const ZERO: Self;

    /// C passes one as an `int`.
    fn from_int(value: c_int) -> Self;

    fn to_lower(self) -> Self;

    fn length(text: Text<Self>) -> usize {
        text.count()
    }
}

impl Unit for u8 {
    const ZERO: Self = 0;

    fn from_int(value: c_int) -> Self {
        value as Self
    }

    fn to_lower(self) -> Self {
        self.to_ascii_lowercase()
    }

    fn length(text: Text) -> usize {
        // SAFETY: see `Text`.
        unsafe { CStr::from_ptr(text.0.cast()) }.count_bytes()
    }
}

impl Unit for Wide {
    const ZERO: Self = 0;

    fn from_int(value: c_int) -> Self {
        value
    }

    fn to_lower(self) -> Self {
        crate::text::towlower(self)
    }
}

/// A `const char *` or `const wchar_t *` that a C caller has passed as a string. That it ends with
/// a zero, and stays as it is during the call, is the caller's promise, so reading it is safe from
/// here on.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<U = u8>(*const U);

// SAFETY: a program has one thread.
unsafe impl<U> Send for Text<U> {}

impl Text {
    pub const fn of(text: &'static CStr) -> Self {
        Self(text.as_ptr().cast())
    }

    pub fn bytes(&self) -> &[u8] {
        self.units()
    }
}

impl<U: Unit> Text<U> {
    pub const NULL: Self = Self(ptr::null());

    /// # Safety
    /// `start` is a string that outlives the use of this.
    pub const unsafe fn new(start: *const U) -> Self {
        Self(start)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn pointer(self) -> *const U {
        self.0
    }

    pub fn units(&self) -> &[U] {
        // SAFETY: see the type.
        unsafe { slice::from_raw_parts(self.0, U::length(*self)) }
    }

    /// At most `limit` units. None after those is read, so there need be no zero.
    pub fn prefix(&self, limit: usize) -> &[U] {
        // SAFETY: these were read just now.
        unsafe { array(self.0, self.take(limit).count()) }
    }

    /// What is left after `count` units, or the empty end.
    pub fn after(self, count: usize) -> Self {
        Self(self.0.wrapping_add(self.take(count).count()))
    }
}

/// Reads no further than it is asked to, so that the start of a long text is cheap.
impl<U: Unit> Iterator for Text<U> {
    type Item = U;

    fn next(&mut self) -> Option<U> {
        // SAFETY: see the type. It never moves past the zero.
        let unit = Some(unsafe { self.0.read() }).filter(|&unit| unit != U::ZERO)?;
        self.0 = self.0.wrapping_add(1);
        Some(unit)
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Lossy(self.bytes()).fmt(formatter)
    }
}

/// An array from C, where an empty one may be null.
///
/// # Safety
/// `start` points at `count` values, which outlive the slice.
pub unsafe fn array<'c, T>(start: *const T, count: usize) -> &'c [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(start, count) }
}

/// As [`array`], for one that is to be filled.
///
/// # Safety
/// As for that function, and nothing else refers to the values.
pub unsafe fn array_mut<'c, T>(start: *mut T, count: usize) -> &'c mut [T] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts_mut(start, count) }
}

/// A `char *` or `wchar_t *` that a C caller has passed to be filled. That it has room for what
/// the function is specified to write is the caller's promise.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Buffer<U = u8>(*mut U);

impl<U: Unit> Buffer<U> {
    pub const NULL: Self = Self(ptr::null_mut());

    /// # Safety
    /// `start` has room for all that is pushed.
    pub unsafe fn new(start: *mut U) -> Self {
        Self(start)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Writes `units`, and moves past them. They may overlap, as in `sprintf(s, "%s.", s)`.
    pub fn push(&mut self, units: &[U]) {
        // SAFETY: see the type.
        unsafe { ptr::copy(units.as_ptr(), self.0, units.len()) };
        self.0 = self.0.wrapping_add(units.len());
    }

    /// Writes `units` and a zero. Returns the place of the zero.
    pub fn finish(mut self, units: &[U]) -> Self {
        self.push(units);
        let end = self;
        self.push(&[U::ZERO]);
        end
    }
}

/// A [`Buffer`] whose size is known, as that of `snprintf` is. What does not fit is dropped.
pub struct Bounded<U = u8> {
    end: Buffer<U>,
    size: usize,
    /// With what was dropped.
    length: usize,
}

impl<U: Unit> Bounded<U> {
    pub fn new(buffer: Buffer<U>, size: usize) -> Self {
        Self {
            end: buffer,
            size,
            length: 0,
        }
    }

    pub fn push(&mut self, units: &[U]) {
        let room = self.size.saturating_sub(self.length + 1);
        self.end.push(&units[..units.len().min(room)]);
        self.length += units.len();
    }

    /// Ends the string. Returns its length, if nothing was dropped.
    pub fn finish(self) -> Option<usize> {
        if self.size > 0 {
            self.end.finish(&[]);
        }
        (self.length < self.size).then_some(self.length)
    }
}
