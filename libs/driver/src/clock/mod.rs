//! What all clock drivers share: the time, and every task's alarm.
//!
//! A driver supplies a counter, which may start anywhere. An offset is added to it, chosen so that
//! the time goes on from where the last driver left it. The hardware has one timer for all the
//! alarms, so that is set for the earliest, and set again each time that it interrupts.

mod reference;

use core::cell::Cell;
use core::time::Duration;

use pome_abi::{Message, Notifications, Role, TaskId};
pub use pome_protocols::clock::DateTime;
use pome_protocols::clock::{self, Instant};
use pome_protocols::{Error, Service};
use pome_rt::sys;
use zerocopy::FromBytes;

use crate::saved::{self, RoleState, publish};
use reference::{Reading, Reference, SLACK};

pub trait Clock {
    /// A counter that runs by itself, from any start. Never count interrupts: they get lost.
    fn counter(&mut self) -> Duration;

    /// Asks for an interrupt after about `delay`, or for none. One that comes early or often does
    /// no harm. This is called after every interrupt, so it is the place to acknowledge one.
    fn interrupt_after(&mut self, delay: Option<Duration>);

    fn date(&mut self) -> DateTime;
}

/// If the hardware has not interrupted this long after an alarm was due, the kernel's alarm rings it.
const PATIENCE: Duration = Duration::from_millis(100);
/// A stalled host can make one interrupt late, but not so many in a row.
const MISSES_TO_REPORT: u32 = 3;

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
    /// The latest time that anyone was told, in nanoseconds.
    latest: Cell<u64>,
    /// One for each task, by its index in the kernel's table.
    alarms: [Alarm; TaskId::TABLE_SIZE],
}

impl RoleState for State {
    const ROLE: Role = Role::Clock;
    const VERSION: u64 = 2;
}

struct Server<Hardware> {
    hardware: Hardware,
    state: &'static State,
    /// What to add to the counter, in nanoseconds, to get the time.
    offset: u64,
    reference: Reference,
    /// No alarm is before this.
    earliest: Option<Instant>,
    missed_interrupts: u32,
}

#[inline(always)]
fn nanoseconds(counter: Duration) -> u64 {
    counter.as_nanos() as u64
}

#[doc(hidden)]
pub fn take_over<Hardware: Clock>(mut hardware: Hardware) -> impl Service {
    let (_, state) = saved::open::<State>();
    // The first reading may be slow, and the next must be close to the kernel's.
    hardware.counter();
    let reading = Reading::best_of_three(|| nanoseconds(hardware.counter()));
    let reference = Reference::resume(reading);
    Server {
        hardware,
        state,
        offset: reference
            .time_at(reading.kernel)
            .wrapping_sub(reading.clock),
        reference,
        earliest: None,
        missed_interrupts: 0,
    }
}

impl<Hardware: Clock> Server<Hardware> {
    /// Ends this driver, if what it reads is not the time.
    #[inline]
    fn read(&mut self) -> Instant {
        let read = || nanoseconds(self.hardware.counter()).wrapping_add(self.offset);
        let (now, latest) = (self.reference.checked(read), self.state.latest.get());
        // The last driver may have been a little ahead, and the clock must not step back.
        let now = if latest.wrapping_sub(now) < 2 * SLACK {
            latest
        } else {
            now
        };
        publish(&self.state.latest, now);
        Instant::BOOT.plus_nanoseconds(now)
    }

    /// Wakes the tasks whose alarms are due, and finds the earliest of the rest.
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
                self.note_deadline(deadline);
            }
        }
    }

    fn note_deadline(&mut self, deadline: Instant) {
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
                let latest = |earliest| sys::now().checked_add(earliest - now + PATIENCE);
                return sys::set_alarm(self.earliest.and_then(latest));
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
        let alarm = &self.state.alarms[usize::from(caller.index())];
        publish(&alarm.task, TaskId::NONE);
        let now = self.read();
        if now < deadline {
            alarm.deadline.set(deadline);
            publish(&alarm.task, caller);
            if self.earliest.is_none_or(|earliest| deadline < earliest) {
                self.note_deadline(deadline);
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
        // The kernel's alarm is only the backstop, so if it comes alone the hardware has missed its
        // turn.
        self.missed_interrupts = match news {
            Notifications::ALARM => self.missed_interrupts + 1,
            _ => 0,
        };
        if self.missed_interrupts == MISSES_TO_REPORT {
            log::warn!("the clock does not interrupt when asked, so sleepers wake late");
        }
        if news == Notifications::ALL || self.earliest.is_some_and(|earliest| earliest <= now) {
            self.ring_alarms(now);
        }
        self.arm(now);
    }
}
