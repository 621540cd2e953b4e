//! What follows from each death in a row.

use std::time::Duration;

use pome_abi::{InterruptedCall, TaskId};
use supervisor::supervise::recovery::{History, Remedy};

fn remedies(history: &mut History, is_other: bool, count: usize) -> Vec<(Remedy, u128)> {
    let step = |_| {
        (
            history.remedy(is_other, false),
            history.backoff().as_millis(),
        )
    };
    (0..count).map(step).collect()
}

#[test]
fn another_driver_is_tried_before_the_state_is_discarded() {
    let restarts = [0, 0, 10, 20].map(|wait| (Remedy::Restart, wait));
    let steps = remedies(&mut History::default(), true, 5);
    assert_eq!((&steps[..4], steps[4].0), (&restarts[..], Remedy::Replace));
    assert_eq!(
        remedies(&mut History::default(), false, 5)[4].0,
        Remedy::DiscardState
    );
}

#[test]
fn a_driver_that_cannot_start_on_new_state_is_backed_off_and_given_up() {
    let mut history = History::default();
    history.has_discarded_state = true;
    let steps = remedies(&mut history, true, 12);
    assert_eq!(steps[9], (Remedy::DiscardState, 1000));
    assert_eq!(
        (steps[10].0, steps[11].0),
        (Remedy::Restart, Remedy::GiveUp)
    );
}

#[test]
fn rare_deaths_are_always_repaired_at_once() {
    let mut history = History::default();
    for minute in 1..20 {
        assert!(history.begins_row(Duration::from_secs(60 * minute), Duration::ZERO));
        assert_eq!(remedies(&mut history, true, 1), [(Remedy::Restart, 0)]);
    }
}

#[test]
fn only_the_same_call_twice_is_failed_and_only_when_no_remedy_is_left() {
    let call = |number| Some((TaskId(9), number));
    for is_hope in [false, true] {
        let mut history = History::default();
        let failed = [None, None, call(1), call(2), call(2)]
            .map(|call| history.fate_of(call, is_hope) == InterruptedCall::Fail);
        assert_eq!(failed, [false, false, false, false, !is_hope]);
    }
}

#[test]
fn hangs_that_take_long_to_find_are_in_a_row_too() {
    let (mut history, patience) = (History::default(), Duration::from_secs(10));
    assert!((1..=12).all(|death| !history.begins_row(patience * death, patience)));
}
