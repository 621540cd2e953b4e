//! The [`TaskPage`] of every task.
//!
//! They lie side by side in the serial role's window, in the order of the kernel's task table. So
//! each is mapped three times: in its own task, in `init`, and in the serial server, which collects
//! the log lines from it.

use pome_abi::image::Program;
use pome_abi::layout::{PAGE_SIZE, ROLE_WINDOW, TASK_PAGE};
use pome_abi::{Access, Endpoint, Role, TaskId};
use pome_rt::{TaskPage, memory};

use crate::kernel::{Result, Task};
use crate::role_pages::own_address;

fn address(task: TaskId) -> u64 {
    own_address(Role::Serial.endpoint(), ROLE_WINDOW) + u64::from(task.index()) * PAGE_SIZE
}

pub fn task_page(task: TaskId) -> &'static TaskPage {
    // SAFETY: the window is mapped for good at boot, even in a system without the serial role.
    unsafe { memory::shared(address(task)) }
}

pub fn lend_task_page(task: Task, program: &Program, command: &str) -> Result {
    task_page(task.0).hand_to(task.0.index(), program);
    task_page(task.0).write_text(command);
    task.lend(address(task.0), TASK_PAGE, 1, Access::Write)
}

/// Lets `init` itself log.
pub fn set_up(init: &Program) -> Result {
    let me = Task(TaskId::SUPERVISOR);
    me.grant_call(Role::Serial.slot(), Role::Serial.endpoint())?;
    lend_task_page(me, init, "")
}

/// Whether the log goes to `terminal`, so that what its shell prints need not be logged too.
pub fn goes_to(terminal: Endpoint) -> bool {
    terminal == Role::Serial.endpoint()
}
