//! Endless levels. Each is made backwards: invent a calculation, build a factory
//! that does it, scatter rocks around that, then take the factory away. So every
//! one can be solved.

use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::ops::Range;

use numbermaker_core::{Machine, Number, Operation};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{Board, BoardPoint, Edit, Level, Occupant, Part, Side, Site, Size, router};

/// More would not fit in one view.
const MOST_OPERATIONS: u32 = 9;
/// Up to this many operations, the numbers stay small and the board has room to spare.
const FEW_OPERATIONS: usize = 5;
/// The first generated level that has the most operations.
const FIRST_OF_MOST: u32 = 1 + 3 * (MOST_OPERATIONS - 2);
const QUOTA: u32 = 5;

/// A calculation. Its values are numbered: first the producers', then each step's result.
struct Recipe {
    values: Vec<Number>,
    steps: Vec<Step>,
}

struct Step {
    operation: Operation,
    operands: [usize; 2],
}

/// The `nth` generated level, counting from 1. Every third needs one more operation,
/// and once there is no room for that, each has thicker rocks.
pub fn level(nth: u32, seed: u64) -> Level {
    let mut rng = Pcg32::seed_from_u64(seed ^ u64::from(nth).rotate_right(32));
    let operations = (2 + (nth - 1) / 3).min(MOST_OPERATIONS) as usize;
    let rocks = nth.saturating_sub(FIRST_OF_MOST).min(1 << 24);
    loop {
        if let Some(recipe) = Recipe::invent(operations, &mut rng)
            && let Some((board, solution)) = (0..8).find_map(|_| recipe.lay_out(rocks, &mut rng))
        {
            return Level {
                title: title(nth),
                hints: vec![
                    format!("Make {} with the parts in the tool bar.", recipe.target()),
                    recipe.advice(),
                ],
                board,
                solution,
            };
        }
    }
}

pub fn title(nth: u32) -> String {
    format!("Puzzle no. {nth}")
}

impl Recipe {
    /// One try, which fails if the calculation turns out dull or unwieldy.
    fn invent(operations: usize, rng: &mut Pcg32) -> Option<Self> {
        let producers = if operations > FEW_OPERATIONS {
            operations - 1
        } else {
            3
        };
        let mut values: Vec<Number> = (2..=12).collect();
        values.shuffle(rng);
        values.truncate(producers);

        // A long calculation has a large answer, or it would have a short cut.
        let extra = operations.saturating_sub(FEW_OPERATIONS) as u32;
        let limit = 10_000 * 10u32.pow(extra);
        let least = if extra > 0 { limit / 10 } else { 0 };

        // Every producer is used before any is used twice.
        let mut unused: Vec<_> = (0..=operations).map(|n| n % producers).collect();
        let mut steps = Vec::new();
        while unused.len() > 1 {
            unused.shuffle(rng);
            let operands = [unused.pop()?, unused.pop()?];
            let operation = *Operation::ALL.choose(rng)?;
            let [a, b] = operands.map(|n| values[n]);
            let result = operation.apply(a, b).ok()?.result;
            if !(2..limit).contains(&result.unsigned_abs()) || values.contains(&result) {
                return None;
            }
            unused.push(values.len());
            values.push(result);
            steps.push(Step {
                operation,
                operands,
            });
        }
        let recipe = Self { values, steps };
        let is_hard = recipe.target().unsigned_abs() >= least && !recipe.has_one_step_shortcut();
        is_hard.then_some(recipe)
    }

    fn producers(&self) -> usize {
        self.values.len() - self.steps.len()
    }

    fn target(&self) -> Number {
        self.values[self.values.len() - 1]
    }

    /// Nobody could find a long calculation unaided, so this gives away every second result.
    fn advice(&self) -> String {
        if self.steps.len() <= FEW_OPERATIONS {
            return "It can be done with one part to spare.".into();
        }
        let results = &self.values[self.producers()..self.values.len() - 1];
        let clues = results.iter().skip(1).step_by(2).map(ToString::to_string);
        format!("On the way: {}", clues.collect::<Vec<_>>().join(", "))
    }

    fn has_one_step_shortcut(&self) -> bool {
        let sources = &self.values[..self.producers()];
        let hits = |a, b| {
            let mut answers = Operation::ALL.iter().filter_map(|op| op.apply(a, b).ok());
            answers.any(|answer| answer.result == self.target())
        };
        sources.iter().any(|&a| sources.iter().any(|&b| hits(a, b)))
    }

