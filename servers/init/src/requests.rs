//! The system protocol: checks who asks and for what, then hands over.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;

use pome_abi::image::{Name, RoleKind};
use pome_abi::{Access, Endpoint, Fault, Role, TaskId, TaskState, layout};
use pome_protocols::Error;
use pome_protocols::system::{self, Activity, ChildEnd, Connected, Installed, MemoryInfo, Mishap};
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
    condition.then_some(()).ok_or(Error::NotPermitted)
}

/// Leaves the reason for a refusal in the caller's letter.
fn explained<T>(caller: TaskId, result: Explained<T>) -> Result<T> {
    result.map_err(|reason| {
        task_page(caller).write_letter(reason);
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
        require(role.entry.kind() == RoleKind::Driver).map(|()| role.pages.role)
    }

    fn served_role(&mut self, caller: TaskId) -> Result<&mut Supervised> {
        let serves = |role: &&mut Supervised| role.server() == Some(Task(caller));
        (self.roles.iter_mut().find(serves)).ok_or(Error::NotPermitted)
    }

    fn kill_named(&mut self, killer: &Process, name: &str) -> Explained {
        let missing = || format!("no task is called '{name}'");
        let role = self
            .roles
            .iter()
            .find(|role| role.entry.name.as_str() == name);
        let server = || self.processes.get(role?.server()?.0);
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
        self.process(caller)
            .map(|process| self.faulted(&process, fault))
    }

    fn exit(&mut self, caller: TaskId, ending: u64) -> Result {
        let [ending, status, ..] = ending.to_le_bytes();
        let (process, letter) = (self.process(caller)?, task_page(caller).read_letter());
        let (ending, words) = (Ending::from_number(ending.into()), letter.as_str().into());
        match (ending.ok_or(Error::OutOfRange)?, process.kind) {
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
        let (parent, command) = (self.process(caller)?, task_page(caller).read_letter());
        explained(caller, self.start_app(&parent, &command, background != 0))
    }

    fn collect(&mut self, caller: TaskId) -> Result<ChildEnd> {
        let end = self.processes.collect(Task(caller));
        let end = end.inspect(|end| task_page(caller).write_letter(&end.report));
        Ok(end.map(|end| end.describe()).unwrap_or_default())
    }

    fn kill(&mut self, caller: TaskId) -> Result {
        let (killer, name) = (self.process(caller)?, task_page(caller).read_letter());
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
        let (program, (report, _)) = (process.executable.program, process.task.inspect()?);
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
        task_page(caller).write_letter(executable.program.about);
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
        let driver = find(&self.programs, &task_page(caller).read_letter());
        let driver = driver.filter(|driver| driver.program.serves() == Some(role));
        let swapped = self.swap_to(role, driver.ok_or(Error::OutOfRange)?, Task(caller));
        explained(caller, swapped)
    }

    fn strike(&mut self, caller: TaskId, role: u8, mishap: u8, instructions: u32) -> Result {
        let role = self.managed_role(caller, role)?;
        let mishap = Mishap::from_number(mishap.into()).ok_or(Error::OutOfRange)?;
        explained(caller, self.schedule_fault(role, mishap, instructions))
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
        // In any other state, that register is the task's own business.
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
        let name = task_page(caller).read_letter();
        let process = self.processes.named(&name);
        let running = process.as_ref().map(|process| process.executable.clone());
        let executable = running.or_else(|| find(&self.programs, &name));
        task_page(caller).write_record(executable.ok_or(Error::OutOfRange)?.program);
        Ok(process.map_or(Pid(0), |process| process.pid))
    }

    fn names(&mut self, caller: TaskId, role: u8) -> Result {
        self.numbered_role(role)
            .map(|role| task_page(caller).write_letter(&role.names))
    }

    fn trace(&mut self, caller: TaskId, command: u8) -> Result<TraceInfo> {
        self.require_manager(caller)?;
        let command = TraceCommand::from_number(command.into()).ok_or(Error::OutOfRange)?;
        match trace::map_into(Task(caller), Access::Read) {
            Ok(()) | Err(pome_abi::Error::Occupied) => Ok(self.processes.trace.obey(command)),
            Err(error) => Err(error.into()),
        }
    }

    fn reset(&mut self, caller: TaskId, role: u8) -> Result {
        self.managed_role(caller, role)
            .map(|role| self.reset_role(role))
    }

    fn connect(&mut self, caller: TaskId) -> Result<Connected> {
        self.connect_to(&*self.process(caller)?, &task_page(caller).read_letter())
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
        self.served_role(caller)
            .map(|role| role.health.watchdog.start_anew(&report))
    }

    fn restore_driver_at_exit(&mut self, caller: TaskId, role: u8) -> Result {
        self.managed_role(caller, role)
            .map(|role| self.role_mut(role).remember_driver(Task(caller)))
    }

    fn job_of(&mut self, _: TaskId, task: TaskId) -> Result<Pid> {
        let app = self.processes.get(task).and_then(|process| process.app());
        app.map(|app| app.job).ok_or(Error::OutOfRange)
    }

    fn own_pids(&mut self, caller: TaskId) -> Result<[Pid; 2]> {
        let process = self.process(caller)?;
        let parent = self.process(
            process
                .parent()
                .map_or(TaskId::SUPERVISOR, |parent| parent.0),
        )?;
        Ok([process.pid, parent.pid])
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
