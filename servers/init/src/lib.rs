//! `init`: the first task, and the only one with authority over others. The kernel enforces rights,
//! and `init` decides who has them. It loads programs, grants each what the image lists for it, and
//! keeps a server running in every role.
//!
//! After boot it is a server like any other: it waits for a call or a notification, deals with it,
//! and waits again. It has the top priority, and a call must go to a higher one, so it calls nobody
//! and nobody can block it. Its timeouts come from the kernel, since the clock's driver may be the
//! one that has died.
//!
//! Where to read on:
//!
//! - `requests.rs` has a function for each request that a task can make.
//! - `loader.rs` turns a program into a task, and `processes.rs` keeps the list of tasks.
//! - `supervise/` restarts and swaps servers, and `role_pages.rs` keeps their state meanwhile.
//! - `devices/` and `push/` hold all the code that knows a particular role. To the rest, a role is
//!   only an entry in the image's table.

#![no_std]

extern crate alloc;

mod clients;
mod crash;
mod devices;
mod kernel;
mod loader;
mod memory;
mod processes;
mod push;
mod quota;
mod requests;
mod role_pages;
pub mod supervise;
mod trace;
mod working_copy;

use alloc::rc::Rc;
use alloc::vec::Vec;

use pome_abi::{Endpoint, Error, Message, Notifications, TaskId};
use pome_protocols::{Service, system};
use pome_rt::sys::KernelTime;

use devices::focus::Focus;
use devices::pci::Pci;
use kernel::Task;
use loader::Executable;
use processes::Processes;
use supervise::Supervised;

/// Sent to a server when `init` has changed something in its role's directory, such as the focus or
/// a client's entry. Any signal would do: the server looks there to see what is new.
const DIRECTORY_CHANGED: Notifications = Notifications::signal(1);

/// A result whose error is a sentence for whoever asked.
type Explained<T = ()> = Result<T, alloc::string::String>;

struct Init {
    /// The programs as they were at boot.
    originals: Vec<Rc<Executable>>,
    /// The programs that can be started now: the originals, and what has been pushed since.
    programs: Vec<Rc<Executable>>,
    processes: Processes,
    /// Indexed by endpoint.
    roles: Vec<Supervised>,
    focus: Focus,
    pci: Pci,
    /// When the watchdog next checks the servers. `None` while the machine is idle.
    next_round: Option<KernelTime>,
    /// Set when a role is given a deadline. It saves looking at every role after each request,
    /// which a PCI device would pay for twice in each interrupt.
    may_have_deadline: bool,
    /// What the kernel's alarm is set to, which saves setting it again after each request.
    alarm: Option<KernelTime>,
}

pub fn main() -> Result<(), Error> {
    let image = memory::image();
    let originals = Vec::from_iter(
        image
            .programs
            .iter()
            .map(|program| Executable::new(image, program, None)),
    );
    // `init` is the first program of the image, and grants itself its own rights.
    let own_program = originals[0].program;
    let me = Task(TaskId::SUPERVISOR);
    me.grant_serve(Endpoint::SUPERVISOR)?;
    for ports in own_program.ports() {
        me.grant_ports(ports)?;
    }
    let roles = Endpoint::all().zip(image.roles).zip(image.names());
    let roles = roles.map(|((role, entry), names)| Supervised::new(role, entry, names));
    let mut init = Init {
        roles: roles.collect::<Result<_, _>>()?,
        processes: Processes::new(originals[0].clone(), trace::Trace::set_up()?),
        pci: Pci::new(own_program, image.roles.len()),
        programs: originals.clone(),
        originals,
        focus: Focus::default(),
        next_round: None,
        may_have_deadline: false,
        alarm: None,
    };
    devices::log::set_up(own_program)?;
    devices::overlay::set_up()?;
    init.publish_names();
    for program in image.programs {
        if let Some(role) = program.serves()
            && init.pci.wanted_by(program).is_ok()
        {
            // If there is too little, the driver is told when it asks.
            _ = init.pci.reserve_dma(role, program);
        }
    }
    for role in init.endpoints() {
        init.start_at_boot(role);
    }
    init.set_alarm(true);
    pome_protocols::serve(&mut init)
}

/// The program called `name`.
fn find(programs: &[Rc<Executable>], name: &str) -> Option<Rc<Executable>> {
    programs
        .iter()
        .find(|program| program.name() == name)
        .cloned()
}

impl Service for Init {
    fn called(&mut self, caller: TaskId, request: Message) -> Message {
        let reply = system::dispatch(self, caller, request);
        self.set_alarm(true);
        reply
    }

    fn notified(&mut self, news: Notifications) {
        if news.intersects(Notifications::ANY_IRQ) {
            self.pci.interrupted();
        }
        if news.intersects(Notifications::ALARM) {
            self.alarm_rang();
        }
        self.set_alarm(news.intersects(Notifications::ACTIVITY));
    }
}
