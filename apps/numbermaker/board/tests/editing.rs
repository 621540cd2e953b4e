//! Dragging, placing and deleting, as a player does them.

use numbermaker_board::*;
use numbermaker_core::{Direction, Machine, Operation, Rule};

const YARD: &str = "
    parts +
    | ....B....
    | .........
    | A.......X
    | .........
    | C.#.Y...Z
    producer A 1 E
    producer B 2 S
    producer C 3 NE
    consumer X 1 W 3
    consumer Y 2 N 3
    consumer Z 3 N 3";

const ADDER: Part = Part::Convertor(Operation::Add);

type Cell = (i16, i16);

fn at((x, y): Cell) -> BoardPoint {
    BoardPoint::new(x, y)
}

fn yard() -> Board {
    YARD.parse::<Level>().unwrap().board
}

fn drag(board: &Board, path: &[Cell]) -> PipeBuilder {
    let mut drag = PipeBuilder::start(board, at(path[0])).unwrap();
    path[1..]
        .iter()
        .for_each(|&cell| drag.drag_to(board, at(cell)));
    drag
}

fn lay(board: &mut Board, path: &[Cell]) {
    board.apply(&Edit::Lay(drag(board, path))).unwrap();
}

fn turn(cell: Cell) -> Edit {
    Edit::Move(Area::around(at(cell), 0), Motion::turn(at(cell)))
}

fn cells(drag: &PipeBuilder) -> Vec<Cell> {
    drag.trail().iter().map(|cell| (cell.x, cell.y)).collect()
}

fn directions(board: &Board, cell: Cell) -> Vec<(Side, Direction)> {
    let ports = board.ports(board.node_at(at(cell)).unwrap());
    ports.map(|port| (port.side, port.direction)).collect()
}

/// Which goals 40 steps meet.
fn satisfied(mut board: Board) -> Vec<bool> {
    (0..40).for_each(|_| board.step());
    board.goals().map(|goal| goal.is_satisfied()).collect()
}

#[test]
fn a_drag_in_either_direction_lays_the_same_pipe() {
    let (mut forwards, mut backwards) = (yard(), yard());
    assert_eq!(
        drag(&forwards, &[(0, 2), (3, 2)]).direction(),
        Some(Direction::Out)
    );
    assert_eq!(
        drag(&forwards, &[(8, 2), (3, 2)]).direction(),
        Some(Direction::In)
    );
    lay(&mut forwards, &[(0, 2), (8, 2)]);
    lay(&mut backwards, &[(8, 2), (0, 2)]);
    assert_eq!(forwards, backwards);
    assert_eq!(satisfied(forwards), [true, false, false]);
}

#[test]
fn a_drag_may_begin_on_the_cell_that_a_port_points_at() {
    assert_eq!(cells(&drag(&yard(), &[(1, 2)])), [(0, 2), (1, 2)]);
    let refusal = PipeBuilder::start(&yard(), at((0, 1))).unwrap_err();
    assert_eq!(refusal.reason, Reason::NoMachine);
}

#[test]
fn dragging_backwards_retracts() {
    let board = yard();
    let out = [(0, 2), (3, 2), (3, 0)];
    let back = |to: &[Cell]| cells(&drag(&board, &[&out, to].concat()));
    assert_eq!(back(&[(3, 1), (3, 2), (2, 2)]), [(0, 2), (1, 2), (2, 2)]);
    assert_eq!(back(&[(1, 2)]), [(0, 2), (1, 2)]);
    assert_eq!(back(&[(0, 2)]), [(0, 2)]);
}

#[test]
fn a_jump_between_machines_goes_through_their_ports() {
    let mut board = yard();
    lay(&mut board, &[(4, 0), (8, 4)]);
    assert_eq!(board.factory().pipes().count(), 1);
    assert_eq!(board.factory().machines().count(), 6);
}

