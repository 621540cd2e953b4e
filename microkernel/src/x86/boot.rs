//! From the boot loader to the first instruction of `init`.
//!
//! The file that QEMU loads is the kernel, with the *image* right behind it: a table of programs,
//! and their pages. The kernel starts only the first of them, `init`, which starts all the rest.

use core::ffi::CStr;
use core::slice;

use pome_abi::image::{Header, Image};
use pome_abi::layout::{self, PAGE_SIZE};
use pome_abi::{Access, Capability, Error, Priority, Slot, StartReason};
use zerocopy::FromBytes;

use super::{KERNEL_BASE, Machine, Source, UserPages, cpu, entry, physical, pic};
use super::{memory::Page, timer::Timer};
use crate::Result;

core::arch::global_asm!(
    include_str!("boot.s"),
    KERNEL_BASE = const KERNEL_BASE as i64,
    start = sym start,
    options(att_syntax),
);

unsafe extern "C" {
    /// mkimage puts the image right after the kernel.
    #[link_name = "KERNEL_END"]
    static IMAGE_HEADER: Header;
}

/// What the system needs on top of its image to reach the prompt and run a game.
const MINIMUM_FREE_MEBIBYTES: u64 = 8;

#[repr(C)]
struct MultibootInformation {
    flags: u32,
    unused: [u32; 3],
    cmdline: u32,
    unused_too: [u32; 6],
    mmap_length: u32,
    mmap_addr: u32,
}

#[derive(FromBytes)]
#[repr(C, packed)]
struct MemoryMapEntry {
    /// Of the rest of the entry.
    size: u32,
    base_addr: u64,
    length: u64,
    kind: u32,
}

const HAS_CMDLINE: u32 = 1 << 2;
const AVAILABLE_RAM: u32 = 1;

// gdb stops here by this name, whatever debug information there is.
#[unsafe(export_name = "kernel_start")]
extern "C" fn start(information: u64) -> ! {
    // SAFETY: this is the first entry to the kernel.
    let machine = unsafe { super::machine() };
    pome_kernel::PRINTER.call_once(|| super::panic::print);

    // SAFETY: the loader left these where it says, and nothing is allocated until they are copied.
    let (mut memory_map, command_line) = unsafe {
        let information = &*physical::<MultibootInformation>(information);
        let map = physical::<u8>(information.mmap_addr.into());
        let map = slice::from_raw_parts(map, information.mmap_length as usize);
        match information.flags & HAS_CMDLINE {
            0 => (map, c""),
            _ => (map, CStr::from_ptr(physical(information.cmdline.into()))),
        }
    };
    let command_line = command_line.to_bytes();
    let mut command_line_page = [0; PAGE_SIZE as usize];
    let kept = command_line.len().min(command_line_page.len());
    command_line_page[..kept].copy_from_slice(&command_line[..kept]);

    let image_start = super::physical_address_of(&raw const IMAGE_HEADER);
    // SAFETY: the loader put the header there, and nothing writes it.
    let image_size = unsafe { IMAGE_HEADER.size };
    let image_end = image_start + u64::from(image_size);

    while let Ok((entry, _)) = MemoryMapEntry::read_from_prefix(memory_map) {
        if entry.kind == AVAILABLE_RAM {
            let ram = entry.base_addr.max(image_end)..entry.base_addr + entry.length;
            machine.memory.frames.add(ram);
        }
        let next = size_of::<u32>() + entry.size as usize;
        memory_map = memory_map.get(next..).unwrap_or(&[]);
    }
    assert!(
        (machine.memory.frames.free * PAGE_SIZE) >> 20 >= MINIMUM_FREE_MEBIBYTES,
        "too little memory: this image needs {} MiB",
        (image_end >> 20) + MINIMUM_FREE_MEBIBYTES + 2,
    );

    // SAFETY: there is RAM beyond the image, so all of it was loaded. Its pages are never handed
    // out, and this view ends before `init` writes its variables there.
    let image = unsafe { slice::from_raw_parts(physical(image_start), image_size as usize) };
    let image = Image::parse(image).unwrap_or_else(|error| panic!("cannot boot: {error}"));
    let entered = machine.memory.enter_kernel_space();
    entered.expect("there is memory for the kernel's page tables");
    cpu::set_up();
    pic::set_up();
    machine.timer = Timer::calibrate();
    start_init(machine, image, image_start, &command_line_page)
        .unwrap_or_else(|error| panic!("cannot start init: {error}"));
    entry::leave_boot(machine)
}

/// Maps `init` where it lies in the image, and gives it the Supervise capability. With that, it
/// can create tasks and grant them anything.
fn start_init(machine: &mut Machine, image: Image, image_start: u64, line: &Page) -> Result {
    let program = image.programs.first().ok_or(Error::NoSuchTask)?;
    let init = machine.create(Priority::HIGHEST)?;
    let (kernel, memory) = (&mut machine.kernel, &mut machine.memory);
    // With no offset in the image, the pages are fresh.
    let mut map = |address: u64, count: u64, access: Access, offset: Option<u32>| {
        (0..count).try_for_each(|index| {
            let skipped = index * PAGE_SIZE;
            let in_image = |offset| Source::Physical((image_start + skipped) as u32 + offset);
            let source = offset.map_or(Source::Fresh, in_image);
            memory.map(init, UserPages::new(address + skipped, 1)?, access, source)
        })
    };

    for segment in program.segments() {
        let (pages, access) = (segment.pages.into(), segment.access());
        map(segment.address, pages, access, Some(segment.offset))?;
    }
    let image_pages = layout::pages_for(image.bytes.len() as u64);
    map(layout::IMAGE, image_pages, Access::Read, Some(0))?;
    let stack_pages = u64::from(program.stack_pages);
    let stack = layout::STACK_TOP - stack_pages * PAGE_SIZE;
    map(stack, stack_pages, Access::Write, None)?;
    let page = UserPages::new(layout::COMMAND_LINE, 1)?;
    memory.map(init, page, Access::Read, Source::Filled(line))?;

    kernel.grant(init, Slot::SUPERVISE, Capability::Supervise)?;
    let reason = StartReason::Boot as u64;
    let registers = cpu::user_registers(program.entry, layout::STACK_TOP, reason)?;
    kernel.start(init, registers);
    Ok(())
}
