//! The policy for a server that has died by itself. It makes no system calls, so it is tested on
//! the host.
//!
//! The more often a server dies in a row, the stronger the remedy: a restart, then another of the
//! role's drivers, then discarding the saved state, and at last giving up. Discarding the state
//! comes late, since that loses all that the role remembers. Restarts wait longer and longer
//! (*exponential backoff*), so that a server which dies at once cannot take all the CPU.

use core::time::Duration;

use pome_abi::{InterruptedCall, TaskId};
use pome_rt::sys::KernelTime;

/// Deaths further apart than this are not in a row.
const FORGIVEN_AFTER: Duration = Duration::from_secs(3);
const FIRST_BACKOFF: Duration = Duration::from_millis(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);
/// A restart is delayed from this death in a row on.
const BACK_OFF_FROM: u32 = 3;
/// After each run of this many deaths, something stronger than a restart is tried.
const ESCALATE_EVERY: u32 = 5;
/// The role is left empty after this many deaths, unless the server has done some work.
const GIVE_UP_AT: u32 = 12;

/// Identifies one call: the caller, and how many calls it had made by then.
pub type Call = (TaskId, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// After [`History::backoff`].
    Restart,
    /// Try another driver on the same state.
    Replace,
    /// Every driver dies, so suspect the state.
    DiscardState,
    /// It cannot even start. Leave the role empty.
    GiveUp,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    /// Counts only the deaths of the present driver.
    pub deaths_in_a_row: u32,
    last_death: KernelTime,
    /// The call that it died in.
    pub last_call: Option<Call>,
    pub has_discarded_state: bool,
}

impl History {
    /// What becomes of the call that a server died in. It is retried, unless the last server died
    /// in the same call and the saved state cannot be the cause.
    pub fn fate_of(&mut self, call: Option<Call>, state_is_suspect: bool) -> InterruptedCall {
        let is_second_death = call.is_some() && call == self.last_call;
        self.last_call = call;
        if is_second_death && !state_is_suspect {
            InterruptedCall::Fail
        } else {
            InterruptedCall::Retry
        }
    }

    /// Notes the time of a death, and tells whether it is the first of a new row. `patience` is how
    /// long the watchdog may have taken to find it.
    pub fn begins_row(&mut self, now: KernelTime, patience: Duration) -> bool {
        let is_first = now > self.last_death + patience + FORGIVEN_AFTER;
        self.last_death = now;
        if is_first {
            self.deaths_in_a_row = 0;
            self.has_discarded_state = false;
        }
        is_first
    }

    /// Counts a death, and chooses what to do. `has_other_driver` says that some driver has not
    /// been tried on this state.
    pub fn remedy(&mut self, has_other_driver: bool, has_worked: bool) -> Remedy {
        self.deaths_in_a_row += 1;
        if self.deaths_in_a_row >= GIVE_UP_AT && !has_worked {
            Remedy::GiveUp
        } else if !self.deaths_in_a_row.is_multiple_of(ESCALATE_EVERY) {
            Remedy::Restart
        } else if has_other_driver && !self.has_discarded_state {
            Remedy::Replace
        } else {
            Remedy::DiscardState
        }
    }

    /// How long to wait before the next restart. It doubles with each death.
    pub fn backoff(&self) -> Duration {
        if self.deaths_in_a_row < BACK_OFF_FROM {
            return Duration::ZERO;
        }
        // Eight doublings are past the longest already, and many more would overflow.
        let doublings = (self.deaths_in_a_row - BACK_OFF_FROM).min(8);
        LONGEST_BACKOFF.min(FIRST_BACKOFF * (1 << doublings))
    }
}
