//! Pipes, bridges, and the numbers that slide along them.

use alloc::vec::Vec;

use gamekit::{Canvas, Point, Ramp, Rect};
use numbermaker_board::{BoardPoint, CELL, Occupant, Side, Strand, Zoom};
use numbermaker_core::{NodeId, Number, PipeId};

use super::{art, cell_area, centered_sprite, distant, machines, numbers, point, pointing, unit};
use crate::play::{FULL_PHASE, Play};
use crate::tools::Tool;

/// A length of pipe through a cell, with a mark that shows which way it flows.
pub fn segment(canvas: &mut Canvas, area: Rect, entry: Side, exit: Side, ramp: Ramp) {
    if area.width < CELL {
        return distant::segment(canvas, area, entry, exit, ramp);
    }
    let sprite = match exit {
        _ if entry == exit.opposite() => pointing(art::STRAIGHT, exit),
        _ if entry == exit.turned(1) => pointing(art::BEND, exit),
        _ => pointing(art::BEND, entry),
    };
    canvas.sprite(area.corner(), sprite.tinted(ramp));
    if entry == exit.opposite() {
        centered_sprite(
            canvas,
            area.center(),
            pointing(art::FLOW, exit).tinted(ramp),
        );
    }
}

/// The pipes in view, and their numbers. `bridges` has the upper strand of each bridge.
pub fn draw(
    canvas: &mut Canvas,
    play: &Play,
    strands: &[(BoardPoint, Strand)],
    bridges: &[(BoardPoint, Strand)],
    nodes: &[NodeId],
) {
    let (camera, is_near) = (&play.camera, play.camera.zoom() == Zoom::Near);
    let under_cursor = play
        .board()
        .occupant(play.cursor)
        .filter(|_| play.tool == Tool::Delete);
    let doomed = under_cursor
        .and_then(|occupant| occupant.strands().last())
        .map(|strand| strand.pipe);
    let ramp = |pipe: PipeId| match play.board().route(pipe).fixed {
        true => Ramp::Brown,
        false if doomed == Some(pipe) => Ramp::Red,
        false => Ramp::Slate,
    };

    for &(cell, strand) in strands {
        segment(
            canvas,
            cell_area(camera, cell),
            strand.entry,
            strand.exit,
            ramp(strand.pipe),
        );
    }
    if is_near {
        nodes
            .iter()
            .for_each(|&node| machines::collars(canvas, play, node));
    }
    // Numbers pass under bridges, so they are drawn in two layers.
    let traffic = traffic(play, strands.iter().chain(bridges), nodes);
    let draw_traffic = |canvas: &mut Canvas, raised: bool| {
        for chip in traffic.iter().filter(|chip| chip.is_raised == raised) {
            match camera.zoom() {
                Zoom::Near => numbers::chip(canvas, chip.centre, chip.number),
                zoom => distant::chip(canvas, chip.centre, chip.number, zoom),
            }
        }
    };
    draw_traffic(canvas, false);
    for &(cell, over) in bridges {
        let (area, ramp) = (cell_area(camera, cell), ramp(over.pipe));
        if is_near {
            canvas.sprite(area.corner(), pointing(art::BRIDGE, over.exit).tinted(ramp));
        } else {
            distant::bridge(canvas, area, ramp);
        }
    }
    draw_traffic(canvas, true);
}

struct Chip {
    number: Number,
    centre: Point,
    /// It is on a bridge, or is leaving one.
    is_raised: bool,
}

/// The numbers in view, each part of the way from where it was a step ago.
fn traffic<'a>(
    play: &Play,
    strands: impl Iterator<Item = &'a (BoardPoint, Strand)>,
    nodes: &[NodeId],
) -> Vec<Chip> {
    let board = play.board();
    let behind = play.camera.zoom().cell() * (FULL_PHASE - play.phase) as i32 / FULL_PHASE as i32;
    let mut chips = Vec::new();
    let mut add = |number, cell: BoardPoint, entry: Side, has_moved: bool| {
        let is_bridge = |cell| matches!(board.occupant(cell), Some(Occupant::Bridge { .. }));
        chips.push(Chip {
            number,
            centre: point(play.camera.centre(cell))
                + unit(entry) * if has_moved { behind } else { 0 },
            is_raised: entry.is_vertical()
                && (is_bridge(cell) || has_moved && is_bridge(cell.neighbour(entry))),
        });
    };

    for &(
        cell,
        Strand {
            pipe, slot, entry, ..
        },
    ) in strands
    {
        let (pipe, slot) = (board.factory().pipe(pipe), slot as usize);
        if let Some(number) = pipe.slots()[slot] {
            add(number, cell, entry, pipe.just_moved(slot));
        }
    }
    // Those that are entering a machine. A pipe between neighbours is hidden by them.
    for pipe in nodes.iter().flat_map(|&node| board.inputs(node)) {
        let route = board.route(pipe);
        if let Some(number) = board.factory().pipe(pipe).just_left()
            && !route.cells.is_empty()
        {
            add(number, route.to.cell, route.to.side, true);
        }
    }
    chips
}

/// The half of a cell's pipe that runs from its centre to `side`.
pub fn stub(canvas: &mut Canvas, area: Rect, side: Side, ramp: Ramp) {
    let shift = unit(side) * (area.width / 2);
    let mut half = canvas.clipped(area.offset(shift.x, shift.y));
    segment(&mut half, area, side.opposite(), side, ramp);
}
