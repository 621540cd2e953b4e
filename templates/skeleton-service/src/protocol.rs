//! What the server and its clients agree on. Each includes this file.

pome::protocol! {
    role: "skeleton-service";
    errors {
        Overflow = "the total would be too large",
    }

    /// Adds to the total, and returns it.
    fn add(amount: u64) -> u64;
    /// Returns the total.
    fn total() -> u64;
}
