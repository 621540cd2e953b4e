//! Finds a *hog*: a driver that keeps calling Receive, but leaves no CPU time for the shells.
//!
//! A driver does that if it never clears its device's interrupt, or sets its alarm for the past.
//! From outside it looks just like a driver that an app is flooding with requests. The difference
//! is that a shell has a higher priority than any app, so in a flood a shell can still run. So when
//! a driver is busy, `init` wakes the shells. If one of them then gets no CPU, the driver is a hog.

use alloc::vec::Vec;

use pome_abi::image::RoleKind;
use pome_abi::{Endpoint, Notifications, TaskReport};

use super::Death;
use super::watchdog::{ROUND, Share};
use crate::Init;
use crate::kernel::Task;

/// A signal that a shell has no use for, but must run to receive.
const PROBE: Notifications = Notifications::signal(1);

/// One server, and what it has had of the CPU in this round.
struct Sample {
    role: Endpoint,
    server: Task,
    is_shell: bool,
    share: Share,
}

impl Init {
    /// Called each round.
    pub(super) fn find_hog(&mut self) {
        let mut samples = Vec::new();
        for role in &mut self.roles {
            let outranks_apps = role.driver.as_ref().is_some_and(|driver| {
                driver.program.priority == driver.program.priority.promoted()
            });
            if outranks_apps
                && let Some(server) = role.server()
                && let Ok((report, _)) = server.inspect()
            {
                samples.push(Sample {
                    role: role.pages.role,
                    server,
                    is_shell: role.entry.kind() == RoleKind::Shell,
                    share: role.health.watchdog.share(&report),
                });
            }
        }
        let is_any_starved = samples.iter().any(|sample| sample.share.is_starved);
        let is_any_driver_busy = samples
            .iter()
            .any(|sample| !sample.is_shell && TaskReport::TICK * sample.share.ticks >= ROUND / 2);
        for Sample {
            role,
            server,
            is_shell,
            share,
        } in samples
        {
            if is_shell {
                if is_any_driver_busy {
                    server.notify(PROBE);
                }
            } else if self.health(role).watchdog.is_hog(share, is_any_starved) {
                let what = "hangs: it answers, but leaves the shells no time to run";
                return self.end_hung_server(role, Death::Crashed(what.into()));
            }
        }
    }
}
