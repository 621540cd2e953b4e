//! The few actions that every edit is made of. Each has an opposite, so an edit
//! can be undone while the rest of the factory goes on running.

use alloc::vec::Vec;

use numbermaker_core::{Direction, Machine, NodeId, Number, PipeId, Rule};

use crate::board::Supply;
use crate::{Board, BoardPoint, Occupant, Part, Piece, Port, Route, Run, Side, Site, Strand};

/// Actions name cells, since ids do not outlast an undo. None checks that it is legal.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Add(Piece),
    /// Of a machine that has no pipes.
    Remove(Piece),
    Lay(Run),
    Lift(Run),
    /// Makes one cell of a pipe into a switch.
    Split(BoardPoint),
    /// Makes a switch with one input and one output into a cell of pipe.
    Fuse(BoardPoint),
    Favour {
        cell: BoardPoint,
        old: Option<Side>,
        new: Option<Side>,
    },
    Swap(BoardPoint),
}

impl Action {
    /// What comes back by an undo or a redo comes back empty, so no number is doubled.
    fn opposite(self) -> Self {
        match self {
            Self::Add(piece) => Self::Remove(Piece {
                slots: [None; 4],
                ..piece
            }),
            Self::Remove(piece) => Self::Add(piece),
            Self::Lay(run) => Self::Lift(Run::new(run.trail)),
            Self::Lift(run) => Self::Lay(run),
            Self::Split(cell) => Self::Fuse(cell),
            Self::Fuse(cell) => Self::Split(cell),
            Self::Favour { cell, old, new } => Self::Favour {
                cell,
                old: new,
                new: old,
            },
            Self::Swap(cell) => Self::Swap(cell),
        }
    }
}

/// What an edit did.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub(crate) actions: Vec<Action>,
    /// How many pipes found no way to a machine that moved, and are gone.
    pub pipes_dropped: u32,
}

impl Change {
    /// Whether it took anything away, or altered what a machine works out.
    pub(crate) fn takes_away(&self) -> bool {
        (self.actions.iter())
            .any(|action| matches!(action, Action::Lift(_) | Action::Fuse(_) | Action::Swap(_)))
    }
}

impl Board {
    /// Takes an action, as part of `change`.
    pub(crate) fn act(&mut self, action: Action, change: &mut Change) {
        match action {
            Action::Add(piece) => {
                self.count_spares(piece.part, -1);
                self.add(piece.part.machine().holding(piece.slots), piece.site);
            }
            Action::Remove(piece) => {
                self.count_spares(piece.part, 1);
                self.remove(piece.site.cell);
            }
            Action::Lay(ref run) => self.connect(&run.trail, run.slots.clone()),
            Action::Lift(ref run) => {
                let pipe = self.pipe_at(self.node(run.trail[0]), side(&run.trail, 0, 1));
                let pipe = pipe.expect("the pipe is there");
                self.factory.disconnect(pipe);
                self.erase(pipe);
            }
            Action::Split(cell) => self.split(cell),
            Action::Fuse(cell) => self.fuse(cell),
            Action::Favour { cell, new, .. } => {
                let node = self.node(cell);
                let priority = |side| Rule::Priority(self.site(node).socket(side));
                self.factory
                    .set_rule(node, new.map_or(Rule::RoundRobin, priority));
            }
            Action::Swap(cell) => {
                let node = self.node(cell);
                let site = self.site(node);
                self.sites[node.index()] = Some(Site {
                    swapped: !site.swapped,
                    ..site
                });
                self.factory.swap_inputs(node);
            }
        }
        change.actions.push(action);
    }

    /// Undoes the latest change. Returns the change that this was, whose undoing is a redo.
    pub(crate) fn revert(&mut self, change: Change) -> Change {
        let mut reversal = Change::default();
        for action in change.actions.into_iter().rev() {
            self.act(action.opposite(), &mut reversal);
        }
        reversal
    }

    fn node(&self, cell: BoardPoint) -> NodeId {
        self.node_at(cell).expect("a machine is there")
    }

    fn count_spares(&mut self, part: Part, more: i32) {
        if let (Supply::Counted(left), Part::Convertor(operation)) = (&mut self.supply, part) {
            left[operation as usize] = left[operation as usize].strict_add_signed(more);
        }
    }

