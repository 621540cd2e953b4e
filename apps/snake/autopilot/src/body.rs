//! The snake's body, and when each part of it will be out of the way.

use alloc::{collections::VecDeque, vec::Vec};

use snake_rules::Board;

use crate::field::{Field, Map, Moves, NEVER, Spot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub spot: Spot,
    pub bulge: bool,
}

/// Tail first, and never empty.
#[derive(Debug, PartialEq, Eq)]
pub struct Body(Vec<Part>);

impl Body {
    pub fn new(field: &Field, board: &Board) -> Self {
        let segments = board.snake().segments().rev();
        Self(
            segments
                .map(|s| Part {
                    spot: field.spot(s.cell),
                    bulge: s.bulge,
                })
                .collect(),
        )
    }

    /// The body that lies on `path`, with the head at its end, if it has eaten at every step.
    pub fn gorged(path: &[Spot]) -> Self {
        Self(
            path.iter()
                .map(|&spot| Part { spot, bulge: true })
                .collect(),
        )
    }

    /// From tail to head.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    pub fn head(&self) -> Spot {
        self.0[self.0.len() - 1].spot
    }

    /// Marks the body and the walls.
    pub fn obstacles(&self, field: &Field) -> Map<bool> {
        let mut blocked = field.map(false);
        blocked[Spot::WALL] = true;
        for part in &self.0 {
            blocked[part.spot] = true;
        }
        blocked
    }

    /// The first move on which the head may enter each spot, if it eats nothing before.
    pub fn release_times(&self, field: &Field) -> Map<Moves> {
        let mut release = field.map(0);
        release[Spot::WALL] = NEVER;
        let mut time = Moves::from(!field.rules().may_follow_tail());
        for part in &self.0 {
            time += 1 + Moves::from(part.bulge);
            release[part.spot] = time;
        }
        release
    }

    /// The body at the end of `route`, a walk from the head. None if it would crash,
    /// or if it goes on past an apple: a new one might then be in its way.
    pub fn after(&self, field: &Field, route: &[Spot], apples: &[Spot]) -> Option<Self> {
        let rules = field.rules();
        let mut blocked = self.obstacles(field);
        let mut parts = VecDeque::with_capacity(self.0.len() + 1);
        parts.extend(self.0.iter().copied());
        for (step, &spot) in route.iter().enumerate() {
            let eats = apples.contains(&spot);
            let tail = parts[0];
            let follows_tail = rules.may_follow_tail() && spot == tail.spot && !tail.bulge;
            if (blocked[spot] && !follows_tail) || (eats && step + 1 < route.len()) {
                return None;
            }
            let grows = tail.bulge || (eats && rules.grows_at_once());
            if grows {
                parts[0].bulge = false;
            } else {
                parts.pop_front();
                blocked[tail.spot] = false;
            }
            parts.push_back(Part {
                spot,
                bulge: eats && !rules.grows_at_once(),
            });
            blocked[spot] = true;
        }
        Some(Self(parts.into()))
    }
}
