//! Whole games on the host, played by keys and judged by the board and the picture.

use std::time::Duration;

use gamekit::{Countdown, Flags, Game, Input, Key, Picture, Saves, Session};
use snake::{Setup, Snake};
use snake_rules::{Board, Cell, Direction, Rules, Settings, Side, Size, State};

fn launch(line: &'static str) -> Result<Session<Snake>, String> {
    launch_with(line, Saves::default())
}

/// As after Ctrl+C: with only what has been saved so far.
fn relaunch(line: &'static str, session: &Session<Snake>) -> Session<Snake> {
    launch_with(line, session.saves().reopened()).unwrap()
}

fn launch_with(line: &'static str, mut saves: Saves) -> Result<Session<Snake>, String> {
    let mut flags = Flags::new("snake", "", line.split_whitespace());
    let setup = Setup::from_flags(&mut flags);
    let options = flags.finish(0).map_err(|error| error.to_string())?;
    Ok(Session::with_saves(
        Snake::new(setup, options, &mut saves),
        saves,
    ))
}

/// Playing, with nothing to run into.
fn open_field() -> Session<Snake> {
    launch("--play --obstacles 0 --apples 1").unwrap()
}

fn board(session: &Session<Snake>) -> &Board {
    session.game().board().expect("a round is on")
}

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

fn tap(session: &mut Session<Snake>, keys: &[Key]) {
    keys.iter().for_each(|&key| session.tap(key));
}

#[test]
fn moves_keep_exact_time_with_and_without_space() {
    let mut session = open_field();
    session.pass(ms(120 * 1000 - 1));
    assert_eq!(board(&session).moves(), 999);
    session.pass(ms(1));
    session.input(Input::Press(Key::Spacebar));
    session.pass(ms(40 * 1000 - 1));
    assert_eq!(board(&session).moves(), 1999);
    // One millisecond of a fast move is left, which is three of a slow one.
    session.input(Input::Release(Key::Spacebar));
    session.pass(ms(2));
    assert_eq!(board(&session).moves(), 1999);
    session.pass(ms(1));
    assert_eq!(board(&session).moves(), 2000);
}

#[test]
fn two_turns_within_a_move_apply_one_a_move_while_space_is_held() {
    let mut session = open_field();
    session.input(Input::Press(Key::Spacebar));
    tap(&mut session, &[Key::W, Key::ArrowLeft]);
    for heading in [Direction::Up, Direction::Left] {
        session.pass(ms(40));
        assert_eq!(board(&session).snake().heading(), heading);
    }
}

#[test]
fn a_pause_stops_time_and_only_a_menu_quits() {
    let mut session = open_field();
    session.pass(ms(100));
    tap(&mut session, &[Key::Q, Key::Escape]);
    session.pass(ms(5000));
    session.tap(Key::Escape);
    session.pass(Countdown::LENGTH + ms(19));
    assert_eq!(board(&session).moves(), 0);
    session.pass(ms(1));
    assert_eq!(board(&session).moves(), 1);
    tap(&mut session, &[Key::Escape, Key::Q]);
    assert!(session.has_exited());
}

#[test]
fn the_menu_sets_up_the_game() {
    use Key::{ArrowDown as Down, ArrowLeft as Left, ArrowRight as Right};
    let mut session = launch("").unwrap();
    assert!(session.game().board().is_none());
    tap(
        &mut session,
        &[
            Down,
            Right,
            Down,
            Right,
            Down,
            Left,
            Right,
            Right,
            Down,
            Right,
            Key::Return,
        ],
    );
    let expected = Settings {
        rules: Rules::Classic,
        size: Size::new(20, 12),
        apples: 3,
        rocks: 1,
    };
    assert_eq!(board(&session).settings(), expected);
}

#[test]
fn a_lost_game_restarts_or_with_once_exits() {
    for wait in [1000, 9000] {
        let mut session = launch("--play --rules classic").unwrap();
        session.pass(ms(wait));
        assert_eq!(board(&session).state(), State::Lost);
        session.tap(Key::Return);
        assert_eq!(
            (board(&session).state(), board(&session).moves()),
            (State::Playing, 0)
        );
    }
    let mut session = launch("--play --rules classic --once").unwrap();
    session.pass(ms(9000));
    assert!(session.has_exited());
}

