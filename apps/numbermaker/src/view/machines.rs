//! Machines and their ports. Green gives and orange takes, everywhere.

use gamekit::{Canvas, Color, Pen, Point, Ramp, Rect, Sprite};
use numbermaker_board::{CELL, Piece, Side, Site};
use numbermaker_core::{Direction, Machine, NodeId, Operation, Rule, Socket};

use super::numbers::Figure;
use super::{art, cell_area, centered_sprite, distant, pointing, unit};
use crate::play::Play;

/// The width that a machine has for its number.
const FACE: i32 = 12;

/// The collars that hold a machine's pipes. Numbers pass over them.
pub fn collars(canvas: &mut Canvas, play: &Play, node: NodeId) {
    let board = play.board();
    for port in board.ports(node) {
        if board.pipe_at(node, port.side).is_some() {
            let centre =
                cell_area(&play.camera, port.cell).center() + unit(port.side) * (CELL / 2 - 1);
            let collar = pointing(art::COLLAR, port.side).tinted(ramp(port.direction));
            centered_sprite(canvas, centre, collar);
        }
    }
}

/// A machine that is on the board.
pub fn node(canvas: &mut Canvas, play: &Play, node: NodeId) {
    let (board, site) = (play.board(), play.board().site(node));
    let free_port = |side| {
        let port = board.port(node, side)?;
        (board.pipe_at(node, side).is_none()).then_some(port.direction)
    };
    let area = cell_area(&play.camera, site.cell);
    draw(
        canvas,
        area,
        board.factory().machine(node),
        site,
        Side::ALL.map(free_port),
    );
}

/// A machine that is about to be placed.
pub fn preview(canvas: &mut Canvas, area: Rect, Piece { part, site, .. }: Piece, with_ports: bool) {
    let machine = &part.machine();
    let port = |side| {
        let mut directions = [Direction::In, Direction::Out].into_iter();
        directions.find(|&direction| with_ports && machine.allows(site.socket(side), direction))
    };
    draw(canvas, area, machine, site, Side::ALL.map(port));
}

pub fn ramp(direction: Direction) -> Ramp {
    match direction {
        Direction::In => art::INPUT,
        Direction::Out => art::OUTPUT,
    }
}

/// The casing, then an arrow at each free port, then what must stay legible.
fn draw(
    canvas: &mut Canvas,
    area: Rect,
    machine: &Machine,
    site: Site,
    free_ports: [Option<Direction>; 4],
) {
    if area.width < CELL {
        return distant::machine(canvas, area, machine, site, free_ports);
    }
    let centre = area.center();
    let (casing, tint) = casing(machine);
    if *machine != Machine::Intake {
        centered_sprite(canvas, centre, casing.tinted(tint));
    }
    for (side, direction) in Side::ALL.into_iter().zip(free_ports) {
        if let Some(direction) = direction {
            let room = if label(machine, site.socket(side)).is_some() {
                4
            } else {
                0
            };
            let at = centre + unit(side) * (CELL / 2 + 1 + room);
            arrow(canvas, at, art::ARROW, side, direction);
        }
    }

    match machine {
        Machine::Producer(producer) => {
            let figure = Figure::new(producer.number, FACE);
            figure.draw(canvas, centre, Color::WHITE, tint.shade(2), tint.shade(5));
            if let Some(remaining) = producer.remaining() {
                let pen = Pen::new(Ramp::Yellow.shade(5))
                    .tiny()
                    .centered()
                    .outlined(Color::BLACK);
                canvas.text(centre.offset(0, 8), format_args!("×{remaining}"), pen);
            }
        }
        Machine::Intake => {}
        Machine::Consumer(consumer) => {
            if consumer.quota > 0 {
                progress(
                    canvas,
                    Rect::new(area.x + 1, area.bottom() - 2, CELL - 2, 4),
                    consumer.delivered,
                    consumer.quota,
                );
            }
            let ink = Ramp::Yellow.shade(6);
            Figure::new(consumer.target, FACE).draw(
                canvas,
                centre,
                ink,
                tint.shade(0),
                tint.shade(5),
            );
            if consumer.quota > 0 && consumer.is_satisfied() {
                let pen = Pen::new(Ramp::Lime.shade(5)).outlined(Color::BLACK);
                canvas.text(area.corner().offset(15, -3), '✓', pen);
            }
        }
        Machine::Convertor(convertor) => {
            centered_sprite(
                canvas,
                centre,
                art::symbol(convertor.operation).tinted(tint),
            );
            if convertor.fault().is_some() {
                centered_sprite(canvas, centre.offset(8, -8), art::WARNING);
            }
            labels(canvas, centre, CELL / 2 - 1, machine, site);
        }
        Machine::Switch(switch) => {
            let is_favourite = |&side: &Side| switch.rule == Rule::Priority(site.socket(side));
            match Side::ALL.into_iter().find(is_favourite) {
                None => centered_sprite(canvas, centre, art::ROUND_ROBIN),
                Some(side) => {
                    centered_sprite(canvas, centre, pointing(art::PRIORITY, side));
                    let pen = Pen::new(Ramp::Yellow.shade(6))
                        .centered()
                        .outlined(Color::BLACK);
                    canvas.text((centre + unit(side) * (CELL / 2)).offset(0, -4), '★', pen);
                }
            }
        }
    }
}

