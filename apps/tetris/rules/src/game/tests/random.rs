//! What holds throughout any game.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::COLUMNS;

#[derive(Clone, Copy, Debug)]
enum Input {
    Press(Button),
    Release(Button),
    Tap(Button),
    Wait(u64),
    /// Place the piece sensibly. Buttons alone would hardly ever clear a line.
    Place,
}

fn games() -> impl Strategy<Value = (Game, Vec<Input>)> {
    let button = || prop::sample::select(&Button::ALL[..]);
    let input = prop_oneof![
        1 => button().prop_map(Input::Press),
        2 => button().prop_map(Input::Release),
        3 => button().prop_map(Input::Tap),
        2 => (0..700u64).prop_map(Input::Wait),
        2 => Just(Input::Place),
    ];
    let game = (any::<u64>(), 1..=20u32);
    let game = game.prop_map(|(seed, level)| Game::new(seed, Level::new(level).unwrap()));
    (game, prop::collection::vec(input, 100..250))
}

fn apply(game: &mut Game, input: Input) {
    match input {
        Input::Press(button) => game.press(button),
        Input::Release(button) => game.release(button),
        Input::Tap(button) => game.tap(&[button]),
        Input::Wait(milliseconds) => game.wait(milliseconds),
        Input::Place => place_low(game),
    }
}

/// Drops the piece where it lies lowest and covers the fewest holes.
pub fn place_low(game: &mut Game) {
    Button::ALL
        .into_iter()
        .for_each(|button| game.release(button));
    game.advance(
        game.clearing()
            .map_or(Duration::ZERO, |elapsed| CLEAR_TIME - elapsed),
    );
    let cost = |plan: &Vec<Button>| {
        let mut trial = game.clone();
        trial.tap(plan);
        let ghost = trial.ghost()?;
        let holes = ghost
            .moved(0, -1)
            .cells()
            .filter(|&below| game.well.is_free(below));
        let holes = holes
            .filter(|&below| ghost.cells().all(|cell| cell != below))
            .count();
        Some(8 * holes + ghost.cells().map(|cell| cell.row as usize).sum::<usize>())
    };
    let shifts = (0..=5).flat_map(|steps| [vec![Left; steps], vec![Right; steps]]);
    let plans =
        shifts.flat_map(|shift| (0..4).map(move |n| [vec![Clockwise; n], shift.clone()].concat()));
    game.tap(&plans.min_by_key(cost).unwrap());
    game.tap(&[HardDrop]);
}

#[test]
fn a_long_game_clears_lines_and_deals_complete_bags() {
    let mut game = Game::new(1, Level::FIRST);
    let mut shapes = Vec::new();
    for _ in 0..20 * 7 {
        place_low(&mut game);
        shapes.extend(
            game.take_events()
                .into_iter()
                .filter_map(|event| match event {
                    Event::Locked { piece, .. } => Some(piece.shape()),
                    _ => None,
                }),
        );
    }
    assert_eq!(shapes.len(), 20 * 7);
    assert!(game.lines() >= 40, "only {} lines", game.lines());
    for bag in shapes.chunks_mut(7) {
        bag.sort();
        assert_eq!(bag, Shape::ALL);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_overlaps_and_every_block_is_accounted_for((mut game, inputs) in games()) {
        for input in inputs {
            let score = game.score();
            apply(&mut game, input);
            prop_assert!(game.score() >= score);
            for piece in [game.piece(), game.ghost()].into_iter().flatten() {
                prop_assert!(game.well().fits(piece));
            }
            let waiting = game.well().full_rows().count() as u32;
            prop_assert_eq!(waiting > 0, game.clearing().is_some());
            let gone = (game.lines() - waiting) * COLUMNS as u32;
            prop_assert_eq!(game.well().blocks().count() as u32 + gone, 4 * game.pieces());
        }
    }

    #[test]
    fn every_bag_is_complete_however_hold_is_used((mut game, inputs) in games()) {
        let mut counts = [0; 7];
        for input in inputs {
            apply(&mut game, input);
            for event in game.take_events() {
                if let Event::Locked { piece, .. } = event {
                    counts[piece.shape() as usize] += 1;
                }
            }
            // What has left the bag, and the rest of the current seven, make whole sets.
            let (mut counts, mut bag) = (counts, game.bag.clone());
            for shape in game.piece().map(Piece::shape).into_iter().chain(game.held()) {
                counts[shape as usize] += 1;
            }
            while counts.iter().sum::<u32>() % 7 != 0 {
                counts[bag.draw() as usize] += 1;
            }
            prop_assert!(game.is_over() || counts == [counts[0]; 7], "{counts:?}");
        }
    }

    #[test]
    fn the_frame_rate_changes_nothing((mut game, inputs) in games(), frame in 1..50u64) {
        let mut framed = game.clone();
        for input in inputs {
            apply(&mut game, input);
            if let Input::Wait(time) = input {
                (0..time / frame).for_each(|_| framed.wait(frame));
                framed.wait(time % frame);
            } else {
                apply(&mut framed, input);
            }
            prop_assert_eq!(&game, &framed);
        }
    }
}
