//! The clock role: a counter, turned into a clock that goes on from driver to driver.

use core::cell::Cell;
use core::time::Duration;

use pome_abi::{Message, Notifications, Role, TaskId};
pub use pome_protocols::clock::DateTime;
use pome_protocols::clock::{self, Instant};
use pome_protocols::{Error, Service};
use pome_rt::sys;
use zerocopy::FromBytes;

use crate::saved::{self, Committed, RoleState, publish};

pub trait Clock {
    /// A counter that runs by itself, from any start. Never count interrupts: they get lost.
    fn counter(&mut self) -> Duration;

    /// Asks for an interrupt after about `delay`, or for none. One that comes early or often does
    /// no harm. This is called after every interrupt, so it is the place to acknowledge one.
    fn interrupt_after(&mut self, delay: Option<Duration>);

    fn date(&mut self) -> DateTime;
}

/// This clock and the kernel's at one moment. The kernel's bridges the gap between two drivers.
#[derive(Clone, Copy, FromBytes)]
#[repr(C)]
struct Anchor {
    clock: Instant,
    kernel: Instant,
}

/// The two clocks drift apart slowly, so the anchor is renewed when it is this old.
const ANCHOR_LIFE: Duration = Duration::from_millis(250);

/// No drift puts the two clocks this far apart.
const ABSURD: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(FromBytes)]
#[repr(C)]
struct Alarm {
    /// `NONE` while there is no alarm.
    task: Cell<TaskId>,
    deadline: Cell<Instant>,
}

#[derive(FromBytes)]
#[repr(C)]
struct State {
    anchor: Committed<Anchor>,
    /// The latest time that anyone was told.
    latest: Cell<Instant>,
    /// By the task's place.
    alarms: [Alarm; TaskId::PLACES],
}

impl RoleState for State {
    const ROLE: Role = Role::Clock;
    const VERSION: u64 = 1;
}

struct Server<Hardware> {
    hardware: Hardware,
    state: &'static State,
    /// The clock, and the counter in nanoseconds, when this driver took over.
    start: (Instant, u64),
    anchor_expires: Instant,
    /// No alarm is before this.
    earliest: Option<Instant>,
}

#[inline(always)]
fn nanoseconds(counter: Duration) -> u64 {
    counter.as_nanos() as u64
}

#[inline(always)]
fn kernel_now() -> Instant {
    Instant::BOOT + sys::now()
}

#[doc(hidden)]
pub fn take_over<Hardware: Clock>(mut hardware: Hardware) -> impl Service {
    let (_, state) = saved::open::<State>();
    // The first reading may be slow, and the next two must be close together.
    hardware.counter();
    let (anchor, kernel, counter) = (state.anchor.get(), kernel_now(), hardware.counter());
    let now = state
        .latest
        .get()
        .max(anchor.clock + (kernel - anchor.kernel));
    assert!(now < kernel + ABSURD, "the saved time is corrupt");
    Server {
        hardware,
        state,
        start: (now, nanoseconds(counter)),
        anchor_expires: Instant::BOOT,
        earliest: None,
    }
}

impl<Hardware: Clock> Server<Hardware> {
    #[inline]
    fn read(&mut self) -> Instant {
        let elapsed = nanoseconds(self.hardware.counter()).saturating_sub(self.start.1);
        let now = self.start.0.plus_nanoseconds(elapsed);
        let now = self.state.latest.get().max(now);
        publish(&self.state.latest, now);
        if now > self.anchor_expires {
            self.anchor_expires = now.plus_nanoseconds(nanoseconds(ANCHOR_LIFE));
            self.state.anchor.commit(Anchor {
                clock: now,
                kernel: kernel_now(),
            });
        }
        now
    }

    fn ring_alarms(&mut self, now: Instant) {
        self.earliest = None;
        for alarm in self
            .state
            .alarms
            .iter()
            .filter(|alarm| alarm.task.get() != TaskId::NONE)
        {
            let deadline = alarm.deadline.get();
            if deadline <= now {
                // It may have died, which is no matter.
                _ = sys::wake(alarm.task.get(), Role::Clock.slot());
                publish(&alarm.task, TaskId::NONE);
            } else {
                self.note(deadline);
            }
        }
    }

    fn note(&mut self, deadline: Instant) {
        self.earliest = Some(
            self.earliest
                .map_or(deadline, |earliest| earliest.min(deadline)),
        );
    }

    /// Has the hardware interrupt for the earliest alarm, which may pass while it is being told.
    fn arm(&mut self, mut now: Instant) {
        loop {
            self.hardware
                .interrupt_after(self.earliest.map(|earliest| earliest - now));
            now = self.read();
            if self.earliest.is_none_or(|earliest| now < earliest) {
                return;
            }
            self.ring_alarms(now);
        }
    }
}

impl<Hardware: Clock> clock::Server for Server<Hardware> {
    fn now(&mut self, _: TaskId) -> Result<Instant, Error> {
        Ok(self.read())
    }

    fn set_alarm(&mut self, caller: TaskId, deadline: Instant) -> Result<Instant, Error> {
        let alarm = &self.state.alarms[usize::from(caller.place())];
        publish(&alarm.task, TaskId::NONE);
        let now = self.read();
        if now < deadline {
            alarm.deadline.set(deadline);
            publish(&alarm.task, caller);
            if self.earliest.is_none_or(|earliest| deadline < earliest) {
                self.note(deadline);
                self.arm(now);
            }
        }
        Ok(now)
    }

    fn date(&mut self, _: TaskId) -> Result<DateTime, Error> {
        Ok(self.hardware.date())
    }
}

impl<Hardware: Clock> Service for Server<Hardware> {
    #[inline]
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        clock::dispatch(self, caller, request)
    }

    fn notified(&mut self, news: Notifications) {
        let now = self.read();
        if news == Notifications::ALL || self.earliest.is_some_and(|earliest| earliest <= now) {
            self.ring_alarms(now);
        }
        self.arm(now);
    }
}
