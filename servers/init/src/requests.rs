//! The requests that `init` serves. [`pome_protocols::system`] describes each one.
//!
//! These are to a task what `exec`, `wait` and `kill` are in Unix. Each function checks that the
//! caller may ask and that the arguments are in range, and leaves the work to another module. The
//! kernel supplies `caller`, so that cannot be forged. All else comes from the task, and is not
//! trusted.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;

use pome_abi::image::{Name, RoleKind};
use pome_abi::{Access, Endpoint, Fault, Role, TaskId, TaskState, layout};
use pome_protocols::Error;
use pome_protocols::system::{
    self, Activity, ChildEnd, Connected, InjectedFault, Installed, MemoryInfo,
};
use pome_protocols::system::{
    PciFunction, Pid, ProgramInfo, Region, RoleInfo, Signal, TaskInfo, TraceCommand, TraceInfo,
};
use pome_rt::{Ending, sys};

use crate::devices::log::task_page;
use crate::devices::power;
use crate::kernel::{self, Task};
use crate::processes::{Cause, Kind, Process};
use crate::supervise::{Death, Supervised};
use crate::{Explained, Init, find, trace};

type Result<T = ()> = core::result::Result<T, Error>;

fn require(condition: bool) -> Result {
    if condition {
        Ok(())
    } else {
        Err(Error::NotPermitted)
    }
}

/// Writes the reason for a refusal to the caller's task page.
fn explained<T>(caller: TaskId, result: Explained<T>) -> Result<T> {
    result.map_err(|reason| {
        task_page(caller).write_text(reason);
        Error::Refused
    })
}

impl Init {
    fn process(&self, caller: TaskId) -> Result<Rc<Process>> {
        self.processes.get(caller).ok_or(Error::NotPermitted)
    }

    fn require_manager(&self, caller: TaskId) -> Result {
        require(self.process(caller)?.executable.manages())
    }

    fn numbered_role(&self, number: u8) -> Result<&Supervised> {
        self.roles.get(usize::from(number)).ok_or(Error::OutOfRange)
    }

    /// A role with a driver, for a manager to act on.
    fn managed_role(&self, caller: TaskId, number: u8) -> Result<Endpoint> {
        self.require_manager(caller)?;
        let role = self.numbered_role(number)?;
        require(role.entry.kind() == RoleKind::Driver)?;
        Ok(role.pages.role)
    }

    /// The role whose server is `caller`.
    fn served_role(&mut self, caller: TaskId) -> Result<&mut Supervised> {
        let mut roles = self.roles.iter_mut();
        let role = roles.find(|role| role.server() == Some(Task(caller)));
        role.ok_or(Error::NotPermitted)
    }

    /// `name` is that of a program or a role, or a pid.
    fn kill_named(&mut self, killer: &Process, name: &str) -> Explained {
        let missing = || format!("no task is called '{name}'");
        let server = || self.processes.get(self.role_named(name)?.server()?.0);
        let target = self
            .processes
            .named(name)
            .or_else(server)
            .ok_or_else(missing)?;
        let (title, is_child) = (target.title(), target.parent() == Some(killer.task));
        match target.kind {
            Kind::Init => return Err("init cannot be killed".into()),
            _ if !is_child && !killer.executable.manages() => {
                return Err(title + " is not a child of this task");
            }
            Kind::Server(role) => self.end_server(role, Death::Ordered("was killed")),
            Kind::App(_) => self.end_app(&target, Cause::Killed, title + " was killed"),
        }
        Ok(())
    }
}

impl system::Server for Init {
    fn fault(&mut self, caller: TaskId, fault: Fault) -> Result {
        let process = self.process(caller)?;
        self.faulted(&process, fault);
        Ok(())
    }

    fn exit(&mut self, caller: TaskId, ending: u64) -> Result {
        let [ending, status, ..] = ending.to_le_bytes();
        let process = self.process(caller)?;
        let ending = Ending::from_number(ending.into()).ok_or(Error::OutOfRange)?;
        let words = task_page(caller).read_text().as_str().into();
        match (ending, process.kind) {
            (Ending::Panicked, _) => {
                process.log_backtrace(None);
                self.crashed(&process, Signal::Abort, format!("panicked: {words}"));
            }
            (_, Kind::Server(role)) => self.end_server(role, Death::Exited(words)),
            (Ending::Failed, _) => self.end_app(&process, Cause::Failed(status), words),
            (Ending::Succeeded, _) => self.end_app(&process, Cause::Succeeded, String::new()),
        }
        Ok(())
    }

    fn spawn(&mut self, caller: TaskId, background: u8) -> Result<Pid> {
        let (parent, command) = (self.process(caller)?, task_page(caller).read_text());
        explained(caller, self.start_app(&parent, &command, background != 0))
    }

    fn collect(&mut self, caller: TaskId) -> Result<ChildEnd> {
        let Some(end) = self.processes.collect(Task(caller)) else {
            return Ok(ChildEnd::default());
        };
        task_page(caller).write_text(&end.report);
        Ok(end.describe())
    }

