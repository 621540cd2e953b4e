//! Each step of the argument that the pilot cannot lose, on random positions.

extern crate std;

use alloc::vec::Vec;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use snake_rules::{Game, Rules, Settings, Size, State};

use crate::{
    Autopilot, Outlook,
    body::Body,
    circuit::Circuit,
    field::{Field, Spot},
    planner::timetable::Timetable,
    retreat,
    safety::is_safe,
    streets::{ACROSS, ROUND, Streets},
};

struct World {
    game: Game,
    field: Field,
    streets: Streets,
}

impl World {
    fn new(settings: Settings, seed: u64) -> Self {
        let game = crate::winnable_game(settings, seed).unwrap();
        let field = Field::new(game.board());
        let streets = Streets::new(&field, game.board().rocks()).unwrap();
        Self {
            game,
            field,
            streets,
        }
    }

    fn body(&self) -> Body {
        Body::new(&self.field, self.game.board())
    }

    fn is_safe(&self, body: &Body) -> bool {
        is_safe(&self.field, &self.streets, body)
    }

    /// Makes a random move along the streets. False if that ended the game.
    fn wander(&mut self, rng: &mut Pcg32) -> bool {
        let head = self.body().head();
        let mut exits = self.streets.at(head).exits;
        exits.rotate_left(rng.random_range(0..2));
        let mut ways = exits
            .into_iter()
            .filter_map(|exit| self.field.direction(head, exit));
        let Some(way) = ways.find(|&way| self.game.board().probe(way).is_ok()) else {
            return false;
        };
        self.game.steer(way);
        self.game.step();
        self.game.board().state() == State::Playing
    }

    /// Goes round the circuit from here, with an apple put right in front of the head
    /// whenever `feed` says so. True if the snake fills the field.
    fn circuit_wins(&self, mut feed: impl FnMut() -> bool) -> bool {
        let Self { field, streets, .. } = self;
        let mut circuit = Circuit::new(field, streets);
        let mut body = self.body();
        while body.parts().len() < field.capacity() {
            let next = circuit.next(field, streets, &body);
            let bulges = body.parts().iter().filter(|part| part.bulge).count();
            let has_room = body.parts().len() + bulges < field.capacity();
            let eats = has_room && !body.obstacles(field)[next] && feed();
            let apples: &[Spot] = if eats { &[next] } else { &[] };
            let Some(moved) = body.after(field, &[next], apples) else {
                return false;
            };
            assert!(
                self.is_safe(&moved) || !self.is_safe(&body),
                "the circuit gave up safety"
            );
            body = moved;
        }
        true
    }
}

fn settings(rules: impl Strategy<Value = Rules>) -> impl Strategy<Value = Settings> {
    let settings = (rules, 4..=12u8, 4..=10u8, 1..=20usize, 0..=5usize).prop_map(
        |(rules, w, h, apples, rocks)| {
            Settings {
                rules,
                size: Size::new(w, h),
                apples,
                rocks,
            }
            .clamped()
        },
    );
    settings.prop_filter("no snake can fill it", Settings::has_cycle)
}

fn any_settings() -> impl Strategy<Value = Settings> {
    settings(prop_oneof![Just(Rules::Arcade), Just(Rules::Classic)])
}

