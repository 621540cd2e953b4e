//! What a player has built, apart from any board: to copy, to move, or to save.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use numbermaker_core::{Machine, NodeId, Number, Operation, PipeId, Rule};

use crate::{Area, Board, BoardPoint, Motion, Occupant, Reason, Refusal, Side, Site};

/// Something to place on an empty cell. Only the sandbox offers producers and consumers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Convertor(Operation),
    Producer(Number),
    Consumer(Number),
    Switch,
}

impl Part {
    pub fn machine(self) -> Machine {
        match self {
            Self::Convertor(operation) => Machine::convertor(operation),
            Self::Producer(number) => Machine::producer(number, None),
            Self::Consumer(target) => Machine::consumer(target, 0),
            Self::Switch => Machine::switch(Rule::RoundRobin),
        }
    }
}

/// A machine of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub part: Part,
    pub site: Site,
    /// The numbers inside it.
    pub slots: [Option<Number>; 4],
}

impl Piece {
    pub fn new(part: Part, cell: BoardPoint, facing: Side) -> Self {
        Self {
            part,
            site: Site::new(cell, facing),
            slots: [None; 4],
        }
    }
}

/// A pipe of a layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// From the machine that gives, through each cell, to the one that takes.
    pub trail: Vec<BoardPoint>,
    /// The numbers inside it. Slots past the end of this are empty.
    pub slots: Vec<Option<Number>>,
}

impl Run {
    pub fn new(trail: Vec<BoardPoint>) -> Self {
        Self {
            trail,
            slots: Vec::new(),
        }
    }
}

/// Machines, pipes, and the sides of switches that have priority.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub pieces: Vec<Piece>,
    pub runs: Vec<Run>,
    pub favours: Vec<(BoardPoint, Side)>,
}

impl Layout {
    /// The rectangle that holds its machines, if it has any.
    pub fn area(&self) -> Option<Area> {
        Area::holding(self.pieces.iter().map(|piece| piece.site.cell))
    }

    /// An empty copy, somewhere else.
    pub fn moved(&self, motion: Motion) -> Self {
        let piece = |piece: &Piece| Piece {
            part: piece.part,
            site: Site {
                cell: motion.cell(piece.site.cell),
                facing: piece.site.facing.turned(motion.turns),
                ..piece.site
            },
            slots: [None; 4],
        };
        let run = |run: &Run| Run::new(run.trail.iter().map(|&cell| motion.cell(cell)).collect());
        let favour = |&(cell, side): &(_, Side)| (motion.cell(cell), side.turned(motion.turns));
        Self {
            pieces: self.pieces.iter().map(piece).collect(),
            runs: self.runs.iter().map(run).collect(),
            favours: self.favours.iter().map(favour).collect(),
        }
    }
}

impl Board {
    /// All that the player has built, without its numbers. Boards that look
    /// alike have equal layouts, whatever order they were built in.
    pub fn layout(&self) -> Layout {
        let nodes = || self.factory.machines().map(|(node, _)| node);
        let routes = self.routes.iter().flatten().filter(|route| !route.fixed);
        let mut layout = Layout {
            pieces: nodes()
                .filter(|&node| !self.site(node).fixed)
                .map(|node| self.piece(node))
                .collect(),
            runs: routes.map(|route| Run::new(route.trail())).collect(),
            favours: nodes().filter_map(|node| self.favour_of(node)).collect(),
        };
        layout.pieces.sort_unstable_by_key(|piece| piece.site.cell);
        layout
            .runs
            .sort_unstable_by_key(|run| [run.trail[0], run.trail[1]]);
        layout.favours.sort_unstable_by_key(|&(cell, _)| cell);
        layout
    }

