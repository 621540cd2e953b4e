//! What frames the board: the goals above it, the hints below, and scroll bars.

use alloc::vec::Vec;

use gamekit::{Canvas, Color, Pen, Point, Ramp, Rect};
use numbermaker_board::hub::{Goal, Quota};
use numbermaker_board::{BoardPoint, Level};
use numbermaker_core::Number;

use super::{BOARD, GOALS, HINTS, art, machines};
use crate::play::{Mode, Play};

pub const TEXT: Pen = Pen::new(Ramp::Slate.shade(6));
const NUMBER: Pen = TEXT.colored(Ramp::Teal.shade(5));

pub fn goals(canvas: &mut Canvas, play: &Play) {
    canvas.fill(GOALS, Ramp::Slate.shade(2));
    canvas.fill(
        Rect {
            height: GOALS.height - 1,
            ..GOALS
        },
        Ramp::Slate.shade(0),
    );
    let mut at = GOALS.corner().offset(4, 2);
    let (title, goals): (Rect, Vec<_>) = match &play.mode {
        Mode::Puzzle { id, level, .. } => {
            if id.level != Level::SANDBOX {
                at.x = canvas.text(at, id.level, NUMBER).right() + 5;
            }
            let goals = play.board().goals().map(|goal| {
                let (number, quota) = (goal.target, Quota::Count(goal.quota));
                (Goal { number, quota }, goal.delivered)
            });
            (canvas.text(at, &level.title, TEXT), goals.collect())
        }
        Mode::Factory { hub, .. } => {
            at.x = canvas.text(at, "Order", TEXT).right() + 4;
            (
                canvas.text(at, hub.order().number, NUMBER),
                hub.progress().collect(),
            )
        }
    };

    // From the right edge leftwards.
    at.x = GOALS.right() - 4;
    for &(goal, done) in goals.iter().rev() {
        let quota = goal.quota.amount();
        if let Quota::PerMinute(_) = goal.quota {
            let pen = TEXT.colored(Ramp::Cyan.shade(5)).tiny().right();
            at.x = canvas.text(at.offset(0, 2), "A MIN", pen).x - 3;
        }
        let count = format_args!("{}/{quota}", done.min(quota));
        canvas.text(at, count, TEXT.colored(Color::WHITE).right());
        at.x -= TEXT.width(format_args!("{quota}/{quota}")) + 3;

        let width = if play.hub().is_some() && goals.len() > 1 {
            19
        } else {
            27
        };
        let bar = Rect::new(at.x - width, at.y, width, 7);
        machines::progress(canvas, bar, done, quota);
        at.x = badge(canvas, Point::new(bar.x - 2, at.y), goal.number).x - 6;
    }
    if !goals.is_empty() && at.x - TEXT.width("Deliver") > title.right() + 4 {
        canvas.text(
            at.offset(2, 0),
            "Deliver",
            TEXT.colored(art::INPUT.shade(5)).right(),
        );
    }
}

/// A number that is wanted, in a frame that ends at `at`. Returns that frame.
pub fn badge(canvas: &mut Canvas, at: Point, number: Number) -> Rect {
    let width = TEXT.width(number) + 8;
    let frame = Rect::new(at.x - width, at.y - 2, width, 11);
    canvas.rounded(frame, art::INPUT.shade(4));
    canvas.fill(frame.inset(1), art::INPUT.shade(0));
    canvas.text(
        Point::new(frame.x + 4, at.y),
        number,
        TEXT.colored(Ramp::Yellow.shade(6)),
    );
    frame
}

/// A selection's buttons take the place of the hints.
pub fn hints(canvas: &mut Canvas, play: &Play) {
    canvas.fill(HINTS, Ramp::Slate.shade(0));
    let hints: Vec<&str> = match &play.mode {
        _ if play.selection.is_some() => return,
        Mode::Puzzle { level, .. } => level.hints.iter().map(|hint| &hint[..]).collect(),
        Mode::Factory { hub, .. } => hub.order().hint.lines().collect(),
    };
    let top = HINTS.center().offset(0, 1 - 5 * hints.len() as i32);
    for (line, hint) in (0..).zip(hints) {
        canvas.text(top.offset(0, 10 * line), hint, TEXT.centered());
    }
}

/// So that a paused board never looks hung.
pub fn pause_tag(canvas: &mut Canvas, play: &Play) {
    if play.paused {
        let tag = Rect::at(BOARD.corner().offset(2, 2), 31, 9);
        canvas.rounded(tag, Ramp::Yellow.shade(5));
        let pen = Pen::new(Color::BLACK).tiny().centered();
        canvas.text(tag.center().offset(0, -2), "PAUSED", pen);
    }
}

pub fn scroll_bars(canvas: &mut Canvas, play: &Play) {
    let (size, origin) = (
        play.board().size(),
        play.camera.to_screen(BoardPoint::new(0, 0)),
    );
    // The start and length of the thumb, if the board is longer than the window.
    let thumb = |window: i32, cells: i16, hidden: i32| {
        let board = i32::from(cells) * play.camera.zoom().cell();
        (board > window).then(|| (window * hidden / board, window * window / board))
    };
    let color = Ramp::Slate.shade(4);
    if let Some((x, width)) = thumb(BOARD.width, size.width, BOARD.x - origin.x) {
        canvas.fill(Rect::new(BOARD.x + x, BOARD.bottom() - 2, width, 2), color);
    }
    if let Some((y, height)) = thumb(BOARD.height, size.height, BOARD.y - origin.y) {
        canvas.fill(Rect::new(BOARD.right() - 2, BOARD.y + y, 2, height), color);
    }
}
