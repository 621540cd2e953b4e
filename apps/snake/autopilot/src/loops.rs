//! Closed loops that take in every free cell once. The streets then join them up.
//!
//! Each 2x2 block is a clockwise loop. An odd side leaves a strip, one cell wide,
//! which is taken in by detours from the blocks beside it:
//!
//! ```text
//!   . > . > s
//!   ^       v        s is the strip
//!   . < . < s
//! ```
//!
//! Where edges wrap, a whole strip can instead be a *ring* round the field. A
//! field with two odd sides needs one, since detours take cells in pairs.

use snake_rules::{Cell, Direction};

use crate::field::{Field, Map, Spot};

#[derive(Clone, Copy, PartialEq)]
enum Ring {
    None,
    LastRow,
    LastColumn,
}

pub struct Loops {
    /// Rocks and the wall have none.
    ways: Map<Option<Direction>>,
    block_cells: Map<Cell>,
}

impl Loops {
    /// The ways to cover the field, best first: a ring is a barrier to crossing that edge.
    pub fn candidates(field: &Field) -> impl Iterator<Item = Self> {
        let (size, wraps) = (field.size(), field.rules().wraps());
        let rings = [
            (Ring::None, true),
            (Ring::LastRow, wraps && size.height % 2 == 1),
            (Ring::LastColumn, wraps && size.width % 2 == 1),
        ];
        let rings = rings.into_iter().filter(|&(_, fits)| fits);
        rings.filter_map(|(ring, _)| Self::new(field, ring))
    }

    /// None if rocks keep some of a strip from any detour.
    fn new(field: &Field, ring: Ring) -> Option<Self> {
        let size = field.size();
        let (last_x, last_y) = (size.width / 2 * 2 - 1, size.height / 2 * 2 - 1);
        let is_in_block = |cell: &Cell| cell.x <= last_x && cell.y <= last_y;
        let mut loops = Self {
            ways: field.map(None),
            block_cells: field.map(Cell::new(0, 0)),
        };
        for cell in size.cells() {
            let spot = field.spot(cell);
            loops.block_cells[spot] = Cell::new(cell.x.min(last_x), cell.y.min(last_y));
            loops.ways[spot] = match ring {
                _ if field.is_rock(spot) => None,
                _ if is_in_block(&cell) => Some(clockwise(cell)),
                Ring::LastRow if cell.y > last_y => Some(Direction::Right),
                Ring::LastColumn if cell.x > last_x => Some(Direction::Up),
                _ => None,
            };
        }
        for cell in size.cells().filter(is_in_block) {
            loops.make_detour(field, cell);
        }
        let mut spots = size.cells().map(|cell| field.spot(cell));
        spots
            .all(|spot| field.is_rock(spot) || loops.ways[spot].is_some())
            .then_some(loops)
    }

    /// Leads the step from `cell` through the two cells on its left, if they have no loop yet.
    fn make_detour(&mut self, field: &Field, cell: Cell) {
        let (from, way) = (field.spot(cell), clockwise(cell));
        let first = field.neighbour(from, left_of(way));
        let second = field.neighbour(first, way);
        let is_spare = |spot| spot != Spot::WALL && self.ways[spot].is_none();
        if is_spare(first) && is_spare(second) {
            self.ways[from] = Some(left_of(way));
            self.ways[first] = Some(way);
            self.ways[second] = Some(left_of(way).opposite());
            self.block_cells[first] = cell;
            self.block_cells[second] = field.cell(field.neighbour(from, way));
        }
    }

    /// Where a cell's loop goes on.
    pub fn way(&self, spot: Spot) -> Option<Direction> {
        self.ways[spot]
    }

    /// The cell itself, or for one of a strip, the cell of a block that it lies beside.
    pub fn block_cell(&self, spot: Spot) -> Cell {
        self.block_cells[spot]
    }
}

pub fn left_of(way: Direction) -> Direction {
    Direction::ALL[(way as usize + 3) % 4]
}

/// The way round a cell's block.
fn clockwise(cell: Cell) -> Direction {
    match (cell.x % 2, cell.y % 2) {
        (0, 0) => Direction::Right,
        (1, 0) => Direction::Down,
        (1, 1) => Direction::Left,
        _ => Direction::Up,
    }
}
