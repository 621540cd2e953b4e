//! What follows when a server has died: a restart, a step back from a swap, or another driver.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use pome_abi::Endpoint;
use pome_protocols::role_pages::MAX_CLIENTS;
use pome_protocols::system::Departure;
use pome_rt::sys;

use super::recovery::Remedy;
use super::{Phase, Supervised};
use crate::devices::log::task_page;
use crate::loader::Executable;
use crate::{Init, find};

/// Why a server's task is being ended.
pub enum Death {
    /// Somebody asked for it, so it says nothing of the server.
    Ordered(&'static str),
    Crashed(String),
    /// It exited, with this reason.
    Exited(String),
}

impl Init {
    pub(crate) fn end_server(&mut self, role: Endpoint, death: Death) {
        match self.stop_server(role, !matches!(death, Death::Ordered(_))) {
            Phase::Parking(_) => self.start_server(role),
            phase => self.recover(role, death, matches!(phase, Phase::Running(_))),
        }
    }

    pub(super) fn end_hung_server(&mut self, role: Endpoint, death: Death) {
        self.end_server(role, death);
        self.health(role).departure = Some(Departure::Hung);
    }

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

        if let Some((asker, previous)) = self.health(role).swap.take() {
            let kept = previous.as_ref().map_or("nothing", |kept| kept.name());
            let report = format!("{name} {what}; {role_name} goes back to {kept}");
            log::warn!("{report}");
            if asker.inspect().is_ok() {
                task_page(asker.0).write_letter(report);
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
            self.treat(role, driver.clone(), was_ready);
        }
    }

    /// The role's default and fallbacks. A pushed version of one is not trusted as these are.
    fn usual_drivers(&self, role: Endpoint) -> impl Iterator<Item = Rc<Executable>> {
        let entry = self.role(role).entry;
        let names = [entry.default].into_iter().chain(entry.fallbacks);
        names.filter_map(|name| find(&self.originals, name.as_str()))
    }

    /// A driver that could take over the role's state from `failed`, and has not been tried.
    fn stand_in(&self, role: Endpoint, failed: &Rc<Executable>) -> Option<Rc<Executable>> {
        let (tried, mut usual) = (&self.role(role).health.tried, self.usual_drivers(role));
        let is_fit = |other: &Rc<Executable>| {
            // There is no going back to a version that the clients would not understand.
            other.program.version.agrees_with(failed.program.version)
                && !tried
                    .iter()
                    .chain([failed])
                    .any(|dead| Rc::ptr_eq(dead, other))
        };
        if self.role(role).pages.is_service {
            // Two services of one role need not agree on what its state means.
            let is_usual = usual.any(|usual| Rc::ptr_eq(&usual, failed));
            return self
                .usual_drivers(role)
                .next()
                .filter(|_| !is_usual)
                .filter(is_fit);
        }
        let others = self
            .originals
            .iter()
            .filter(|other| other.program.serves() == Some(role));
        usual.chain(others.cloned()).find(is_fit)
    }

    /// Goes on to the next driver, since this one has not found its hardware.
    fn skip_driver(&mut self, role: Endpoint, driver: Rc<Executable>, what: &str) {
        let (
            Supervised {
                entry,
                health,
                pages,
                ..
            },
            name,
        ) = (self.role(role), driver.name());
        // After a death, any driver is better than none. At boot, only the usual ones are wanted.
        let has_died = health.history.deaths_in_a_row > 0 || !health.tried.is_empty();
        let is_stand_in = has_died && !health.history.has_discarded_state && !pages.is_service;
        let usual = Vec::from_iter(self.usual_drivers(role));
        let next = match usual.iter().position(|usual| usual.name() == name) {
            _ if is_stand_in => self.stand_in(role, &driver),
            Some(index) => usual.get(index + 1).cloned(),
            None => usual.first().cloned(),
        };
        match &next {
            _ if entry.is_optional != 0 => {}
            Some(next) => log::warn!("{name} {what}; trying {}", next.name()),
            None => log::warn!("{name} {what}; there is no other driver to try"),
        }
        match next {
            None if is_stand_in => self.start_afresh(role, "no driver works"),
            _ if is_stand_in => self.replace(role, driver.clone(), next),
            _ => self.change_driver(role, next),
        }
    }

    fn treat(&mut self, role: Endpoint, driver: Rc<Executable>, was_ready: bool) {
        let (name, role_name) = (driver.name(), self.role(role).entry.name);
        let is_service = self.role(role).pages.is_service;
        let health = self.health(role);
        if health
            .history
            .begins_row(sys::now(), health.watchdog.patience())
        {
            health.tried.clear();
        }
        let other = self.stand_in(role, &driver);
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
            // A service's state is somebody's data, and no request that killed it has changed it.
            // What may be killing it is a client's end, so those go untold.
            Remedy::DiscardState if is_service => {
                log::warn!("{died}; if its state is to blame, `reset {role_name}` discards it");
                (0..MAX_CLIENTS).for_each(|index| _ = self.role(role).release_client(index));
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
        if wait.is_zero() {
            self.start_server(role);
        }
    }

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
        (history.deaths_in_a_row, history.has_discarded_state) = (0, true);
        let default = self.usual_drivers(role).next();
        self.change_driver(role, default);
    }
}
