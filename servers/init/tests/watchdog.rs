//! The watchdog on made-up reports.

use pome_abi::{Notifications, TaskReport, TaskState};
use supervisor::supervise::watchdog::{Verdict, Watchdog};

fn rounds_until_judged(report: impl Fn(u64) -> (TaskState, u64, u64)) -> Option<u64> {
    rounds_with(100, 0, report)
}

fn rounds_with(
    limit: u32,
    awaited: u64,
    report: impl Fn(u64) -> (TaskState, u64, u64),
) -> Option<u64> {
    let mut watchdog = Watchdog::new(limit);
    (1..100).find(|&round| {
        let (state, receives, ticks) = report(round);
        let blank: TaskReport = pome_abi::Message::default().payload();
        matches!(
            watchdog.judge(
                &TaskReport {
                    state: state as u32,
                    receives,
                    ticks,
                    ..blank
                },
                awaited
            ),
            Verdict::Hung(_)
        )
    })
}

#[test]
fn a_driver_that_spins_or_sleeps_is_found_within_four_rounds() {
    assert_eq!(
        rounds_until_judged(|round| (TaskState::Ready, 7, 20 * round)),
        Some(4)
    );
    assert_eq!(rounds_until_judged(|_| (TaskState::Waiting, 7, 0)), Some(4));
}

#[test]
fn only_its_own_time_counts_against_a_starting_driver() {
    let rounds_allowed = |state: TaskState, ticks_a_round: u64| {
        let mut watchdog = Watchdog::new(100);
        let mut report: TaskReport = pome_abi::Message::default().payload();
        (1..100).find(|round| {
            (report.state, report.ticks) = (state as u32, round * ticks_a_round);
            watchdog.judge_start(&report) != Verdict::Busy
        })
    };
    assert_eq!(rounds_allowed(TaskState::Ready, 20), Some(25));
    assert_eq!(rounds_allowed(TaskState::Waiting, 0), Some(25));
    // The host is stalled, and lets one tick through in a round.
    assert_eq!(rounds_allowed(TaskState::Ready, 1), None);
    assert_eq!(rounds_allowed(TaskState::Calling, 0), None);
}

#[test]
fn a_driver_that_is_busy_idle_starved_or_held_up_is_left_alone() {
    assert_eq!(
        rounds_until_judged(|round| (TaskState::Ready, round, 20 * round)),
        None
    );
    for state in [
        TaskState::Receiving,
        TaskState::Ready,
        TaskState::AwaitingReply,
    ] {
        assert_eq!(rounds_until_judged(|_| (state, 7, 3)), None);
    }
}

#[test]
fn a_limit_can_be_raised_or_turned_off() {
    let spins = |round| (TaskState::Ready, 7, 20 * round);
    let sleeps = |_| (TaskState::Waiting, 7, 0);
    assert_eq!(
        [rounds_with(2000, 0, spins), rounds_with(2000, 0, sleeps)],
        [Some(51); 2]
    );
    assert_eq!(
        [rounds_with(0, 0, spins), rounds_with(0, 0, sleeps)],
        [None; 2]
    );
}

#[test]
fn waiting_for_a_service_is_no_hang() {
    let (sleeps, service) = (|_| (TaskState::Waiting, 7, 0), Notifications::ANY_SERVICE);
    assert_eq!(rounds_with(100, service.0, sleeps), None);
    assert_eq!(
        rounds_with(100, (service | Notifications::ALARM).0, sleeps),
        Some(4)
    );
}