    /// One try at a board and its solution, which fails if the pipes do not fit.
    fn lay_out(&self, rocks: u32, rng: &mut Pcg32) -> Option<(Board, Vec<Edit>)> {
        let is_long = self.steps.len() > FEW_OPERATIONS;
        let size = match self.steps.len() {
            ..=3 => Size::new(16, 7),
            4..=FEW_OPERATIONS => Size::new(20, 11),
            _ => Size::new(26, 11),
        };
        // A cell for each value's machine, and a last one for the consumer.
        let mut cells: Vec<BoardPoint> = Vec::new();
        // Any place with room will do, unless the machine has sources to be near.
        let mut pick = |columns: Range<i16>, sources: &[usize]| {
            let tries = (0..if sources.is_empty() { 20 } else { 100 }).map(|_| {
                let x = rng.random_range(columns.clone());
                BoardPoint::new(x, rng.random_range(1..size.height - 1))
            });
            let mut roomy =
                tries.filter(|&cell| cells.iter().all(|other| other.distance(cell) > 2));
            let way = |cell: &BoardPoint| {
                sources
                    .iter()
                    .map(|&n| cells[n].distance(*cell).pow(2))
                    .sum::<u32>()
            };
            let cell = if sources.is_empty() {
                roomy.next()?
            } else {
                roomy.min_by_key(way)?
            };
            cells.push(cell);
            Some(cell)
        };

        let mut puzzle = Board::new(size);
        for &number in &self.values[..self.producers()] {
            let site = Site::new(
                pick(1..if is_long { size.width - 3 } else { 5 }, &[])?,
                Side::North,
            );
            puzzle.add(Machine::producer(number, None), site);
        }
        let mut solution = Vec::new();
        for step in &self.steps {
            // On a crowded board, only short pipes will all fit.
            let cell = if is_long {
                pick(1..size.width - 3, &step.operands)?
            } else {
                pick(5..size.width - 3, &[])?
            };
            solution.push(Edit::Place(
                Part::Convertor(step.operation),
                cell,
                Side::East,
            ));
        }
        let site = Site::new(pick(size.width - 2..size.width - 1, &[])?, Side::North);
        puzzle.add(Machine::consumer(self.target(), QUOTA), site);

        let mut parts: Vec<_> = self.steps.iter().map(|step| step.operation).collect();
        parts.push(*Operation::ALL.choose(rng)?);
        puzzle.hand_over(Some(&parts));

        let mut built = puzzle.clone();
        solution
            .iter()
            .try_for_each(|edit| built.apply(edit).map(drop))
            .ok()?;
        solution.extend(self.lay_pipes(&mut built, &cells)?);

        for cell in size.cells() {
            let is_clear = built.occupant(cell) == Some(Occupant::Empty)
                && cells.iter().all(|machine| machine.distance(cell) > 1);
            if is_clear && rng.random_ratio(5 + rocks, 45 + rocks) {
                puzzle.set(cell, Occupant::Rock);
            }
        }
        Some((puzzle, solution))
    }

    /// Joins up the machines, which stand at `cells`.
    fn lay_pipes(&self, board: &mut Board, cells: &[BoardPoint]) -> Option<Vec<Edit>> {
        // A convertor that faces east takes `a` from the north and `b` from the south.
        let mut wanted = Vec::new();
        for (value, step) in (self.producers()..).zip(&self.steps) {
            wanted.push((step.operands[0], value, Side::North));
            wanted.push((step.operands[1], value, Side::South));
        }
        wanted.push((self.values.len() - 1, self.values.len(), Side::West));

        let around = |cell: &BoardPoint| Side::ALL.map(|side| cell.neighbour(side));
        let mut doorsteps: Vec<_> = cells[self.producers()..].iter().flat_map(around).collect();
        if self.steps.len() > FEW_OPERATIONS {
            // On a crowded board, pipes need the back of each convertor as a way through.
            let backs: Vec<_> = cells[self.producers()..cells.len() - 1]
                .iter()
                .map(|cell| cell.neighbour(Side::West))
                .collect();
            doorsteps.retain(|cell| !backs.contains(cell));
        }
        let lay = |(source, sink, side): (usize, usize, Side)| {
            let to = board.port(board.node_at(cells[sink])?, side)?;
            let drag = (board.ports(board.node_at(cells[source])?))
                .filter(|from| source < self.producers() || from.side == Side::East)
                .filter_map(|from| {
                    router::route(
                        board,
                        (from.cell, from.side),
                        (to.cell, to.side),
                        &doorsteps,
                    )
                })
                .min_by_key(|drag| drag.trail().len())?;
            let edit = Edit::Lay(drag);
            board.apply(&edit).ok().map(|_| edit)
        };
        wanted.into_iter().map(lay).collect()
    }
}
