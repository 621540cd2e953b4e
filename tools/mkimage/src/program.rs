//! One `[program.NAME]` table: its defaults, and the checks that need no other program.

use std::path::PathBuf;

use pome_abi::hardware::{Hardware, Kind};
use pome_abi::image::{self, DeviceMemory, Name, PortRange, ProgramFlags, Text};
use pome_abi::layout::{MAX_DMA_SIZE, MAX_STACK_SIZE, PAGE_SIZE, pages_for};
use pome_abi::pci::{CONFIGURATION_PORTS, PciId};
use pome_abi::rules::{self, Rule, Violation};
use pome_abi::{Endpoint, Priority, Role, storage};
use zerocopy::FromZeros;

use crate::error::{Error, Location, Result};
use crate::hardware;
use crate::schema::{Mention, ProgramEntry, Source};

/// The program that the kernel starts.
pub const INIT: &str = "init";
/// The program that is kept running on each terminal.
pub const SHELL: &str = "shell";

/// With a round to start counting and one to notice, a hang is found within two rounds more.
pub const WATCHDOG_MILLISECONDS: u32 = 100;
const LONGEST_WATCHDOG_MILLISECONDS: u64 = 3_600_000;
const APP_STACK_KIB: u64 = 256;
const SERVER_STACK_KIB: u64 = 64;
const APP_RESERVE_KIB: u64 = 4096;
/// Pome uses no more RAM than this.
const MOST_MEMORY_KIB: u64 = 4 << 20;
const APP_CALLS: [Role; 4] = [Role::Clock, Role::Keyboard, Role::Sound, Role::Display];

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub location: Location,
    /// Its entry in the image, less what comes from other programs and from the ELF file.
    pub record: image::Program,
    pub serves: Option<Mention>,
    /// The roles that it waits for, which must outrank it. The record has them in the same order.
    pub calls: Vec<Mention>,
    /// Whether the record's priority is the table's, and not to be worked out.
    pub has_priority: bool,
    pub hardware: Vec<(Hardware, Location)>,
    /// What QEMU must attach for it, each as for `-device`.
    pub devices: Vec<String>,
    /// The folder of its data files.
    pub data: Option<PathBuf>,
    chose_stack: bool,
}

impl Program {
    pub fn new(
        source: &Source,
        name: &str,
        location: Location,
        entry: &ProgramEntry,
    ) -> Result<Self> {
        let mut program = Self {
            name: name.to_owned(),
            location,
            record: image::Program::new_zeroed(),
            serves: entry.serves.as_ref().map(|role| source.mention(role)),
            calls: Vec::new(),
            has_priority: entry.priority.is_some(),
            hardware: Vec::new(),
            devices: entry.devices.clone(),
            data: None,
            chose_stack: entry.stack_kib.is_some(),
        };
        program.read_labels(source, entry)?;
        program.check_role()?;
        program.read_priority(source, entry)?;
        program.read_limits(source, entry)?;
        program.read_memory_limits(source, entry)?;
        program.read_calls(source, entry);
        program.read_hardware(source, entry)?;
        if entry.manages {
            program.record.flags |= ProgramFlags::MANAGES.bits();
        }
        Ok(program)
    }

    pub fn is_init(&self) -> bool {
        self.name == INIT
    }

    pub fn served_name(&self) -> Option<&str> {
        self.serves.as_ref().map(|role| role.name.as_str())
    }

    pub fn give_leeway(&mut self) {
        let record = &mut self.record;
        record.stack_pages = (record.stack_pages * 8).min(pages_for(MAX_STACK_SIZE) as u32);
        record.watchdog_milliseconds =
            (record.watchdog_milliseconds * 20).min(LONGEST_WATCHDOG_MILLISECONDS as u32);
    }

    /// Gives it the stack that C programs expect, unless its table names a size. There may be many
    /// servers, so theirs is smaller.
    pub fn deepen_stack(&mut self) {
        if !self.chose_stack {
            let size = self
                .serves
                .as_ref()
                .map_or(MAX_STACK_SIZE, |_| APP_STACK_KIB * 1024);
            self.record.stack_pages = pages_for(size) as u32;
        }
    }

    /// Gives `init` the ports of PCI's configuration, which no file need list, unless one of the
    /// `programs` has taken them.
    pub fn grant_pci_to_init(programs: &mut [Self]) {
        let (first, last) = CONFIGURATION_PORTS.into_inner();
        let (kind, range) = (Kind::Port, first.into()..=last.into());
        let ports = Hardware { kind, range };
        let has_any = |program: &Self| {
            Hardware::of(&program.record).any(|owned| owned.overlap(&ports).is_some())
        };
        if let [init, others @ ..] = programs
            && init.is_init()
            && !others.iter().any(has_any)
            && let Some(free) = init.record.ports.iter_mut().find(|range| range.count == 0)
        {
            let count = ports.count() as u16;
            *free = PortRange { first, count };
        }
    }

