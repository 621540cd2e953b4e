//! What the player can have in hand, and what each command does to the board.

use core::mem;

use gamekit::{Context, Point};
use numbermaker_board::{
    Area, BoardPoint, Edit, Layout, Motion, Part, PipeBuilder, Reason, Zoom, hub,
};

use crate::play::{DOORSTEP, FAST, Play};
use crate::{sounds, view};

/// What the left button, or Space, does on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Pipe,
    Place(Part),
    Select,
    Delete,
    /// Puts down machines that are being moved, or else a copy of the clipboard.
    Carry(Load),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    /// Where the machines still stand, if they are being moved.
    pub source: Option<Area>,
    /// The cell of theirs that follows the cursor.
    handle: BoardPoint,
    pub turns: usize,
}

/// What the player has hold of.
pub enum Grip {
    Nothing,
    /// A pipe, between two presses of Space.
    KeyPipe(PipeBuilder),
    /// A pipe, while the button is down. `click` is where it went down, until the pointer leaves there.
    PointerPipe {
        pipe: PipeBuilder,
        click: Option<Point>,
    },
    /// One corner of a selection, between two presses of Space.
    KeyCorner(BoardPoint),
    /// The same, while the button is down.
    PointerCorner(BoardPoint),
    /// The selection, until the button comes up.
    Selection,
    /// The ground, which follows the pointer. It was last here.
    Ground(Point),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Pick(Tool),
    Move,
    Copy,
    Paste,
    Turn,
    Swap,
    /// Cancels what is in hand, or else deletes.
    Remove,
    Undo,
    Redo,
    Zoom,
    Rewind,
    Pause,
    Fast,
    /// These two are for the screen around the board to obey.
    Upgrades,
    Menu,
}

impl Play {
    pub fn obey(&mut self, command: Command, context: &mut Context) {
        context.play(sounds::PICK);
        match command {
            Command::Pick(tool) => {
                self.let_go();
                self.tool = tool;
            }
            Command::Move => self.pick_up(context),
            Command::Copy => {
                if let Some(copy) = self.copy_target(context) {
                    self.clipboard = copy;
                    self.obey(Command::Paste, context);
                }
            }
            Command::Paste => match self.clipboard.area() {
                Some(area) => {
                    let load = Load {
                        source: None,
                        handle: area.centre(),
                        turns: 0,
                    };
                    self.obey(Command::Pick(Tool::Carry(load)), context);
                }
                None => self.complain(
                    "Nothing is copied yet. E selects, and C copies.".into(),
                    None,
                ),
            },
            Command::Turn => self.turn(1, context),
            Command::Swap => {
                self.grip = Grip::Nothing;
                self.edit(&Edit::Swap(self.target()), context);
            }
            Command::Remove => self.cancel_or_delete(context),
            Command::Undo => self.undo(context),
            Command::Redo => self.redo(context),
            Command::Zoom => match self.camera.zoom() {
                Zoom::Far => self.zoom_to(Zoom::Near),
                zoom => self.zoom_to(zoom.further(1)),
            },
            Command::Rewind => self.rewind(context),
            Command::Pause => self.paused = !self.paused,
            Command::Fast => self.speed = if self.speed == 1 { FAST } else { 1 },
            Command::Upgrades | Command::Menu => {}
        }
    }

    /// Drops all that refers to the board as it is now.
    pub fn let_go(&mut self) {
        (self.grip, self.selection) = (Grip::Nothing, None);
        if let Tool::Carry(_) = self.tool {
            self.tool = Tool::Pipe;
        }
    }

    /// The pipe that is being dragged.
    pub fn pipe(&self) -> Option<&PipeBuilder> {
        match &self.grip {
            Grip::KeyPipe(pipe) | Grip::PointerPipe { pipe, .. } => Some(pipe),
            _ => None,
        }
    }

    /// The area that is selected, or is being selected.
    pub fn marked(&self) -> Option<Area> {
        match self.grip {
            Grip::KeyCorner(corner) | Grip::PointerCorner(corner) => {
                Some(Area::between(corner, self.cursor))
            }
            _ => self.selection,
        }
    }

    /// What a command acts on.
    fn target(&self) -> Area {
        self.marked().unwrap_or(Area::around(self.cursor, 0))
    }

    fn copy_target(&mut self, context: &mut Context) -> Option<Layout> {
        let copy = self.board().copy(self.target());
        if copy.pieces.is_empty() {
            self.refuse(Reason::NoneOfYours.at(self.target().centre()), context);
            return None;
        }
        Some(copy)
    }

    pub fn pick_up(&mut self, context: &mut Context) {
        if self.copy_target(context).is_some() {
            let area = self.target();
            let handle = if area.contains(self.cursor) {
                self.cursor
            } else {
                area.centre()
            };
            self.let_go();
            self.tool = Tool::Carry(Load {
                source: Some(area),
                handle,
                turns: 0,
            });
        }
    }

    fn motion(&self, load: Load) -> Motion {
        Motion {
            from: load.handle,
            to: self.cursor,
            turns: load.turns,
        }
    }

    /// What is being carried, as it would lie if it were put down now.
    pub fn carried(&self, load: Load) -> Layout {
        match load.source {
            Some(area) => self.board().copy(area).moved(self.motion(load)),
            None => self.clipboard.moved(self.motion(load)),
        }
    }

