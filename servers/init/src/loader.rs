//! Loads a program into a new task.
//!
//! The kernel creates a task empty: it has no memory and no rights, and is not running. `init` maps
//! the program's segments and a stack, grants exactly the rights that the image lists for the
//! program, and starts it at its entry point.

use alloc::rc::Rc;

use pome_abi::image::{Image, Program, ProgramFlags};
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
    /// The pages of a pushed image. Tasks run their code straight from those, so they are freed
    /// only when this is dropped.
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
    /// The pages of the role that it is to serve.
    pub role: Option<RolePages>,
    /// The address of the [working copy](crate::working_copy) that it is to run from.
    pub working_copy: Option<u64>,
    pub quota: Quota,
}

impl Launch {
    /// For a supervised server. If `role` is `None`, the task is only to park its hardware and
    /// exit.
    pub fn server(program: &Program, terminal: Endpoint, role: Option<RolePages>) -> Self {
        Self {
            reason: if role.is_some() {
                StartReason::Run
            } else {
                StartReason::Park
            },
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
        Rc::new(Self {
            image,
            program,
            _upload: upload,
        })
    }

    pub fn name(&self) -> &str {
        self.program.name.as_str()
    }

    /// Whether it is a manager, which may kill any task and swap drivers.
    pub fn manages(&self) -> bool {
        self.program.flags().contains(ProgramFlags::MANAGES)
    }

    /// The program's code from `address` on. Empty if that is not in its code.
    pub fn code_at(&self, address: u64) -> &[u8] {
        for segment in self.program.segments() {
            if segment.access() == Access::Execute && segment.contains(address) {
                return &self.image.contents(segment)[(address - segment.address) as usize..];
            }
        }
        &[]
    }

    /// Creates a task and starts the program in it. `command` is the program's name and its
    /// arguments, with zero bytes between them.
    pub fn launch(&self, command: &str, launch: Launch) -> Result<Task> {
        let task = Task::create(self.program.priority, launch.quota)?;
        if let Err(error) = self.load_and_start(task, command, launch) {
            task.destroy(InterruptedCall::Retry);
            return Err(error);
        }
        Ok(task)
    }

    fn load_and_start(&self, task: Task, command: &str, launch: Launch) -> Result {
        self.map_memory(task, launch.working_copy)?;
        log::lend_task_page(task, self.program, command)?;
        self.grant(task, launch)?;
        task.start(self.program.entry, launch.reason)
    }

    /// Maps the segments and the stack. Only variables are copied. The task cannot change the rest,
    /// so that is lent, from the working copy if there is one and else from the image.
    fn map_memory(&self, task: Task, mut working_copy: Option<u64>) -> Result {
        for segment in self.program.segments() {
            let contents = self.image.contents(segment);
            let access = segment.access();
            let pages = u64::from(segment.pages);
            let mut address = segment.address;
            if let Some(next_in_copy) = &mut working_copy
                && segment.is_code_or_constants()
            {
                task.lend(*next_in_copy, address, pages, access)?;
                *next_in_copy += pages * PAGE_SIZE;
            } else if access != Access::Write {
                task.lend(contents.as_ptr() as u64, address, pages, access)?;
            } else {
                for page in contents.as_chunks().0 {
                    memory::give_copy(task, page, address)?;
                    address += PAGE_SIZE;
                }
                // Variables that start as zero (the `.bss` section) take no room in the image.
                task.map_zeros(address, pages - u64::from(segment.stored_pages))?;
            }
        }
        let stack_pages = self.program.first_stack_pages();
        task.map_zeros(layout::STACK_TOP - stack_pages * PAGE_SIZE, stack_pages)
    }

    /// Gives the task its rights: the roles that it may call or serve, and its hardware.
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
