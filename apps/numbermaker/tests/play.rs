//! The whole game on the host, played through its keys and pointer.

mod player;

use std::time::Duration;

use gamekit::{Button, Color, Input, Key, Pen, Point, Ramp, WIDTH};
use numbermaker_board::hub::Order;
use numbermaker_board::{BoardPoint, Level, Occupant, Zoom};
use numbermaker_core::Machine;
use player::{ARROWS, CONVERTOR_KEYS, Player};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

#[test]
fn every_fixed_level_can_be_won_with_the_keyboard_alone() {
    for number in 1..=Level::LAST_FIXED {
        let mut player = Player::new(number);
        player.build_solution(number);
        player.wait(30);
        assert!(player.0.has_exited(), "level {number}");
    }
}

#[test]
fn level_1_takes_five_seconds_after_a_drag_between_the_tips_of_its_arrows() {
    let mut player = Player::new(1);
    player.drag(&[
        player.pixel(3, 3).offset(14, 0),
        player.pixel(12, 3).offset(-14, 2),
    ]);
    assert_eq!(player.board().factory().machines().count(), 2);
    player.wait(4);
    assert!(!player.0.has_exited());
    player.wait(1);
    assert!(player.0.has_exited());
}

#[test]
fn a_part_can_be_picked_placed_and_joined_with_the_pointer_alone() {
    let mut player = Player::new(6);
    player.drag(&[Point::new(27, 190)]);
    player.drag(&[player.pixel(7, 3)]);
    player.drag(&[player.pixel(2, 1), player.pixel(7, 1), player.pixel(7, 3)]);
    player.drag(&[player.pixel(7, 3), player.pixel(2, 5)]);
    player.drag(&[player.pixel(7, 3), player.pixel(13, 3)]);
    player.wait(10);
    assert!(player.0.has_exited());
}

#[test]
fn a_pipe_enters_core_only_on_release() {
    let mut player = Player::new(1);
    let (before, end) = (player.board().clone(), player.pixel(12, 3));
    player
        .0
        .input(Input::PointerPress(Button::Left, player.pixel(3, 3)));
    player.0.input(Input::PointerMove(end));
    player.wait(10);
    assert_eq!(*player.board(), before);
    player.0.input(Input::PointerRelease(Button::Left, end));
    assert_eq!(player.board().factory().pipes().count(), 1);
}

#[test]
fn a_slip_shows_why_for_a_while_and_changes_nothing() {
    let cells = Player::new(2);
    let (producer, rock) = (cells.pixel(2, 5), cells.pixel(6, 5));
    let doorstep = cells.pixel(3, 5);
    for path in [[producer, rock], [doorstep, doorstep], [rock, producer]] {
        let mut player = Player::new(2);
        player.drag(&path);
        let complaint = player.picture();
        player.wait(5);
        assert!(complaint != player.picture(), "{path:?}");
        assert_eq!(player.board(), cells.board(), "{path:?}");
    }
}

#[test]
fn pause_stops_the_numbers_and_fast_forward_hurries_them() {
    let mut player = Player::new(1);
    player.keys(&[Key::P]);
    player.drag(&[player.pixel(3, 3), player.pixel(12, 3)]);
    player.wait(60);
    assert!(!player.0.has_exited());
    player.keys(&[Key::P, Key::F]);
    player.wait(1);
    assert!(player.0.has_exited());
}

#[test]
fn right_click_deletes_z_undoes_and_y_redoes() {
    let mut player = Player::new(1);
    player.drag(&[player.pixel(3, 3), player.pixel(8, 3)]);
    player.wait(3);
    let built = player.layout();
    player
        .0
        .input(Input::PointerPress(Button::Right, player.pixel(5, 3)));
    assert_eq!(
        player.board().occupant(BoardPoint::new(8, 3)),
        Some(Occupant::Empty)
    );
    player.keys(&[Key::Z]);
    assert_eq!(player.layout(), built);
    player.keys(&[Key::Y]);
    assert_eq!(player.board().built_size(), 0);
}

#[test]
fn the_sandbox_scrolls_and_takes_a_typed_number() {
    let mut player = Player::new(Level::SANDBOX);
    player.drag(&[player.pixel(15, 6), player.pixel(5, 2)]);
    player.keys(&[
        Key::Key7,
        Key::Key4,
        Key::OemMinus,
        Key::Key9,
        Key::Backspace,
        Key::Key2,
    ]);
    player.click(Point::new(170, 82));
    let node = player.board().node_at(BoardPoint::new(18, 7)).unwrap();
    assert_eq!(
        *player.board().factory().machine(node),
        Machine::producer(-42, None)
    );
}

