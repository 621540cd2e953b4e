//! `init`'s own address space: the image, the command line, and a way into other tasks' pages.

use pome_abi::image::{Header, Image};
use pome_abi::layout::{self, PAGE_SIZE};
use pome_abi::{Access, ShareMode};
use pome_rt::{memory, sys};

use crate::kernel::{Result, Task};

/// Pages on their way to a new task, or borrowed from one.
const SCRATCH: u64 = UPLOADS - layout::MAX_PAGES_PER_CALL * PAGE_SIZE;
/// Pushed images lie from here on.
pub const UPLOADS: u64 = 0x10_0000_0000;
/// Each role has 1 GiB of addresses from here on.
pub const ROLES: u64 = 0x20_0000_0000;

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
    let marker = line.windows(4).position(|window| window == b" -- ")?;
    Some((&line[..marker], &line[marker + 4..]))
}

/// Gives `task` its own copy of whole pages.
pub fn give_copy(task: Task, contents: &[u8], to: u64, access: Access) -> Result {
    sys::batches(contents.len() as u64 / PAGE_SIZE).try_for_each(|(offset, pages)| {
        sys::map(SCRATCH, pages)?;
        let batch = &contents[offset as usize..][..(pages * PAGE_SIZE) as usize];
        // SAFETY: the pages were mapped just now, and are not used after they are given or unmapped.
        unsafe {
            (SCRATCH as *mut u8).copy_from_nonoverlapping(batch.as_ptr(), batch.len());
            let given = task.share(ShareMode::Give, SCRATCH, to + offset, pages, access);
            given.inspect_err(|_| _ = sys::unmap(SCRATCH, pages))
        }
    })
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
