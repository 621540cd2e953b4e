//! A sure way back to the streets, for a snake that grows only as its tail meets a bulge.
//!
//! Apples that it eats from now on cannot hold up the tail until all of the present
//! body is gone. So it is known when each cell of that body comes free. A *retreat* is
//! a path along the streets that lasts just that long. At its end the snake is the
//! path, and that must be safe even if there was an apple on every cell of it.

use alloc::vec::Vec;

use crate::{
    body::Body,
    field::{Field, Moves, Spot},
    safety,
    streets::{ACROSS, ROUND, Streets},
};

/// The search gives up after this many steps for each cell of the path.
const PATIENCE: usize = 12;

/// A retreat from this position, if a short depth-first search finds one.
pub fn find(field: &Field, streets: &Streets, body: &Body) -> Option<Vec<Spot>> {
    if field.rules().grows_at_once() {
        return None;
    }
    // Keeping right coils the path up. Keeping left does so the other way round.
    [[ROUND, ACROSS], [ACROSS, ROUND]]
        .into_iter()
        .find_map(|order| search(field, streets, body, order))
}

fn search(field: &Field, streets: &Streets, body: &Body, order: [usize; 2]) -> Option<Vec<Spot>> {
    let release = body.release_times(field);
    let length = release[body.head()] as usize;
    let mut taken = field.map(false);
    // Each cell of the path so far, from the head on, and how many of its exits have been tried.
    let mut path = Vec::from([(body.head(), 0)]);
    for _ in 0..PATIENCE * length {
        let time = path.len() as Moves;
        let (spot, tried) = path.last_mut()?;
        let Some(&side) = order.get(*tried) else {
            taken[*spot] = false;
            path.pop();
            continue;
        };
        let next = streets.at(*spot).exits[side];
        *tried += 1;
        if release[next] <= time && !core::mem::replace(&mut taken[next], true) {
            path.push((next, 0));
        }
        if path.len() > length {
            let path: Vec<Spot> = path[1..].iter().map(|&(spot, _)| spot).collect();
            return safety::is_safe(field, streets, &Body::gorged(&path)).then_some(path);
        }
    }
    None
}
