//! The protocols of the chain: `clerk` calls `teller`, which calls `ledger`.

pub mod ledger {
    pome::protocol! {
        role: "ledger";

        /// Returns the total, like the next.
        fn add(amount: u64) -> u64;
        /// Waits until the total is large enough.
        fn take(amount: u64) -> u64;
        /// Adds up the buffer, and marks its second byte.
        fn sum() -> u64;
        /// How many clients have ended, and the sum of the first bytes of their buffers.
        fn ends() -> [u64; 2];
        /// Crashes for 0 and spins for 1, each after adding to the total. Else it is the label.
        fn misbehave(how: u64);
    }
}

pub mod teller {
    pome::protocol! {
        role: "teller";
        errors {
            Nothing = "there is nothing to pay",
        }

        /// Adds 1 to the ledger so many times. Returns how many the teller has added in all, and
        /// the ledger's first and last answers.
        fn pay(times: u32) -> [u64; 3];
        /// Takes 1 from the ledger. If `blocks` is zero, the teller serves others meanwhile.
        fn withdraw(blocks: u8) -> u64;
        /// Pays 1, takes `amount` from the ledger, however long that must wait, and pays 1 more.
        fn exchange(amount: u64);
        /// Keeps the CPU for this long.
        fn work(milliseconds: u64);
    }
}
