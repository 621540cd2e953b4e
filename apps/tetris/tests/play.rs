//! The program played on the host, by keys and time alone.

mod common;

use std::time::Duration;

use common::{game, launch_with, play_well, type_in};
use gamekit::{Countdown, Game, Input, Key, Picture, Saves, Session};
use tetris::Tetris;

fn launch(line: &'static str) -> Session<Tetris> {
    launch_with(line, Saves::default())
}

/// As after Ctrl+C, two seconds later.
fn relaunch(line: &'static str, mut session: Session<Tetris>) -> Session<Tetris> {
    session.pass(2 * SECOND);
    launch_with(line, session.saves().reopened())
}

fn best(session: &Session<Tetris>) -> u64 {
    session.game().headline().unwrap().best
}

fn screen(session: &mut Session<Tetris>) -> Picture {
    let mut picture = Picture::new();
    session.draw(&mut picture.canvas());
    picture
}

fn top_out(session: &mut Session<Tetris>) {
    while !game(session).is_over() {
        session.tap(Key::Spacebar);
    }
}

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn the_menu_chooses_a_level_within_the_limits() {
    for (rights, level) in [(0, 1), (4, 5), (30, 20)] {
        let mut session = launch("");
        for key in [Key::Escape, Key::ArrowDown, Key::ArrowLeft] {
            session.tap(key);
        }
        (0..rights).for_each(|_| session.tap(Key::ArrowRight));
        session.tap(Key::Return);
        assert_eq!(game(&session).level().number(), level);
    }
}

#[test]
fn every_key_shows_in_the_very_next_frame() {
    use Key::*;
    for key in [
        ArrowLeft, ArrowRight, ArrowUp, ArrowDown, X, Z, C, Spacebar, Escape,
    ] {
        let mut session = launch("--play --seed 1");
        let before = screen(&mut session);
        session.tap(key);
        assert!(screen(&mut session) != before, "{key:?}");
    }
}

#[test]
fn x_turns_while_up_is_down() {
    let (mut rolled, mut tapped) = (launch("--play --seed 1"), launch("--play --seed 1"));
    for key in [Key::ArrowUp, Key::X] {
        rolled.input(Input::Press(key));
        tapped.tap(key);
    }
    assert_eq!(game(&rolled).piece(), game(&tapped).piece());
}

#[test]
fn a_pause_stops_the_game_and_the_music_and_leaves_no_key_stuck() {
    let mut session = launch("--play");
    session.tap(Key::X);
    session.pass(SECOND / 4);
    let heard = session.music_position();
    assert!(heard > Duration::ZERO);
    session.input(Input::Press(Key::ArrowLeft));
    session.input(Input::Press(Key::ArrowDown));
    let piece = game(&session).piece();
    session.tap(Key::Escape);
    session.input(Input::Release(Key::ArrowLeft));
    session.input(Input::Release(Key::ArrowDown));
    session.pass(60 * SECOND);
    assert_eq!(session.music(), None);

    session.tap(Key::Escape);
    session.pass(Countdown::LENGTH);
    assert_eq!(session.music_position(), heard);
    session.pass(SECOND / 2);
    assert_eq!(game(&session).piece(), piece);
    assert!(session.music().is_some());
}

#[test]
fn playing_again_keeps_the_best_score_and_takes_a_new_seed() {
    for wait in [Duration::ZERO, 2 * SECOND] {
        let mut session = launch("--play");
        let previews: Vec<_> = game(&session).previews().collect();
        top_out(&mut session);
        let score = game(&session).score();
        session.pass(wait);
        session.tap(Key::Escape);
        session.tap(Key::Return);
        assert_eq!((game(&session).score(), best(&session)), (0, score));
        assert!(game(&session).previews().ne(previews));
    }
}

#[test]
fn once_exits_after_the_end_and_q_only_quits_from_a_menu() {
    let mut session = launch("--play --once");
    session.tap(Key::Q);
    top_out(&mut session);
    session.tap(Key::Return);
    assert!(!session.has_exited());
    session.pass(SECOND);
    assert!(session.has_exited());
}

#[test]
fn a_short_effect_does_not_cut_off_a_long_one() {
    let mut session = launch("--play --seed 1");
    session.tap(Key::Spacebar);
    assert!(session.take_effect().is_some());
    session.tap(Key::X);
    assert_eq!(session.take_effect(), None);
    session.pass(SECOND / 10);
    session.tap(Key::X);
    assert!(session.take_effect().is_some());
}