#[test]
fn a_drag_into_empty_space_makes_a_switch() {
    let mut board = yard();
    lay(&mut board, &[(0, 2), (2, 2)]);
    assert_eq!(directions(&board, (2, 2)), [(Side::West, Direction::In)]);
    lay(&mut board, &[(8, 2), (6, 2)]);
    assert_eq!(directions(&board, (6, 2)), [(Side::East, Direction::Out)]);
    lay(&mut board, &[(2, 2), (6, 2)]);
    assert_eq!(satisfied(board), [true, false, false]);
}

#[test]
fn a_switch_takes_its_direction_from_the_other_end() {
    let mut board = yard();
    lay(&mut board, &[(8, 2), (1, 2)]);
    lay(&mut board, &[(1, 2), (0, 2)]); // Neighbours, so this pipe has no cells.
    assert_eq!(satisfied(board), [true, false, false]);
}

#[test]
fn a_chain_of_switches_can_be_built_against_the_flow() {
    let mut board = yard();
    lay(&mut board, &[(0, 2), (2, 2)]);
    for path in [[(8, 2), (6, 2)], [(6, 2), (4, 2)], [(4, 2), (2, 2)]] {
        lay(&mut board, &path);
    }
    assert_eq!(satisfied(board), [true, false, false]);
}

#[test]
fn a_click_takes_a_switch_through_the_rules_that_matter() {
    let mut board = yard();
    lay(&mut board, &[(0, 2), (4, 2)]);
    lay(&mut board, &[(4, 2), (8, 2)]);
    lay(&mut board, &[(4, 2), (4, 4)]);
    let node = board.node_at(at((4, 2))).unwrap();
    let priority = |side| Rule::Priority(board.site(node).socket(side));
    for expected in [
        priority(Side::East),
        priority(Side::South),
        Rule::RoundRobin,
    ] {
        board.apply(&board.next_rule(at((4, 2))).unwrap()).unwrap();
        assert!(matches!(board.factory().machine(node), Machine::Switch(s) if s.rule == expected));
    }
    assert_eq!(board.next_rule(at((0, 2))), None);
}

#[test]
fn pipes_cross_by_a_bridge_and_outlive_each_other() {
    let mut board = yard();
    lay(&mut board, &[(0, 2), (8, 2)]);
    lay(&mut board, &[(4, 0), (4, 4)]);
    assert!(matches!(
        board.occupant(at((4, 2))),
        Some(Occupant::Bridge { .. })
    ));
    assert_eq!(satisfied(board.clone()), [true, true, false]);
    for (cell, expected) in [
        ((4, 2), [true, false, false]),
        ((1, 2), [false, true, false]),
    ] {
        let mut board = board.clone();
        board.apply(&Edit::Delete(at(cell))).unwrap();
        assert!(matches!(
            board.occupant(at((4, 2))),
            Some(Occupant::Pipe(_))
        ));
        assert_eq!(satisfied(board), expected);
    }
}

#[test]
fn a_convertor_can_feed_itself() {
    let mut board = yard();
    board
        .apply(&Edit::Place(ADDER, at((5, 2)), Side::East))
        .unwrap();
    lay(&mut board, &[(5, 2), (6, 2), (6, 1), (5, 1), (5, 2)]);
    let (pipe, _) = board.factory().pipes().next().unwrap();
    assert_eq!(board.route(pipe).from.node, board.route(pipe).to.node);
    board.apply(&Edit::Delete(at((5, 2)))).unwrap();
    assert_eq!(board.factory().pipes().count(), 0);
}

