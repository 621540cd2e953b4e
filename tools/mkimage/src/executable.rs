//! Reading ELF files, so that nothing inside the machine has to.

use elf::abi::{EM_X86_64, ET_EXEC, PF_W, PF_X, PT_DYNAMIC, PT_INTERP, PT_LOAD, PT_TLS};
use elf::endian::AnyEndian;
use elf::file::Class;
use elf::{ElfBytes, ParseError};
use pome_abi::{Access, protocol};

/// What a static x86_64 executable asks to have in memory.
pub struct Executable<'file> {
    pub entry: u64,
    /// At least one, by rising virtual address.
    pub loads: Vec<Load<'file>>,
    /// The section with the protocols that it declares.
    pub protocols: &'file [u8],
}

/// One `PT_LOAD` segment. Neither of its addresses overflows when `size` is added.
pub struct Load<'file> {
    pub address: u64,
    pub physical_address: u64,
    /// In memory, where zeros follow `bytes`.
    pub size: u64,
    pub bytes: &'file [u8],
    flags: u32,
}

impl Load<'_> {
    pub fn access(&self) -> Result<Access, &'static str> {
        match (self.flags & PF_W != 0, self.flags & PF_X != 0) {
            (false, false) => Ok(Access::Read),
            (true, false) => Ok(Access::Write),
            (false, true) => Ok(Access::Execute),
            (true, true) => Err("it has a segment that is both writable and executable"),
        }
    }
}

impl<'file> Executable<'file> {
    pub fn parse(file: &'file [u8]) -> Result<Self, String> {
        if !file.starts_with(&elf::abi::ELFMAGIC) {
            return Err("it is not an ELF file".into());
        }
        let elf = ElfBytes::<AnyEndian>::minimal_parse(file).map_err(explain)?;
        if elf.ehdr.class != Class::ELF64 || elf.ehdr.e_machine != EM_X86_64 {
            return Err("it is built for another processor than x86_64".into());
        }
        let headers = || elf.segments().into_iter().flatten();
        let needs_loader = |kind| [PT_INTERP, PT_DYNAMIC, PT_TLS].contains(&kind);
        if elf.ehdr.e_type != ET_EXEC || headers().any(|header| needs_loader(header.p_type)) {
            return Err("it is not a static, non-PIE executable for x86_64-unknown-none".into());
        }

        let mut loads = Vec::new();
        for header in headers().filter(|header| header.p_type == PT_LOAD && header.p_memsz != 0) {
            let start = header.p_vaddr.max(header.p_paddr);
            if header.p_filesz > header.p_memsz || start.checked_add(header.p_memsz).is_none() {
                return Err("it is damaged: a segment has an impossible size".into());
            }
            loads.push(Load {
                address: header.p_vaddr,
                physical_address: header.p_paddr,
                size: header.p_memsz,
                bytes: elf.segment_data(&header).map_err(explain)?,
                flags: header.p_flags,
            });
        }
        if loads.is_empty() {
            return Err("it has nothing to load; does it have an entry point?".into());
        }
        loads.sort_by_key(|load| load.address);
        let section = elf
            .section_header_by_name(protocol::SECTION)
            .map_err(explain)?;
        let section = section.map(|header| elf.section_data(&header)).transpose();
        Ok(Self {
            protocols: section.map_err(explain)?.map_or(&[], |(bytes, _)| bytes),
            entry: elf.ehdr.e_entry,
            loads,
        })
    }
}

fn explain(error: ParseError) -> String {
    match error {
        ParseError::SliceReadError(_) => "it is truncated".into(),
        other => format!("it is damaged: {other}"),
    }
}
