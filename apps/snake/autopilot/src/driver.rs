//! Play with the guarantee: by a checked route if there is one, else along the retreat, else
//! round the circuit.

use alloc::vec::Vec;

use snake_rules::{Board, Direction};

use crate::{
    body::Body,
    circuit::Circuit,
    field::{Field, Spot},
    planner::{self, Roads},
    retreat, safety,
    streets::Streets,
};

/// A snake that covers more of the field than this finds too few retreats to gain by leaving the streets.
const CROSS_COUNTRY_PERCENT: usize = 22;

pub struct Driver {
    streets: Streets,
    circuit: Circuit,
    /// What is left of the route to an apple, last step first.
    route: Vec<Spot>,
    /// What is left of the retreat from the route's end, if that needs one. Last step first.
    retreat: Vec<Spot>,
    /// The position is safe, or the route and the retreat lead to one that is.
    certain: bool,
    /// Moves to go before planning again, after the planner found nothing.
    pause: usize,
    /// The last plan found nothing, so the next keeps to the streets.
    has_failed: bool,
}

impl Driver {
    pub fn new(streets: Streets, field: &Field, board: &Board) -> Self {
        let circuit = Circuit::new(field, &streets);
        let mut driver = Self {
            streets,
            circuit,
            route: Vec::new(),
            retreat: Vec::new(),
            certain: false,
            pause: 0,
            has_failed: false,
        };
        driver.take_over(field, board);
        driver
    }

    pub fn streets(&self) -> &Streets {
        &self.streets
    }

    pub fn is_certain(&self) -> bool {
        self.certain
    }

    /// Forgets the route, and judges the position as it finds it.
    pub fn take_over(&mut self, field: &Field, board: &Board) {
        self.route.clear();
        self.retreat.clear();
        self.circuit.abandon();
        self.certain = self.streets.carry(field, board.snake())
            && safety::is_safe(field, &self.streets, &Body::new(field, board));
    }

    /// The next move, unless part of the snake is off the streets.
    pub fn drive(&mut self, field: &Field, board: &Board) -> Option<Direction> {
        if !self.certain && !self.streets.carry(field, board.snake()) {
            return None;
        }
        if self.route.is_empty() && !board.apples().is_empty() {
            match self.pause.checked_sub(1) {
                Some(pause) => self.pause = pause,
                None => self.plan(field, board),
            }
        }
        let next = match self.route.pop().or_else(|| self.retreat.pop()) {
            Some(next) => next,
            None => self
                .circuit
                .next(field, &self.streets, &Body::new(field, board)),
        };
        field.direction(field.spot(board.snake().head().cell), next)
    }

    fn plan(&mut self, field: &Field, board: &Board) {
        let body = Body::new(field, board);
        let apples = field.spots(board.apples());
        let streets = &self.streets;
        let is_on_streets = streets.carry(field, board.snake());
        let is_short = 100 * body.parts().len() < CROSS_COUNTRY_PERCENT * field.capacity();
        let is_cross_country = is_short && !field.rules().grows_at_once() && !self.has_failed;
        let roads = Roads {
            field,
            streets,
            is_cross_country,
        };
        // The guarantee rests on this check, so it takes nothing on trust.
        let safe = planner::routes(roads, &body, &apples).find_map(|route| {
            route.last().filter(|end| apples.contains(end))?;
            let end = body.after(field, &route, &apples)?;
            if is_on_streets && streets.lead(body.head(), &route) {
                safety::is_safe(field, streets, &end).then(|| (route, Vec::new()))
            } else {
                Some((route, retreat::find(field, streets, &end)?))
            }
        });
        self.has_failed = safe.is_none();
        match safe {
            Some((route, retreat)) => {
                (self.route, self.retreat) = (route, retreat);
                self.route.reverse();
                self.retreat.reverse();
                self.circuit.abandon();
                self.certain = true;
            }
            None if is_cross_country => {}
            // The next few positions differ too little to be worth a search each.
            None => self.pause = field.capacity() / 128 + 1,
        }
    }
}
