//! A beam search: extend a few routes by one move, keep the best, and repeat.

use alloc::{vec, vec::Vec};

use super::{
    Roads,
    guide::{Eaten, Food, Guide},
    timetable::Timetable,
};
use crate::{
    body::Body,
    field::{Field, Map, Moves, Spot},
    streets::Post,
};

// The cost of a move, found by trial.
/// Through open ground.
const OPEN: i32 = 128;
/// Off for each side that touches body, in proportion to how long it will.
const HUG_BODY: i32 = 64;
const HUG_BODY_CROSS_COUNTRY: i32 = 48;
/// Off for each side that touches a wall or a rock.
const HUG_WALL: i32 = 52;
/// Extra for shutting cells off for as long as the snake lasts, on a full field.
const SHUT_OFF: i32 = 3600;
/// What a move still to come is expected to cost.
const TYPICAL: i32 = 64;
const TYPICAL_WITH_BULGES: i32 = 90;

/// A route that has eaten is not followed past this many moves.
const HORIZON: Moves = 72;
const MAX_WIDTH: usize = 48;
/// The rough instructions that it takes to extend a route, besides copying its footprint.
const ROUTE_WORK: usize = 720;

/// The end of a route.
#[derive(Clone, Copy)]
struct Tip {
    spot: Spot,
    /// Where in `Beam::steps` the route's last recorded step is.
    step: u16,
    /// Which of `Beam::footprints` is the route's.
    footprint: u8,
    eaten: Eaten,
    has_eaten: bool,
    cost: i32,
    /// The cost so far and the estimate of the rest.
    promise: i32,
    to_next_apple: Moves,
    /// The cells that it has shut off are open again by then.
    shut_until: Moves,
}

/// For each route, one bit for each cell that it covers and each post that it touches.
struct Footprints {
    words: Vec<u64>,
    stride: usize,
    first_post: usize,
}

impl Footprints {
    fn new(field: &Field) -> Self {
        let stride = (field.spot_count() + Post::count(field)).div_ceil(64);
        Self {
            words: vec![0; stride * MAX_WIDTH],
            stride,
            first_post: field.spot_count(),
        }
    }

    fn of(&self, tip: &Tip) -> &[u64] {
        &self.words[usize::from(tip.footprint) * self.stride..][..self.stride]
    }

    fn store(&mut self, slot: usize, before: &[u64], spot: Spot, posts: [Post; 2]) {
        let words = &mut self.words[slot * self.stride..][..self.stride];
        words.copy_from_slice(before);
        let [corner, centre] = posts.map(|post| self.first_post + post.index());
        for bit in [spot.index(), corner, centre] {
            words[bit / 64] |= 1 << (bit % 64);
        }
    }
}

fn is_set(words: &[u64], bit: usize) -> bool {
    words[bit / 64] & 1 << (bit % 64) != 0
}

pub struct Beam<'a> {
    roads: Roads<'a>,
    timetable: &'a Timetable,
    guide: &'a Guide,
    /// `SHUT_OFF`, scaled down for an emptier field, where pockets matter less.
    shut_off: i32,
    hug_body: i32,
    typical: i32,
    now: Moves,
    tips: Vec<Tip>,
    footprints: Footprints,
    spare_footprints: Footprints,
    /// The tree of all routes: a spot, and the index of the step before it.
    steps: Vec<(Spot, u16)>,
    /// When a route was last kept on each cell, and a bit for each `Eaten` kept then.
    kept: Map<(Moves, u32)>,
    ranking: Vec<i64>,
}

impl<'a> Beam<'a> {
    pub fn new(roads: Roads<'a>, timetable: &'a Timetable, guide: &'a Guide, body: &Body) -> Self {
        let field = roads.field;
        let head = Tip {
            spot: body.head(),
            step: 0,
            footprint: 0,
            eaten: Eaten::default(),
            has_eaten: false,
            cost: 0,
            promise: 0,
            to_next_apple: 0,
            shut_until: 0,
        };
        Self {
            roads,
            timetable,
            guide,
            shut_off: SHUT_OFF * body.parts().len() as i32 / field.capacity() as i32,
            hug_body: if roads.is_cross_country {
                HUG_BODY_CROSS_COUNTRY
            } else {
                HUG_BODY
            },
            typical: if field.rules().grows_at_once() {
                TYPICAL
            } else {
                TYPICAL_WITH_BULGES
            },
            now: 0,
            tips: vec![head],
            footprints: Footprints::new(field),
            spare_footprints: Footprints::new(field),
            steps: vec![(head.spot, 0)],
            kept: field.map((0, 0)),
            ranking: Vec::new(),
        }
    }

