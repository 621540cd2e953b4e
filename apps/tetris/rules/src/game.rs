//! One game, from the first piece to its goal, or until the well overflows.
//!
//! Time has no fixed step here. [`Game::advance`] jumps from one deadline to the next (a repeat,
//! a fall, a lock, the end of a clear), so a game plays the same at any frame rate.

mod snapshot;

use alloc::vec::Vec;
use core::time::Duration;

use crate::bag::Bag;
use crate::buttons::{Button, Buttons, Handling};
use crate::falling::Falling;
use crate::goal::Goal;
use crate::level::Level;
use crate::piece::{Piece, Shape, Turn};
use crate::scoring::{self, Outcome, Streaks};
use crate::stats::Stats;
use crate::well::{VISIBLE_ROWS, Well};
pub use snapshot::Snapshot;

/// How long full rows stay in the well before the next piece comes.
pub const CLEAR_TIME: Duration = Duration::from_millis(300);
/// A hard drop so soon after a piece has locked by itself was meant for that piece.
const LATE_DROP: Duration = Duration::from_millis(300);
/// More presses than anyone makes during one clear.
const EARLY_PRESSES: usize = 16;

/// Something that deserves a sound or an animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Turned,
    Held,
    HardDropped {
        piece: Piece,
        rows: u8,
    },
    Locked {
        piece: Piece,
        outcome: Outcome,
    },
    LevelledUp,
    ToppedOut,
    /// The goal is reached.
    Finished,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Phase {
    Falling(Falling),
    Clearing { elapsed: Duration },
    Over,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    phase: Phase,
    well: Well,
    bag: Bag,
    held: Option<Shape>,
    can_hold: bool,
    buttons: Buttons,
    /// Presses made during a clear, kept for the next piece.
    early_presses: heapless::Vec<Button, EARLY_PRESSES>,
    first_level: Level,
    goal: Goal,
    streaks: Streaks,
    stats: Stats,
    /// A hard drop does nothing until the game's time has reached this.
    no_drop_until: Duration,
    events: Vec<Event>,
}

impl Game {
    /// An endless game.
    pub fn new(seed: u64, level: Level) -> Self {
        Self::with_goal(seed, level, Goal::Endless)
    }

    pub fn with_goal(seed: u64, level: Level, goal: Goal) -> Self {
        let mut game = Self {
            phase: Phase::Over,
            well: Well::default(),
            bag: Bag::new(seed),
            held: None,
            can_hold: true,
            buttons: Buttons::default(),
            early_presses: heapless::Vec::new(),
            first_level: level,
            streaks: Streaks::default(),
            goal,
            stats: Stats::default(),
            no_drop_until: Duration::ZERO,
            events: Vec::new(),
        };
        game.spawn_next();
        game
    }

    pub fn set_handling(&mut self, handling: Handling) {
        self.buttons.handling = handling;
    }

    /// Acts at once, or during a clear as soon as the next piece comes.
    /// Pressing a button that is already down does nothing.
    pub fn press(&mut self, button: Button) {
        if !self.buttons.is_down(button) {
            self.buttons.press(button);
            if button != Button::HardDrop || self.stats.time >= self.no_drop_until {
                self.act(button);
            }
        }
    }

    pub fn release(&mut self, button: Button) {
        self.buttons.release(button);
    }

    /// Lets time pass.
    pub fn advance(&mut self, mut time: Duration) {
        while let Some(until_due) = self.until_due() {
            let step = time
                .min(until_due)
                .min(self.time_left().unwrap_or(time))
                .min(self.buttons.until_repeat().unwrap_or(time));
            time -= step;
            if !self.has_reached_goal() {
                self.stats.time += step;
            }
            if self.time_left() == Some(Duration::ZERO) {
                self.well.clear_full_rows();
                return self.end(Event::Finished);
            }
            match &mut self.phase {
                Phase::Falling(falling) => falling.elapse(step),
                Phase::Clearing { elapsed } => *elapsed += step,
                Phase::Over => {}
            }
            // A repeat goes first, so that a piece can slide on at the instant it would lock.
            let repeat = self.buttons.elapse(step);
            if let (Some(button), Phase::Falling(_)) = (repeat, &self.phase) {
                self.act(button);
            }
            if self.until_due() == Some(Duration::ZERO) {
                self.meet_deadline();
            } else if time.is_zero() {
                break;
            }
        }
    }

    /// What has happened since the last call, in order.
    pub fn take_events(&mut self) -> Vec<Event> {
        core::mem::take(&mut self.events)
    }

    pub fn well(&self) -> &Well {
        &self.well
    }

    /// The piece in play. There is none during a clear or after the end.
    pub fn piece(&self) -> Option<Piece> {
        self.falling().map(Falling::piece)
    }

    /// Where a hard drop would put the piece.
    pub fn ghost(&self) -> Option<Piece> {
        self.piece().map(|piece| self.well.landing(piece))
    }

    /// How much of [`LOCK_DELAY`](crate::LOCK_DELAY) the piece has used.
    pub fn rested(&self) -> Duration {
        self.falling().map_or(Duration::ZERO, Falling::rested)
    }

