//! Ports, IRQs and device memory, and which of them no program may have.

use core::fmt;
use core::ops::RangeInclusive;

use crate::image::Program;
use crate::layout::PAGE_SIZE;
use crate::pci::PciId;
use crate::trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Port,
    Irq,
    Memory,
    /// The number is a [`PciId`].
    Pci,
}

/// A run of ports, IRQ lines or physical addresses, or a kind of PCI device.
#[derive(Clone, Debug)]
pub struct Hardware {
    pub kind: Kind,
    pub range: RangeInclusive<u32>,
}

const TRACE: RangeInclusive<u32> = trace::MEMORY.start as u32..=trace::MEMORY.end as u32 - 1;
const KERNEL_OWNED: [(Kind, RangeInclusive<u32>, &str); 7] = [
    (Kind::Port, 0x20..=0x21, "the interrupt controller"),
    (Kind::Port, 0xa0..=0xa1, "the interrupt controller"),
    (Kind::Port, 0x4d0..=0x4d1, "the interrupt controller"),
    (Kind::Irq, 2..=2, "the interrupt controller's cascade"),
    (Kind::Memory, TRACE, "the trace"),
    // A PC has RAM up to 3.5 GiB, and devices above.
    (Kind::Memory, 0x10_0000..=0xdfff_ffff, "RAM"),
    (Kind::Memory, 0xfee0_0000..=0xfee0_0fff, "the local APIC"),
];

impl Hardware {
    /// All that `program` is granted.
    pub fn of(program: &Program) -> impl Iterator<Item = Self> {
        let run = |kind, first: u32, last: u32| Self {
            kind,
            range: first..=last,
        };
        let ports = (program.ports())
            .map(move |ports| run(Kind::Port, (*ports.start()).into(), (*ports.end()).into()));
        let irqs =
            (program.irqs()).map(move |irq| run(Kind::Irq, irq.line().into(), irq.line().into()));
        let memory = program.memory().map(move |memory| {
            let last = u64::from(memory.address) + u64::from(memory.pages) * PAGE_SIZE - 1;
            let last = last.try_into().unwrap_or(u32::MAX);
            run(Kind::Memory, memory.address, last)
        });
        let devices = program.pci().map(move |id| run(Kind::Pci, id.0, id.0));
        ports.chain(irqs).chain(memory).chain(devices)
    }

    /// A part of this that the kernel keeps for itself, and what that is.
    pub fn kernel_owned(&self) -> Option<(Self, &'static str)> {
        KERNEL_OWNED
            .into_iter()
            .find_map(|(kind, range, what)| Some((self.overlap(&Self { kind, range })?, what)))
    }

    pub fn overlap(&self, other: &Self) -> Option<Self> {
        let range = self.first().max(other.first())..=*self.range.end().min(other.range.end());
        (self.kind == other.kind && !range.is_empty()).then_some(Self {
            kind: self.kind,
            range,
        })
    }

    pub fn first(&self) -> u32 {
        *self.range.start()
    }

    pub fn count(&self) -> u32 {
        self.range.end() - self.range.start() + 1
    }
}

impl fmt::Display for Hardware {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (first, last) = (self.range.start(), self.range.end());
        match self.kind {
            Kind::Irq => write!(formatter, "IRQ {first}"),
            Kind::Port if first == last => write!(formatter, "port {first:#x}"),
            Kind::Port => write!(formatter, "ports {first:#x} to {last:#x}"),
            Kind::Pci => write!(formatter, "the PCI device {}", PciId(*first)),
            Kind::Memory => write!(formatter, "memory {first:#x} to {last:#x}"),
        }
    }
}
