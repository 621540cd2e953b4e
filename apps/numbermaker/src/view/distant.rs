//! Pipes, numbers and machines when zoomed out: plain shapes, since thousands are in view.

use core::ops::Range;

use gamekit::{Canvas, Color, Pen, Point, Ramp, Rect};
use numbermaker_board::{Side, Site, Zoom};
use numbermaker_core::{Direction, Machine, Number, Rule};

use super::numbers::Figure;
use super::{art, machines, unit};

const TINY: Pen = Pen::new(Color::WHITE).tiny();
/// A number that is too far away to read has one of these colours, so that streams can be told apart.
const BEADS: [Ramp; 7] = [
    Ramp::Sand,
    Ramp::Yellow,
    Ramp::Cyan,
    Ramp::Pink,
    Ramp::Lime,
    Ramp::Orange,
    Ramp::Purple,
];

/// The numbers that fit a cell of the middle zoom.
const SHORT: Range<Number> = -99..1000;

fn is_far(cell: Rect) -> bool {
    cell.width == Zoom::Far.cell()
}

/// A band of some thickness, from the middle of a cell to one side.
fn arm(cell: Rect, side: Side, thickness: i32) -> Rect {
    let (core, reach) = (
        cell.centered(thickness, thickness),
        (cell.width + thickness) / 2,
    );
    match side {
        Side::North => Rect {
            y: cell.y,
            height: reach,
            ..core
        },
        Side::East => Rect {
            width: reach,
            ..core
        },
        Side::South => Rect {
            height: reach,
            ..core
        },
        Side::West => Rect {
            x: cell.x,
            width: reach,
            ..core
        },
    }
}

pub fn segment(canvas: &mut Canvas, cell: Rect, entry: Side, exit: Side, ramp: Ramp) {
    let mut band = |thickness, color| match exit {
        _ if entry != exit.opposite() => {
            canvas.fill(arm(cell, entry, thickness), color);
            canvas.fill(arm(cell, exit, thickness), color);
        }
        Side::North | Side::South => canvas.fill(cell.centered(thickness, cell.height), color),
        Side::East | Side::West => canvas.fill(cell.centered(cell.width, thickness), color),
    };
    if is_far(cell) {
        band(2, ramp.shade(4));
    } else {
        band(6, ramp.shade(4));
        band(4, ramp.shade(2));
    }
}

/// The upper pipe of a bridge, with a shadow on each side.
pub fn bridge(canvas: &mut Canvas, cell: Rect, ramp: Ramp) {
    canvas.fill(
        cell.centered(cell.width * 2 / 3, cell.height - 2),
        Ramp::Night.shade(0),
    );
    segment(canvas, cell, Side::North, Side::South, ramp);
}

pub fn chip(canvas: &mut Canvas, centre: Point, number: Number, zoom: Zoom) {
    if zoom == Zoom::Middle && SHORT.contains(&number) {
        let ramp = if number < 0 { Ramp::Cyan } else { Ramp::Sand };
        plate(canvas, centre, number, ramp.shade(7), ramp.shade(0));
    } else {
        let width = if zoom == Zoom::Middle { 6 } else { 2 };
        let ramp = BEADS[number.rem_euclid(BEADS.len() as Number) as usize];
        canvas.fill(Rect::at(centre, 0, 0).centered(width, width), ramp.shade(6));
    }
}

/// A number in the tiny font, on a ground just large enough.
fn plate(canvas: &mut Canvas, centre: Point, number: Number, ground: Color, ink: Color) {
    let width = TINY.width(number);
    let digits = Rect::at(centre.offset(-(width + 1) / 2, -3), width, TINY.height());
    canvas.fill(digits.inset(-1), ground);
    canvas.text(digits.corner(), number, TINY.colored(ink));
}

pub fn machine(
    canvas: &mut Canvas,
    cell: Rect,
    machine: &Machine,
    site: Site,
    free_ports: [Option<Direction>; 4],
) {
    let (centre, (_, tint)) = (cell.center(), machines::casing(machine));
    let is_wide = match machine {
        Machine::Producer(producer) => !SHORT.contains(&producer.number),
        Machine::Consumer(consumer) => !SHORT.contains(&consumer.target),
        _ => false,
    };
    for (side, direction) in Side::ALL.into_iter().zip(free_ports) {
        let at = centre + unit(side) * (cell.width / 2 + if is_wide { 4 } else { 1 });
        match direction {
            Some(direction) if is_far(cell) => canvas.fill(
                Rect::at(at, 0, 0).centered(2, 2),
                machines::ramp(direction).shade(4),
            ),
            Some(direction) => {
                machines::arrow(canvas, at + unit(side), art::SMALL_ARROW, side, direction)
            }
            None => {}
        }
    }

    // From afar, a machine with a number grows to hold it.
    let numbered = |canvas: &mut Canvas, number: Number, ground: Color, ink: Color| {
        if is_wide {
            return Figure::new(number, 0).draw(canvas, centre, ink, ground, tint.shade(5));
        }
        let width = (TINY.width(number) + 4).max(cell.width).max(9);
        let height = cell.height.max(9);
        let frame = Rect::at(
            centre.offset(-(width + 1) / 2, -(height + 1) / 2),
            width,
            height,
        );
        canvas.rounded(frame, tint.shade(5));
        canvas.fill(frame.inset(1), ground);
        if !is_far(cell) && (0..10).contains(&number) {
            canvas.text(centre.offset(-3, -4), number, Pen::new(ink));
        } else {
            plate(canvas, centre, number, ground, ink);
        }
    };
    match machine {
        Machine::Intake => {}
        Machine::Producer(producer) => {
            numbered(canvas, producer.number, tint.shade(2), Color::WHITE)
        }
        Machine::Consumer(consumer) => numbered(
            canvas,
            consumer.target,
            tint.shade(0),
            Ramp::Yellow.shade(6),
        ),
        Machine::Convertor(_) if is_far(cell) => canvas.fill(cell, tint.shade(4)),
        Machine::Convertor(convertor) => {
            canvas.rounded(cell, tint.shade(5));
            canvas.fill(cell.inset(1), tint.shade(3));
            super::centered_sprite(
                canvas,
                centre,
                art::symbol(convertor.operation).tinted(tint),
            );
            machines::labels(canvas, centre, cell.width / 2 + 3, machine, site);
        }
        Machine::Switch(_) if is_far(cell) => canvas.fill(cell.inset(1), tint.shade(4)),
        Machine::Switch(switch) => {
            canvas.disc(cell.inset(1), tint.shade(4));
            let is_favourite = |&side: &Side| switch.rule == Rule::Priority(site.socket(side));
            let mark = Side::ALL
                .into_iter()
                .find(is_favourite)
                .map(|side| arm(cell.inset(1), side, 2));
            canvas.fill(mark.unwrap_or(cell.centered(2, 2)), tint.shade(1));
        }
    }
}