pub fn casing(machine: &Machine) -> (Sprite, Ramp) {
    let (sprite, tint) = match machine {
        Machine::Producer(p) if p.remaining() == Some(0) => (art::PRODUCER, Ramp::Grey),
        Machine::Producer(_) => (art::PRODUCER, art::OUTPUT),
        Machine::Consumer(_) | Machine::Intake => (art::CONSUMER, art::INPUT),
        Machine::Convertor(convertor) => (art::CONVERTOR, art::ramp(convertor.operation)),
        Machine::Switch(_) => (art::SWITCH, Ramp::Yellow),
    };
    (
        sprite,
        if is_in_trouble(machine) {
            Ramp::Red
        } else {
            tint
        },
    )
}

pub fn is_in_trouble(machine: &Machine) -> bool {
    match machine {
        Machine::Producer(_) | Machine::Switch(_) | Machine::Intake => false,
        Machine::Consumer(consumer) => consumer.last.is_some_and(|n| n != consumer.target),
        Machine::Convertor(convertor) => convertor.fault().is_some(),
    }
}

/// The arrow of a free port, which points the way that numbers go.
pub fn arrow(canvas: &mut Canvas, centre: Point, sprite: Sprite, side: Side, direction: Direction) {
    let heading = if direction == Direction::In {
        side.opposite()
    } else {
        side
    };
    centered_sprite(
        canvas,
        centre,
        pointing(sprite, heading).tinted(ramp(direction)),
    );
}

/// Ports are named only where mixing them up would matter.
pub fn label(machine: &Machine, socket: Socket) -> Option<Sprite> {
    let Machine::Convertor(convertor) = machine else {
        return None;
    };
    match (convertor.operation, socket) {
        (Operation::Add | Operation::Multiply, _) => None,
        (_, Socket::A) => Some(art::LABEL_A),
        (_, Socket::B) => Some(art::LABEL_B),
        (Operation::Divide, Socket::REMAINDER) => Some(art::LABEL_R),
        _ => None,
    }
}

/// Each name is on a tab at the machine's edge, and numbers pass beneath it.
pub fn labels(canvas: &mut Canvas, centre: Point, distance: i32, machine: &Machine, site: Site) {
    for side in Side::ALL {
        if let Some(tab) = label(machine, site.socket(side)) {
            centered_sprite(canvas, centre + unit(side) * distance, tab);
        }
    }
}

/// A bar that fills as a quota is met.
pub fn progress(canvas: &mut Canvas, area: Rect, done: u32, quota: u32) {
    let inside = area.inset(1);
    let width = (i64::from(inside.width) * i64::from(done.min(quota)) / i64::from(quota)) as i32;
    canvas.fill(area, Color::BLACK);
    canvas.fill(inside, Ramp::Slate.shade(3));
    canvas.fill(Rect { width, ..inside }, Ramp::Lime.shade(5));
}
