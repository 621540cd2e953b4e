//! Play on the streets: by a checked route if there is one, else round the circuit.

use alloc::vec::Vec;

use snake_rules::{Board, Direction};

use crate::{
    body::Body,
    circuit::Circuit,
    field::{Field, Spot},
    planner, safety,
    streets::Streets,
};

pub struct Driver {
    streets: Streets,
    circuit: Circuit,
    /// What is left of the route to an apple, last step first.
    route: Vec<Spot>,
    /// The position is safe, or the route leads to one that is.
    certain: bool,
    /// Moves to go before planning again, after the planner found nothing.
    pause: usize,
}

impl Driver {
    pub fn new(streets: Streets, field: &Field, board: &Board) -> Self {
        let circuit = Circuit::new(field, &streets);
        let mut driver = Self {
            streets,
            circuit,
            route: Vec::new(),
            certain: false,
            pause: 0,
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
        let next = match self.route.pop() {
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
        // The guarantee rests on this check, so it takes nothing on trust.
        let safe = planner::routes(field, streets, &body, &apples).find(|route| {
            streets.lead(body.head(), route)
                && route.last().is_some_and(|end| apples.contains(end))
                && body
                    .after(field, route, &apples)
                    .is_some_and(|end| safety::is_safe(field, streets, &end))
        });
        match safe {
            Some(route) => {
                self.route = route;
                self.route.reverse();
                self.circuit.abandon();
                self.certain = true;
            }
            // The next few positions differ too little to be worth a search each.
            None => self.pause = field.capacity() / 128 + 1,
        }
    }
}