    /// Where it says that it calls or serves `role`.
    pub fn locate_role(&self, role: Endpoint) -> &Location {
        let mut calls = self.record.calls().zip(&self.calls);
        let call = calls
            .find(|(call, _)| call.role == role)
            .map(|(_, mention)| mention);
        let served = self
            .serves
            .as_ref()
            .filter(|_| self.record.serves() == Some(role));
        call.or(served)
            .map_or(&self.location, |mention| &mention.location)
    }

    /// Where it asks for `hardware`.
    pub fn locate_hardware(&self, hardware: &Hardware) -> &Location {
        let mut granted = self.hardware.iter();
        let found = granted.find(|(granted, _)| granted.overlap(hardware).is_some());
        found.map_or(&self.location, |(_, location)| location)
    }

    /// The error for a rule that it breaks, at the line that is to blame.
    pub fn blame(&self, violation: &Violation) -> Error {
        let location = match &violation.rule {
            Rule::HardwareWithoutRole(hardware)
            | Rule::KernelHardware(hardware, _)
            | Rule::SharedHardware(hardware, _) => self.locate_hardware(hardware),
            Rule::CallDownward(role, ..) => self.locate_role(*role),
            _ => &self.location,
        };
        location.error(violation)
    }

    fn read_labels(&mut self, source: &Source, entry: &ProgramEntry) -> Result<()> {
        self.record.name = name_of("program", &self.name, &self.location)?;
        if let Some(about) = &entry.about {
            let limit = size_of_val(&self.record.about);
            let text = about.get_ref();
            self.record.about = Text::new(text)
                .filter(|_| !text.contains(char::is_control))
                .ok_or_else(|| {
                    let cause = format!("`about` must be one line of at most {limit} bytes");
                    source.locate(about).error(cause)
                })?;
        }
        Ok(())
    }

    fn check_role(&self) -> Result<()> {
        let location = self
            .serves
            .as_ref()
            .map_or(&self.location, |role| &role.location);
        if self.is_init() != (self.served_name() == Some(Role::System.name())) {
            return Err(location.error("init, and only init, must have serves = \"system\""));
        }
        Ok(())
    }

    fn read_priority(&mut self, source: &Source, entry: &ProgramEntry) -> Result<()> {
        let (lowest, highest) = (Priority::LOWEST.0, Priority::HIGHEST.nominal());
        let Some(given) = &entry.priority else {
            return Ok(());
        };
        let (priority, location) = (*given.get_ref(), source.locate(given));
        if self.is_init() && priority != highest.into() {
            return Err(location.error(format!("init must have priority {highest}")));
        }
        if !self.is_init() && !(lowest.into()..highest.into()).contains(&priority) {
            return Err(location.error(format!(
                "priority {priority} is not from {lowest} to {}; only init has {highest}",
                highest - 1
            )));
        }
        self.record.priority = Priority(priority as u8);
        Ok(())
    }

    fn read_limits(&mut self, source: &Source, entry: &ProgramEntry) -> Result<()> {
        let usual = self
            .serves
            .as_ref()
            .map_or(APP_STACK_KIB, |_| SERVER_STACK_KIB);
        let kib = source.number("stack_kib", &entry.stack_kib, 1..=MAX_STACK_SIZE / 1024)?;
        // If `init` overflowed its stack, the machine would stop.
        let least = if self.is_init() { usual } else { 0 };
        self.record.stack_pages = pages_for(kib.unwrap_or(usual).max(least) * 1024) as u32;

        // A shell may print for as long as it is asked to.
        let usual = if self.name == SHELL {
            0
        } else {
            WATCHDOG_MILLISECONDS
        };
        let limit = source.number(
            "watchdog_ms",
            &entry.watchdog_ms,
            0..=LONGEST_WATCHDOG_MILLISECONDS,
        )?;
        self.record.watchdog_milliseconds = limit.map_or(usual, |limit| limit as u32);
        Ok(())
    }

