//! Lends PCI devices to their drivers, and passes their interrupts on.
//!
//! Several PCI devices may share one interrupt line, and a device holds the line high until its
//! driver has dealt with it. If the drivers had the line, one that is slow or dead would block the
//! interrupts of the others.
//!
//! So `init` takes the line. At each interrupt it finds the devices that are raising it, disables
//! the interrupt in each, and notifies their drivers. The line falls at once. When a driver is done
//! it asks `init` to *rearm* its devices, which enables their interrupts again. If one is still
//! interrupting, the driver is notified again instead.

mod bus;

use alloc::string::ToString;
use alloc::vec::Vec;
use alloc::{format, vec};

use pome_abi::image::{Name, Program};
use pome_abi::layout::{PAGE_SIZE, pages_for};
use pome_abi::pci::CONFIGURATION_PORTS;
use pome_abi::{Access, Endpoint, Grant, Irq, Notifications, TaskId};
use pome_protocols::Error;
use pome_protocols::system::{PciFunction, Region};
use virtio_drivers::transport::pci::bus::Command;
use zerocopy::FromZeros;

use crate::Explained;
use crate::kernel::{self, Task};
use bus::{BARS, Function};

/// A device that is still interrupting this many times in a row has a driver that never clears it.
const MAX_REPEATS: u32 = 1000;
/// The end of the standard header of configuration space. A driver may write only beyond it, or it
/// could move its BARs over other hardware.
const END_OF_HEADER: u8 = 0x40;

/// A function, while a task drives it.
struct Loan {
    function: Function,
    task: Task,
    driver: Name,
    bars: [Region; BARS],
    /// Whether its interrupt is enabled.
    is_armed: bool,
    /// How many rearms in a row have found it still interrupting.
    repeats: u32,
}

pub struct Pci {
    /// `None` if `system.toml` gives the configuration ports to another program.
    functions: Option<Vec<Function>>,
    loans: Vec<Loan>,
    /// The lines that `init` has taken.
    lines: Vec<Irq>,
    /// Each role's memory for DMA, by its endpoint. It is never used for anything else.
    dma: Vec<Region>,
}

impl Pci {
    pub fn new(init: &Program, roles: usize) -> Self {
        let mut functions = None;
        if init.ports().any(|ports| ports == CONFIGURATION_PORTS) {
            let mut found = Vec::new();
            bus::scan(0, &mut found);
            functions = Some(found);
        }
        Self {
            functions,
            loans: Vec::new(),
            lines: Vec::new(),
            dma: vec![Region::default(); roles],
        }
    }

    fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().flatten()
    }

    /// The functions that `program` asks for. It is an error if it asks for some, and there are none.
    pub fn wanted_by(&self, program: &Program) -> Explained<Vec<Function>> {
        let is_wanted = |function: &&Function| program.pci().any(|id| id == function.id);
        let wanted = Vec::from_iter(self.functions().filter(is_wanted).copied());
        if wanted.is_empty() && program.pci().next().is_some() {
            let ids = Vec::from_iter(program.pci().map(|id| id.to_string())).join(" or ");
            return Err(match self.functions {
                Some(_) => format!("this machine has no PCI device {ids}"),
                None => "another program has the ports of PCI's configuration".into(),
            });
        }
        Ok(wanted)
    }

    /// Gives a new task its devices. They cannot interrupt yet, nor do DMA (*master the bus*).
    pub fn lend(&mut self, task: Task, program: &Program) -> Explained {
        for function in self.wanted_by(program)? {
            let bars = function.bars();
            let bars = bars.ok_or_else(|| format!("{} lies above 4 GiB", function.id))?;
            for bar in bars.iter().filter(|bar| bar.size != 0) {
                grant(task, bar).map_err(|error| error.to_string())?;
            }
            if let Some(irq) = function.irq {
                self.take_line(irq)?;
            }
            function.set(Command::BUS_MASTER, false);
            function.set(Command::IO_SPACE | Command::MEMORY_SPACE, true);
            self.loans.push(Loan {
                function,
                task,
                driver: program.name,
                bars,
                is_armed: false,
                repeats: 0,
            });
        }
        Ok(())
    }

    /// Has the line's interrupts come to `init`. Every device on it starts disabled, since one
    /// without a driver could hold the line high for ever.
    fn take_line(&mut self, irq: Irq) -> Explained {
        if !self.lines.contains(&irq) {
            let taken = Task(TaskId::SUPERVISOR).grant(Grant::Irq, irq.line().into(), 0);
            taken.map_err(|_| {
                format!(
                    "its device has IRQ {}, and so has another program",
                    irq.line()
                )
            })?;
            self.lines.push(irq);
            for function in self
                .functions()
                .filter(|function| function.irq == Some(irq))
            {
                function.set(Command::INTERRUPT_DISABLE, true);
            }
        }
        Ok(())
    }

    /// Stops the devices of a task that is ending from reaching memory or interrupting.
    pub fn take_back(&mut self, task: Task) {
        for loan in self.loans.extract_if(.., |loan| loan.task == task) {
            loan.function.set(Command::BUS_MASTER, false);
            loan.function.set(Command::INTERRUPT_DISABLE, true);
        }
    }

    /// Notifies the driver of each device that is interrupting. It goes on until the line is low,
    /// since the interrupt controller notices only a change from low to high.
    pub fn interrupted(&mut self) {
        let is_raising = |loan: &&mut Loan| loan.is_armed && loan.function.is_interrupting();
        while let Some(loan) = self.loans.iter_mut().find(is_raising) {
            loan.is_armed = false;
            loan.function.set(Command::INTERRUPT_DISABLE, true);
            loan.task.notify(Notifications::PCI);
        }
    }

    /// Lets a task's devices interrupt again.
    pub fn rearm(&mut self, task: Task) {
        let is_waiting = |loan: &&mut Loan| loan.task == task && !loan.is_armed;
        for loan in self.loans.iter_mut().filter(is_waiting) {
            if !loan.function.is_interrupting() {
                loan.is_armed = true;
                loan.repeats = 0;
                loan.function.set(Command::INTERRUPT_DISABLE, false);
            } else if loan.repeats < MAX_REPEATS {
                loan.repeats += 1;
                task.notify(Notifications::PCI);
                if loan.repeats == MAX_REPEATS {
                    let (driver, id) = (loan.driver, loan.function.id);
                    log::warn!("{driver} does not clear the interrupt of {id}, so that stays off");
                }
            }
        }
    }

    /// The task's device number `index`.
    fn loan(&self, task: Task, index: u8) -> Result<&Loan, Error> {
        let mut loans = self.loans.iter().filter(|loan| loan.task == task);
        loans.nth(index.into()).ok_or(Error::OutOfRange)
    }

    pub fn bar(&self, task: Task, device: u8, bar: u8) -> Result<Region, Error> {
        let bars = &self.loan(task, device)?.bars;
        bars.get(usize::from(bar)).copied().ok_or(Error::OutOfRange)
    }

    pub fn read_config(&self, task: Task, device: u8, offset: u8) -> Result<u32, Error> {
        Ok(self.loan(task, device)?.function.read(offset))
    }

    pub fn write_config(
        &self,
        task: Task,
        device: u8,
        offset: u8,
        value: u32,
    ) -> Result<(), Error> {
        let function = self.loan(task, device)?.function;
        if offset < END_OF_HEADER {
            return Err(Error::NotPermitted);
        }
        function.write(offset, value);
        Ok(())
    }

    /// Makes sure that a role has as much memory for DMA as `program` asks for. It must be
    /// physically contiguous, which grows scarce as the machine runs. So this is done at boot for
    /// every driver that could run.
    pub fn reserve_dma(&mut self, role: Endpoint, program: &Program) -> Result<Region, Error> {
        let region = &mut self.dma[role.index()];
        let size = program.dma_pages * PAGE_SIZE;
        if u64::from(region.size) < size {
            region.start = kernel::reserve(program.dma_pages)?;
            region.size = size as u32;
        }
        Ok(Region {
            size: size as u32,
            ..*region
        })
    }

    /// Maps the role's memory for DMA into the task, and lets the task's devices reach memory.
    pub fn start_dma(&mut self, task: Task, program: &Program) -> Result<Region, Error> {
        let role = program.serves().filter(|_| program.dma_pages > 0);
        let region = self.reserve_dma(role.ok_or(Error::NotPermitted)?, program)?;
        match grant(task, &region) {
            Ok(()) | Err(pome_abi::Error::Occupied) => {}
            Err(error) => return Err(error.into()),
        }
        for loan in self.loans.iter().filter(|loan| loan.task == task) {
            loan.function.set(Command::BUS_MASTER, true);
        }
        Ok(region)
    }

    pub fn describe(&self, index: usize) -> Option<PciFunction> {
        let Function { at, id, class, irq } = *self.functions().nth(index)?;
        let loan = self.loans.iter().find(|loan| loan.function.at == at);
        Some(PciFunction {
            id,
            driver: loan.map_or(Name::new_zeroed(), |loan| loan.driver),
            address: [at.bus, at.device, at.function],
            class,
            irq: irq.map_or(0, Irq::line),
            unused: [0; _],
        })
    }
}

/// Lets a task use a range of ports or of physical memory.
fn grant(task: Task, region: &Region) -> kernel::Result {
    let (start, size) = (u64::from(region.start), u64::from(region.size));
    if region.is_ports != 0 {
        return task.grant_ports(start as u16..=(start + size - 1) as u16);
    }
    task.map_device(start - start % PAGE_SIZE, pages_for(size), Access::Write)
}
