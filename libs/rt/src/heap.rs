//! The heap. The `talc` crate manages the blocks, and calls `acquire` here when it has run out.
//! That maps more pages at the heap's end, as `sbrk` does in Unix. The heap never shrinks.

use core::alloc::Layout;
use core::ptr::NonNull;

use pome_abi::layout::{HEAP, PAGE_SIZE, pages_for};
use talc::base::{Talc, binning::Binning};
use talc::{TalcLock, source::Source};

use crate::sys;

/// The least that the heap grows by. It also has room for the allocator's own records.
const GROWTH_PAGES: u64 = 16;

#[global_allocator]
static ALLOCATOR: TalcLock<spin::mutex::SpinMutex<()>, Pages> = TalcLock::new(Pages { end: HEAP });

#[derive(Debug)]
struct Pages {
    end: u64,
}

// SAFETY: `acquire` allocates nothing.
unsafe impl Source for Pages {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        let old_end = talc.source.end;
        // What is free at the end already counts towards the block.
        let end = NonNull::new(old_end as *mut u8).filter(|_| old_end != HEAP);
        let free = end.map_or(0, |end| {
            // SAFETY: it is the end that the heap was last given.
            end.addr().get() - unsafe { talc.reserved(end) }.up_to.addr().get()
        });
        let lacking = (layout.size() + layout.align()).saturating_sub(free);
        let pages = pages_for(lacking as u64) + GROWTH_PAGES;
        sys::map(old_end, pages).map_err(drop)?;
        let new_end = old_end + pages * PAGE_SIZE;
        talc.source.end = new_end;
        // SAFETY: the pages were mapped just now, for the heap alone, right after its old end.
        unsafe {
            if old_end == HEAP {
                talc.claim(HEAP as *mut u8, (new_end - HEAP) as usize)
                    .ok_or(())?;
            } else {
                talc.extend(
                    NonNull::new(old_end as *mut u8).ok_or(())?,
                    new_end as *mut u8,
                );
            }
        }
        Ok(())
    }
}