    /// A copy stays in hand, to be pasted again. Machines that moved stay selected.
    pub fn put_down(&mut self, load: Load, context: &mut Context) {
        let motion = self.motion(load);
        let Some(area) = load.source else {
            self.edit(&Edit::Paste(self.carried(load)), context);
            return;
        };
        let is_unmoved = motion.from == motion.to && motion.turns == 0;
        if is_unmoved || self.edit(&Edit::Move(area, motion), context) {
            (self.tool, self.selection) = (Tool::Pipe, Some(motion.area(area)));
        }
    }

    /// Turns what is in hand, or else what is on the board.
    pub fn turn(&mut self, turns: usize, context: &mut Context) {
        match &mut self.tool {
            Tool::Place(_) => self.facing = self.facing.turned(turns),
            Tool::Carry(load) => load.turns = (load.turns + turns) % 4,
            _ => {
                let (area, was_marked) = (self.target(), self.marked().is_some());
                let motion = Motion::turn(area.centre());
                self.grip = Grip::Nothing;
                if self.edit(&Edit::Move(area, motion), context) && was_marked {
                    self.selection = Some(motion.area(area));
                }
            }
        }
    }

    /// Uses the tool at the cursor. What takes a second press, or a release, is left in `grip`.
    pub fn use_tool(&mut self, pointer: Option<Point>, context: &mut Context) {
        self.selection = None;
        match self.tool {
            Tool::Pipe => match (PipeBuilder::start(self.board(), self.cursor), pointer) {
                (Ok(pipe), None) => self.grip = Grip::KeyPipe(pipe),
                (Ok(pipe), click) => self.grip = Grip::PointerPipe { pipe, click },
                (Err(refusal), _) => self.refuse(refusal, context),
            },
            Tool::Place(part) => {
                if self.edit(&Edit::Place(part, self.cursor, self.facing), context) {
                    self.tool = Tool::Pipe;
                }
            }
            Tool::Select if pointer.is_some() => self.grip = Grip::PointerCorner(self.cursor),
            Tool::Select => self.grip = Grip::KeyCorner(self.cursor),
            Tool::Delete => _ = self.edit(&Edit::Delete(self.cursor), context),
            Tool::Carry(load) => self.put_down(load, context),
        }
    }

    /// Ends what `use_tool` began.
    pub fn finish(&mut self, context: &mut Context) {
        match mem::replace(&mut self.grip, Grip::Nothing) {
            Grip::KeyPipe(pipe) | Grip::PointerPipe { pipe, click: None } => {
                self.lay(pipe, context)
            }
            Grip::PointerPipe { pipe, .. } => {
                self.lay(PipeBuilder::along(pipe.trail()[0], []), context)
            }
            Grip::KeyCorner(corner) | Grip::PointerCorner(corner) => {
                (self.tool, self.selection) =
                    (Tool::Pipe, Some(Area::between(corner, self.cursor)));
            }
            Grip::Selection => {
                if let Tool::Carry(load) = self.tool {
                    self.put_down(load, context);
                }
            }
            Grip::Ground(_) | Grip::Nothing => {}
        }
    }

    /// A drag that never left a switch changes its rule, and one that never left
    /// another machine of the player's selects that.
    fn lay(&mut self, pipe: PipeBuilder, context: &mut Context) {
        if let [cell] = *pipe.trail() {
            let area = Area::around(cell, 0);
            if let Some(rule) = self.board().next_rule(cell) {
                self.edit(&rule, context);
                return;
            } else if self.board().own_nodes(area).next().is_some() {
                self.selection = Some(area);
                return context.play(sounds::PICK);
            }
        }
        self.edit(&Edit::Lay(pipe), context);
    }

    fn cancel_or_delete(&mut self, context: &mut Context) {
        let is_busy = self.pipe().is_some()
            || matches!(self.tool, Tool::Place(_) | Tool::Carry(_) | Tool::Select);
        if is_busy {
            self.obey(Command::Pick(Tool::Pipe), context);
        } else {
            let edit = self
                .selection
                .take()
                .map_or(Edit::Delete(self.cursor), Edit::Clear);
            self.edit(&edit, context);
        }
    }

    /// Zooms about the pointer, or about the cursor, or failing those about the middle.
    pub fn zoom_to(&mut self, zoom: Zoom) {
        let focus = self
            .pointer
            .unwrap_or(view::point(self.camera.centre(self.cursor)));
        let focus = if view::BOARD.contains(focus) {
            focus
        } else {
            view::BOARD.center()
        };
        self.camera.set_zoom(zoom, view::pixel(focus));
        match self.pointer {
            Some(at) => self.point(at),
            None => self.camera.reveal(self.cursor),
        }
    }

    /// Looks at the hub, or at a level as it began.
    pub fn go_home(&mut self) {
        match self.hub() {
            Some(_) => _ = self.camera.centre_on(hub::AREA),
            None => self.camera = view::camera(self.board()),
        }
        if self.pointer.is_none() && self.hub().is_some() {
            self.cursor = DOORSTEP;
        }
        self.follow_camera();
    }
}
