//! Cells and their sides.

use core::fmt;

/// A cell, counted from the board's top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BoardPoint {
    pub x: i16,
    pub y: i16,
}

impl BoardPoint {
    pub const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    pub fn neighbour(self, side: Side) -> Self {
        let (dx, dy) = side.offset();
        self.shifted(dx, dy)
    }

    pub const fn shifted(self, dx: i16, dy: i16) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }

    /// The side that this cell shares with `other`, if they are neighbours.
    pub fn side_towards(self, other: Self) -> Option<Side> {
        match (other.x - self.x, other.y - self.y) {
            (0, -1) => Some(Side::North),
            (1, 0) => Some(Side::East),
            (0, 1) => Some(Side::South),
            (-1, 0) => Some(Side::West),
            _ => None,
        }
    }

    /// The number of steps between neighbours that it takes to reach `other`.
    pub fn distance(self, other: Self) -> u32 {
        u32::from(self.x.abs_diff(other.x)) + u32::from(self.y.abs_diff(other.y))
    }
}

impl fmt::Display for BoardPoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    /// Clockwise.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// The side that is so many quarter turns on, clockwise.
    pub fn turned(self, quarters: usize) -> Self {
        Self::ALL[(self as usize + quarters) % 4]
    }

    pub fn opposite(self) -> Self {
        self.turned(2)
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Self::North | Self::South)
    }

    pub fn offset(self) -> (i16, i16) {
        [(0, -1), (1, 0), (0, 1), (-1, 0)][self as usize]
    }
}

/// A board's extent, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: i16,
    pub height: i16,
}

impl Size {
    pub const fn new(width: i16, height: i16) -> Self {
        Self { width, height }
    }

    pub fn contains(self, cell: BoardPoint) -> bool {
        (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y)
    }

    /// The nearest cell that is on the board.
    pub fn clamp(self, cell: BoardPoint) -> BoardPoint {
        let x = cell.x.clamp(0, self.width - 1);
        BoardPoint::new(x, cell.y.clamp(0, self.height - 1))
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = BoardPoint> {
        self.whole().cells()
    }

    pub fn whole(self) -> Area {
        Area::between(
            BoardPoint::new(0, 0),
            BoardPoint::new(self.width - 1, self.height - 1),
        )
    }

    pub(crate) fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    pub(crate) fn index(self, cell: BoardPoint) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }
}

/// A rectangle of cells. Both corners are inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub first: BoardPoint,
    pub last: BoardPoint,
}

impl Area {
    /// From any two opposite corners.
    pub fn between(a: BoardPoint, b: BoardPoint) -> Self {
        Self {
            first: BoardPoint::new(a.x.min(b.x), a.y.min(b.y)),
            last: BoardPoint::new(a.x.max(b.x), a.y.max(b.y)),
        }
    }

    /// `cell`, and `margin` more on every side.
    pub fn around(cell: BoardPoint, margin: i16) -> Self {
        Self::between(cell.shifted(-margin, -margin), cell.shifted(margin, margin))
    }

    /// The smallest that holds all of `cells`, if there are any.
    pub fn holding(cells: impl IntoIterator<Item = BoardPoint>) -> Option<Self> {
        let areas = cells.into_iter().map(|cell| Self::around(cell, 0));
        areas.reduce(|a, b| Self {
            first: Self::between(a.first, b.first).first,
            last: Self::between(a.last, b.last).last,
        })
    }

    pub fn contains(self, cell: BoardPoint) -> bool {
        (self.first.x..=self.last.x).contains(&cell.x)
            && (self.first.y..=self.last.y).contains(&cell.y)
    }

    pub fn centre(self) -> BoardPoint {
        BoardPoint::new(
            self.first.x.midpoint(self.last.x),
            self.first.y.midpoint(self.last.y),
        )
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = BoardPoint> {
        let row = move |y| (self.first.x..self.last.x + 1).map(move |x| BoardPoint::new(x, y));
        (self.first.y..self.last.y + 1).flat_map(row)
    }
}

/// Takes the cell `from` to `to`, and turns everything else about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion {
    pub from: BoardPoint,
    pub to: BoardPoint,
    /// Quarter turns, clockwise.
    pub turns: usize,
}

impl Motion {
    /// A quarter turn on the spot.
    pub fn turn(pivot: BoardPoint) -> Self {
        Self {
            from: pivot,
            to: pivot,
            turns: 1,
        }
    }

    pub fn cell(self, cell: BoardPoint) -> BoardPoint {
        let offset = (cell.x - self.from.x, cell.y - self.from.y);
        let (dx, dy) = (0..self.turns % 4).fold(offset, |(dx, dy), _| (-dy, dx));
        self.to.shifted(dx, dy)
    }

    pub fn area(self, area: Area) -> Area {
        Area::between(self.cell(area.first), self.cell(area.last))
    }
}
