//! Finds a driver that keeps the CPU from the shells, although it keeps calling Receive.
//!
//! A driver does that if it never quietens its device, or sets its alarm for the past. It looks like
//! one that an app is flooding with work, but for one thing: a shell outranks every app. So a busy
//! driver has the shells woken, and is a hog if one of them then cannot run.

use alloc::vec::Vec;

use pome_abi::image::RoleKind;
use pome_abi::{Notifications, TaskReport};

use super::Death;
use super::watchdog::ROUND;
use crate::Init;

impl Init {
    /// Called each round.
    pub(super) fn find_hog(&mut self) {
        let mut shares = Vec::new();
        for role in &mut self.roles {
            let outranks_apps = role.driver.as_ref().is_some_and(|driver| {
                driver.program.priority == driver.program.priority.promoted()
            });
            if let Some(server) = role.server().filter(|_| outranks_apps)
                && let Ok((report, _)) = server.inspect()
            {
                let is_shell = role.entry.kind() == RoleKind::Shell;
                let share = role.health.watchdog.share(&report);
                shares.push((role.pages.role, is_shell.then_some(server), share));
            }
        }
        let is_any_starved = shares.iter().any(|(.., share)| share.is_starved);
        let is_any_busy = (shares.iter()).any(|(_, shell, share)| {
            shell.is_none() && TaskReport::TICK * share.ticks >= ROUND / 2
        });
        for (role, shell, share) in shares {
            match shell {
                Some(shell) if is_any_busy => shell.notify(Notifications::signal(1)),
                None if self.health(role).watchdog.is_hog(share, is_any_starved) => {
                    let what = "hangs: it answers, but leaves the shells no time to run";
                    return self.end_hung_server(role, Death::Crashed(what.into()));
                }
                _ => {}
            }
        }
    }
}
