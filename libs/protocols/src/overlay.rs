//! A picture that lies over whatever has the screen, as the monitor's does.
//!
//! One task at a time owns it, by [`set_overlay`](crate::system::Client::set_overlay). While it is
//! shown, the display's driver mixes it into each frame, and the keyboard's driver gives its owner
//! the keys. The app beneath knows nothing of it.

use pome_abi::layout::pages_for;
use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use crate::display::{Pixels, Rgb};
use crate::keyboard::Key;

/// With Ctrl, this key goes to the overlay's owner even while it is hidden. It is left of 1.
pub const HOT_KEY: Key = Key::Oem8;

/// The rest of the hardware's 256 colours are for what lies beneath.
pub const COLORS: usize = 128;
/// A pixel that darkens what is beneath it.
pub const GLASS: u8 = 254;
/// A pixel that shows what is beneath it.
pub const CLEAR: u8 = 255;

pub const PAGES: u64 = pages_for(size_of::<Overlay>() as u64);

/// What is at [`OVERLAY`](pome_abi::layout::OVERLAY).
#[derive(FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct Overlay {
    pub pixels: Pixels,
    /// The driver reads this when the overlay is shown, and not again.
    pub palette: [Rgb; COLORS],
}
