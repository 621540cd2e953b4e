//! Connects clients to services, and tells a service when a client has ended.
//!
//! A client gets an entry in the role's [`Directory`](pome_protocols::role_pages::Directory), a
//! buffer that it shares with the server, and the right to call. The server can read the directory,
//! and that outlives it. So after a restart the new server finds all its clients there, and also
//! those that have ended and are still to be cleaned up.
//!
//! An entry is freed in two steps: `init` marks it as ended, and the server releases it when it has
//! dealt with that.

use alloc::format;

use pome_abi::layout::PAGE_SIZE;
use pome_abi::{Access, Endpoint, Notifications};
use pome_protocols::Error;
use pome_protocols::role_pages::{ClientEntry, client_buffer_address};
use pome_protocols::system::Connected;
use pome_rt::sys;

use crate::loader::Executable;
use crate::processes::{Kind, Process};
use crate::role_pages::{RolePages, own_address};
use crate::supervise::Supervised;
use crate::{DIRECTORY_CHANGED, Explained, Init, kernel};

/// Enough for the page tables that a buffer needs in `init`, the server and the client.
const TABLE_PAGES: u64 = 16;

impl Init {
    /// Makes `process` a client of the role called `name`. It does no harm to ask twice.
    pub fn connect_to(&mut self, process: &Process, name: &str) -> Result<Connected, Error> {
        let role = self.role_named(name).ok_or(Error::NoServer)?;
        let (pages, task) = (role.pages, process.task);
        let call = process.executable.program.call_to(pages.role);
        let call = call.ok_or(Error::NotPermitted)?;
        let server = role.driver.as_ref().ok_or(Error::NoServer)?;
        if !call.version.agrees_with(server.program.version) {
            return Err(Error::WrongProtocol);
        }
        let connected = Connected {
            slot: call.slot.into(),
            buffer_size: role.entry.buffer_size,
        };
        // The right to call a built-in role was granted when the task was loaded.
        if !pages.is_service {
            return Ok(connected);
        }
        let mut clients = pages.directory.clients.iter();
        let known = clients.position(|client| process.is(client));
        let index = match known {
            Some(index) => index,
            None => role.admit_client(process, self.processes.room_for(process))?,
        };
        // Pids are never used again, so neither are these ids.
        let client = &pages.directory.clients[index];
        let is_set_up = client.task.get() == task.0 && client.slot.get() != 0;
        if !is_set_up {
            client.task.set(task.0);
            client.slot.set(0);
            pages.directory.index_of[usize::from(task.0.index())].set(index as u8);
            let (address, count) = pages.buffer(index);
            let from = own_address(pages.role, address);
            let to = client_buffer_address(call.slot());
            task.lend(from, to, count, Access::Write)?;
            task.grant_call(call.slot(), pages.role)?;
            client.slot.set(call.slot);
            // This client is a restarted server. A wake may have been lost with its last task.
            if known.is_some() {
                task.notify(Notifications::wake(call.slot()));
            }
        }
        Ok(connected)
    }

    /// Refuses a new server for `role` that would not understand one of its clients.
    pub fn check_clients(&self, role: Endpoint, server: &Executable) -> Explained {
        let name = self.role(role).entry.name;
        let clients = self.role(role).pages.clients();
        for client in clients.filter_map(|client| self.processes.get(client.task.get())) {
            let call = client.executable.program.call_to(role);
            if call.is_some_and(|call| !call.version.agrees_with(server.program.version)) {
                let cause = format!("uses another version of the {name} protocol; end it first");
                return Err(format!("{} {cause}", client.title()));
            }
        }
        Ok(())
    }

    /// Marks the clients that `has_ended` picks as ended, and tells their servers.
    pub fn disconnect(&self, has_ended: impl Fn(&ClientEntry) -> bool) {
        for role in self.roles.iter().filter(|role| role.pages.is_service) {
            for client in role.pages.clients().filter(|client| has_ended(client)) {
                client.has_ended.set(1);
                role.notify_server(DIRECTORY_CHANGED);
            }
        }
    }
}

impl Process {
    /// Services know a supervised server by its role, so that it stays the same client when it is
    /// restarted. Any other task has the supervisor's endpoint here, which means no role.
    fn client_role(&self) -> Endpoint {
        match self.kind {
            Kind::Server(role) => role,
            _ => Endpoint::SUPERVISOR,
        }
    }

    /// Whether `client` is this process's entry.
    fn is(&self, client: &ClientEntry) -> bool {
        let has_its_role = self.kind == Kind::Server(client.role.get());
        client.is_connected() && (has_its_role || client.task.get() == self.task.0)
    }
}

impl RolePages {
    pub fn clients(self) -> impl Iterator<Item = &'static ClientEntry> {
        self.directory
            .clients
            .iter()
            .filter(|client| client.is_connected())
    }

    /// Wakes every client, so that those who were told "not yet" ask again.
    pub fn wake_clients(self) {
        for client in self.clients() {
            kernel::Task(client.task.get()).notify(Notifications::wake(client.slot()));
        }
    }
}

impl Supervised {
    /// Gives a new client an entry and a buffer, if `room` pages are enough. Returns its index.
    fn admit_client(&self, process: &Process, room: u64) -> Result<usize, Error> {
        let clients = &self.pages.directory.clients;
        let index = clients.iter().position(|client| client.id.get() == 0);
        let index = index.ok_or(Error::Busy)?;
        let (address, pages) = self.pages.buffer(index);
        if room < pages + TABLE_PAGES {
            return Err(Error::OutOfMemory);
        }
        sys::map(own_address(self.pages.role, address), pages)?;
        if let Some(server) = self.server() {
            // This fails only if the server has mapped something of its own there.
            _ = self.pages.lend(server, (address, pages), Access::Write);
        }
        clients[index]
            .id
            .set(u64::from(process.pid.0) << 8 | index as u64);
        clients[index].role.set(process.client_role());
        Ok(index)
    }

    /// Frees the entry and the buffer of a client that has ended.
    pub fn release_client(&self, index: usize) -> Result<(), Error> {
        let client = self.pages.directory.clients.get(index);
        let client = client.filter(|client| client.has_ended.get() != 0);
        let client = client.ok_or(Error::OutOfRange)?;
        let (address, pages) = self.pages.buffer(index);
        if let Some(server) = self.server() {
            (0..pages).for_each(|page| server.revoke(address + page * PAGE_SIZE));
        }
        client.id.set(0);
        client.has_ended.set(0);
        // SAFETY: the client is gone, and the server no longer has the pages.
        Ok(unsafe { sys::unmap(own_address(self.pages.role, address), pages) }?)
    }
}
