//! A drag, from press to release.
//!
//! The builder follows the pointer anywhere, legal or not, so that the player
//! sees where a pipe goes wrong and can back out of it. It only reads the
//! board. Nothing changes until it is applied as an [`Edit`](crate::Edit).

use alloc::{vec, vec::Vec};

use numbermaker_core::Direction;

use crate::{Board, BoardPoint, Occupant, Reason, Refusal, Side};

/// The cells that a drag has touched, and the way that numbers will flow along them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipeBuilder {
    /// Begins at a machine or a pipe. Each cell is a neighbour of the one before, and none
    /// comes twice, except that a loop ends where it began.
    trail: Vec<BoardPoint>,
    direction: Option<Direction>,
}

/// What releasing a legal drag would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// That of the port where the drag began: with `In`, numbers flow against the drag.
    pub direction: Direction,
    /// It ends on an empty cell.
    pub makes_switch: bool,
}

impl PipeBuilder {
    /// Begins a drag at a machine, on a pipe, or on the empty cell that a free port points at.
    pub fn start(board: &Board, cell: BoardPoint) -> Result<Self, Refusal> {
        let opens_here = |side: Side| {
            let node = board.node_at(cell.neighbour(side))?;
            let port = board.port(node, side.opposite())?;
            board
                .pipe_at(node, port.side)
                .is_none()
                .then_some(port.cell)
        };
        let origin = match board.occupant(cell) {
            Some(Occupant::Node(_) | Occupant::Pipe(_)) => Some(cell),
            Some(Occupant::Bridge { .. }) => return Err(Reason::OnBridge.at(cell)),
            Some(Occupant::Empty) => Side::ALL.into_iter().find_map(opens_here),
            _ => None,
        };
        let mut drag = Self::along(origin.ok_or(Reason::NoMachine.at(cell))?, []);
        drag.drag_to(board, cell);
        Ok(drag)
    }

    /// A drag that went from `origin` through these sides, one cell each.
    pub fn along(origin: BoardPoint, moves: impl IntoIterator<Item = Side>) -> Self {
        let mut drag = Self {
            trail: vec![origin],
            direction: None,
        };
        moves.into_iter().for_each(|side| drag.step(side));
        drag
    }

    /// A drag that touched these cells. It is for [`plan`](Self::plan) to find fault with them.
    pub(crate) fn through(trail: &[BoardPoint]) -> Option<Self> {
        let moves = trail.windows(2).map(|pair| pair[0].side_towards(pair[1]));
        let drag = Self::along(*trail.first()?, moves.collect::<Option<Vec<_>>>()?);
        (drag.trail == trail).then_some(drag)
    }

    pub fn trail(&self) -> &[BoardPoint] {
        &self.trail
    }

    pub fn head(&self) -> BoardPoint {
        self.trail[self.trail.len() - 1]
    }

    /// The direction of the port that the drag left by. A switch leaves it open.
    pub fn direction(&self) -> Option<Direction> {
        self.direction
    }

    /// Follows the pointer. Going back to a cell of the trail retracts to it.
    /// The cells that a fast drag skipped are filled in, by way of ports if it
    /// jumped from or to a machine.
    pub fn drag_to(&mut self, board: &Board, cell: BoardPoint) {
        let cell = board.size().clamp(cell);
        let is_jump = self.head().distance(cell) > 1;
        if is_jump && !self.retract_to(cell) {
            if let [origin] = self.trail[..]
                && let Some(doorstep) = nearest_doorstep(board, origin, cell, None)
            {
                self.walk_to(doorstep);
                self.remember_direction(board);
            }
            // A pipe under the pointer may be only on the way, so it causes no detour.
            if board.node_at(cell).is_some()
                && let Some(doorstep) = nearest_doorstep(board, cell, self.head(), self.direction)
            {
                self.walk_to(doorstep);
            }
        }
        self.walk_to(cell);
        self.remember_direction(board);
    }

