//! What a player can do to a board, and the rules for it.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use numbermaker_core::{Direction, Machine, NodeId, PipeId};

use crate::change::Action;
use crate::{
    Area, Board, BoardPoint, Change, Layout, Motion, Occupant, Part, Piece, PipeBuilder, Port,
    Reason, Refusal, Run, Side,
};

/// One step that can be undone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Ends a drag. Where it begins or ends on a pipe, that gets a switch.
    Lay(PipeBuilder),
    /// Places a part that faces a side.
    Place(Part, BoardPoint, Side),
    /// Exchanges `a` and `b` of each convertor in an area.
    Swap(Area),
    /// Gives priority to one side of a switch, or to none.
    Favour(BoardPoint, Option<Side>),
    /// Removes a machine with its pipes, or a whole pipe: at a bridge, the upper one.
    Delete(BoardPoint),
    /// Removes the player's machines and pipes that reach into an area.
    Clear(Area),
    /// Moves and turns the player's machines in an area. Their pipes follow them.
    Move(Area, Motion),
    Paste(Layout),
    /// Puts a layout in place of all that the player has built.
    Replace(Layout),
}

impl Board {
    pub fn apply(&mut self, edit: &Edit) -> Result<Change, Refusal> {
        let mut change = Change::default();
        match self.attempt(edit, &mut change) {
            Ok(()) => Ok(change),
            Err(refusal) => {
                self.revert(change);
                Err(refusal)
            }
        }
    }

    fn attempt(&mut self, edit: &Edit, change: &mut Change) -> Result<(), Refusal> {
        match *edit {
            Edit::Lay(ref drag) => self.lay(drag, change),
            Edit::Place(part, cell, facing) => self.place(Piece::new(part, cell, facing), change),
            Edit::Swap(area) => self.swap(area, change),
            Edit::Favour(cell, side) => self.favour(cell, side, change),
            Edit::Delete(cell) => self.delete(cell, change),
            Edit::Clear(area) => {
                self.clear(area, change);
                if change.actions.is_empty() {
                    return Err(Reason::NothingThere.at(area.centre()));
                }
                Ok(())
            }
            Edit::Move(area, motion) => self.carry(area, motion, change),
            Edit::Paste(ref layout) => {
                self.has_room_for(layout, None)?;
                self.build(layout, change)
            }
            Edit::Replace(ref layout) => {
                self.clear(self.size().whole(), change);
                for (cell, _) in self.layout().favours {
                    self.favour(cell, None, change)?;
                }
                self.build(layout, change)
            }
        }
    }

    /// The edit that moves the switch at `cell` on to its next rule: round robin,
    /// then priority for each side that has a rival in the same direction.
    pub fn next_rule(&self, cell: BoardPoint) -> Option<Edit> {
        let node = self.node_at(cell).filter(|&node| self.is_switch(node))?;
        let has_rival =
            |p: &Port| (self.ports(node)).any(|q| q != *p && q.direction == p.direction);
        let done = self
            .ports(node)
            .position(|p| Some(p.side) == self.favourite(node));
        let mut remaining = self.ports(node).skip(done.map_or(0, |n| n + 1));
        Some(Edit::Favour(
            cell,
            remaining.find(has_rival).map(|p| p.side),
        ))
    }

    fn lay(&mut self, drag: &PipeBuilder, change: &mut Change) -> Result<(), Refusal> {
        let plan = drag.plan(self)?;
        let mut trail = drag.trail().to_vec();
        for end in [trail[0], drag.head()] {
            match self.occupant(end) {
                Some(Occupant::Pipe(_)) => self.act(Action::Split(end), change),
                Some(Occupant::Empty) => {
                    self.place(Piece::new(Part::Switch, end, Side::North), change)?
                }
                _ => {}
            }
        }
        if plan.direction == Direction::In {
            trail.reverse();
        }
        self.act(Action::Lay(Run::new(trail)), change);
        Ok(())
    }

    fn place(&mut self, piece: Piece, change: &mut Change) -> Result<(), Refusal> {
        self.can_place(piece.part, piece.site.cell)?;
        self.act(Action::Add(piece), change);
        Ok(())
    }

    pub fn can_place(&self, part: Part, cell: BoardPoint) -> Result<(), Refusal> {
        match self.occupant(cell) {
            _ if self.spares(part) == Some(0) => Err(Reason::NoneLeft.at(cell)),
            Some(Occupant::Empty) => Ok(()),
            Some(_) => Err(Reason::Occupied.at(cell)),
            None => Err(Reason::OffBoard.at(cell)),
        }
    }

    /// Checks each piece and pipe as it goes, since a layout may come from a file.
    pub(crate) fn build(&mut self, layout: &Layout, change: &mut Change) -> Result<(), Refusal> {
        layout
            .pieces
            .iter()
            .try_for_each(|&piece| self.place(piece, change))?;
        layout
            .runs
            .iter()
            .try_for_each(|run| self.join(run.clone(), change))?;
        self.restore_favours(&layout.favours, change);
        Ok(())
    }

