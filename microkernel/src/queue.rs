//! A queue of tasks, linked through the tasks themselves. A task is in one queue at most.

use crate::{Place, Tasks};

#[derive(Clone, Copy, Debug)]
pub struct Queue {
    pub first: Option<Place>,
    /// Means nothing while the queue is empty.
    pub last: Place,
}

impl Queue {
    pub const EMPTY: Self = Self {
        first: None,
        last: Place::IDLE,
    };

    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    pub fn push_front(&mut self, tasks: &mut Tasks, place: Place) {
        if self.is_empty() {
            self.last = place;
        }
        tasks[place].next = self.first.replace(place);
    }

    pub fn push_back(&mut self, tasks: &mut Tasks, place: Place) {
        if self.is_empty() {
            self.first = Some(place);
        } else {
            tasks[self.last].next = Some(place);
        }
        tasks[place].next = None;
        self.last = place;
    }

    pub fn pop_front(&mut self, tasks: &Tasks) -> Option<Place> {
        let first = self.first?;
        self.first = tasks[first].next;
        Some(first)
    }

    pub fn remove(&mut self, tasks: &mut Tasks, unwanted: Place) {
        let mut old = core::mem::replace(self, Self::EMPTY);
        while let Some(place) = old.pop_front(tasks) {
            if place != unwanted {
                self.push_back(tasks, place);
            }
        }
    }
}
