//! Everything that is drawn. Each part remembers what it has put on the screen
//! and draws only what differs, so a frame costs a few cells.

mod art;
mod bar;
mod field;
mod ground;
mod layout;
mod pose;
mod title;
mod tube;

use alloc::vec::Vec;

use gamekit::{Canvas, Context, Point, Rect, WIDTH};

use crate::round::Round;
use bar::Bar;
use field::Field;
use layout::{BAR, Layout};
use pose::Pose;
pub use pose::skin;

/// What is on the screen. A new view knows of nothing, and so draws it all.
#[derive(Default)]
pub struct View {
    field: Option<Field>,
    bar: Option<Bar>,
    /// What the countdown has been drawn over.
    covered: Option<Rect>,
}

impl View {
    pub fn title(&mut self, canvas: &mut Canvas) {
        self.field.get_or_insert_with(|| title::draw(canvas));
    }

    pub fn round(
        &mut self,
        canvas: &mut Canvas,
        round: &Round,
        best: u32,
        dimmed: bool,
        context: &Context,
    ) {
        let board = round.board();
        let is_new = self.field.is_none();
        let layout = || Layout::fit(board.settings());
        let field = self
            .field
            .get_or_insert_with(|| Field::new(canvas, layout(), board.rocks()));
        if let Some(area) = self.covered.take() {
            field.restore(canvas, area);
        }
        let poses: Vec<Pose> = board
            .sides()
            .iter()
            .map(|&side| Pose::of(round, side))
            .collect();
        field.draw(canvas, board.apples(), &poses);
        if round.countdown().is_running() && !dimmed {
            // In the half of the screen that the head is not in.
            let is_head_high = layout().square(board.snake().head().cell).y < 90;
            let center = Point::new(WIDTH / 2, if is_head_high { 155 } else { 55 });
            round.countdown().draw(canvas, center);
            self.covered = Some(Rect::at(center.offset(-20, -20), 40, 40));
        }
        if dimmed && is_new {
            canvas.darken(Rect::SCREEN, 1);
        }

        let bar = Bar::new(round, best, dimmed, context);
        if self.bar.replace(bar) != Some(bar) {
            bar.draw(&mut canvas.clipped(BAR));
        }
    }
}
