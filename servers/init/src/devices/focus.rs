//! The focus: which task has the screen, keys and sound. Also, which task Ctrl+C ends.
//!
//! The screen's shell has the focus until an app claims it, and gets it back when that app ends. An
//! app may lend it to a child, so the holders form a stack. `init` writes the holder's id in each
//! driver's directory, and the drivers refuse any other caller.
//!
//! The holder shares some pages with its drivers, such as the framebuffer. Those are a role's
//! *window*. `init` owns them, so they outlive both the app and the driver.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use pome_abi::image::RoleKind;
use pome_abi::layout::{PAGE_SIZE, ROLE_WINDOW, SHADOW};
use pome_abi::{Access, Endpoint, Role, TaskId};
use pome_protocols::modes::Modes;
use pome_protocols::shadow::Shadow;
use pome_protocols::{Error, window_pages};
use pome_rt::memory;
use pome_rt::sys::{self, KernelTime};

use super::log::task_page;
use crate::kernel::{self, Task};
use crate::processes::{Cause, Kind, Process};
use crate::role_pages::own_address;
use crate::{DIRECTORY_CHANGED, Init};

const FOLLOW_THE_FOCUS: [Role; 3] = [Role::Keyboard, Role::Display, Role::Sound];

/// Three Ctrl+C within this time end even a program that reads Ctrl+C as a key.
const FORCED_INTERRUPT_WITHIN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Focus {
    /// The last has the focus, and each of the others has lent it to the next. If this is empty,
    /// the screen's shell has it.
    holders: Vec<Task>,
    /// When Ctrl+C was last typed, and the time before.
    interrupts: [Option<KernelTime>; 2],
}

impl Focus {
    pub fn holder(&self) -> Option<Task> {
        self.holders.last().copied()
    }

    /// Records a Ctrl+C, and tells whether it is the third in quick succession.
    fn note_interrupt(&mut self) -> bool {
        let now = sys::now();
        let [last, before] = self.interrupts;
        let is_third = before.is_some_and(|before| now < before + FORCED_INTERRUPT_WITHIN);
        self.interrupts = if is_third {
            [None; 2]
        } else {
            [Some(now), last]
        };
        is_third
    }
}

/// The address in `init` and the number of pages of a role's window: the framebuffer, the samples,
/// or for the system role the [`Shadow`].
fn window(role: Role) -> (u64, u64) {
    (
        own_address(role.endpoint(), ROLE_WINDOW),
        window_pages(role),
    )
}

fn shadow() -> &'static Shadow {
    // SAFETY: the window is mapped for good at boot, and is only ever shared.
    unsafe { memory::shared(window(Role::System).0) }
}

/// Zeroes the windows, so that an app cannot see or hear what the last one left there.
fn clear_windows() {
    for (address, pages) in [Role::System, Role::Display, Role::Sound].map(window) {
        // SAFETY: the pages are mapped, and all that refers to them is made of cells.
        unsafe { (address as *mut u8).write_bytes(0, (pages * PAGE_SIZE) as usize) };
    }
}

/// Lets a driver that serves the focus read the shadow.
pub fn show_shadow_to(driver: Task, role: Endpoint) -> kernel::Result {
    let (from, pages) = window(Role::System);
    if FOLLOW_THE_FOCUS.map(Role::endpoint).contains(&role) {
        driver.lend(from, SHADOW, pages, Access::Read)?;
    }
    Ok(())
}

fn may_call(process: &Process, role: Role) -> bool {
    process
        .executable
        .program
        .call_to(role.endpoint())
        .is_some()
}

impl Init {
    /// The task of the shell that prints to `terminal`.
    fn shell_on(&self, terminal: Endpoint) -> Option<Task> {
        let mut shells = self
            .roles
            .iter()
            .filter(|role| role.entry.kind() == RoleKind::Shell);
        shells
            .find(|shell| shell.entry.terminal == terminal)?
            .server()
    }

    /// Tells each driver whom it serves. They outrank the shells, so the console is back and the
    /// speaker silent before any shell prints another word.
    fn announce_focus(&self) {
        let in_front = self
            .focus
            .holder()
            .or(self.shell_on(Role::Display.endpoint()));
        for role in FOLLOW_THE_FOCUS {
            self.set_focus_of(role, in_front);
        }
        self.set_focus_of(Role::Serial, self.shell_on(Role::Serial.endpoint()));
    }

