//! Keeps a server running in each role, whether that is a driver, a service or a shell.
//!
//! Clients call a role's endpoint, and the role's state lies in pages that `init` owns. Both
//! outlive the server. So boot, restart and swap all end in the same function, `start_server`,
//! which gives them to a new task. The old task needs no cleaning up: the kernel took back its
//! ports, IRQs and memory when it was destroyed.
//!
//! Each role is in one [`Phase`]:
//!
//! ```text
//! boot      Empty   -> Starting -> Running
//! restart   Running -> (BackingOff ->) Starting -> Running
//! swap      Running -> Parking -> Starting -> Running
//! ```
//!
//! `deaths.rs` acts when a server has died, by the policy in `recovery.rs`. `faults.rs` runs the
//! watchdog, whose rules are in `watchdog.rs` and `hogs.rs`. Throughout, `driver` means the program
//! that fills a role, even if it is a service or a shell, and `server` means the task that runs it.

mod deaths;
mod faults;
mod hogs;
pub mod recovery;
pub mod watchdog;

use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::time::Duration;

use pome_abi::image::{RoleEntry, RoleKind};
use pome_abi::protocol::Names;
use pome_abi::{Endpoint, InterruptedCall, Notifications};
use pome_protocols::system::Departure;
use pome_rt::sys::{self, KernelTime};

use crate::devices::{self, log::task_page};
use crate::kernel::{self, Task};
use crate::loader::{Executable, Launch};
use crate::processes::Kind;
use crate::role_pages::RolePages;
use crate::working_copy::WorkingCopy;
use crate::{DIRECTORY_CHANGED, Explained, Init, find};
pub(crate) use deaths::Death;
use faults::Injection;
use recovery::{Call, History};
use watchdog::Watchdog;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    /// The role has no task.
    #[default]
    Empty,
    /// The outgoing driver is running once more, to leave its device quiet for the next.
    Parking(Task),
    /// The server keeps dying, so the next start waits until this time.
    BackingOff(KernelTime),
    /// The task holds the endpoint, and has not yet said that it is ready.
    Starting(Task),
    Running(Task),
}

/// A role, and how its server is doing.
pub(crate) struct Supervised {
    pub entry: &'static RoleEntry,
    pub pages: RolePages,
    /// Its line of [`Names`].
    pub names: String,
    /// The program that fills the role, or is about to.
    pub driver: Option<Rc<Executable>>,
    working_copy: Option<WorkingCopy>,
    pub health: Health,
}

/// What `init` remembers of a role's servers, to decide what to do when one fails.
#[derive(Default)]
pub(crate) struct Health {
    phase: Phase,
    /// Set from the request for a swap until the new driver is ready.
    swap: Option<Swap>,
    /// A fault that is being injected, to test recovery.
    injection: Option<Injection>,
    pub watchdog: Watchdog,
    history: History,
    /// The drivers that have been replaced because they kept dying.
    tried: Vec<Rc<Executable>>,
    /// Some tasks, and the driver that the role gets back when the last of them ends.
    to_restore: Option<(Vec<Task>, Rc<Executable>)>,
    /// When the role last lost its server, if it has no working one yet.
    trouble_since: Option<KernelTime>,
    pub restarts: u32,
    /// How long the role was without a working server, the last time.
    pub last_recovery: Duration,
    pub departure: Option<Departure>,
}

struct Swap {
    requester: Task,
    /// The driver to go back to if the new one does not start.
    previous: Option<Rc<Executable>>,
}

impl Supervised {
    pub fn new(role: Endpoint, entry: &'static RoleEntry, names: Names) -> kernel::Result<Self> {
        Ok(Self {
            entry,
            pages: RolePages::new(role, entry)?,
            names: names.0.into(),
            driver: None,
            working_copy: None,
            health: Health::default(),
        })
    }

    /// The task that holds the endpoint.
    pub fn server(&self) -> Option<Task> {
        match self.health.phase {
            Phase::Starting(task) | Phase::Running(task) => Some(task),
            _ => None,
        }
    }

