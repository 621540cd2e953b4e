//! Games played by their buttons, from positions drawn as pictures.

mod goals;
mod play;
mod random;
mod spins;
mod timing;

use super::*;
use crate::Button::*;

/// A game on level 1 whose well looks like `picture`, with a new `shape` in play.
fn position(shape: Shape, picture: &str) -> Game {
    let mut game = Game::new(0, Level::FIRST);
    game.well = Well::from_picture(picture);
    game.spawn(shape);
    game
}

impl Game {
    fn tap(&mut self, buttons: &[Button]) {
        for &button in buttons {
            self.press(button);
            self.release(button);
        }
    }

    fn wait(&mut self, milliseconds: u64) {
        self.advance(Duration::from_millis(milliseconds));
    }

    /// Lowers the piece to the ground in no time, without locking it.
    fn land(&mut self) {
        while self.piece() != self.ghost() {
            self.tap(&[SoftDrop]);
        }
    }

    /// Hard-drops the piece and waits out any clear.
    fn finish(&mut self) -> Outcome {
        self.take_events();
        self.tap(&[HardDrop]);
        if self.clearing().is_some() {
            self.advance(CLEAR_TIME);
        }
        match self.take_events()[1] {
            Event::Locked { outcome, .. } => outcome,
            other => panic!("a hard drop was followed by {other:?}"),
        }
    }

    fn column(&self) -> i8 {
        self.piece()
            .unwrap()
            .cells()
            .map(|cell| cell.column)
            .min()
            .unwrap()
    }

    fn row(&self) -> i8 {
        self.piece().unwrap().lowest_row()
    }

    #[track_caller]
    fn assert_well(&self, picture: &str) {
        let cells = |well: &Well| well.blocks().map(|(cell, _)| cell).collect::<Vec<_>>();
        assert_eq!(cells(&self.well), cells(&Well::from_picture(picture)));
    }
}
