//! The seven shapes, and where a piece's four blocks are.

use serde::{Deserialize, Serialize};

use crate::well::{COLUMNS, VISIBLE_ROWS};

/// A place in the well. Column 0 is on the left, and row 0 is on the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    pub column: i8,
    pub row: i8,
}

impl Cell {
    pub(crate) fn moved(self, right: i8, up: i8) -> Self {
        Self {
            column: self.column + right,
            row: self.row + up,
        }
    }
}

/// A tetromino, named after the letter that it resembles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Shape {
    I,
    J,
    L,
    O,
    S,
    T,
    Z,
}

impl Shape {
    pub const ALL: [Self; 7] = [
        Self::I,
        Self::J,
        Self::L,
        Self::O,
        Self::S,
        Self::T,
        Self::Z,
    ];

    /// The shape as it spawns, in the square that it turns in.
    fn picture(self) -> &'static [&'static [u8]] {
        match self {
            Self::I => &[b"....", b"####", b"....", b"...."],
            Self::J => &[b"#..", b"###", b"..."],
            Self::L => &[b"..#", b"###", b"..."],
            Self::O => &[b"##", b"##"],
            Self::S => &[b".##", b"##.", b"..."],
            Self::T => &[b".#.", b"###", b"..."],
            Self::Z => &[b"##.", b".##", b"..."],
        }
    }
}

/// Where a piece's top points. Every piece spawns facing north.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Facing {
    North,
    East,
    South,
    West,
}

impl Facing {
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Clockwise,
    Anticlockwise,
}

/// A shape at some place and angle. Only [`Well::fits`](crate::Well::fits) knows if it can be there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub(crate) shape: Shape,
    pub(crate) facing: Facing,
    /// The top left cell of the square that the piece turns in.
    pub(crate) corner: Cell,
}

impl Piece {
    /// A new piece: flat side down, centred or half a column left, just above the visible rows.
    pub fn spawn(shape: Shape) -> Self {
        let column = (COLUMNS - shape.picture().len() as i8) / 2;
        Self {
            shape,
            facing: Facing::North,
            corner: Cell {
                column,
                row: VISIBLE_ROWS + 1,
            },
        }
    }

    pub fn shape(self) -> Shape {
        self.shape
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        let picture = self.shape.picture();
        let last = picture.len() as i8 - 1;
        (0..=last)
            .flat_map(move |y| (0..=last).map(move |x| (x, y)))
            .filter(|&(x, y)| picture[y as usize][x as usize] == b'#')
            .map(move |(x, y)| {
                let (right, down) = match self.facing {
                    Facing::North => (x, y),
                    Facing::East => (last - y, x),
                    Facing::South => (last - x, last - y),
                    Facing::West => (y, last - x),
                };
                self.corner.moved(right, -down)
            })
    }

    pub(crate) fn lowest_row(self) -> i8 {
        self.cells()
            .fold(i8::MAX, |lowest, cell| lowest.min(cell.row))
    }

    pub(crate) fn moved(self, right: i8, up: i8) -> Self {
        Self {
            corner: self.corner.moved(right, up),
            ..self
        }
    }

    /// Turned within its square, before any kick.
    pub(crate) fn turned(self, turn: Turn) -> Self {
        let quarters = match turn {
            Turn::Clockwise => 1,
            Turn::Anticlockwise => 3,
        };
        Self {
            facing: Facing::ALL[(self.facing as usize + quarters) % 4],
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The piece's square, top row first.
    fn draw(piece: Piece) -> String {
        let size = piece.shape.picture().len() as i8;
        let mark = |x, y: i8| match piece.cells().any(|cell| cell == piece.corner.moved(x, -y)) {
            true => '#',
            false => '.',
        };
        let row = |y| (0..size).map(|x| mark(x, y)).collect::<String>();
        (0..size).map(row).collect::<Vec<_>>().join("/")
    }

    #[test]
    fn every_shape_turns_through_its_four_srs_states() {
        let states = [
            "..../####/..../.... ..#./..#./..#./..#. ..../..../####/.... .#../.#../.#../.#..",
            "#../###/... .##/.#./.#. .../###/..# .#./.#./##.",
            "..#/###/... .#./.#./.## .../###/#.. ##./.#./.#.",
            "##/## ##/## ##/## ##/##",
            ".##/##./... .#./.##/..# .../.##/##. #../##./.#.",
            ".#./###/... .#./.##/.#. .../###/.#. .#./##./.#.",
            "##./.##/... ..#/.##/.#. .../##./.## .#./##./#..",
        ];
        for (shape, states) in Shape::ALL.into_iter().zip(states) {
            let mut piece = Piece::spawn(shape);
            for state in states.split(' ') {
                assert_eq!(draw(piece), state, "{piece:?}");
                assert_eq!(
                    piece.turned(Turn::Clockwise).turned(Turn::Anticlockwise),
                    piece
                );
                piece = piece.turned(Turn::Clockwise);
            }
            assert_eq!(piece, Piece::spawn(shape));
        }
    }

    #[test]
    fn pieces_spawn_at_the_top_centre() {
        for shape in Shape::ALL {
            let piece = Piece::spawn(shape);
            let columns = piece.cells().map(|cell| cell.column);
            let expected = match shape {
                Shape::I => (3, 6),
                Shape::O => (4, 5),
                _ => (3, 5),
            };
            assert_eq!(
                (columns.clone().min().unwrap(), columns.max().unwrap()),
                expected
            );
            assert_eq!(piece.lowest_row(), VISIBLE_ROWS);
        }
    }
}
