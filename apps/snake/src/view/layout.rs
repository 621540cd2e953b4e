//! Where things go on the screen.

use gamekit::{HEIGHT, Point, Rect, WIDTH};
use snake_rules::{Cell, Direction, Settings, Size};

/// The part of the score bar that holds text.
pub const BAR: Rect = Rect::new(0, 0, WIDTH, 16);
const BELOW_BAR: Rect = Rect::new(0, 20, WIDTH, HEIGHT - 20);
/// This leaves four pixels of wall all round. The top wall covers the bar's lower edge.
const WITHIN_WALLS: Rect = Rect::new(4, 20, WIDTH - 8, HEIGHT - 24);
const MIN_CELL: i32 = 4;

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: Size,
    pub area: Rect,
    /// The side of a cell in pixels.
    pub cell: i32,
    pub wraps: bool,
}

impl Layout {
    /// The largest square cells that fit.
    pub fn fit(Settings { size, rules, .. }: Settings) -> Self {
        let room = if rules.wraps() {
            BELOW_BAR
        } else {
            WITHIN_WALLS
        };
        let (columns, rows) = (i32::from(size.width), i32::from(size.height));
        let cell = (room.width / columns).min(room.height / rows).max(MIN_CELL);
        Self {
            size,
            area: room.centered(columns * cell, rows * cell),
            cell,
            wraps: rules.wraps(),
        }
    }

    pub fn square(&self, cell: Cell) -> Rect {
        let offset = Point::new(cell.x.into(), cell.y.into()) * self.cell;
        Rect::at(self.area.corner() + offset, self.cell, self.cell)
    }
}

/// One pixel in `direction`.
pub fn unit(direction: Direction) -> Point {
    let (x, y) = direction.delta();
    Point::new(x.into(), y.into())
}
