//! Laying out the bootable file.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, slice};

use pome_abi::Access;
use pome_abi::image::{self, Header, Image, MAGIC, Segment, VERSION};
use pome_abi::layout::{FILES, LOWEST_CODE, PAGE_SIZE, USER_START, pages_for};
use zerocopy::IntoBytes;

use crate::data;
use crate::error::{Location, Result};
use crate::executable::Executable;
use crate::program::Program;
use crate::protocols::Protocols;
use crate::system::System;

/// The name of the kernel's ELF file.
pub const KERNEL: &str = "pome-kernel";

const PAGE: usize = PAGE_SIZE as usize;
/// Far above any real need. It keeps a damaged file from exhausting the host's memory.
pub(crate) const MAX_SIZE: u64 = 1 << 30;
const MULTIBOOT_MAGIC: [u8; 4] = 0x1bad_b002_u32.to_le_bytes();
/// A loader looks no further for the Multiboot header.
const MULTIBOOT_SEARCH: usize = 8192;

/// The bootable file for `system`. `folder` holds the ELF files: [`KERNEL`], and one named after
/// each program.
pub fn assemble(system: &System, folder: &Path) -> Result<Vec<u8>> {
    system.check_data_size()?;
    let kernel = folder.join(KERNEL);
    let (kernel, header) = with_executable(&kernel, flatten_kernel).map_err(|cause| {
        Location::file(&kernel).error(format!("cannot use the kernel: {cause}"))
    })?;

    // The programs can be large, so they stay in the memory that they are in.
    let mut file = lay_out(system, &system.programs, folder)?;
    file.splice(..0, kernel);
    state_size(&mut file, header);
    Ok(file)
}

impl System {
    /// Refuses data files that cannot fit in an image, so that nothing is compiled in vain.
    pub fn check_data_size(&self) -> Result<()> {
        data::check_size((self.programs.iter()).filter_map(|program| program.data.as_deref()))
    }
}

/// Fills in the Multiboot header at `header`, so that a loader refuses a file that is cut short.
fn state_size(file: &mut [u8], header: usize) {
    let size = file.len() as u32;
    let (words, _) = file[header..].as_chunks_mut();
    if let [_magic, _flags, _sum, _header, load_addr, load_end_addr, ..] = words {
        *load_end_addr = (u32::from_le_bytes(*load_addr).wrapping_add(size)).to_le_bytes();
    }
}

/// An image with no kernel and only the program called `name`, to push into a running machine.
pub fn assemble_one(system: &System, name: &str, folder: &Path) -> Result<Vec<u8>> {
    lay_out(system, slice::from_ref(system.program(name)?), folder)
}

fn lay_out(system: &System, programs: &[Program], folder: &Path) -> Result<Vec<u8>> {
    // The tables come first in the image, but their size is known only when all is read.
    let (mut segments, mut records) = (Vec::new(), Vec::new());
    let mut protocols = Protocols::new(&system.roles);
    for program in programs {
        let path = folder.join(&program.name);
        let read = with_executable(&path, |elf| {
            Ok((
                append_program(&mut segments, program, elf)?,
                elf.protocols.to_vec(),
            ))
        });
        let (mut record, declarations) = read.map_err(|cause| {
            let cause = format!("cannot use {}: {cause}", path.display());
            program.location.error(cause)
        })?;
        protocols.add(program, &mut record, &declarations)?;
        if let Some(data) = &program.data {
            append_data(&mut segments, &mut record, data)?;
        }
        records.push(record);
    }

    let (roles, names) = (system.roles.as_bytes(), protocols.names());
    let tables_size = size_of::<Header>() + records.as_bytes().len() + roles.len() + names.len();
    let start = tables_size.next_multiple_of(PAGE);
    for segment in records.iter_mut().flat_map(|record| &mut record.segments) {
        segment.offset += start as u32;
    }
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        size: (start + segments.len()) as u32,
        program_count: records.len() as u64,
        role_count: system.roles.len() as u32,
        names_size: names.len() as u32,
    };
    let padding = vec![0; start - tables_size];
    let tables = [
        header.as_bytes(),
        records.as_bytes(),
        roles,
        names.as_bytes(),
        &padding,
    ];
    segments.splice(..0, tables.concat());
    check_as_the_kernel_will(&segments);
    Ok(segments)
}

/// Replaces the file at `path` in one step, so that a failure leaves the previous one intact.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || {
        let path = std::path::absolute(path)?;
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        if fs::metadata(&path).is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        fs::create_dir_all(folder)?;
        // Unlike a default temporary file, this one gets the user's usual permissions.
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.persist(&path)?;
        Ok(())
    };
    replace().map_err(|error| Location::file(path).error(format!("cannot write it: {error}")))
}

