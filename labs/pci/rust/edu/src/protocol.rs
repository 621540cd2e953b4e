//! The protocol of edu.h, in Rust. The checks rely on it as it is.

/// 13! does not fit in 32 bits.
pub const MAX_FACTORIAL: u64 = 12;
/// A transfer has at least one byte, and lies within this many.
pub const MEMORY_SIZE: usize = 4000;

pome::protocol! {
    role: "edu";
    errors {
        Refused = "the driver refuses that",
    }

    /// Returns the low 32 bits, inverted.
    fn invert(value: u64) -> u64;
    /// Returns n!, for an n up to [`MAX_FACTORIAL`].
    fn factorial(n: u64) -> u64;
    /// Copies from the start of the client's buffer to the card's memory.
    fn write(offset: u64, count: u64);
    /// The same, the other way.
    fn read(offset: u64, count: u64);
}
