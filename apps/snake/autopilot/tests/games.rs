//! Whole games, through the public interface.

mod common;

use common::{finish, played_by_hand};
use snake_autopilot::{Autopilot, Outlook, race, winnable_game};
use snake_rules::{Direction, Game, Lineup, Rules, Settings, Side, Size, State};

fn game(rules: Rules, size: &str, apples: usize, rocks: usize, seed: u64) -> Game {
    let size: Size = size.parse().unwrap();
    Game::new(
        Settings {
            rules,
            size,
            apples,
            rocks,
        },
        seed,
    )
    .unwrap()
}

fn fly(pilot: &mut Autopilot, game: &mut Game) {
    game.steer(pilot.next_direction(game.board()));
    game.step();
}

#[test]
fn it_fills_the_benchmark_fields_in_few_moves() {
    // A single game may be a little over the target for the mean.
    for (mut game, limit) in [
        (game(Rules::Arcade, "32x18", 5, 0, 0), 7_000),
        (game(Rules::Classic, "30x30", 1, 0, 0), 47_000),
    ] {
        assert_eq!(finish(&mut game), State::Won);
        assert!(
            game.board().moves() <= limit,
            "took {} moves",
            game.board().moves()
        );
    }
}

#[test]
fn it_fills_long_narrow_fields_crowded_with_rocks() {
    for rules in [Rules::Arcade, Rules::Classic] {
        for mut game in [
            game(rules, "80x4", 20, 20, 1),
            game(rules, "4x44", 1, 11, 2),
        ] {
            assert_eq!(finish(&mut game), State::Won);
        }
    }
}

#[test]
fn it_keeps_eating_on_the_largest_field() {
    for rules in [Rules::Arcade, Rules::Classic] {
        let mut game = game(rules, "80x44", 20, 220, 3);
        let mut pilot = Autopilot::new(game.board());
        for _ in 0..1_500 {
            fly(&mut pilot, &mut game);
        }
        assert_eq!(game.board().state(), State::Playing);
        assert!(game.board().score() > 50);
    }
}

#[test]
fn asking_twice_changes_nothing() {
    let mut once = game(Rules::Arcade, "10x8", 3, 2, 4);
    let mut twice = once.clone();
    finish(&mut once);
    let mut pilot = Autopilot::new(twice.board());
    while twice.board().state() == State::Playing {
        pilot.next_direction(twice.board());
        fly(&mut pilot, &mut twice);
    }
    assert_eq!(once.board(), twice.board());
}

#[test]
fn it_takes_over_from_a_player() {
    for rules in [Rules::Arcade, Rules::Classic] {
        let mut saved = 0;
        for seed in 0..40 {
            let mut game = played_by_hand(Settings::new(rules), 100, seed);
            let mut pilot = Autopilot::new(game.board());
            assert_eq!(pilot.outlook(), Outlook::Recovering);
            while game.board().state() == State::Playing && pilot.outlook() != Outlook::Certain {
                fly(&mut pilot, &mut game);
            }
            saved += usize::from(game.board().state() != State::Lost);
        }
        assert!(saved >= 38, "saved {saved} of 40 {rules} games");
    }
}

#[test]
fn once_certain_after_a_take_over_it_wins() {
    for rules in [Rules::Arcade, Rules::Classic] {
        let settings = Settings {
            rules,
            size: Size::new(10, 8),
            apples: 3,
            rocks: 1,
        };
        let mut promises = 0;
        for seed in 0..40 {
            let mut game = played_by_hand(settings, 1 + seed as usize, seed);
            let mut pilot = Autopilot::new(game.board());
            let mut promised = false;
            while game.board().state() == State::Playing {
                fly(&mut pilot, &mut game);
                promised |= pilot.outlook() == Outlook::Certain;
            }
            assert!(
                !promised || game.board().state() == State::Won,
                "{rules}, seed {seed}"
            );
            promises += usize::from(promised);
        }
        assert!(promises >= 30);
    }
}