fn with_executable<T>(
    path: &Path,
    convert: impl FnOnce(&Executable) -> std::result::Result<T, String>,
) -> std::result::Result<T, String> {
    let file = fs::read(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "it is missing".to_owned(),
        _ => error.to_string(),
    })?;
    convert(&Executable::parse(&file)?)
}

/// The kernel as it lies in physical memory, which is how a Multiboot loader copies it, and where
/// in that its Multiboot header is.
fn flatten_kernel(kernel: &Executable) -> std::result::Result<(Vec<u8>, usize), String> {
    let starts = kernel.loads.iter().map(|load| load.physical_address);
    let base = starts.min().unwrap_or_default();
    let mut memory = Vec::new();
    for load in &kernel.loads {
        let offset = load.physical_address - base;
        if offset + load.size > MAX_SIZE {
            return Err("its physical addresses span more than 1 GiB".into());
        }
        let end = ((offset + load.size) as usize).next_multiple_of(PAGE);
        memory.resize(memory.len().max(end), 0);
        memory[offset as usize..][..load.bytes.len()].copy_from_slice(load.bytes);
    }
    let mut words = memory.chunks(4).take(MULTIBOOT_SEARCH / 4);
    let header = words.position(|word| word == MULTIBOOT_MAGIC);
    let header = header.ok_or("it has no Multiboot header in its first 8 KiB")?;
    Ok((memory, header * 4))
}

/// Stores the program's pages, and returns its finished entry in the table.
fn append_program(
    image: &mut Vec<u8>,
    program: &Program,
    elf: &Executable,
) -> std::result::Result<image::Program, String> {
    let mut record = program.record;
    if elf.loads.len() > record.segments.len() {
        let limit = record.segments.len();
        return Err(format!("it has more than {limit} segments"));
    }
    let mut free_from = USER_START;
    for (load, segment) in elf.loads.iter().zip(&mut record.segments) {
        let access = load.access()?;
        let lead = load.address % PAGE_SIZE;
        let address = load.address - lead;
        if address < USER_START || load.address + load.size > FILES {
            return Err(format!(
                "its segment at {:#x} is outside {USER_START:#x} to {FILES:#x}",
                load.address
            ));
        }
        if access == Access::Execute && address < LOWEST_CODE {
            return Err(format!(
                "its code at {address:#x} is below {LOWEST_CODE:#x}"
            ));
        }
        if address < free_from {
            return Err(format!(
                "two of its segments share the page at {address:#x}"
            ));
        }
        let pages = pages_for(lead + load.size);
        // The kernel maps init where it lies in the image, so even its zeros are stored.
        let stored_pages = match load.bytes.len() as u64 {
            _ if access != Access::Write || program.is_init() => pages,
            0 => 0,
            length => pages_for(lead + length),
        };
        let offset = image.len();
        let end = offset as u64 + stored_pages * PAGE_SIZE;
        if end > MAX_SIZE || load.size > MAX_SIZE {
            return Err("it needs more than 1 GiB".into());
        }
        if !load.bytes.is_empty() {
            image.resize(offset + lead as usize, 0);
            image.extend(load.bytes);
        }
        image.resize(end as usize, 0);
        free_from = address + pages * PAGE_SIZE;
        *segment = Segment {
            address,
            pages: pages as u32,
            stored_pages: stored_pages as u32,
            offset: offset as u32,
            access: access as u32,
        };
    }
    let is_code = |segment: &&Segment| segment.access() == Access::Execute;
    if !(record.segments().filter(is_code)).any(|code| code.contains(elf.entry)) {
        return Err(format!(
            "its entry point, {:#x}, is not in its code",
            elf.entry
        ));
    }
    record.entry = elf.entry;
    Ok(record)
}

/// Stores the files under `folder` as one more of the program's segments.
fn append_data(image: &mut Vec<u8>, record: &mut image::Program, folder: &Path) -> Result<()> {
    let offset = image.len();
    data::append(image, folder)?;
    image.resize(image.len().next_multiple_of(PAGE), 0);
    let pages = ((image.len() - offset) / PAGE) as u32;
    let unused = record.segments.iter_mut().find(|it| it.pages == 0);
    let full = || Location::file(folder).error("its program has no segment left for it");
    *unused.ok_or_else(full)? = Segment {
        address: FILES,
        pages,
        stored_pages: pages,
        offset: offset as u32,
        access: Access::Read as u32,
    };
    Ok(())
}

fn check_as_the_kernel_will(image: &[u8]) {
    let mut copy = Vec::<u64>::new();
    let aligned = if image.as_ptr().cast::<u64>().is_aligned() {
        image
    } else {
        copy.resize(image.len() / size_of::<u64>(), 0);
        copy.as_mut_bytes().copy_from_slice(image);
        copy.as_bytes()
    };
    if let Err(error) = Image::parse(aligned) {
        panic!("mkimage laid out a bad image: {error}");
    }
}
