//! Moving and turning machines, so that their pipes follow.

use alloc::vec::Vec;

use crate::{Area, Board, BoardPoint, Change, Motion, Occupant, Reason, Refusal, Run, router};

/// A pipe is laid anew from this many cells before the place where it passes nearest.
const SLACK: usize = 2;

/// A pipe between a machine that moves and one that stays.
struct Tether {
    /// How it lay, starting at the end that stays.
    trail: Vec<BoardPoint>,
    /// The moved machine, and the side that the pipe must now reach.
    end: router::Opening,
    /// Numbers flow from the end that moves.
    is_output: bool,
}

impl Board {
    pub(crate) fn carry(
        &mut self,
        area: Area,
        motion: Motion,
        change: &mut Change,
    ) -> Result<(), Refusal> {
        let mut layout = self.copy(area).moved(motion);
        if layout.pieces.is_empty() {
            let is_fixed = self.node_at(motion.from).is_some();
            let reason = if is_fixed {
                Reason::Fixed
            } else {
                Reason::NoneOfYours
            };
            return Err(reason.at(motion.from));
        }
        self.has_room_for(&layout, Some(area))?;

        let pipes = self.pipes_touching(area);
        let mut tethers = Vec::new();
        for &pipe in &pipes {
            let (route, [source_moves, sink_moves]) = (self.route(pipe), self.ends_in(area, pipe));
            if source_moves != sink_moves {
                let mut trail = route.trail();
                let (mut staying, mut moving) = (route.from, route.to);
                if source_moves {
                    trail.reverse();
                    (staying, moving) = (moving, staying);
                }
                layout.favours.extend(self.favour_of(staying.node));
                let end = (motion.cell(moving.cell), moving.side.turned(motion.turns));
                tethers.push(Tether {
                    trail,
                    end,
                    is_output: source_moves,
                });
            }
        }
        pipes.into_iter().for_each(|pipe| self.lift(pipe, change));
        self.remove_machines(area, change);
        self.build(&layout, change)?;

        // No pipe may block the way out of a port that another still needs.
        let doorsteps = |tether: &Tether| [tether.trail[1], tether.end.0.neighbour(tether.end.1)];
        while let Some(tether) = tethers.pop() {
            let reserved: Vec<_> = tethers.iter().flat_map(doorsteps).collect();
            if !self.reconnect(&tether, &reserved, change) {
                change.pipes_dropped += 1;
            }
        }
        self.restore_favours(&layout.favours, change);
        Ok(())
    }

    /// Keeps as much of the old way as it can. Returns whether there was any way.
    fn reconnect(&mut self, tether: &Tether, reserved: &[BoardPoint], change: &mut Change) -> bool {
        let Tether {
            trail,
            end,
            is_output,
        } = tether;
        let doorstep = end.0.neighbour(end.1);
        let nearest = (0..trail.len() - 1).min_by_key(|&n| trail[n].distance(doorstep));
        let most = nearest.unwrap_or(0).saturating_sub(SLACK);
        let is_wanted =
            |cell: &BoardPoint| reserved.contains(cell) || self.node_at(*cell).is_some();
        let clear = trail[1..].iter().position(is_wanted).unwrap_or(most + 1);
        let most = most.min(clear.saturating_sub(1));
        // The router starts on an empty cell, and not on a bridge.
        let is_open = |&n: &usize| self.occupant(trail[n + 1]) == Some(Occupant::Empty);
        let cut = (0..=most).rev().find(is_open).unwrap_or(0);

        [cut, 0].into_iter().any(|cut| {
            let avoided = [reserved, &trail[..=cut]].concat();
            let heading = trail[cut].side_towards(trail[cut + 1]);
            let rest =
                heading.and_then(|side| router::route(self, (trail[cut], side), *end, &avoided));
            rest.is_some_and(|rest| {
                let mut trail = [&trail[..cut], rest.trail()].concat();
                if *is_output {
                    trail.reverse();
                }
                self.join(Run::new(trail), change).is_ok()
            })
        })
    }
}
