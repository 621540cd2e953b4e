//! Alarms and the scheduler's tick, which share one one-shot timer.
//!
//! Each task has one alarm, which arrives as a notification. The tick ends time slices, and charges
//! the running task for its use of the CPU. It falls on multiples of [`TaskReport::TICK`], so that it
//! samples tasks fairly. It stops when it finds the CPU idle, and the next interrupt starts it again.
//!
//! While nothing runs, no driver can hang. So the supervisor stops its watchdog too, and asks with
//! the Watch call to be notified at the first tick after any other task has run.

use pome_abi::{Notifications, TaskId, TaskReport};

use crate::{Kernel, TaskIndex};

const TICK_NANOSECONDS: u64 = TaskReport::TICK.as_nanos() as u64;

/// Nanoseconds since boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub u64);

impl Instant {
    pub const NEVER: Self = Self(u64::MAX);
    /// A deadline that has always passed.
    const PAST: Self = Self(0);
}

/// Whether the supervisor is waiting for other tasks to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Watch {
    Off,
    NoneHasRun,
    SomeHasRun,
}

pub struct Timers {
    watch: Watch,
    pub next_tick: Instant,
    next_alarm: Instant,
    /// The tasks that have an alarm set, so that the whole table need not be searched.
    with_alarm: heapless::Vec<TaskIndex, { TaskId::TABLE_SIZE }>,
}

impl Timers {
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
    pub fn note_running(&mut self, task: TaskIndex) {
        if self.watch == Watch::NoneHasRun && task != TaskIndex::SUPERVISOR {
            self.watch = Watch::SomeHasRun;
        }
    }

    /// Makes the timer's next interrupt a tick, whenever that comes. This saves reading the clock.
    pub fn tick_soon(&mut self) {
        self.next_tick = Instant::PAST;
    }

    pub fn tick_after(&mut self, now: Instant) {
        self.next_tick = Instant((now.0 / TICK_NANOSECONDS + 1) * TICK_NANOSECONDS);
    }
}

impl Kernel {
    /// Replaces a task's alarm, and withdraws one that rang but was not collected.
    pub fn set_alarm(&mut self, index: TaskIndex, deadline: Instant, now: Instant) {
        let task = &mut self.tasks[index];
        task.pending.0 &= !Notifications::ALARM.0;
        task.alarm = deadline;
        // The timer may be about to be set for this alarm, so the tick needs a time of its own.
        if self.time.next_tick == Instant::PAST {
            self.time.tick_after(now);
        }
        let sleepers = &mut self.time.with_alarm;
        if !sleepers.contains(&index) {
            sleepers.push(index).expect("there is room for every task");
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
            if self.scheduler.current != TaskIndex::IDLE {
                // A late tick still counts as one, so that a stalled host is not charged to a task.
                self.current().ticks += 1;
                self.scheduler.end_slices();
                self.time.tick_after(now);
                self.time.note_running(self.scheduler.current);
            }
            if self.time.watch == Watch::SomeHasRun {
                self.time.watch = Watch::Off;
                self.notify(TaskIndex::SUPERVISOR, Notifications::ACTIVITY);
            }
        }
    }

    fn ring_alarms(&mut self, now: Instant) {
        self.time.next_alarm = Instant::NEVER;
        for position in (0..self.time.with_alarm.len()).rev() {
            let index = self.time.with_alarm[position];
            if self.tasks[index].alarm <= now {
                self.tasks[index].alarm = Instant::NEVER;
                self.notify(index, Notifications::ALARM);
            }
            match self.tasks[index].alarm {
                Instant::NEVER => _ = self.time.with_alarm.swap_remove(position),
                alarm => self.time.next_alarm = self.time.next_alarm.min(alarm),
            }
        }
    }
}
