//! Cells, directions and sizes.

use core::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::SettingsError;

/// A place on the field, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub x: u8,
    pub y: u8,
}

impl Cell {
    pub const fn new(x: u8, y: u8) -> Self {
        Self { x, y }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Up,
    Right,
    Down,
    Left,
}

impl Direction {
    /// Clockwise from `Up`, in the order of `direction as usize`.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    pub const fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// What one move adds to x and y.
    pub const fn delta(self) -> (i8, i8) {
        match self {
            Self::Up => (0, -1),
            Self::Right => (1, 0),
            Self::Down => (0, 1),
            Self::Left => (-1, 0),
        }
    }
}

/// The size of a field in cells. It prints and parses as `32x18`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: u8,
    pub height: u8,
}

impl Size {
    pub const MIN: Self = Self::new(4, 4);
    /// What fits a 320x200 screen at 4 pixels a cell, under a 20 pixel score bar.
    pub const MAX: Self = Self::new(80, 45);

    pub const fn new(width: u8, height: u8) -> Self {
        Self { width, height }
    }

    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| Cell::new(x, y)))
    }

    /// The position of `cell` in [`Size::cells`].
    pub const fn index(self, cell: Cell) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }

    /// The cell next to `cell`, unless that is over the edge.
    pub(crate) fn neighbour(self, cell: Cell, direction: Direction) -> Option<Cell> {
        let (dx, dy) = direction.delta();
        let x = cell.x.checked_add_signed(dx)?;
        let y = cell.y.checked_add_signed(dy)?;
        (x < self.width && y < self.height).then_some(Cell::new(x, y))
    }

    /// The cell next to `cell` when opposite edges meet.
    pub(crate) fn wrapping_neighbour(self, cell: Cell, direction: Direction) -> Cell {
        self.neighbour(cell, direction).unwrap_or(match direction {
            Direction::Up => Cell::new(cell.x, self.height - 1),
            Direction::Right => Cell::new(0, cell.y),
            Direction::Down => Cell::new(cell.x, 0),
            Direction::Left => Cell::new(self.width - 1, cell.y),
        })
    }

    pub(crate) fn validate(self) -> Result<Self, SettingsError> {
        let fits = (Self::MIN.width..=Self::MAX.width).contains(&self.width)
            && (Self::MIN.height..=Self::MAX.height).contains(&self.height);
        fits.then_some(self).ok_or(SettingsError::Size)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let (width, height) = text.split_once(['x', 'X']).ok_or(SettingsError::Size)?;
        match (width.parse(), height.parse()) {
            (Ok(width), Ok(height)) => Self::new(width, height).validate(),
            _ => Err(SettingsError::Size),
        }
    }
}
