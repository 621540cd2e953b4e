//! Draws what stands beside the well: hold, previews, figures and keys.

use alloc::{format, string::ToString};

use gamekit::{Canvas, Color, Pen, Point, Ramp, Rect, WIDTH};
use tetris_rules::Stats;

use crate::blocks::{self, BLOCK, DEAD_BLOCK};
use crate::keys::Keys;
use crate::records::{self, stopwatch};
use crate::round::Round;
use crate::settings::Mode;

const HOLD: Rect = Rect::new(51, 12, 56, 43);
/// It ends above a menu's key bar.
const FIGURES: Rect = Rect::new(51, 103, 56, 82);
const NEXT: Rect = Rect::new(213, 12, 50, 139);
const PREVIEW_PITCH: i32 = 24;
const KEYS: Point = Point::new(269, 14);

const HEADING: Pen = Pen::new(Ramp::Slate.shade(6));

/// `best` is the best of the other games in this mode.
pub fn draw(canvas: &mut Canvas, round: &Round, best: Option<Stats>, keys: &Keys) {
    let game = round.game();
    let slot = shelf(canvas, HOLD, "HOLD");
    if let Some(shape) = game.held() {
        let block = match game.can_hold() {
            true => BLOCK.tinted(blocks::ramp(shape)),
            false => DEAD_BLOCK,
        };
        blocks::draw_shape(canvas, slot, shape, block);
    }

    let slot = shelf(canvas, NEXT, "NEXT");
    for (index, shape) in (0..).zip(game.previews()) {
        let middle = slot.offset(0, index * PREVIEW_PITCH);
        blocks::draw_shape(canvas, middle, shape, BLOCK.tinted(blocks::ramp(shape)));
    }

    figures(canvas, round, best);
    round
        .effects()
        .draw_praise(canvas, Point::new(HOLD.right() - 1, HOLD.bottom() + 3));
    legend(canvas, keys);
}

/// A panel for pieces. Returns the middle of the first one.
fn shelf(canvas: &mut Canvas, area: Rect, heading: &str) -> Point {
    canvas.panel(area, Ramp::Slate);
    let top = Point::new(area.center().x, area.y);
    canvas.text(top.offset(0, 5), heading, HEADING.centered());
    let inside = area.inset(3);
    canvas.fill(
        Rect {
            y: inside.y + 11,
            height: inside.height - 11,
            ..inside
        },
        Ramp::Night.shade(0),
    );
    top.offset(0, 27)
}

fn figures(canvas: &mut Canvas, round: &Round, best: Option<Stats>) {
    let (game, mode) = (round.game(), round.setup().mode);
    let stats = game.stats();
    let (gold, quiet) = (Ramp::Yellow.shade(5), Ramp::Slate.shade(6));
    let lines = match game.goal().lines() {
        Some(goal) => format!("{}/{goal}", stats.lines),
        None => stats.lines.to_string(),
    };
    let best = match mode {
        Mode::Sprint => best.map_or("-".into(), |best| stopwatch(best.time)),
        _ => best.unwrap_or_default().score.max(stats.score).to_string(),
    };
    let level = game.level().number().to_string();
    let third = match game.time_left() {
        Some(left) if left.as_secs() < 10 => ("TIME", stopwatch(left), Ramp::Red.shade(5)),
        Some(left) => ("TIME", stopwatch(left), Color::WHITE),
        None if round.effects().is_level_new() => ("LEVEL", level, Ramp::Lime.shade(5)),
        None => ("LEVEL", level, Color::WHITE),
    };
    let first = if mode == Mode::Sprint {
        "TIME"
    } else {
        "SCORE"
    };
    let rows = [
        (first, records::result(mode, stats), gold),
        ("BEST", best, quiet),
        third,
        ("LINES", lines, Color::WHITE),
    ];
    canvas.panel(FIGURES, Ramp::Slate);
    let inside = FIGURES.inset(6);
    for (index, (name, value, color)) in (0..).zip(rows) {
        let y = inside.y + index * 18;
        canvas.text(
            Point::new(inside.center().x, y),
            name,
            Pen::new(Ramp::Slate.shade(5)).tiny().centered(),
        );
        canvas.text(
            Point::new(inside.center().x, y + 7),
            value,
            Pen::new(color).centered(),
        );
    }
}

fn legend(canvas: &mut Canvas, keys: &Keys) {
    const MEANING: Pen = Pen::new(Ramp::Slate.shade(5)).tiny();
    const ROW: i32 = 12;
    let key = |slot| keys.label(slot);
    let rows: [(&[&str], &str); 8] = [
        (&[key(0), key(1)], "Move"),
        (&[key(2), key(3)], "Turn"),
        (&[key(4)], "Turn back"),
        (&[key(5)], "Lower"),
        (&[key(6)], "Drop"),
        (&[key(7)], "Hold"),
        (&[key(8)], "Retry"),
        (&["Esc"], "Pause"),
    ];
    let mut at = KEYS;
    // Whatever does not fit beside a long name goes below it.
    let wrap = |at: Point, text: &str| match at.x > KEYS.x && at.x + MEANING.width(text) + 2 > WIDTH
    {
        true => Point::new(KEYS.x, at.y + ROW - 1),
        false => at,
    };
    for (caps, meaning) in rows {
        for cap in caps {
            at = wrap(at, cap);
            at.x = canvas.key(at, cap).right() + 1;
        }
        at = wrap(at, meaning);
        canvas.text(at.offset(2, 2), meaning, MEANING);
        at = Point::new(KEYS.x, at.y + ROW);
    }
}
