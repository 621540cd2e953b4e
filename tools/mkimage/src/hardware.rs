//! Reads the ports, IRQs, device memory and PCI devices that a program asks for.

use pome_abi::Irq;
use pome_abi::hardware::{Hardware, Kind};
use pome_abi::layout::PAGE_SIZE;
use pome_abi::pci::PciId;

use crate::schema::{Memory, PortSpan};

pub fn ports(&PortSpan { first, last }: &PortSpan) -> Result<Hardware, String> {
    let port = |number: i64| {
        u16::try_from(number)
            .map(u32::from)
            .map_err(|_| format!("there is no port {number}; ports go from 0 to 0xffff"))
    };
    let range = port(first)?..=port(last)?;
    if range.is_empty() {
        return Err(format!(
            "the first port, {first:#x}, is above the last, {last:#x}"
        ));
    }
    let kind = Kind::Port;
    Ok(Hardware { kind, range })
}

pub fn irq(line: i64) -> Result<Hardware, String> {
    let irq = u64::try_from(line).ok().and_then(Irq::new);
    let irq = irq.ok_or_else(|| format!("there is no IRQ {line}; IRQs go from 0 to 15"))?;
    Ok(Hardware {
        kind: Kind::Irq,
        range: irq.line().into()..=irq.line().into(),
    })
}

pub fn memory(&Memory { address, size }: &Memory) -> Result<Hardware, String> {
    if size <= 0 || (address | size) % PAGE_SIZE as i64 != 0 {
        return Err(format!(
            "memory comes in whole pages: the address and a size above 0 must be multiples of {PAGE_SIZE:#x}"
        ));
    }
    let last = address.saturating_add(size - 1);
    match (u32::try_from(address), u32::try_from(last)) {
        (Ok(first), Ok(last)) => Ok(Hardware {
            kind: Kind::Memory,
            range: first..=last,
        }),
        _ => Err("device memory must lie in the first 4 GiB".to_owned()),
    }
}

pub fn pci(text: &str) -> Result<Hardware, String> {
    let PciId(id) = text.parse().map_err(|()| {
        format!("`{text}` is no PCI id; write it as `lspci` does, such as \"1234:11e8\"")
    })?;
    Ok(Hardware {
        kind: Kind::Pci,
        range: id..=id,
    })
}
