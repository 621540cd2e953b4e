//! Turns a program into a task that holds what the image says, and nothing more.

use alloc::rc::Rc;

use pome_abi::image::{Image, Program, ProgramFlags, Segment};
use pome_abi::layout::{self, PAGE_SIZE};
use pome_abi::{Access, Endpoint, Grant, InterruptedCall, Quota, Slot, StartReason};

use crate::devices::{focus, log};
use crate::kernel::{Result, Task};
use crate::push::Upload;
use crate::role_pages::RolePages;
use crate::{memory, quota};

/// A program, with the image that holds its pages.
pub struct Executable {
    pub image: Image<'static>,
    pub program: &'static Program,
    /// Apps run their code where it lies, so a pushed image lasts as long as this.
    _upload: Option<Upload>,
}

/// How to start a program.
#[derive(Clone, Copy)]
pub struct Launch {
    pub reason: StartReason,
    /// The role that it prints to.
    pub terminal: Endpoint,
    /// The role of the shell that it runs under.
    pub shell: Option<Endpoint>,
    /// Of the role that it is to serve.
    pub role: Option<RolePages>,
    /// A server runs from its own copy, so that damage to its code does not outlast a restart.
    pub copies_code: bool,
    pub quota: Quota,
}

impl Launch {
    /// For a supervised server. Without the pages of its `role`, it is to park its hardware.
    pub fn server(program: &Program, terminal: Endpoint, role: Option<RolePages>) -> Self {
        Self {
            reason: role.map_or(StartReason::Park, |_| StartReason::Run),
            terminal,
            shell: None,
            role,
            copies_code: true,
            quota: quota::of_server(program, role.is_some_and(|role| role.is_service)),
        }
    }
}

impl Executable {
    pub fn new(
        image: Image<'static>,
        program: &'static Program,
        upload: Option<Upload>,
    ) -> Rc<Self> {
        let _upload = upload;
        Rc::new(Self {
            image,
            program,
            _upload,
        })
    }

    pub fn name(&self) -> &str {
        self.program.name.as_str()
    }

    pub fn manages(&self) -> bool {
        self.program.flags().contains(ProgramFlags::MANAGES)
    }

    /// The program's code from `address` on. Empty if that is not in its code.
    pub fn code_at(&self, address: u64) -> &[u8] {
        let holds = |code: &&Segment| code.access() == Access::Execute && code.contains(address);
        let rest = |code: &Segment| &self.image.contents(code)[(address - code.address) as usize..];
        self.program.segments().find(holds).map_or(&[], rest)
    }

    /// `command` is the name and the arguments, with zeros between them.
    pub fn launch(&self, command: &str, launch: Launch) -> Result<Task> {
        let task = Task::create(self.program.priority, launch.quota)?;
        self.map_memory(task, launch.copies_code)
            .and_then(|()| log::lend_task_page(task, self.program, command))
            .and_then(|()| self.grant(task, launch))
            .and_then(|()| task.start(self.program.entry, launch.reason))
            .inspect_err(|_| task.destroy(InterruptedCall::Retry))?;
        Ok(task)
    }

    /// What need not be copied is mapped where it lies in the image.
    fn map_memory(&self, task: Task, copies_code: bool) -> Result {
        for segment in self.program.segments() {
            let (contents, access) = (self.image.contents(segment), segment.access());
            let (address, pages) = (segment.address, u64::from(segment.pages));
            if access == Access::Write || copies_code && address != layout::FILES {
                memory::give_copy(task, contents, address, access)?;
                let stored = u64::from(segment.stored_pages);
                task.map_zeros(address + stored * PAGE_SIZE, pages - stored)?;
            } else {
                task.lend(contents.as_ptr() as u64, address, pages, access)?;
            }
        }
        let stack_pages = self.program.first_stack_pages();
        task.map_zeros(layout::STACK_TOP - stack_pages * PAGE_SIZE, stack_pages)
    }

    fn grant(&self, task: Task, launch: Launch) -> Result {
        // A service's slot stays empty until the task connects to it.
        for role in self.program.built_in_calls() {
            task.grant_call(role.slot(), role.endpoint())?;
        }
        task.grant_call(Slot::TERMINAL, launch.terminal)?;
        if let Some(shell) = launch.shell {
            task.grant_call(Slot::SHELL, shell)?;
        }
        for ports in self.program.ports() {
            task.grant_ports(ports)?;
        }
        for memory in self.program.memory() {
            task.map_device(memory.address.into(), memory.pages.into(), Access::Write)?;
        }
        if let Some(pages) = launch.role {
            task.grant_serve(pages.role)?;
            for irq in self.program.irqs() {
                task.grant(Grant::Irq, irq.line().into(), 0)?;
            }
            pages.lend_to(task)?;
            focus::show_shadow_to(task, pages.role)?;
        }
        Ok(())
    }
}
