//! What follows when a server has died: a restart, a step back from a swap, or another driver.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use pome_abi::Endpoint;
use pome_protocols::role_pages::MAX_CLIENTS;
use pome_rt::sys;

use super::recovery::Remedy;
use super::{Health, Phase};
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

    pub(super) fn recover(&mut self, role: Endpoint, death: Death, was_ready: bool) {
        let (entry, is_service) = (self.role(role).entry, self.role(role).pages.is_service);
        let driver = self.role(role).driver.clone().expect("it has just died");
        let (name, role_name) = (driver.name(), entry.name);
        let (what, lacks_hardware) = match death {
            Death::Ordered(what) => {
                log::info!("{name} {what}; restarting it");
                self.health(role).restarts += 1;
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
            return self.change_driver(role, previous);
        }

        // A pushed version of the default is not trusted as the default is.
        let default = find(&self.originals, entry.default.as_str());
        let choices = [entry.default].into_iter().chain(entry.fallbacks);
        let choices = choices.filter_map(|name| find(&self.originals, name.as_str()));
        let choices = Vec::from_iter(choices);
        if lacks_hardware {
            let tried = choices.iter().position(|choice| choice.name() == name);
            let next = choices.get(tried.map_or(0, |tried| tried + 1)).cloned();
            if entry.is_optional == 0 {
                let next = next.as_ref().map_or("no other", |next| next.name());
                log::warn!("{name} {what}; trying {next}");
            }
            return self.change_driver(role, next);
        }

        let mut trusted = choices.iter();
        // There is no going back to a version that its clients would not understand.
        let is_stuck =
            |older: &Executable| !older.program.version.agrees_with(driver.program.version);
        let is_default = trusted.any(|trusted| Rc::ptr_eq(trusted, &driver) || is_stuck(trusted));
        let Health {
            history, watchdog, ..
        } = self.health(role);
        // A service that dies before it gets to any call is no more use than one that cannot start.
        let has_worked = was_ready && (!is_service || history.last_call.is_some());
        let (remedy, wait) =
            history.remedy(sys::now(), watchdog.patience(), is_default, has_worked);
        let died = format!("{name} died {} times in a row", history.deaths_in_a_row);
        self.health(role).restarts += 1;
        log::warn!("{name} {what}");
        match remedy {
            Remedy::Restart => log::info!("restarting {name} after {} ms", wait.as_millis()),
            // A service's state is somebody's data, and no request that killed it has changed it.
            // What may be killing it is a client's end, so those go untold.
            Remedy::WipeState if is_service => {
                log::warn!("{died}; if its state is to blame, `reset {role_name}` discards it");
                (0..MAX_CLIENTS).for_each(|index| _ = self.role(role).release_client(index));
            }
            Remedy::WipeState => {
                log::warn!("{died}; discarding the {role_name} role's state");
                self.discard_state(role);
            }
            Remedy::Replace => {
                log::warn!("{died}; replacing it with {}", entry.default);
                return self.change_driver(role, default);
            }
            Remedy::GiveUp => return self.change_driver(role, None),
        }
        self.health(role).phase = Phase::BackingOff(sys::now() + wait);
        if wait.is_zero() {
            self.start_server(role);
        }
    }
}
