//! Tells a hung server from a busy one.
//!
//! A healthy server calls Receive again soon after each request. One that does not is judged by the
//! ticks that it has used, or by the rounds that found it asleep on something else. Neither grows
//! while the host is stalled, or while another task keeps the server from running.

use core::time::Duration;

use pome_abi::{Notifications, TaskReport, TaskState};

pub const ROUND: Duration = Duration::from_millis(40);
/// A server's own limit applies to its start too, within these bounds. `swap` waits for the
/// outcome, so even a server whose watchdog is off cannot take for ever.
const LEAST_TO_START: Duration = Duration::from_secs(1);
const MOST_TO_START: Duration = Duration::from_secs(10);
/// A device may be slow, as a disk is when its host flushes. That is not its driver's fault.
const PATIENCE_WITH_DEVICES: Duration = Duration::from_secs(30);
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
    receives: u64,
    ticks_then: u64,
    rounds_asleep: u32,
    /// Its calls, receives and ticks at the last round.
    progress: [u64; 3],
    /// What it has used since the last round at which no server was starved.
    hogged: Duration,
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

    pub fn start_anew(&mut self, report: &TaskReport) {
        (self.receives, self.ticks_then, self.rounds_asleep) = (report.receives, report.ticks, 0);
    }

    /// Called each round for a server that is ready. If it is waiting, that is for `awaited`.
    pub fn judge(&mut self, report: &TaskReport, awaited: u64) -> Verdict {
        let is_receiving = report.state() == TaskState::Receiving;
        if self.is_off() || is_receiving && report.receives == self.receives {
            return Verdict::Idle;
        }
        if report.receives != self.receives {
            self.start_anew(report);
        }
        // A server that another has told "not yet" is waiting for that one, as in any call.
        let waits_for_service = awaited != 0 && awaited & !Notifications::ANY_SERVICE.0 == 0;
        self.rounds_asleep += u32::from(report.state() == TaskState::Waiting && !waits_for_service);
        let longest_sleep = match Notifications(awaited) {
            Notifications::PCI => self.limit.max(PATIENCE_WITH_DEVICES),
            _ => self.limit,
        };
        if TaskReport::TICK * (report.ticks - self.ticks_then) as u32 >= self.limit {
            Verdict::Hung("hangs: it runs, but does not answer")
        } else if ROUND * self.rounds_asleep.saturating_sub(1) >= longest_sleep {
            Verdict::Hung("hangs: it sleeps, and does not answer")
        } else {
            Verdict::Busy
        }
    }

    /// Called each round.
    pub fn share(&mut self, report: &TaskReport) -> Share {
        let now = [report.calls, report.receives, report.ticks];
        let before @ [_, receives, ticks] = core::mem::replace(&mut self.progress, now);
        Share {
            ticks: (report.ticks - ticks) as u32,
            has_received: report.receives != receives,
            is_starved: report.state() == TaskState::Ready && now == before,
        }
    }

    /// Whether it has used too much of the CPU since another server last ran when it could.
    pub fn is_hog(&mut self, share: Share, is_another_starved: bool) -> bool {
        match is_another_starved {
            true => self.hogged += TaskReport::TICK * share.ticks * share.has_received.into(),
            false => self.hogged = Duration::ZERO,
        }
        !self.is_off() && self.hogged >= self.limit.max(PATIENCE_WITH_HOGS)
    }

    /// Called each round for a server that is not ready yet.
    pub fn judge_start(&mut self, report: &TaskReport) -> Verdict {
        let is_asleep = matches!(report.state(), TaskState::Waiting | TaskState::Receiving);
        self.rounds_asleep += u32::from(is_asleep);
        let used = TaskReport::TICK * report.ticks as u32 + ROUND * self.rounds_asleep;
        match self.patience().clamp(LEAST_TO_START, MOST_TO_START) {
            limit if used < limit => Verdict::Busy,
            LEAST_TO_START => Verdict::Hung("did not become ready within a second"),
            _ => Verdict::Hung("did not become ready in time"),
        }
    }
}