    /// The player's machines in `area`, and the pipes between them.
    pub fn copy(&self, area: Area) -> Layout {
        let nodes: Vec<_> = self.own_nodes(area).collect();
        let pipes = self.pipes_touching(area).into_iter();
        let inner = pipes.filter(|&pipe| self.ends_in(area, pipe) == [true; 2]);
        Layout {
            pieces: nodes.iter().map(|&node| self.piece(node)).collect(),
            runs: inner
                .map(|pipe| Run::new(self.route(pipe).trail()))
                .collect(),
            favours: nodes
                .iter()
                .filter_map(|&node| self.favour_of(node))
                .collect(),
        }
    }

    /// Whether there is room for a copy. What is in `lifted` is about to move, and is not in the way.
    pub fn has_room_for(&self, layout: &Layout, lifted: Option<Area>) -> Result<(), Refusal> {
        let gone = lifted
            .map(|area| self.pipes_touching(area))
            .unwrap_or_default();
        let check = |cell, crossing: Option<Side>| match self.occupant(cell) {
            None => Err(Reason::OffBoard.at(cell)),
            Some(Occupant::Rock) => Err(Reason::Rock.at(cell)),
            Some(Occupant::Node(node)) if lifted.is_some_and(|area| self.is_own_in(area, node)) => {
                Ok(())
            }
            Some(Occupant::Node(_)) => Err(Reason::Occupied.at(cell)),
            Some(pipes) => {
                let mut staying = pipes
                    .strands()
                    .filter(|strand| !gone.contains(&strand.pipe));
                let is_passable =
                    staying.all(|strand| crossing.is_some_and(|way| strand.can_be_crossed(way)));
                is_passable.then_some(()).ok_or(Reason::Occupied.at(cell))
            }
        };
        for piece in &layout.pieces {
            check(piece.site.cell, None)?;
            if lifted.is_none()
                && let Some(spares) = self.spares(piece.part)
            {
                let wanted = layout
                    .pieces
                    .iter()
                    .filter(|other| other.part == piece.part);
                if wanted.count() > spares as usize {
                    return Err(Reason::NoneLeft.at(piece.site.cell));
                }
            }
        }
        for cells in layout.runs.iter().flat_map(|run| run.trail.windows(3)) {
            let (arrival, onward) = (
                cells[0].side_towards(cells[1]),
                cells[1].side_towards(cells[2]),
            );
            check(cells[1], onward.filter(|_| arrival == onward))?;
        }
        Ok(())
    }

    /// A machine of the player's, without its numbers.
    pub(crate) fn piece(&self, node: NodeId) -> Piece {
        let part = match self.factory.machine(node) {
            Machine::Producer(producer) => Part::Producer(producer.number),
            Machine::Consumer(consumer) => Part::Consumer(consumer.target),
            Machine::Convertor(convertor) => Part::Convertor(convertor.operation),
            Machine::Switch(_) => Part::Switch,
            Machine::Intake => unreachable!("the hub is not the player's"),
        };
        Piece {
            part,
            site: self.site(node),
            slots: [None; 4],
        }
    }

    pub(crate) fn favour_of(&self, node: NodeId) -> Option<(BoardPoint, Side)> {
        self.favourite(node)
            .map(|side| (self.site(node).cell, side))
    }

    fn is_own_in(&self, area: Area, node: NodeId) -> bool {
        let site = self.site(node);
        !site.fixed && area.contains(site.cell)
    }

    /// The player's machines in `area`.
    pub fn own_nodes(&self, area: Area) -> impl Iterator<Item = NodeId> {
        let nodes = area.cells().filter_map(|cell| self.node_at(cell));
        nodes.filter(|&node| !self.site(node).fixed)
    }

    /// The pipes that are joined to those machines.
    pub(crate) fn pipes_touching(&self, area: Area) -> BTreeSet<PipeId> {
        self.own_nodes(area)
            .flat_map(|node| self.pipes_at(node))
            .collect()
    }

    /// Whether a pipe's source, and its sink, is among those machines.
    pub(crate) fn ends_in(&self, area: Area, pipe: PipeId) -> [bool; 2] {
        let route = self.route(pipe);
        [route.from, route.to].map(|port| self.is_own_in(area, port.node))
    }
}
