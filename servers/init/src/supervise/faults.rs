//! All that `init` does by the clock: the watchdog's rounds, delayed restarts, and the faults that
//! `hang` and `chaos` inject.
//!
//! A task has only one alarm, so it is always set for whichever of those is due first. When a round
//! finds every server idle, the rounds stop, and the kernel is asked to say when some task runs
//! again. So an idle machine takes no interrupts for the watchdog.
//!
//! To inject a fault at a chosen instruction, the kernel single-steps the server and raises a debug
//! exception there. That reaches `init` like any fault, and `crash/` passes it on to
//! `inject_fault`.

use alloc::format;
use core::time::Duration;

use pome_abi::image::RoleKind;
use pome_abi::{Endpoint, Grant, StartReason};
use pome_protocols::system::InjectedFault;
use pome_rt::sys::{self, KernelTime};

use super::watchdog::{ROUND, Verdict};
use super::{Death, Phase, Supervised};
use crate::{Explained, Init, kernel};

/// If the server has not run the chosen number of instructions by then, the fault comes at once.
const INJECTION_TIMEOUT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub enum Injection {
    /// The server is being single-stepped towards the fault, which comes by this time at the
    /// latest.
    Pending(InjectedFault, KernelTime),
    /// The server has been put in an endless loop, for the watchdog to find.
    Spinning,
}

impl Supervised {
    /// When the role's delayed restart or pending fault is due.
    fn deadline(&self) -> Option<KernelTime> {
        match (self.health.phase, self.health.injection) {
            (Phase::BackingOff(time), _) => Some(time),
            (_, Some(Injection::Pending(_, time))) => Some(time),
            _ => None,
        }
    }
}

impl Init {
    /// Makes a role's server crash or hang after it has run `instructions` more instructions.
    pub(crate) fn schedule_fault(
        &mut self,
        role: Endpoint,
        fault: InjectedFault,
        instructions: u32,
    ) -> Explained {
        let Supervised { entry, health, .. } = self.role_mut(role);
        let (Phase::Running(task), None) = (health.phase, health.injection) else {
            return Err(format!(
                "the {} role has no working driver just now",
                entry.name
            ));
        };
        if fault == InjectedFault::Hang && health.watchdog.is_off() {
            return Err(format!(
                "the {} role's watchdog is off, so it would hang for good",
                entry.name
            ));
        }
        health.injection = Some(Injection::Pending(fault, sys::now() + INJECTION_TIMEOUT));
        self.may_have_deadline = true;
        let is_stepping = instructions > 0
            && task
                .grant(Grant::FaultAfter, instructions.into(), 0)
                .is_ok();
        if !is_stepping {
            self.inject_fault(role);
        }
        Ok(())
    }

    /// Injects the fault that is pending, and tells whether there was one.
    pub(crate) fn inject_fault(&mut self, role: Endpoint) -> bool {
        let Supervised { driver, health, .. } = self.role_mut(role);
        match (health.injection, health.phase, driver) {
            (
                Some(Injection::Pending(InjectedFault::Hang, _)),
                Phase::Running(task),
                Some(driver),
            ) => {
                health.injection = Some(Injection::Spinning);
                health.trouble_since = Some(sys::now());
                // Entered with this reason, a program loops for ever.
                _ = task.start(driver.program.entry, StartReason::Hang);
            }
            (Some(Injection::Pending(..)), ..) => {
                self.end_server(role, Death::Ordered("was made to crash"))
            }
            _ => return false,
        }
        true
    }

    /// Sets the alarm for whatever is due next. If some task `has_run`, the rounds are started
    /// again.
    pub(crate) fn set_alarm(&mut self, has_run: bool) {
        if has_run && self.next_round.is_none() {
            self.next_round = Some(sys::now() + ROUND);
        }
        let roles = if self.may_have_deadline {
            &self.roles[..]
        } else {
            &[]
        };
        let deadline = roles.iter().filter_map(Supervised::deadline).min();
        self.may_have_deadline = deadline.is_some();
        let next = match (deadline, self.next_round) {
            (Some(deadline), Some(round)) => Some(deadline.min(round)),
            (deadline, round) => deadline.or(round),
        };
        if self.alarm != next {
            self.alarm = next;
            sys::set_alarm(next);
        }
    }

    /// Does whatever is due.
    pub(crate) fn alarm_rang(&mut self) {
        let now = sys::now();
        let is_round = self.next_round.take_if(|round| *round <= now).is_some();
        let mut is_quiet = true;
        for role in self.endpoints() {
            let deadline = self.role(role).deadline();
            if deadline.is_some_and(|deadline| deadline <= now) {
                // What is due is a fault, or else a delayed restart.
                let was_fault = self.inject_fault(role);
                if !was_fault {
                    self.start_server(role);
                }
                is_quiet = false;
            } else if is_round {
                is_quiet &= self.check_server(role) == Verdict::Idle;
            }
        }
        if is_round && !is_quiet {
            self.find_hog();
        }
        if !is_quiet {
            // From now, and not from when it was due: a stalled host counts as one round.
            self.next_round.get_or_insert(now + ROUND);
        } else if is_round {
            kernel::watch();
        }
    }

    /// Has the watchdog judge one role's task, and ends that if it is hung.
    fn check_server(&mut self, role: Endpoint) -> Verdict {
        if self.role(role).entry.kind() == RoleKind::App {
            return Verdict::Idle;
        }
        let Some(task) = self.role(role).task() else {
            return Verdict::Idle;
        };
        let Ok((report, awaited)) = task.inspect() else {
            return Verdict::Idle;
        };
        let health = self.health(role);
        let verdict = match health.phase {
            Phase::Running(_) => health.watchdog.judge(&report, awaited),
            _ => health.watchdog.judge_start(&report),
        };
        if let Verdict::Hung(what) = verdict {
            // The watchdog had to find an injected hang like any other, but the server is not to
            // blame for it.
            let death = match health.injection {
                Some(Injection::Spinning) => Death::Ordered(what),
                _ => Death::Crashed(what.into()),
            };
            if let Some(process) = self.processes.get(task.0) {
                process.log_backtrace(None);
            }
            self.end_hung_server(role, death);
        }
        verdict
    }
}
