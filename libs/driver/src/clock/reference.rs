//! Catches a clock driver that tells the wrong time, by comparing every reading with the kernel's
//! clock. Times are in nanoseconds.
//!
//! The kernel's clock is never far out, but its rate is measured for only a few milliseconds at
//! boot. So the two drift apart slowly, and a driver is wrong only if they part quickly. The
//! difference between them is the clock's *lead*. It is kept in the role's window, where it
//! outlasts a wrong driver and even a reset.

use core::cell::Cell;

use pome_abi::layout::ROLE_WINDOW;
use pome_rt::{Ending, memory, sys};
use zerocopy::FromBytes;

use crate::saved::Committed;

const MILLISECOND: u64 = 1_000_000;
/// The lead may change by this much at any time, since a counter may be coarse.
pub const SLACK: u64 = 60 * MILLISECOND;
/// Beyond that, by one part in this many of the time that has passed.
const DRIFT: u64 = 50;

/// A lead wraps, so it can stand for a lag too.
#[derive(FromBytes)]
#[repr(C)]
struct Leads {
    /// The one that readings are judged by, and a copy with every bit flipped, by which damage shows.
    trusted: Committed<[u64; 2]>,
    latest: Cell<u64>,
}

#[inline(always)]
fn leads() -> &'static Leads {
    // SAFETY: `init` maps it for the driver's life, and it is only ever shared.
    unsafe { memory::shared(ROLE_WINDOW) }
}

#[inline(always)]
fn is_near(lead: u64, other: u64) -> bool {
    lead.wrapping_sub(other).wrapping_add(SLACK) < 2 * SLACK
}

/// The two clocks at one moment.
#[derive(Clone, Copy)]
pub struct Reading {
    pub clock: u64,
    pub kernel: u64,
    /// How far apart the two may have been read.
    uncertainty: u64,
}

impl Reading {
    /// The host can stall between the two, so this takes several and keeps the quickest.
    pub fn best_of_three(mut read: impl FnMut() -> u64) -> Self {
        let attempt = |_| {
            let (before, clock, kernel) = (sys::nanoseconds(), read(), sys::nanoseconds());
            Self {
                clock,
                kernel,
                uncertainty: kernel - before,
            }
        };
        let quickest = (0..3)
            .map(attempt)
            .min_by_key(|reading| reading.uncertainty);
        quickest.expect("there are three")
    }

    fn lead(self) -> u64 {
        self.clock.wrapping_sub(self.kernel)
    }
}

pub struct Reference {
    lead: u64,
    /// When that was measured, by the kernel's clock.
    measured: u64,
    /// That of the reading which measured it.
    uncertainty: u64,
}

impl Reference {
    /// Goes on from the last driver.
    pub fn resume(first: Reading) -> Self {
        let ([trusted, flipped], latest) = (leads().trusted.get(), leads().latest.get());
        let trusted = if trusted == !flipped { trusted } else { 0 };
        Self::new(
            if is_near(latest, trusted) {
                latest
            } else {
                trusted
            },
            first,
        )
    }

    fn new(lead: u64, reading: Reading) -> Self {
        leads().trusted.commit([lead, !lead]);
        leads().latest.set(lead);
        Self {
            lead,
            measured: reading.kernel,
            uncertainty: reading.uncertainty,
        }
    }

    /// What the clock should read.
    pub fn time_at(&self, kernel: u64) -> u64 {
        kernel.saturating_add_signed(self.lead as i64)
    }

    /// The time by `read`. If that is wrong, this driver ends.
    #[inline(always)]
    pub fn checked(&mut self, mut read: impl FnMut() -> u64) -> u64 {
        let (clock, kernel) = (read(), sys::nanoseconds());
        let lead = clock.wrapping_sub(kernel);
        if !is_near(lead, self.lead) {
            return self.check_again(read);
        }
        leads().latest.set(lead);
        clock
    }

    #[cold]
    #[inline(never)]
    fn check_again(&mut self, read: impl FnMut() -> u64) -> u64 {
        let reading = Reading::best_of_three(read);
        if let Some(error) = self.error_of(reading) {
            leads().latest.set(self.lead);
            let side = if error > 0 { "ahead of" } else { "behind" };
            let error = error.unsigned_abs() / MILLISECOND;
            pome_rt::exit(
                Ending::Failed,
                format_args!("its clock is {error} ms {side} the kernel's"),
            );
        }
        if !is_near(reading.lead(), self.lead) && reading.uncertainty < MILLISECOND {
            *self = Self::new(reading.lead(), reading);
        }
        reading.clock
    }

    /// How far the clock is ahead, if neither drift nor a stalled host can explain that.
    fn error_of(&self, reading: Reading) -> Option<i64> {
        let error = reading.lead().wrapping_sub(self.lead) as i64;
        let allowed = SLACK.max((reading.kernel - self.measured) / DRIFT);
        (error.unsigned_abs() > allowed + self.uncertainty + reading.uncertainty).then_some(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_passes_and_a_wrong_rate_does_not() {
        let reference = Reference {
            lead: (3 * MILLISECOND).wrapping_neg(),
            measured: 1000 * MILLISECOND,
            uncertainty: 0,
        };
        let error = |kernel: u64, clock: u64| {
            let reading = Reading {
                clock: clock * MILLISECOND,
                kernel: kernel * MILLISECOND,
                uncertainty: 0,
            };
            reference
                .error_of(reading)
                .map(|error| error / MILLISECOND as i64)
        };
        assert_eq!(error(1001, 1050), None);
        assert_eq!(error(61_000, 61_597), None);
        assert_eq!(error(1001, 1998), Some(1000));
        assert_eq!(error(1200, 997), Some(-200));
        assert_eq!(error(3000, 3097), Some(100));
        let [clock, kernel, uncertainty] = [997, 1200, 200].map(|time| time * MILLISECOND);
        assert_eq!(
            reference.error_of(Reading {
                clock,
                kernel,
                uncertainty
            }),
            None
        );
    }
}
