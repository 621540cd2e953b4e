//! The picture behind the first menu, made of the game's own parts.

use alloc::vec::Vec;

use gamekit::{Canvas, Point, Ramp, Rect};
use snake_rules::{Cell, Direction, Segment, Size, State};

use super::field::Field;
use super::layout::Layout;
use super::pose::Pose;
use super::tube::CELL;

const LAYOUT: Layout = Layout {
    size: Size::new(23, 15),
    area: Rect::new(-1, -1, 23 * 14, 15 * 14),
    cell: 14,
    wraps: true,
};
const APPLES: [Cell; 3] = [Cell::new(19, 2), Cell::new(2, 1), Cell::new(21, 12)];
const ROCKS: [Cell; 2] = [Cell::new(0, 11), Cell::new(21, 0)];
const TAIL: Cell = Cell::new(4, 3);
/// The way from the tail to the head. A capital has a bulge.
const PATH: &str = "lllddrrrddlLlddrrddrrrrrrrrrrrrrrrRruurruulllUurruu";

pub fn draw(canvas: &mut Canvas) -> Field {
    let mut field = Field::new(canvas, LAYOUT, &ROCKS);
    let mut body = Vec::<Segment>::new();
    let mut cell = TAIL;
    for step in PATH.chars() {
        let direction = match step.to_ascii_lowercase() {
            'u' => Direction::Up,
            'd' => Direction::Down,
            'l' => Direction::Left,
            _ => Direction::Right,
        };
        let entered = body.last().map_or(direction, |last| last.exited);
        body.push(Segment {
            cell,
            entered,
            exited: direction,
            bulge: step.is_uppercase(),
        });
        let (x, y) = direction.delta();
        cell = Cell::new(cell.x.wrapping_add_signed(x), cell.y.wrapping_add_signed(y));
    }
    body.reverse();
    let pose = Pose {
        body,
        vacated: None,
        skin: Ramp::Lime,
        slide: CELL,
        eating: false,
        digesting: false,
        tongue: Some(cell),
        state: State::Playing,
        flushed: 0,
    };
    field.draw(canvas, &APPLES, &[pose]);
    canvas.title(Point::new(160, 3), "SNAKE", Ramp::Lime, 4);
    field
}
