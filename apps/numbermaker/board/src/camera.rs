//! The one conversion between pixels and cells.

use crate::{Area, BoardPoint, Port, Size};

/// The side of a cell at the nearest zoom, in pixels.
pub const CELL: i32 = 20;

/// How large cells are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    Near,
    Middle,
    Far,
}

impl Zoom {
    pub const ALL: [Self; 3] = [Self::Near, Self::Middle, Self::Far];

    /// The side of a cell, in pixels.
    pub fn cell(self) -> i32 {
        [CELL, 12, 6][self as usize]
    }

    /// So many levels further out, or nearer if negative, as far as there are any.
    pub fn further(self, levels: i32) -> Self {
        Self::ALL[(self as i32 + levels).clamp(0, Self::Far as i32) as usize]
    }
}

/// A pixel, counted from the screen's top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScreenPoint {
    pub x: i32,
    pub y: i32,
}

impl ScreenPoint {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub const fn shifted(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

/// Which part of a board shows in a window on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Camera {
    x: Axis,
    y: Axis,
    zoom: Zoom,
}

/// One dimension of a camera, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Axis {
    window_start: i32,
    window_end: i32,
    cells: i32,
    cell_length: i32,
    /// Where on the screen the board begins.
    origin: i32,
}

impl Axis {
    fn new(window_start: i32, window_end: i32, cells: i16) -> Self {
        let mut axis = Self {
            window_start,
            window_end,
            cells: cells.into(),
            cell_length: CELL,
            origin: window_start,
        };
        axis.scroll(0);
        axis
    }

    fn spare(self) -> i32 {
        self.window_end - self.window_start - self.cells * self.cell_length
    }

    fn scroll(&mut self, by: i32) {
        self.origin = match self.spare() {
            spare @ 0.. => self.window_start + spare / 2,
            spare => (self.origin - by).clamp(self.window_start + spare, self.window_start),
        };
    }

    /// Scrolls as little as it takes to show `start..end`.
    fn reveal(&mut self, start: i32, end: i32) {
        self.scroll((start - self.window_start).min(0) + (end - self.window_end).max(0));
    }

    fn cell(self, pixel: i32) -> i16 {
        (pixel - self.origin).div_euclid(self.cell_length) as i16
    }

    /// Changes the size of cells, and keeps what is at `pixel` there if it can.
    fn zoom(&mut self, cell_length: i32, pixel: i32) {
        self.origin = pixel - (pixel - self.origin) * cell_length / self.cell_length;
        self.cell_length = cell_length;
        self.scroll(0);
    }

    /// Puts the cells from `first` to `last` in the middle. Returns whether they all show.
    fn centre_on(&mut self, first: i16, last: i16) -> bool {
        let [start, end] = [first, last + 1].map(|cell| i32::from(cell) * self.cell_length);
        self.origin = (self.window_start + self.window_end - start - end) / 2;
        self.scroll(0);
        end - start <= self.window_end - self.window_start
    }
}

impl Camera {
    /// Shows the top left of a board in the window from `start` up to, but not
    /// including, `end`. A board smaller than the window is centred.
    pub fn new(start: ScreenPoint, end: ScreenPoint, board: Size) -> Self {
        Self {
            x: Axis::new(start.x, end.x, board.width),
            y: Axis::new(start.y, end.y, board.height),
            zoom: Zoom::Near,
        }
    }

    pub fn zoom(&self) -> Zoom {
        self.zoom
    }

    /// Zooms about `pixel`.
    pub fn set_zoom(&mut self, zoom: Zoom, pixel: ScreenPoint) {
        self.zoom = zoom;
        self.x.zoom(zoom.cell(), pixel.x);
        self.y.zoom(zoom.cell(), pixel.y);
    }

    /// Puts `area` in the middle of the window. Returns whether all of it shows.
    pub fn centre_on(&mut self, Area { first, last }: Area) -> bool {
        self.x.centre_on(first.x, last.x) & self.y.centre_on(first.y, last.y)
    }

    /// Shows all of `area`, from as near as it can.
    pub fn frame(&mut self, area: Area) {
        for zoom in Zoom::ALL {
            self.set_zoom(zoom, ScreenPoint::new(0, 0));
            if self.centre_on(area) {
                break;
            }
        }
    }

    /// The cell under a pixel. It may be off the board.
    pub fn to_board(&self, pixel: ScreenPoint) -> BoardPoint {
        BoardPoint::new(self.x.cell(pixel.x), self.y.cell(pixel.y))
    }

    /// The top left pixel of a cell.
    pub fn to_screen(&self, cell: BoardPoint) -> ScreenPoint {
        let length = self.zoom.cell();
        ScreenPoint::new(self.x.origin, self.y.origin)
            .shifted(i32::from(cell.x) * length, i32::from(cell.y) * length)
    }

    pub fn centre(&self, cell: BoardPoint) -> ScreenPoint {
        let half = self.zoom.cell() / 2;
        self.to_screen(cell).shifted(half, half)
    }

    /// The middle of a port's arrow, which is just inside its machine's cell.
    pub fn port_centre(&self, port: Port) -> ScreenPoint {
        let (dx, dy) = port.side.offset();
        let reach = self.zoom.cell() / 2 - 1;
        (self.centre(port.cell)).shifted(i32::from(dx) * reach, i32::from(dy) * reach)
    }

    pub fn shows(&self, pixel: ScreenPoint) -> bool {
        (self.x.window_start..self.x.window_end).contains(&pixel.x)
            && (self.y.window_start..self.y.window_end).contains(&pixel.y)
    }

    /// The cells that reach into the window, on the board or off it.
    pub fn visible(&self) -> Area {
        let first = ScreenPoint::new(self.x.window_start, self.y.window_start);
        let last = ScreenPoint::new(self.x.window_end - 1, self.y.window_end - 1);
        Area::between(self.to_board(first), self.to_board(last))
    }

    /// Whether the board is too large for the window.
    pub fn can_scroll(&self) -> bool {
        self.x.spare() < 0 || self.y.spare() < 0
    }

    /// Looks further right and down, as far as the board goes.
    pub fn scroll(&mut self, dx: i32, dy: i32) {
        self.x.scroll(dx);
        self.y.scroll(dy);
    }

    /// Brings `cell` and its neighbours into view.
    pub fn reveal(&mut self, cell: BoardPoint) {
        let (corner, length) = (self.to_screen(cell), self.zoom.cell());
        self.x.reveal(corner.x - length, corner.x + 2 * length);
        self.y.reveal(corner.y - length, corner.y + 2 * length);
    }
}