    fn kill(&mut self, caller: TaskId) -> Result {
        let (killer, name) = (self.process(caller)?, task_page(caller).read_text());
        explained(caller, self.kill_named(&killer, &name))
    }

    fn claim_focus(&mut self, caller: TaskId) -> Result {
        self.give_focus(&*self.process(caller)?)
    }

    fn map_framebuffer(&mut self, caller: TaskId, address: u64) -> Result {
        self.lend_window(&*self.process(caller)?, Role::Display, address)
    }

    fn task_after(&mut self, _: TaskId, after: Pid) -> Result<TaskInfo> {
        let mut living = self.processes.living.iter();
        let process = living.find(|process| process.pid > after);
        let process = process.ok_or(Error::OutOfRange)?;
        let program = process.executable.program;
        let (report, _) = process.task.inspect()?;
        Ok(TaskInfo {
            name: program.name,
            calls: report.calls,
            ticks: report.ticks,
            pid: process.pid,
            pages: report.pages as u32,
            priority: pome_abi::Priority(program.priority.nominal()),
            state: report.state as u8,
            has_focus: (self.focus.holder() == Some(process.task)).into(),
            unused: [0; _],
        })
    }

    fn program(&mut self, caller: TaskId, index: u32) -> Result<ProgramInfo> {
        let executable = self.programs.get(index as usize).ok_or(Error::OutOfRange)?;
        task_page(caller).write_text(executable.program.about);
        Ok(ProgramInfo {
            name: executable.program.name,
            serves: executable.program.serves,
            is_app: self.is_app(executable).into(),
        })
    }

    fn memory(&mut self, _: TaskId) -> Result<MemoryInfo> {
        let machine = kernel::machine();
        Ok(MemoryInfo {
            free_pages: machine.free_pages,
            total_pages: machine.total_pages,
        })
    }

    fn role(&mut self, _: TaskId, role: u8) -> Result<RoleInfo> {
        let role = self.numbered_role(role)?;
        let process = role.task().and_then(|task| self.processes.get(task.0));
        let driver = role.driver.as_ref().map_or("none", |driver| driver.name());
        Ok(RoleInfo {
            driver: Name::new(driver).ok_or(Error::OutOfRange)?,
            pid: process.map_or(Pid(0), |process| process.pid),
            restarts: role.health.restarts,
            recovery_microseconds: role.health.last_recovery.as_micros() as u32,
            is_settled: role.is_settled().into(),
            kind: role.entry.kind,
            is_optional: role.entry.is_optional,
            role: role.pages.role,
            name: role.entry.name,
        })
    }

    fn driver_ready(&mut self, caller: TaskId) -> Result {
        let ready = self.served_role(caller)?.mark_ready(Task(caller));
        let (driver, was_swapped) = ready.ok_or(Error::NotPermitted)?;
        // A pushed driver is listed only now that it has shown that it can start.
        if was_swapped {
            self.list(driver);
        }
        Ok(())
    }

    fn interrupt(&mut self, caller: TaskId) -> Result<u8> {
        Ok(self.interrupt_for(&*self.process(caller)?)?.into())
    }

    fn swap(&mut self, caller: TaskId, role: u8) -> Result {
        let role = self.managed_role(caller, role)?;
        let driver = find(&self.programs, &task_page(caller).read_text());
        let driver = driver.filter(|driver| driver.program.serves() == Some(role));
        let swapped = self.swap_to(role, driver.ok_or(Error::OutOfRange)?, Task(caller));
        explained(caller, swapped)
    }

    fn strike(&mut self, caller: TaskId, role: u8, fault: u8, instructions: u32) -> Result {
        let role = self.managed_role(caller, role)?;
        let fault = InjectedFault::from_number(fault.into()).ok_or(Error::OutOfRange)?;
        explained(caller, self.schedule_fault(role, fault, instructions))
    }

    fn power_off(&mut self, caller: TaskId) -> Result {
        self.require_manager(caller)?;
        explained(caller, power::off(self.originals[0].program))
    }

    fn reboot(&mut self, caller: TaskId) -> Result {
        self.require_manager(caller)?;
        explained(caller, power::reset(self.originals[0].program))
    }

    fn install(&mut self, caller: TaskId, size: u32) -> Result<Installed> {
        let installed = self.install_from(&*self.process(caller)?, size as usize);
        explained(caller, installed)
    }

