//! What to do about a server that has died by itself.
//!
//! Each death in a row calls for more: a restart, then the role's other drivers, then new state, and
//! at last giving up. The state goes late, since it is all that the role remembers.

use core::time::Duration;

use pome_abi::{InterruptedCall, TaskId};
use pome_rt::sys::KernelTime;

/// Deaths further apart than this are not in a row.
const FORGIVEN_AFTER: Duration = Duration::from_secs(3);
const FIRST_BACKOFF: Duration = Duration::from_millis(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);
const BACK_OFF_FROM: u32 = 3;
const ESCALATE_EVERY: u32 = 5;
const GIVE_UP_AT: u32 = 12;

/// One call: who made it, and how many they had made.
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
    /// Of the present driver.
    pub deaths_in_a_row: u32,
    last_death: KernelTime,
    /// The call that it died in.
    pub last_call: Option<Call>,
    pub has_discarded_state: bool,
}

impl History {
    /// A call that has killed its server twice fails, unless there `is_hope` in another remedy.
    pub fn fate_of(&mut self, call: Option<Call>, is_hope: bool) -> InterruptedCall {
        let before = core::mem::replace(&mut self.last_call, call);
        if call.is_some() && call == before && !is_hope {
            InterruptedCall::Fail
        } else {
            InterruptedCall::Retry
        }
    }

    /// Notes the time of a death, and tells whether it is the first of a new row. `patience` is how
    /// long the watchdog may have taken to find it.
    pub fn begins_row(&mut self, now: KernelTime, patience: Duration) -> bool {
        let is_first =
            now > core::mem::replace(&mut self.last_death, now) + patience + FORGIVEN_AFTER;
        if is_first {
            (self.deaths_in_a_row, self.has_discarded_state) = (0, false);
        }
        is_first
    }

    /// Counts a death. There `is_other` if some driver has not been tried on this state.
    pub fn remedy(&mut self, is_other: bool, has_worked: bool) -> Remedy {
        self.deaths_in_a_row += 1;
        match self.deaths_in_a_row {
            GIVE_UP_AT.. if !has_worked => Remedy::GiveUp,
            deaths if !deaths.is_multiple_of(ESCALATE_EVERY) => Remedy::Restart,
            _ if is_other && !self.has_discarded_state => Remedy::Replace,
            _ => Remedy::DiscardState,
        }
    }

    pub fn backoff(&self) -> Duration {
        let doublings = self.deaths_in_a_row.checked_sub(BACK_OFF_FROM);
        let backoff = |doublings: u32| LONGEST_BACKOFF.min(FIRST_BACKOFF * (1 << doublings.min(8)));
        doublings.map_or(Duration::ZERO, backoff)
    }
}
