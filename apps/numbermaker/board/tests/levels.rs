//! Every level can be solved, and a bad level file says what is wrong with it.

use numbermaker_board::*;
use numbermaker_core::{Direction, Machine};

/// The steps that `board` needs to meet its goals, if 400 are enough.
fn steps_to_solve(mut board: Board) -> Option<usize> {
    (1..=400).find(|_| {
        board.step();
        board.is_solved()
    })
}

#[test]
fn every_fixed_level_is_solved_by_its_solution_and_needs_all_of_it() {
    const { assert!(Level::LAST_FIXED >= 12) };
    for number in 1..=Level::LAST_FIXED {
        let mut level = Level::numbered(number, 0);
        let title = level.title.clone();
        assert!(steps_to_solve(level.solved_board()).is_some(), "{title}");
        level.solution.pop();
        assert_eq!(steps_to_solve(level.solved_board()), None, "{title}");
    }
}

#[test]
fn level_1_takes_one_straight_drag_between_its_only_two_ports() {
    let mut board = Level::numbered(1, 0).board;
    let nodes = board.factory().machines();
    let ports: Vec<_> = nodes.flat_map(|(node, _)| board.ports(node)).collect();
    let [from, to] = ports[..] else {
        panic!("{ports:?}")
    };
    assert_eq!(
        (from.direction, to.direction),
        (Direction::Out, Direction::In)
    );
    assert_eq!(from.cell.y, to.cell.y);

    let mut drag = PipeBuilder::start(&board, from.cell).unwrap();
    drag.drag_to(&board, to.cell);
    board.apply(&Edit::Lay(drag)).unwrap();
    assert_eq!(steps_to_solve(board), Some(17));
}

#[test]
fn generated_levels_are_solvable() {
    let numbers = (1..=25).map(|n| Level::LAST_FIXED + n).chain([u32::MAX]);
    for number in numbers {
        for seed in 0..if number < 33 { 8 } else { 2 } {
            let level = Level::numbered(number, seed);
            let case = format!("level {number}, seed {seed}");
            assert!(steps_to_solve(level.solved_board()).is_some(), "{case}");
            assert_eq!(level.board.factory().pipes().count(), 0, "{case}");
        }
    }
}

#[test]
fn generated_levels_go_on_getting_harder() {
    let total = |number, measure: fn(&Level) -> usize| -> usize {
        (0..2)
            .map(|seed| measure(&Level::numbered(number, seed)))
            .sum()
    };
    let convertors = |level: &Level| level.solved_board().layout().pieces.len();
    let rocks = |level: &Level| {
        let cells = level.board.size().cells();
        cells
            .filter(|&cell| level.board.occupant(cell) == Some(Occupant::Rock))
            .count()
    };
    assert_eq!(
        [18, 27, 30, 33, 36, 39].map(|number| total(number, convertors) / 2),
        [2, 5, 6, 7, 8, 9]
    );
    assert!(
        [39, 50, 70, 120, 500]
            .map(|number| total(number, rocks))
            .is_sorted_by(|a, b| a < b)
    );
}

#[test]
fn no_level_is_solved_by_moving_one_pipe_from_consumer_to_consumer() {
    let pipe = |side| {
        let moves = [[Side::East; 5].as_slice(), &[side; 2], &[Side::East; 5]].concat();
        Edit::Lay(PipeBuilder::along(BoardPoint::new(2, 3), moves))
    };
    let by_deleting =
        |workshop: &mut Workshop| workshop.apply(&Edit::Delete(BoardPoint::new(4, 3))).is_ok();
    for take_away in [by_deleting, Workshop::undo] {
        let mut workshop = Workshop::new(Level::numbered(5, 0).board);
        for side in [Side::North, Side::South] {
            workshop.apply(&pipe(side)).unwrap();
            (0..100).for_each(|_| workshop.step());
            assert_eq!(
                workshop
                    .board()
                    .goals()
                    .filter(|goal| goal.is_satisfied())
                    .count(),
                1
            );
            assert!(take_away(&mut workshop));
        }
    }
}

#[test]
fn a_generated_level_depends_only_on_its_number_and_seed() {
    let board = |number, seed| Level::numbered(number, seed).board;
    assert_eq!(board(50, 1), board(50, 1));
    assert_ne!(board(50, 1), board(50, 2));
    assert_ne!(board(50, 1), board(51, 1));
}

#[test]
fn the_sandbox_allows_every_part_and_never_ends() {
    let mut board = Level::numbered(Level::SANDBOX, 0).board;
    let (left, right) = (BoardPoint::new(60, 40), BoardPoint::new(61, 40));
    for edit in [
        Edit::Place(Part::Producer(-9), left, Side::North),
        Edit::Place(Part::Consumer(-9), right, Side::North),
        Edit::Lay(PipeBuilder::along(left, [Side::East])),
    ] {
        board.apply(&edit).unwrap();
    }
    assert_eq!(steps_to_solve(board), None);
}

#[test]
fn the_benchmark_factory_has_its_stated_size_and_keeps_working() {
    let mut board = Level::benchmark(4, 5).board;
    (0..400).for_each(|_| board.step());
    let pipes = board.factory().pipes();
    let cells: usize = pipes.map(|(pipe, _)| board.route(pipe).cells.len()).sum();
    assert_eq!((cells, board.factory().machines().count()), (2000, 200));
    for (_, machine) in board.factory().machines() {
        if let Machine::Consumer(consumer) = machine {
            assert!(
                consumer.delivered > 50 && consumer.rejected == 0,
                "{consumer:?}"
            );
        }
    }
}

#[test]
fn the_manual_shows_a_level_that_works() {
    let manual = include_str!("../../../../docs/games.md");
    let level: Level = manual.split("```").nth(1).unwrap().parse().unwrap();
    assert!(steps_to_solve(level.solved_board()).is_some());
}

#[test]
fn a_bad_file_names_the_line_and_the_cause() {
    for (text, expected) in [
        (
            "title T",
            "line 1: the map is 0x0, but each side must be 1 to 128",
        ),
        (
            "size 129 1",
            "line 1: the map is 129x1, but each side must be 1 to 128",
        ),
        ("| ..\nwall 1,1", "line 2: unknown keyword `wall`"),
        ("| A.", "line 1: `A` at 0,0 is no producer or consumer"),
        ("| A.\nproducer B 1 E", "line 2: `B` is not on the map"),
        (
            "| A.\nproducer A one E",
            "line 2: expected a number, found `one`",
        ),
        (
            "| A.\nproducer A 1 Q",
            "line 2: expected N, E, S or W, found `Q`",
        ),
        ("| A.\nproducer A 1 E 2 3", "line 2: unexpected `3`"),
        ("| A.\nconsumer A 1 E", "line 2: expected a quota"),
        ("parts + %", "line 1: expected one of + - * / ^, found `%`"),
        (
            "| ..\npipe 0 E1",
            "line 2: expected a cell such as 4,2, found `0`",
        ),
        (
            "| ..\npipe 0,0 é",
            "line 2: expected a move such as E3, found `é`",
        ),
        (
            "| A#\nproducer A 1 E\npipe 0,0 E1",
            "line 3: at 1,0: A rock is in the way.",
        ),
        (
            "| ..\nsolution\nparts +",
            "line 3: `parts` cannot come after `solution`",
        ),
        (
            "| ..\nsolution\nplace + 0,0 E",
            "line 3: at 0,0: You have none of that part left.",
        ),
    ] {
        assert_eq!(text.parse::<Level>().unwrap_err().to_string(), expected);
    }
}
