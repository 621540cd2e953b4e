//! One game, from its first move to its last: when the snakes move, who
//! steers them, and what is heard and logged.

use alloc::{format, string::String, vec::Vec};
use core::time::Duration;

use gamekit::{Context, Countdown, Key, Pace};
use snake_autopilot::{Autopilot, Outlook, race, winnable_game};
use snake_rules::{Board, Direction, Game, Lineup, Outcome, Settings, Side, State};

use crate::history::History;
use crate::records::Class;
use crate::setup::{Choices, Mode};
use crate::sounds;

/// How long a move takes while Space is held.
const HURRIED: Duration = Duration::from_millis(40);
/// A whole move, as `progress` counts it. Every move time divides this, so nothing is rounded.
const WHOLE_MOVE: Duration = Duration::from_millis(720);
/// How long the last jingle and animation take.
pub const ENDING_TIME: Duration = Duration::from_millis(1200);

pub struct Round {
    game: Game,
    /// What a restart uses.
    choices: Choices,
    history: History,
    pilot: Option<Autopilot>,
    turbo: bool,
    /// Whether a person has steered. If not, there is no work to keep.
    is_steered: bool,
    countdown: Countdown,
    /// How much of [`WHOLE_MOVE`] has passed. What is left over after a move
    /// counts towards the next, so moves never drift.
    progress: Duration,
    /// Whether a move has been made since the round was started or restored.
    has_moved: bool,
    since_end: Duration,
    /// Whether a frame has been drawn since the last move.
    shown: bool,
    /// Moves that came so late that the next was due before they were drawn.
    late_moves: u32,
}

impl Round {
    pub fn new(choices: Choices, seed: u64, turbo: bool) -> Self {
        let (settings, Choices { mode, speed, .. }) = (choices.settings(), choices);
        let game = match mode {
            Mode::Solo => Game::new(settings, seed),
            Mode::Auto => winnable_game(settings, seed),
            Mode::Race | Mode::Versus => Game::with_lineup(settings, Lineup::Duel, seed),
        };
        let game = game.expect("the choices are always valid");
        let history = History {
            settings,
            lineup: game.lineup(),
            seed,
            mode,
            speed,
            assisted: false,
            elapsed: Duration::ZERO,
            score: 0,
            moves: Vec::new(),
        };
        Self::begin(game, history, turbo)
    }

    pub fn restore(history: History, turbo: bool) -> Self {
        Self {
            is_steered: true,
            ..Self::begin(history.replay(), history, turbo)
        }
    }

    fn begin(game: Game, history: History, turbo: bool) -> Self {
        let History {
            seed, mode, speed, ..
        } = history;
        let Settings {
            rules,
            size,
            apples,
            rocks,
        } = history.settings;
        log::info!(
            "snake: start rules={rules} size={size} apples={apples} seed={seed} obstacles={rocks} \
             speed={speed} mode={mode} moves={}",
            game.board().moves()
        );
        let mut round = Self {
            game,
            choices: Choices::only(history.settings, mode, speed),
            history,
            pilot: None,
            turbo,
            is_steered: false,
            countdown: Countdown::default(),
            progress: Duration::ZERO,
            has_moved: false,
            since_end: Duration::ZERO,
            shown: true,
            late_moves: 0,
        };
        if mode == Mode::Auto {
            round.engage_autopilot();
        }
        round
    }

    pub fn board(&self) -> &Board {
        self.game.board()
    }

    pub fn choices(&self) -> Choices {
        self.choices
    }

    pub fn mode(&self) -> Mode {
        self.history.mode
    }

    /// Which record the score counts for.
    pub fn class(&self) -> Class {
        let History {
            settings,
            speed,
            assisted,
            ..
        } = self.history;
        Class {
            settings,
            speed,
            assisted,
        }
    }

    /// What to keep, if the game is worth coming back to.
    pub fn unfinished(&self) -> Option<&History> {
        Some(&self.history).filter(|_| self.is_steered && !self.is_over())
    }

    /// What the autopilot promises, if it is on.
    pub fn outlook(&self) -> Option<Outlook> {
        self.pilot.as_ref().map(Autopilot::outlook)
    }

    pub fn countdown(&self) -> Countdown {
        self.countdown
    }

    /// Gives the player time to get ready.
    pub fn count_down(&mut self) {
        if !self.turbo {
            self.countdown = Countdown::start();
        }
    }

    /// How far the picture of the last move has got, from 0 to `whole`. The
    /// head slides into its cell and arrives just as the next move is made.
    pub fn slide(&self, whole: i32) -> i32 {
        if self.turbo || self.is_over() || !self.has_moved {
            return whole;
        }
        (self.progress * whole as u32)
            .as_micros()
            .div_ceil(WHOLE_MOVE.as_micros()) as i32
    }

    /// From zero while playing, up to [`ENDING_TIME`].
    pub fn since_end(&self) -> Duration {
        self.since_end
    }