#[test]
fn tab_hands_over_to_the_autopilot_and_back() {
    for (tabs, end) in [(1, State::Won), (2, State::Lost)] {
        let mut session = launch("--play --rules classic --size 6x6").unwrap();
        tap(&mut session, &[Key::Tab].repeat(tabs));
        session.pass(ms(100_000));
        assert_eq!(board(&session).state(), end);
    }
}

#[test]
fn a_seeded_autopilot_game_is_the_same_at_any_pace() {
    let end = |line, step| {
        let mut session = launch(line).unwrap();
        while board(&session).state() == State::Playing {
            session.pass(ms(step));
        }
        board(&session).clone()
    };
    let smooth = end("--play --auto --seed 3 --size 8x6", 7);
    assert_eq!(smooth.state(), State::Won);
    assert_eq!(smooth, end("--play --auto --seed 3 --size 8x6", 1234));
    assert_eq!(smooth, end("--play --auto --seed 3 --size 8x6 --turbo", 50));
}

#[test]
fn drawing_only_the_changes_gives_the_same_picture_as_drawing_it_all() {
    for line in [
        "--play --auto --size 4x4",
        "--play --auto --size 21x11 --apples 20",
        "--play --auto --size 80x45 --rules classic",
        "--play --rules classic",
        "--play --mode race --size 16x10",
    ] {
        let (mut session, mut screen) = (launch(line).unwrap(), Picture::new());
        for frame in 1..=150 {
            session.pass(ms(50));
            session.draw(&mut screen.canvas());
            if frame % 30 == 23 {
                let (mut fresh, mut expected) = (launch(line).unwrap(), Picture::new());
                fresh.pass(ms(50 * frame));
                fresh.draw(&mut expected.canvas());
                assert!(screen == expected, "{line}, frame {frame}");
            }
        }
    }
}

#[test]
fn the_picture_moves_between_moves() {
    let (mut session, mut screen) = (open_field(), Picture::new());
    session.pass(ms(120));
    for _ in 0..14 {
        let before = screen.clone();
        session.pass(ms(16));
        session.draw(&mut screen.canvas());
        assert!(screen != before);
    }
}

#[test]
fn a_bad_flag_gives_the_allowed_range() {
    for (line, allowed) in [
        ("--rules easy", "arcade or classic"),
        ("--size 3x9", "from 4x4 to 80x45"),
        ("--speed 3", "slow normal fast wild"),
        ("--mode duel", "solo auto race versus"),
        ("--apples 0", "from 1 to 20"),
        ("--size 4x4 --apples 10", "from 1 to 9"),
        ("--obstacles 2 --size 4x4", "from 0 to 1"),
    ] {
        let error = launch(line).err().expect(line);
        assert!(error.contains(allowed), "{error}");
    }
}

/// Keys as letters: WASD, and `.` for Enter and `^` for Escape.
fn type_in(session: &mut Session<Snake>, keys: &str) {
    for letter in keys.chars() {
        let index = "wasd.^q".find(letter).unwrap();
        session.tap(
            [
                Key::W,
                Key::A,
                Key::S,
                Key::D,
                Key::Return,
                Key::Escape,
                Key::Q,
            ][index],
        );
    }
}

fn best(session: &Session<Snake>) -> String {
    session.game().headline().unwrap().text
}

#[test]
fn each_speed_keeps_exact_time_after_its_countdown_and_space_is_always_40_ms() {
    for (keys, period) in [("wwa.", 180), (".", 120), ("wwd.", 80), ("wwdd.", 60)] {
        let mut session = launch("--obstacles 0 --apples 1").unwrap();
        type_in(&mut session, keys);
        session.pass(Countdown::LENGTH + ms(100 * period - 1));
        assert_eq!(board(&session).moves(), 99);
        session.pass(ms(1));
        session.input(Input::Press(Key::Spacebar));
        session.pass(ms(4000));
        assert_eq!(board(&session).moves(), 200);
    }
}

#[test]
fn the_countdown_leaves_no_trace() {
    let picture = |line, keys, time: Duration| {
        let (mut session, mut screen) = (launch(line).unwrap(), Picture::new());
        type_in(&mut session, keys);
        for _ in 0..10 {
            session.draw(&mut screen.canvas());
            session.pass(time / 10);
        }
        session.draw(&mut screen.canvas());
        screen
    };
    let at_once = picture("--play --apples 20", "", ms(0));
    assert!(picture("--apples 20", ".", ms(1000)) != at_once);
    assert!(picture("--apples 20", ".", Countdown::LENGTH) == at_once);
}

