//! Keeps each role filled, whether with a driver, a service or a shell.
//!
//! Boot, restart and swap all end in `start_server`: a new task gets the role's endpoint and saved
//! state. When the program changes, the old one first runs once more to park its hardware. The
//! kernel has revoked its ports, IRQs and memory by destroying its task.

mod deaths;
mod faults;
mod hogs;
pub mod recovery;
pub mod watchdog;

use alloc::format;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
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
use crate::{Explained, Init, find};
pub(crate) use deaths::Death;
use faults::Injection;
use recovery::History;
use watchdog::Watchdog;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Empty,
    /// The task is the outgoing driver.
    Parking(Task),
    BackingOff(KernelTime),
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

#[derive(Default)]
pub(crate) struct Health {
    phase: Phase,
    /// During a swap: who asked for it, and the driver to go back to.
    swap: Option<(Task, Option<Rc<Executable>>)>,
    injection: Option<Injection>,
    pub watchdog: Watchdog,
    history: History,
    /// The drivers that have been replaced in this row of deaths.
    tried: Vec<Rc<Executable>>,
    /// A task, and the driver that the role gets back when that ends.
    to_restore: Option<(Task, Rc<Executable>)>,
    trouble_since: Option<KernelTime>,
    pub restarts: u32,
    pub last_recovery: Duration,
    pub departure: Option<Departure>,
}

