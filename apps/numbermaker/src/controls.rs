//! What the keys and the pointer do to a level. Both move the same cursor and
//! use the same tools.

use gamekit::{Button, Context, Input, Key, Point};
use numbermaker_board::{BoardPoint, Part, PipeBuilder, ScreenPoint, Side};
use numbermaker_core::Number;

use crate::play::Play;
use crate::tools::{Command, Grip, Tool};
use crate::{toolbar, view};

/// A pointer that moves no further than this while its button is down has clicked.
const CLICK_SLACK: i32 = 3;
/// A port's arrow sticks out of its cell, and catches a pipe this near its centre: 3/10 of a cell.
const PORT_REACH_TENTHS: i32 = 3;
/// A pipe dragged this near the edge of the view scrolls it.
const SCROLL_MARGIN: i32 = 8;
/// Pixels a tick.
const SCROLL_SPEED: i32 = 3;
/// With Ctrl, an arrow key moves the cursor so many cells.
const STRIDE: usize = 5;

const DIGITS: [Key; 10] = [
    Key::Key0,
    Key::Key1,
    Key::Key2,
    Key::Key3,
    Key::Key4,
    Key::Key5,
    Key::Key6,
    Key::Key7,
    Key::Key8,
    Key::Key9,
];

impl Play {
    /// The command of the button, or of the key, that `input` presses.
    pub fn command(&self, input: Input) -> Option<Command> {
        match input {
            Input::PointerPress(Button::Left, at) => {
                toolbar::button_at(self, at).map(|b| b.command)
            }
            Input::Press(Key::Delete | Key::Backspace) => Some(Command::Remove),
            Input::Press(key) => toolbar::button_for(self, key).map(|b| b.command),
            _ => None,
        }
    }

    pub fn input(&mut self, input: Input, context: &mut Context) {
        if matches!(input, Input::Press(_) | Input::PointerPress(..)) {
            self.complaint = None;
        }
        match input {
            Input::Press(key) | Input::Repeat(key) if let Some(side) = arrow(key) => {
                let strides = context.is_held(Key::LControl) || context.is_held(Key::RControl);
                (0..if strides { STRIDE } else { 1 }).for_each(|_| self.walk(side));
            }
            Input::Press(key) if self.type_number(key) => {}
            _ if let Some(command) = self.command(input) => self.obey(command, context),
            Input::Press(key) => self.press_key(key, context),
            Input::PointerMove(at) => self.point(at),
            Input::PointerPress(button, at) => self.press_button(button, at, context),
            Input::PointerRelease(Button::Left | Button::Middle, at) if !self.is_key_grip() => {
                self.point(at);
                self.finish(context);
            }
            Input::Wheel(notches, at) => self.wheel(notches, at, context),
            _ => {}
        }
    }

    fn is_key_grip(&self) -> bool {
        matches!(self.grip, Grip::KeyPipe(_) | Grip::KeyCorner(_))
    }

    /// Scrolls for one tick, if WASD or a drag at the edge of the view asks for that.
    pub fn scroll(&mut self, context: &Context) {
        let inner = view::BOARD.inset(SCROLL_MARGIN);
        let tug = (self.pointer).filter(|_| {
            matches!(
                self.grip,
                Grip::PointerPipe { .. } | Grip::PointerCorner(_) | Grip::Selection
            )
        });
        let tug = tug.unwrap_or(inner.center());
        let wish = |key, tugged| i32::from(context.is_held(key) || tugged);
        let dx = wish(Key::D, tug.x >= inner.right()) - wish(Key::A, tug.x < inner.x);
        let dy = wish(Key::S, tug.y >= inner.bottom()) - wish(Key::W, tug.y < inner.y);
        if (dx, dy) != (0, 0) {
            self.camera.scroll(dx * SCROLL_SPEED, dy * SCROLL_SPEED);
            self.follow_camera();
        }
    }

    /// Brings the cursor along after the view has moved.
    pub fn follow_camera(&mut self) {
        match self.pointer {
            Some(at) => self.point(at),
            None => self.keep_cursor_in_view(),
        }
    }

    fn keep_cursor_in_view(&mut self) {
        let (area, centre) = (
            view::BOARD.inset(self.camera.zoom().cell() / 2),
            self.camera.centre(self.cursor),
        );
        let x = centre.x.clamp(area.x, area.right() - 1);
        let y = centre.y.clamp(area.y, area.bottom() - 1);
        self.cursor = (self.board().size()).clamp(self.camera.to_board(ScreenPoint::new(x, y)));
        self.drag_to(self.cursor);
    }

    fn walk(&mut self, side: Side) {
        if matches!(self.grip, Grip::Nothing) || self.is_key_grip() {
            self.pointer = None;
            self.cursor = self.board().size().clamp(self.cursor.neighbour(side));
            self.selection.take_if(|area| !area.contains(self.cursor));
            self.camera.reveal(self.cursor);
            self.drag_to(self.cursor);
        }
    }

