//! Branching, joining, moving, turning, swapping and pasting.

use numbermaker_board::*;
use numbermaker_core::{Machine, Number};

/// 10 - 3 goes to a consumer of 7. Another consumer, and another producer, are idle.
const YARD: &str = "
    parts all
    size 20 12
    place producer 10 1,1 N
    place producer 3 1,5 N
    place consumer 7 12,3 N
    place consumer 7 9,7 N
    place producer 7 9,0 N
    solution
    place - 5,3 E
    pipe 1,1 E4 S2
    pipe 1,5 E4 N2
    pipe 5,3 E7";

const SUBTRACTOR: BoardPoint = BoardPoint::new(5, 3);

fn at(x: i16, y: i16) -> BoardPoint {
    BoardPoint::new(x, y)
}

fn running() -> Workshop {
    let mut workshop = Workshop::new(YARD.parse::<Level>().unwrap().solved_board());
    (0..40).for_each(|_| workshop.step());
    workshop
}

fn drag(workshop: &mut Workshop, from: BoardPoint, to: BoardPoint) -> Result<(), Reason> {
    let mut drag = PipeBuilder::start(workshop.board(), from).map_err(|refusal| refusal.reason)?;
    drag.drag_to(workshop.board(), to);
    workshop
        .apply(&Edit::Lay(drag))
        .map(drop)
        .map_err(|refusal| refusal.reason)
}

/// What the consumer at `cell` has last had, a while from now.
fn arrives(workshop: &mut Workshop, cell: BoardPoint) -> Option<Number> {
    workshop.rewind();
    (0..80).for_each(|_| workshop.step());
    let board = workshop.board();
    match board.factory().machine(board.node_at(cell).unwrap()) {
        Machine::Consumer(consumer) => consumer.last,
        other => panic!("{other:?}"),
    }
}

fn in_transit(workshop: &Workshop) -> Vec<Number> {
    let factory = workshop.board().factory();
    let piped = factory
        .pipes()
        .flat_map(|(_, pipe)| pipe.slots())
        .flatten()
        .copied();
    let mut numbers: Vec<_> = piped
        .chain(factory.machines().flat_map(|(_, m)| m.contents()))
        .collect();
    numbers.sort_unstable();
    numbers
}

#[test]
fn a_branch_can_be_dragged_from_a_pipe_or_to_it() {
    let (mut forwards, mut backwards) = (running(), running());
    drag(&mut forwards, at(9, 3), at(9, 7)).unwrap();
    drag(&mut backwards, at(9, 7), at(9, 3)).unwrap();
    assert_eq!(forwards.board().layout(), backwards.board().layout());
    assert_eq!(
        [at(9, 7), at(12, 3)].map(|cell| arrives(&mut forwards, cell)),
        [Some(7); 2]
    );
}

#[test]
fn a_producer_can_join_a_pipe_from_either_end_of_a_drag() {
    for (from, to) in [(at(9, 0), at(9, 3)), (at(9, 3), at(9, 0))] {
        let mut workshop = running();
        drag(&mut workshop, from, to).unwrap();
        workshop.apply(&Edit::Delete(at(3, 1))).unwrap();
        assert_eq!(arrives(&mut workshop, at(12, 3)), Some(7));
    }
}

#[test]
fn a_branch_at_any_cell_and_its_undoing_lose_no_number() {
    for x in 6..12 {
        let mut workshop = running();
        let before = (in_transit(&workshop), workshop.board().layout());
        drag(&mut workshop, at(x, 3), at(x, 5)).unwrap();
        assert_eq!(in_transit(&workshop), before.0);
        assert!(workshop.undo());
        assert_eq!((in_transit(&workshop), workshop.board().layout()), before);
    }
}

#[test]
fn a_branch_cannot_run_along_its_pipe_or_start_on_a_bridge() {
    let mut workshop = running();
    let along = Edit::Lay(PipeBuilder::along(at(7, 3), [Side::East]));
    assert_eq!(
        workshop.apply(&along).unwrap_err().reason,
        Reason::AlongPipe
    );
    drag(&mut workshop, at(9, 0), at(9, 7)).unwrap();
    assert_eq!(
        drag(&mut workshop, at(9, 3), at(10, 4)),
        Err(Reason::OnBridge)
    );
}

#[test]
fn swapping_inputs_turns_the_sum_round_and_loses_no_number() {
    let mut workshop = running();
    let before = in_transit(&workshop);
    workshop
        .apply(&Edit::Swap(Area::around(SUBTRACTOR, 0)))
        .unwrap();
    assert_eq!(in_transit(&workshop), before);
    assert_eq!(arrives(&mut workshop, at(12, 3)), Some(-7));
    workshop.undo();
    assert_eq!(arrives(&mut workshop, at(12, 3)), Some(7));
}

#[test]
fn pipes_follow_a_machine_that_moves_or_turns() {
    for to in [SUBTRACTOR, at(6, 3), at(4, 3), at(7, 9), at(16, 6)] {
        for turns in 0..4 {
            let (mut workshop, from) = (running(), SUBTRACTOR);
            let edit = Edit::Move(Area::around(from, 0), Motion { from, to, turns });
            assert_eq!(
                workshop.apply(&edit).unwrap().pipes_dropped,
                0,
                "{to}, {turns}"
            );
            assert_eq!(arrives(&mut workshop, at(12, 3)), Some(7), "{to}, {turns}");
        }
    }
}

#[test]
fn a_pipe_that_cannot_follow_is_counted_and_comes_back_with_undo() {
    let (mut workshop, from) = (running(), SUBTRACTOR);
    let before = workshop.board().layout();
    let edit = Edit::Move(
        Area::around(from, 0),
        Motion {
            from,
            to: at(14, 11),
            turns: 0,
        },
    );
    assert_eq!(workshop.apply(&edit).unwrap().pipes_dropped, 1);
    workshop.undo();
    assert_eq!(workshop.board().layout(), before);
}

#[test]
fn a_long_straight_pipe_can_be_packed() {
    let level: Level = "parts all\nsize 128 1\nsolution\nplace producer 1 0,0 N\npipe 0,0 E127"
        .parse()
        .unwrap();
    let (mut board, layout) = (level.board.clone(), level.solved_board().layout());
    board
        .apply(&Edit::Replace(layout.pack().unpack().unwrap()))
        .unwrap();
    assert_eq!(board.layout(), layout);
}

#[test]
fn a_turned_copy_works_as_the_original_does_and_needs_room() {
    let mut block = Level::benchmark(1, 1).board;
    let copy = block.copy(block.size().whole());
    assert_eq!(
        block.apply(&Edit::Paste(copy.clone())).unwrap_err().reason,
        Reason::Occupied
    );

    let mut workshop = Workshop::new("parts all\nsize 41 41".parse::<Level>().unwrap().board);
    for turns in 0..4 {
        let motion = Motion {
            from: at(-1, -1),
            to: at(20, 20),
            turns,
        };
        workshop.apply(&Edit::Paste(copy.moved(motion))).unwrap();
        let consumer = motion.cell(at(8, 5));
        assert_eq!(arrives(&mut workshop, consumer), Some(1234));
    }
}
