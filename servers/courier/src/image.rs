//! The image that is arriving, in pages that `init` can take over.

use alloc::format;
use alloc::string::{String, ToString};

use pome_abi::image::MAX_PUSHED_SIZE;
use pome_abi::layout::{UPLOAD, pages_for};
use pome_protocols::system::{CLIENT, Explained, Installed, PAGES_KEPT_FROM_APPS};
use pome_rt::sys;

/// There is one at a time, since it has a fixed address.
pub struct Image {
    size: usize,
    filled: usize,
}

impl Image {
    pub fn with_size(size: usize) -> Result<Self, String> {
        if size > MAX_PUSHED_SIZE {
            let limit = MAX_PUSHED_SIZE >> 20;
            return Err(format!("a pushed program can have {limit} MiB at most"));
        }
        let pages = pages_for(size as u64);
        let free_pages = CLIENT.memory().map_or(0, |memory| memory.free_pages);
        if free_pages < pages + PAGES_KEPT_FROM_APPS || sys::map(UPLOAD, pages).is_err() {
            return Err(format!("there is no memory for {} KiB", size >> 10));
        }
        Ok(Self { size, filled: 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    /// Adds as much of `bytes` as fits.
    pub fn append(&mut self, bytes: &[u8]) {
        let count = bytes.len().min(self.size - self.filled);
        let end = (UPLOAD as usize + self.filled) as *mut u8;
        // SAFETY: that much is mapped there, and nothing refers to it.
        unsafe { end.copy_from_nonoverlapping(bytes.as_ptr(), count) };
        self.filled += count;
    }

    pub fn install(self) -> Result<Installed, String> {
        let installed = CLIENT.install(self.size as u32);
        installed.map_err(|error| Explained::from(error).to_string())
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: nothing refers to the pages. If `init` has taken them, this does nothing.
        _ = unsafe { sys::unmap(UPLOAD, pages_for(self.size as u64)) };
    }
}
