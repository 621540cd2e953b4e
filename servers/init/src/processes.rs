//! The process table, and what happens when an app starts or ends.
//!
//! The kernel knows a task only by its id. A [`Process`] is what `init` adds: a pid, a program, and
//! for an app a parent. Apps form a tree under the shells, and an app's children are ended with it.
//! As in Unix, a record of how an app ended is kept until its parent collects it.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use pome_abi::image::RoleKind;
use pome_abi::{Endpoint, Error, InterruptedCall, Quota, StartReason, TaskId};
use pome_protocols::modes::Modes;
use pome_protocols::system::{self, ChildEnd, Outcome, Pid, Signal};
use pome_rt::sys::{self, KernelTime};

use crate::devices::log::task_page;
use crate::kernel::{self, Task};
use crate::loader::{Executable, Launch};
use crate::trace::Trace;
use crate::{Explained, Init, find};

/// The limit is lower in a system with so many servers that the kernel's table would overflow.
const MAX_APPS: usize = 240;
/// A *job* is one command of a shell, with all that it starts. Ended tasks count until they are
/// collected.
const MAX_TASKS_PER_JOB: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Init,
    /// A driver, service or shell. Also the task that parks the role's hardware.
    Server(Endpoint),
    App(App),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct App {
    pub parent: Task,
    /// The app that a shell started, which is this one or its ancestor.
    pub job: Pid,
    pub background: bool,
}

pub struct Process {
    pub task: Task,
    pub pid: Pid,
    pub executable: Rc<Executable>,
    pub kind: Kind,
    pub launch: Launch,
    pub started: KernelTime,
}

/// How an app ended, kept until its parent collects it. Unix calls this a zombie.
pub struct End {
    app: App,
    pub pid: Pid,
    pub cause: Cause,
    pub report: String,
    pub terminal_modes: u16,
}

/// Why an app has ended.
#[derive(Clone, Copy)]
pub enum Cause {
    Succeeded,
    /// With its exit status, or zero if it gave none.
    Failed(u8),
    Crashed(Signal),
    Killed,
    Interrupted,
}

impl End {
    pub fn describe(&self) -> ChildEnd {
        let (outcome, status, signal) = match self.cause {
            Cause::Succeeded => (Outcome::Succeeded, 0, 0),
            Cause::Failed(status) => (Outcome::Failed, status, 0),
            Cause::Crashed(signal) => (Outcome::Failed, 0, signal as u8),
            Cause::Killed => (Outcome::Killed, 0, Signal::Kill as u8),
            Cause::Interrupted => (Outcome::Interrupted, 0, Signal::Interrupt as u8),
        };
        ChildEnd {
            pid: self.pid,
            outcome: outcome as u32,
            status,
            signal,
            modes: self.terminal_modes,
        }
    }
}

pub struct Processes {
    /// By rising pid.
    pub living: Vec<Rc<Process>>,
    ended: Vec<End>,
    last_pid: Pid,
    pub trace: Trace,
}

impl Process {
    pub fn app(&self) -> Option<App> {
        match self.kind {
            Kind::App(app) => Some(app),
            _ => None,
        }
    }

    pub fn parent(&self) -> Option<Task> {
        self.app().map(|app| app.parent)
    }

    /// How reports name it.
    pub fn title(&self) -> String {
        format!("{} (pid {})", self.executable.name(), self.pid)
    }
}

impl Processes {
    pub fn new(init: Rc<Executable>, trace: Trace) -> Self {
        // Grow the heap now to hold every task. It never shrinks, so growth later on would look
        // like a leak. `black_box` keeps the compiler from removing the allocation.
        const ROOM: usize = TaskId::TABLE_SIZE * 256;
        drop(core::hint::black_box(Vec::<u8>::with_capacity(ROOM)));
        let mut processes = Self {
            living: vec![],
            ended: vec![],
            last_pid: Pid(0),
            trace,
        };
        let launch = Launch::server(init.program, Endpoint::SUPERVISOR, None);
        processes.add(Task(TaskId::SUPERVISOR), init, Kind::Init, launch);
        processes
    }

    /// The newest process for which `is_wanted` is true.
    pub fn find(&self, is_wanted: impl Fn(&Process) -> bool) -> Option<Rc<Process>> {
        let mut living = self.living.iter();
        living.rfind(|process| is_wanted(process)).cloned()
    }

    pub fn get(&self, task: TaskId) -> Option<Rc<Process>> {
        self.find(|process| process.task.0 == task)
    }

    /// The newest process with this name or pid.
    pub fn named(&self, name: &str) -> Option<Rc<Process>> {
        self.find(|process| name.parse() == Ok(process.pid.0) || process.executable.name() == name)
    }

    pub fn add(&mut self, task: Task, executable: Rc<Executable>, kind: Kind, launch: Launch) {
        self.last_pid.0 += 1;
        let process = Process {
            task,
            pid: self.last_pid,
            executable,
            kind,
            launch,
            started: sys::now(),
        };
        self.trace.record_task(&process);
        self.living.push(Rc::new(process));
    }

    /// Removes and returns the record of one ended child of `parent`.
    pub fn collect(&mut self, parent: Task) -> Option<End> {
        let index = self.ended.iter().position(|end| end.app.parent == parent)?;
        Some(self.ended.remove(index))
    }

