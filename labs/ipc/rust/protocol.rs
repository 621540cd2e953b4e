//! What the store and its clients agree on. The checks rely on it, so do not change it.

#![allow(dead_code, reason = "each side uses a part")]

/// Padded with zeros.
pub type Key = [u8; 16];

pub const MAX_VALUE: usize = 200;
pub const MAX_KEYS: usize = 16;
pub const MAX_WATCHERS: usize = 8;

// A value travels at the start of the client's buffer.
pome::protocol! {
    role: "store";
    errors {
        NotFound = "there is no such key",
        Full = "the store is full",
        TooLong = "the value is too long",
    }

    /// Stores the value, in place of any other under that key.
    fn put(key: Key, length: u64);
    /// Replies with the value, and returns its length.
    fn get(key: Key) -> u64;
    /// Forgets the key.
    fn delete(key: Key);
    /// A `get` that waits until the key is there.
    fn watch(key: Key) -> u64;
}
