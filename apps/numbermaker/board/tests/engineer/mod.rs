//! A program that plays the factory mode, with only the edits that a player has.

use std::collections::BTreeMap;

use numbermaker_board::hub::{self, Earnings, Hub, Quota, Upgrade};
use numbermaker_board::*;
use numbermaker_core::{Machine, Number, Operation};

/// It uses only the producers that are this near the hub.
const REACH: u32 = 60;

#[derive(Clone, Debug)]
enum Sum {
    Source(Number),
    Work(Operation, Box<[Sum; 2]>),
}

impl Sum {
    fn operations(&self) -> Vec<Operation> {
        match self {
            Self::Source(_) => vec![],
            Self::Work(operation, inputs) => [
                vec![*operation],
                inputs[0].operations(),
                inputs[1].operations(),
            ]
            .concat(),
        }
    }
}

pub struct Engineer {
    pub hub: Hub,
    pub board: Board,
    /// The factory's own time so far.
    pub seconds: f64,
    sources: Vec<(Number, BoardPoint)>,
    /// Cells in front of ports that will need a pipe.
    reserved: Vec<BoardPoint>,
}

impl Engineer {
    pub fn new(seed: u64, earnings: Earnings) -> Self {
        let (hub, mut board) = (Hub::new(earnings), hub::map(seed));
        hub.equip(&mut board);
        let sources = board
            .factory()
            .machines()
            .filter_map(|(node, machine)| match machine {
                Machine::Producer(producer) => Some((producer.number, board.site(node).cell)),
                _ => None,
            });
        let sources = sources
            .filter(|(_, cell)| cell.distance(hub::AREA.centre()) <= REACH)
            .collect();
        let sources = plentiful(sources);
        let around = Area::around(hub::AREA.centre(), 2).cells();
        let reserved = around.filter(|&cell| !hub::AREA.contains(cell)).collect();
        Self {
            hub,
            board,
            seconds: 0.0,
            sources,
            reserved,
        }
    }

    /// Builds one line for each goal of count, and as many as each rate needs.
    pub fn build_order(&mut self) {
        for goal in self.hub.order().goals.clone() {
            let per_minute = match goal.quota {
                Quota::Count(_) => 1,
                Quota::PerMinute(rate) => rate,
            };
            self.supply(goal.number, per_minute);
        }
    }

    pub fn supply(&mut self, number: Number, per_minute: u32) {
        let sum = self.invent(number);
        let upgrades = sum.operations().into_iter().map(Upgrade::Convertor);
        let upgrades = upgrades.chain([Upgrade::Pipes, Upgrade::Producers]);
        let slowest = upgrades
            .map(|upgrade| self.hub.per_minute(upgrade))
            .min()
            .unwrap();
        for _ in 0..per_minute.div_ceil(slowest.into()) {
            let nodes = hub::AREA
                .cells()
                .filter_map(|cell| self.board.node_at(cell));
            let ports: Vec<_> = nodes.flat_map(|node| self.free_ports(node)).collect();
            // Where it is crowded, it tries again with the machines further apart.
            let mut tries = [0, 6, 12]
                .into_iter()
                .flat_map(|gap| ports.iter().map(move |&port| (port, gap)));
            let is_built = tries.any(|(port, gap)| {
                let (before, reserved) = (self.board.clone(), self.reserved.clone());
                let is_built = self.build(&sum, port, gap).is_some();
                if !is_built {
                    (self.board, self.reserved) = (before, reserved);
                }
                is_built
            });
            assert!(is_built, "no room for a line of {number}: {sum:?}");
        }
    }

    /// Panics if that takes over half an hour of the factory's time.
    pub fn run_until(&mut self, is_done: impl Fn(&Hub) -> bool) {
        let deadline = self.seconds + 1800.0;
        while !is_done(&self.hub) {
            assert!(self.seconds < deadline, "stuck at {:?}", self.hub.order());
            self.seconds += 1.0 / f64::from(self.hub.steps_per_second());
            self.board.step();
            if self.hub.receive(&self.board).is_some() {
                self.hub.equip(&mut self.board);
            }
        }
    }

