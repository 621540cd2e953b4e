use pome_abi::{Capability, InterruptedCall, Notifications, Slot, TaskReport, TaskState};
use pome_kernel::{Instant, Kernel, TaskIndex};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{endpoint, leave, start};

const TICK: u64 = TaskReport::TICK.as_nanos() as u64;

fn tick(kernel: &mut Kernel) {
    kernel.time.tick_soon();
    kernel.advance(Instant(0));
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    /// Some equals spin, and some are inside a server whenever the tick comes.
    #[test]
    fn equals_take_turns_in_order_and_lower_tasks_wait(calls in vec(0..4_u32, 1..8)) {
        let mut kernel = Kernel::new();
        let server = start(&mut kernel, 9);
        kernel.grant(server, Slot::SERVE, Capability::Serve(endpoint(1))).unwrap();
        start(&mut kernel, 3);
        let equals: Vec<_> = calls.iter().map(|_| start(&mut kernel, 4)).collect();
        prop_assert_eq!(leave(&mut kernel), server);
        kernel.receive(Slot::SERVE).unwrap();
        kernel.time.tick_after(Instant(0));

        for turn in 0..50 {
            let (task, calls) = (equals[turn % equals.len()], calls[turn % equals.len()]);
            let tick = Instant((turn as u64 + 1) * TICK);
            prop_assert_eq!(leave(&mut kernel), task);
            for call in 1..=calls {
                prop_assert_eq!(leave(&mut kernel), task);
                kernel.call(Slot(1)).unwrap();
                prop_assert_eq!(leave(&mut kernel), server);
                if call == calls {
                    kernel.advance(tick);
                    prop_assert_eq!(leave(&mut kernel), server);
                }
                kernel.reply_receive(Slot::SERVE).unwrap();
            }
            if calls == 0 {
                kernel.advance(tick);
            }
        }
    }

    /// A higher task has the CPU for whole ticks in between. It comes either in the middle of a
    /// turn, or with the tick that ends one.
    #[test]
    fn ticks_that_a_higher_task_takes_cost_no_equal_its_turn(
        equals in 2..5_usize,
        intrusions in vec((0..4_u64, any::<bool>()), 1..20),
    ) {
        let mut kernel = Kernel::new();
        let higher = start(&mut kernel, 9);
        let equals: Vec<_> = (0..equals).map(|_| start(&mut kernel, 4)).collect();
        prop_assert_eq!(leave(&mut kernel), higher);
        tick(&mut kernel);
        kernel.wait(Notifications::ALL, true);

        for (&task, (ticks, is_mid_slice)) in equals.iter().cycle().zip(intrusions) {
            prop_assert_eq!(leave(&mut kernel), task);
            if !is_mid_slice || ticks == 0 {
                tick(&mut kernel);
            }
            kernel.notify(higher, Notifications::ALARM);
            for _ in 0..ticks {
                prop_assert_eq!(leave(&mut kernel), higher);
                tick(&mut kernel);
            }
            prop_assert_eq!(leave(&mut kernel), higher);
            kernel.wait(Notifications::ALL, true);
        }
    }

    #[test]
    fn alarms_ring_when_they_are_due_and_not_before(deadlines in vec(1..50 * TICK, 1..10)) {
        let mut kernel = Kernel::new();
        let tasks: Vec<_> = deadlines.iter().map(|_| start(&mut kernel, 4)).collect();
        for &deadline in &deadlines {
            let task = leave(&mut kernel);
            // One that has rung and is replaced does not count.
            kernel.set_alarm(task, Instant(0), Instant(0));
            kernel.set_alarm(task, Instant(deadline), Instant(0));
            kernel.wait(Notifications::ALARM, true);
        }
        prop_assert_eq!(leave(&mut kernel), TaskIndex::IDLE);

        while kernel.time.next_event() != Instant::NEVER {
            let now = kernel.time.next_event();
            prop_assert!(deadlines.contains(&now.0));
            kernel.advance(now);
            for (&task, &deadline) in tasks.iter().zip(&deadlines) {
                prop_assert_eq!(kernel.tasks[task].state == TaskState::Ready, deadline <= now.0);
            }
        }
        prop_assert!(tasks.iter().all(|&task| kernel.tasks[task].state == TaskState::Ready));
    }
}

#[test]
fn a_task_that_dies_in_a_call_does_not_take_the_next_turn_with_it() {
    let mut kernel = Kernel::new();
    let [first, second, _] = [(); 3].map(|()| start(&mut kernel, 4));
    assert_eq!(leave(&mut kernel), first);
    kernel.call(Slot(1)).unwrap();
    let server = start(&mut kernel, 9);
    assert_eq!(leave(&mut kernel), server);
    tick(&mut kernel);
    kernel.destroy(first, InterruptedCall::Fail);
    kernel.wait(Notifications::ALL, true);
    assert_eq!(leave(&mut kernel), second);
}

#[test]
fn a_late_tick_counts_once_and_an_idle_cpu_has_none() {
    let mut kernel = Kernel::new();
    let task = start(&mut kernel, 4);
    leave(&mut kernel);
    kernel.time.tick_after(Instant(0));
    kernel.advance(Instant(100 * TICK));
    assert_eq!(kernel.tasks[task].ticks, 1);

    kernel.wait(Notifications::ALL, true);
    assert_eq!(leave(&mut kernel), TaskIndex::IDLE);
    kernel.advance(Instant(101 * TICK));
    assert_eq!(kernel.time.next_event(), Instant::NEVER);
}

#[test]
fn a_watching_supervisor_hears_once_that_another_task_has_run() {
    let mut kernel = Kernel::new();
    let supervisor = start(&mut kernel, 31);
    leave(&mut kernel);
    kernel.time.watch();
    kernel.time.tick_after(Instant(0));
    kernel.advance(Instant(TICK));
    kernel.wait(Notifications::ACTIVITY, true);
    assert_eq!(leave(&mut kernel), TaskIndex::IDLE);

    let task = start(&mut kernel, 4);
    for (tick, next) in [(2, supervisor), (3, task)] {
        assert_eq!(leave(&mut kernel), task);
        kernel.advance(Instant(tick * TICK));
        assert_eq!(leave(&mut kernel), next);
        kernel.wait(Notifications::ACTIVITY, true);
    }
}
