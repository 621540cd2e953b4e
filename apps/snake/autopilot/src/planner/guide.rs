//! Estimates of the time that the nearest apples are away, for steering the beam.
//!
//! They allow for the present body moving off, but not for the route's own cells.

use alloc::vec::Vec;

use super::{Roads, agenda::Agenda, timetable::Timetable};
use crate::field::{Map, Moves, NEVER, Spot};

pub const MAX_TARGETS: usize = 5;

/// How much a move counts, by the number of targets eaten before it. The later
/// part of a route counts less, because new apples will change it.
const URGENCY: [i32; MAX_TARGETS] = [16, 13, 10, 7, 4];
/// About the least time from one apple to the next.
const PACE: Moves = 8;

/// A set of targets.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Eaten(u8);

impl Eaten {
    pub const COUNT: usize = 1 << MAX_TARGETS;

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn with(self, target: usize) -> Self {
        Self(self.0 | 1 << target)
    }

    fn has(self, target: usize) -> bool {
        self.0 & 1 << target != 0
    }

    fn count(self) -> usize {
        self.0.count_ones() as usize
    }
}

/// A way from some cell to a target.
#[derive(Clone, Copy)]
struct Way {
    length: Moves,
    /// The body lets it arrive no earlier than this.
    not_before: Moves,
}

impl Way {
    fn duration(self, start: Moves) -> Moves {
        self.length.max(self.not_before - start)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Food {
    None,
    Target(u8),
    /// An apple too far away to steer for.
    Other,
}

pub struct Guide {
    pub food: Map<Food>,
    /// The way from each cell to each target.
    ways: Vec<Map<Way>>,
    urgency: [i32; Eaten::COUNT],
    /// The weighted time to eat the rest, by what is eaten and which of those was last.
    rest: [[i32; MAX_TARGETS]; Eaten::COUNT],
}

impl Guide {
    /// Steers for the `count` apples that the head can reach first.
    pub fn new(
        roads: Roads,
        timetable: &Timetable,
        head: Spot,
        apples: &[Spot],
        count: usize,
    ) -> Self {
        let earliest = earliest_arrivals(roads, timetable, head);
        let mut targets = apples.to_vec();
        targets.sort_by_key(|&apple| earliest[apple]);
        let mut food = roads.field.map(Food::None);
        for (rank, &apple) in targets.iter().enumerate() {
            food[apple] = if rank < count {
                Food::Target(rank as u8)
            } else {
                Food::Other
            };
        }
        targets.truncate(count);

        let ways = targets
            .iter()
            .map(|&to| ways_to(roads, timetable, &earliest, to));
        let mut guide = Self {
            food,
            ways: ways.collect(),
            urgency: [0; Eaten::COUNT],
            rest: [[0; MAX_TARGETS]; Eaten::COUNT],
        };
        // Larger sets first, since the estimate for a set builds on theirs.
        for eaten in (0..(1 << count) - 1).rev().map(Eaten) {
            guide.urgency[eaten.index()] = URGENCY[eaten.count()];
            for last in (0..count).filter(|&target| eaten.has(target)) {
                let time = earliest[targets[last]].max(PACE * eaten.count() as Moves);
                guide.rest[eaten.index()][last] = guide.estimate(targets[last], time, 0, eaten).0;
            }
        }
        guide
    }

    pub fn has_several_targets(&self) -> bool {
        self.ways.len() > 1
    }

    /// The weight of a move. It is zero once every target is eaten.
    pub fn urgency(&self, eaten: Eaten) -> i32 {
        self.urgency[eaten.index()]
    }

    /// The weighted time to eat the other targets, being at `spot` at time `now` and
    /// obliged to `wait` before eating. Also the plain time to the first of them.
    #[inline]
    pub fn estimate(&self, spot: Spot, now: Moves, wait: Moves, eaten: Eaten) -> (i32, Moves) {
        let urgency = self.urgency(eaten);
        let mut best = (if urgency == 0 { 0 } else { i32::MAX }, 0);
        for (target, ways) in self.ways.iter().enumerate() {
            if !eaten.has(target) {
                let duration = ways[spot].duration(now).max(wait);
                let total = duration * urgency + self.rest[eaten.with(target).index()][target];
                if total < best.0 {
                    best = (total, duration);
                }
            }
        }
        best
    }
}

/// When the head could be at each cell, if it were able to stand and wait.
fn earliest_arrivals(roads: Roads, timetable: &Timetable, head: Spot) -> Map<Moves> {
    let mut earliest = roads.field.map(NEVER);
    earliest[Spot::WALL] = 0;
    earliest[head] = 0;
    let mut agenda = Agenda::new();
    agenda.add(0, head);
    while let Some((time, spot)) = agenda.take() {
        for &exit in roads.exits(spot) {
            if earliest[exit] == NEVER {
                earliest[exit] = timetable.release(exit).max(time + 1);
                agenda.add(earliest[exit], exit);
            }
        }
    }
    earliest
}

/// For each cell, the way to `target` that is best when the head gets there earliest.
fn ways_to(roads: Roads, timetable: &Timetable, earliest: &Map<Moves>, target: Spot) -> Map<Way> {
    const SETTLED: Moves = -1;
    let Roads { field, streets, .. } = roads;
    let pockets_must_open = field.rules().grows_at_once();
    let mut ways = field.map(Way {
        length: NEVER,
        not_before: 0,
    });
    let mut arrival = field.map(NEVER);
    ways[target].length = 0;
    arrival[Spot::WALL] = SETTLED;
    let mut agenda = Agenda::new();
    agenda.add(earliest[target], target);

    while let Some((time, spot)) = agenda.take() {
        if core::mem::replace(&mut arrival[spot], SETTLED) == SETTLED {
            continue;
        }
        let junction = streets.at(spot);
        let Way { length, not_before } = ways[spot];
        let not_before = not_before.max(timetable.release(spot) + length);
        for (side, &from) in roads.entries(spot).iter().enumerate() {
            if arrival[from] == SETTLED {
                continue;
            }
            let mut way = Way {
                length: length + 1,
                not_before,
            };
            if pockets_must_open {
                let opens = timetable.shut_until(streets.at(from), junction.posts[side]);
                way.not_before = not_before.max(opens);
            }
            let arrives = way.not_before.max(earliest[from] + way.length).max(time);
            if arrives < arrival[from] {
                arrival[from] = arrives;
                ways[from] = way;
                agenda.add(arrives, from);
            }
        }
    }
    ways
}