#[test]
fn the_menus_lead_to_any_level_and_on_to_the_next() {
    let mut player = Player::with("");
    player.keys(&[
        Key::ArrowDown,
        Key::ArrowLeft,
        Key::ArrowRight,
        Key::ArrowRight,
        Key::Return,
    ]);
    assert_eq!(*player.board(), Level::numbered(3, 0).board);

    player.build_solution(3);
    player.wait(10);
    player.keys(&[Key::Return]);
    assert_eq!(*player.board(), Level::numbered(4, 0).board);

    player.keys(&[Key::Q]);
    assert!(!player.0.has_exited());
    player.keys(&[Key::Escape, Key::Q]);
    assert!(player.0.has_exited());
}

#[test]
fn a_drag_that_is_let_go_below_the_board_lays_the_pipe_that_it_showed() {
    let mut player = Player::new(1);
    player.drag(&[
        player.pixel(3, 3),
        player.pixel(6, 3),
        player.pixel(6, 3).offset(0, 108),
    ]);
    assert!(player.board().node_at(BoardPoint::new(6, 6)).is_some());
}

#[test]
fn every_level_opens_with_all_of_its_machines_in_view() {
    for level in 0..=42 {
        let player = Player::with(format!("--play --level {level} --seed 1").leak());
        let (board, camera) = (player.board(), player.0.game().camera());
        for port in board
            .factory()
            .machines()
            .flat_map(|(node, _)| board.ports(node))
        {
            assert!(
                camera.shows(camera.port_centre(port)),
                "level {level}: {port:?}"
            );
        }
    }
}

#[test]
fn numbers_never_cover_the_names_of_ports() {
    let mut player = Player::with("--play --level 9");
    player.keys(&[Key::P]);
    player.build_solution(9);
    player.walk_to(BoardPoint::new(0, 0));
    let centre = player.pixel(8, 3);
    let tabs = |player: &mut Player| {
        let mut picture = player.picture();
        let pixels = [(0, -9), (0, 9), (-9, 0)]
            .map(|(x, y)| (0..25).map(move |n| centre.offset(x + n % 5 - 2, y + n / 5 - 2)));
        pixels
            .into_iter()
            .flatten()
            .map(|at| picture.canvas().get(at))
            .collect::<Vec<_>>()
    };
    let bare = tabs(&mut player);
    assert!(
        bare.contains(&Some(Ramp::Orange.shade(0))) && bare.contains(&Some(Ramp::Green.shade(0)))
    );
    player.keys(&[Key::P]);
    for _ in 0..40 {
        player.0.pass(Duration::from_millis(90));
        assert_eq!(tabs(&mut player), bare);
    }
}

#[test]
fn the_wheel_and_the_keys_zoom_and_a_pipe_can_be_laid_from_afar() {
    let mut player = Player::new(1);
    player.0.input(Input::Wheel(1, player.pixel(3, 3)));
    assert_eq!(player.0.game().camera().zoom(), Zoom::Middle);
    player.keys(&[Key::OemPlus, Key::OemMinus, Key::OemMinus]);
    assert_eq!(player.0.game().camera().zoom(), Zoom::Far);
    player.drag(&[player.pixel(3, 3), player.pixel(12, 3)]);
    player.wait(5);
    assert!(player.0.has_exited());
}

#[test]
fn a_branch_from_a_pipe_solves_level_5() {
    let mut player = Player::new(5);
    player.drag(&[
        player.pixel(2, 3),
        player.pixel(7, 3),
        player.pixel(7, 1),
        player.pixel(12, 1),
    ]);
    player.drag(&[player.pixel(7, 3), player.pixel(7, 5), player.pixel(12, 5)]);
    player.wait(10);
    assert!(player.0.has_exited());
}