#[test]
fn each_mode_ends_where_it_should_and_its_score_is_kept() {
    for (line, lines, level) in [
        ("--play --seed 1 --mode sprint", 40..44, 1),
        ("--play --seed 1 --mode marathon", 150..154, 16),
        ("--play --seed 1 --mode ultra", 90..97, 1),
    ] {
        let mut session = launch(line);
        play_well(&mut session, 500);
        let end = game(&session).clone();
        assert!(
            end.is_won() && lines.contains(&end.lines()),
            "{line}: {:?}",
            end.stats()
        );
        assert_eq!(end.level().number(), level);
        assert!(end.stats().time == 120 * SECOND || !line.ends_with("ultra"));
        assert_eq!(
            best(&launch_with("", session.saves().reopened())),
            end.score()
        );
    }
}

#[test]
fn a_sprint_that_is_lost_sets_no_record() {
    let mut session = launch("--play --mode sprint");
    top_out(&mut session);
    assert_eq!(best(&relaunch("", session)), 0);
}

#[test]
fn a_countdown_holds_back_a_start_from_the_menu_and_keeps_a_held_move() {
    let mut session = launch("--seed 1");
    type_in(&mut session, ".!x");
    session.input(Input::Press(Key::ArrowLeft));
    let before = game(&session).clone();
    session.pass(Countdown::LENGTH - SECOND / 100);
    assert_eq!((game(&session), before.pieces()), (&before, 0));
    session.pass(SECOND / 2);
    assert!(
        game(&session)
            .piece()
            .unwrap()
            .cells()
            .any(|cell| cell.column == 0)
    );
}

#[test]
fn retry_starts_at_once_and_the_game_that_it_left_can_be_continued() {
    let mut session = launch("--play --mode marathon");
    play_well(&mut session, 20);
    let left = game(&session).clone();
    type_in(&mut session, "r!");
    assert_eq!(
        (game(&session).pieces(), game(&session).goal()),
        (1, left.goal())
    );

    let mut session = relaunch("", session);
    assert_eq!(best(&session), left.score());
    type_in(&mut session, "s.s.");
    assert_eq!(game(&session).snapshot(), left.snapshot());
}

#[test]
fn a_key_that_is_bound_is_kept_and_one_in_use_trades_places() {
    let mut session = launch("");
    // Q for Move left, and then Space for Retry, which gives Drop the R.
    type_in(&mut session, "ww.ww..qwww.!");
    let (mut bound, mut usual) = (
        relaunch("--play --seed 1", session),
        launch("--play --seed 1"),
    );
    type_in(&mut bound, "qq<r");
    type_in(&mut usual, "<<!");
    assert_eq!(game(&bound), game(&usual));

    // The usual keys, and back again.
    type_in(&mut bound, "^ss.ww.ww..^^^");
    bound.pass(Countdown::LENGTH);
    type_in(&mut bound, "r");
    assert_eq!(game(&bound).pieces(), 2);
}

#[test]
fn handling_and_mode_are_kept_but_a_seed_ignores_the_mode() {
    let mut session = launch("");
    // Sprint; then the shortest delay and period, and an instant soft drop.
    type_in(&mut session, "ssddss.aaaaaaaaasaaaaasddd");
    let mut session = relaunch("--play", session);
    assert_eq!(game(&session).goal().lines(), Some(40));
    session.input(Input::Press(Key::ArrowLeft));
    session.input(Input::Press(Key::ArrowDown));
    session.pass(Duration::from_millis(55));
    let cells = game(&session).piece().unwrap().cells();
    assert!(cells.clone().any(|cell| cell.column == 0) && cells.clone().any(|cell| cell.row == 0));
    assert_eq!(
        game(&relaunch("--play --seed 1", session)).goal().lines(),
        None
    );
}

#[test]
fn music_and_effects_are_switched_apart() {
    for (keys, has_music) in [("ww.sssd", false), ("ww.ssss.", true)] {
        let mut session = launch("");
        type_in(&mut session, keys);
        let mut session = relaunch("--play", session);
        type_in(&mut session, "!");
        assert_eq!(
            (session.music().is_some(), session.take_effect().is_some()),
            (has_music, !has_music)
        );
    }
}

#[test]
fn the_files_of_version_1_open_whole() {
    let saves = Saves::from_files([
        ("games.sav", &include_bytes!("saves/1/games.sav")[..]),
        ("records.sav", include_bytes!("saves/1/records.sav")),
        ("settings.sav", include_bytes!("saves/1/settings.sav")),
    ]);
    let mut session = launch_with("", saves);
    screen(&mut session);
    assert_eq!((session.message(), best(&session)), ("", 168_002));

    type_in(&mut session, "s..");
    let ultra = game(&session);
    assert_eq!((ultra.score(), ultra.lines()), (1730, 7));
    assert_eq!(ultra.time_left().unwrap().as_secs(), 115);

    // They were set to Sprint, with Shift to hold.
    let mut session = relaunch("--play", session);
    session.tap(Key::LShift);
    assert_eq!(game(&session).goal().lines(), Some(40));
    assert!(game(&session).held().is_some());
}
