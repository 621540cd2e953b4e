//! Fixed priorities, with round robin among equals.
//!
//! The running task is in no queue. A task that loses the CPU to a higher priority, or gets it
//! back from a server, goes to the front of its queue: it is still its turn. A tick ends the turn
//! at *every* priority where tasks wait, and not just the running one. Otherwise a task that
//! spends its time inside a server would never give way to its equals. A task that has yet to begin
//! its turn keeps its place, however many ticks go by.

use pome_abi::{Priority, TaskState};

use crate::{Place, Queue, Tasks};

const LEVELS: usize = Priority::HIGHEST.0 as usize + 1;

pub struct Scheduler {
    pub current: Place,
    /// Bit `p` says that a task of priority `p` waits for the CPU, and bit `32 + p` that the turn
    /// at that priority is over. They share a word so that the fast path tests both at once.
    pub contenders: u64,
    pub queues: [Queue; LEVELS],
}

const fn level(priority: Priority) -> usize {
    priority.0 as usize % LEVELS
}

const fn waiting(level: usize) -> u64 {
    1 << level
}

const fn turn_over(level: usize) -> u64 {
    1 << LEVELS << level
}

impl Scheduler {
    pub(crate) const fn new() -> Self {
        Self {
            current: Place::IDLE,
            contenders: 0,
            queues: [Queue::EMPTY; LEVELS],
        }
    }

    /// The bits of `contenders` that take the CPU from a task of this priority.
    pub(crate) const fn rivals_of(priority: Priority) -> u64 {
        let higher = (u32::MAX << level(priority) << 1) as u64;
        higher | turn_over(level(priority))
    }

    /// Makes a blocked task ready, behind its equals.
    #[inline]
    pub(crate) fn unblock(&mut self, tasks: &mut Tasks, place: Place) {
        tasks[place].is_mid_turn = false;
        self.queue_of_ready(tasks, place).push_back(tasks, place);
    }

    /// Makes a task ready to go on with its turn.
    #[inline]
    pub(crate) fn resume(&mut self, tasks: &mut Tasks, place: Place) {
        tasks[place].is_mid_turn = true;
        self.queue_of_ready(tasks, place).push_front(tasks, place);
    }

    #[inline]
    fn queue_of_ready(&mut self, tasks: &mut Tasks, place: Place) -> &mut Queue {
        tasks[place].state = TaskState::Ready;
        let level = level(tasks[place].priority);
        self.contenders |= waiting(level);
        &mut self.queues[level]
    }

    /// Takes a ready task out of its queue.
    pub(crate) fn remove(&mut self, tasks: &mut Tasks, place: Place) {
        let level = level(tasks[place].priority);
        self.queues[level].remove(tasks, place);
        self.forget_if_empty(level);
    }

    fn forget_if_empty(&mut self, level: usize) {
        if self.queues[level].is_empty() {
            self.contenders &= !(waiting(level) | turn_over(level));
        }
    }

    pub(crate) fn end_turns(&mut self) {
        self.contenders |= self.contenders << LEVELS;
    }

    /// Decides which task runs next. Every entry to the kernel ends with this.
    #[inline]
    pub fn choose(&mut self, tasks: &mut Tasks) {
        let current = &tasks[self.current];
        if current.state == TaskState::Ready {
            if self.contenders & current.yields_to == 0 {
                return;
            }
            self.resume(tasks, self.current);
        }

        // The idle task is always ready, so some bit is set and its queue is not empty.
        let level = (self.contenders as u32).ilog2() as usize;
        self.current = self.queues[level].pop_front(tasks).unwrap_or(Place::IDLE);
        if self.contenders & turn_over(level) != 0 {
            self.contenders &= !turn_over(level);
            if tasks[self.current].is_mid_turn {
                self.unblock(tasks, self.current);
                self.current = self.queues[level].pop_front(tasks).unwrap_or(Place::IDLE);
            }
        }
        self.forget_if_empty(level);
    }
}
