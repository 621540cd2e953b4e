//! Mode 13h: 320x200 pixels, a byte each, in a palette of 256 colours.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pome_abi::{Role, layout};
use pome_protocols::display::{CLIENT, Framebuffer};
pub use pome_protocols::display::{HEIGHT, Rgb, WIDTH};
use pome_protocols::shadow::Shadow;
use pome_protocols::{Error, system, window_pages};
use pome_rt::{memory, sys};

use crate::focus;
use crate::retry::until_accepted;

static IS_OPEN: AtomicBool = AtomicBool::new(false);

/// The screen in graphics mode. The console comes back, as it was, when this is closed or
/// dropped, or when the app ends in any way.
pub struct Screen {
    address: u64,
}

impl Screen {
    /// Switches to graphics, black and in the standard VGA palette.
    pub fn open() -> Result<Self, Error> {
        Self::open_at(layout::FRAMEBUFFER as usize)
    }

    /// As [`Self::open`], with the framebuffer in the 64 KiB at `address`.
    ///
    /// Fails with [`Error::Misaligned`] unless `address` is a multiple of 4096, with
    /// [`Error::Occupied`] if any of it is mapped, and with [`Error::NotUserAddress`] if it is
    /// the kernel's or below 0x10000. Addresses from 2 GiB to 100 TiB are always free.
    pub fn open_at(address: usize) -> Result<Self, Error> {
        if IS_OPEN.load(Relaxed) {
            return Err(Error::ScreenOpen);
        }
        focus::claim()?;
        system::CLIENT.map_framebuffer(address as u64)?;
        IS_OPEN.store(true, Relaxed);
        let screen = Self {
            address: address as u64,
        };
        Shadow::get().lends_focus.set(0);
        Shadow::get().has_presented.set(0);
        Shadow::get().is_screen_open.set(1);
        until_accepted(Role::Display, || CLIENT.show_picture())?;
        Ok(screen)
    }

    fn framebuffer(&mut self) -> &mut Framebuffer {
        // SAFETY: it is mapped until `self` is dropped, and no other `Screen` exists.
        unsafe { memory::view(self.address) }
    }

    /// The palette index of each pixel, row by row from the top left.
    ///
    /// What is written here appears by itself, until the first [`Self::present`].
    pub fn pixels(&mut self) -> &mut [u8; WIDTH * HEIGHT] {
        &mut self.framebuffer().pixels
    }

    /// Shows the pixels as they are now. From then on, only presented frames appear.
    pub fn present(&mut self) -> Result<(), Error> {
        Shadow::get().has_presented.set(1);
        until_accepted(Role::Display, || CLIENT.present())
    }

    /// Sets the palette from entry `first` on, at once. Going past entry 255 is
    /// [`Error::OutOfRange`].
    pub fn set_palette(&mut self, first: u8, colors: &[Rgb]) -> Result<(), Error> {
        let entries = self.framebuffer().palette[first.into()..].get_mut(..colors.len());
        entries.ok_or(Error::OutOfRange)?.copy_from_slice(colors);
        until_accepted(Role::Display, || CLIENT.load_palette())
    }

    /// Switches back to the console.
    pub fn close(self) {}
}

impl Drop for Screen {
    fn drop(&mut self) {
        Shadow::get().is_screen_open.set(0);
        // If this fails, the console still returns when the app ends.
        _ = CLIENT.show_console();
        // SAFETY: every view of the pages borrowed `self`.
        _ = unsafe { sys::unmap(self.address, window_pages(Role::Display)) };
        IS_OPEN.store(false, Relaxed);
    }
}