    fn set_focus_of(&self, role: Role, task: Option<Task>) {
        let role = self.role(role.endpoint());
        let id = task.map_or(TaskId::NONE, |task| task.0);
        role.pages.directory.header.set_focus(id);
        role.notify_server(DIRECTORY_CHANGED);
    }

    /// A new shell has a new task id, which its terminal's drivers must learn.
    pub fn server_started(&self, role: Endpoint) {
        if self.role(role).entry.kind() == RoleKind::Shell {
            self.announce_focus();
        }
    }

    pub fn give_focus(&mut self, process: &Process) -> Result<(), Error> {
        if process.app().is_none() || !FOLLOW_THE_FOCUS.iter().any(|&role| may_call(process, role))
        {
            return Err(Error::NotPermitted);
        }
        match self.focus.holder() {
            Some(holder) if holder == process.task => return Ok(()),
            Some(holder) if !self.is_lent(holder, process) => return Err(Error::NoFocus),
            _ => {}
        }
        let (from, pages) = window(Role::System);
        process.task.lend(from, SHADOW, pages, Access::Write)?;
        if self.focus.holder().is_some() {
            clear_windows();
        }
        self.focus.holders.push(process.task);
        self.announce_focus();
        Ok(())
    }

    /// Whether `holder` has let its children take the focus, and `process` descends from it.
    fn is_lent(&self, holder: Task, process: &Process) -> bool {
        let parent = |task: &Task| self.processes.get(task.0)?.parent();
        let mut ancestors = core::iter::successors(process.parent(), parent);
        shadow().lends_focus.get() != 0 && ancestors.any(|ancestor| ancestor == holder)
    }

    /// Called when an app has ended, which is after its children.
    pub fn release_focus(&mut self, task: Task) {
        if self.focus.holder() == Some(task) {
            self.focus.holders.pop();
            clear_windows();
            // The holder beneath had lent the focus, and that flag has just been cleared too.
            shadow()
                .lends_focus
                .set(self.focus.holder().is_some().into());
            self.announce_focus();
        }
    }

    /// Maps a role's window at `address` in the task that has the focus.
    pub fn lend_window(&self, process: &Process, role: Role, address: u64) -> Result<(), Error> {
        if self.focus.holder() != Some(process.task) {
            Err(Error::NoFocus)
        } else if !may_call(process, role) {
            Err(Error::NotPermitted)
        } else if self.processes.room_for(process) == 0 {
            // Mapping it again and again would use up memory in page tables.
            Err(Error::OutOfMemory)
        } else {
            let (from, pages) = window(role);
            Ok(process.task.lend(from, address, pages, Access::Write)?)
        }
    }

    /// Ctrl+C, as the keyboard's driver or a shell reports it. Tells whether it ended anything.
    pub fn interrupt_for(&mut self, reporter: &Process) -> Result<bool, Error> {
        let screen = Role::Display.endpoint();
        let terminal = match reporter.kind {
            Kind::Server(role) if role == Role::Keyboard.endpoint() => screen,
            _ if self.shell_on(reporter.launch.terminal) == Some(reporter.task) => {
                reporter.launch.terminal
            }
            _ => return Err(Error::NotPermitted),
        };
        // The whole command goes, or it could start one child after another to hold the screen.
        let on_screen = self.focus.holder().filter(|_| terminal == screen);
        let job = on_screen.and_then(|task| Some(self.processes.get(task.0)?.app()?.job));
        let shell = self.shell_on(terminal);
        let target = self.processes.find(|process| match job {
            Some(job) => process.pid == job,
            // Otherwise it is the command that the terminal's shell is waiting for.
            None => process
                .app()
                .is_some_and(|app| Some(app.parent) == shell && !app.background),
        });
        let Some(target) = target else {
            return Ok(false);
        };
        let reads_ctrl_c = |process: &Process| {
            let modes = Modes::from_bits_retain(task_page(process.task.0).terminal_modes());
            process.app().is_some_and(|app| app.job == target.pid)
                && modes.contains(Modes::READS_CTRL_C)
        };
        if self.processes.find(reads_ctrl_c).is_some() {
            let is_third = self.focus.note_interrupt();
            if !is_third {
                return Ok(false);
            }
        }
        self.end_app(&target, Cause::Interrupted, String::new());
        Ok(true)
    }
}