#[test]
fn an_illegal_drag_says_why_and_where() {
    let mut board = yard();
    lay(&mut board, &[(4, 0), (4, 1), (6, 1), (6, 3)]);
    let cases: [(&[Cell], _, _); 9] = [
        (&[(0, 2)], Reason::NotDragged, (0, 2)),
        (&[(0, 2), (0, 1)], Reason::NoPort, (0, 2)),
        (&[(4, 0), (4, 1)], Reason::PortTaken, (4, 0)),
        (&[(0, 4), (3, 4)], Reason::Rock, (2, 4)),
        (
            &[(0, 2), (1, 2), (1, 4), (0, 4)],
            Reason::TwoOutputs,
            (0, 4),
        ),
        (
            &[(8, 2), (7, 2), (7, 3), (8, 3), (8, 4)],
            Reason::TwoInputs,
            (8, 4),
        ),
        (&[(4, 4), (4, 3), (7, 3)], Reason::ThroughMachine, (6, 3)),
        (&[(0, 2), (6, 2), (6, 1)], Reason::CrookedBridge, (6, 2)),
        (
            &[(8, 2), (7, 2), (7, 1), (5, 1)],
            Reason::CrookedBridge,
            (6, 1),
        ),
    ];
    for (path, reason, cell) in cases {
        let refusal = board.apply(&Edit::Lay(drag(&board, path))).unwrap_err();
        assert_eq!(
            (refusal.reason, refusal.cell),
            (reason, at(cell)),
            "{path:?}"
        );
    }
}

#[test]
fn parts_are_counted_out_and_back_in() {
    let mut board = yard();
    let mut attempt = |edit| {
        board
            .apply(&edit)
            .map(drop)
            .map_err(|refusal| refusal.reason)
    };
    let place = |part, cell| Edit::Place(part, at(cell), Side::East);
    assert_eq!(attempt(place(ADDER, (2, 4))), Err(Reason::Occupied));
    assert_eq!(
        attempt(place(Part::Producer(1), (2, 2))),
        Err(Reason::NoneLeft)
    );
    assert_eq!(attempt(place(ADDER, (2, 2))), Ok(()));
    assert_eq!(attempt(place(ADDER, (6, 2))), Err(Reason::NoneLeft));
    assert_eq!(attempt(Edit::Delete(at((2, 2)))), Ok(()));
    assert_eq!(attempt(place(ADDER, (6, 2))), Ok(()));
    assert_eq!(attempt(turn((6, 2))), Ok(()));
    let turned = [
        (Side::East, Direction::In),
        (Side::South, Direction::Out),
        (Side::West, Direction::In),
    ];
    assert_eq!(directions(&board, (6, 2)), turned);
}

#[test]
fn deleting_at_a_fixed_machine_takes_only_its_pipes_and_any_stranded_switch() {
    let mut board = yard();
    lay(&mut board, &[(0, 2), (1, 2)]);
    board.apply(&Edit::Delete(at((0, 2)))).unwrap();
    assert_eq!(board.occupant(at((1, 2))), Some(Occupant::Empty));
    let refusal = board.apply(&Edit::Delete(at((0, 2)))).unwrap_err();
    assert_eq!(refusal.reason, Reason::Fixed);
}

#[test]
fn an_edit_restocks_a_limited_producer() {
    let level: Level = "| A..X\nproducer A 1 E 2\nconsumer X 1 W 2"
        .parse()
        .unwrap();
    let mut workshop = Workshop::new(level.board);
    for path in [[(0, 0), (2, 0)], [(2, 0), (3, 0)]] {
        workshop
            .apply(&Edit::Lay(drag(workshop.board(), &path)))
            .unwrap();
        let pipes = workshop.board().factory().pipes();
        assert_eq!(
            pipes.flat_map(|(_, pipe)| pipe.slots()).flatten().count(),
            0
        );
        (0..20).for_each(|_| workshop.step());
    }
    assert!(workshop.board().is_solved());
}

#[test]
fn history_keeps_the_latest_edits() {
    let mut workshop = Workshop::new(yard());
    workshop
        .apply(&Edit::Place(ADDER, at((2, 2)), Side::East))
        .unwrap();
    for _ in 0..Workshop::HISTORY {
        workshop.apply(&turn((2, 2))).unwrap();
    }
    assert_eq!(
        (0..).take_while(|_| workshop.undo()).count(),
        Workshop::HISTORY
    );
    assert!(workshop.board().node_at(at((2, 2))).is_some());
}
