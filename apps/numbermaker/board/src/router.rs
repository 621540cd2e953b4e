//! Finds a way for a pipe, for the level generator and for machines that move.

use alloc::{collections::VecDeque, vec, vec::Vec};

use crate::{Board, BoardPoint, Occupant, PipeBuilder, Side};

/// A cell, and the side by which a pipe leaves or enters it.
pub type Opening = (BoardPoint, Side);

/// A short drag from one opening to another, over bridges where need be, that
/// keeps off the cells in `reserved`.
pub fn route(
    board: &Board,
    from: Opening,
    to: Opening,
    reserved: &[BoardPoint],
) -> Option<PipeBuilder> {
    let size = board.size();
    let (start, goal) = (from.0.neighbour(from.1), to.0.neighbour(to.1));
    if (start, goal) == (to.0, from.0) {
        return Some(PipeBuilder::along(from.0, [from.1]));
    }
    let is_free = |cell| {
        board.occupant(cell) == Some(Occupant::Empty)
            && (cell == start || cell == goal || !reserved.contains(&cell))
    };
    if !is_free(start) || !is_free(goal) {
        return None;
    }

    // Search backwards, so that the way can be read off forwards.
    let mut onward: Vec<Option<Side>> = vec![None; size.area()];
    onward[size.index(goal)] = Some(to.1.opposite());
    let mut frontier = VecDeque::from([goal]);
    while onward[size.index(start)].is_none() {
        let cell = frontier.pop_front()?;
        for side in Side::ALL {
            let mut next = cell.neighbour(side);
            while matches!(board.occupant(next), Some(Occupant::Pipe(s)) if s.can_be_crossed(side))
            {
                next = next.neighbour(side);
            }
            if size.contains(next) && onward[size.index(next)].is_none() && is_free(next) {
                onward[size.index(next)] = Some(side.opposite());
                frontier.push_back(next);
            }
        }
    }

    let mut heading = onward[size.index(start)]?;
    let mut moves = vec![from.1];
    let mut cell = start;
    while cell != to.0 {
        // A bridge has no entry of its own: keep straight on.
        heading = onward[size.index(cell)].unwrap_or(heading);
        moves.push(heading);
        cell = cell.neighbour(heading);
    }
    Some(PipeBuilder::along(from.0, moves))
}
