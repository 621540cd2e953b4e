//! Two snakes on one field.

use snake_rules::Direction::{Down, Left, Right, Up};
use snake_rules::{Direction, Game, Lineup, Rules, Settings, Side, Size, State, Tile};

/// The first head starts at (2, 4) going right, and the second at (width - 3, 5) going left.
fn duel(rules: Rules, width: u8, seed: u64) -> Game {
    let (size, apples, rocks) = (Size::new(width, 8), 1, 0);
    Game::with_lineup(
        Settings {
            rules,
            size,
            apples,
            rocks,
        },
        Lineup::Duel,
        seed,
    )
    .unwrap()
}

fn play(game: &mut Game, moves: &[(Direction, Direction)]) {
    for &(first, second) in moves {
        assert_eq!(game.board().state(), State::Playing);
        game.steer_for(Side::First, first);
        game.steer_for(Side::Second, second);
        game.step();
    }
}

#[test]
fn the_survivor_wins() {
    let passing = (Right, Left);
    for (last, winner) in [((Down, Left), Side::Second), ((Right, Up), Side::First)] {
        let mut game = duel(Rules::Arcade, 8, 0);
        play(&mut game, &[passing, passing, last]);
        assert_eq!(game.board().winner(), Some(winner));
        assert_eq!(game.board().moves(), 2);
    }
}

#[test]
fn heads_that_meet_both_crash_and_the_score_decides() {
    let mut winners = Vec::new();
    for seed in 0..200 {
        let mut game = duel(Rules::Classic, 8, seed);
        play(&mut game, &[(Down, Left), (Right, Left)]);
        let board = game.board();
        assert!(board.has_crashed(Side::First) && board.has_crashed(Side::Second));
        let ahead = |side, other| (board.score_of(side) > board.score_of(other)).then_some(side);
        let leader = ahead(Side::First, Side::Second).or(ahead(Side::Second, Side::First));
        assert_eq!(board.winner(), leader);
        winners.push(leader);
    }
    for outcome in [None, Some(Side::First), Some(Side::Second)] {
        assert!(winners.contains(&outcome));
    }
}

#[test]
fn a_head_may_take_the_cell_that_the_other_tail_leaves() {
    for swapped in [false, true] {
        let mut game = duel(Rules::Arcade, 9, 0);
        play(&mut game, &[(Right, Left); 3]);
        play(
            &mut game,
            &[if swapped { (Right, Up) } else { (Down, Left) }],
        );
        let board = game.board();
        assert_eq!(board.state(), State::Playing);
        let cells = board.settings().size.cells();
        assert_eq!(
            cells
                .filter(|&cell| board.tile(cell) == Tile::Snake)
                .count(),
            6
        );
    }
}

#[test]
fn the_smallest_field_has_room_for_the_goal() {
    let settings = Settings {
        size: Size::MIN,
        apples: 20,
        ..Settings::default()
    }
    .clamped();
    let game = Game::with_lineup(settings, Lineup::Duel, 0).unwrap();
    assert_eq!((game.board().apples().len(), settings.goal()), (6, 3));
}