    /// Each app that lives or has not been collected.
    fn apps(&self) -> impl Iterator<Item = App> {
        let living = self.living.iter().filter_map(|process| process.app());
        living.chain(self.ended.iter().map(|end| end.app))
    }
}

impl Init {
    /// Whether it is an app, which `spawn` may start. Other programs are started by `init` itself.
    pub fn is_app(&self, executable: &Executable) -> bool {
        match executable.program.serves() {
            Some(role) => self.role(role).entry.kind() == RoleKind::App,
            None => true,
        }
    }

    /// Starts a child of `parent`. `command` is a name and arguments, with zero bytes between them.
    pub fn start_app(
        &mut self,
        parent: &Process,
        command: &str,
        background: bool,
    ) -> Explained<Pid> {
        let name = command.split('\0').next().unwrap_or_default();
        let missing = || format!("there is no program or command '{name}'");
        let executable = find(&self.programs, name).ok_or_else(missing)?;
        let (job, shell) = match parent.kind {
            Kind::App(app) => (app.job, parent.launch.shell),
            Kind::Server(role) if self.role(role).entry.kind() == RoleKind::Shell => {
                // A new job, which is known by the pid that this app is about to get.
                (Pid(self.processes.last_pid.0 + 1), Some(role))
            }
            _ => return Err("only a shell or an app may start a program".into()),
        };
        let cannot = |reason| format!("cannot start {name}: {reason}");
        let role = executable.program.serves();
        if let Some(role) = role
            && self.is_app(&executable)
        {
            self.check_clients(role, &executable).map_err(cannot)?;
        }
        let launch = Launch {
            reason: StartReason::Run,
            terminal: parent.launch.terminal,
            shell,
            role: role.map(|role| self.role(role).pages),
            working_copy: None,
            quota: self.admit(parent, &executable, job).map_err(cannot)?,
        };
        let task = self.launch_task(&executable, command, launch);
        // A launch that got halfway has opened the endpoint.
        if let Some(role) = role
            && task.is_err()
        {
            kernel::close(role);
        }
        let task = task.map_err(cannot)?;
        if let Some(role) = role {
            self.role_mut(role).set_app(task, executable.clone());
        }
        let parent = parent.task;
        task_page(task.0).set_folder(&task_page(parent.0).folder());
        let app = App {
            parent,
            job,
            background,
        };
        self.processes.add(task, executable, Kind::App(app), launch);
        Ok(self.processes.last_pid)
    }

    /// Loads a program, and lends it its PCI devices.
    pub fn launch_task(
        &mut self,
        executable: &Executable,
        command: &str,
        launch: Launch,
    ) -> Explained<Task> {
        let task = executable
            .launch(command, launch)
            .map_err(|error| match error {
                Error::Occupied if self.is_app(executable) => "its role is taken".into(),
                error => format!("{error}"),
            })?;
        if let Err(reason) = self.pci.lend(task, executable.program) {
            self.destroy(task, InterruptedCall::Retry);
            return Err(reason);
        }
        Ok(task)
    }

    /// If the app may start, returns its quota.
    fn admit(&self, parent: &Process, executable: &Executable, job: Pid) -> Explained<Quota> {
        // The kernel keeps two entries of its task table, and each role may need one.
        let max_apps = MAX_APPS.min(TaskId::TABLE_SIZE - 2 - self.roles.len());
        if !self.is_app(executable) {
            Err("it is part of the system, and init starts it".into())
        } else if executable.manages() && !parent.executable.manages() {
            Err("only a shell may".into())
        } else if self.processes.apps().count() >= max_apps {
            Err(format!("too many tasks: the limit is {max_apps} apps"))
        } else if self.processes.apps().filter(|app| app.job == job).count() >= MAX_TASKS_PER_JOB {
            Err(format!(
                "too many tasks: the limit is {MAX_TASKS_PER_JOB} for one command"
            ))
        } else {
            let is_command = parent.app().is_none();
            self.processes.quota_of_app(executable.program, is_command)
        }
    }

    /// Destroys a task, and all that it started.
    pub fn destroy(&mut self, task: Task, interrupted: InterruptedCall) {
        while let Some(child) = self.processes.find(|child| child.parent() == Some(task)) {
            self.end_app(&child, Cause::Killed, String::new());
        }
        self.pci.take_back(task);
        self.release_overlay(task);
        task.destroy(interrupted);
        self.processes.living.retain(|process| process.task != task);
        self.processes.ended.retain(|end| end.app.parent != task);
    }

    /// Destroys an app, takes back all that it held, and tells its parent.
    pub fn end_app(&mut self, process: &Process, cause: Cause, report: String) {
        let Some(app) = process.app() else {
            return;
        };
        self.destroy(process.task, InterruptedCall::Fail);
        self.disconnect(|client| client.task.get() == process.task.0);
        self.release_focus(process.task);
        self.restore_drivers(process.task);
        if let Some(role) = process.executable.program.serves() {
            self.leave_empty(role);
        }
        // Only the shell restores the terminal, so it must learn what its command's children did.
        let terminal_modes = task_page(process.task.0).terminal_modes();
        let output_modes = terminal_modes & Modes::OF_OUTPUT.bits();
        let parent_page = task_page(app.parent.0);
        parent_page.set_terminal_modes(parent_page.terminal_modes() | output_modes);
        self.processes.ended.push(End {
            app,
            pid: process.pid,
            cause,
            report,
            terminal_modes,
        });
        app.parent.notify(system::NEWS);
    }
}
