//! Fixed priorities, with round robin among equals.
//!
//! Each priority has a queue of ready tasks, and the first task of the highest queue runs. The
//! running task is in no queue. A task that is preempted by a higher priority, or gets a reply from a
//! server, goes to the *front* of its queue, since it has not used up its time slice.
//!
//! A tick ends the time slice at every priority where tasks wait, and not only at the running
//! task's. A busy client may always be inside a call when the tick comes, and it must still give way
//! to its equals. A task that has yet to begin its slice stays at the front, however many ticks go by.

use pome_abi::{Priority, TaskState};

use crate::{Queue, TaskIndex, Tasks};

const IDLE: TaskIndex = TaskIndex::IDLE;
const LEVELS: usize = Priority::HIGHEST.0 as usize + 1;

pub struct Scheduler {
    pub current: TaskIndex,
    /// Bit `p` says that a task of priority `p` waits for the CPU, and bit `32 + p` that the time
    /// slice at that priority is over. They share a word so that the fast path tests both at once.
    pub ready_bits: u64,
    pub queues: [Queue; LEVELS],
}

const fn level(priority: Priority) -> usize {
    priority.0 as usize % LEVELS
}

const fn waiting(level: usize) -> u64 {
    1 << level
}

const fn slice_over(level: usize) -> u64 {
    1 << LEVELS << level
}

impl Scheduler {
    pub(crate) const fn new() -> Self {
        Self {
            current: IDLE,
            ready_bits: 0,
            queues: [Queue::EMPTY; LEVELS],
        }
    }

    /// The bits of `ready_bits` that preempt a task of this priority: a higher one is ready, or
    /// its own slice is over.
    pub(crate) const fn preemption_mask(priority: Priority) -> u64 {
        let higher = (u32::MAX << level(priority) << 1) as u64;
        higher | slice_over(level(priority))
    }

    /// Makes a blocked task ready, behind its equals.
    #[inline]
    pub(crate) fn unblock(&mut self, tasks: &mut Tasks, index: TaskIndex) {
        tasks[index].is_mid_slice = false;
        self.mark_ready(tasks, index).push_back(tasks, index);
    }

    /// Makes a task ready to go on with its time slice, ahead of its equals.
    #[inline]
    pub(crate) fn resume(&mut self, tasks: &mut Tasks, index: TaskIndex) {
        tasks[index].is_mid_slice = true;
        self.mark_ready(tasks, index).push_front(tasks, index);
    }

    #[inline]
    fn mark_ready(&mut self, tasks: &mut Tasks, index: TaskIndex) -> &mut Queue {
        tasks[index].state = TaskState::Ready;
        let level = level(tasks[index].priority);
        self.ready_bits |= waiting(level);
        &mut self.queues[level]
    }

    /// Takes a ready task out of its queue.
    pub(crate) fn remove(&mut self, tasks: &mut Tasks, index: TaskIndex) {
        let level = level(tasks[index].priority);
        self.queues[level].remove(tasks, index);
        self.forget_if_empty(level);
    }

    fn forget_if_empty(&mut self, level: usize) {
        if self.queues[level].is_empty() {
            self.ready_bits &= !(waiting(level) | slice_over(level));
        }
    }

    /// Marks the time slice as over, at each priority where a task waits.
    pub(crate) fn end_slices(&mut self) {
        self.ready_bits |= self.ready_bits << LEVELS;
    }

    /// Decides which task runs next. Every entry to the kernel ends with this.
    #[inline]
    pub fn schedule(&mut self, tasks: &mut Tasks) {
        let current = &tasks[self.current];
        if current.state == TaskState::Ready {
            if self.ready_bits & current.preempted_by == 0 {
                return;
            }
            self.resume(tasks, self.current);
        }

        // The idle task is always ready, so some bit is set and its queue is not empty.
        let level = (self.ready_bits as u32).ilog2() as usize;
        self.current = self.queues[level].pop_front(tasks).unwrap_or(IDLE);
        if self.ready_bits & slice_over(level) != 0 {
            self.ready_bits &= !slice_over(level);
            // Round robin: the first task goes to the back, and the second runs.
            if tasks[self.current].is_mid_slice {
                self.unblock(tasks, self.current);
                self.current = self.queues[level].pop_front(tasks).unwrap_or(IDLE);
            }
        }
        self.forget_if_empty(level);
    }
}
