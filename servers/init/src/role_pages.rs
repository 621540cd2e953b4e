//! The pages that outlive a role's server. `init` owns them, and lends them to each server in turn.
//!
//! Every server finds them at the same addresses, which [`pome_abi::layout`] gives:
//!
//! - The *directory*, where `init` tells the server of its clients and the focus. It is read-only.
//! - The *saved state*. A service also has a backup of it, and records of its requests.
//! - For a built-in role, the *window* that it shares with the focus. For a service, a *buffer* for
//!   each client.
//! - The *pool*, which grows when the server asks, as a RAM disk does.

use pome_abi::image::{RoleEntry, RoleKind};
use pome_abi::layout::{
    MAX_POOL_SIZE, PAGE_SIZE, ROLE_PAGES, ROLE_POOL, ROLE_RECORDS, ROLE_STATE, ROLE_WINDOW,
};
use pome_abi::{Access, Endpoint, Role};
use pome_protocols::role_pages::Directory;
use pome_protocols::system::PAGES_KEPT_FROM_APPS;
use pome_protocols::window_pages;
use pome_rt::{memory, sys};

use crate::kernel::{Result, Task};
use crate::memory::ROLES;

const ADDRESSES_PER_ROLE: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct RolePages {
    pub role: Endpoint,
    pub directory: &'static Directory,
    /// Whether it has clients that connect, and records beside its state.
    pub is_service: bool,
}

/// Where `init` has the page that a server of `role` has at `address`.
pub fn own_address(role: Endpoint, address: u64) -> u64 {
    ROLES + role.index() as u64 * ADDRESSES_PER_ROLE + (address - ROLE_PAGES)
}

impl RolePages {
    /// Maps the directory and the window. The state may be too large for the machine, so it is left
    /// to [`Self::renew_state`].
    pub fn new(role: Endpoint, entry: &RoleEntry) -> Result<Self> {
        sys::map(own_address(role, ROLE_PAGES), 1)?;
        sys::map(
            own_address(role, ROLE_WINDOW),
            Role::at(role).map_or(0, window_pages),
        )?;
        // SAFETY: the page is never unmapped, and is only ever shared.
        let directory: &Directory = unsafe { memory::shared(own_address(role, ROLE_PAGES)) };
        directory.name.set(entry.name);
        directory.state_size.set(entry.state_size);
        directory.buffer_size.set(entry.buffer_size);
        let has_server = matches!(entry.kind(), RoleKind::Driver | RoleKind::App);
        let is_service = has_server && Role::at(role).is_none();
        Ok(Self {
            role,
            directory,
            is_service,
        })
    }

    /// The address and pages of all that the server saves. A service also has records and a backup.
    fn saved(self) -> (u64, u64) {
        let (start, end) = if self.is_service {
            (ROLE_RECORDS, self.directory.buffer_address(0))
        } else {
            (ROLE_STATE, self.directory.backup_address())
        };
        (start, (end - start) / PAGE_SIZE)
    }

    /// Makes the saved state all zeros. No server may be running in the role.
    pub fn renew_state(self) -> Result {
        let (start, pages) = self.saved();
        // SAFETY: `init` never looks at the state, and no task has it on loan.
        _ = unsafe { sys::unmap(own_address(self.role, start), pages) };
        sys::map(own_address(self.role, start), pages)
    }

    /// Lends the server the pages that it is to have at `address`.
    pub fn lend(self, server: Task, (address, pages): (u64, u64), access: Access) -> Result {
        server.lend(own_address(self.role, address), address, pages, access)
    }

    /// The address and pages of the buffer of the client at `index`.
    pub fn buffer(self, index: usize) -> (u64, u64) {
        (
            self.directory.buffer_address(index),
            self.directory.buffer_pages(),
        )
    }

    /// Grows the pool to `pages` pages in all, and lends the new ones to the server.
    pub fn grow_pool(self, server: Task, pages: u64, spare_pages: u64) -> Result {
        let present = u64::from(self.directory.pool_pages.get());
        let end = ROLE_POOL + present * PAGE_SIZE;
        let added = pages.saturating_sub(present);
        let room = spare_pages.saturating_sub(PAGES_KEPT_FROM_APPS);
        if added > room || pages > MAX_POOL_SIZE / PAGE_SIZE {
            return Err(pome_abi::Error::OutOfMemory);
        }
        sys::map(own_address(self.role, end), added)?;
        self.directory.pool_pages.set((present + added) as u32);
        self.lend(server, (end, added), Access::Write)
    }

    /// Lends all the pages to a new server.
    pub fn lend_to(self, server: Task) -> Result {
        self.lend(server, (ROLE_PAGES, 1), Access::Read)?;
        let window = (ROLE_WINDOW, Role::at(self.role).map_or(0, window_pages));
        let pool = (ROLE_POOL, self.directory.pool_pages.get().into());
        for region in [self.saved(), window, pool] {
            self.lend(server, region, Access::Write)?;
        }
        for (index, client) in self.directory.clients.iter().enumerate() {
            if client.id.get() != 0 {
                self.lend(server, self.buffer(index), Access::Write)?;
            }
        }
        Ok(())
    }
}
