//! A disk in the role's pool, which is memory that outlives this driver.
//!
//! The pool reaches only as far as the disk has been written. The rest reads as zeros.

#![no_std]
#![no_main]

use pome_abi::layout::{MAX_POOL_SIZE, PAGE_SIZE, ROLE_PAGES, ROLE_POOL, pages_for};
use pome_driver::Driver;
use pome_driver::disk::{Disk, Error, SECTOR_SIZE, Sector};
use pome_protocols::role_pages::Directory;
use pome_protocols::system;

pome_driver::main!(disk, RamDisk);

const SECTORS_PER_PAGE: u64 = PAGE_SIZE / SECTOR_SIZE as u64;

struct RamDisk {
    sectors: u64,
}

impl Driver for RamDisk {
    fn start() -> Result<Self, &'static str> {
        let memory = system::CLIENT.memory().or(Err("init does not answer"))?;
        let pages = (memory.total_pages / 2).min(MAX_POOL_SIZE / PAGE_SIZE);
        Ok(Self {
            sectors: pages * SECTORS_PER_PAGE,
        })
    }
}

impl RamDisk {
    fn pool(&mut self) -> &mut [Sector] {
        // SAFETY: `init` maps the directory for every server, and as much of the pool as that says.
        // This borrows the one `RamDisk`.
        unsafe {
            let pages = pome_rt::memory::shared::<Directory>(ROLE_PAGES)
                .pool_pages
                .get();
            let sectors = u64::from(pages) * SECTORS_PER_PAGE;
            core::slice::from_raw_parts_mut(ROLE_POOL as *mut Sector, sectors as usize)
        }
    }
}

impl Disk for RamDisk {
    const IS_VOLATILE: bool = true;

    fn sectors(&self) -> u64 {
        self.sectors
    }

    fn read(&mut self, first: u64, sectors: &mut [Sector]) -> Result<(), Error> {
        let stored = self.pool().get(first as usize..).unwrap_or_default();
        let (written, blank) = sectors.split_at_mut(stored.len().min(sectors.len()));
        written.copy_from_slice(&stored[..written.len()]);
        blank.as_flattened_mut().fill(0);
        Ok(())
    }

    fn write(&mut self, first: u64, sectors: &[Sector]) -> Result<(), Error> {
        let end = first as usize + sectors.len();
        if end > self.pool().len() {
            let pages = pages_for((end * SECTOR_SIZE) as u64) as u32;
            system::CLIENT
                .grow_pool(pages)
                .or(Err(Error::OutOfMemory))?;
        }
        self.pool()[first as usize..end].copy_from_slice(sectors);
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        Ok(())
    }
}
