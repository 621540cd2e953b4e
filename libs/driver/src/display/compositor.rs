//! Mixes the [overlay](pome_protocols::overlay) into each frame on its way to the hardware.
//!
//! Both pictures have a palette, and the hardware has only one. The overlay's colours go into it
//! first. Those of the picture beneath fill the rest, and then take the nearest that is there.

use alloc::boxed::Box;
use alloc::vec::Vec;

use pome_protocols::display::{Palette, Pixels, Rgb};
use pome_protocols::overlay::{COLORS, GLASS, Overlay};
use zerocopy::FromZeros;

/// How much light glass lets through, in sixteenths.
const GLASS_SIXTEENTHS: u16 = 8;

pub struct Compositor {
    /// What each colour beneath becomes under a clear pixel, and under glass.
    clear: [u8; 256],
    glass: [u8; 256],
    frame: Box<Pixels>,
}

impl Compositor {
    /// `None` if there is no memory for it.
    pub fn new() -> Option<Self> {
        let mut frame = Vec::new();
        frame.try_reserve_exact(size_of::<Pixels>()).ok()?;
        frame.resize(size_of::<Pixels>(), 0);
        Some(Self {
            clear: [0; _],
            glass: [0; _],
            frame: frame.try_into().ok()?,
        })
    }

    /// The hardware's palette for frames that are mixed from now on.
    pub fn fit(&mut self, overlay: &Overlay, beneath: &Palette) -> Palette {
        let (mut palette, mut used) = (Palette::new_zeroed(), COLORS);
        palette[..used].copy_from_slice(&overlay.palette);
        let mut allocate = |color: Rgb| {
            if used < palette.len() && !palette[..used].contains(&color) {
                palette[used] = color;
                used += 1;
            }
            nearest(color, &palette[..used])
        };
        // Most programs use only the start of their palette, so that half is served first.
        for half in [0..128, 128..256] {
            for index in half.clone() {
                self.clear[index] = allocate(beneath[index]);
            }
            for index in half {
                self.glass[index] = allocate(darkened(beneath[index], GLASS_SIXTEENTHS));
            }
        }
        palette
    }

    pub fn mix(&mut self, overlay: &Overlay, beneath: &Pixels) -> &Pixels {
        for ((mixed, &above), &below) in self.frame.iter_mut().zip(&overlay.pixels).zip(beneath) {
            *mixed = match above {
                GLASS => self.glass[usize::from(below)],
                _ if usize::from(above) < COLORS => above,
                _ => self.clear[usize::from(below)],
            };
        }
        &self.frame
    }
}

pub fn darkened(color: Rgb, sixteenths: u16) -> Rgb {
    let scale = |channel: u8| (u16::from(channel) * sixteenths / 16) as u8;
    Rgb::new(scale(color.red), scale(color.green), scale(color.blue))
}

fn nearest(color: Rgb, palette: &[Rgb]) -> u8 {
    let exact = palette.iter().position(|&other| other == color);
    let closest = || (0..palette.len()).min_by_key(|&index| distance(color, palette[index]));
    exact.or_else(closest).unwrap_or(0) as u8
}

fn distance(one: Rgb, other: Rgb) -> u32 {
    let square = |one: u8, other: u8| u32::from(one.abs_diff(other)).pow(2);
    square(one.red, other.red) + square(one.green, other.green) + square(one.blue, other.blue)
}

#[cfg(test)]
mod tests {
    use pome_protocols::overlay::CLEAR;

    use super::*;
    use crate::display::standard_palette;

    /// The colours on the screen, for each colour beneath, under one kind of pixel.
    fn seen_through(above: u8, own: [Rgb; COLORS], beneath: &Palette) -> Vec<Rgb> {
        let overlay = Overlay {
            pixels: [above; _],
            palette: own,
        };
        let mut compositor = Compositor::new().unwrap();
        let palette = compositor.fit(&overlay, beneath);
        let mixed = compositor.mix(&overlay, &core::array::from_fn(|index| index as u8));
        Vec::from_iter(
            mixed[..256]
                .iter()
                .map(|&index| palette[usize::from(index)]),
        )
    }

    #[test]
    fn both_pictures_keep_their_colours_as_far_as_there_is_room() {
        let own = core::array::from_fn(|index| Rgb::new(2 * index as u8, 1, 3));
        let beneath = standard_palette();
        assert_eq!(seen_through(9, own, &beneath), [own[9]; 256]);
        let clear = seen_through(CLEAR, own, &beneath);
        assert_eq!(clear[..128], beneath[..128]);
        for (&seen, wanted) in clear.iter().zip(beneath) {
            assert!(distance(seen, wanted) < 3 * 48 * 48, "{seen:?} {wanted:?}");
        }
    }

    #[test]
    fn glass_is_exact_over_a_picture_in_the_same_palette() {
        let beneath = standard_palette();
        let glass = seen_through(GLASS, *beneath.first_chunk().unwrap(), &beneath);
        let wanted = beneath.map(|color| darkened(color, GLASS_SIXTEENTHS));
        assert_eq!(glass[..128], wanted[..128]);
    }
}