proptest! {
    #![proptest_config(Config {
        cases: 250,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_new_game_is_safe(settings in any_settings(), seed: u64) {
        let world = World::new(settings, seed);
        prop_assert!(world.streets.carry(&world.field, world.game.board().snake()));
        prop_assert!(world.is_safe(&world.body()));
    }

    #[test]
    fn safe_means_that_the_circuit_wins_against_any_apples(settings in any_settings(), seed: u64) {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut world = World::new(settings, seed);
        while world.wander(&mut rng) {
            if rng.random_ratio(1, 16) {
                let safe = world.is_safe(&world.body());
                prop_assert_eq!(world.circuit_wins(|| true), safe);
                prop_assert!(world.circuit_wins(|| rng.random()) || !safe);
            }
        }
    }

    #[test]
    fn a_route_plays_out_as_the_rules_have_it(settings in any_settings(), seed: u64) {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut world = World::new(settings, seed);
        let mut playing = true;
        while playing {
            let board = world.game.board();
            let (start, score) = (world.body(), board.score());
            let apples = world.field.spots(board.apples());
            let mut route = Vec::new();
            while world.game.board().score() == score && route.len() < 30 {
                playing = world.wander(&mut rng);
                if !playing {
                    break;
                }
                route.push(world.body().head());
                prop_assert_eq!(start.after(&world.field, &route, &apples), Some(world.body()));
                for way in snake_rules::Direction::ALL {
                    let body = world.body();
                    let step = [world.field.neighbour(body.head(), way)];
                    let crashes = body.after(&world.field, &step, &[]).is_none();
                    prop_assert_eq!(crashes, world.game.board().probe(way).is_err());
                }
            }
        }
    }

    #[test]
    fn a_retreat_ends_in_a_safe_position_wherever_the_apples_fall(settings in settings(Just(Rules::Arcade)), seed: u64) {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut world = World::new(settings, seed);
        while world.game.board().state() == State::Playing && world.game.board().moves() < 60 {
            let mut body = world.body();
            if let Some(path) = retreat::find(&world.field, &world.streets, &body) {
                prop_assert!(world.streets.lead(body.head(), &path));
                let is_always_fed = rng.random();
                for step in path.chunks(1) {
                    let apples = if is_always_fed || rng.random() { step } else { &[] };
                    body = body.after(&world.field, step, apples).expect("a retreat never crashes");
                }
                prop_assert!(body.parts().iter().map(|part| part.spot).eq(path));
                prop_assert!(world.is_safe(&body));
            }
            let way = snake_rules::Direction::ALL[rng.random_range(0..4)];
            if world.game.board().probe(way).is_ok() {
                world.game.steer(way);
            }
            world.game.step();
        }
    }

    #[test]
    fn the_pilot_stays_certain_and_keeps_eating_until_it_wins(settings in any_settings(), seed: u64) {
        let mut world = World::new(settings, seed);
        let mut pilot = Autopilot::new(world.game.board());
        let mut hunger = 0;
        while world.game.board().state() == State::Playing {
            let score = world.game.board().score();
            world.game.steer(pilot.next_direction(world.game.board()));
            world.game.step();
            prop_assert_eq!(pilot.outlook(), Outlook::Certain);
            // Only a snake that grows late may ever need a retreat.
            let needs_none = settings.rules.grows_at_once();
            prop_assert!(!needs_none || world.streets.carry(&world.field, world.game.board().snake()));
            hunger += 1;
            if world.game.board().score() > score {
                prop_assert!(!needs_none || world.is_safe(&world.body()));
                hunger = 0;
            }
            prop_assert!(hunger <= 3 * settings.capacity());
        }
        prop_assert_eq!(world.game.board().state(), State::Won);
    }

    #[test]
    fn posts_tell_exactly_when_walls_and_body_shut_cells_off(
        settings in settings(Just(Rules::Classic)),
        seed: u64,
    ) {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut world = World::new(settings, seed);
        while world.wander(&mut rng) {
            let (World { field, streets, .. }, body) = (&world, world.body());
            let timetable = Timetable::new(field, streets, &body);
            let from = streets.at(body.head());
            for side in [ROUND, ACROSS].into_iter().filter(|_| world.is_safe(&body)) {
                let next = from.exits[side];
                if let Some(grown) = body.after(field, &[next], &[next]) {
                    let shut_until = timetable.shut_until(from, streets.at(next).posts[side]);
                    prop_assert_eq!(shut_until == 0, world.is_safe(&grown));
                }
            }
        }
    }
}