    /// What a release would do now, or the first thing wrong along the trail.
    pub fn plan(&self, board: &Board) -> Result<Plan, Refusal> {
        let (origin, head, last) = (self.trail[0], self.head(), self.trail.len() - 1);
        let heading = |n: usize| self.trail[n].side_towards(*self.trail.get(n + 1)?);

        let mut arrival = heading(0).ok_or(Reason::NotDragged.at(origin))?;
        let start = free_side(board, origin, arrival).map_err(|reason| reason.at(origin))?;
        let mut end = None;

        for n in 1..=last {
            let (cell, onward) = (self.trail[n], heading(n));
            let verdict = match (board.occupant(cell), onward) {
                (None, _) => Err(Reason::OffBoard),
                (Some(Occupant::Empty), _) => Ok(()),
                (Some(Occupant::Rock), _) => Err(Reason::Rock),
                (Some(Occupant::Node(_)), Some(_)) => Err(Reason::ThroughMachine),
                (Some(_), None) => {
                    free_side(board, cell, arrival.opposite()).map(|direction| end = direction)
                }
                (Some(Occupant::Pipe(strand)), Some(onward))
                    if onward == arrival && strand.can_be_crossed(onward) =>
                {
                    Ok(())
                }
                (Some(Occupant::Pipe(_) | Occupant::Bridge { .. }), Some(_)) => {
                    Err(Reason::CrookedBridge)
                }
            };
            verdict.map_err(|reason| reason.at(cell))?;
            arrival = onward.unwrap_or(arrival);
        }

        // Between switches and pipes the flow follows the drag, unless the first has nothing to give.
        let has_input = |node| {
            board
                .ports(node)
                .any(|port| port.direction == Direction::In)
        };
        let is_fed = board.node_at(origin).is_none_or(has_input);
        let by_default = if is_fed {
            Direction::Out
        } else {
            Direction::In
        };
        match (start, end) {
            (Some(Direction::Out), Some(Direction::Out)) => Err(Reason::TwoOutputs.at(head)),
            (Some(Direction::In), Some(Direction::In)) => Err(Reason::TwoInputs.at(head)),
            _ => Ok(Plan {
                direction: (start.or(end.map(Direction::opposite))).unwrap_or(by_default),
                makes_switch: board.occupant(head) == Some(Occupant::Empty),
            }),
        }
    }

    fn remember_direction(&mut self, board: &Board) {
        self.direction = match self.trail[..] {
            [origin, next, ..] => (board.node_at(origin).zip(origin.side_towards(next)))
                .and_then(|(node, side)| board.port(node, side))
                .map(|port| port.direction),
            _ => None,
        };
    }

    /// Steps to `goal` through the cells that a straight line would touch.
    fn walk_to(&mut self, goal: BoardPoint) {
        let start = self.head();
        let (width, height) = (i32::from(goal.x - start.x), i32::from(goal.y - start.y));
        let across = if width < 0 { Side::West } else { Side::East };
        let down = if height < 0 { Side::North } else { Side::South };
        let (width, height) = (width.abs(), height.abs());
        let (mut x, mut y) = (0, 0);
        while x < width || y < height {
            // Which does the line meet first, the next column or the next row?
            if (2 * x + 1) * height <= (2 * y + 1) * width {
                x += 1;
                self.step(across);
            } else {
                y += 1;
                self.step(down);
            }
        }
    }

    fn step(&mut self, side: Side) {
        let cell = self.head().neighbour(side);
        let closes_loop = cell == self.trail[0] && self.trail.len() > 2;
        if closes_loop || !self.retract_to(cell) {
            // A drag that goes on through its own machine starts again from there.
            if self.head() == self.trail[0] {
                self.trail.truncate(1);
            }
            self.trail.push(cell);
        }
    }

    fn retract_to(&mut self, cell: BoardPoint) -> bool {
        let place = self.trail.iter().position(|&touched| touched == cell);
        place.inspect(|n| self.trail.truncate(n + 1)).is_some()
    }
}

/// Checks that a pipe can join this side of what is in `cell`. Any free side of a
/// switch or a pipe will do, in either direction: that is `None`.
fn free_side(board: &Board, cell: BoardPoint, side: Side) -> Result<Option<Direction>, Reason> {
    match board.occupant(cell) {
        Some(Occupant::Node(node)) => match board.port(node, side) {
            _ if board.pipe_at(node, side).is_some() => Err(Reason::PortTaken),
            None if !board.is_switch(node) => Err(Reason::NoPort),
            port => Ok(port.map(|port| port.direction)),
        },
        Some(Occupant::Pipe(strand)) if board.route(strand.pipe).fixed => Err(Reason::Fixed),
        Some(Occupant::Pipe(strand)) if [strand.entry, strand.exit].contains(&side) => {
            Err(Reason::AlongPipe)
        }
        Some(Occupant::Pipe(_)) => Ok(None),
        Some(Occupant::Bridge { .. }) => Err(Reason::OnBridge),
        _ => Err(Reason::NoMachine),
    }
}

/// Of the cells that free sides of what is in `cell` open onto, the nearest
/// to `other_end`. It skips ports that have the same direction as that end.
fn nearest_doorstep(
    board: &Board,
    cell: BoardPoint,
    other_end: BoardPoint,
    other_direction: Option<Direction>,
) -> Option<BoardPoint> {
    let suits = |direction: Option<Direction>| direction.is_none() || direction != other_direction;
    (Side::ALL.into_iter())
        .filter(|&side| free_side(board, cell, side).is_ok_and(suits))
        .map(|side| cell.neighbour(side))
        .filter(|&doorstep| board.size().contains(doorstep))
        .min_by_key(|doorstep| doorstep.distance(other_end))
}
