//! The field as a graph, with walls, rocks and wrapping edges worked out once.

use alloc::{vec, vec::Vec};
use core::ops::{Index, IndexMut};

use snake_rules::{Board, Cell, Direction, Rules, Settings, Size, Tile};

/// A number of moves, or a time in moves from now.
pub type Moves = i32;

/// Later than anything that happens, yet safe to add to.
pub const NEVER: Moves = 1 << 15;

/// The number of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot(u16);

impl Spot {
    /// Stands for every wall and rock, which spares the searches a special case.
    pub const WALL: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A value for each spot, [`Spot::WALL`] included.
#[derive(Clone)]
pub struct Map<T>(Vec<T>);

impl<T> Index<Spot> for Map<T> {
    type Output = T;

    fn index(&self, spot: Spot) -> &T {
        &self.0[spot.index()]
    }
}

impl<T> IndexMut<Spot> for Map<T> {
    fn index_mut(&mut self, spot: Spot) -> &mut T {
        &mut self.0[spot.index()]
    }
}

impl<T> Map<T> {
    pub fn swap(&mut self, a: Spot, b: Spot) {
        self.0.swap(a.index(), b.index());
    }
}

pub struct Field {
    settings: Settings,
    /// In the order of [`Direction::ALL`].
    neighbours: Map<[Spot; 4]>,
}

impl Field {
    pub fn new(board: &Board) -> Self {
        let mut field = Self {
            settings: board.settings(),
            neighbours: Map(Vec::new()),
        };
        field.neighbours = field.map([Spot::WALL; 4]);
        for cell in field
            .size()
            .cells()
            .filter(|&cell| board.tile(cell) != Tile::Rock)
        {
            let spot = field.spot(cell);
            for direction in Direction::ALL {
                if let Some(next) = board.neighbour(cell, direction)
                    && board.tile(next) != Tile::Rock
                {
                    field.neighbours[spot][direction as usize] = field.spot(next);
                }
            }
        }
        field
    }

    pub fn rules(&self) -> Rules {
        self.settings.rules
    }

    pub fn size(&self) -> Size {
        self.settings.size
    }

    pub fn capacity(&self) -> usize {
        self.settings.capacity()
    }

    /// One more than the highest [`Spot::index`].
    pub fn spot_count(&self) -> usize {
        self.size().area() + 1
    }

    pub fn spot(&self, cell: Cell) -> Spot {
        Spot(self.size().index(cell) as u16 + 1)
    }

    /// `spot` must not be the wall.
    pub fn cell(&self, spot: Spot) -> Cell {
        let (index, width) = (spot.0 - 1, u16::from(self.size().width));
        Cell::new((index % width) as u8, (index / width) as u8)
    }

    /// Rocks never shut a cell in, so only they have no way out.
    pub fn is_rock(&self, spot: Spot) -> bool {
        self.neighbours[spot] == [Spot::WALL; 4]
    }

    pub fn spots(&self, cells: &[Cell]) -> Vec<Spot> {
        cells.iter().map(|&cell| self.spot(cell)).collect()
    }

    pub fn map<T: Clone>(&self, value: T) -> Map<T> {
        Map(vec![value; self.spot_count()])
    }

    pub fn neighbours(&self, spot: Spot) -> &[Spot; 4] {
        &self.neighbours[spot]
    }

    pub fn neighbour(&self, spot: Spot, direction: Direction) -> Spot {
        self.neighbours[spot][direction as usize]
    }

    pub fn direction(&self, from: Spot, to: Spot) -> Option<Direction> {
        Direction::ALL
            .into_iter()
            .find(|&direction| self.neighbour(from, direction) == to)
    }
}