    /// The calculation with the fewest convertors, of those that are unlocked.
    fn invent(&self, target: Number) -> Sum {
        let operations = Operation::ALL
            .into_iter()
            .filter(|&operation| self.hub.has_unlocked(operation));
        let operations: Vec<_> = operations.collect();
        // Each number that three convertors can make, with how many it takes.
        let sources = self
            .sources
            .iter()
            .map(|&(number, _)| (number, (0, Sum::Source(number))));
        let mut known: BTreeMap<_, _> = sources.collect();
        for cost in 1..=3 {
            if let Some((_, sum)) = known.get(&target) {
                return sum.clone();
            }
            let older = known.clone();
            let with_cost =
                |wanted: usize| older.iter().filter(move |(_, (cost, _))| *cost == wanted);
            for left in 0..cost {
                let rights: Vec<_> = with_cost(cost - 1 - left).collect();
                for (&a, (_, first)) in with_cost(left) {
                    for (&(&b, (_, second)), &operation) in rights
                        .iter()
                        .flat_map(|b| operations.iter().map(move |o| (b, o)))
                    {
                        if let Ok(answer) = operation.apply(a, b) {
                            let sum = || {
                                (
                                    cost,
                                    Sum::Work(operation, Box::new([first.clone(), second.clone()])),
                                )
                            };
                            known.entry(answer.result).or_insert_with(sum);
                        }
                    }
                }
            }
        }
        let joined = known.iter().filter_map(|(&a, (cost, first))| {
            let (other_cost, second) = known.get(&target.checked_sub(a)?)?;
            Some((
                cost + other_cost + 1,
                Sum::Work(Operation::Add, Box::new([first.clone(), second.clone()])),
            ))
        });
        let all = known.get(&target).cloned().into_iter().chain(joined);
        all.min_by_key(|&(cost, _)| cost)
            .unwrap_or_else(|| panic!("cannot make {target}"))
            .1
    }

    fn free_ports(&self, node: numbermaker_core::NodeId) -> Vec<Port> {
        let is_free = |port: &Port| self.board.pipe_at(node, port.side).is_none();
        self.board.ports(node).filter(is_free).collect()
    }

    fn build(&mut self, sum: &Sum, to: Port, gap: u32) -> Option<()> {
        match sum {
            &Sum::Source(wanted) => {
                let cells = self.sources.iter().filter(|&&(number, _)| number == wanted);
                let mut ports: Vec<_> = cells
                    .flat_map(|&(_, cell)| self.free_ports(self.board.node_at(cell).unwrap()))
                    .collect();
                ports.sort_by_key(|port| port.doorstep().distance(to.doorstep()));
                ports.into_iter().find_map(|from| self.lay(from, to))
            }
            Sum::Work(operation, inputs) => {
                let is_clear = |cell| {
                    self.board.occupant(cell) == Some(Occupant::Empty)
                        && !self.reserved.contains(&cell)
                };
                let mut cells: Vec<_> = Area::around(to.doorstep(), 40).cells().collect();
                cells.retain(|&cell| {
                    cell.distance(to.cell) > gap
                        && !Area::around(hub::AREA.centre(), 5).contains(cell)
                });
                cells.sort_by_key(|cell| cell.distance(to.doorstep().neighbour(to.side)));
                let cell = cells
                    .into_iter()
                    .find(|&cell| Area::around(cell, 2).cells().all(is_clear))?;
                let facing = Side::ALL
                    .into_iter()
                    .min_by_key(|&side| cell.neighbour(side).distance(to.doorstep()))?;
                self.board
                    .apply(&Edit::Place(Part::Convertor(*operation), cell, facing))
                    .unwrap();

                let node = self.board.node_at(cell)?;
                let [result, a, b] =
                    [0, 3, 1].map(|turns| self.board.port(node, facing.turned(turns)).unwrap());
                self.reserved.extend([a.doorstep(), b.doorstep()]);
                self.lay(result, to)?;
                self.build(&inputs[0], a, gap)?;
                self.build(&inputs[1], b, gap)
            }
        }
    }

    fn lay(&mut self, from: Port, to: Port) -> Option<()> {
        // Only the last pipe of a line may come near the hub, or its ports get walled in.
        let mut reserved = self.reserved.clone();
        if !hub::AREA.contains(to.cell) {
            reserved.extend(Area::around(hub::AREA.centre(), 4).cells());
        }
        let drag = route(
            &self.board,
            (from.cell, from.side),
            (to.cell, to.side),
            &reserved,
        )?;
        self.board.apply(&Edit::Lay(drag)).ok()?;
        self.reserved.retain(|&cell| cell != to.doorstep());
        Some(())
    }
}

/// It never branches a pipe, so but for 1 it leaves out numbers that have too few ports to go round.
fn plentiful(sources: Vec<(Number, BoardPoint)>) -> Vec<(Number, BoardPoint)> {
    let count = |number| sources.iter().filter(|source| source.0 == number).count();
    sources
        .iter()
        .copied()
        .filter(|&(number, _)| number == 1 || count(number) >= 5)
        .collect()
}
