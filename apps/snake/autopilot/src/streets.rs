//! One-way streets: even rows run right, odd rows left, even columns up and odd
//! columns down.
//!
//! ```text
//!     ^       ^
//!   > . > a > c > . >
//!     ^   v   ^   v        a and b are partners:
//!   < . < d < b < . <      each may go to c or to d
//!         v       v
//! ```
//!
//! So each cell has two exits: one goes clockwise round its own 2x2 block, and
//! one goes across to the next block. It shares both with one *partner* cell.
//! Whichever exit the snake takes, the other is left for the partner, which is
//! why a snake on the streets meets no dead end but its own tail.
//!
//! An odd side leaves a strip of cells that are in no block. `loops` gives those an exit.

use alloc::vec::Vec;

use snake_rules::{Cell, Direction, Snake};

use crate::field::{Field, Map, Spot};
use crate::loops::{Loops, left_of};

/// The index of the exit that stays in the block.
pub const ROUND: usize = 0;
/// The index of the exit that leaves the block. It may be a wall.
pub const ACROSS: usize = 1;

/// A point where four cells meet: the centre of a block, or a corner between blocks.
///
/// The snake always has a centre on its right and a corner on its left. A move
/// `ROUND` brings it to a new corner, and a move `ACROSS` to a new centre.
#[derive(Clone, Copy)]
pub struct Post(u16);

impl Post {
    /// One more than the highest [`Post::index`].
    pub fn count(field: &Field) -> usize {
        field.size().area() / 2
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy)]
pub struct Junction {
    pub exits: [Spot; 2],
    /// The cells whose `ROUND` and `ACROSS` exits lead here.
    pub entries: [Spot; 2],
    /// A wall if the `ACROSS` exit is one.
    pub partner: Spot,
    /// The posts that are new to a snake that comes in by each entry.
    pub posts: [Post; 2],
}

pub struct Streets(Map<Junction>);

impl Streets {
    /// None if the streets would not lead to every cell.
    pub fn new(field: &Field, rocks: &[Cell]) -> Option<Self> {
        Loops::candidates(field)
            .map(|loops| Self::between(field, rocks, &loops))
            .find(|streets| streets.are_connected(field))
    }

    /// Each cell's `ROUND` exit is along its loop. Where two loops run side by side in
    /// opposite directions, both get an `ACROSS` exit to the other.
    fn between(field: &Field, rocks: &[Cell], loops: &Loops) -> Self {
        let walls = [Spot::WALL; 2];
        let mut map = field.map(Junction {
            exits: walls,
            entries: walls,
            partner: Spot::WALL,
            posts: [Post(0); 2],
        });
        let may_cross = |spot, round| {
            loops.way(spot) == Some(round) && is_with_traffic(field.cell(spot), left_of(round))
        };
        for cell in field.size().cells() {
            let spot = field.spot(cell);
            map[spot].posts = posts(field, loops.block_cell(spot));
            let Some(round) = loops.way(spot) else {
                continue;
            };
            let mut exits = [field.neighbour(spot, round), Spot::WALL];
            let across = field.neighbour(spot, left_of(round));
            let partner = field.neighbour(across, round);
            if may_cross(spot, round) && may_cross(partner, round.opposite()) {
                exits[ACROSS] = across;
                map[spot].partner = partner;
                map[across].entries[ACROSS] = spot;
            }
            map[spot].exits = exits;
            map[exits[ROUND]].entries[ROUND] = spot;
        }
        join_rocks(field, rocks, &mut map);
        Self(map)
    }

    fn are_connected(&self, field: &Field) -> bool {
        let mut seen = field.map(false);
        seen[Spot::WALL] = true;
        let spots = field.size().cells().map(|cell| field.spot(cell));
        let mut open = Vec::from_iter(spots.filter(|&spot| !field.is_rock(spot)).take(1));
        let mut count = 0;
        while let Some(spot) = open.pop() {
            if !core::mem::replace(&mut seen[spot], true) {
                count += 1;
                open.extend(self.at(spot).exits);
            }
        }
        count == field.capacity()
    }

    /// Whether the whole snake lies along the streets, and need not reverse to go on.
    pub fn carry(&self, field: &Field, snake: &Snake) -> bool {
        let is_exit = |cell, way| {
            let spot = field.spot(cell);
            let next = field.neighbour(spot, way);
            next != Spot::WALL && self.at(spot).exits.contains(&next)
        };
        let mut behind_head = snake.segments().skip(1);
        behind_head.all(|segment| is_exit(segment.cell, segment.exited))
            && !is_exit(snake.head().cell, snake.heading().opposite())
    }

    pub fn at(&self, spot: Spot) -> &Junction {
        &self.0[spot]
    }

    /// Whether each step of `route` takes an exit of the spot before it.
    pub fn lead(&self, start: Spot, route: &[Spot]) -> bool {
        let before = [&start].into_iter().chain(route);
        before
            .zip(route)
            .all(|(&from, to)| self.at(from).exits.contains(to))
    }
}

/// Whether a move goes the way of its row or column. Two that do never undo each other.
fn is_with_traffic(cell: Cell, way: Direction) -> bool {
    match way {
        Direction::Right => cell.y.is_multiple_of(2),
        Direction::Left => !cell.y.is_multiple_of(2),
        Direction::Up => cell.x.is_multiple_of(2),
        Direction::Down => !cell.x.is_multiple_of(2),
    }
}

/// Numbers the outer corner and the centre of a cell's block.
fn posts(field: &Field, cell: Cell) -> [Post; 2] {
    let size = field.size();
    let (columns, rows) = (u16::from(size.width / 2), u16::from(size.height / 2));
    let (x, y) = (u16::from(cell.x), u16::from(cell.y));
    let (column, row) = (x.div_ceil(2) % columns, y.div_ceil(2) % rows);
    // Walls join all the corners along them into one.
    let on_wall = !field.rules().wraps() && (column == 0 || row == 0);
    let corner = if on_wall { 0 } else { row * columns + column };
    [Post(corner), Post(rows * columns + y / 2 * columns + x / 2)]
}

/// Gives the corners of each rock one number, as they are all one obstacle.
fn join_rocks(field: &Field, rocks: &[Cell], map: &mut Map<Junction>) {
    let mut parent: Vec<u16> = (0..Post::count(field) as u16).collect();
    let root = |parent: &[u16], mut post: Post| {
        while parent[post.index()] != post.0 {
            post = Post(parent[post.index()]);
        }
        post
    };
    for rock in rocks {
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            root(
                &parent,
                map[field.spot(Cell::new(rock.x + dx, rock.y + dy))].posts[ROUND],
            )
        });
        let lowest = corners
            .iter()
            .fold(u16::MAX, |lowest, corner| lowest.min(corner.0));
        for corner in corners {
            parent[corner.index()] = lowest;
        }
    }
    for cell in field.size().cells() {
        let corner = &mut map[field.spot(cell)].posts[ROUND];
        *corner = root(&parent, *corner);
    }
}
