//! The copy of its code and constants that a server runs from.
//!
//! If a fault damages the copy, the image is still whole, and a restart repairs the copy from it.
//! Only the pages that differ are written. That is quicker than a new copy, and far quicker under
//! an emulator, which would have to translate all the code again.

use alloc::rc::Rc;

use pome_abi::Endpoint;
use pome_abi::layout::PAGE_SIZE;
use pome_rt::sys;

use crate::kernel::Result;
use crate::loader::Executable;
use crate::memory::WORKING_COPIES;

const ADDRESSES_PER_ROLE: u64 = 4 << 30;

type Page = [u8; PAGE_SIZE as usize];

/// The segments lie one after the other. No task may be running from it when it is dropped.
pub struct WorkingCopy {
    pub executable: Rc<Executable>,
    pub address: u64,
}

impl WorkingCopy {
    /// Maps the pages, which are blank until [`Self::repair`]. A role has one copy at a time.
    pub fn new(role: Endpoint, executable: Rc<Executable>) -> Result<Self> {
        let address = WORKING_COPIES + role.index() as u64 * ADDRESSES_PER_ROLE;
        sys::map(address, originals(&executable).count() as u64)?;
        Ok(Self {
            executable,
            address,
        })
    }

    /// Makes it equal to the image.
    pub fn repair(&mut self) {
        for (index, original) in originals(&self.executable).enumerate() {
            // SAFETY: `new` has mapped the page, and no task has it on loan.
            let page = unsafe { &mut *(self.address as *mut Page).add(index) };
            if page != original {
                *page = *original;
            }
        }
    }
}

/// The pages of the image that the copy is made from.
fn originals(executable: &Executable) -> impl Iterator<Item = &Page> {
    let segments = executable
        .program
        .segments()
        .filter(|segment| segment.is_code_or_constants());
    segments.flat_map(|segment| executable.image.contents(segment).as_chunks().0)
}

impl Drop for WorkingCopy {
    fn drop(&mut self) {
        // SAFETY: the pages are not used again.
        _ = unsafe { sys::unmap(self.address, originals(&self.executable).count() as u64) };
    }
}