    /// Does nothing while the role has no server.
    pub fn notify_server(&self, news: Notifications) {
        if let Some(server) = self.server() {
            server.notify(news);
        }
    }

    /// The server, or else the task that is parking the hardware.
    pub fn task(&self) -> Option<Task> {
        match self.health.phase {
            Phase::Parking(task) => Some(task),
            _ => self.server(),
        }
    }

    /// Whether no start, swap or injected fault is under way.
    pub fn is_settled(&self) -> bool {
        let is_at_rest = matches!(self.health.phase, Phase::Running(_) | Phase::Empty);
        is_at_rest && self.health.injection.is_none()
    }

    /// Makes or repairs the working copy of `driver`, and returns its address. No server may be
    /// running in the role.
    fn undamaged_copy_of(&mut self, driver: &Rc<Executable>) -> kernel::Result<u64> {
        let kept = self
            .working_copy
            .take()
            .filter(|copy| Rc::ptr_eq(&copy.executable, driver));
        let copy = match kept {
            Some(copy) => copy,
            None => WorkingCopy::new(self.pages.role, driver.clone())?,
        };
        let copy = self.working_copy.insert(copy);
        copy.repair();
        Ok(copy.address)
    }

    /// The role is to get its present driver back when `task` ends. If another task has asked
    /// already, the present one may be of that task's choosing, so the earlier one is kept.
    pub fn remember_driver(&mut self, task: Task) {
        match &mut self.health.to_restore {
            Some((tasks, _)) if tasks.contains(&task) => {}
            Some((tasks, _)) => tasks.push(task),
            nothing => *nothing = self.driver.clone().map(|driver| (vec![task], driver)),
        }
    }

    /// Notes that an app has begun to serve the role.
    pub fn set_app(&mut self, task: Task, app: Rc<Executable>) {
        self.driver = Some(app);
        self.health.phase = Phase::Starting(task);
    }

    /// Notes that the server has taken over. Returns its program, and whether this completes a
    /// swap.
    pub fn mark_ready(&mut self, server: Task) -> Option<(Rc<Executable>, bool)> {
        if self.health.phase != Phase::Starting(server) {
            return None;
        }
        let driver = self.driver.clone()?;
        self.health.phase = Phase::Running(server);
        // The time that it took to start is no part of its first request.
        if let Ok((report, _)) = server.inspect() {
            self.health.watchdog.start_anew(&report);
        }
        if let Some(since) = self.health.trouble_since.take() {
            self.health.last_recovery = sys::now() - since;
        }
        // Its PCI devices cannot interrupt yet. This makes it check them once, and then rearm them.
        if driver.program.pci().next().is_some() {
            server.notify(Notifications::PCI);
        }
        if self.pages.is_service {
            // Notifications that the last server had yet to send or handle died with it. So send
            // every kind again: one too many does no harm.
            self.pages.wake_clients();
            self.pages.directory.has_crashed.set(0);
            let irqs = driver.program.irqs().map(Notifications::irq);
            server.notify(irqs.fold(DIRECTORY_CHANGED, |all, irq| all | irq));
        }
        let was_swapped = self.health.swap.take().is_some();
        Some((driver, was_swapped))
    }
}

impl Init {
    pub(crate) fn endpoints(&self) -> impl Iterator<Item = Endpoint> + use<> {
        Endpoint::all().take(self.roles.len())
    }

    pub(crate) fn role(&self, role: Endpoint) -> &Supervised {
        &self.roles[role.index()]
    }

    pub(crate) fn role_named(&self, name: &str) -> Option<&Supervised> {
        self.roles
            .iter()
            .find(|role| role.entry.name.as_str() == name)
    }

    pub(crate) fn role_mut(&mut self, role: Endpoint) -> &mut Supervised {
        &mut self.roles[role.index()]
    }

    fn health(&mut self, role: Endpoint) -> &mut Health {
        &mut self.role_mut(role).health
    }

