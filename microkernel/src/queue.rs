//! A queue of tasks, linked through the tasks themselves. A task is in one queue at most.

use crate::{TaskIndex, Tasks};

#[derive(Clone, Copy, Debug)]
pub struct Queue {
    pub first: Option<TaskIndex>,
    /// Means nothing while the queue is empty.
    pub last: TaskIndex,
}

impl Queue {
    pub const EMPTY: Self = Self {
        first: None,
        last: TaskIndex::IDLE,
    };

    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub fn push_front(&mut self, tasks: &mut Tasks, index: TaskIndex) {
        if self.is_empty() {
            self.last = index;
        }
        tasks[index].next = self.first.replace(index);
    }

    pub fn push_back(&mut self, tasks: &mut Tasks, index: TaskIndex) {
        if self.is_empty() {
            self.first = Some(index);
        } else {
            tasks[self.last].next = Some(index);
        }
        tasks[index].next = None;
        self.last = index;
    }

    pub fn pop_front(&mut self, tasks: &Tasks) -> Option<TaskIndex> {
        let first = self.first?;
        self.first = tasks[first].next;
        Some(first)
    }

    pub fn remove(&mut self, tasks: &mut Tasks, unwanted: TaskIndex) {
        let mut old = core::mem::replace(self, Self::EMPTY);
        while let Some(index) = old.pop_front(tasks) {
            if index != unwanted {
                self.push_back(tasks, index);
            }
        }
    }
}
