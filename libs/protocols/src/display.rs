//! The text console, and a picture of 320x200 pixels in 256 colours.

use pome_abi::Role;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::Sequence;
use crate::terminal::Chunk;

crate::protocol! {
    role: Role::Display;

    /// Prints on the console, whether or not it is in view.
    fn write(sequence: Sequence, text: Chunk) -> ();
    /// Moves the view into the console's past, or with negative `lines` back out of it.
    fn scroll(sequence: Sequence, lines: i32) -> ();
    /// Clears the [`Framebuffer`] to black and the standard palette, and shows it as it changes.
    fn show_picture() -> ();
    fn show_console() -> ();
    /// Shows the framebuffer's pixels as they are now, and from here on only when asked.
    fn present() -> ();
    /// Takes up the framebuffer's palette.
    fn load_palette() -> ();
    /// What a terminal would send in reply to the last question that the caller wrote.
    fn answer() -> Chunk;
}

/// The picture's width in pixels.
pub const WIDTH: usize = 320;
/// The picture's height in pixels.
pub const HEIGHT: usize = 200;

/// Palette indexes, row by row from the top left.
pub type Pixels = [u8; WIDTH * HEIGHT];
pub type Palette = [Rgb; 256];

/// The pages that the display shares with the app that has the focus.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Framebuffer {
    pub pixels: Pixels,
    pub palette: Palette,
}

/// A colour with eight bits a channel. A VGA shows the top six.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout,
)]
#[repr(C)]
pub struct Rgb {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
}

impl Rgb {
    pub const fn new(red: u8, green: u8, blue: u8) -> Self {
        Self { red, green, blue }
    }
}
