//! What holds however the player scribbles.

use numbermaker_board::*;
use numbermaker_core::Operation;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const YARD: &str = "
    parts all
    | ........
    | .A....X.
    | ...#....
    | ........
    | .B....Y.
    | ........
    producer A 2 NESW
    producer B 3 NE
    consumer X 2 NESW 3
    consumer Y 5 W 3";

#[derive(Clone, Debug)]
enum Move {
    Drag(Index, Vec<BoardPoint>),
    Branch(BoardPoint, BoardPoint),
    Paste(Area, Motion),
    Click(Index),
    Other(Edit),
    Wait(u8),
}

fn cell() -> impl Strategy<Value = BoardPoint> {
    (-1..9i16, -1..7i16).prop_map(|(x, y)| BoardPoint::new(x, y))
}

fn area() -> impl Strategy<Value = Area> {
    (cell(), cell()).prop_map(|(a, b)| Area::between(a, b))
}

fn motion() -> impl Strategy<Value = Motion> {
    (cell(), -2..3i16, -2..3i16, 0..4usize).prop_map(|(from, dx, dy, turns)| Motion {
        from,
        to: from.shifted(dx, dy),
        turns,
    })
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let path = proptest::collection::vec(cell(), 1..3);
    let part = select(&Operation::ALL).prop_map(Part::Convertor);
    let place = (part, cell(), select(&Side::ALL)).prop_map(|(p, c, s)| Edit::Place(p, c, s));
    let one = prop_oneof![
        16 => (any::<Index>(), path).prop_map(|(node, path)| Move::Drag(node, path)),
        4 => any::<Index>().prop_map(Move::Click),
        3 => place.prop_map(Move::Other),
        8 => (cell(), cell()).prop_map(|(from, to)| Move::Branch(from, to)),
        6 => (area(), motion()).prop_map(|(area, motion)| Move::Other(Edit::Move(area, motion))),
        3 => (area(), motion()).prop_map(|(area, motion)| Move::Paste(area, motion)),
        1 => area().prop_map(Edit::Swap).prop_map(Move::Other),
        1 => area().prop_map(Edit::Clear).prop_map(Move::Other),
        2 => cell().prop_map(Edit::Delete).prop_map(Move::Other),
        3 => (1..9u8).prop_map(Move::Wait),
    ];
    proptest::collection::vec(one, 0..=80)
}

/// Lets time pass, or returns the edit that a move asks for.
fn prepare(workshop: &mut Workshop, step: &Move) -> Option<Edit> {
    let board = workshop.board();
    let machines = board.factory().machines();
    let sites: Vec<_> = machines.map(|(node, _)| board.site(node).cell).collect();
    match step {
        Move::Drag(node, path) => {
            let mut drag = PipeBuilder::start(board, *node.get(&sites)).unwrap();
            path.iter().for_each(|&cell| drag.drag_to(board, cell));
            Some(Edit::Lay(drag))
        }
        Move::Branch(from, to) => {
            let mut drag = PipeBuilder::start(board, *from).ok()?;
            drag.drag_to(board, *to);
            Some(Edit::Lay(drag))
        }
        Move::Paste(area, motion) => Some(Edit::Paste(board.copy(*area).moved(*motion))),
        Move::Click(node) => board.next_rule(*node.get(&sites)),
        Move::Other(edit) => Some(edit.clone()),
        Move::Wait(steps) => {
            (0..*steps).for_each(|_| workshop.step());
            None
        }
    }
}

fn workshop() -> Workshop {
    Workshop::new(YARD.parse::<Level>().unwrap().board)
}

