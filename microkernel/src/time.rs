//! Alarms and the scheduler's tick, which share one one-shot timer.
//!
//! Ticks fall on multiples of [`TaskReport::TICK`], so they sample the running task fairly. They
//! stop when one finds the CPU idle.
//!
//! While nothing runs, nothing can hang. So the supervisor can stop its own rounds too, and ask to
//! be notified at the first tick after any other task has run.

use pome_abi::{Notifications, TaskId, TaskReport};

use crate::{Kernel, Place};

const TICK_NANOSECONDS: u64 = TaskReport::TICK.as_nanos() as u64;

/// Nanoseconds since boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub u64);

impl Instant {
    pub const NEVER: Self = Self(u64::MAX);
}

/// Whether the supervisor is waiting for other tasks to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Watch {
    Off,
    NoneHasRun,
    SomeHasRun,
}

pub struct Timekeeper {
    watch: Watch,
    pub next_tick: Instant,
    next_alarm: Instant,
    /// The tasks that have an alarm set, so that the others cost nothing.
    with_alarm: heapless::Vec<Place, { TaskId::PLACES }>,
}

impl Timekeeper {
    pub(crate) const fn new() -> Self {
        Self {
            watch: Watch::Off,
            next_tick: Instant::NEVER,
            next_alarm: Instant::NEVER,
            with_alarm: heapless::Vec::new(),
        }
    }

    /// When [`Kernel::advance`] next has work to do.
    pub fn next_event(&self) -> Instant {
        self.next_tick.min(self.next_alarm)
    }

    pub fn is_ticking(&self) -> bool {
        self.next_tick != Instant::NEVER
    }

    /// Has the supervisor get [`Notifications::ACTIVITY`] once another task has run.
    pub fn watch(&mut self) {
        self.watch = Watch::NoneHasRun;
    }

    /// Called for the task that a tick finds running, and for the last before the CPU goes idle.
    #[inline]
    pub fn note_running(&mut self, task: Place) {
        if self.watch == Watch::NoneHasRun && task != Place::SUPERVISOR {
            self.watch = Watch::SomeHasRun;
        }
    }

    /// Makes the timer's next interrupt a tick, whenever that comes. This needs no look at the clock.
    pub fn tick_soon(&mut self) {
        self.next_tick = Instant(0);
    }

    pub fn tick_after(&mut self, now: Instant) {
        self.next_tick = Instant((now.0 / TICK_NANOSECONDS + 1) * TICK_NANOSECONDS);
    }
}

impl Kernel {
    /// Replaces a task's alarm, and withdraws one that rang but was not collected.
    pub fn set_alarm(&mut self, place: Place, deadline: Instant, now: Instant) {
        let task = &mut self.tasks[place];
        task.pending.0 &= !Notifications::ALARM.0;
        task.alarm = deadline;
        // The timer may be about to be set for this alarm, so the tick needs a time of its own.
        if self.time.next_tick == Instant(0) {
            self.time.tick_after(now);
        }
        let sleepers = &mut self.time.with_alarm;
        if !sleepers.contains(&place) {
            sleepers.push(place).expect("there is room for every task");
        }
        self.ring_alarms(now);
    }

    /// Does what has come due by `now`.
    pub fn advance(&mut self, now: Instant) {
        if self.time.next_alarm <= now {
            self.ring_alarms(now);
        }
        if self.time.next_tick <= now {
            self.time.next_tick = Instant::NEVER;
            if self.scheduler.current != Place::IDLE {
                // However late, it counts once: a stalled host is no task's fault.
                self.current().ticks += 1;
                self.scheduler.end_turns();
                self.time.tick_after(now);
                self.time.note_running(self.scheduler.current);
            }
            if self.time.watch == Watch::SomeHasRun {
                self.time.watch = Watch::Off;
                self.notify(Place::SUPERVISOR, Notifications::ACTIVITY);
            }
        }
    }

    fn ring_alarms(&mut self, now: Instant) {
        self.time.next_alarm = Instant::NEVER;
        for index in (0..self.time.with_alarm.len()).rev() {
            let place = self.time.with_alarm[index];
            if self.tasks[place].alarm <= now {
                self.tasks[place].alarm = Instant::NEVER;
                self.notify(place, Notifications::ALARM);
            }
            match self.tasks[place].alarm {
                Instant::NEVER => _ = self.time.with_alarm.swap_remove(index),
                alarm => self.time.next_alarm = self.time.next_alarm.min(alarm),
            }
        }
    }
}
