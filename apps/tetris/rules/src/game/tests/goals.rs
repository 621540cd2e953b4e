//! How games end, and what the player can set.

use super::random::place_low;
use super::*;

#[test]
fn a_goal_of_lines_stops_the_clock_and_ends_the_game_after_its_clear() {
    for (goal, level) in [(Goal::Marathon(20), 3), (Goal::Sprint(20), 1)] {
        let mut game = Game::with_goal(1, Level::FIRST, goal);
        while game.lines() < 20 {
            assert!(!game.is_over());
            place_low(&mut game);
        }
        let time = game.stats().time;
        assert!(!game.is_over() && game.snapshot().is_none());
        game.wait(5000);
        assert!(game.is_won() && game.well().full_rows().count() == 0);
        assert_eq!((game.stats().time, game.level().number()), (time, level));
        assert_eq!(game.take_events().last(), Some(&Event::Finished));
    }
}

#[test]
fn ultra_ends_on_the_instant_even_within_a_clear() {
    for clears in [false, true] {
        let mut game = position(Shape::I, "###....###");
        game.goal = Goal::Ultra(Duration::from_secs(2));
        game.wait(1900);
        if clears {
            game.tap(&[HardDrop]);
        }
        game.wait(99);
        assert!(!game.is_over());
        game.wait(50);
        assert!(game.is_won() && game.well().full_rows().count() == 0);
        assert_eq!(
            (game.stats().time.as_millis(), game.lines()),
            (2000, clears.into())
        );
    }
}

#[test]
fn a_piece_that_locks_wholly_above_the_rim_ends_the_game() {
    for (height, is_over) in [(19, false), (20, true)] {
        let mut game = position(Shape::O, &"##........ ".repeat(height));
        // A new piece has come down a row. Put it back up, to pass over the tower.
        game.phase = Phase::Falling(Falling::new(&game.well, Piece::spawn(Shape::O)).unwrap());
        game.tap(&[Left, Left, Left, Left, HardDrop]);
        assert_eq!(
            (game.is_over(), game.is_won(), game.pieces()),
            (is_over, false, 1)
        );
    }
}

#[test]
fn a_hard_drop_that_just_misses_its_piece_does_not_take_the_next() {
    for floor in ["", "###....###"] {
        for (late, pieces) in [(0, 1), (299, 1), (300, 2)] {
            let mut game = position(Shape::I, floor);
            game.land();
            game.wait(500 + late);
            game.tap(&[HardDrop]);
            game.wait(400);
            assert_eq!(game.pieces(), pieces, "{late} ms late on {floor:?}");
        }
    }
}

#[test]
fn handling_sets_the_repeat_and_the_soft_drop() {
    let ms = Duration::from_millis;
    for (soft_drop, rows) in [(10, 2), (40, 5), (u32::MAX, 19)] {
        let mut game = position(Shape::O, "");
        game.set_handling(Handling {
            repeat_delay: ms(80),
            repeat_period: ms(10),
            soft_drop,
        });
        game.press(Left);
        game.press(SoftDrop);
        for (wait, column) in [(79, 3), (1, 2), (9, 2), (1, 1), (10, 0)] {
            game.wait(wait);
            assert_eq!(game.column(), column);
        }
        assert_eq!(19 - game.row(), rows);
    }
}

#[test]
fn a_restored_game_goes_on_as_the_original_does() {
    let mut game = Game::with_goal(1, Level::FIRST, Goal::Marathon(150));
    game.tap(&[Hold]);
    for _ in 0..50 {
        let mut restored = game.snapshot().unwrap().restore().unwrap();
        place_low(&mut game);
        place_low(&mut restored);
        restored.stats.time = game.stats.time;
        assert_eq!(restored.snapshot(), game.snapshot());
    }
    assert!(game.lines() > 10);
}