    pub(crate) fn start_at_boot(&mut self, role: Endpoint) {
        let Supervised { entry, pages, .. } = *self.role(role);
        match pages.renew_state() {
            Ok(()) => self.role_mut(role).driver = find(&self.programs, entry.first.as_str()),
            Err(error) => log::error!("cannot give the {} role its state: {error}", entry.name),
        }
        match entry.kind() {
            RoleKind::System => {}
            RoleKind::Driver | RoleKind::Shell => self.start_server(role),
            RoleKind::Absent | RoleKind::App => self.leave_empty(role),
        }
    }

    /// From now on, calls to the role fail at once.
    pub(crate) fn leave_empty(&mut self, role: Endpoint) {
        self.role_mut(role).driver = None;
        self.health(role).phase = Phase::Empty;
        self.role_mut(role).working_copy = None;
        self.health(role).swap = None;
        kernel::close(role);
        self.role(role).pages.wake_clients();
    }

    /// Starts `driver` in a new task. With the role's `pages` it is to serve, and without them only
    /// to park its hardware.
    fn launch(
        &mut self,
        role: Endpoint,
        driver: Rc<Executable>,
        pages: Option<RolePages>,
    ) -> Explained<Task> {
        let mut launch = Launch::server(driver.program, self.role(role).entry.terminal, pages);
        if pages.is_some() {
            let copy = self.role_mut(role).undamaged_copy_of(&driver);
            launch.working_copy = Some(copy.map_err(|error| error.to_string())?);
        }
        self.health(role).watchdog = Watchdog::new(driver.program.watchdog_milliseconds);
        let command = devices::command_of(&driver, self.role(role));
        let task = self.launch_task(&driver, &command, launch)?;
        self.processes.add(task, driver, Kind::Server(role), launch);
        Ok(task)
    }

    /// Starts the role's driver as its server, or leaves the role empty if it has none.
    fn start_server(&mut self, role: Endpoint) {
        let Supervised { entry, pages, .. } = *self.role(role);
        let Some(driver) = self.role(role).driver.clone() else {
            if entry.is_optional == 0 {
                let name = entry.name;
                log::error!("the {name} role is left empty; `swap {name} DRIVER` can fill it");
            }
            self.disconnect(|client| client.role.get() == role);
            return self.leave_empty(role);
        };
        if let Err(absence) = self.pci.wanted_by(driver.program) {
            return self.recover(role, Death::Exited(absence), false);
        }
        self.health(role).phase = match self.launch(role, driver, Some(pages)) {
            // A shell has no hardware to find, so it is ready as it stands.
            Ok(task) if entry.kind() == RoleKind::Shell => Phase::Running(task),
            Ok(task) => Phase::Starting(task),
            Err(cause) => {
                let death = Death::Crashed(format!("could not be loaded: {cause}"));
                return self.recover(role, death, false);
            }
        };
        self.server_started(role);
    }

    /// Parks the driver that has just left the role, and then starts `next`.
    fn change_driver(&mut self, role: Endpoint, next: Option<Rc<Executable>>) {
        let last = core::mem::replace(&mut self.role_mut(role).driver, next);
        // A driver whose PCI device is missing has nothing to park.
        let last = last.filter(|last| self.pci.wanted_by(last.program).is_ok());
        let parking = last.and_then(|last| self.launch(role, last, None).ok());
        match parking {
            Some(task) => self.health(role).phase = Phase::Parking(task),
            None => self.start_server(role),
        }
    }

