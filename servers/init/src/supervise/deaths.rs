//! What `init` does when a server has died. `recover` tells four cases apart:
//!
//! 1. Somebody killed it. It is restarted, and the death is not held against it.
//! 2. It was being swapped in. The role goes back to its previous driver.
//! 3. It exited before it was ready, which means that its hardware is missing. The next driver is
//!    tried.
//! 4. It crashed or hung. `recovery.rs` chooses a remedy by how often that has happened.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use pome_abi::Endpoint;
use pome_protocols::role_pages::MAX_CLIENTS;
use pome_protocols::system::Departure;
use pome_rt::sys;

use super::recovery::Remedy;
use super::{Phase, Swap};
use crate::devices::log::task_page;
use crate::loader::Executable;
use crate::{Init, find};

/// Why a server's task is being ended.
pub enum Death {
    /// Somebody asked for it, so it is not the server's fault. The text is for the log.
    Ordered(&'static str),
    /// It faulted, panicked or hung. The text says how.
    Crashed(String),
    /// It exited, with this reason.
    Exited(String),
}

impl Init {
    pub(crate) fn end_server(&mut self, role: Endpoint, death: Death) {
        let died_by_itself = !matches!(death, Death::Ordered(_));
        match self.stop_server(role, died_by_itself) {
            // The outgoing driver has finished parking, or died of it. Either way the next starts.
            Phase::Parking(_) => self.start_server(role),
            phase => self.recover(role, death, matches!(phase, Phase::Running(_))),
        }
    }

    pub(super) fn end_hung_server(&mut self, role: Endpoint, death: Death) {
        self.end_server(role, death);
        let departure = &mut self.health(role).departure;
        if *departure != Some(Departure::RolledBack) {
            *departure = Some(Departure::Hung);
        }
    }

    /// Chooses what to run next in a role whose server has gone.
    pub(super) fn recover(&mut self, role: Endpoint, death: Death, was_ready: bool) {
        let driver = self.role(role).driver.clone().expect("it has just died");
        let (name, role_name) = (driver.name(), self.role(role).entry.name);
        let (what, lacks_hardware) = match death {
            Death::Ordered(what) => {
                log::info!("{name} {what}; restarting it");
                self.health(role).restarts += 1;
                self.health(role).departure = Some(Departure::Killed);
                return self.start_server(role);
            }
            Death::Crashed(what) => (what, false),
            Death::Exited(why) if why.is_empty() => ("exited".into(), !was_ready),
            Death::Exited(why) => (format!("gave up: {why}"), !was_ready),
        };
        self.role(role).pages.directory.has_crashed.set(1);

        if let Some(Swap {
            requester,
            previous,
        }) = self.health(role).swap.take()
        {
            let kept = previous.as_ref().map_or("nothing", |kept| kept.name());
            let report = format!("{name} {what}; {role_name} goes back to {kept}");
            log::warn!("{report}");
            if requester.inspect().is_ok() {
                task_page(requester.0).write_text(report);
            }
            self.health(role).departure = Some(Departure::RolledBack);
            return self.change_driver(role, previous);
        }

        if lacks_hardware {
            self.skip_driver(role, driver.clone(), &what);
        } else {
            log::warn!("{name} {what}");
            self.health(role).restarts += 1;
            self.health(role).departure = Some(Departure::Crashed);
            self.apply_remedy(role, driver.clone(), was_ready);
        }
    }

    /// The role's default and fallbacks, as they were at boot. A pushed version of one does not
    /// count, since it is less trusted.
    fn usual_drivers(&self, role: Endpoint) -> impl Iterator<Item = Rc<Executable>> {
        let entry = self.role(role).entry;
        let names = [entry.default].into_iter().chain(entry.fallbacks);
        names.filter_map(|name| find(&self.originals, name.as_str()))
    }

    /// The usual driver after the one called `name`, or the first if that is not one of them.
    fn usual_driver_after(&self, role: Endpoint, name: &str) -> Option<Rc<Executable>> {
        // With `--swap`, the default may be one of the fallbacks too. It is tried only once.
        let mut usual = Vec::new();
        for driver in self.usual_drivers(role) {
            if !usual.iter().any(|earlier| Rc::ptr_eq(earlier, &driver)) {
                usual.push(driver);
            }
        }
        match usual.iter().position(|driver| driver.name() == name) {
            Some(index) => usual.get(index + 1).cloned(),
            None => usual.first().cloned(),
        }
    }

