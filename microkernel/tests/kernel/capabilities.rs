use std::collections::{HashMap, HashSet};

use pome_abi::{Capability, Error, InterruptedCall, Irq, Priority, Slot, TaskId};
use pome_kernel::{Kernel, TaskIndex};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{endpoint, leave, start};

fn slots() -> impl Strategy<Value = u64> {
    let alias = (0..64_u64, 6..64).prop_map(|(slot, bit)| slot | 1_u64 << bit);
    prop_oneof![0..16_u64, 50..64_u64, Just(Slot::SERVE.0), alias]
}

fn capabilities() -> impl Strategy<Value = Capability> {
    prop_oneof![
        (0..3_u64).prop_map(|number| Capability::Call(endpoint(number))),
        (0..3_u64).prop_map(|number| Capability::Serve(endpoint(number))),
        Just(Capability::Supervise),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn a_task_holds_what_it_was_granted_and_nothing_else(
        grants in vec((0..3_usize, slots(), capabilities(), prop::bool::weighted(0.1)), 0..40),
        probes in vec(slots(), 8),
    ) {
        let mut kernel = Kernel::new();
        let places = [(); 3].map(|()| kernel.create(Priority(4)).unwrap());
        let mut held = HashMap::new();
        for (task, slot, capability, replace_task) in grants {
            if replace_task {
                kernel.destroy(places[task], InterruptedCall::Fail);
                prop_assert_eq!(kernel.create(Priority(4)), Ok(places[task]));
                held.retain(|&(holder, _), _| holder != task);
            }
            let serves = matches!(capability, Capability::Serve(_));
            let is_allowed = slot < 64
                && !held.contains_key(&(task, slot))
                && !(serves && (slot != Slot::SERVE.0 || held.values().any(|&it| it == capability)));
            prop_assert_eq!(kernel.grant(places[task], Slot(slot), capability).is_ok(), is_allowed);
            if is_allowed {
                held.insert((task, slot), capability);
            }
        }
        for (task, task_index) in places.into_iter().enumerate() {
            for slot in (0..64).chain(probes.iter().copied()).map(Slot) {
                let holder = &kernel.tasks[task_index];
                let rights = [
                    holder.may_call(slot).map(Capability::Call),
                    holder.may_serve(slot).map(Capability::Serve),
                    holder.may_supervise(slot).map(|()| Capability::Supervise),
                ];
                prop_assert!(rights.iter().flatten().eq(held.get(&(task, slot.0))));
            }
        }
    }

    #[test]
    fn an_id_names_one_task_for_all_time(steps in vec(prop::option::of(0..6_usize), 0..100)) {
        let mut kernel = Kernel::new();
        let (mut living, mut dead) = (Vec::new(), HashSet::from([0, 255, u64::MAX]));
        for victim in steps {
            match victim {
                Some(index) if index < living.len() => {
                    let (task_index, TaskId(id)) = living.remove(index);
                    kernel.destroy(task_index, InterruptedCall::Fail);
                    dead.insert(id);
                }
                _ => {
                    let task_index = kernel.create(Priority(4)).unwrap();
                    living.push((task_index, kernel.tasks[task_index].id));
                }
            }
            prop_assert!(living.iter().all(|&(task_index, id)| kernel.tasks.find(id) == Ok(task_index)));
            prop_assert!(dead.iter().all(|&id| kernel.tasks.find(TaskId(id)).is_err()));
        }
    }
}

#[test]
fn priorities_and_places_have_limits() {
    let mut kernel = Kernel::new();
    for priority in [0, 32, 255] {
        assert_eq!(kernel.create(Priority(priority)), Err(Error::BadArgument));
    }
    assert!(TaskIndex::all().all(|task_index| kernel.create(Priority(4)) == Ok(task_index)));
    assert_eq!(kernel.create(Priority(4)), Err(Error::OutOfTasks));
}

#[test]
fn an_irq_has_one_owner_until_that_dies() {
    let mut kernel = Kernel::new();
    let irq = Irq::new(5).unwrap();
    let [first, second] = [(); 2].map(|()| start(&mut kernel, 4));
    assert_eq!(kernel.grant_irq(first, irq), Ok(()));
    assert_eq!(kernel.grant_irq(second, irq), Err(Error::Occupied));
    assert_eq!(kernel.owned_irqs(), 1 << 5);
    kernel.destroy(first, InterruptedCall::Fail);
    assert_eq!(kernel.owned_irqs(), 0);
    assert_eq!(kernel.grant_irq(second, irq), Ok(()));
}

#[test]
fn a_call_to_an_equal_is_refused() {
    let mut kernel = Kernel::new();
    let [caller, server] = [(); 2].map(|()| start(&mut kernel, 4));
    let serve = Capability::Serve(endpoint(1));
    kernel.grant(server, Slot::SERVE, serve).unwrap();
    assert_eq!(leave(&mut kernel), caller);
    assert_eq!(kernel.call(Slot(1)), Err(Error::CallDownward));
}
