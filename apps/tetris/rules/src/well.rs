//! The well, and the blocks that have settled in it.

use serde::{Deserialize, Serialize};

use crate::piece::{Cell, Piece, Shape};

pub const COLUMNS: i8 = 10;
pub const VISIBLE_ROWS: i8 = 20;
/// All rows. Pieces spawn in the hidden ones above the rim, and may kick into them.
pub const ROWS: i8 = VISIBLE_ROWS + 4;

type Row = [Option<Shape>; COLUMNS as usize];

/// The settled blocks, each remembering the shape that it came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Well {
    rows: [Row; ROWS as usize],
}

impl Well {
    /// Can this piece exist here? Every move, turn, drop and spawn asks this and nothing else.
    pub fn fits(&self, piece: Piece) -> bool {
        piece.cells().all(|cell| self.is_free(cell))
    }

    /// Every settled block, from the floor up.
    pub fn blocks(&self) -> impl Iterator<Item = (Cell, Shape)> {
        (0..).zip(&self.rows).flat_map(|(row, blocks)| {
            (0..)
                .zip(blocks)
                .filter_map(move |(column, &shape)| Some((Cell { column, row }, shape?)))
        })
    }

    /// The rows that are being cleared, from the floor up.
    pub fn full_rows(&self) -> impl Iterator<Item = i8> {
        (0..)
            .zip(&self.rows)
            .filter(|(_, row)| is_full(row))
            .map(|(number, _)| number)
    }

    pub(crate) fn is_free(&self, Cell { column, row }: Cell) -> bool {
        (0..COLUMNS).contains(&column)
            && (0..ROWS).contains(&row)
            && self.rows[row as usize][column as usize].is_none()
    }

    /// Where `piece` comes to rest if it falls straight down.
    pub(crate) fn landing(&self, mut piece: Piece) -> Piece {
        while self.fits(piece.moved(0, -1)) {
            piece = piece.moved(0, -1);
        }
        piece
    }

    pub(crate) fn fill(&mut self, cell: Cell, shape: Shape) {
        self.rows[cell.row as usize][cell.column as usize] = Some(shape);
    }

    /// Will clearing the full rows leave nothing?
    pub(crate) fn has_only_full_rows(&self) -> bool {
        self.rows
            .iter()
            .all(|row| is_full(row) || *row == Row::default())
    }

    /// Removes the full rows. The others keep their holes and come down whole.
    pub(crate) fn clear_full_rows(&mut self) {
        let mut kept = self.rows.into_iter().filter(|row| !is_full(row));
        self.rows.fill_with(|| kept.next().unwrap_or_default());
    }
}

fn is_full(row: &Row) -> bool {
    row.iter().all(Option::is_some)
}

#[cfg(test)]
impl Well {
    /// A well whose lowest rows look like `picture`, where `#` is a block.
    pub(crate) fn from_picture(picture: &str) -> Self {
        let mut well = Self::default();
        for (row, line) in (0..).zip(picture.split_whitespace().rev()) {
            assert_eq!(line.len(), COLUMNS as usize);
            for (column, _) in (0..).zip(line.chars()).filter(|&(_, mark)| mark == '#') {
                well.fill(Cell { column, row }, Shape::I);
            }
        }
        well
    }
}
