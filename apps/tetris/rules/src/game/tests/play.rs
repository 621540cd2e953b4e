//! Drops, clears, hold, levels and the end of the game.

use super::*;

const TETRIS_READY: &str = "
    #####.####
    #####.####
    #####.####
    #####.####";

#[test]
fn a_hard_drop_lands_on_the_ghost() {
    let mut game = position(Shape::S, ".....#....");
    let ghost = game.ghost().unwrap();
    game.tap(&[HardDrop]);
    assert_eq!(
        game.take_events()[0],
        Event::HardDropped {
            piece: ghost,
            rows: 19
        }
    );
    game.assert_well("....##.... ...###....");
}

#[test]
fn drops_score_by_the_row_on_any_level_and_gravity_scores_nothing() {
    let mut game = Game::new(0, Level::new(2).unwrap());
    game.wait(2 * 793);
    assert_eq!((game.row(), game.score()), (17, 0));
    game.tap(&[SoftDrop; 3]);
    assert_eq!((game.row(), game.score()), (14, 3));
    game.tap(&[HardDrop]);
    assert_eq!(game.score(), 3 + 2 * 14);
}

#[test]
fn rows_that_are_not_adjacent_clear_together() {
    let mut game = position(
        Shape::I,
        "#.........
         #####.####
         ##.##.####
         ####...###
         #####.####",
    );
    game.tap(&[Clockwise]);
    let outcome = game.finish();
    assert_eq!((outcome.lines, outcome.points, game.lines()), (2, 300, 2));
    game.assert_well(
        "#.........
         ##.#######
         ####.#.###",
    );
}

#[test]
fn emptying_the_well_is_a_perfect_clear() {
    let mut game = position(Shape::I, TETRIS_READY);
    game.tap(&[Clockwise]);
    let outcome = game.finish();
    assert_eq!((outcome.perfect, outcome.points), (true, 800 + 2000));
    assert_eq!(game.score(), 2800 + 2 * 17);
    game.assert_well("");
}

#[test]
fn every_tenth_line_raises_the_level_after_it_is_scored() {
    let mut game = position(Shape::I, "#......... ###....###");
    (game.first_level, game.stats.lines) = (Level::new(3).unwrap(), 9);
    game.tap(&[HardDrop]);
    assert_eq!((game.level().number(), game.score()), (4, 3 * 100 + 2 * 19));
    assert_eq!(game.take_events().last(), Some(&Event::LevelledUp));
}

#[test]
fn full_rows_stay_for_the_length_of_the_clear() {
    let mut game = position(Shape::I, "###....###");
    game.tap(&[HardDrop]);
    game.wait(299);
    assert_eq!((game.piece(), game.well().full_rows().count()), (None, 1));
    game.wait(1);
    assert_eq!((game.row(), game.well().full_rows().count()), (19, 0));
}

#[test]
fn presses_during_a_clear_go_to_the_next_piece() {
    let mut early = position(Shape::I, "###....###");
    early.tap(&[HardDrop]);
    let mut patient = early.clone();
    let presses = [Hold, Clockwise, Left, Left, HardDrop, Right];
    early.tap(&presses);
    early.advance(CLEAR_TIME);
    patient.advance(CLEAR_TIME);
    patient.tap(&presses);
    assert_eq!(early.pieces(), 2);
    assert_eq!(early, patient);
}

#[test]
fn hold_works_once_per_piece_and_returns_the_piece_as_it_spawns() {
    let mut game = Game::new(3, Level::FIRST);
    let first = game.piece().unwrap();
    let second = game.previews().next().unwrap();
    game.tap(&[Clockwise, Left, SoftDrop, Hold, Hold]);
    assert_eq!(
        (game.held(), game.piece().unwrap().shape()),
        (Some(first.shape()), second)
    );
    assert!(!game.can_hold());

    game.finish();
    let third = game.piece().unwrap().shape();
    let previews: Vec<_> = game.previews().collect();
    game.tap(&[Hold]);
    assert_eq!((game.held(), game.piece()), (Some(third), Some(first)));
    assert!(game.previews().eq(previews));
}

#[test]
fn the_game_is_over_when_a_piece_cannot_spawn() {
    let mut game = position(Shape::O, &"....#..... ".repeat(19));
    game.tap(&[HardDrop]);
    assert!(game.is_over());
    assert_eq!(game.take_events().last(), Some(&Event::ToppedOut));

    let ended = game.clone();
    game.tap(&Button::ALL);
    game.wait(10_000);
    assert_eq!(game, ended);
}

#[test]
fn a_piece_can_spawn_and_move_in_the_hidden_rows_but_to_lock_there_loses() {
    let mut game = position(Shape::O, &"######.... ".repeat(20));
    assert_eq!(game.row(), 20);
    game.tap(&[Left, Left, Left, Left, HardDrop]);
    assert!(game.is_over());
    assert_eq!(
        game.well()
            .blocks()
            .filter(|(cell, _)| cell.row >= 20)
            .count(),
        4
    );
}

#[test]
fn a_clear_can_make_room_for_the_next_piece() {
    let mut game = position(
        Shape::O,
        &format!("####..#### {}", "....#..... ".repeat(19)),
    );
    assert_eq!(game.finish().lines, 1);
    assert!(!game.is_over());
}

#[test]
fn a_held_piece_that_cannot_spawn_ends_the_game() {
    let mut game = position(Shape::O, &"......#... ".repeat(21));
    game.held = Some(Shape::I);
    game.tap(&[Hold]);
    assert!(game.is_over());
}

#[test]
fn a_game_left_alone_tops_out() {
    let mut game = Game::new(0, Level::FIRST);
    game.advance(Duration::MAX);
    assert_eq!((game.is_over(), game.score()), (true, 0));
}
