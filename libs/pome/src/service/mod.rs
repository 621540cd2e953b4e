//! Services of your own. [`protocol!`](crate::protocol) declares one, and makes its stubs.
//!
//! A server needs no code for recovery. It can be killed at any instruction, and each request still
//! counts once or not at all. `transaction.rs` says how, and `journal.rs` how that extends to the
//! calls that a server makes itself.

// Only what is exported just below is for apps. The rest that is `pub` in these is for `raw`.
mod buffer;
#[allow(missing_docs)]
mod connection;
#[allow(missing_docs)]
mod declare;
mod journal;
mod saved;
#[allow(missing_docs)]
mod server;
mod transaction;

pub use buffer::Buffer;
pub use saved::Saved;
pub use server::{ClientId, set_alarm, still_working};

/// What `protocol!` and the C library are built on.
#[doc(hidden)]
pub mod raw {
    pub use super::connection::{Connection, LazyConnection};
    pub use super::declare::{ProtocolError, decode, encode};
    pub use super::server::{Dispatch, Handler, failure, serve, serve_state, serve_with, state};
}
