//! One game as the player meets it: the rules, with their keys, effects and log lines.

use alloc::vec::Vec;
use core::time::Duration;

use gamekit::{Canvas, Context, Countdown, Input};
use tetris_rules::{Button, Event, Game, Handling};

use crate::effects::Effects;
use crate::keys::{Action, Keys};
use crate::records::{GameId, Record};
use crate::saved::SavedGame;
use crate::settings::{Mode, Setup};
use crate::sounds::Sounds;
use crate::{blocks, well};

pub struct Round {
    id: GameId,
    setup: Setup,
    game: Game,
    countdown: Countdown,
    /// The moves whose keys have gone down during the countdown, and are still down.
    waiting: Vec<Button>,
    effects: Effects,
    sounds: Sounds,
}

impl Round {
    pub fn start(id: GameId, setup: Setup, seed: u64) -> Self {
        Self::begin(
            id,
            setup,
            Game::with_goal(seed, setup.first_level(), setup.mode.goal()),
        )
    }

    pub fn restore(saved: &SavedGame) -> Self {
        let game = saved.snapshot.restore();
        Self::begin(
            saved.id,
            saved.setup,
            game.expect("it was checked when it was loaded"),
        )
    }

    fn begin(id: GameId, setup: Setup, game: Game) -> Self {
        let (Setup { mode, level }, seed, pieces) = (setup, game.seed(), game.pieces());
        log::info!("tetris: start seed={seed} level={level} mode={mode} pieces={pieces}");
        Self {
            id,
            setup,
            game,
            countdown: Countdown::default(),
            waiting: Vec::new(),
            effects: Effects::default(),
            sounds: Sounds::default(),
        }
    }

    pub fn id(&self) -> GameId {
        self.id
    }

    pub fn setup(&self) -> Setup {
        self.setup
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// A score counts however the game ends, but a time only at the finish.
    pub fn record(&self) -> Option<Record> {
        let counts = match self.setup.mode {
            Mode::Sprint => self.game.has_reached_goal(),
            _ => self.game.score() > 0,
        };
        counts.then_some(Record {
            id: self.id,
            first_level: self.setup.level,
            stats: self.game.stats(),
        })
    }

    /// What to keep, if the game is worth coming back to.
    pub fn unfinished(&self) -> Option<SavedGame> {
        let snapshot = self
            .game
            .snapshot()
            .filter(|_| self.game.score() + u64::from(self.game.pieces()) > 0)?;
        Some(SavedGame {
            id: self.id,
            setup: self.setup,
            snapshot,
        })
    }

    /// Whether the game is over and has finished showing it.
    pub fn has_settled(&self) -> bool {
        self.effects.since_end() >= well::PETRIFY
    }

    pub fn set_handling(&mut self, handling: Handling) {
        self.game.set_handling(handling);
    }

    pub fn count_down(&mut self) {
        self.countdown = Countdown::start();
    }

    pub fn is_counting_down(&self) -> bool {
        self.countdown.is_running()
    }

    /// The keyboard's own repeat is ignored: the rules repeat from the state of the buttons.
    pub fn input(&mut self, input: Input, keys: &Keys, context: &mut Context) {
        if let Input::Press(key) | Input::Release(key) = input
            && let Some(Action::Press(button)) = keys.action(key)
        {
            // Also before a press, so that X turns while Up is still down.
            self.game.release(button);
            self.waiting.retain(|&other| other != button);
            match button {
                _ if input != Input::Press(key) => {}
                _ if !self.is_counting_down() => self.game.press(button),
                Button::Left | Button::Right | Button::SoftDrop => self.waiting.push(button),
                _ => {}
            }
            self.react(context);
        }
    }

    pub fn advance(&mut self, elapsed: Duration, context: &mut Context) {
        let elapsed = self.countdown.advance(elapsed, context);
        if self.is_counting_down() {
            return;
        }
        self.waiting
            .drain(..)
            .for_each(|button| self.game.press(button));
        self.game.advance(elapsed);
        self.effects.advance(elapsed);
        self.react(context);
    }

    /// Lets go of every button, because the menu will get the releases.
    pub fn pause(&mut self) {
        self.waiting.clear();
        Button::ALL
            .into_iter()
            .for_each(|button| self.game.release(button));
    }

    /// Gives the game up, unless it is already over.
    pub fn quit(&self) {
        if !self.game.is_over() {
            self.log_end(if self.game.has_reached_goal() {
                "won"
            } else {
                "quit"
            });
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, with_countdown: bool) {
        well::draw(canvas, &self.game, &self.effects);
        if with_countdown {
            self.countdown
                .draw(canvas, blocks::WELL.center().offset(0, -24));
        }
    }

    fn react(&mut self, context: &mut Context) {
        for event in self.game.take_events() {
            self.effects.show(event);
            self.sounds.play(event, context);
            if let Event::ToppedOut | Event::Finished = event {
                self.log_end(if self.game.is_won() { "won" } else { "lost" });
                context.save_soon();
            }
        }
    }

    fn log_end(&self, result: &str) {
        let stats = self.game.stats();
        log::info!(
            "tetris: end result={result} score={} lines={} pieces={} elapsed_ms={}",
            stats.score,
            stats.lines,
            stats.pieces,
            stats.time.as_millis(),
        );
    }
}
