//! The watchdog's rules: how to tell a hung server from a busy one.
//!
//! A healthy server calls Receive again soon after each request, and the kernel counts those calls.
//! Every 40 ms, in a *round*, `init` reads each server's counts. While the count of receives stands
//! still, the server is in one request, and two things are added up: the timer ticks that found it
//! running, and the rounds that found it asleep. It is hung when either passes its limit.
//!
//! The time of day is not used, because that also passes while the host has paused QEMU, or while
//! another task keeps the server from running.

use core::time::Duration;

use pome_abi::{Notifications, TaskReport, TaskState};

/// The time between two checks of the servers.
pub const ROUND: Duration = Duration::from_millis(40);
/// A server's own limit applies to its start too, within these bounds. `swap` waits for the
/// outcome, so even a server whose watchdog is off cannot take for ever.
const LEAST_TO_START: Duration = Duration::from_secs(1);
const MOST_TO_START: Duration = Duration::from_secs(10);
/// A device may be slow, as a disk is when its host flushes. That is not its driver's fault.
const PATIENCE_WITH_DEVICES: Duration = Duration::from_secs(30);
/// The least CPU time that a driver must keep from others to count as a hog. See `hogs.rs`.
const PATIENCE_WITH_HOGS: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has done nothing since the last round, and need not be looked at until some task runs.
    Idle,
    Busy,
    /// With the rest of a sentence that starts with its name.
    Hung(&'static str),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Watchdog {
    /// How long one request may take. Zero is for ever.
    limit: Duration,
    /// The server's count of receives, when that was last seen to change.
    receives: u64,
    /// Its count of ticks at that time.
    ticks_at_receive: u64,
    /// The rounds since then that have found it asleep.
    rounds_asleep: u32,
    /// As they were at the last round.
    last_counts: Counts,
    /// The CPU time that it has used since the last round at which no server was starved.
    hogged: Duration,
}

/// The kernel's counts for one task. If none has changed, the task has hardly run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Counts {
    calls: u64,
    receives: u64,
    ticks: u64,
}

/// What a server has had of the CPU in one round.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub ticks: u32,
    /// It has called Receive, so it is not in one long request.
    has_received: bool,
    /// It could run, and has not.
    pub is_starved: bool,
}

impl Watchdog {
    pub fn new(milliseconds: u32) -> Self {
        Self {
            limit: Duration::from_millis(milliseconds.into()),
            ..Self::default()
        }
    }

    pub fn is_off(&self) -> bool {
        self.limit.is_zero()
    }

    /// How long it waits before it ends a server.
    pub fn patience(&self) -> Duration {
        if self.is_off() {
            MOST_TO_START
        } else {
            self.limit
        }
    }

    /// Starts the timing of a request from zero.
    pub fn start_anew(&mut self, report: &TaskReport) {
        self.receives = report.receives;
        self.ticks_at_receive = report.ticks;
        self.rounds_asleep = 0;
    }

    /// Called each round for a server that has started. If it is in Wait, `awaited` is the
    /// notifications that it waits for.
    pub fn judge(&mut self, report: &TaskReport, awaited: u64) -> Verdict {
        let is_receiving = report.state() == TaskState::Receiving;
        if self.is_off() || (is_receiving && report.receives == self.receives) {
            return Verdict::Idle;
        }
        if report.receives != self.receives {
            self.start_anew(report);
        }
        // If another service has told it "not yet", the delay is that one's, as in any call.
        let waits_for_service = awaited != 0 && awaited & !Notifications::ANY_SERVICE.0 == 0;
        if report.state() == TaskState::Waiting && !waits_for_service {
            self.rounds_asleep += 1;
        }
        let longest_sleep = match Notifications(awaited) {
            Notifications::PCI => self.limit.max(PATIENCE_WITH_DEVICES),
            _ => self.limit,
        };
        let time_running = TaskReport::TICK * (report.ticks - self.ticks_at_receive) as u32;
        // It may have fallen asleep just before the first of those rounds, so that does not count.
        let time_asleep = ROUND * self.rounds_asleep.saturating_sub(1);
        if time_running >= self.limit {
            Verdict::Hung("hangs: it runs, but does not answer")
        } else if time_asleep >= longest_sleep {
            Verdict::Hung("hangs: it sleeps, and does not answer")
        } else {
            Verdict::Busy
        }
    }

    /// Called each round. Tells what the server has had of the CPU since the last.
    pub fn share(&mut self, report: &TaskReport) -> Share {
        let now = Counts {
            calls: report.calls,
            receives: report.receives,
            ticks: report.ticks,
        };
        let before = self.last_counts;
        self.last_counts = now;
        Share {
            ticks: (now.ticks - before.ticks) as u32,
            has_received: now.receives != before.receives,
            is_starved: report.state() == TaskState::Ready && now == before,
        }
    }

    /// Whether it has used too much of the CPU since another server last ran when it could.
    pub fn is_hog(&mut self, share: Share, is_another_starved: bool) -> bool {
        if !is_another_starved {
            self.hogged = Duration::ZERO;
        } else if share.has_received {
            // One long request is left to `judge`.
            self.hogged += TaskReport::TICK * share.ticks;
        }
        !self.is_off() && self.hogged >= self.limit.max(PATIENCE_WITH_HOGS)
    }

    /// Called each round for a server that is not ready yet.
    pub fn judge_start(&mut self, report: &TaskReport) -> Verdict {
        if matches!(report.state(), TaskState::Waiting | TaskState::Receiving) {
            self.rounds_asleep += 1;
        }
        let used = TaskReport::TICK * report.ticks as u32 + ROUND * self.rounds_asleep;
        let limit = self.patience().clamp(LEAST_TO_START, MOST_TO_START);
        if used < limit {
            Verdict::Busy
        } else if limit == LEAST_TO_START {
            Verdict::Hung("did not become ready within a second")
        } else {
            Verdict::Hung("did not become ready in time")
        }
    }
}
