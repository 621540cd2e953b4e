//! `init`: the one task with authority over others. It loads programs, grants them what the image
//! says, lends each role its pages, and keeps every role filled.
//!
//! It has the top priority, so it can call nobody, and nobody can hold it up. Its timeouts come
//! from the kernel, and not from the clock role that it watches.
//!
//! It knows roles only as entries in the image's table. `devices/` and `push/` hold all that names
//! one.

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

/// A result whose error is a sentence for whoever asked.
type Explained<T = ()> = Result<T, alloc::string::String>;

struct Init {
    /// The programs as they were at boot.
    originals: Vec<Rc<Executable>>,
    /// The same, with what has been pushed since.
    programs: Vec<Rc<Executable>>,
    processes: Processes,
    /// By endpoint.
    roles: Vec<Supervised>,
    focus: Focus,
    pci: Pci,
    /// When the watchdog next looks at the servers. While nothing runs, it does not.
    next_round: Option<KernelTime>,
    alarm: Option<KernelTime>,
}

pub fn main() -> Result<(), Error> {
    let image = memory::image();
    let originals = Vec::from_iter(
        image
            .programs
            .iter()
            .map(|it| Executable::new(image, it, None)),
    );
    let me = Task(TaskId::SUPERVISOR);
    me.grant_serve(Endpoint::SUPERVISOR)?;
    for ports in originals[0].program.ports() {
        me.grant_ports(ports)?;
    }
    let roles = Endpoint::all().zip(image.roles).zip(image.names());
    let roles = roles.map(|((role, entry), names)| Supervised::new(role, entry, names));
    let mut init = Init {
        roles: roles.collect::<Result<_, _>>()?,
        processes: Processes::new(originals[0].clone(), trace::Trace::set_up()?),
        pci: Pci::new(originals[0].program, image.roles.len()),
        programs: originals.clone(),
        originals,
        focus: Focus::default(),
        next_round: None,
        alarm: None,
    };
    devices::log::set_up(init.originals[0].program)?;
    devices::overlay::set_up()?;
    init.publish_names();
    for program in image.programs {
        if let (Some(role), Ok(_)) = (program.serves(), init.pci.wanted_by(program)) {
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