    /// Destroys the role's task, and returns the phase that the role was in.
    ///
    /// The call that it was working on goes to the next server. But if it `died_by_itself`, that
    /// call may be the cause, and may be failed instead.
    fn stop_server(&mut self, role: Endpoint, died_by_itself: bool) -> Phase {
        let is_service = self.role(role).pages.is_service;
        let (task, health) = (self.role(role).task(), self.health(role));
        health.trouble_since.get_or_insert_with(sys::now);
        health.injection = None;
        let phase = core::mem::take(&mut health.phase);
        if let Some(task) = task {
            let mut interrupted = InterruptedCall::Retry;
            if died_by_itself {
                // In a built-in role the cause may be the saved state. Until that has been
                // discarded, the caller is not blamed.
                let state_is_suspect = !is_service && !health.history.has_discarded_state;
                interrupted = health
                    .history
                    .fate_of(call_in_progress(task), state_is_suspect);
            }
            self.destroy(task, interrupted);
        }
        phase
    }

    /// The role's next server starts as at boot, and is a new client to the services that it calls.
    fn discard_state(&mut self, role: Endpoint) {
        _ = self.role(role).pages.renew_state();
        self.disconnect(|client| client.role.get() == role);
        // A built-in role has now forgotten what its clients wait for, such as their alarms. Waking
        // them makes them ask again.
        for process in &self.processes.living {
            let call = process.executable.program.call_to(role);
            if let Some(call) = call
                && !self.role(role).pages.is_service
            {
                process.task.notify(Notifications::wake(call.slot()));
            }
        }
    }

    /// Starts to replace the role's driver. If the new one then fails to start, the reason is
    /// written to the task page of `requester`.
    pub(crate) fn swap_to(
        &mut self,
        role: Endpoint,
        next: Rc<Executable>,
        requester: Task,
    ) -> Explained {
        let (name, health) = (self.role(role).entry.name, &self.role(role).health);
        if health.swap.is_some() || matches!(health.phase, Phase::Parking(_)) {
            return Err(format!("the {name} role is changing drivers already"));
        }
        self.check_clients(role, &next)?;
        log::info!("swapping {name} to {}", next.name());
        task_page(requester.0).write_text("");
        self.health(role).swap = Some(Swap {
            requester,
            previous: self.role(role).driver.clone(),
        });
        self.health(role).departure = Some(Departure::Swapped);
        self.install_driver(role, Some(next));
        Ok(())
    }

    /// Ends the role's server, forgets its deaths, and starts `next`.
    fn install_driver(&mut self, role: Endpoint, next: Option<Rc<Executable>>) {
        self.health(role).history = History::default();
        self.health(role).tried.clear();
        match self.health(role).phase {
            Phase::Parking(_) => self.role_mut(role).driver = next,
            _ => {
                self.stop_server(role, false);
                self.change_driver(role, next);
            }
        }
    }

    /// Puts back the drivers that `ended` asked to have restored when it ends.
    pub(crate) fn restore_drivers(&mut self, ended: Task) {
        for role in self.endpoints() {
            let Supervised { health, driver, .. } = self.role_mut(role);
            if let Some((tasks, _)) = &mut health.to_restore {
                tasks.retain(|&task| task != ended);
            }
            if let Some((_, original)) = health.to_restore.take_if(|(tasks, _)| tasks.is_empty()) {
                health.swap = None;
                let is_original = driver
                    .as_ref()
                    .is_some_and(|driver| Rc::ptr_eq(driver, &original));
                if !is_original {
                    health.departure = Some(Departure::Swapped);
                    self.install_driver(role, Some(original));
                }
            }
        }
    }

    /// Discards the role's state, and starts its default driver.
    pub(crate) fn reset_role(&mut self, role: Endpoint) {
        let entry = self.role(role).entry;
        log::info!("resetting {}", entry.name);
        self.health(role).swap = None;
        self.health(role).departure = Some(Departure::Reset);
        if !matches!(self.health(role).phase, Phase::Parking(_)) {
            self.stop_server(role, false);
        }
        self.discard_state(role);
        self.install_driver(role, find(&self.programs, entry.default.as_str()));
    }
}

/// The call that `server` is working on, if there is one.
fn call_in_progress(server: Task) -> Option<Call> {
    let (server_report, _) = server.inspect().ok()?;
    let caller = server_report.caller;
    let (caller_report, _) = Task(caller).inspect().ok()?;
    Some((caller, caller_report.calls))
}
