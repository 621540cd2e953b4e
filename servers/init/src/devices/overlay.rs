//! Lends the [overlay](pome_protocols::overlay), and tells the drivers who owns it.

use pome_abi::layout::OVERLAY;
use pome_abi::{Access, Endpoint, Role, TaskId};
use pome_protocols::Error;
use pome_protocols::overlay::PAGES;
use pome_rt::sys;

use crate::kernel::{self, Task};
use crate::{DIRECTORY_CHANGED, Init};

/// Maps the pages in `init`, at the same address as in the display's driver and the owner.
pub fn set_up() -> kernel::Result {
    sys::map(OVERLAY, PAGES)
}

/// Lets the display's driver read the overlay.
pub fn show_to(driver: Task, role: Endpoint) -> kernel::Result {
    if role == Role::Display.endpoint() {
        driver.lend(OVERLAY, OVERLAY, PAGES, Access::Read)?;
    }
    Ok(())
}

impl Init {
    fn overlay_owner(&self) -> TaskId {
        let display = self.role(Role::Display.endpoint());
        display.pages.directory.header.overlay_owner()
    }

    fn announce_overlay(&self, owner: TaskId, is_shown: bool) {
        for role in [Role::Keyboard, Role::Display] {
            let role = self.role(role.endpoint());
            role.pages.directory.header.set_overlay(owner, is_shown);
            role.notify_server(DIRECTORY_CHANGED);
        }
    }

    pub fn set_overlay_for(&self, task: Task, is_shown: bool) -> Result<(), Error> {
        match self.overlay_owner() {
            TaskId::NONE => task.lend(OVERLAY, OVERLAY, PAGES, Access::Write)?,
            owner if owner != task.0 => return Err(Error::Busy),
            _ => {}
        }
        self.announce_overlay(task.0, is_shown);
        Ok(())
    }

    /// Called when any task has ended.
    pub fn release_overlay(&self, task: Task) {
        if self.overlay_owner() == task.0 {
            self.announce_overlay(TaskId::NONE, false);
        }
    }
}
