//! Draws a level. Every frame is drawn whole, from the cells that are in view.

pub mod art;
pub mod bars;
mod distant;
mod hand;
mod hub;
pub mod machines;
mod numbers;
mod pipes;
mod remark;

use alloc::vec::Vec;

use gamekit::{Canvas, Point, Ramp, Rect, Sprite, WIDTH};
use numbermaker_board::{
    Area, Board, BoardPoint, CELL, Camera, Occupant, ScreenPoint, Side, Size, Zoom,
};

use crate::play::Play;
use crate::toolbar;

pub const GOALS: Rect = Rect::new(0, 0, WIDTH, 12);
pub const BOARD: Rect = Rect::new(0, GOALS.bottom(), WIDTH, 7 * CELL);
pub const REMARK: Rect = Rect::new(0, BOARD.bottom(), WIDTH, 11);
pub const HINTS: Rect = Rect::new(0, REMARK.bottom(), WIDTH, 20);
pub const TOOLBAR: Rect = Rect::new(0, HINTS.bottom(), WIDTH, 17);

/// How a level first appears on the screen: as near as shows all of its own machines.
pub fn camera(board: &Board) -> Camera {
    let sites = board.factory().machines().map(|(node, _)| board.site(node));
    let surroundings = sites
        .filter(|site| site.fixed)
        .flat_map(|site| Area::around(site.cell, 1).cells());
    let mut camera = camera_in(BOARD, board.size());
    if let Some(area) = Area::holding(surroundings.map(|cell| board.size().clamp(cell))) {
        camera.frame(area);
    }
    camera
}

pub fn camera_in(window: Rect, board: Size) -> Camera {
    let start = ScreenPoint::new(window.x, window.y);
    Camera::new(start, start.shifted(window.width, window.height), board)
}

pub fn point(pixel: ScreenPoint) -> Point {
    Point::new(pixel.x, pixel.y)
}

pub fn pixel(point: Point) -> ScreenPoint {
    ScreenPoint::new(point.x, point.y)
}

fn cell_area(camera: &Camera, cell: BoardPoint) -> Rect {
    let length = camera.zoom().cell();
    Rect::at(point(camera.to_screen(cell)), length, length)
}

fn screen_area(camera: &Camera, area: Area) -> Rect {
    let (first, last) = (cell_area(camera, area.first), cell_area(camera, area.last));
    Rect::at(
        first.corner(),
        last.right() - first.x,
        last.bottom() - first.y,
    )
}

/// One pixel towards `side`.
fn unit(side: Side) -> Point {
    let (dx, dy) = side.offset();
    Point::new(dx.into(), dy.into())
}

/// Turns art that was drawn pointing east.
fn pointing(sprite: Sprite, side: Side) -> Sprite {
    sprite.rotated(side as i32 - Side::East as i32)
}

pub fn centered_sprite(canvas: &mut Canvas, centre: Point, sprite: Sprite) {
    canvas.sprite(
        centre.offset(-sprite.width() / 2, -sprite.height() / 2),
        sprite,
    );
}

/// The whole screen. With `in_hand`, it includes the cursor and what goes with that.
pub fn draw(canvas: &mut Canvas, play: &Play, in_hand: bool) {
    let mut window = canvas.clipped(BOARD);
    factory(&mut window, play);
    bars::scroll_bars(&mut window, play);
    canvas.fill(REMARK, Ramp::Slate.shade(1));
    if in_hand {
        hand::draw(&mut canvas.clipped(BOARD), play);
        bars::pause_tag(canvas, play);
        hub::announcement(canvas, play);
        play.countdown.draw(canvas, BOARD.center().offset(0, -42));
        remark::draw(canvas, play);
    }
    bars::goals(canvas, play);
    bars::hints(canvas, play);
    toolbar::draw(canvas, play);
}

/// The board and all that is on it, from the ground up.
pub fn factory(canvas: &mut Canvas, play: &Play) {
    let (board, camera) = (play.board(), &play.camera);
    ground(canvas, play);

    // One pass over the cells in view. What must lie on top is noted for later.
    let (mut strands, mut bridges, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for cell in camera.visible().cells() {
        match board.occupant(cell) {
            None | Some(Occupant::Empty) => {}
            Some(Occupant::Rock) => rock(canvas, cell_area(camera, cell), cell),
            Some(Occupant::Node(node)) => nodes.push(node),
            Some(Occupant::Pipe(strand)) => strands.push((cell, strand)),
            Some(Occupant::Bridge { under, over }) => {
                strands.push((cell, under));
                bridges.push((cell, over));
            }
        }
    }
    pipes::draw(canvas, play, &strands, &bridges, &nodes);
    hub::building(canvas, play);
    nodes
        .iter()
        .for_each(|&node| machines::node(canvas, play, node));
    for toss in &play.tosses {
        numbers::toss(canvas, camera, toss);
    }
}

/// A chequerboard, whose squares are several cells wide from afar.
fn ground(canvas: &mut Canvas, play: &Play) {
    let camera = &play.camera;
    let whole = screen_area(camera, play.board().size().whole());
    if whole.intersection(canvas.clip()) != canvas.clip() {
        canvas.clear(Ramp::Night.shade(0));
    }
    let mut canvas = canvas.clipped(whole);
    canvas.clear(Ramp::Night.shade(2));
    let side = if camera.zoom() == Zoom::Far { 3 } else { 1 };
    let square = |cell: BoardPoint| BoardPoint::new(cell.x / side, cell.y / side);
    let Area { first, last } = camera.visible();
    for BoardPoint { x, y } in Area::between(square(first), square(last)).cells() {
        if (x + y) & 1 == 1 {
            let corner = BoardPoint::new(x * side, y * side);
            let area = Area::between(corner, corner.shifted(side - 1, side - 1));
            canvas.fill(screen_area(camera, area), Ramp::Night.shade(3));
        }
    }
}

fn rock(canvas: &mut Canvas, area: Rect, cell: BoardPoint) {
    let rock = art::ROCKS[(cell.x * 3 + cell.y * 5) as usize % art::ROCKS.len()];
    let [width, height] =
        [rock.width(), rock.height()].map(|length| (length * area.width + CELL - 1) / CELL);
    centered_sprite(canvas, area.center(), rock.resized(width, height));
}