#[test]
fn it_notices_when_someone_else_has_steered() {
    let mut game = game(Rules::Arcade, "12x10", 2, 0, 5);
    let mut pilot = Autopilot::new(game.board());
    let mut doubted = false;
    while game.board().state() == State::Playing {
        game.steer(pilot.next_direction(game.board()));
        doubted |= pilot.outlook() == Outlook::Recovering;
        if game.board().moves() < 60 && game.board().moves().is_multiple_of(7) {
            let other = |&way: &Direction| way != game.next_direction();
            let mut ways = Direction::ALL.into_iter().filter(other);
            let way = ways.find(|&way| game.board().probe(way).is_ok());
            game.steer(way.unwrap());
        }
        game.step();
    }
    assert!(doubted);
    assert_eq!(game.board().state(), State::Won);
}

#[test]
fn a_lone_head_is_never_asked_to_reverse() {
    // Facing against a street, whose exit is then straight behind it.
    let mut game = game(Rules::Classic, "6x6", 1, 0, 0);
    for way in [Direction::Down, Direction::Right] {
        game.steer(way);
        game.step();
    }
    assert_eq!(game.board().snake().length(), 1);
    assert_ne!(
        Autopilot::new(game.board()).next_direction(game.board()),
        Direction::Left
    );
    assert_eq!(finish(&mut game), State::Won);
}

#[test]
fn it_is_certain_on_exactly_the_sizes_that_have_a_cycle() {
    for size in Size::MAX
        .cells()
        .map(|cell| Size::new(cell.x + 1, cell.y + 1))
    {
        // Large fields are slow and have the most room, so a sample will do, with few rocks.
        let is_tight = size.width.min(size.height) < 10;
        for rules in [Rules::Arcade, Rules::Classic] {
            let mut settings = Settings {
                size,
                ..Settings::new(rules)
            }
            .clamped();
            settings.rocks = if is_tight {
                *settings.rock_range().end()
            } else {
                4
            };
            if settings.size == size && (is_tight || size.area() % 7 == 1) {
                let game = winnable_game(settings, size.area() as u64).unwrap();
                let is_certain = Autopilot::new(game.board()).outlook() == Outlook::Certain;
                let has_cycle = rules == Rules::Arcade || size.area() % 2 == 0;
                assert_eq!(is_certain, has_cycle, "{settings:?}");
            }
        }
    }
}

#[test]
fn it_fills_fields_with_odd_sides() {
    for mut game in [
        game(Rules::Arcade, "31x17", 5, 4, 1),
        game(Rules::Arcade, "5x5", 5, 1, 1),
        game(Rules::Arcade, "12x9", 5, 4, 1),
        game(Rules::Classic, "11x20", 1, 0, 1),
    ] {
        assert_eq!(finish(&mut game), State::Won);
    }
}

#[test]
fn on_a_field_with_no_cycle_it_says_so_and_fills_most_of_it() {
    for size in ["5x5", "13x11"] {
        let mut game = game(Rules::Classic, size, 2, 1, 6);
        assert_eq!(Autopilot::new(game.board()).outlook(), Outlook::BestEffort);
        finish(&mut game);
        let board = game.board();
        assert!(
            4 * board.snake().length() >= 3 * board.settings().capacity(),
            "{size}"
        );
    }
}

#[test]
fn racers_keep_clear_of_each_other_and_mostly_reach_the_goal() {
    for rules in [Rules::Arcade, Rules::Classic] {
        let mut finishes = 0;
        for seed in 0..12 {
            let mut game = Game::with_lineup(Settings::new(rules), Lineup::Duel, seed).unwrap();
            while game.board().state() == State::Playing && game.board().moves() < 1_500 {
                let board = game.board();
                let mut ways = [Side::First, Side::Second].map(|side| race(board, side));
                // Two that play exactly alike can circle one apple for ever.
                let strays =
                    board.moves().is_multiple_of(7) && board.probe(board.snake().heading()).is_ok();
                if strays {
                    ways[0] = board.snake().heading();
                }
                game.steer_for(Side::First, ways[0]);
                game.steer_for(Side::Second, ways[1]);
                game.step();
            }
            let board = game.board();
            finishes += usize::from(board.score().max(board.score_of(Side::Second)) == 20);
        }
        assert!(finishes >= 9, "{rules}: {finishes} of 12");
    }
}
