//! Finds servers that hang, and injects the faults that `hang` and `chaos` ask for.

use alloc::format;
use core::time::Duration;

use pome_abi::image::RoleKind;
use pome_abi::{Endpoint, Grant, StartReason};
use pome_protocols::system::Mishap;
use pome_rt::sys::{self, KernelTime};

use super::watchdog::{ROUND, Verdict};
use super::{Death, Phase, Supervised};
use crate::{Explained, Init, kernel};

/// If the server has not run the chosen number of instructions by then, the fault comes at once.
const INJECTION_TIMEOUT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub enum Injection {
    /// The server is being single-stepped towards it, until this time at the latest.
    Pending(Mishap, KernelTime),
    /// The server has been made to spin.
    Spinning,
}

impl Supervised {
    fn deadline(&self) -> Option<KernelTime> {
        match (self.health.phase, self.health.injection) {
            (Phase::BackingOff(time), _) | (_, Some(Injection::Pending(_, time))) => Some(time),
            _ => None,
        }
    }
}

impl Init {
    /// Has a role's server crash or hang when it has run this many more instructions.
    pub(crate) fn schedule_fault(
        &mut self,
        role: Endpoint,
        fault: Mishap,
        instructions: u32,
    ) -> Explained {
        let Supervised { entry, health, .. } = self.role_mut(role);
        let (Phase::Running(task), None) = (health.phase, health.injection) else {
            return Err(format!(
                "the {} role has no working driver just now",
                entry.name
            ));
        };
        if fault == Mishap::Hang && health.watchdog.is_off() {
            return Err(format!(
                "the {} role's watchdog is off, so it would hang for good",
                entry.name
            ));
        }
        health.injection = Some(Injection::Pending(fault, sys::now() + INJECTION_TIMEOUT));
        if instructions == 0
            || task
                .grant(Grant::FaultAfter, instructions.into(), 0)
                .is_err()
        {
            self.inject_fault(role);
        }
        Ok(())
    }

    /// Injects the fault that is pending, and tells whether there was one.
    pub(crate) fn inject_fault(&mut self, role: Endpoint) -> bool {
        let Supervised { driver, health, .. } = self.role_mut(role);
        match (health.injection, health.phase, driver) {
            (Some(Injection::Pending(Mishap::Hang, _)), Phase::Running(task), Some(driver)) => {
                (health.injection, health.trouble_since) =
                    (Some(Injection::Spinning), Some(sys::now()));
                _ = task.start(driver.program.entry, StartReason::Hang);
            }
            (Some(Injection::Pending(..)), ..) => {
                self.end_server(role, Death::Ordered("was made to crash"))
            }
            _ => return false,
        }
        true
    }

    /// Sets the alarm for whatever is due next. If any task `has_run`, that includes a round.
    pub(crate) fn set_alarm(&mut self, has_run: bool) {
        if has_run {
            self.next_round.get_or_insert_with(|| sys::now() + ROUND);
        }
        let next = self
            .roles
            .iter()
            .filter_map(Supervised::deadline)
            .chain(self.next_round)
            .min();
        if core::mem::replace(&mut self.alarm, next) != next {
            sys::set_alarm(next);
        }
    }

    pub(crate) fn alarm_rang(&mut self) {
        let now = sys::now();
        let is_round = self.next_round.take_if(|round| *round <= now).is_some();
        let mut is_quiet = true;
        for role in self.endpoints() {
            if self
                .role(role)
                .deadline()
                .is_some_and(|deadline| deadline <= now)
            {
                if !self.inject_fault(role) {
                    self.start_server(role);
                }
                is_quiet = false;
            } else if is_round {
                is_quiet &= self.look_at(role) == Verdict::Idle;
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

    fn look_at(&mut self, role: Endpoint) -> Verdict {
        let task = self
            .role(role)
            .task()
            .filter(|_| self.role(role).entry.kind() != RoleKind::App);
        let Some((task, Ok((report, awaited)))) = task.map(|task| (task, task.inspect())) else {
            return Verdict::Idle;
        };
        let health = self.health(role);
        let verdict = match health.phase {
            Phase::Running(_) => health.watchdog.judge(&report, awaited),
            _ => health.watchdog.judge_start(&report),
        };
        if let Verdict::Hung(what) = verdict {
            // The watchdog is not told of an injected hang: it has to find that like any other.
            let death = match health.injection {
                Some(Injection::Spinning) => Death::Ordered(what),
                _ => Death::Crashed(what.into()),
            };
            self.processes
                .get(task.0)
                .inspect(|process| process.log_backtrace(None));
            self.end_hung_server(role, death);
        }
        verdict
    }
}
