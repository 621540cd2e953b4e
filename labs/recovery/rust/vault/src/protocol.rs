//! The protocol of `protocol.h`, in Rust. The checks rely on it, so do not change it.

pub const ACCOUNTS: usize = 4;

pome::protocol! {
    role: "vault";
    errors {
        NoSuchAccount = "there is no such account",
        TooPoor = "the account has too little",
    }

    /// Returns the account's new balance.
    fn deposit(number: u64, account: u64, amount: u64) -> u64;
    /// Returns what is left in `from`.
    fn transfer(number: u64, from: u64, to: u64, amount: u64) -> u64;
    fn balance(account: u64) -> u64;
}

/// The index of an account that a client has named.
pub fn index(account: u64) -> Result<usize, Error> {
    let exists = account < ACCOUNTS as u64;
    exists
        .then_some(account as usize)
        .ok_or(Error::NoSuchAccount)
}
