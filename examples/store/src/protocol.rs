//! A key travels in the message. A value may not fit there, so it goes through the buffer.

/// UTF-8, padded with zeros.
pub type Key = [u8; 32];

pome::protocol! {
    role: "store";
    errors {
        NotFound = "there is no such key",
        Full = "the store is full: it holds 56 keys",
        TooLong = "a value has 248 bytes at most",
    }

    /// Stores the first `length` bytes of the buffer.
    fn put(key: Key, length: u64);
    /// Puts the value in the buffer, and returns its length.
    fn get(key: Key) -> u64;
    /// The same, but waits until there is such a key.
    fn wait(key: Key) -> u64;
    fn delete(key: Key);
    /// The keys are numbered from 0, in no order.
    fn key(number: u64) -> Key;
}