    fn activity(&mut self, _: TaskId, task: Pid) -> Result<Activity> {
        let process = self.processes.find(|process| process.pid == task);
        let process = process.ok_or(Error::OutOfRange)?;
        let (report, awaited) = process.task.inspect()?;
        // `awaited` comes from a register, which in these two states may hold the task's private
        // data.
        let is_blocked = !matches!(report.state(), TaskState::Ready | TaskState::Receiving);
        let health = match process.kind {
            Kind::Server(role) => Some(&self.roles[role.index()].health),
            _ => None,
        };
        let departure = health.and_then(|health| health.departure);
        Ok(Activity {
            departure: departure.map_or(0, |departure| departure as u8),
            state: report.state as u8,
            callee: Endpoint::new(report.endpoint.into()).ok_or(Error::OutOfRange)?,
            terminal: process.launch.terminal,
            unused: [0; _],
            task: process.task.0,
            awaited: if is_blocked { awaited } else { 0 },
            receives: report.receives,
            age_nanoseconds: (sys::now() - process.started).as_nanos() as u64,
            restarts: health.map_or(0, |health| health.restarts.into()),
        })
    }

    fn grants(&mut self, caller: TaskId) -> Result<Pid> {
        let name = task_page(caller).read_text();
        let process = self.processes.named(&name);
        let running = process.as_ref().map(|process| process.executable.clone());
        let executable = running.or_else(|| find(&self.programs, &name));
        task_page(caller).write_record(executable.ok_or(Error::OutOfRange)?.program);
        Ok(process.map_or(Pid(0), |process| process.pid))
    }

    fn names(&mut self, caller: TaskId, role: u8) -> Result {
        task_page(caller).write_text(&self.numbered_role(role)?.names);
        Ok(())
    }

    fn trace(&mut self, caller: TaskId, command: u8) -> Result<TraceInfo> {
        self.require_manager(caller)?;
        let command = TraceCommand::from_number(command.into()).ok_or(Error::OutOfRange)?;
        match trace::map_into(Task(caller), Access::Read) {
            // `Occupied` means that an earlier request has mapped it.
            Ok(()) | Err(pome_abi::Error::Occupied) => Ok(self.processes.trace.carry_out(command)),
            Err(error) => Err(error.into()),
        }
    }

    fn reset(&mut self, caller: TaskId, role: u8) -> Result {
        let role = self.managed_role(caller, role)?;
        self.reset_role(role);
        Ok(())
    }

    fn connect(&mut self, caller: TaskId) -> Result<Connected> {
        self.connect_to(&*self.process(caller)?, &task_page(caller).read_text())
    }

    fn release_client(&mut self, caller: TaskId, index: u8) -> Result {
        self.served_role(caller)?.release_client(index.into())
    }

    fn map_samples(&mut self, caller: TaskId) -> Result {
        self.lend_window(&*self.process(caller)?, Role::Sound, layout::SAMPLES)
    }

    fn pci_function(&mut self, _: TaskId, index: u32) -> Result<PciFunction> {
        self.pci.describe(index as usize).ok_or(Error::OutOfRange)
    }

    fn pci_bar(&mut self, caller: TaskId, device: u8, bar: u8) -> Result<Region> {
        self.pci.bar(Task(caller), device, bar)
    }

    fn read_pci_config(&mut self, caller: TaskId, device: u8, offset: u8) -> Result<u32> {
        self.pci.read_config(Task(caller), device, offset)
    }

    fn write_pci_config(&mut self, caller: TaskId, device: u8, offset: u8, value: u32) -> Result {
        self.pci.write_config(Task(caller), device, offset, value)
    }

    fn rearm_pci(&mut self, caller: TaskId) -> Result {
        self.pci.rearm(Task(caller));
        Ok(())
    }

    fn grow_pool(&mut self, caller: TaskId, pages: u32) -> Result {
        let spare = self.processes.spare_pages();
        let role = self.served_role(caller)?;
        require(role.entry.kind() == RoleKind::Driver)?;
        Ok(role.pages.grow_pool(Task(caller), pages.into(), spare)?)
    }

    fn still_working(&mut self, caller: TaskId) -> Result {
        let (report, _) = Task(caller).inspect()?;
        let role = self.served_role(caller)?;
        role.health.watchdog.start_anew(&report);
        Ok(())
    }

    fn restore_driver_at_exit(&mut self, caller: TaskId, role: u8) -> Result {
        let role = self.managed_role(caller, role)?;
        self.role_mut(role).remember_driver(Task(caller));
        Ok(())
    }

    fn job_of(&mut self, _: TaskId, task: TaskId) -> Result<Pid> {
        let app = self.processes.get(task).and_then(|process| process.app());
        app.map(|app| app.job).ok_or(Error::OutOfRange)
    }

    fn own_pids(&mut self, caller: TaskId) -> Result<[Pid; 2]> {
        let process = self.process(caller)?;
        let parent = process.parent().unwrap_or(Task(TaskId::SUPERVISOR));
        Ok([process.pid, self.process(parent.0)?.pid])
    }

    fn set_overlay(&mut self, caller: TaskId, is_shown: u8) -> Result {
        self.require_manager(caller)?;
        self.set_overlay_for(Task(caller), is_shown != 0)
    }

    fn start_dma(&mut self, caller: TaskId) -> Result<Region> {
        let program = self.process(caller)?.executable.program;
        self.pci.start_dma(Task(caller), program)
    }
}