#[test]
fn the_pointer_alone_and_the_keys_alone_swap_turn_move_copy_and_paste_alike() {
    let action = |n: i32| Point::new(36 + 62 * n, 173);
    let [mut pointer, mut keys] = [(); 2].map(|()| {
        let mut player = Player::with("--play --level 0");
        player.keys(&[Key::Key3]);
        player.click(player.pixel(6, 2));
        player.drag(&[player.pixel(2, 1), player.pixel(6, 1), player.pixel(6, 2)]);
        player.drag(&[player.pixel(6, 2), player.pixel(8, 2)]);
        player
    });
    let mut layouts = vec![pointer.layout()];
    let mut compare = |pointer: &Player, keys: &Player| {
        assert_eq!(pointer.layout(), keys.layout());
        assert!(!layouts.contains(&pointer.layout()));
        layouts.push(pointer.layout());
    };

    pointer.click(pointer.pixel(6, 2));
    pointer.click(action(3));
    keys.walk_to(BoardPoint::new(6, 2));
    keys.keys(&[Key::T]);
    compare(&pointer, &keys);

    pointer.click(action(2));
    keys.keys(&[Key::R]);
    compare(&pointer, &keys);

    pointer.click(action(0));
    pointer.click(pointer.pixel(5, 2));
    // The pointer was over the button, so it holds the machine by its middle.
    keys.keys(&[Key::G, Key::ArrowLeft, Key::Spacebar]);
    compare(&pointer, &keys);

    pointer.click(Point::new(158, 190));
    pointer.drag(&[pointer.pixel(5, 2), pointer.pixel(8, 3)]);
    pointer.drag(&[pointer.pixel(6, 3), pointer.pixel(7, 3)]);
    keys.keys(&[
        Key::E,
        Key::Spacebar,
        Key::ArrowRight,
        Key::ArrowRight,
        Key::ArrowRight,
        Key::ArrowDown,
        Key::Spacebar,
    ]);
    keys.keys(&[Key::G, Key::ArrowRight, Key::Spacebar]);
    compare(&pointer, &keys);

    pointer.click(action(1));
    pointer.click(pointer.pixel(7, 5));
    keys.keys(&[
        Key::C,
        Key::ArrowLeft,
        Key::ArrowLeft,
        Key::ArrowDown,
        Key::ArrowDown,
        Key::Spacebar,
    ]);
    compare(&pointer, &keys);
    assert_eq!(pointer.layout().pieces.len(), 4);
}

#[test]
fn a_countdown_holds_the_numbers_after_a_menu() {
    let mut player = Player::with("--once");
    player.choose(0);
    player.drag(&[player.pixel(3, 3), player.pixel(12, 3)]);
    for _ in 0..2 {
        let before = player.board().clone();
        player.wait(1);
        assert_eq!(*player.board(), before);
        player.wait(1);
        assert_ne!(*player.board(), before);
        player.keys(&[Key::Escape, Key::Escape]);
    }
}

#[test]
fn the_grid_opens_any_level_by_keys_or_pointer() {
    let mut player = Player::with("");
    player.choose(2);
    player.keys(&[Key::ArrowDown, Key::ArrowRight, Key::Return]);
    assert_eq!(*player.board(), Level::numbered(8, 0).board);

    let mut player = Player::with("--seed 4");
    player.choose(2);
    player.click(Point::new(304, 90));
    player.click(Point::new(90, 50));
    assert_eq!(*player.board(), Level::numbered(26, 4).board);
}

#[test]
fn hints_fit_under_the_board() {
    let levels = (0..=Level::LAST_FIXED + 1)
        .chain(39..45)
        .map(|number| Level::numbered(number, 0).hints);
    let orders = (0..=Order::LAST_WRITTEN)
        .map(|done| Order::after(done).hint.lines().map(String::from).collect());
    for hints in levels.chain(orders) {
        assert!(matches!(hints.len(), 1 | 2), "{hints:?}");
        for hint in hints {
            assert!(Pen::new(Color::WHITE).width(&hint) <= WIDTH - 4, "{hint}");
        }
    }
}

#[test]
fn random_input_never_crashes_the_game() {
    use Key::*;
    let others = [
        Spacebar, Return, Escape, Key1, Key7, Key8, OemMinus, R, X, Z, B, P, F, S, D, E, G, C, V,
        T, Y, H, OemPlus, Home, Tab,
    ];
    let keys = [&ARROWS[..], &CONVERTOR_KEYS, &others].concat();
    let buttons = [
        Button::Left,
        Button::Left,
        Button::Left,
        Button::Right,
        Button::Middle,
    ];
    let mut rng = Pcg32::seed_from_u64(8);
    for flags in [
        "--play --level 0",
        "--play --level 13",
        "--play --level 16",
        "--play --level 40",
        "--play --factory",
    ] {
        let mut player = Player::with(flags);
        for turn in 0..4000 {
            let at = Point::new(rng.random_range(0..320), rng.random_range(0..200));
            let (key, button) = (
                *keys.choose(&mut rng).unwrap(),
                *buttons.choose(&mut rng).unwrap(),
            );
            player.0.input(match rng.random_range(0..9) {
                0 | 1 => Input::Press(key),
                2 => Input::Release(key),
                3 | 4 => Input::PointerPress(button, at),
                5 | 6 => Input::PointerRelease(button, at),
                7 => Input::PointerMove(at),
                _ => Input::Wheel(rng.random(), at),
            });
            player.0.pass(Duration::from_millis(20));
            if turn % 50 == 0 {
                player.picture();
            }
        }
        assert!(!player.0.has_exited());
    }
}
