//! What to do about a server that has died by itself. Each death in a row calls for more.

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
    Restart,
    /// Use the role's default driver.
    Replace,
    /// The default driver dies too, so suspect the saved state.
    WipeState,
    /// It cannot even start. Leave the role empty.
    GiveUp,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct History {
    pub deaths_in_a_row: u32,
    last_death: KernelTime,
    /// The call that it died in.
    pub last_call: Option<Call>,
}

impl History {
    /// A call that has killed the driver twice is not tried a third time.
    pub fn fate_of(&mut self, call: Option<Call>) -> InterruptedCall {
        let before = core::mem::replace(&mut self.last_call, call);
        if call.is_some() && call == before {
            InterruptedCall::Fail
        } else {
            InterruptedCall::Retry
        }
    }

    /// Records a death, and returns the remedy and how long to wait first. `patience` is how long
    /// the watchdog may have taken to find it.
    pub fn remedy(
        &mut self,
        now: KernelTime,
        patience: Duration,
        is_default: bool,
        was_ready: bool,
    ) -> (Remedy, Duration) {
        if now > core::mem::replace(&mut self.last_death, now) + patience + FORGIVEN_AFTER {
            self.deaths_in_a_row = 0;
        }
        self.deaths_in_a_row += 1;
        let remedy = match self.deaths_in_a_row {
            GIVE_UP_AT.. if !was_ready => Remedy::GiveUp,
            deaths if !deaths.is_multiple_of(ESCALATE_EVERY) => Remedy::Restart,
            _ if is_default => Remedy::WipeState,
            _ => Remedy::Replace,
        };
        let doublings = self.deaths_in_a_row.checked_sub(BACK_OFF_FROM);
        let backoff = |doublings: u32| LONGEST_BACKOFF.min(FIRST_BACKOFF * (1 << doublings.min(8)));
        (remedy, doublings.map_or(Duration::ZERO, backoff))
    }
}
