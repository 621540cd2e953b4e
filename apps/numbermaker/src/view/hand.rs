//! What the player is about to do: the cursor, a part in hand, a pipe being dragged.

use gamekit::{Canvas, Color, Ramp, Rect};
use numbermaker_board::{Area, BoardPoint, CELL, Edit, Occupant, Part, Piece, PipeBuilder};
use numbermaker_core::Direction;

use super::{BOARD, art, cell_area, centered_sprite, machines, pipes, pointing, screen_area};
use crate::play::{Mode, Play};
use crate::tools::{Load, Tool};

const REFUSED: Color = Ramp::Red.shade(5);

pub fn draw(canvas: &mut Canvas, play: &Play) {
    guide(canvas, play);
    if let Some(area) = play.marked() {
        marquee(canvas, play, area, Ramp::Cyan);
    }

    let area = cell_area(&play.camera, play.cursor);
    match (play.pipe(), play.tool) {
        (Some(pipe), _) => drag(canvas, play, pipe),
        (None, Tool::Carry(load)) => carried(canvas, play, load),
        _ if play.pointer.is_some_and(|at| !BOARD.contains(at)) => {}
        (None, Tool::Pipe) => brackets(canvas, area, Color::WHITE),
        (None, Tool::Select) => brackets(canvas, area, Ramp::Cyan.shade(5)),
        (None, Tool::Delete) => brackets(canvas, area, REFUSED),
        (None, Tool::Place(part)) => {
            machines::preview(
                canvas,
                area,
                Piece::new(part, play.cursor, play.facing),
                true,
            );
            let fits = play.board().can_place(part, play.cursor).is_ok();
            brackets(canvas, area, if fits { Color::WHITE } else { REFUSED });
        }
    }
    if let Some(cell) = play
        .complaint
        .as_ref()
        .and_then(|(complaint, _)| complaint.cell)
    {
        cross(canvas, play, cell);
    }
}

fn cross(canvas: &mut Canvas, play: &Play, cell: BoardPoint) {
    centered_sprite(canvas, cell_area(&play.camera, cell).center(), art::CROSS);
}

fn marquee(canvas: &mut Canvas, play: &Play, area: Area, ramp: Ramp) {
    let frame = screen_area(&play.camera, area).inset(-play.camera.zoom().cell() / 6);
    canvas.outline(frame.inset(-1), ramp.shade(1));
    canvas.outline(frame, ramp.shade(5));
}

/// Machines that are being moved or pasted: green where there is room for them, or else red.
fn carried(canvas: &mut Canvas, play: &Play, load: Load) {
    let (camera, layout) = (&play.camera, play.carried(load));
    let refusal = play.board().has_room_for(&layout, load.source).err();
    let ramp = if refusal.is_some() {
        Ramp::Red
    } else {
        Ramp::Lime
    };
    if let Some(source) = load.source {
        canvas.darken(screen_area(camera, source), 2);
    }
    let visible = camera.visible();
    for cells in layout.runs.iter().flat_map(|run| run.trail.windows(3)) {
        if let (true, Some(entry), Some(exit)) = (
            visible.contains(cells[1]),
            cells[1].side_towards(cells[0]),
            cells[1].side_towards(cells[2]),
        ) {
            pipes::segment(canvas, cell_area(camera, cells[1]), entry, exit, ramp);
        }
    }
    for &piece in layout
        .pieces
        .iter()
        .filter(|piece| visible.contains(piece.site.cell))
    {
        let with_ports = piece.part != Part::Switch;
        machines::preview(
            canvas,
            cell_area(camera, piece.site.cell),
            piece,
            with_ports,
        );
    }
    if let Some(area) = layout.area() {
        marquee(canvas, play, area, ramp);
    }
    if let Some(refusal) = refusal {
        cross(canvas, play, refusal.cell);
    }
}

/// Marks out the first level's one pipe.
fn guide(canvas: &mut Canvas, play: &Play) {
    let Mode::Puzzle { id, level, .. } = &play.mode else {
        return;
    };
    let (1, 0, Some(Edit::Lay(pipe))) =
        (id.level, play.board().built_size(), level.solution.first())
    else {
        return;
    };
    for pair in pipe.trail()[1..].windows(2) {
        if let Some(side) = pair[0].side_towards(pair[1]) {
            let centre = cell_area(&play.camera, pair[0]).center();
            centered_sprite(
                canvas,
                centre,
                pointing(art::FLOW, side).tinted(Ramp::Slate),
            );
        }
    }
}

/// The pipe is green as far as it is legal, and red from there on.
fn drag(canvas: &mut Canvas, play: &Play, pipe: &PipeBuilder) {
    let (trail, plan) = (pipe.trail(), pipe.plan(play.board()));
    let direction = plan.map(|plan| plan.direction).ok().or(pipe.direction());
    let culprit = plan
        .err()
        .map(|refusal| refusal.cell)
        .filter(|_| trail.len() > 1);
    let mut ramp = Ramp::Lime;

    for (n, &cell) in trail.iter().enumerate() {
        if culprit == Some(cell) {
            ramp = Ramp::Red;
        }
        let area = cell_area(&play.camera, cell);
        let side = |other: usize| cell.side_towards(*trail.get(other)?);
        match (side(n.wrapping_sub(1)), side(n + 1)) {
            (Some(back), Some(on)) if direction == Some(Direction::In) => {
                pipes::segment(canvas, area, on, back, ramp);
            }
            (Some(back), Some(on)) => pipes::segment(canvas, area, back, on, ramp),
            (Some(back), None) if play.board().node_at(cell).is_none() => {
                pipes::stub(canvas, area, back, ramp);
                switch(canvas, area, ramp);
            }
            (None, Some(on)) if matches!(play.board().occupant(cell), Some(Occupant::Pipe(_))) => {
                pipes::stub(canvas, area, on, ramp);
                switch(canvas, area, ramp);
            }
            _ => {}
        }
    }
    brackets(canvas, cell_area(&play.camera, pipe.head()), ramp.shade(6));
    if let Some(cell) = culprit {
        cross(canvas, play, cell);
    }
}

/// The switch that a release would make.
fn switch(canvas: &mut Canvas, area: Rect, ramp: Ramp) {
    let width = art::SWITCH.width() * area.width / CELL;
    centered_sprite(
        canvas,
        area.center(),
        art::SWITCH.tinted(ramp).resized(width, width),
    );
}

fn brackets(canvas: &mut Canvas, area: Rect, color: Color) {
    let arm = area.width / 5 + 1;
    let frame = area.inset(-1);
    for x in [frame.x, frame.right() - arm] {
        for y in [frame.y, frame.bottom() - arm] {
            canvas
                .clipped(Rect::new(x, y, arm, arm))
                .outline(frame, color);
        }
    }
}
