//! The copy of its code and constants that a server runs from, so that the image stays undamaged.
//!
//! A restart mends the copy, and does not make a new one. That is quicker, and far quicker under an
//! emulator, which would translate new pages all over again.

use alloc::rc::Rc;

use pome_abi::Endpoint;
use pome_abi::layout::PAGE_SIZE;
use pome_rt::sys;

use crate::kernel::Result;
use crate::loader::Executable;
use crate::memory::WORKING_COPIES;

type Page = [u8; PAGE_SIZE as usize];

/// The segments lie one after the other. No task may be running from it when it is dropped.
pub struct WorkingCopy {
    pub of: Rc<Executable>,
    pub address: u64,
}

impl WorkingCopy {
    /// A role has one at a time. It is blank until it is mended.
    pub fn new(role: Endpoint, of: Rc<Executable>) -> Result<Self> {
        let address = WORKING_COPIES + ((role.index() as u64) << 32);
        sys::map(address, originals(&of).count() as u64)?;
        Ok(Self { of, address })
    }

    /// Makes it equal to the image.
    pub fn mend(&mut self) {
        for (index, original) in originals(&self.of).enumerate() {
            // SAFETY: `new` has mapped the page, and no task has it on loan.
            let page = unsafe { &mut *(self.address as *mut Page).add(index) };
            if page != original {
                *page = *original;
            }
        }
    }
}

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
        _ = unsafe { sys::unmap(self.address, originals(&self.of).count() as u64) };
    }
}
