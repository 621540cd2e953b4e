//! Where the boxes go, and how the arrow keys move among them.

use alloc::vec::Vec;

use gamekit::{Point, Rect, WIDTH};

/// As many as fit side by side. A longer row scrolls.
const COLUMNS: usize = 6;
const PITCH: Point = Point::new(53, 41);
const BOX: Rect = Rect::new(2, 53, 51, 23);

/// The programs are in the middle, so that most calls go straight up or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Drivers,
    Programs,
    Services,
}

impl Row {
    pub const ALL: [Self; 3] = [Self::Drivers, Self::Programs, Self::Services];

    pub fn top(self) -> i32 {
        BOX.y + PITCH.y * self as i32
    }
}

pub struct Grid<Id> {
    rows: [Vec<Id>; 3],
    /// The row and the place in it of the selected box. It stays there if that box goes.
    cursor: (usize, usize),
}

impl<Id: Copy + PartialEq> Grid<Id> {
    pub fn new() -> Self {
        Self {
            rows: [const { Vec::new() }; _],
            cursor: (0, 0),
        }
    }

    pub fn selected(&self) -> Option<Id> {
        self.rows[self.cursor.0].get(self.cursor.1).copied()
    }

    fn position_of(&self, id: Id) -> Option<(usize, usize)> {
        let mut rows = self.rows.iter().enumerate();
        rows.find_map(|(row, ids)| Some((row, ids.iter().position(|&other| other == id)?)))
    }

    pub fn select(&mut self, id: Id) {
        self.cursor = self.position_of(id).unwrap_or(self.cursor);
    }

    pub fn fill(&mut self, boxes: impl Iterator<Item = (Row, Id)>) {
        let selected = self.selected();
        self.rows.iter_mut().for_each(Vec::clear);
        boxes.for_each(|(row, id)| self.rows[row as usize].push(id));
        let last = self.rows[self.cursor.0].len().saturating_sub(1);
        self.cursor.1 = self.cursor.1.min(last);
        if let Some(id) = selected {
            self.select(id);
        }
    }

    /// The first box in view. A row shows its newest boxes, unless the cursor is among the others.
    fn first_shown(&self, row: usize) -> usize {
        match self.hidden(Row::ALL[row]) {
            hidden if row == self.cursor.0 => hidden.min(self.cursor.1),
            hidden => hidden,
        }
    }

    /// How many boxes of a row are out of view.
    pub fn hidden(&self, row: Row) -> usize {
        self.rows[row as usize].len().saturating_sub(COLUMNS)
    }

    /// `None` if it is out of view.
    pub fn area_of(&self, id: Id) -> Option<Rect> {
        let (row, index) = self.position_of(id)?;
        let column = index.checked_sub(self.first_shown(row))?;
        let shown = self.rows[row].len().min(COLUMNS) as i32;
        let margin = (WIDTH - shown * PITCH.x + PITCH.x - BOX.width) / 2;
        let corner = Point::new(margin + column as i32 * PITCH.x, Row::ALL[row].top());
        (column < COLUMNS).then_some(Rect::at(corner, BOX.width, BOX.height))
    }

    /// Moves along the row, and round its ends.
    pub fn step_across(&mut self, step: isize) {
        let length = self.rows[self.cursor.0].len().max(1) as isize;
        self.cursor.1 = (self.cursor.1 as isize + step).rem_euclid(length) as usize;
    }

    /// Moves to the nearest box of the next row that has any.
    pub fn step_down(&mut self, step: isize) {
        let left_of = |id| self.area_of(id).map(|area| area.x);
        let left = self.selected().and_then(left_of).unwrap_or(0);
        let nearest = |distance: isize| {
            let row = (self.cursor.0 as isize + step * distance).rem_euclid(3) as usize;
            let shown = self.rows[row]
                .iter()
                .filter_map(|&id| Some((id, left_of(id)?)));
            shown.min_by_key(|(_, other)| other.abs_diff(left))
        };
        if let Some((id, _)) = [1, 2].into_iter().find_map(nearest) {
            self.select(id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(lengths: [u32; 3]) -> Grid<u32> {
        let row = |row: Row| (0..lengths[row as usize]).map(move |id| (row, 100 * row as u32 + id));
        let mut grid = Grid::new();
        grid.fill(Row::ALL.into_iter().flat_map(row));
        grid
    }

    #[test]
    fn the_keys_reach_every_box_and_the_selected_one_is_in_view() {
        for lengths in [[6, 3, 5], [1, 40, 9], [7, 0, 1]] {
            let (mut grid, mut seen) = (grid(lengths), alloc::collections::BTreeSet::new());
            for _ in Row::ALL {
                for _ in 0..40 {
                    let id = grid.selected().unwrap();
                    let area = grid.area_of(id).unwrap();
                    assert_eq!(area.intersection(Rect::SCREEN), area);
                    seen.insert(id);
                    grid.step_across(1);
                }
                grid.step_down(1);
            }
            assert_eq!(seen.len() as u32, lengths.iter().sum());
        }
    }

    #[test]
    fn the_selection_follows_its_box_or_else_falls_on_a_neighbour() {
        let mut grid = grid([2, 3, 0]);
        grid.select(102);
        grid.fill([101, 102].map(|id| (Row::Programs, id)).into_iter());
        assert_eq!(grid.selected(), Some(102));
        grid.fill([(Row::Programs, 101)].into_iter());
        assert_eq!(grid.selected(), Some(101));
    }
}
