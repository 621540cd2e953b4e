//! What C's pointers stand for.

use core::ffi::{CStr, c_char};
use core::fmt::{self, Display};
use core::{ptr, slice};

/// A `const char *` that a C caller has passed as a string. That it ends with a zero, and stays
/// as it is during the call, is the caller's promise, so reading it is safe from here on.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const u8);

impl Text {
    pub const NULL: Self = Self(ptr::null());

    /// # Safety
    /// `start` is a string that outlives the use of this.
    pub const unsafe fn new(start: *const u8) -> Self {
        Self(start)
    }

    pub const fn of(text: &'static CStr) -> Self {
        Self(text.as_ptr().cast())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn pointer(self) -> *const u8 {
        self.0
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: see the type.
        unsafe { CStr::from_ptr(self.0.cast::<c_char>()) }.to_bytes()
    }

    /// At most `limit` bytes. None after those is read, so there need be no zero.
    pub fn prefix(&self, limit: usize) -> &[u8] {
        // SAFETY: these bytes were read just now.
        unsafe { array(self.0, self.take(limit).count()) }
    }

    /// What is left after `count` bytes, or the empty end.
    pub fn after(self, count: usize) -> Self {
        Self(self.0.wrapping_add(self.take(count).count()))
    }
}

/// Reads no further than it is asked to, so that the start of a long text is cheap.
impl Iterator for Text {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        // SAFETY: see the type. It never moves past the zero.
        let byte = Some(unsafe { self.0.read() }).filter(|&byte| byte != 0)?;
        self.0 = self.0.wrapping_add(1);
        Some(byte)
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Lossy(self.bytes()).fmt(formatter)
    }
}

/// Bytes as UTF-8, with a replacement for each run that is not.
pub struct Lossy<'bytes>(pub &'bytes [u8]);

impl Display for Lossy<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.utf8_chunks().try_for_each(|chunk| {
            formatter.write_str(chunk.valid())?;
            formatter.write_str(if chunk.invalid().is_empty() {
                ""
            } else {
                "\u{fffd}"
            })
        })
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

/// A `char *` that a C caller has passed to be filled. That it has room for what the function is
/// specified to write is the caller's promise.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Buffer(*mut u8);

impl Buffer {
    pub const NULL: Self = Self(ptr::null_mut());

    /// # Safety
    /// `start` has room for all that is pushed.
    pub unsafe fn new(start: *mut u8) -> Self {
        Self(start)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Writes `bytes`, and moves past them. They may overlap, as in `sprintf(s, "%s.", s)`.
    pub fn push(&mut self, bytes: &[u8]) {
        // SAFETY: see the type.
        unsafe { ptr::copy(bytes.as_ptr(), self.0, bytes.len()) };
        self.0 = self.0.wrapping_add(bytes.len());
    }

    /// Writes `bytes` and a zero. Returns the place of the zero.
    pub fn finish(mut self, bytes: &[u8]) -> Self {
        self.push(bytes);
        let end = self;
        self.push(&[0]);
        end
    }
}
