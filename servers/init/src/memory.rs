//! `init`'s own address space: the image, the command line, and a way into other tasks' pages.

use pome_abi::image::{Header, Image};
use pome_abi::layout::{self, PAGE_SIZE};
use pome_abi::{Access, ShareMode};
use pome_rt::{memory, sys};

use crate::kernel::{Result, Task};

/// Where `init` maps one page for a moment: to fill it for a new task, or to read it from a task.
const SCRATCH: u64 = UPLOADS - PAGE_SIZE;
/// Pushed images lie from here on.
pub const UPLOADS: u64 = 0x10_0000_0000;
/// Each role has 1 GiB of addresses from here on, for the pages that outlive its servers.
pub const ROLES: u64 = 0x20_0000_0000;
/// Each role has 4 GiB of addresses from here on, for the code that its server runs.
pub const WORKING_COPIES: u64 = 0x100_0000_0000;

pub fn image() -> Image<'static> {
    // SAFETY: the kernel maps all of the image there, read-only.
    let bytes = unsafe {
        let size = memory::shared::<Header>(layout::IMAGE).size;
        core::slice::from_raw_parts(layout::IMAGE as *const u8, size as usize)
    };
    Image::parse(bytes).expect("the kernel has checked it")
}

/// The kernel's command line, before and after ` -- `. It starts with a path, which may have spaces.
pub fn command_line() -> Option<(&'static [u8], &'static [u8])> {
    // SAFETY: the kernel maps it there, read-only.
    let page: &[u8; PAGE_SIZE as usize] = unsafe { memory::shared(layout::COMMAND_LINE) };
    let line = page.split(|&byte| byte == 0).next()?;
    const SEPARATOR: &[u8] = b" -- ";
    let at = line
        .windows(SEPARATOR.len())
        .position(|window| window == SEPARATOR)?;
    Some((&line[..at], &line[at + SEPARATOR.len()..]))
}

/// Gives `task` its own writable copy of one page.
pub fn give_copy(task: Task, contents: &[u8; PAGE_SIZE as usize], to: u64) -> Result {
    sys::map(SCRATCH, 1)?;
    // SAFETY: the page was mapped just now, and this view ends before it is given or unmapped.
    unsafe {
        *memory::view(SCRATCH) = *contents;
        let given = task.share(ShareMode::Give, SCRATCH, to, 1, Access::Write);
        if given.is_err() {
            _ = sys::unmap(SCRATCH, 1);
        }
        given
    }
}

/// The word at `address` in another task, if it is aligned and in the task's stack.
pub fn peek(task: Task, address: u64) -> Option<u64> {
    let stack = layout::STACK_TOP - layout::MAX_STACK_SIZE..layout::STACK_TOP;
    if !stack.contains(&address) || !address.is_multiple_of(size_of::<u64>() as u64) {
        return None;
    }
    let (page, offset) = (address - address % PAGE_SIZE, address % PAGE_SIZE);
    // SAFETY: the word is in the borrowed page, and no other task runs before that is unmapped.
    unsafe {
        task.share(ShareMode::Borrow, page, SCRATCH, 1, Access::Read)
            .ok()?;
        let word = ((SCRATCH + offset) as *const u64).read_volatile();
        _ = sys::unmap(SCRATCH, 1);
        Some(word)
    }
}
