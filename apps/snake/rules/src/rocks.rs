//! Where the rocks go.
//!
//! Rocks are whole 2x2 blocks and never cut the other blocks apart. On a field
//! with even sides, a walk around any spanning tree of the free blocks then
//! visits every free cell once, so the game can always be won.
//!
//! An odd side ends in a strip that is one cell wide. A rock beside it can leave
//! no such walk, so a game that needs one asks for a clear strip.

use alloc::{vec, vec::Vec};

use rand::{Rng, seq::SliceRandom};

use crate::{Cell, Direction, Size};

/// Picks the top left cells of `count` rocks, none of them in the row of `start`.
pub(crate) fn scatter(
    size: Size,
    count: usize,
    start: Cell,
    clear_strips: bool,
    rng: &mut impl Rng,
) -> Vec<Cell> {
    // An odd side ends in half blocks, which hold no rock but must stay reachable.
    let all_blocks = Size::new(size.width.div_ceil(2), size.height.div_ceil(2));
    let whole_blocks = Size::new(size.width / 2, size.height / 2);
    let (blocks, sites) = if clear_strips {
        let sites = Size::new(
            whole_blocks.width - size.width % 2,
            whole_blocks.height - size.height % 2,
        );
        (whole_blocks, sites)
    } else {
        (all_blocks, whole_blocks)
    };
    let start = Cell::new(start.x / 2, start.y / 2);

    let mut candidates: Vec<Cell> = sites.cells().filter(|b| b.y != start.y).collect();
    candidates.shuffle(rng);

    let mut rocky = vec![false; blocks.area()];
    let mut rocks = Vec::with_capacity(count);
    // A block that does not fit now may fit later, hence the cycle. It ends: the rows
    // above the start can hold every rock, and their farthest free block always fits.
    for &block in candidates.iter().cycle() {
        if rocks.len() == count {
            break;
        }
        let index = blocks.index(block);
        if rocky[index] {
            continue;
        }
        rocky[index] = true;
        if reachable(blocks, &rocky, start) == blocks.area() - rocks.len() - 1 {
            rocks.push(Cell::new(block.x * 2, block.y * 2));
        } else {
            rocky[index] = false;
        }
    }
    rocks
}

/// Counts the blocks that can be reached from `start`.
fn reachable(blocks: Size, rocky: &[bool], start: Cell) -> usize {
    let mut closed = rocky.to_vec();
    let mut open = vec![start];
    let mut count = 0;
    while let Some(block) = open.pop() {
        if !core::mem::replace(&mut closed[blocks.index(block)], true) {
            count += 1;
            open.extend(
                Direction::ALL
                    .iter()
                    .filter_map(|&d| blocks.neighbour(block, d)),
            );
        }
    }
    count
}
