//! What follows from each death in a row.

use std::time::Duration;

use pome_abi::{InterruptedCall, TaskId};
use supervisor::supervise::recovery::{History, Remedy};

#[test]
fn a_driver_that_never_starts_is_replaced_then_wiped_then_given_up() {
    let (mut history, mut now, mut is_default) = (History::default(), Duration::ZERO, false);
    let mut steps = Vec::new();
    while steps
        .last()
        .is_none_or(|&(remedy, _)| remedy != Remedy::GiveUp)
    {
        let (remedy, wait) = history.remedy(now, Duration::ZERO, is_default, false);
        is_default |= remedy == Remedy::Replace;
        now += wait + Duration::from_secs(1);
        steps.push((remedy, wait.as_millis()));
    }
    assert_eq!(steps[..2], [(Remedy::Restart, 0); 2]);
    assert_eq!(steps[4], (Remedy::Replace, 40));
    assert_eq!(steps[9], (Remedy::WipeState, 1000));
    assert_eq!(steps.len(), 12);
}

#[test]
fn rare_deaths_are_always_repaired_at_once() {
    let mut history = History::default();
    for minute in 1..20 {
        let now = Duration::from_secs(60 * minute);
        assert_eq!(
            history.remedy(now, Duration::ZERO, true, true),
            (Remedy::Restart, Duration::ZERO)
        );
    }
}

#[test]
fn only_the_same_call_twice_is_failed() {
    let mut history = History::default();
    let calls = [
        None,
        None,
        Some((TaskId(9), 1)),
        Some((TaskId(9), 2)),
        Some((TaskId(9), 2)),
    ];
    let failed = calls.map(|call| history.fate_of(call) == InterruptedCall::Fail);
    assert_eq!(failed, [false, false, false, false, true]);
}

#[test]
fn hangs_that_take_long_to_find_are_in_a_row_too() {
    let (mut history, patience) = (History::default(), Duration::from_secs(10));
    let remedies = (1..=12).map(|death| history.remedy(patience * death, patience, true, false).0);
    assert_eq!(remedies.last(), Some(Remedy::GiveUp));
}
