//! Address spaces: mapping, sharing and freeing a task's pages.
//!
//! The page tables are the only record. One spare bit in an entry says that the page or table it
//! points to belongs to this address space, and is freed with it. Entries without the bit are the
//! kernel's shared tables, devices, or pages on loan.
//!
//! There are no reference counts. The supervisor is trusted to revoke a page that it has lent before
//! it frees it, and to unmap a page that it has borrowed before the owner runs again or is destroyed.

use pome_abi::layout::{MAX_PAGES_PER_CALL, PAGE_SIZE, STACK_TOP, USER_END, USER_START};
use pome_abi::{Access, Error, Quota, TaskId};
use pome_kernel::TaskIndex;
use x86_64::structures::paging::PageTableFlags as Flags;
use x86_64::{VirtAddr, instructions::tlb};

use super::page_table::{LEVELS, OWNED, READ_ONLY, WRITABLE, table_at};
use super::{KERNEL_BASE, PHYSICAL_WINDOW, cpu::TSS_ADDRESS, frames::Frames, physical};
use crate::Result;

pub type Page = [u8; PAGE_SIZE as usize];

/// A run of whole pages that lies in user space.
#[derive(Clone, Copy)]
pub struct UserPages {
    start: u64,
    count: u64,
}

impl UserPages {
    /// The most page tables that mapping a run can add: two on each of the three lower levels.
    const MAX_TABLES: u64 = 2 * 3;

    pub fn new(start: u64, count: u64) -> Result<Self> {
        if !(1..=MAX_PAGES_PER_CALL).contains(&count) {
            Err(Error::BadArgument)
        } else if !start.is_multiple_of(PAGE_SIZE) {
            Err(Error::Misaligned)
        } else if !(USER_START..=USER_END - count * PAGE_SIZE).contains(&start) {
            Err(Error::NotUserAddress)
        } else {
            Ok(Self { start, count })
        }
    }

    fn page(self, index: u64) -> u64 {
        self.start + index * PAGE_SIZE
    }

    fn iter(self) -> impl Iterator<Item = u64> {
        (0..self.count).map(move |index| self.page(index))
    }
}

/// What to map.
#[derive(Clone, Copy)]
pub enum Source<'page> {
    /// New pages of zeros.
    Fresh,
    /// New pages, each a copy of this one.
    Filled(&'page Page),
    /// Another task's pages, which both then see.
    Lent(TaskIndex, UserPages),
    /// Another task's pages, which it loses.
    Given(TaskIndex, UserPages),
    /// Whatever is at this physical address, such as a device.
    Physical(u32),
}

#[derive(Clone, Copy)]
pub struct Space {
    /// The physical address of its top page table.
    pub root: u64,
    owned_pages: u64,
    quota: Quota,
}

impl Space {
    const UNUSED: Self = Self {
        root: 0,
        owned_pages: 0,
        quota: Quota::UNLIMITED,
    };

    /// How many free pages are kept for it.
    fn unused_guarantee(&self) -> u64 {
        self.quota.guaranteed.saturating_sub(self.owned_pages)
    }
}

pub struct Memory {
    pub frames: Frames,
    /// The idle task's is the kernel's own, whose upper half every other one shares.
    spaces: [Space; TaskId::TABLE_SIZE],
}

impl Memory {
    pub const fn new() -> Self {
        Self {
            frames: Frames::new(),
            spaces: [Space::UNUSED; _],
        }
    }

    pub fn pages_of(&self, task: TaskIndex) -> u64 {
        self.spaces[usize::from(task.number())].owned_pages
    }

    pub fn space(&mut self, task: TaskIndex) -> &mut Space {
        &mut self.spaces[usize::from(task.number())]
    }

    /// A frame of zeros, which counts as the task's.
    pub fn allocate(&mut self, task: TaskIndex) -> Result<u64> {
        let frame = self.frames.allocate().ok_or(Error::OutOfMemory)?;
        self.space(task).owned_pages += 1;
        Ok(frame)
    }

    pub fn set_quota(&mut self, task: TaskIndex, quota: Quota) {
        self.space(task).quota = quota;
    }

    /// Maps pages of zeros that the task itself has asked for, if its quota allows.
    pub fn grow(&mut self, task: TaskIndex, pages: UserPages) -> Result {
        let (space, cost) = (*self.space(task), pages.count + UserPages::MAX_TABLES);
        let promised: u64 = self.spaces.iter().map(Space::unused_guarantee).sum();
        let spare = (self.frames.free).saturating_sub(promised + space.quota.left_free);
        if cost > space.unused_guarantee() + spare || space.owned_pages + cost > space.quota.most {
            return Err(Error::OutOfMemory);
        }
        self.map(task, pages, Access::Write, Source::Fresh)
    }

    /// Maps the page that a task has faulted on, and tells whether that was part of its stack.
    pub fn grow_stack(&mut self, task: TaskIndex, address: u64) -> bool {
        let page = UserPages::new(address - address % PAGE_SIZE, 1);
        (self.space(task).quota.stack_bottom..STACK_TOP).contains(&address)
            && page.and_then(|page| self.grow(task, page)).is_ok()
    }