    /// A driver that could take over the role's state from `failed`, and has not been tried.
    fn substitute(&self, role: Endpoint, failed: &Rc<Executable>) -> Option<Rc<Executable>> {
        let tried = &self.role(role).health.tried;
        let is_fit = |other: &Rc<Executable>| {
            let has_failed =
                Rc::ptr_eq(other, failed) || tried.iter().any(|dead| Rc::ptr_eq(dead, other));
            // The clients would not understand another version of the protocol.
            !has_failed && other.program.version.agrees_with(failed.program.version)
        };
        if self.role(role).pages.is_service {
            // Two services of one role need not agree on what its state means. So the only step
            // is from a program that was pushed or swapped in, back to the default.
            if self
                .usual_drivers(role)
                .any(|usual| Rc::ptr_eq(&usual, failed))
            {
                return None;
            }
            return self.usual_drivers(role).next().filter(is_fit);
        }
        let others = self
            .originals
            .iter()
            .filter(|other| other.program.serves() == Some(role));
        self.usual_drivers(role).chain(others.cloned()).find(is_fit)
    }

    /// Goes on to the next driver, since this one has not found its hardware.
    fn skip_driver(&mut self, role: Endpoint, driver: Rc<Executable>, what: &str) {
        let name = driver.name();
        let supervised = self.role(role);
        let health = &supervised.health;
        // After a death, any driver is better than none. At boot, only the usual ones are wanted.
        let has_died = health.history.deaths_in_a_row > 0 || !health.tried.is_empty();
        let is_substitute =
            has_died && !health.history.has_discarded_state && !supervised.pages.is_service;
        let next = if is_substitute {
            self.substitute(role, &driver)
        } else {
            self.usual_driver_after(role, name)
        };
        if supervised.entry.is_optional == 0 {
            match &next {
                Some(next) => log::warn!("{name} {what}; trying {}", next.name()),
                None => log::warn!("{name} {what}; there is no other driver to try"),
            }
        }
        if !is_substitute {
            self.change_driver(role, next);
        } else if next.is_some() {
            self.replace(role, driver.clone(), next);
        } else {
            self.start_afresh(role, "no driver works");
        }
    }

    /// Counts a crash of `driver`, and does what `recovery.rs` chooses for it.
    fn apply_remedy(&mut self, role: Endpoint, driver: Rc<Executable>, was_ready: bool) {
        let (name, role_name) = (driver.name(), self.role(role).entry.name);
        let is_service = self.role(role).pages.is_service;
        let health = self.health(role);
        if health
            .history
            .begins_row(sys::now(), health.watchdog.patience())
        {
            health.tried.clear();
        }
        let other = self.substitute(role, &driver);
        let history = &mut self.health(role).history;
        // A service that dies before it gets to any call is no more use than one that cannot start.
        let has_worked = was_ready && (!is_service || history.last_call.is_some());
        let remedy = history.remedy(other.is_some(), has_worked);
        let died = format!("{name} died {} times in a row", history.deaths_in_a_row);
        let wait = history.backoff();
        match remedy {
            Remedy::Restart => log::info!("restarting {name} after {} ms", wait.as_millis()),
            Remedy::Replace => {
                let next = other.as_ref().map_or("", |other| other.name());
                log::warn!("{died}; replacing it with {next}");
                return self.replace(role, driver.clone(), other);
            }
            // A service's state is somebody's data, so only a person may discard it. The server may
            // be dying as it cleans up after a client, so ended clients are released without it.
            Remedy::DiscardState if is_service => {
                log::warn!("{died}; if its state is to blame, `reset {role_name}` discards it");
                for index in 0..MAX_CLIENTS {
                    _ = self.role(role).release_client(index);
                }
            }
            Remedy::DiscardState if !history.has_discarded_state => {
                return self.start_afresh(role, &died);
            }
            Remedy::DiscardState => {
                log::warn!("{died}; discarding the {role_name} role's state");
                self.discard_state(role);
            }
            Remedy::GiveUp => return self.change_driver(role, None),
        }
        self.health(role).phase = Phase::BackingOff(sys::now() + wait);
        self.may_have_deadline = true;
        if wait.is_zero() {
            self.start_server(role);
        }
    }

    /// Changes to the driver `next`, and remembers not to try `failed` again.
    fn replace(&mut self, role: Endpoint, failed: Rc<Executable>, next: Option<Rc<Executable>>) {
        self.health(role).tried.push(failed);
        self.health(role).history.deaths_in_a_row = 0;
        self.change_driver(role, next);
    }

    /// Gives the role new state and its default driver.
    fn start_afresh(&mut self, role: Endpoint, why: &str) {
        log::warn!(
            "{why}; discarding the {} role's state",
            self.role(role).entry.name
        );
        self.discard_state(role);
        let history = &mut self.health(role).history;
        history.deaths_in_a_row = 0;
        history.has_discarded_state = true;
        let default = self.usual_drivers(role).next();
        self.change_driver(role, default);
    }
}
