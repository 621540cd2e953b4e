//! What the launcher shows of each game.

use alloc::vec::Vec;

use gamekit::{Canvas, Color, Point, Ramp};

pub const PICTURE_SIZE: Point = Point::new(96, 84);

pub struct Card {
    pub program: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub ramp: Ramp,
    /// Two characters for each pixel: a letter for its ramp, in the kit's order, and its shade.
    picture: &'static str,
}

pub const CARDS: [Card; 3] = [
    Card {
        program: "snake",
        title: "Snake",
        about: "Fill the field, race the autopilot, or play against a friend.",
        ramp: Ramp::Lime,
        picture: include_str!("../pictures/snake.txt"),
    },
    Card {
        program: "tetris",
        title: "Tetris",
        about: "Fill rows with falling pieces: Marathon, Sprint, Ultra or endless.",
        ramp: Ramp::Cyan,
        picture: include_str!("../pictures/tetris.txt"),
    },
    Card {
        program: "numbermaker",
        title: "Numbermaker",
        about: "Build arithmetic out of pipes, in puzzles or one growing factory.",
        ramp: Ramp::Orange,
        picture: include_str!("../pictures/numbermaker.txt"),
    },
];

impl Card {
    pub fn draw_picture(&self, canvas: &mut Canvas, corner: Point) {
        const SHADES: u8 = 8;
        let colors = Vec::from_iter(Color::all());
        for (y, line) in (0..).zip(self.picture.lines()) {
            for (x, &[ramp, shade]) in (0..).zip(line.as_bytes().as_chunks().0) {
                let index = (ramp - b'a') * SHADES + (shade - b'0');
                canvas.set(corner.offset(x, y), colors[usize::from(index)]);
            }
        }
    }
}