#[test]
fn a_setting_that_is_changed_and_changed_back_leaves_the_others() {
    let start = |keys| {
        let mut session = launch("--size 31x17 --apples 20 --obstacles 30").unwrap();
        type_in(&mut session, keys);
        board(&session).settings()
    };
    for keys in ["sdd.", "sda.", "ssaaaaaddddd.", "ssda."] {
        assert_eq!(start(keys), start("."), "{keys}");
    }
}

#[test]
fn the_menu_s_settings_are_kept_but_flags_and_a_seed_start_from_the_defaults() {
    let mut session = launch("").unwrap();
    type_in(&mut session, "sssdd");
    session.pass(ms(2000));
    for (line, apples) in [
        ("--play --auto", 5),
        ("--play --seed 1", 5),
        ("--play --apples 2", 2),
        ("--play", 7),
    ] {
        session = relaunch(line, &session);
        assert_eq!(board(&session).settings().apples, apples, "{line}");
        type_in(&mut session, "^q");
    }
}

#[test]
fn a_record_is_kept_while_the_game_goes_on_and_the_autopilot_s_is_apart() {
    let mut session = launch("--play --auto --size 8x6").unwrap();
    session.pass(ms(100_000));
    assert_eq!(best(&relaunch("", &session)), "Autopilot's best 33");

    session = relaunch(
        "--play --apples 20 --size 10x6 --obstacles 0 --seed 1",
        &session,
    );
    session.pass(ms(700));
    let score = board(&session).score();
    session.tap(Key::Tab);
    session.pass(ms(2000));
    assert!(0 < score && score < board(&session).score());
    assert_eq!(best(&relaunch("", &session)), format!("Your best {score}"));
}

#[test]
fn an_unfinished_game_survives_a_restart_and_ctrl_c_and_goes_on_as_it_would_have() {
    for line in [
        "--play --apples 20 --seed 2",
        "--play --mode race --seed 2 --obstacles 0",
    ] {
        let (mut session, mut twin) = (launch(line).unwrap(), launch(line).unwrap());
        for session in [&mut session, &mut twin] {
            type_in(session, "wd");
            session.pass(ms(1200));
        }
        type_in(&mut session, "^s.");
        session.pass(ms(2000));
        let mut session = relaunch("", &session);
        type_in(&mut session, "s..");
        assert_eq!(board(&session), board(&twin));
        session.pass(Countdown::LENGTH + ms(6000));
        twin.pass(ms(6000));
        assert_eq!(board(&session), board(&twin));
    }
}

#[test]
fn two_players_have_their_own_keys_and_neither_can_hurry_or_hand_over() {
    let mut session = launch("--play --mode versus --obstacles 0").unwrap();
    tap(&mut session, &[Key::Tab, Key::W, Key::ArrowDown]);
    session.input(Input::Press(Key::Spacebar));
    session.pass(ms(240));
    let headings = [Side::First, Side::Second].map(|side| board(&session).snake_of(side).heading());
    assert_eq!(
        (headings, board(&session).moves()),
        ([Direction::Up, Direction::Down], 2)
    );
}

#[test]
fn the_autopilot_wins_a_race_against_nobody_and_sets_no_record() {
    let mut session = launch("--play --mode race --seed 1").unwrap();
    session.pass(ms(120_000));
    assert_eq!(board(&session).winner(), Some(Side::Second));
    assert_eq!(
        (board(&session).score_of(Side::Second), &best(&session)[..]),
        (20, "")
    );
}

#[test]
fn the_files_of_version_1_open_whole() {
    let saves = Saves::from_files([
        ("games.sav", &include_bytes!("saves/1/games.sav")[..]),
        ("records.sav", include_bytes!("saves/1/records.sav")),
        ("settings.sav", include_bytes!("saves/1/settings.sav")),
    ]);
    let mut session = launch_with("", saves).unwrap();
    session.draw(&mut Picture::new().canvas());
    assert_eq!(
        (session.message(), &best(&session)[..]),
        ("", "Your best 1")
    );

    // They were set to two players, and slow.
    type_in(&mut session, ".");
    session.pass(Countdown::LENGTH + ms(359));
    assert_eq!(
        (board(&session).is_duel(), board(&session).moves()),
        (true, 1)
    );

    type_in(&mut session, "^ss.s..");
    let board = board(&session);
    assert_eq!((board.score(), board.apples().len()), (1, 20));
    assert_eq!(board.snake().head().cell, Cell::new(16, 8));
}
