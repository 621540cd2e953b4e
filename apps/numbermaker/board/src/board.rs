//! What lies where. The methods that change it are in `change.rs`.

use alloc::{vec, vec::Vec};

use numbermaker_core::{
    Consumer, Direction, Factory, Machine, NodeId, Operation, PipeId, Rule, Socket,
};

use crate::{BoardPoint, Part, Side, Size};

/// What is in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    Empty,
    Rock,
    Node(NodeId),
    Pipe(Strand),
    /// The upper pipe is the one that runs north and south, whichever was laid first.
    Bridge {
        under: Strand,
        over: Strand,
    },
}

impl Occupant {
    /// The pipes in the cell, from the ground up.
    pub fn strands(self) -> impl Iterator<Item = Strand> {
        let strands = match self {
            Self::Pipe(strand) => [Some(strand), None],
            Self::Bridge { under, over } => [Some(under), Some(over)],
            Self::Empty | Self::Rock | Self::Node(_) => [None; 2],
        };
        strands.into_iter().flatten()
    }
}

/// The piece of a pipe that runs through one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strand {
    pub pipe: PipeId,
    /// Its slot in Core's pipe.
    pub slot: u32,
    pub entry: Side,
    pub exit: Side,
}

impl Strand {
    /// Whether a pipe that heads for `heading` can bridge this one.
    pub(crate) fn can_be_crossed(self, heading: Side) -> bool {
        self.entry == self.exit.opposite() && heading != self.entry && heading != self.exit
    }
}

/// A place on a machine where numbers go in or come out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    pub node: NodeId,
    pub cell: BoardPoint,
    pub side: Side,
    pub direction: Direction,
}

impl Port {
    /// The cell that the port opens onto.
    pub fn doorstep(self) -> BoardPoint {
        self.cell.neighbour(self.side)
    }
}

/// How a machine stands on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub cell: BoardPoint,
    /// The side of its first socket, which holds a convertor's result.
    pub facing: Side,
    /// A convertor's `a` and `b` have changed sides.
    pub swapped: bool,
    /// A level may wall off sides that could have had a port.
    pub(crate) open: [bool; 4],
    /// It belongs to the level, and cannot be deleted.
    pub fixed: bool,
}

impl Site {
    pub fn new(cell: BoardPoint, facing: Side) -> Self {
        Self {
            cell,
            facing,
            swapped: false,
            open: [true; 4],
            fixed: false,
        }
    }

    pub fn socket(self, side: Side) -> Socket {
        match Socket::ALL[(side as usize + 4 - self.facing as usize) % 4] {
            Socket::A if self.swapped => Socket::B,
            Socket::B if self.swapped => Socket::A,
            socket => socket,
        }
    }
}

/// How a pipe lies on the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub from: Port,
    pub to: Port,
    /// One for each slot, in order. A pipe between neighbours has a slot but no cell.
    pub cells: Vec<BoardPoint>,
    /// It belongs to the level, and cannot be deleted.
    pub fixed: bool,
}

impl Route {
    /// Its cells, with a machine's at each end.
    pub fn trail(&self) -> Vec<BoardPoint> {
        [&[self.from.cell], &self.cells[..], &[self.to.cell]].concat()
    }
}

/// What the player may place, besides switches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Supply {
    Everything,
    /// So many more of each convertor, by `Operation`.
    Counted([u32; Operation::ALL.len()]),
    /// Any number of these convertors, by `Operation`.
    Unlocked([bool; Operation::ALL.len()]),
}

/// A factory, laid out on a grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    size: Size,
    cells: Vec<Occupant>,
    pub(crate) factory: Factory,
    /// By `NodeId::index`.
    pub(crate) sites: Vec<Option<Site>>,
    /// By `PipeId::index`.
    pub(crate) routes: Vec<Option<Route>>,
    pub(crate) supply: Supply,
}

