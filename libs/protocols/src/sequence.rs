//! How a server tells a retry from a new request.
//!
//! If a server dies in a call, the kernel gives the same request to the next server. The first may
//! have carried it out already, and died just before the reply. So the client numbers its requests,
//! the server saves the number together with the effects, and a request whose number is the saved
//! one is not carried out again.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use pome_abi::TaskId;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Numbers a request that must not be applied twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Sequence(pub u32);

impl Sequence {
    /// A number that this task has not used lately.
    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Identifies one request. A retry is always the first call that a new server receives, so it is
/// enough to remember the last.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(C)]
pub struct RequestId {
    caller: TaskId,
    sequence: u64,
}

impl RequestId {
    /// Makes this the id of the given request, and tells whether that is new. If it is not, it is a
    /// retry.
    #[must_use]
    pub fn advance(&mut self, caller: TaskId, sequence: Sequence) -> bool {
        let request = Self {
            caller,
            sequence: sequence.0.into(),
        };
        core::mem::replace(self, request) != request
    }
}
