//! The `pipes` role. Data goes by way of the client's buffer.

use zerocopy::{FromBytes, Immutable, IntoBytes};

/// The most bytes in one request. A write of no more is never mixed with another.
pub const MAX_TRANSFER: usize = 4096;

/// Where the buffer has a [`Handle`], or zero. The server puts one there when a read empties its
/// pipe, and takes it away before it next wakes the client. Until then a read could only be told
/// "not yet", so the client sleeps without asking.
pub const KNOWN_EMPTY: usize = MAX_TRANSFER;

/// One client's hold on one end of a pipe. No number is used twice, and none is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub struct Handle(pub u32);

/// What `poll` can tell of an end.
pub const READY: u8 = 1;
/// Nobody holds the other end.
pub const OTHER_END_CLOSED: u8 = 2;

crate::protocol! {
    role: "pipes";
    errors {
        BadHandle = "that is no open end of a pipe, or the wrong one",
        TooMany = "too many pipes are open",
        Broken = "nobody is reading the pipe",
    }

    /// The end to read, and the end to write.
    fn create() -> [Handle; 2];
    /// Waits for at least one byte. Zero is the end of the input.
    fn read(end: Handle, most: u32) -> u32;
    /// Waits until there is room for all of it.
    fn write(end: Handle, length: u32);
    /// Never waits. Unless the end is ready, the client is woken when it may be.
    fn poll(end: Handle) -> u8;
    fn close(end: Handle);
    /// Another hold on the same end, which is this client's until another claims it.
    fn offer(end: Handle) -> Handle;
    fn claim(end: Handle);
    /// For a restarted shell, which is still the same client.
    fn close_all();
}