impl Board {
    /// An empty board, on which any part may be placed.
    pub(crate) fn new(size: Size) -> Self {
        Self {
            size,
            cells: vec![Occupant::Empty; size.area()],
            factory: Factory::default(),
            sites: Vec::new(),
            routes: Vec::new(),
            supply: Supply::Everything,
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn factory(&self) -> &Factory {
        &self.factory
    }

    /// What is in `cell`, in constant time. `None` if that is off the board.
    pub fn occupant(&self, cell: BoardPoint) -> Option<Occupant> {
        (self.size.contains(cell)).then(|| self.cells[self.size.index(cell)])
    }

    pub fn node_at(&self, cell: BoardPoint) -> Option<NodeId> {
        match self.occupant(cell)? {
            Occupant::Node(node) => Some(node),
            _ => None,
        }
    }

    /// Panics if the node has been removed.
    pub fn site(&self, node: NodeId) -> Site {
        self.sites[node.index()].expect("the node is on the board")
    }

    /// Panics if the pipe has been removed.
    pub fn route(&self, pipe: PipeId) -> &Route {
        (self.routes[pipe.index()].as_ref()).expect("the pipe is on the board")
    }

    /// The port on one side of a machine. A side of a switch becomes a port,
    /// and gets its direction, when a pipe is joined to it.
    pub fn port(&self, node: NodeId, side: Side) -> Option<Port> {
        let site = self.site(node);
        let socket = site.socket(side);
        let direction = match self.factory.machine(node) {
            Machine::Switch(_) => self.factory.link(node, socket)?.1,
            machine => [Direction::In, Direction::Out]
                .into_iter()
                .find(|&direction| site.open[side as usize] && machine.allows(socket, direction))?,
        };
        Some(Port {
            node,
            cell: site.cell,
            side,
            direction,
        })
    }

    pub fn ports(&self, node: NodeId) -> impl Iterator<Item = Port> {
        (Side::ALL.into_iter()).filter_map(move |side| self.port(node, side))
    }

    /// The pipe that is joined to one side of a machine.
    pub fn pipe_at(&self, node: NodeId, side: Side) -> Option<PipeId> {
        let socket = self.site(node).socket(side);
        self.factory.link(node, socket).map(|(pipe, _)| pipe)
    }

    /// How many more of `part` may be placed. `None` if there is no limit.
    pub fn spares(&self, part: Part) -> Option<u32> {
        match (self.supply, part) {
            (Supply::Everything, _) | (_, Part::Switch) => None,
            (Supply::Counted(left), Part::Convertor(operation)) => Some(left[operation as usize]),
            (Supply::Unlocked(open), Part::Convertor(operation)) if open[operation as usize] => {
                None
            }
            _ => Some(0),
        }
    }

    /// The side that has priority, if the machine is a switch and one has.
    pub fn favourite(&self, node: NodeId) -> Option<Side> {
        let Machine::Switch(switch) = self.factory.machine(node) else {
            return None;
        };
        let site = self.site(node);
        (Side::ALL.into_iter()).find(|&side| switch.rule == Rule::Priority(site.socket(side)))
    }

    pub fn is_switch(&self, node: NodeId) -> bool {
        matches!(self.factory.machine(node), Machine::Switch(_))
    }

    /// The pipes that are joined to a machine. A loop comes once for each end.
    pub fn pipes_at(&self, node: NodeId) -> impl Iterator<Item = PipeId> {
        (Side::ALL.into_iter()).filter_map(move |side| self.pipe_at(node, side))
    }

    /// The pipes that bring numbers to a machine.
    pub fn inputs(&self, node: NodeId) -> impl Iterator<Item = PipeId> {
        let links = Socket::ALL
            .into_iter()
            .filter_map(move |socket| self.factory.link(node, socket));
        links.filter_map(|(pipe, direction)| (direction == Direction::In).then_some(pipe))
    }

    /// How many cells of pipe and machines the player has built: a level's score.
    pub fn built_size(&self) -> u32 {
        let machines = self.sites.iter().flatten().filter(|site| !site.fixed);
        let routes = self.routes.iter().flatten().filter(|route| !route.fixed);
        (machines.count() + routes.map(|route| route.cells.len()).sum::<usize>()) as u32
    }

    /// The consumers that have a quota to meet.
    pub fn goals(&self) -> impl Iterator<Item = &Consumer> {
        self.factory
            .machines()
            .filter_map(|(_, machine)| match machine {
                Machine::Consumer(consumer) if consumer.quota > 0 => Some(consumer),
                _ => None,
            })
    }

    /// Whether there are goals, and all are met.
    pub fn is_solved(&self) -> bool {
        self.goals().next().is_some() && self.goals().all(Consumer::is_satisfied)
    }

    pub fn step(&mut self) {
        self.factory.step();
    }

    pub(crate) fn set(&mut self, cell: BoardPoint, occupant: Occupant) {
        self.cells[self.size.index(cell)] = occupant;
    }

    /// Makes all that is here now the level's own, and allows the player `parts`.
    pub(crate) fn hand_over(&mut self, parts: Option<&[Operation]>) {
        self.sites.iter_mut().flatten().for_each(|s| s.fixed = true);
        self.routes
            .iter_mut()
            .flatten()
            .for_each(|r| r.fixed = true);
        self.supply = parts.map_or(Supply::Everything, |parts| {
            let count = |operation| parts.iter().filter(|&&part| part == operation).count() as u32;
            Supply::Counted(Operation::ALL.map(count))
        });
    }
}