    /// During a clear, how much of [`CLEAR_TIME`] has passed.
    pub fn clearing(&self) -> Option<Duration> {
        match self.phase {
            Phase::Clearing { elapsed } => Some(elapsed),
            _ => None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    /// Whether it is over, and not lost.
    pub fn is_won(&self) -> bool {
        self.is_over() && self.has_reached_goal()
    }

    /// This holds during the last clear already.
    pub fn has_reached_goal(&self) -> bool {
        self.goal.lines().is_some_and(|lines| self.lines() >= lines)
            || self.time_left() == Some(Duration::ZERO)
    }

    /// If the goal is one of time.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.goal.time()?.saturating_sub(self.stats.time))
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    pub fn seed(&self) -> u64 {
        self.bag.seed()
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    pub fn previews(&self) -> impl Iterator<Item = Shape> {
        self.bag.previews()
    }

    pub fn held(&self) -> Option<Shape> {
        self.held
    }

    /// False from a hold until the next piece.
    pub fn can_hold(&self) -> bool {
        self.can_hold
    }

    pub fn level(&self) -> Level {
        match self.goal.raises_level() {
            true => self.first_level.after(self.lines()),
            false => self.first_level,
        }
    }

    pub fn score(&self) -> u64 {
        self.stats.score
    }

    pub fn lines(&self) -> u32 {
        self.stats.lines
    }

    /// How many pieces have locked.
    pub fn pieces(&self) -> u32 {
        self.stats.pieces
    }

    fn falling(&self) -> Option<&Falling> {
        match &self.phase {
            Phase::Falling(falling) => Some(falling),
            _ => None,
        }
    }

    /// The time until the game does something by itself.
    fn until_due(&self) -> Option<Duration> {
        let speedup = if self.buttons.is_down(Button::SoftDrop) {
            self.buttons.handling.soft_drop
        } else {
            1
        };
        match &self.phase {
            Phase::Falling(falling) => {
                Some(falling.until_due(self.level().time_per_row() / speedup))
            }
            Phase::Clearing { elapsed } => Some(CLEAR_TIME - *elapsed),
            Phase::Over => None,
        }
    }

    fn meet_deadline(&mut self) {
        match &mut self.phase {
            Phase::Falling(falling) if falling.is_grounded() => {
                self.no_drop_until = self.stats.time + LATE_DROP;
                self.lock();
            }
            Phase::Falling(_) if self.buttons.is_down(Button::SoftDrop) => {
                self.act(Button::SoftDrop)
            }
            Phase::Falling(falling) => _ = falling.fall(&self.well),
            Phase::Clearing { .. } => self.end_clear(),
            Phase::Over => {}
        }
    }

    fn end_clear(&mut self) {
        self.well.clear_full_rows();
        if self.has_reached_goal() {
            return self.end(Event::Finished);
        }
        self.spawn_next();
        for button in core::mem::take(&mut self.early_presses) {
            self.act(button);
        }
    }

    fn end(&mut self, how: Event) {
        self.events.push(how);
        self.phase = Phase::Over;
    }

    fn act(&mut self, button: Button) {
        let well = &self.well;
        let falling = match &mut self.phase {
            Phase::Falling(falling) => falling,
            Phase::Clearing { .. } => {
                _ = self.early_presses.push(button);
                return;
            }
            Phase::Over => return,
        };
        match button {
            Button::Left => falling.shift(well, -1),
            Button::Right => falling.shift(well, 1),
            Button::Clockwise | Button::Anticlockwise => {
                let turn = match button {
                    Button::Clockwise => Turn::Clockwise,
                    _ => Turn::Anticlockwise,
                };
                if falling.turn(well, turn) {
                    self.events.push(Event::Turned);
                }
            }
            Button::SoftDrop => {
                if falling.fall(well) {
                    self.stats.score += scoring::SOFT_DROP;
                }
            }
            Button::HardDrop => {
                let mut rows = 0;
                while falling.fall(well) {
                    rows += 1;
                    self.stats.score += scoring::HARD_DROP;
                }
                self.events.push(Event::HardDropped {
                    piece: falling.piece(),
                    rows,
                });
                self.lock();
            }
            Button::Hold if self.can_hold => {
                let shape = self.held.replace(falling.piece().shape);
                let shape = shape.unwrap_or_else(|| self.bag.draw());
                self.can_hold = false;
                self.events.push(Event::Held);
                self.spawn(shape);
            }
            Button::Hold => {}
        }
    }

    fn lock(&mut self) {
        let Some(falling) = self.falling() else {
            return;
        };
        let (piece, spin, level) = (falling.piece(), falling.spin(&self.well), self.level());
        piece
            .cells()
            .for_each(|cell| self.well.fill(cell, piece.shape));

        let lines = self.well.full_rows().count();
        let outcome = self
            .streaks
            .score(lines, spin, self.well.has_only_full_rows(), level);
        self.stats.count(outcome);
        self.events.push(Event::Locked { piece, outcome });
        if self.level() > level {
            self.events.push(Event::LevelledUp);
        }

        match lines {
            _ if piece.lowest_row() >= VISIBLE_ROWS && !self.has_reached_goal() => {
                self.end(Event::ToppedOut)
            }
            0 => self.spawn_next(),
            _ => {
                self.phase = Phase::Clearing {
                    elapsed: Duration::ZERO,
                }
            }
        }
    }

    fn spawn_next(&mut self) {
        let shape = self.bag.draw();
        self.can_hold = true;
        self.spawn(shape);
    }

    fn spawn(&mut self, shape: Shape) {
        let Some(mut falling) = Falling::new(&self.well, Piece::spawn(shape)) else {
            return self.end(Event::ToppedOut);
        };
        falling.fall(&self.well); // Into view at once, if there is room.
        self.phase = Phase::Falling(falling);
    }
}

#[cfg(test)]
mod tests;
