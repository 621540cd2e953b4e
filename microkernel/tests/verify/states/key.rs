//! When two states are the same.
//!
//! A key leaves out what the kernel only copies or counts: messages, the generations of ids, and
//! counters. It leaves out which index each task has, and fields that mean nothing in a task's
//! present state. Of the ledger it needs little, since `judge` has found the rest to match the kernel.

use pome_abi::{Notifications, Slot, TaskState};
use pome_kernel::TaskIndex;

use super::world::{ENDPOINTS, IRQ, World, endpoint};
use crate::dispatch::members;

/// Every bit that a step can send.
const NEWS: [Notifications; 4] = [
    Notifications::wake(Slot(ENDPOINTS[0])),
    Notifications::wake(Slot(ENDPOINTS[1])),
    Notifications::signal(1),
    Notifications::irq(IRQ),
];
/// The priorities of the casts, and the idle task's.
const LEVELS: u32 = 4;

/// Small numbers side by side. This is no hash: different states have different keys.
struct Packer(u128);

impl Packer {
    fn push(&mut self, bits: u32, value: u64) {
        assert!(value < 1 << bits && self.0.leading_zeros() >= bits);
        self.0 = self.0 << bits | u128::from(value);
    }

    fn push_news(&mut self, news: Notifications) {
        for bit in NEWS {
            self.push(1, news.intersects(bit).into());
        }
    }
}

impl World {
    pub fn key(&self) -> u128 {
        let (kernel, ledger) = (&*self.kernel, &self.ledger);
        let name = |index: Option<TaskIndex>| match index {
            None => 0,
            Some(index) => ledger.task_at(index).map_or(1, |task| 2 + task as u64),
        };
        let mut key = Packer(0);
        key.push(3, name(Some(kernel.scheduler.current)));
        for half in [0, 32] {
            key.push(
                LEVELS,
                kernel.scheduler.ready_bits >> half & ((1 << LEVELS) - 1),
            );
        }
        key.push(3, name(kernel.irq_owners[usize::from(IRQ.line())]));
        for number in ENDPOINTS {
            key.push(3, name(kernel.server_of(endpoint(number))));
            key.push(1, kernel.endpoints[number as usize].is_closed.into());
            key.push(1, ledger.is_closed[number as usize].into());
        }

        for task in 0..ledger.roles.len() {
            let index = ledger.tasks[task].index;
            let found = &kernel.tasks[index];
            if !ledger.is_alive(task) {
                key.push(16, 0);
                continue;
            }
            key.push(3, found.state as u64);
            key.push(3, name(found.caller));
            key.push_news(found.pending);

            let rank_in = |queue| members(kernel, queue).position(|it| it == index);
            let mut detail = Packer(0);
            match found.state {
                TaskState::Ready => {
                    let queue = kernel.scheduler.queues[usize::from(found.priority.0)];
                    if let Some(rank) = rank_in(queue) {
                        detail.push(3, rank as u64);
                        detail.push(1, found.is_mid_slice.into());
                    }
                }
                TaskState::Calling | TaskState::Retrying | TaskState::AwaitingReply => {
                    let callee = found.callee.index();
                    detail.push(
                        3,
                        rank_in(kernel.endpoints[callee].callers).unwrap_or(0) as u64,
                    );
                    detail.push(2, callee as u64);
                }
                TaskState::Waiting => detail.push_news(found.awaited),
                _ => {}
            }
            key.push(6, detail.0 as u64);
        }
        key.0
    }
}
