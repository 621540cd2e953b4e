//! What the trace says of one role.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use pome_abi::trace::{EVENTS, Kind};
use pome_abi::{Endpoint, TaskId};
use pome_inspect::trace::Trace;
use pome_protocols::system::{self, TraceCommand};

use crate::Result;

#[derive(Default)]
pub struct Review {
    /// Nanoseconds from each call to its reply.
    calls: Vec<u64>,
    /// Nanoseconds in the driver, and in `init` as that answers it or passes on PCI's interrupts.
    pub busy: u64,
}

impl Review {
    /// Ends the trace, and looks at what it remembers.
    pub fn of_trace(role: Endpoint) -> Result<Self> {
        let (trace, info) = Trace::order(TraceCommand::Off)?;
        let driver = system::settled(role)?.driver;
        let mut known = BTreeMap::from([(TaskId::NONE.0, false)]);
        let mut is_driver = |task: TaskId| {
            let look_up = || {
                trace
                    .task_record(task)
                    .is_some_and(|task| task.name == driver)
            };
            *known.entry(task.0).or_insert_with(look_up)
        };
        let (mut review, mut open_calls) = (Self::default(), BTreeMap::new());
        let (mut last_switch, mut is_init_helping) = (None, false);

        let numbers = info.start.max(info.end.saturating_sub(EVENTS))..info.end;
        for event in numbers.filter_map(|number| trace.event(number)) {
            let is_for_init = event.peer == TaskId::SUPERVISOR;
            match event.kind() {
                Some(Kind::Switch) => {
                    let is_counted = match event.task {
                        TaskId::SUPERVISOR => core::mem::take(&mut is_init_helping),
                        task => is_driver(task),
                    };
                    let start = last_switch.replace(event.time).filter(|_| is_counted);
                    review.busy += start.map_or(0, |start| event.time - start);
                }
                Some(Kind::Irq) if is_for_init => is_init_helping = true,
                Some(Kind::Call) if is_for_init => is_init_helping = is_driver(event.task),
                Some(Kind::Call) if usize::from(event.endpoint) == role.index() => {
                    open_calls.insert(event.task.0, event.time);
                }
                Some(Kind::Reply) => {
                    let start = open_calls.remove(&event.peer.0);
                    review.calls.extend(start.map(|start| event.time - start));
                }
                _ => {}
            }
        }
        Ok(review)
    }

    /// The latencies of the calls, and the instructions for each.
    pub fn per_call(self) -> (Vec<u64>, u64) {
        let each = self.busy / self.calls.len().max(1) as u64;
        (self.calls, each)
    }
}
