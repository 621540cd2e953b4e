//! Address spaces.
//!
//! The page tables are the only record. One bit in an entry says that the page or table it points
//! to belongs to this address space, and is freed with it. Entries without the bit are the
//! kernel's shared tables, devices, or pages on loan. The supervisor is trusted to revoke what
//! it has lent before it unmaps it, and to unmap what it has borrowed before the owner runs again or is destroyed.

use core::ops::{Range, RangeInclusive};

use pome_abi::layout::{MAX_PAGES_PER_CALL, PAGE_SIZE, STACK_TOP, USER_END, USER_START};
use pome_abi::{Access, Error, Quota, TaskId};
use pome_kernel::Place;
use x86_64::instructions::tlb;
use x86_64::structures::paging::page_table::{PageTable, PageTableEntry};
use x86_64::structures::paging::{PageTableFlags as Flags, PageTableIndex};
use x86_64::{PhysAddr, VirtAddr};

use super::cpu::{IO_BITMAP_PAGES, TSS, TSS_ADDRESS};
use super::frames::Frames;
use super::{KERNEL_BASE, PHYSICAL_WINDOW, physical, physical_address_of};

const OWNED: Flags = Flags::BIT_9;
const READ_ONLY: Flags = Flags::PRESENT.union(Flags::NO_EXECUTE);
const WRITABLE: Flags = READ_ONLY.union(Flags::WRITABLE);

type Page = [u8; PAGE_SIZE as usize];

