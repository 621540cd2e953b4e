//! Turns a program into a task that holds what the image says, and nothing more.

use alloc::rc::Rc;

use pome_abi::image::{Image, Program, ProgramFlags, Segment};
use pome_abi::layout::{self, PAGE_SIZE};
use pome_abi::{Access, Endpoint, Grant, InterruptedCall, Quota, Slot, StartReason};

use crate::devices::{focus, log, overlay};
use crate::kernel::{Result, Task};
use crate::push::Upload;
use crate::role_pages::RolePages;
use crate::{memory, quota};

/// A program, with the image that holds its pages.
pub struct Executable {
    pub image: Image<'static>,
    pub program: &'static Program,
    /// Tasks run their code where it lies, so a pushed image lasts as long as this.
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
    /// The address of the [working copy](crate::working_copy) that it is to run from.
    pub working_copy: Option<u64>,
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
            working_copy: None,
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
        self.map_memory(task, launch.working_copy)
            .and_then(|()| log::lend_task_page(task, self.program, command))
            .and_then(|()| self.grant(task, launch))
            .and_then(|()| task.start(self.program.entry, launch.reason))
            .inspect_err(|_| task.destroy(InterruptedCall::Retry))?;
        Ok(task)
    }

    /// Only variables are copied. The rest is lent, from the image or else from a working copy.
    fn map_memory(&self, task: Task, mut working_copy: Option<u64>) -> Result {
        for segment in self.program.segments() {
            let (contents, access) = (self.image.contents(segment), segment.access());
            let (mut address, pages) = (segment.address, u64::from(segment.pages));
            if let Some(next) = working_copy
                .as_mut()
                .filter(|_| segment.is_code_or_constants())
            {
                task.lend(*next, address, pages, access)?;
                *next += pages * PAGE_SIZE;
            } else if access != Access::Write {
                task.lend(contents.as_ptr() as u64, address, pages, access)?;
            } else {
                for page in contents.as_chunks().0 {
                    memory::give_copy(task, page, address)?;
                    address += PAGE_SIZE;
                }
                task.map_zeros(address, pages - u64::from(segment.stored_pages))?;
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
            overlay::show_to(task, pages.role)?;
        }
        Ok(())
    }
}