    fn read_memory_limits(&mut self, source: &Source, entry: &ProgramEntry) -> Result<()> {
        let pages = |kib: u64| pages_for(kib * 1024) as u32;
        let most = source.number("max_memory_kib", &entry.max_memory_kib, 1..=MOST_MEMORY_KIB)?;
        let reserve = 0..=most.unwrap_or(MOST_MEMORY_KIB);
        let reserve = source.number("reserve_kib", &entry.reserve_kib, reserve)?;
        if let (Some(given), true) = (&entry.max_memory_kib, self.is_init()) {
            return Err(source
                .locate(given)
                .error("init's memory cannot be limited"));
        }
        if let (Some(given), Some(_)) = (&entry.reserve_kib, &self.serves) {
            let cause = "`reserve_kib` is for apps; a server keeps what it needs in `state_kib`";
            return Err(source.locate(given).error(cause));
        }
        self.record.max_pages = most.map_or(0, pages);
        self.record.reserved_pages = pages(reserve.unwrap_or(APP_RESERVE_KIB));
        if reserve.is_some() {
            self.record.flags |= ProgramFlags::NEEDS_RESERVE.bits();
        }
        Ok(())
    }

    fn read_calls(&mut self, source: &Source, entry: &ProgramEntry) {
        let here = |role: &str| Mention {
            name: role.into(),
            location: self.location.clone(),
        };
        let mut calls = match &entry.calls {
            Some(names) => names.iter().map(|name| source.mention(name)).collect(),
            None if self.serves.is_some() => Vec::new(),
            None => APP_CALLS
                .map(Role::name)
                .into_iter()
                .chain([storage::FILES])
                .map(here)
                .collect(),
        };
        if self.name == SHELL {
            calls.extend(rules::TERMINALS.map(Role::name).map(here));
        }
        let services = calls
            .iter()
            .filter(|call| Role::from_name(&call.name).is_none());
        if self.serves.is_none() && services.count() < image::Program::MAX_SERVICES {
            calls.push(here(storage::PIPES));
        }
        for call in calls {
            if self.calls.iter().all(|earlier| earlier.name != call.name) {
                self.calls.push(call);
            }
        }
    }

    fn read_hardware(&mut self, source: &Source, entry: &ProgramEntry) -> Result<()> {
        for ports in &entry.ports {
            self.grant(hardware::ports(&ports.get_ref().0), source.locate(ports))?;
        }
        for line in &entry.irqs {
            self.grant(hardware::irq(*line.get_ref()), source.locate(line))?;
        }
        for memory in &entry.memory {
            self.grant(hardware::memory(memory.get_ref()), source.locate(memory))?;
        }
        for id in source.mentions(&entry.pci) {
            self.grant(hardware::pci(&id.name), id.location)?;
        }
        let dma_kib = source.number("dma_kib", &entry.dma_kib, 0..=MAX_DMA_SIZE / 1024)?;
        self.record.dma_pages = pages_for(dma_kib.unwrap_or(0) * 1024);
        if let (Some(size), None) = (&entry.dma_kib, &entry.pci) {
            let cause = "memory for DMA goes with a device; name that with `pci`";
            return Err(source.locate(size).error(cause));
        }
        Ok(())
    }

    fn grant(
        &mut self,
        hardware: std::result::Result<Hardware, String>,
        location: Location,
    ) -> Result<()> {
        let hardware = hardware.map_err(|cause| location.error(cause))?;
        let name = &self.name;
        let granted = || self.hardware.iter().map(|(granted, _)| granted);
        if let Some(repeated) = granted().find_map(|other| other.overlap(&hardware)) {
            return Err(location.error(format!("{name} lists {repeated} twice")));
        }

        let index = granted()
            .filter(|other| other.kind == hardware.kind)
            .count();
        let full = |key| location.error(format!("{name} has more than {index} entries in `{key}`"));
        match hardware.kind {
            Kind::Irq => self.record.irqs |= 1 << hardware.first(),
            Kind::Pci => {
                let place = self.record.pci.get_mut(index);
                *place.ok_or_else(|| full("pci"))? = PciId(hardware.first());
            }
            Kind::Port => {
                *self
                    .record
                    .ports
                    .get_mut(index)
                    .ok_or_else(|| full("ports"))? = PortRange {
                    first: hardware.first() as u16,
                    count: hardware.count() as u16,
                }
            }
            Kind::Memory => {
                *self
                    .record
                    .memory
                    .get_mut(index)
                    .ok_or_else(|| full("memory"))? = DeviceMemory {
                    address: hardware.first(),
                    pages: hardware.count() / PAGE_SIZE as u32,
                }
            }
        }
        self.hardware.push((hardware, location));
        Ok(())
    }
}

/// `text` as the name of a program or a role, which is its `kind`.
pub fn name_of(kind: &str, text: &str, location: &Location) -> Result<Name> {
    Name::new(text).filter(|_| rules::is_name(text)).ok_or_else(|| {
        location.error(format!(
            "`{text}` cannot name a {kind}: use up to {} letters, digits, - and _, starting with a letter",
            Name::CAPACITY
        ))
    })
}
