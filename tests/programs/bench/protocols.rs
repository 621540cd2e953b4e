//! What `rust-client` calls.

pub mod echo {
    pome::protocol! {
        role: "rust-echo";

        fn echo(words: [u64; 8]) -> [u64; 8];
    }
}

pub mod counter {
    pome::protocol! {
        role: "rust-counter";

        /// Adds to each of eight totals, and returns the last.
        fn add(amount: u64) -> u64;
    }
}