    fn press_key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Spacebar | Key::Return | Key::NumpadEnter => {
                if self.is_key_grip() {
                    self.finish(context);
                } else if let Grip::Nothing = self.grip {
                    self.pointer = None;
                    self.use_tool(None, context);
                }
            }
            Key::OemPlus | Key::NumpadAdd => self.zoom_to(self.camera.zoom().further(-1)),
            Key::OemMinus | Key::NumpadSubtract => self.zoom_to(self.camera.zoom().further(1)),
            Key::Home => self.go_home(),
            _ => {}
        }
    }

    /// The number of the producer or consumer that is about to be placed.
    fn number_in_hand(&mut self) -> Option<&mut Number> {
        match &mut self.tool {
            Tool::Place(Part::Producer(number) | Part::Consumer(number)) => Some(number),
            _ => None,
        }
    }

    /// Returns whether the key was meant for that number.
    fn type_number(&mut self, key: Key) -> bool {
        let Some(number) = self.number_in_hand() else {
            return false;
        };
        let typed = match (key, (0..).zip(DIGITS).find(|&(_, digit)| digit == key)) {
            (Key::Backspace, _) => Some(*number / 10),
            (Key::OemMinus, _) => number.checked_neg(),
            (_, Some((digit, _))) => {
                let digit = if *number < 0 { -digit } else { digit };
                number.checked_mul(10).and_then(|n| n.checked_add(digit))
            }
            _ => return false,
        };
        *number = typed.unwrap_or(*number);
        true
    }

    fn wheel(&mut self, notches: i8, at: Point, context: &mut Context) {
        self.point(at);
        if let Some(number) = self.number_in_hand() {
            *number = number.saturating_sub(notches.into());
        } else if let Tool::Place(_) | Tool::Carry(_) = self.tool {
            self.turn(notches.rem_euclid(4) as usize, context);
        } else {
            self.zoom_to(self.camera.zoom().further(notches.signum().into()));
        }
    }

    pub fn point(&mut self, at: Point) {
        match &mut self.grip {
            Grip::KeyPipe(_) | Grip::KeyCorner(_) => return,
            Grip::Ground(last) => {
                self.camera.scroll(last.x - at.x, last.y - at.y);
                *last = at;
            }
            Grip::PointerPipe { click, .. } => {
                click.take_if(|start| !is_near(*start, at, CLICK_SLACK));
            }
            Grip::Nothing | Grip::PointerCorner(_) | Grip::Selection => {}
        }
        self.pointer = Some(at);
        let y = at.y.clamp(view::BOARD.y, view::BOARD.bottom() - 1);
        let cell = self.camera.to_board(ScreenPoint::new(at.x, y));

        // First out of any port that caught the pipe, so that it follows the pointer's own way.
        self.drag_to(self.cursor);
        self.cursor = self.board().size().clamp(cell);
        self.drag_to(self.cursor);
        if let Some(machine) = self.port_under(at) {
            self.drag_to(machine);
        }
    }

    /// The cell of a neighbouring machine whose free port reaches out to `at`.
    fn port_under(&self, at: Point) -> Option<BoardPoint> {
        let (board, reach) = (
            self.board(),
            self.camera.zoom().cell() * PORT_REACH_TENTHS / 10,
        );
        Side::ALL.into_iter().find_map(|side| {
            let port = board.port(board.node_at(self.cursor.neighbour(side))?, side.opposite())?;
            let centre = view::point(self.camera.port_centre(port));
            let is_free = board.pipe_at(port.node, port.side).is_none();
            let is_outside = board.node_at(self.cursor).is_none();
            (is_free && is_outside && is_near(centre, at, reach)).then_some(port.cell)
        })
    }

    fn press_button(&mut self, button: Button, at: Point, context: &mut Context) {
        if button != Button::Right {
            self.grip = Grip::Nothing;
        }
        self.point(at);
        if !view::BOARD.contains(at) {
            return;
        }
        // A drag from one selected machine is still a pipe. Only a larger selection is dragged away.
        let selected = self.selection.filter(|area| area.contains(self.cursor));
        let is_ground = PipeBuilder::start(self.board(), self.cursor).is_err();
        match button {
            Button::Right if self.selection.is_some() && selected.is_none() => {
                self.selection = None
            }
            Button::Right => self.obey(Command::Remove, context),
            Button::Middle => self.grip = Grip::Ground(at),
            Button::Left if selected.is_some_and(|area| area.first != area.last) => {
                self.pick_up(context);
                self.grip = Grip::Selection;
            }
            Button::Left
                if self.tool == Tool::Pipe
                    && is_ground
                    && (self.camera.can_scroll() || self.selection.is_some()) =>
            {
                (self.grip, self.selection) = (Grip::Ground(at), None);
            }
            Button::Left => {
                self.use_tool(Some(at), context);
                self.point(at);
            }
        }
    }
}

fn arrow(key: Key) -> Option<Side> {
    match key {
        Key::ArrowUp => Some(Side::North),
        Key::ArrowRight => Some(Side::East),
        Key::ArrowDown => Some(Side::South),
        Key::ArrowLeft => Some(Side::West),
        _ => None,
    }
}

fn is_near(a: Point, b: Point, slack: i32) -> bool {
    (a.x - b.x).abs() <= slack && (a.y - b.y).abs() <= slack
}
