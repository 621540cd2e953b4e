//! Reads text in the game kit's font off the screen.

use gamekit::{Color, HEIGHT, Pen, Point, WIDTH};
use pome_tests::{Machine, Picture, Result};

/// Whether `text` is anywhere in a picture of 320x200, in one colour and with none of it between.
pub fn shows(picture: &Picture, text: &str) -> bool {
    let mut model = gamekit::Picture::new();
    let area = (model.canvas()).text(Point::new(0, 0), text, Pen::new(Color::WHITE));
    let points = (0..area.width).flat_map(|x| (0..area.height).map(move |y| Point::new(x, y)));
    let is_inked = |at: &Point| model.pixels()[(at.y * WIDTH + at.x) as usize] != 0;
    let (inked, blank): (Vec<_>, Vec<_>) = points.partition(is_inked);
    let is_at = |corner: Point| {
        let color = |&at: &Point| picture.pixel((corner + at).x as u32, (corner + at).y as u32);
        let ink = color(&inked[0]);
        inked.iter().all(|at| color(at) == ink) && blank.iter().all(|at| color(at) != ink)
    };
    (0..=HEIGHT - area.height).any(|y| (0..=WIDTH - area.width).any(|x| is_at(Point::new(x, y))))
}

pub fn wait_for_text(pome: &mut Machine, text: &str) -> Result<Picture> {
    pome.wait_for_picture(text, |picture| shows(picture, text))
}