    pub fn pace(&self) -> Pace {
        match self.since_end {
            ENDING_TIME => Pace::Still,
            _ if self.turbo && !self.is_over() => Pace::Turbo,
            _ => Pace::RealTime,
        }
    }

    /// Steers, or hands over to the autopilot and back.
    pub fn press(&mut self, key: Key, context: &mut Context) {
        let arrows = if self.mode() == Mode::Versus {
            Side::Second
        } else {
            Side::First
        };
        let (side, direction) = match key {
            Key::W => (Side::First, Direction::Up),
            Key::A => (Side::First, Direction::Left),
            Key::S => (Side::First, Direction::Down),
            Key::D => (Side::First, Direction::Right),
            Key::ArrowUp => (arrows, Direction::Up),
            Key::ArrowLeft => (arrows, Direction::Left),
            Key::ArrowDown => (arrows, Direction::Down),
            Key::ArrowRight => (arrows, Direction::Right),
            Key::Tab if !self.mode().is_duel() => return self.toggle_autopilot(context),
            _ => return,
        };
        if self.pilot.is_none() {
            self.is_steered |= self.game.turn_for(side, direction);
        }
    }

    fn toggle_autopilot(&mut self, context: &mut Context) {
        if self.pilot.take().is_some() {
            self.history.mode = Mode::Solo;
            context.play(sounds::AUTOPILOT_OFF);
        } else {
            context.play(sounds::AUTOPILOT_ON);
            self.engage_autopilot();
        }
    }

    pub fn advance(&mut self, elapsed: Duration, context: &mut Context) {
        if self.is_over() {
            self.since_end = ENDING_TIME.min(self.since_end + elapsed);
            return;
        }
        let elapsed = self.countdown.advance(elapsed, context);
        self.history.elapsed = self.history.elapsed.saturating_add(elapsed);
        if self.turbo {
            return;
        }
        // Of two players, neither may hurry the other.
        let move_time = if context.is_held(Key::Spacebar) && self.mode() != Mode::Versus {
            HURRIED
        } else {
            self.history.speed.move_time()
        };
        self.progress += elapsed * (WHOLE_MOVE.as_millis() / move_time.as_millis()) as u32;
        // The kit hands out at most a frame of time, which is less than any move.
        if self.progress >= WHOLE_MOVE {
            self.progress -= WHOLE_MOVE;
            self.late_moves += u32::from(!self.shown);
            self.shown = false;
            self.make_move(context);
        }
    }

    pub fn make_move(&mut self, context: &mut Context) {
        if let Some(pilot) = &mut self.pilot {
            self.game.steer(pilot.next_direction(self.game.board()));
        }
        if self.mode() == Mode::Race {
            self.game
                .steer_for(Side::Second, race(self.game.board(), Side::Second));
        }
        self.game.step();
        self.has_moved = true;
        let board = self.game.board();
        self.history.note(board);
        let ate = |side| board.last_move(side) == Some(Outcome::Ate);
        match board.state() {
            State::Playing if ate(Side::First) => context.play(sounds::EAT),
            State::Playing if board.is_duel() && ate(Side::Second) => {
                context.play(sounds::RIVAL_EATS)
            }
            State::Playing => {}
            state => {
                let is_won = state == State::Won;
                let cheers = is_won || (self.mode() == Mode::Versus && board.winner().is_some());
                context.play(if cheers { sounds::WIN } else { sounds::LOSE });
                self.log_end(if is_won { "won" } else { "lost" });
            }
        }
    }

    pub fn mark_shown(&mut self) {
        self.shown = true;
    }

    pub fn abandon(self) {
        if !self.is_over() {
            self.log_end("quit");
        }
    }

    pub fn is_over(&self) -> bool {
        self.board().state() != State::Playing
    }

    fn engage_autopilot(&mut self) {
        self.pilot = Some(Autopilot::new(self.board()));
        (self.history.mode, self.history.assisted) = (Mode::Auto, true);
        if self.outlook() == Some(Outlook::BestEffort) {
            let settings = self.history.settings;
            let cause = match settings.has_cycle() {
                true => "with these rocks beside an odd side",
                false => "between walls, which has an odd number of cells",
            };
            log::warn!(
                "snake: the autopilot has no guarantee on {} {cause}",
                settings.size
            );
        }
    }

    fn log_end(&self, result: &str) {
        let board = self.board();
        let mut duel = String::new();
        if board.is_duel() {
            let winner = board.winner().map_or(0, |side| side as u8 + 1);
            duel = format!(
                " rival_score={} winner={winner}",
                board.score_of(Side::Second)
            );
        }
        log::info!(
            "snake: end result={result} score={} length={} moves={} elapsed_ms={} late_moves={}{duel}",
            board.score(),
            board.snake().length(),
            board.moves(),
            self.history.elapsed.as_millis(),
            self.late_moves,
        );
    }
}
