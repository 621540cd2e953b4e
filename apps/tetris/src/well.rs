//! Draws the well and what is in it.

use core::time::Duration;

use gamekit::{Canvas, Ramp, Rect};
use tetris_rules::{CLEAR_TIME, COLUMNS, Cell, Game, LOCK_DELAY, ROWS};

use crate::backdrop::scatter;
use crate::blocks::{self, BLOCK, DEAD_BLOCK, FLASHING_BLOCK, GHOST_BLOCK, LIVE_BLOCK, SIDE, WELL};
use crate::effects::{Effects, portion};

const WALL: i32 = 4;
/// The walls take the next colour on each level.
const WALL_RAMPS: [Ramp; 8] = [
    Ramp::Blue,
    Ramp::Teal,
    Ramp::Lime,
    Ramp::Yellow,
    Ramp::Orange,
    Ramp::Pink,
    Ramp::Purple,
    Ramp::Cyan,
];
/// The walls turn red when the stack reaches this row.
const DANGER_ROW: i8 = 16;

/// A clear has three parts: the rows flash, burst from the middle out, and the rest come down.
const FLASH: Duration = Duration::from_millis(60);
const BURST: Duration = Duration::from_millis(160);
const COLLAPSE: Duration = CLEAR_TIME.saturating_sub(FLASH).saturating_sub(BURST);

/// How long the stack takes to turn to stone, or after a win to gold.
pub const PETRIFY: Duration = Duration::from_millis(900);

pub fn draw(canvas: &mut Canvas, game: &Game, effects: &Effects) {
    walls(canvas, game);
    effects.draw_trail(canvas);
    stack(canvas, game, effects.since_end());
    if let (Some(piece), Some(ghost)) = (game.piece(), game.ghost()) {
        blocks::draw_piece(canvas, ghost, GHOST_BLOCK);
        blocks::draw_piece(canvas, piece, LIVE_BLOCK);
        // The piece dims as its time to lock runs out.
        let dimming = portion(3, game.rested(), LOCK_DELAY) as u8;
        piece
            .cells()
            .for_each(|cell| canvas.darken(blocks::square(cell), dimming));
    }
    match game.clearing() {
        Some(elapsed) => sparks(canvas, game, elapsed),
        None => effects.draw_lock_flash(canvas),
    }
}

fn walls(canvas: &mut Canvas, game: &Game) {
    let ramp = match game.well().blocks().any(|(cell, _)| cell.row >= DANGER_ROW) {
        true => Ramp::Red,
        false => WALL_RAMPS[(game.level().number() as usize - 1) % WALL_RAMPS.len()],
    };
    let mut below_rim = canvas.clipped(Rect {
        y: WELL.y,
        ..Rect::SCREEN
    });
    for (layer, shade) in (1..=WALL).zip([1, 3, 5, 2]) {
        below_rim.outline(WELL.inset(-layer), ramp.shade(shade));
    }
    for x in [WELL.x - WALL - 1, WELL.right()] {
        canvas.raised(Rect::new(x, WELL.y - 4, WALL + 1, 4), ramp.shade(4));
    }

    canvas.fill(WELL, Ramp::Night.shade(0));
    let grid = Ramp::Night.shade(2);
    for x in (WELL.x + SIDE - 1..WELL.right() - 1).step_by(SIDE as usize) {
        canvas.fill(
            Rect {
                x,
                width: 1,
                ..WELL
            },
            grid,
        );
    }
    for y in (WELL.y..WELL.bottom()).step_by(SIDE as usize) {
        canvas.fill(
            Rect {
                y,
                height: 1,
                ..WELL
            },
            grid,
        );
    }
}

fn stack(canvas: &mut Canvas, game: &Game, since_end: Duration) {
    let clearing = game.clearing().unwrap_or_default();
    let full_rows = game
        .well()
        .full_rows()
        .fold(0u32, |rows, row| rows | 1 << row);
    let stone_rows = portion(ROWS.into(), since_end, PETRIFY);

    for (cell, shape) in game.well().blocks() {
        let square = blocks::square(cell);
        if full_rows & 1 << cell.row == 0 {
            let gaps_below = (full_rows & ((1 << cell.row) - 1)).count_ones() as i32;
            let fallen = portion(
                gaps_below * SIDE,
                clearing.saturating_sub(FLASH + BURST),
                COLLAPSE,
            );
            let block = match i32::from(cell.row) < stone_rows {
                true if game.is_won() => BLOCK.tinted(Ramp::Yellow),
                true => DEAD_BLOCK,
                false => BLOCK.tinted(blocks::ramp(shape)),
            };
            canvas.sprite(square.corner().offset(0, fallen), block);
        } else if clearing < burst_time(cell) {
            canvas.sprite(square.corner(), FLASHING_BLOCK.tinted(blocks::ramp(shape)));
        }
    }
}

/// When in a clear this cell's block bursts.
fn burst_time(cell: Cell) -> Duration {
    let from_middle = (2 * cell.column + 1 - COLUMNS).unsigned_abs();
    FLASH + BURST * from_middle.into() / COLUMNS as u32
}

/// Each block that has burst throws a few sparks of its colour.
fn sparks(canvas: &mut Canvas, game: &Game, clearing: Duration) {
    for row in game.well().full_rows() {
        for (cell, shape) in game.well().blocks().filter(|(cell, _)| cell.row == row) {
            let Some(age) = clearing.checked_sub(burst_time(cell)) else {
                continue;
            };
            let start = blocks::square(cell).center();
            for spark in 0..3 {
                let reach =
                    |axis| scatter(start.x * 999 + start.y * 6 + spark * 2 + axis) % 41 - 20;
                let [x, y] = [0, 1].map(|axis| portion(reach(axis), age, BURST));
                let color = blocks::ramp(shape)
                    .shade(7)
                    .darker(portion(4, age, BURST) as u8);
                if age < BURST {
                    canvas.fill(Rect::at(start.offset(x, y), 2, 2), color);
                }
            }
        }
    }
}
