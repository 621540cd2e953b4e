//! Installs programs that are pushed into the running machine.
//!
//! The `courier` server receives an image over COM2 into its own memory, and `init` takes those
//! pages from it and checks them. An app is then *listed* at once: its name now stands for the new
//! program. A driver is first swapped in, and listed only if it becomes ready.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::ToString;

use pome_abi::image::{Image, MAX_PUSHED_SIZE, Program, RoleKind};
use pome_abi::layout::{UPLOAD, pages_for};
use pome_abi::{Access, Role, ShareMode, rules};
use pome_protocols::system::Installed;
use pome_rt::sys;

use crate::kernel::Task;
use crate::loader::Executable;
use crate::memory::UPLOADS;
use crate::processes::{Kind, Process};
use crate::{Explained, Init};

/// The pages of one pushed image, which are freed when this is dropped.
pub struct Upload {
    address: u64,
    pages: u64,
}

impl Upload {
    /// Moves the courier's pages to the lowest free address in `init`, so that page tables are used
    /// again.
    fn take(courier: Task, pages: u64) -> Result<Self, pome_abi::Error> {
        let mut address = UPLOADS;
        // SAFETY: taking neither gives nor borrows.
        let take =
            |to, pages| unsafe { courier.share(ShareMode::Take, UPLOAD, to, pages, Access::Read) };
        loop {
            match take(address, pages) {
                Err(pome_abi::Error::Occupied) => address += MAX_PUSHED_SIZE as u64,
                result => {
                    // If it failed halfway, dropping this frees the pages that were moved.
                    let upload = Self { address, pages };
                    result?;
                    return Ok(upload);
                }
            }
        }
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        // SAFETY: its `Executable` has gone, and with that every task that ran from it.
        _ = unsafe { sys::unmap(self.address, self.pages) };
    }
}

impl Init {
    pub fn install_from(&mut self, courier: &Process, size: usize) -> Explained<Installed> {
        if courier.kind != Kind::Server(Role::Push.endpoint()) || size > MAX_PUSHED_SIZE {
            return Err("only the courier may install a program".into());
        }
        let upload = Upload::take(courier.task, pages_for(size as u64))
            .map_err(|error| error.to_string())?;
        // SAFETY: the pages are read-only, and last as long as the `Executable` that refers to them.
        let bytes = unsafe { core::slice::from_raw_parts(upload.address as *const u8, size) };
        let image =
            Image::parse(bytes).map_err(|error| format!("the upload is of no use: {error}"))?;
        let [program] = image.programs else {
            return Err("an upload must hold exactly one program".into());
        };
        self.check_pushed(program, image)?;

        let executable = Executable::new(image, program, Some(upload));
        let role = program
            .serves()
            .filter(|&role| self.role(role).entry.kind() == RoleKind::Driver);
        match role {
            Some(role) => self.swap_to(role, executable, courier.task)?,
            None => self.list(executable),
        }
        let role = if role.is_some() {
            program.serves
        } else {
            Program::SERVES_NOTHING
        };
        Ok(Installed {
            name: program.name,
            role,
        })
    }

    /// mkimage has checked it too, but the machine may have booted with other files.
    fn check_pushed(&self, program: &Program, image: Image) -> Explained {
        let originals = self.originals.iter().map(|original| original.program);
        rules::check_pushed(
            program,
            image.roles,
            self.known_programs().chain(originals),
            crate::memory::image().roles,
        )
        .map_err(|violation| violation.to_string())
    }

    /// Makes a program the one that its name stands for from now on.
    pub fn list(&mut self, executable: Rc<Executable>) {
        match self
            .programs
            .iter_mut()
            .find(|other| other.name() == executable.name())
        {
            Some(older) if Rc::ptr_eq(older, &executable) => return,
            Some(older) => *older = executable.clone(),
            None => self.programs.push(executable.clone()),
        }
        log::info!("{} was pushed", executable.name());
        for (role, names) in self.roles.iter_mut().zip(executable.image.names()) {
            // A running shell is left alone, so that no command is cut short. The new program takes
            // over when it next restarts.
            if role.entry.kind() == RoleKind::Shell && role.entry.default == executable.program.name
            {
                role.driver = Some(executable.clone());
            } else if executable.program.serves() == Some(role.pages.role) {
                role.names = names.0.into();
            }
        }
        self.publish_names();
    }
}
