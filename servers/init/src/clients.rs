//! The clients of services: who they are, their buffers, and their ends.
//!
//! All of it is kept in each role's [`Directory`](pome_protocols::role_pages::Directory), where the
//! server can read it. So a successor finds the clients that it has inherited, and the ends that
//! nobody has dealt with.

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
use crate::{Explained, Init, kernel};

/// Enough for the page tables that a buffer needs in `init`, the server and the client.
const TABLE_PAGES: u64 = 16;

impl Init {
    pub fn connect_to(&mut self, process: &Process, name: &str) -> Result<Connected, Error> {
        let role = self
            .roles
            .iter()
            .find(|role| role.entry.name.as_str() == name);
        let role = role.ok_or(Error::NoServer)?;
        let (pages, task) = (role.pages, process.task);
        let call = process.executable.program.call_to(pages.role);
        let call = call.ok_or(Error::NotPermitted)?;
        let server = role.driver.as_ref().ok_or(Error::NoServer)?;
        if !call.version.agrees_with(server.program.version) {
            return Err(Error::WrongProtocol);
        }
        let (slot, buffer_size) = (call.slot.into(), role.entry.buffer_size);
        let mut clients = pages.directory.clients.iter();
        let known = clients.position(|client| process.is(client));
        let index = match known {
            _ if !pages.is_service => return Ok(Connected { slot, buffer_size }),
            Some(index) => index,
            None => role.admit_client(process, self.processes.room_for(process))?,
        };
        let client = &pages.directory.clients[index];
        if client.task.replace(task.0) != task.0 || client.slot.get() == 0 {
            client.slot.set(0);
            pages.directory.index_of[usize::from(task.0.index())].set(index as u8);
            let (address, count) = pages.buffer(index);
            let (from, to) = (
                own_address(pages.role, address),
                client_buffer_address(call.slot()),
            );
            task.lend(from, to, count, Access::Write)?;
            task.grant_call(call.slot(), pages.role)?;
            client.slot.set(call.slot);
            // A restarted server may have been woken in its last life.
            known.inspect(|_| task.notify(Notifications::wake(call.slot())));
        }
        Ok(Connected { slot, buffer_size })
    }

    /// Refuses a new server for `role` that would not understand one of its clients.
    pub fn check_clients(&self, role: Endpoint, server: &Executable) -> Explained {
        let (name, clients) = (self.role(role).entry.name, self.role(role).pages.clients());
        for client in clients.filter_map(|client| self.processes.get(client.task.get())) {
            let call = client.executable.program.call_to(role);
            if call.is_some_and(|call| !call.version.agrees_with(server.program.version)) {
                let cause = format!("uses another version of the {name} protocol; end it first");
                return Err(format!("{} {cause}", client.title()));
            }
        }
        Ok(())
    }

    /// Tells each service that the clients for which `has_ended` holds have ended.
    pub fn disconnect(&self, has_ended: impl Fn(&ClientEntry) -> bool) {
        for role in self.roles.iter().filter(|role| role.pages.is_service) {
            for client in role.pages.clients().filter(|client| has_ended(client)) {
                client.has_ended.set(1);
                role.server()
                    .inspect(|server| server.notify(Notifications::signal(1)));
            }
        }
    }
}

impl Process {
    /// The role by which services know it, if it is a supervised server.
    fn client_role(&self) -> Endpoint {
        match self.kind {
            Kind::Server(role) => role,
            _ => Endpoint::SUPERVISOR,
        }
    }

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

    /// Has those who were told "not yet" ask again.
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
