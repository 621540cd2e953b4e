//! Frames as a looping GIF, at twice their size and in their exact colours.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};
use pome_harness::Rgb;

pub const WIDTH: usize = 320;
const SCALE: usize = 2;
/// The palette entry that lets the frame before show through.
const UNCHANGED: u8 = 0;

pub struct Frame {
    /// Rows of [`WIDTH`]. Every frame has as many.
    pub pixels: Vec<Rgb>,
    pub time: Duration,
}

pub fn encode(frames: &[Frame]) -> Result<Vec<u8>> {
    let mut palette = vec![Rgb::default()];
    let mut indices = HashMap::new();
    let mut changes = Vec::new();
    let mut before: &[Rgb] = &[];
    for frame in frames {
        let mut change = vec![UNCHANGED; frame.pixels.len()];
        for (place, &color) in frame.pixels.iter().enumerate() {
            if before.get(place) != Some(&color) {
                let index = *indices.entry(color).or_insert_with(|| {
                    palette.push(color);
                    palette.len() - 1
                });
                change[place] = u8::try_from(index).context("a GIF holds only 255 colours")?;
            }
        }
        changes.push(change);
        before = &frame.pixels;
    }

    let width = u16::try_from(WIDTH * SCALE)?;
    let height = u16::try_from(before.len() / WIDTH * SCALE)?;
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, palette.as_flattened())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for (frame, change) in frames.iter().zip(changes) {
        encoder.write_frame(&gif::Frame {
            width,
            height,
            delay: u16::try_from(frame.time.as_millis() / 10)?,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: enlarged(&change).into(),
            ..gif::Frame::default()
        })?;
    }
    Ok(encoder.into_inner()?)
}

fn enlarged(pixels: &[u8]) -> Vec<u8> {
    let widened = |row: &[u8]| Vec::from_iter(row.iter().flat_map(|&pixel| [pixel; SCALE]));
    Vec::from_iter(pixels.chunks(WIDTH).map(|row| widened(row).repeat(SCALE))).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frames_play_back_exactly() {
        let frames = [1, 3, 3, 7].map(|stripe| Frame {
            pixels: Vec::from_iter((0..2 * WIDTH).map(|x| [(x / stripe % 5) as u8, 0, 0])),
            time: Duration::from_millis(60),
        });
        let file = encode(&frames).unwrap();
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut decoder = options.read_info(&file[..]).unwrap();
        let mut reds = vec![u8::MAX; 2 * WIDTH * SCALE * SCALE];
        for frame in &frames {
            let decoded = decoder.read_next_frame().unwrap().unwrap();
            assert_eq!(decoded.delay, 6);
            for (shown, &[red, _, _, alpha]) in reds.iter_mut().zip(decoded.buffer.as_chunks().0) {
                *shown = if alpha == 0 { *shown } else { red };
            }
            let wanted = Vec::from_iter(frame.pixels.iter().map(|color| color[0]));
            assert_eq!(reds, enlarged(&wanted));
        }
    }

    #[test]
    fn the_scenarios_of_the_screenshots_have_no_mistakes() {
        pome_scenario::Scenario::load_all(["../../docs/images"]).unwrap();
    }
}