#[repr(align(4096))]
struct AlignedPage(#[expect(dead_code, reason = "the CPU reads it")] Page);

/// An I/O bitmap that denies every port.
static ALL_ONES: AlignedPage = AlignedPage([0xFF; _]);

unsafe extern "C" {
    static KERNEL_CODE: u8;
    static KERNEL_CONSTANTS: u8;
    static KERNEL_VARIABLES: u8;
    static KERNEL_STACK_GUARD: u8;
    static KERNEL_END: u8;
    static PHYSICAL_WINDOW_TABLE: u8;
}

/// A run of whole pages that lies in user space.
#[derive(Clone, Copy)]
pub struct UserPages {
    start: u64,
    count: u64,
}

impl UserPages {
    /// A run is shorter than a table, so it touches two at most on each level below the top.
    const MAX_TABLES: u64 = 2 * 3;

    pub fn new(start: u64, count: u64) -> Result<Self, Error> {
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
    Fresh,
    Filled(&'page Page),
    Lent(Place, UserPages),
    Given(Place, UserPages),
    Physical(u32),
}

#[derive(Clone, Copy)]
struct Space {
    root: u64,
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
    spaces: [Space; TaskId::PLACES],
}

/// Loads CR3, unless that would only empty the TLB.
#[inline]
pub fn activate(root: u64) {
    // SAFETY: every address space maps the kernel alike.
    unsafe {
        let active: u64;
        core::arch::asm!("mov {}, cr3", out(reg) active, options(nomem, nostack));
        if active != root {
            core::arch::asm!("mov cr3, {}", in(reg) root, options(nostack));
        }
    }
}

/// # Safety
/// A page table is at `frame`, and no other reference to it is in use.
unsafe fn table_at<'table>(frame: u64) -> &'table mut PageTable {
    // SAFETY: the caller's promise.
    unsafe { &mut *physical(frame) }
}

/// The indexes that lead to the entry for `address`: three through the upper tables, and the last.
fn path(address: u64) -> ([PageTableIndex; 3], PageTableIndex) {
    let address = VirtAddr::new_truncate(address);
    (
        [address.p4_index(), address.p3_index(), address.p2_index()],
        address.p1_index(),
    )
}

impl Memory {
    pub const fn new() -> Self {
        Self {
            frames: Frames::new(),
            spaces: [Space::UNUSED; _],
        }
    }

    pub fn add_ram(&mut self, ram: Range<u64>) {
        self.frames.add(ram);
    }

    pub fn free_and_total_pages(&self) -> (u64, u64) {
        (self.frames.free, self.frames.total)
    }

    pub fn pages_of(&self, task: Place) -> u64 {
        self.spaces[usize::from(task.number())].owned_pages
    }

    fn space(&mut self, task: Place) -> &mut Space {
        &mut self.spaces[usize::from(task.number())]
    }

    fn root(&mut self, task: Place) -> &mut PageTable {
        // SAFETY: a live task has a root, and the reference borrows `self`.
        unsafe { table_at(self.space(task).root) }
    }

    fn allocate(&mut self, task: Place) -> Result<u64, Error> {
        let frame = self.frames.allocate().ok_or(Error::OutOfMemory)?;
        self.space(task).owned_pages += 1;
        Ok(frame)
    }

    /// The entry that maps `address`, if it is mapped.
    fn find(&mut self, task: Place, address: u64) -> Option<&mut PageTableEntry> {
        let (upper, last) = path(address);
        let mut table = self.root(task);
        for index in upper {
            // SAFETY: outside the physical window, an upper entry in use points to a table.
            table = unsafe { table_at(table[index].frame().ok()?.start_address().as_u64()) };
        }
        Some(&mut table[last]).filter(|entry| !entry.is_unused())
    }

    /// The entry for `address`, with any missing tables on the way to it made.
    fn prepare(&mut self, task: Place, address: u64) -> Result<&mut PageTableEntry, Error> {
        let mut flags = Flags::PRESENT | Flags::WRITABLE | OWNED;
        flags.set(Flags::USER_ACCESSIBLE, address < USER_END);
        let (upper, last) = path(address);
        let mut frame = self.space(task).root;
        for index in upper {
            // SAFETY: as in `find`. Allocating touches no page table.
            let entry = unsafe { &mut table_at(frame)[index] };
            if entry.is_unused() {
                entry.set_addr(PhysAddr::new(self.allocate(task)?), flags);
            }
            frame = entry.addr().as_u64();
        }
        // SAFETY: as in `find`.
        Ok(unsafe { &mut table_at(frame)[last] })
    }

    fn set(&mut self, task: Place, address: u64, frame: u64, flags: Flags) -> Result<(), Error> {
        self.prepare(task, address)?
            .set_addr(PhysAddr::new(frame), flags);
        Ok(())
    }

    pub fn set_quota(&mut self, task: Place, quota: Quota) {
        self.space(task).quota = quota;
    }

    /// Maps pages of zeros at the task's own wish, if its quota allows.
    pub fn grow(&mut self, task: Place, pages: UserPages) -> Result<(), Error> {
        let (space, cost) = (*self.space(task), pages.count + UserPages::MAX_TABLES);
        let promised: u64 = self.spaces.iter().map(Space::unused_guarantee).sum();
        let spare = (self.frames.free).saturating_sub(promised + space.quota.left_free);
        if cost > space.unused_guarantee() + spare || space.owned_pages + cost > space.quota.most {
            return Err(Error::OutOfMemory);
        }
        self.map(task, pages, Access::Write, Source::Fresh)
    }

    /// Maps the page that a task has faulted on, and tells whether that was part of its stack.
    pub fn grow_stack(&mut self, task: Place, address: u64) -> bool {
        let page = UserPages::new(address - address % PAGE_SIZE, 1);
        (self.space(task).quota.stack_bottom..STACK_TOP).contains(&address)
            && page.and_then(|page| self.grow(task, page)).is_ok()
    }

    /// Maps all of `pages`, or none of them.
    pub fn map(
        &mut self,
        task: Place,
        pages: UserPages,
        access: Access,
        source: Source,
    ) -> Result<(), Error> {
        // First, everything that can fail.
        if pages.iter().any(|page| self.find(task, page).is_some()) {
            return Err(Error::Occupied);
        }
        pages
            .iter()
            .try_for_each(|page| self.prepare(task, page).map(drop))?;
        match source {
            Source::Fresh | Source::Filled(_) => {
                if self.frames.free < pages.count {
                    return Err(Error::OutOfMemory);
                }
            }
            Source::Lent(owner, from) | Source::Given(owner, from) => {
                self.all_mapped(owner, from)?
            }
            Source::Physical(start) => {
                if !u64::from(start).is_multiple_of(PAGE_SIZE) {
                    return Err(Error::Misaligned);
                }
            }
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

    /// Page `index` of `source`, and whether `task` now owns it.
    fn obtain(&mut self, task: Place, source: Source, index: u64) -> Result<(u64, Flags), Error> {
        Ok(match source {
            Source::Fresh => (self.allocate(task)?, OWNED),
            Source::Filled(contents) => {
                let frame = self.allocate(task)?;
                // SAFETY: the page was allocated just now.
                unsafe { physical::<Page>(frame).write(*contents) };
                (frame, OWNED)
            }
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

    fn all_mapped(&mut self, task: Place, pages: UserPages) -> Result<(), Error> {
        let all = pages.iter().all(|page| self.find(task, page).is_some());
        all.then_some(()).ok_or(Error::NotMapped)
    }

    /// Removes one page from an address space, and tells whether that owned it.
    fn take(&mut self, task: Place, address: u64) -> Result<(u64, bool), Error> {
        let entry = core::mem::take(self.find(task, address).ok_or(Error::NotMapped)?);
        tlb::flush(VirtAddr::new_truncate(address));
        let owned = entry.flags().contains(OWNED);
        self.space(task).owned_pages -= u64::from(owned);
        Ok((entry.addr().as_u64(), owned))
    }

    /// Unmaps all of `pages` from an address space, or none of them.
    pub fn unmap(&mut self, task: Place, pages: UserPages) -> Result<(), Error> {
        self.all_mapped(task, pages)?;
        for page in pages.iter() {
            if let (frame, true) = self.take(task, page)? {
                // SAFETY: its owner has just given it up.
                unsafe { self.frames.release(frame) };
            }
        }
        Ok(())
    }

    /// Returns the address of the new top table.
    pub fn create_space(&mut self, task: Place) -> Result<u64, Error> {
        self.space(task).root = self.allocate(task)?;
        for address in [PHYSICAL_WINDOW, TSS_ADDRESS, KERNEL_BASE] {
            let index = VirtAddr::new(address).p4_index();
            let shared = self.root(Place::IDLE)[index].clone();
            self.root(task)[index].set_addr(shared.addr(), shared.flags() - OWNED);
        }
        Ok(self.space(task).root)
    }

    /// Frees an address space other than the current one.
    pub fn destroy_space(&mut self, task: Place) {
        let space = core::mem::replace(self.space(task), Space::UNUSED);
        self.release_tree(space.root, 4);
    }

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

    /// Maps the TSS and a bitmap that denies every port.
    fn map_tss(&mut self, task: Place) -> Result<(), Error> {
        let tss = physical_address_of(&raw const TSS);
        self.set(task, TSS_ADDRESS, tss, WRITABLE)?;
        let denials = physical_address_of(&ALL_ONES);
        (1..=IO_BITMAP_PAGES + 1)
            .try_for_each(|page| self.set(task, TSS_ADDRESS + page * PAGE_SIZE, denials, READ_ONLY))
    }

    /// Clears bits in the task's I/O bitmap. It shares the kernel's until the first of these.
    pub fn allow_ports(&mut self, task: Place, ports: RangeInclusive<u16>) -> Result<(), Error> {
        // Three tables and the bitmap. Running out halfway would leave the CPU without a TSS.
        if self.frames.free < 3 + IO_BITMAP_PAGES {
            return Err(Error::OutOfMemory);
        }
        let subtree = &mut self.root(task)[VirtAddr::new(TSS_ADDRESS).p4_index()];
        if !subtree.flags().contains(OWNED) {
            subtree.set_unused();
            self.map_tss(task)?;
            for page in 1..=IO_BITMAP_PAGES {
                let (frame, _) = self.obtain(task, Source::Filled(&[0xFF; _]), 0)?;
                let address = TSS_ADDRESS + page * PAGE_SIZE;
                self.set(task, address, frame, READ_ONLY | OWNED)?;
            }
            tlb::flush_all();
        }
        for port in ports.map(u64::from) {
            let byte = TSS_ADDRESS + PAGE_SIZE + port / 8;
            let frame = self
                .find(task, byte)
                .ok_or(Error::NotMapped)?
                .addr()
                .as_u64();
            // SAFETY: the byte is in this task's own bitmap.
            unsafe { *physical::<u8>(frame + byte % PAGE_SIZE) &= !(1 << (port % 8)) };
        }
        Ok(())
    }

    /// Leaves the boot page tables for ones where only code runs and only variables are written.
    pub fn enter_kernel_space(&mut self) {
        let root = self
            .build_kernel_space()
            .expect("boot checked that there is memory");
        activate(root);
    }

    fn build_kernel_space(&mut self) -> Result<u64, Error> {
        let kernel = Place::IDLE;
        self.space(kernel).root = self.allocate(kernel)?;
        let window = PhysAddr::new(physical_address_of(&raw const PHYSICAL_WINDOW_TABLE));
        self.root(kernel)[VirtAddr::new(PHYSICAL_WINDOW).p4_index()].set_addr(window, WRITABLE);
        self.map_tss(kernel)?;

        let guard = &raw const KERNEL_STACK_GUARD;
        for (start, end, flags) in [
            (
                &raw const KERNEL_CODE,
                &raw const KERNEL_CONSTANTS,
                Flags::PRESENT,
            ),
            (
                &raw const KERNEL_CONSTANTS,
                &raw const KERNEL_VARIABLES,
                READ_ONLY,
            ),
            (&raw const KERNEL_VARIABLES, guard, WRITABLE),
            (
                guard.wrapping_add(PAGE_SIZE as usize),
                &raw const KERNEL_END,
                WRITABLE,
            ),
        ] {
            for page in (start as u64..end as u64).step_by(PAGE_SIZE as usize) {
                self.set(kernel, page, page - KERNEL_BASE, flags)?;
            }
        }
        Ok(self.space(kernel).root)
    }
}
