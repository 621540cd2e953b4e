//! The title screen: the name, with pieces raining on the town.

use core::time::Duration;

use gamekit::{Canvas, HEIGHT, Point, WIDTH};
use tetris_rules::Shape;

use crate::backdrop::scatter;
use crate::blocks::{self, BLOCK, SIDE};

const PIECES: i32 = 8;
const TIME_PER_PIXEL: Duration = Duration::from_millis(50);
const LETTERS: [Shape; 6] = [Shape::Z, Shape::L, Shape::O, Shape::S, Shape::I, Shape::T];

pub fn draw(canvas: &mut Canvas, time: Duration, with_name: bool) {
    let journey = HEIGHT + 4 * SIDE;
    for index in 0..PIECES {
        let fallen =
            (time.as_millis() / TIME_PER_PIXEL.as_millis()) as i32 + index * journey / PIECES;
        let luck = scatter(index + fallen / journey * PIECES);
        let shape = Shape::ALL[luck as usize % Shape::ALL.len()];
        // Down each side by turns, clear of the name.
        let from_edge = 2 * SIDE + luck % (3 * SIDE);
        let x = if index % 2 == 0 {
            from_edge
        } else {
            WIDTH - from_edge
        };
        let middle = Point::new(x, fallen % journey - 2 * SIDE);
        blocks::draw_shape(canvas, middle, shape, BLOCK.tinted(blocks::ramp(shape)));
    }
    if with_name {
        canvas.title_in(
            Point::new(WIDTH / 2, 6),
            "TETRIS",
            &LETTERS.map(blocks::ramp),
            5,
        );
    }
}
