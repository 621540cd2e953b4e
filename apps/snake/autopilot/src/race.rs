//! Play against another snake. Nothing can be promised there, so it goes one move at a time.

use alloc::{collections::VecDeque, vec, vec::Vec};
use core::cmp::Reverse;

use snake_rules::{Board, Cell, Direction, Side, Tile};

const UNREACHABLE: usize = usize::MAX;

/// The way for one snake of a duel to go. In order of importance, it keeps room for its
/// body, keeps clear of the other's head, keeps room that the other cannot get to first,
/// and goes for the nearest apple.
pub fn race(board: &Board, side: Side) -> Direction {
    let (snake, size) = (board.snake_of(side), board.settings().size);
    let rival = if side == Side::First {
        Side::Second
    } else {
        Side::First
    };
    let theirs = distances(board, board.snake_of(rival).head().cell, 0);
    let needed = snake.length() + snake.pending_growth();

    let ways = Direction::ALL
        .into_iter()
        .filter(|&way| way != snake.heading().opposite());
    let moves = ways.filter_map(|way| Some((way, board.probe_for(side, way).ok()?)));
    let best = moves.max_by_key(|&(way, cell)| {
        let ours = distances(board, cell, 1);
        let room = ours.iter().filter(|&&moves| moves != UNREACHABLE).count();
        let own_room = ours
            .iter()
            .zip(&theirs)
            .filter(|(ours, theirs)| ours < theirs)
            .count();
        let to_apple = board
            .apples()
            .iter()
            .map(|&apple| ours[size.index(apple)])
            .min();
        let is_clear = theirs[size.index(cell)] > 1;
        (
            room.min(needed),
            is_clear,
            own_room.min(2 * needed),
            Reverse(to_apple),
            way == snake.heading(),
        )
    });
    best.map_or(snake.heading(), |(way, _)| way)
}

/// When a head could reach each cell, round the bodies as they lie, if it is at `start` at `time`.
fn distances(board: &Board, start: Cell, time: usize) -> Vec<usize> {
    let size = board.settings().size;
    let mut distances = vec![UNREACHABLE; size.area()];
    distances[size.index(start)] = time;
    let mut queue = VecDeque::from([start]);
    while let Some(cell) = queue.pop_front() {
        for next in Direction::ALL
            .into_iter()
            .filter_map(|way| board.neighbour(cell, way))
        {
            let is_free = matches!(board.tile(next), Tile::Empty | Tile::Apple);
            if is_free && distances[size.index(next)] == UNREACHABLE {
                distances[size.index(next)] = distances[size.index(cell)] + 1;
                queue.push_back(next);
            }
        }
    }
    distances
}
