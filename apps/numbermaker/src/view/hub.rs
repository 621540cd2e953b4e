//! The hub of the factory mode, and its news.

use gamekit::{Canvas, Color, Pen, Point, Ramp, Rect};
use numbermaker_board::{Zoom, hub};

use super::bars::TEXT;
use super::{BOARD, art, centered_sprite, machines, screen_area};
use crate::play::Play;

/// The building, with the order on its face as far as there is room.
pub fn building(canvas: &mut Canvas, play: &Play) {
    let Some(hub) = play.hub() else { return };
    let (zoom, ramp) = (play.camera.zoom(), art::INPUT);
    let area = screen_area(&play.camera, hub::AREA);
    let face = area.inset(if zoom == Zoom::Near { 5 } else { 2 });
    canvas.rounded(area, ramp.shade(0));
    canvas.raised(area.inset(1), ramp.shade(3));
    canvas.sunken(face, ramp.shade(0));

    let top = Point::new(face.center().x, face.y);
    let pen = Pen::new(Ramp::Yellow.shade(6)).centered();
    let (first_row, row_height) = match zoom {
        Zoom::Near => {
            canvas.text(top.offset(0, 4), "HUB", pen.colored(ramp.shade(5)).bold());
            (16, 16)
        }
        Zoom::Middle => {
            canvas.text(top.offset(0, 3), "HUB", pen.colored(ramp.shade(5)).tiny());
            (10, 10)
        }
        Zoom::Far => {
            canvas.text(top.offset(0, 5), "HUB", pen.tiny());
            return;
        }
    };
    let spare_rows = (hub::Order::MOST_GOALS - hub.order().goals.len()) as i32;
    let mut at = top.offset(0, first_row + spare_rows * row_height / 2);
    for (goal, done) in hub.progress() {
        let is_small = zoom == Zoom::Middle || pen.width(goal.number) > face.width - 4;
        let digits =
            canvas
                .clipped(face)
                .text(at, goal.number, if is_small { pen.tiny() } else { pen });
        let height = if zoom == Zoom::Near { 5 } else { 3 };
        let bar = Rect::new(face.x + 4, digits.bottom() + 1, face.width - 8, height);
        machines::progress(canvas, bar, done, goal.quota.amount());
        at.y += row_height;
    }
}

/// Says that an order is done, without stopping anything.
pub fn announcement(canvas: &mut Canvas, play: &Play) {
    // It would hide the pipe that is being laid.
    let (Some((order, _)), None) = (&play.order_done, play.pipe()) else {
        return;
    };
    let panel = Rect::new(BOARD.center().x - 85, BOARD.y + 3, 170, 34);
    canvas.panel(panel, Ramp::Green);
    let top = Point::new(panel.center().x, panel.y + 7);
    let pen = TEXT.colored(Color::WHITE).centered();
    canvas.text(
        top,
        format_args!("Order {} is done!", order.number),
        pen.bold(),
    );
    let (at, pen) = (top.offset(0, 12), pen.colored(Ramp::Lime.shade(6)));
    match order.unlocks {
        Some(operation) => {
            let words = canvas.text(
                at.offset(-8, 0),
                format_args!("Unlocked: the {}", art::name(operation)),
                pen,
            );
            let icon = Rect::new(words.right() + 4, at.y - 3, 12, 12);
            canvas.rounded(icon, art::ramp(operation).shade(3));
            centered_sprite(canvas, icon.center(), art::symbol(operation));
        }
        None if order.number == hub::Order::LAST_WRITTEN => {
            _ = canvas.text(at, "★ You are a Numbermaker ★", pen)
        }
        None => _ = canvas.text(at, "The next is in the top bar.", pen),
    }
}