    /// Up to `count` different routes to a first apple, best first.
    pub fn search(mut self, budget: usize, count: usize) -> Vec<Vec<Spot>> {
        let mut allowance = budget / (ROUTE_WORK + self.footprints.stride);
        let mut finished = Vec::new();
        let mut to_beat = i32::MAX;
        let mut open = Vec::with_capacity(3 * MAX_WIDTH);
        while !self.tips.is_empty() {
            self.now += 1;
            open.clear();
            for tip in &self.tips {
                for side in 0..self.roads.exits(tip.spot).len() {
                    let Some(next) = self.extend(tip, side) else {
                        continue;
                    };
                    let ate_all = self.guide.urgency(next.eaten) == 0;
                    if ate_all || (next.has_eaten && self.now >= HORIZON) {
                        to_beat = to_beat.min(next.promise);
                        finished.push(next);
                    } else if next.promise < to_beat {
                        open.push(next);
                    }
                }
            }
            let width = self.affordable_width(allowance);
            self.keep_best(&open, width);
            // Each round has a cost of its own, about that of one route.
            allowance = allowance.saturating_sub(self.tips.len() + 1);
        }

        finished.sort_unstable_by_key(|tip| (tip.promise, tip.step, tip.spot.index()));
        let mut routes = Vec::new();
        for route in finished
            .iter()
            .take(4 * count)
            .map(|tip| self.route_to_first_apple(tip))
        {
            if !routes.contains(&route) {
                routes.push(route);
            }
            if routes.len() == count {
                break;
            }
        }
        routes
    }

    /// Spreads the allowance over the moves that the leading route still needs.
    fn affordable_width(&self, allowance: usize) -> usize {
        let leader = &self.tips[0];
        let mut depth = if leader.has_eaten {
            0
        } else {
            leader.to_next_apple * 5 / 4
        };
        if self.guide.has_several_targets() {
            depth = depth.max(HORIZON - self.now);
        }
        let width = allowance / (depth.max(0) as usize + 8);
        width.saturating_sub(1).clamp(allowance.min(1), MAX_WIDTH)
    }

    /// The route one move on, if that move can be made.
    #[inline]
    fn extend(&self, tip: &Tip, side: usize) -> Option<Tip> {
        let Self {
            roads,
            now,
            timetable,
            guide,
            ..
        } = *self;
        let footprint = self.footprints.of(tip);
        let covers = |spot: Spot| is_set(footprint, spot.index());
        let spot = roads.exits(tip.spot)[side];
        if timetable.release(spot) > now || covers(spot) {
            return None;
        }

        let from = roads.streets.at(tip.spot);
        let post = || roads.streets.at(spot).posts[side];
        let shut_until =
            if roads.is_cross_country || from.partner == Spot::WALL || covers(from.partner) {
                0
            } else if is_set(footprint, self.footprints.first_post + post().index()) {
                now + timetable.lifetime
            } else {
                timetable.shut_until(from, post())
            };

        let mut cost = OPEN;
        let mut contact = 0;
        for &beside in roads.field.neighbours(spot) {
            if beside == Spot::WALL {
                cost -= HUG_WALL;
            } else if beside != tip.spot {
                let stays = (timetable.release(beside) - now).max(0);
                contact += if covers(beside) {
                    timetable.lifetime
                } else {
                    stays
                };
            }
        }
        let shut_for = (shut_until - now).max(0);
        cost += (self.shut_off * shut_for - self.hug_body * contact) / timetable.lifetime;

        let mut next = Tip {
            spot,
            cost: tip.cost + cost * guide.urgency(tip.eaten),
            ..*tip
        };
        // Under these rules no position is safe while cells are shut off.
        if roads.field.rules().grows_at_once() {
            next.shut_until = tip.shut_until.max(shut_until);
        }
        let wait = next.shut_until - now;
        match guide.food[spot] {
            Food::None => {}
            _ if wait > 0 => return None,
            Food::Other => next.has_eaten = true,
            Food::Target(target) => {
                next.has_eaten = true;
                next.eaten = tip.eaten.with(target.into());
            }
        }
        let (rest, to_next_apple) = guide.estimate(spot, now, wait, next.eaten);
        Some(Tip {
            promise: next.cost + rest * self.typical,
            to_next_apple,
            ..next
        })
    }

    /// Of routes that are at one cell and have eaten the same, only the best is kept.
    /// Otherwise the beam fills up with variations of a single idea.
    fn keep_best(&mut self, open: &[Tip], width: usize) {
        self.ranking.clear();
        self.ranking.extend(
            open.iter()
                .zip(0..)
                .map(|(tip, i)| i64::from(tip.promise) << 8 | i),
        );
        self.ranking.sort_unstable();

        self.tips.clear();
        for tip in self
            .ranking
            .iter()
            .map(|&rank| &open[usize::from(rank as u8)])
        {
            let slot = self.tips.len();
            if slot == width {
                break;
            }
            let (when, sets) = self.kept[tip.spot];
            let sets = if when == self.now { sets } else { 0 };
            let set = 1 << tip.eaten.index();
            if sets & set != 0 {
                continue;
            }
            self.kept[tip.spot] = (self.now, sets | set);

            let posts = self.roads.streets.at(tip.spot).posts;
            self.spare_footprints
                .store(slot, self.footprints.of(tip), tip.spot, posts);
            self.tips.push(Tip {
                footprint: slot as u8,
                step: self.steps.len() as u16,
                ..*tip
            });
            self.steps.push((tip.spot, tip.step));
        }
        core::mem::swap(&mut self.footprints, &mut self.spare_footprints);
    }

    fn route_to_first_apple(&self, tip: &Tip) -> Vec<Spot> {
        let mut route = vec![tip.spot];
        let mut step = tip.step;
        while step != 0 {
            let (spot, before) = self.steps[usize::from(step)];
            if self.guide.food[spot] != Food::None {
                route.clear();
            }
            route.push(spot);
            step = before;
        }
        route.reverse();
        route
    }
}