/// Checks the grid against Core, in both directions.
fn assert_consistent(board: &Board) {
    let strands = |cell| board.occupant(cell).unwrap().strands();
    let mut length = 0;
    for (id, pipe) in board.factory().pipes() {
        let route = board.route(id);
        assert_eq!(pipe.slots().len(), route.cells.len().max(1));
        for end in [route.from, route.to] {
            assert_eq!(board.port(end.node, end.side), Some(end));
            assert_eq!(board.pipe_at(end.node, end.side), Some(id));
        }
        let (mut cell, mut heading) = (route.from.doorstep(), route.from.side);
        for (slot, &expected) in (0..).zip(&route.cells) {
            let strand = strands(cell).find(|s| s.pipe == id).unwrap();
            assert_eq!(
                (cell, strand.slot, strand.entry),
                (expected, slot, heading.opposite())
            );
            (cell, heading) = (cell.neighbour(strand.exit), strand.exit);
        }
        assert_eq!((cell, heading.opposite()), (route.to.cell, route.to.side));
        length += route.cells.len();
    }
    assert_eq!(board.size().cells().flat_map(strands).count(), length);

    for (node, _) in board.factory().machines() {
        assert_eq!(board.node_at(board.site(node).cell), Some(node));
    }
    let nodes = board.size().cells().filter_map(|cell| board.node_at(cell));
    assert_eq!(nodes.count(), board.factory().machines().count());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 256,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn undo_and_redo_restore_what_was_built_and_a_refusal_changes_nothing(moves in moves()) {
        let mut workshop = workshop();
        let mut past = Vec::new();
        for step in &moves {
            if let Some(edit) = prepare(&mut workshop, step) {
                let before = workshop.board().clone();
                match workshop.apply(&edit) {
                    Ok(_) => past.push((before.layout(), workshop.board().layout())),
                    Err(_) => prop_assert_eq!(workshop.board(), &before),
                }
            }
        }
        for (before, _) in past.iter().rev() {
            prop_assert!(workshop.undo());
            prop_assert_eq!(&workshop.board().layout(), before);
            assert_consistent(workshop.board());
        }
        prop_assert!(!workshop.undo());
        for (_, after) in &past {
            prop_assert!(workshop.redo());
            prop_assert_eq!(&workshop.board().layout(), after);
        }
        prop_assert!(!workshop.redo());
    }

    #[test]
    fn a_packed_board_comes_back_with_every_number_in_its_place(moves in moves()) {
        let (mut loaded, mut workshop) = (workshop().board().clone(), workshop());
        for step in &moves {
            if let Some(edit) = prepare(&mut workshop, step) {
                _ = workshop.apply(&edit);
            }
        }
        loaded.apply(&Edit::Replace(workshop.board().snapshot().unpack().unwrap())).unwrap();
        let numbers = |board: &Board| {
            let factory = board.factory();
            let pipes = factory.pipes().map(|(id, pipe)| (board.route(id).trail(), pipe.slots().to_vec()));
            let machines = factory.machines().map(|(id, m)| (vec![board.site(id).cell], m.slots().to_vec()));
            pipes.chain(machines).collect::<std::collections::BTreeSet<_>>()
        };
        prop_assert_eq!(numbers(&loaded), numbers(workshop.board()));
        prop_assert_eq!(loaded.layout(), workshop.board().layout());
    }

    #[test]
    fn the_grid_always_agrees_with_core(moves in moves()) {
        let mut workshop = workshop();
        for step in &moves {
            if prepare(&mut workshop, step).is_some_and(|edit| workshop.apply(&edit).is_ok()) {
                assert_consistent(workshop.board());
            }
        }
    }

    #[test]
    fn a_drag_of_any_speed_has_no_gaps_and_no_knots(path in proptest::collection::vec(cell(), 1..40)) {
        let workshop = workshop();
        let board = workshop.board();
        let mut drag = PipeBuilder::start(board, BoardPoint::new(1, 1)).unwrap();
        for cell in path {
            drag.drag_to(board, cell);
            let trail = drag.trail();
            prop_assert_eq!(drag.head(), board.size().clamp(cell));
            prop_assert!(trail.windows(2).all(|pair| pair[0].distance(pair[1]) == 1));
            for part in [&trail[1..], &trail[..trail.len() - 1]] {
                prop_assert!((0..part.len()).all(|n| !part[..n].contains(&part[n])));
            }
        }
    }

    #[test]
    fn pixels_and_cells_convert_both_ways(
        (width, height) in (1..60i16, 1..60i16),
        (dx, dy) in (-2000..2000, -2000..2000),
        (x, y) in (0..320, 12..162),
        zoom in select(&Zoom::ALL),
    ) {
        let size = Size::new(width, height);
        let mut camera = Camera::new(ScreenPoint::new(0, 12), ScreenPoint::new(320, 162), size);
        camera.scroll(dx, dy);
        camera.set_zoom(zoom, ScreenPoint::new(x, y));
        let length = zoom.cell();
        let cell = camera.to_board(ScreenPoint::new(x, y));
        let corner = camera.to_screen(cell);
        prop_assert!((0..length).contains(&(x - corner.x)) && (0..length).contains(&(y - corner.y)));
        prop_assert!(camera.visible().contains(cell));

        let far = BoardPoint::new(width - 1, height - 1);
        camera.reveal(far);
        prop_assert!(camera.shows(camera.to_screen(far).shifted(length - 1, length - 1)));
    }
}
