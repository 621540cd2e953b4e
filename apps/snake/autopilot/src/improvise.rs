//! Play without a guarantee, one move at a time: first keep the tail within
//! reach, then make for the streets or, if the field has none, for an apple.

use alloc::vec::Vec;
use core::cmp::Reverse;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use snake_rules::{Board, Direction};

use crate::{
    body::Body,
    field::{Field, Map, Moves, NEVER, Spot},
    streets::Streets,
};

/// After this many moves per cell without an apple, the snake is going in circles.
const RESTLESS: usize = 1;
/// After this many, an end is better than circling for ever.
const RECKLESS: usize = 30;

/// More clearance from the tail than this is no better.
const AMPLE: Moves = 2;

pub struct Improviser {
    /// Breaks ties, and with them endless loops. The seed is fixed.
    rng: Pcg32,
    score: u32,
    /// The moves improvised since the score changed.
    hunger: usize,
}

/// A move that does not crash at once.
struct Choice {
    direction: Direction,
    spot: Spot,
    eats: bool,
    body: Body,
    luck: u32,
}

/// How well a snake can get away by joining its own trail. More is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Escape {
    /// It must use up time first, and has about this many cells to spare for that.
    /// Then, how few ways on there are: filling nooks first wastes the least room.
    Cramped(Moves, Reverse<usize>),
    /// It can go straight there, and then stay this many cells clear of the tail.
    /// Below zero, the snake will grow too much to follow the trail all the way.
    Open(Moves),
}

impl Escape {
    /// The worst way that is open at all.
    const BARELY: Self = Self::Open(-NEVER);
    /// One more apple would close the way.
    const NARROW: Self = Self::Open(0);
    const CLEAR: Self = Self::Open(AMPLE);
}

impl Improviser {
    pub fn new() -> Self {
        Self {
            rng: Pcg32::seed_from_u64(0),
            score: 0,
            hunger: 0,
        }
    }

    /// Keeps to the streets where it can, until the whole body lies along them.
    pub fn rejoin(
        &mut self,
        field: &Field,
        streets: &Streets,
        board: &Board,
        advice: Option<Direction>,
    ) -> Direction {
        let exits = streets.at(field.spot(board.snake().head().cell)).exits;
        self.choose(field, board, |choice, apples| {
            let anywhere = escape(field, &choice.body, apples, |spot| *field.neighbours(spot));
            let by_street = escape(field, &choice.body, apples, |spot| streets.at(spot).exits);
            let on_street = exits.contains(&choice.spot);
            // Any open way will do. Leaving the streets for a wider one starts the
            // recovery all over again, which loses more games than it saves.
            (
                anywhere.min(Escape::BARELY),
                advice == Some(choice.direction),
                on_street,
                by_street,
                anywhere,
                !choice.eats,
            )
        })
    }

    /// Goes for the nearest apple, but not by a move that shuts cells off.
    pub fn forage(&mut self, field: &Field, board: &Board) -> Direction {
        let apples = field.spots(board.apples());
        let (distance, _) = spread(field, &Body::new(field, board), apples);
        let restless = self.hunger > RESTLESS * field.capacity();
        self.choose(field, board, |choice, apples| {
            let escape = escape(field, &choice.body, apples, |spot| *field.neighbours(spot));
            if restless {
                return (
                    escape.min(Escape::NARROW),
                    usize::from(choice.eats),
                    Reverse(0),
                );
            }
            // The cell that growth takes up is not lost.
            let room = room(field, &choice.body) + choice.body.parts().len();
            (escape, room, Reverse(distance[choice.spot]))
        })
    }

    /// The move with the most `merit`, given the apples that it leaves.
    fn choose<M: Ord>(
        &mut self,
        field: &Field,
        board: &Board,
        merit: impl Fn(&Choice, &Map<bool>) -> M,
    ) -> Direction {
        self.hunger = if board.score() == self.score {
            self.hunger + 1
        } else {
            0
        };
        self.score = board.score();
        let reckless = self.hunger > RECKLESS * field.capacity();

        let body = Body::new(field, board);
        let apples = field.spots(board.apples());
        let mut is_apple = field.map(false);
        for &apple in &apples {
            is_apple[apple] = true;
        }
        let heading = board.snake().heading();
        let directions = Direction::ALL
            .into_iter()
            .filter(|&way| way != heading.opposite());
        let choices = directions.filter_map(|direction| {
            let spot = field.neighbour(body.head(), direction);
            let body = body.after(field, &[spot], &apples)?;
            Some(Choice {
                direction,
                spot,
                eats: is_apple[spot],
                body,
                luck: self.rng.random(),
            })
        });
        let best = if reckless {
            choices.max_by_key(|choice| (choice.eats, choice.luck))
        } else {
            choices.max_by_key(|choice| (merit(choice, &is_apple), choice.luck))
        };
        best.map_or(heading, |choice| choice.direction)
    }
}

/// Searches outward from the head, through `exits`, for a place to join the trail.
fn escape<const N: usize>(
    field: &Field,
    body: &Body,
    is_apple: &Map<bool>,
    exits: impl Fn(Spot) -> [Spot; N],
) -> Escape {
    if body.parts().len() == field.capacity() {
        return Escape::CLEAR;
    }
    let release = body.release_times(field);
    let mut bulges_ahead = field.map(0);
    let mut bulges = 0;
    for part in body.parts().iter().rev() {
        bulges_ahead[part.spot] = bulges;
        bulges += Moves::from(part.bulge);
    }

    let mut seen = field.map(false);
    // A spot, and the moves to it. One that eats is not counted: the tail will skip one.
    let mut queue = Vec::from([(body.head(), 0)]);
    let mut soonest = NEVER;
    let mut clearance = None;
    let mut examined = 0;
    while let Some(&(spot, time)) = queue.get(examined) {
        examined += 1;
        for next in exits(spot) {
            if release[next] == 0 {
                if !core::mem::replace(&mut seen[next], true) {
                    queue.push((next, time + Moves::from(!is_apple[next])));
                }
            } else if release[next] <= time + 1 {
                clearance = clearance.max(Some(time + 1 - release[next] - bulges_ahead[next]));
            } else {
                soonest = soonest.min(release[next]);
            }
        }
        if clearance >= Some(AMPLE) {
            return Escape::CLEAR;
        }
    }
    let ways_on = exits(body.head())
        .into_iter()
        .filter(|&next| release[next] == 0)
        .count();
    let cramped = Escape::Cramped(queue.len() as Moves - soonest, Reverse(ways_on));
    clearance.map_or(cramped, Escape::Open)
}

/// How many free cells the head can reach.
fn room(field: &Field, body: &Body) -> usize {
    spread(field, body, Vec::from([body.head()])).1
}

/// The moves from the nearest spot in `queue` to each free cell, round the body as
/// it lies, and the number of cells reached.
fn spread(field: &Field, body: &Body, mut queue: Vec<Spot>) -> (Map<Moves>, usize) {
    let blocked = body.obstacles(field);
    let mut distance = field.map(NEVER);
    for &spot in &queue {
        distance[spot] = 0;
    }
    let mut examined = 0;
    while let Some(&spot) = queue.get(examined) {
        examined += 1;
        for &next in field.neighbours(spot) {
            if !blocked[next] && distance[next] == NEVER {
                distance[next] = distance[spot] + 1;
                queue.push(next);
            }
        }
    }
    (distance, examined)
}
