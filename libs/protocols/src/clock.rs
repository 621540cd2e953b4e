//! The monotonic clock, alarms and the date.

use core::fmt;
use core::ops::{Add, AddAssign, Sub};
use core::time::Duration;

use pome_abi::Role;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

crate::protocol! {
    role: Role::Clock;

    fn now() -> Instant;
    /// Replaces the caller's alarm, and returns the time. If that is before `deadline`, the caller
    /// is woken then.
    fn set_alarm(deadline: Instant) -> Instant;
    fn date() -> DateTime;
}

/// A moment on the monotonic clock, to the nanosecond. Arithmetic saturates.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    FromBytes,
    IntoBytes,
    Immutable,
    KnownLayout,
)]
#[repr(transparent)]
pub struct Instant(u64);

impl Instant {
    /// When the machine started.
    pub const BOOT: Self = Self(0);

    pub const fn since_boot(self) -> Duration {
        Duration::from_nanos(self.0)
    }

    /// A quicker addition for the clock's driver, which is asked the time for every key press.
    #[doc(hidden)]
    #[inline]
    pub const fn plus_nanoseconds(self, nanoseconds: u64) -> Self {
        Self(self.0.wrapping_add(nanoseconds))
    }
}

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(nanoseconds(duration)))
    }
}

impl AddAssign<Duration> for Instant {
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(nanoseconds(duration)))
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

/// A date and time in UTC. It displays as `2031-03-04T12:00:59Z`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(C, packed)]
pub struct DateTime {
    pub year: u16,
    /// From 1.
    pub month: u8,
    /// From 1.
    pub day: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
}

impl fmt::Display for DateTime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            year,
            month,
            day,
            hour,
            minute,
            second,
        } = *self;
        write!(
            formatter,
            "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z"
        )
    }
}