impl Supervised {
    pub fn new(role: Endpoint, entry: &'static RoleEntry, names: Names) -> kernel::Result<Self> {
        let (pages, names) = (RolePages::new(role, entry)?, names.0.into());
        Ok(Self {
            entry,
            pages,
            names,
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

    /// That, or the task that parks the hardware.
    pub fn task(&self) -> Option<Task> {
        match self.health.phase {
            Phase::Parking(task) => Some(task),
            _ => self.server(),
        }
    }

    pub fn is_settled(&self) -> bool {
        let is_at_rest = matches!(self.health.phase, Phase::Running(_) | Phase::Empty);
        is_at_rest && self.health.injection.is_none()
    }

    /// Returns its address. No server may be running in the role.
    fn undamaged_copy_of(&mut self, driver: &Rc<Executable>) -> kernel::Result<u64> {
        let kept = self
            .working_copy
            .take()
            .filter(|copy| Rc::ptr_eq(&copy.of, driver));
        let copy = kept.map_or_else(|| WorkingCopy::new(self.pages.role, driver.clone()), Ok)?;
        let copy = self.working_copy.insert(copy);
        copy.mend();
        Ok(copy.address)
    }

    /// The role is to get its present driver back when `task` ends.
    pub fn remember_driver(&mut self, task: Task) {
        if self.health.to_restore.is_none() {
            self.health.to_restore = self.driver.clone().map(|driver| (task, driver));
        }
    }

    /// Notes that an app has begun to serve the role.
    pub fn set_app(&mut self, task: Task, app: Rc<Executable>) {
        (self.driver, self.health.phase) = (Some(app), Phase::Starting(task));
    }

    /// Notes that the server has taken over, and returns its program and whether that ends a swap.
    pub fn mark_ready(&mut self, server: Task) -> Option<(Rc<Executable>, bool)> {
        let is_starting = self.health.phase == Phase::Starting(server);
        let driver = self.driver.clone().filter(|_| is_starting)?;
        self.health.phase = Phase::Running(server);
        if let Some(since) = self.health.trouble_since.take() {
            self.health.last_recovery = sys::now() - since;
        }
        // It looks at its devices once, and then rearms them.
        if driver.program.pci().next().is_some() {
            server.notify(Notifications::PCI);
        }
        if self.pages.is_service {
            // Wakes, ends and interrupts may all have been lost with the last server.
            self.pages.wake_clients();
            self.pages.directory.has_crashed.set(0);
            let irqs = driver.program.irqs().map(Notifications::irq);
            server.notify(irqs.fold(Notifications::signal(1), |all, irq| all | irq));
        }
        Some((driver, self.health.swap.take().is_some()))
    }
}

impl Init {
    pub(crate) fn endpoints(&self) -> impl Iterator<Item = Endpoint> + use<> {
        Endpoint::all().take(self.roles.len())
    }

    pub(crate) fn role(&self, role: Endpoint) -> &Supervised {
        &self.roles[role.index()]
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
        (self.role_mut(role).driver, self.health(role).phase) = (None, Phase::Empty);
        self.role_mut(role).working_copy = None;
        self.health(role).swap = None;
        kernel::close(role);
        self.role(role).pages.wake_clients();
    }

    /// Starts the role's driver, to serve if it is given the role's `pages`, and else to park.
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
        let task = self.launch_task(
            &driver,
            &devices::command_of(&driver, self.role(role)),
            launch,
        )?;
        self.processes.add(task, driver, Kind::Server(role), launch);
        Ok(task)
    }

    fn start_server(&mut self, role: Endpoint) {
        let Supervised { entry, pages, .. } = *self.role(role);
        let Some(driver) = self.role(role).driver.clone() else {
            if let (0, name) = (entry.is_optional, entry.name) {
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
        let last = last.filter(|last| self.pci.wanted_by(last.program).is_ok());
        let parking = last.and_then(|last| self.launch(role, last, None).ok());
        match parking {
            Some(task) => self.health(role).phase = Phase::Parking(task),
            None => self.start_server(role),
        }
    }

    /// Destroys the role's task, and returns the phase that it was in.
    fn stop_server(&mut self, role: Endpoint, blames_call: bool) -> Phase {
        let is_service = self.role(role).pages.is_service;
        let (task, health) = (self.role(role).task(), self.health(role));
        health.trouble_since.get_or_insert_with(sys::now);
        health.injection = None;
        let phase = core::mem::take(&mut health.phase);
        if let Some(task) = task {
            let caller = task.inspect().map(|(report, _)| Task(report.caller));
            let call = caller.and_then(|caller| Ok((caller.0, caller.inspect()?.0.calls)));
            // A built-in role's state may be what is deadly, and the caller is not to die of that.
            let is_hope = !is_service && !health.history.has_discarded_state;
            let fate = blames_call.then(|| health.history.fate_of(call.ok(), is_hope));
            self.destroy(task, fate.unwrap_or(InterruptedCall::Retry));
        }
        phase
    }

    /// The role's next server starts as at boot, and is a new client to the services that it calls.
    fn discard_state(&mut self, role: Endpoint) {
        _ = self.role(role).pages.renew_state();
        self.disconnect(|client| client.role.get() == role);
        // What a built-in role's callers are waiting for, such as an alarm, they must ask for again.
        for process in &self.processes.living {
            let call = process.executable.program.call_to(role);
            if let (Some(call), false) = (call, self.role(role).pages.is_service) {
                process.task.notify(Notifications::wake(call.slot()));
            }
        }
    }

    /// Starts to replace the role's driver. If that fails, the letter of `by` will say why.
    pub(crate) fn swap_to(&mut self, role: Endpoint, next: Rc<Executable>, by: Task) -> Explained {
        let (name, health) = (self.role(role).entry.name, &self.role(role).health);
        if health.swap.is_some() || matches!(health.phase, Phase::Parking(_)) {
            return Err(format!("the {name} role is changing drivers already"));
        }
        self.check_clients(role, &next)?;
        log::info!("swapping {name} to {}", next.name());
        task_page(by.0).write_letter("");
        self.health(role).swap = Some((by, self.role(role).driver.clone()));
        self.health(role).departure = Some(Departure::Swapped);
        self.install_driver(role, Some(next));
        Ok(())
    }

    /// Ends the role's server, and starts `next` with a clean record.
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

    /// Undoes the swaps of a task that asked for that, and has ended.
    pub(crate) fn restore_drivers(&mut self, ended: Task) {
        for role in self.endpoints() {
            let Supervised { health, driver, .. } = self.role_mut(role);
            if let Some((_, original)) = health.to_restore.take_if(|(task, _)| *task == ended) {
                health.swap = None;
                if !driver
                    .as_ref()
                    .is_some_and(|driver| Rc::ptr_eq(driver, &original))
                {
                    health.departure = Some(Departure::Swapped);
                    self.install_driver(role, Some(original));
                }
            }
        }
    }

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
