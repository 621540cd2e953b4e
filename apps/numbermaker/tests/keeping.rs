//! What is saved, and that nothing destroys work without a way back.

mod player;

use gamekit::{Game, Key, Point, Saves};
use numbermaker_board::hub::{self, Upgrade};
use numbermaker_board::{Level, Occupant, Zoom};
use player::Player;

/// The first files of each format. They must open in every later release.
const FIXTURES: [(&str, &[u8]); 3] = [
    ("records.sav", include_bytes!("fixtures/records-1.sav")),
    ("boards.sav", include_bytes!("fixtures/boards-1.sav")),
    ("factory.sav", include_bytes!("fixtures/factory-1.sav")),
];

fn levels_solved(player: &Player) -> u64 {
    player.0.game().headline().unwrap().best
}

/// Lays a pipe from the first producer into the open.
fn scribble(player: &mut Player) {
    player.keys(&[Key::Spacebar, Key::ArrowRight, Key::Spacebar]);
    assert!(player.board().built_size() > 0);
}

fn from_pause_menu(player: &mut Player, row: usize) {
    player.keys(&[Key::Escape]);
    player.choose(row);
}

#[test]
fn a_shown_solution_runs_at_once_counts_for_nothing_and_gives_the_board_back() {
    let mut player = Player::with("--play --level 2");
    scribble(&mut player);
    let own = player.layout();
    player.keys(&[Key::P]);
    from_pause_menu(&mut player, 2);
    player.wait(12);
    assert!(player.board().is_solved());
    assert_eq!(levels_solved(&player), 0);
    assert_eq!(player.restart("--play --level 2").layout(), own);

    player.choose(0);
    assert_eq!(player.layout(), own);
    player.keys(&[Key::Z]);
    assert_eq!(player.board().built_size(), 0);
}

#[test]
fn the_sandbox_is_as_it_was_left_when_chosen_again_and_after_ctrl_c() {
    let mut player = Player::with("--play --level 0");
    scribble(&mut player);
    let own = player.layout();
    player.wait(2);
    assert_eq!(player.restart("--play --level 0").layout(), own);

    from_pause_menu(&mut player, 2);
    assert_ne!(player.layout(), own);
    player.choose(4);
    assert_eq!(player.layout(), own);
}

#[test]
fn starting_again_can_be_undone_even_in_the_next_run() {
    let mut player = Player::with("--play --level 2");
    scribble(&mut player);
    let own = player.layout();
    from_pause_menu(&mut player, 1);
    from_pause_menu(&mut player, 1);
    player.wait(2);
    let mut next_run = player.restart("--play --level 2");
    assert_eq!(next_run.board().built_size(), 0);

    player.keys(&[Key::Z]);
    from_pause_menu(&mut next_run, 3);
    assert_eq!([player.layout(), next_run.layout()], [own.clone(), own]);
}

#[test]
fn the_smallest_solution_is_kept_and_the_menu_offers_the_next_level() {
    let mut player = Player::with("--play --once");
    let detour = [(3, 3), (4, 3), (4, 5), (11, 5), (11, 3), (12, 3)];
    for is_straight in [false, true, false] {
        player = player.restart("--play --once");
        match is_straight {
            true => player.build_solution(1),
            false => player.drag(&detour.map(|(x, y)| player.pixel(x, y))),
        }
        player.wait(10);
        assert!(player.0.has_exited());
    }
    let mut again = player.restart("--play");
    assert_eq!(levels_solved(&again), 1);
    from_pause_menu(&mut again, 4);
    assert_eq!(again.board().built_size(), Level::numbered(1, 0).par());

    let mut next = player.restart("");
    next.choose(0);
    assert_eq!(*next.board(), Level::numbered(2, 0).board);
}

#[test]
fn a_generated_level_that_was_begun_comes_back_unless_a_seed_is_given() {
    let mut player = Player::with("--play --level 20");
    scribble(&mut player);
    player.wait(2);
    let again = player.restart("--play --level 20");
    assert_eq!(again.layout(), player.layout());
    assert_eq!(
        *player.restart("--play --level 20 --seed 5").board(),
        Level::numbered(20, 5).board
    );
}

#[test]
fn a_factory_comes_back_with_its_order_upgrades_view_and_every_number() {
    let mut player = Player::with("--factory");
    player.choose(0);
    let hub = hub::AREA.centre();
    let pixel = |player: &Player, dx, dy| player.pixel(hub.x + dx, hub.y + dy);
    player.drag(&[pixel(&player, -6, 0), pixel(&player, -1, 0)]);
    player.drag(&[pixel(&player, 6, -2), pixel(&player, 1, -1)]);
    player.drag(&[pixel(&player, 6, 2), pixel(&player, 1, 1)]);
    player.keys(&[Key::F]);
    player.wait(16);
    player.click(Point::new(130, 190));
    player.keys(&[Key::Return, Key::Escape, Key::OemMinus, Key::P]);
    player.wait(2);

    let again = player.restart("--play --factory");
    let earned = again.0.game().hub().unwrap();
    assert_eq!(
        (earned.order().number, earned.tier(Upgrade::Producers)),
        (3, 1)
    );
    assert_eq!(earned.earnings(), player.0.game().hub().unwrap().earnings());
    assert_eq!(again.board().snapshot(), player.board().snapshot());
    assert_eq!(again.0.game().camera().zoom(), Zoom::Middle);
}

#[test]
fn the_first_files_of_each_format_open_whole() {
    let open = |flags| Player::with_saves(flags, Saves::from_files(FIXTURES));
    let mut level = open("--play --level 9");
    assert_eq!(levels_solved(&level), 3);
    from_pause_menu(&mut level, 4);
    assert_eq!(
        level.layout(),
        Level::numbered(9, 0).solved_board().layout()
    );
    assert_eq!(open("--play --level 0").board().built_size(), 3);

    let mut factory = open("--play --factory");
    let slots = factory
        .board()
        .snapshot()
        .unpack()
        .unwrap()
        .runs
        .into_iter()
        .flat_map(|run| run.slots);
    assert_eq!(
        (factory.board().built_size(), slots.flatten().count()),
        (386, 308)
    );
    // The file holds only the map's seed, so this also shows that the map has not changed.
    let board = factory.board();
    let place =
        |(n, cell): (usize, _)| (board.occupant(cell) != Some(Occupant::Empty)).then_some(n);
    assert_eq!(
        board
            .size()
            .cells()
            .enumerate()
            .filter_map(place)
            .sum::<usize>(),
        94_239_272
    );
    assert_eq!(factory.0.game().hub().unwrap().order().number, 8);
    factory.wait(45);
    assert_eq!(factory.0.game().hub().unwrap().order().number, 9);
    factory.picture();
    assert_eq!(factory.0.message(), "");
}

#[test]
fn a_damaged_file_is_set_aside_with_a_message_and_the_others_open() {
    let [records, boards, (name, bytes)] = FIXTURES;
    let saves = Saves::from_files([records, boards, (name, &bytes[..200])]);
    let mut player = Player::with_saves("--play --factory", saves);
    player.wait(3);
    player.picture();
    assert!(player.0.message().contains("factory.sav is damaged"));
    assert_eq!(
        player.0.saves().file("factory.damaged-1").unwrap(),
        bytes[..200]
    );
    assert_eq!(
        (player.board().built_size(), levels_solved(&player)),
        (0, 3)
    );
}