    /// Lays a pipe from an output to an input, both of which are there already.
    pub(crate) fn join(&mut self, run: Run, change: &mut Change) -> Result<(), Refusal> {
        let origin = run.trail.first().copied().unwrap_or(BoardPoint::new(0, 0));
        let drag = PipeBuilder::through(&run.trail).ok_or(Reason::NotDragged.at(origin))?;
        drag.plan(self)?;
        let last = run.trail.len() - 1;
        for (end, next, direction) in [(0, 1, Direction::Out), (last, last - 1, Direction::In)] {
            let cell = run.trail[end];
            let node = self.node_at(cell).ok_or(Reason::NoMachine.at(cell))?;
            let port = cell
                .side_towards(run.trail[next])
                .and_then(|side| self.port(node, side));
            if port.is_some_and(|port| port.direction != direction) {
                return Err(Reason::NoPort.at(cell));
            }
        }
        self.act(Action::Lay(run), change);
        Ok(())
    }

    /// A side whose pipe did not come along loses its priority.
    pub(crate) fn restore_favours(&mut self, favours: &[(BoardPoint, Side)], change: &mut Change) {
        for &(cell, side) in favours {
            _ = self.favour(cell, Some(side), change);
        }
    }

    fn swap(&mut self, area: Area, change: &mut Change) -> Result<(), Refusal> {
        let is_convertor =
            |&node: &NodeId| matches!(self.factory.machine(node), Machine::Convertor(_));
        let nodes: Vec<_> = self.own_nodes(area).filter(is_convertor).collect();
        if nodes.is_empty() {
            let is_fixed = self
                .node_at(area.centre())
                .as_ref()
                .is_some_and(is_convertor);
            let reason = if is_fixed {
                Reason::Fixed
            } else {
                Reason::NotAConvertor
            };
            return Err(reason.at(area.centre()));
        }
        for node in nodes {
            self.act(Action::Swap(self.site(node).cell), change);
        }
        Ok(())
    }

    fn favour(
        &mut self,
        cell: BoardPoint,
        new: Option<Side>,
        change: &mut Change,
    ) -> Result<(), Refusal> {
        let node = self.node_at(cell).filter(|&node| self.is_switch(node));
        let node = node.ok_or(Reason::NotASwitch.at(cell))?;
        if new.is_some_and(|side| self.port(node, side).is_none()) {
            return Err(Reason::NoPort.at(cell));
        }
        let old = self.favourite(node);
        self.act(Action::Favour { cell, old, new }, change);
        Ok(())
    }

    fn delete(&mut self, cell: BoardPoint, change: &mut Change) -> Result<(), Refusal> {
        match self.occupant(cell) {
            None | Some(Occupant::Empty) => return Err(Reason::NothingThere.at(cell)),
            Some(Occupant::Rock) => {}
            Some(Occupant::Pipe(strand) | Occupant::Bridge { over: strand, .. }) => {
                self.remove_pipes([strand.pipe].into(), change);
            }
            // A fixed machine stays, but gives up the player's pipes. Between
            // neighbours there is no cell by which to delete one.
            Some(Occupant::Node(node)) => {
                self.remove_pipes(self.pipes_at(node).collect(), change);
                self.remove_machines(Area::around(cell, 0), change);
            }
        }
        if change.actions.is_empty() {
            return Err(Reason::Fixed.at(cell));
        }
        Ok(())
    }

    fn clear(&mut self, area: Area, change: &mut Change) {
        let mut pipes = BTreeSet::new();
        for occupant in area.cells().filter_map(|cell| self.occupant(cell)) {
            match occupant {
                Occupant::Node(node) => pipes.extend(self.pipes_at(node)),
                other => pipes.extend(other.strands().map(|strand| strand.pipe)),
            }
        }
        self.remove_pipes(pipes, change);
        self.remove_machines(area, change);
    }

    /// Spares the level's own. Also removes any switch that is left with no pipes.
    fn remove_pipes(&mut self, pipes: BTreeSet<PipeId>, change: &mut Change) {
        for pipe in pipes {
            let route = self.route(pipe);
            if route.fixed {
                continue;
            }
            let ends = [route.from.cell, route.to.cell];
            self.lift(pipe, change);
            for end in ends {
                if let Some(node) = self.node_at(end)
                    && self.is_switch(node)
                    && self.pipes_at(node).next().is_none()
                {
                    self.remove_machines(Area::around(end, 0), change);
                }
            }
        }
    }

    pub(crate) fn lift(&mut self, pipe: PipeId, change: &mut Change) {
        let route = self.route(pipe).clone();
        // The switch would forget this by itself, but then an undo could not bring it back.
        for Port {
            node, cell, side, ..
        } in [route.from, route.to]
        {
            if self.favourite(node) == Some(side) {
                self.act(
                    Action::Favour {
                        cell,
                        old: Some(side),
                        new: None,
                    },
                    change,
                );
            }
        }
        self.act(Action::Lift(Run::new(route.trail())), change);
    }

    /// Removes the player's machines in `area`, which must have no pipes.
    pub(crate) fn remove_machines(&mut self, area: Area, change: &mut Change) {
        for node in self.own_nodes(area).collect::<Vec<_>>() {
            self.act(Action::Remove(self.piece(node)), change);
        }
    }
}