    pub(crate) fn add(&mut self, machine: Machine, site: Site) {
        let node = self.factory.add(machine);
        *entry(&mut self.sites, node.index()) = Some(site);
        self.set(site.cell, Occupant::Node(node));
    }

    fn remove(&mut self, cell: BoardPoint) {
        let node = self.node(cell);
        self.sites[node.index()] = None;
        self.factory.remove(node);
        self.set(cell, Occupant::Empty);
    }

    fn connect(&mut self, trail: &[BoardPoint], mut slots: Vec<Option<Number>>) {
        let port = |end: usize, next: usize, direction| Port {
            node: self.node(trail[end]),
            cell: trail[end],
            side: side(trail, end, next),
            direction,
        };
        let last = trail.len() - 1;
        let route = Route {
            from: port(0, 1, Direction::Out),
            to: port(last, last - 1, Direction::In),
            cells: trail[1..last].to_vec(),
            fixed: false,
        };
        let [from, to] = [route.from, route.to].map(|p| (p.node, self.site(p.node).socket(p.side)));
        slots.resize(route.cells.len().max(1), None);
        let pipe = self.factory.connect_filled(from, to, slots);
        let pipe = pipe.expect("both ports are free");

        for (slot, &cell) in route.cells.iter().enumerate() {
            let new = Strand {
                pipe,
                slot: slot as u32,
                entry: side(trail, slot + 1, slot),
                exit: side(trail, slot + 1, slot + 2),
            };
            let occupant = match self.occupant(cell) {
                Some(Occupant::Pipe(under)) if new.exit.is_vertical() => {
                    Occupant::Bridge { under, over: new }
                }
                Some(Occupant::Pipe(over)) => Occupant::Bridge { under: new, over },
                _ => Occupant::Pipe(new),
            };
            self.set(cell, occupant);
        }
        *entry(&mut self.routes, pipe.index()) = Some(route);
    }

    /// Takes a pipe off the grid, and returns its trail.
    fn erase(&mut self, pipe: PipeId) -> Vec<BoardPoint> {
        let route = self.routes[pipe.index()]
            .take()
            .expect("the pipe is on the board");
        for &cell in &route.cells {
            let mut strands = self.occupant(cell).into_iter().flat_map(Occupant::strands);
            let other = strands.find(|strand| strand.pipe != pipe);
            self.set(cell, other.map_or(Occupant::Empty, Occupant::Pipe));
        }
        route.trail()
    }

    /// Every number stays in its cell.
    fn split(&mut self, cell: BoardPoint) {
        let Some(Occupant::Pipe(Strand { pipe, slot, .. })) = self.occupant(cell) else {
            unreachable!("one pipe is there");
        };
        let (old, trail, slot) = (self.factory.detach(pipe), self.erase(pipe), slot as usize);
        let switch = Part::Switch
            .machine()
            .holding([old.slots()[slot], None, None, None]);
        self.add(switch, Site::new(cell, Side::North));
        self.connect(&trail[..slot + 2], old.slots()[..slot].to_vec());
        self.connect(&trail[slot + 1..], old.slots()[slot + 1..].to_vec());
    }

    fn fuse(&mut self, cell: BoardPoint) {
        let node = self.node(cell);
        let [input, output] = [Direction::In, Direction::Out].map(|direction| {
            let port = self.ports(node).find(|port| port.direction == direction);
            port.and_then(|port| self.pipe_at(node, port.side))
                .expect("the switch has both")
        });
        let held = self.factory.machine(node).slots()[0];
        let [before, after] = [input, output].map(|pipe| self.factory.detach(pipe));
        let trail = [&self.erase(input)[..], &self.erase(output)[1..]].concat();
        self.remove(cell);

        // A pipe between neighbours has a slot but no cell, so close gaps to make room.
        let mut slots = [before.slots(), &[held], after.slots()].concat();
        while slots.len() > trail.len() - 2 {
            slots.remove(slots.iter().position(Option::is_none).unwrap_or(0));
        }
        self.connect(&trail, slots);
    }
}

/// The side of one cell of a trail that faces another.
fn side(trail: &[BoardPoint], of: usize, towards: usize) -> Side {
    (trail[of].side_towards(trail[towards])).expect("a trail has no gaps")
}

/// An entry of a table, which grows to hold it.
fn entry<T>(table: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    if index >= table.len() {
        table.resize_with(index + 1, || None);
    }
    &mut table[index]
}
