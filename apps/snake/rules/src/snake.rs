//! The body: a queue of cells.

use alloc::collections::VecDeque;

use crate::{Cell, Direction};

/// One cell of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub cell: Cell,
    /// The way the head was going when it came into this cell.
    pub entered: Direction,
    /// The way it went on. Under the head itself, the same as `entered`.
    pub exited: Direction,
    /// An apple was swallowed here, and the snake has yet to grow by it.
    pub bulge: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snake {
    /// Head first, and never empty.
    body: VecDeque<Segment>,
    bulges: usize,
    vacated: Option<Segment>,
}

impl Snake {
    /// A straight snake that faces right or left.
    pub(crate) fn new(head: Cell, heading: Direction, length: usize) -> Self {
        let segment = |behind: usize| Segment {
            cell: Cell::new(
                head.x
                    .wrapping_add_signed(-heading.delta().0 * behind as i8),
                head.y,
            ),
            entered: heading,
            exited: heading,
            bulge: false,
        };
        let body = (0..length).map(segment).collect();
        Self {
            body,
            bulges: 0,
            vacated: None,
        }
    }

    /// The body from head to tail.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = Segment> + ExactSizeIterator + Clone {
        self.body.iter().copied()
    }

    pub fn head(&self) -> Segment {
        self.body[0]
    }

    pub fn tail(&self) -> Segment {
        self.body[self.body.len() - 1]
    }

    pub fn heading(&self) -> Direction {
        self.head().entered
    }

    pub fn length(&self) -> usize {
        self.body.len()
    }

    /// The number of bulges.
    pub fn pending_growth(&self) -> usize {
        self.bulges
    }

    /// Where the tail was before the last move, unless it stayed to grow.
    pub fn vacated(&self) -> Option<Segment> {
        self.vacated
    }

    /// Moves the head into `cell`. The tail follows unless the snake `grows`.
    pub(crate) fn advance(&mut self, cell: Cell, direction: Direction, grows: bool) {
        self.body[0].exited = direction;
        self.body.push_front(Segment {
            cell,
            entered: direction,
            exited: direction,
            bulge: false,
        });
        self.vacated = if grows { None } else { self.body.pop_back() };
    }

    /// Leaves a bulge under the head.
    pub(crate) fn swallow(&mut self) {
        self.body[0].bulge = true;
        self.bulges += 1;
    }

    /// Uses up the bulge under the tail.
    pub(crate) fn digest(&mut self) {
        let tail = self.body.len() - 1;
        self.body[tail].bulge = false;
        self.bulges -= 1;
    }
}