    /// Maps all of `pages`, or none of them.
    pub fn map(
        &mut self,
        task: TaskIndex,
        pages: UserPages,
        access: Access,
        source: Source,
    ) -> Result {
        // First, everything that can fail.
        if pages.iter().any(|page| self.find(task, page).is_some()) {
            return Err(Error::Occupied);
        }
        for page in pages.iter() {
            self.prepare(task, page)?;
        }
        match source {
            Source::Fresh | Source::Filled(_) if self.frames.free < pages.count => {
                return Err(Error::OutOfMemory);
            }
            Source::Physical(start) if !u64::from(start).is_multiple_of(PAGE_SIZE) => {
                return Err(Error::Misaligned);
            }
            Source::Lent(owner, from) | Source::Given(owner, from) => {
                self.all_mapped(owner, from)?
            }
            _ => {}
        }

        let flags = match access {
            Access::Read => READ_ONLY,
            Access::Write => WRITABLE,
            Access::Execute => Flags::PRESENT,
        };
        for index in 0..pages.count {
            let (frame, ownership) = self.obtain(task, source, index)?;
            let flags = flags | ownership | Flags::USER_ACCESSIBLE;
            self.set(task, pages.page(index), frame, flags)?;
        }
        Ok(())
    }

    pub fn allocate_copy(&mut self, task: TaskIndex, contents: &Page) -> Result<u64> {
        let frame = self.allocate(task)?;
        // SAFETY: the page was allocated just now.
        unsafe { physical::<Page>(frame).write(*contents) };
        Ok(frame)
    }

    /// Page `index` of `source`, and whether `task` now owns it.
    fn obtain(&mut self, task: TaskIndex, source: Source, index: u64) -> Result<(u64, Flags)> {
        Ok(match source {
            Source::Fresh => (self.allocate(task)?, OWNED),
            Source::Filled(contents) => (self.allocate_copy(task, contents)?, OWNED),
            Source::Lent(owner, from) => {
                let entry = self.find(owner, from.page(index)).ok_or(Error::NotMapped)?;
                (entry.addr().as_u64(), Flags::empty())
            }
            Source::Given(owner, from) => {
                let (frame, owned) = self.take(owner, from.page(index))?;
                self.space(task).owned_pages += u64::from(owned);
                (frame, if owned { OWNED } else { Flags::empty() })
            }
            Source::Physical(start) => (u64::from(start) + index * PAGE_SIZE, Flags::empty()),
        })
    }

    fn all_mapped(&mut self, task: TaskIndex, pages: UserPages) -> Result {
        let all = pages.iter().all(|page| self.find(task, page).is_some());
        all.then_some(()).ok_or(Error::NotMapped)
    }

    /// Removes one page from an address space, and tells whether that owned it.
    fn take(&mut self, task: TaskIndex, address: u64) -> Result<(u64, bool)> {
        let entry = core::mem::take(self.find(task, address).ok_or(Error::NotMapped)?);
        tlb::flush(VirtAddr::new_truncate(address));
        let owned = entry.flags().contains(OWNED);
        self.space(task).owned_pages -= u64::from(owned);
        Ok((entry.addr().as_u64(), owned))
    }

    /// Unmaps all of `pages` from an address space, or none of them.
    pub fn unmap(&mut self, task: TaskIndex, pages: UserPages) -> Result {
        self.all_mapped(task, pages)?;
        for page in pages.iter() {
            if let (frame, true) = self.take(task, page)? {
                // SAFETY: its owner has just given it up.
                unsafe { self.frames.release(frame) };
            }
        }
        Ok(())
    }

    /// Makes an address space that has only the kernel in it. Returns the address of its top table.
    pub fn create_space(&mut self, task: TaskIndex) -> Result<u64> {
        self.space(task).root = self.allocate(task)?;
        for address in [PHYSICAL_WINDOW, TSS_ADDRESS, KERNEL_BASE] {
            let index = VirtAddr::new(address).p4_index();
            let shared = self.root(TaskIndex::IDLE)[index].clone();
            self.root(task)[index].set_addr(shared.addr(), shared.flags() - OWNED);
        }
        Ok(self.space(task).root)
    }

    /// Frees an address space other than the current one.
    pub fn destroy_space(&mut self, task: TaskIndex) {
        let space = core::mem::replace(self.space(task), Space::UNUSED);
        self.release_tree(space.root, LEVELS);
    }

    /// Frees a frame, and if it is a page table, all that it owns.
    fn release_tree(&mut self, frame: u64, levels: u8) {
        if levels > 0 {
            // SAFETY: an owned page above the lowest level is a table of this space alone.
            let table = unsafe { table_at(frame) };
            for entry in table.iter().filter(|entry| entry.flags().contains(OWNED)) {
                self.release_tree(entry.addr().as_u64(), levels - 1);
            }
        }
        // SAFETY: its owner is gone.
        unsafe { self.frames.release(frame) };
    }
}
