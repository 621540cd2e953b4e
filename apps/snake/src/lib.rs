//! Snake. The rules and the autopilot are crates of their own; this one gives
//! them time, keys, pictures and sounds. It touches no device, so its tests
//! play whole games on the host.
//!
//! This file is the flow between screens:
//!
//! ```text
//! Title -> Countdown -> Playing -> Ending -> Over
//!   |       ^     ^        |
//!   v       |     |        v
//!  Shelf ---+     +----- Paused
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod history;
mod menus;
mod records;
mod round;
mod setup;
mod sounds;
mod view;

use core::time::Duration;

use gamekit::{Canvas, Context, Game, Headline, Input, Key, Menu, MenuEvent, Options, Pace, Saves};
use snake_rules::{Board, State};

use history::Games;
use menus::Item;
use records::Records;
use round::{ENDING_TIME, Round};
pub use setup::Setup;
use view::View;

pub struct Snake {
    setup: Setup,
    /// Flags alone do not change the saved settings.
    is_adjusted: bool,
    options: Options,
    records: Records,
    /// As they were before this round.
    old_records: Records,
    games: Games,
    /// There is none on the title screen.
    round: Option<Round>,
    /// While there is one, it gets the keys and time stands still.
    menu: Option<Menu<Item>>,
    view: View,
}

impl Snake {
    pub fn new(mut setup: Setup, options: Options, saves: &mut Saves) -> Self {
        if let Some(choices) = saves.load()
            && !setup.is_from_flags
            && !options.is_seeded()
        {
            setup.restore(choices);
        }
        let mut snake = Self {
            setup,
            is_adjusted: false,
            options,
            records: saves.load_or_default(),
            old_records: Records::default(),
            games: saves.load_or_default(),
            round: None,
            menu: None,
            view: View::default(),
        };
        saves.log_records(&snake.records.headline());
        if snake.options.play {
            snake.start();
        } else {
            snake.show_title();
        }
        snake
    }

    /// The board on the screen, unless that shows the title.
    pub fn board(&self) -> Option<&Board> {
        self.round.as_ref().map(Round::board)
    }

    fn start(&mut self) {
        let choices = self
            .round
            .as_ref()
            .map_or(self.setup.choices, Round::choices);
        self.leave_round();
        let seed = self.options.next_seed();
        self.enter_round(Round::new(choices, seed, self.setup.turbo));
    }

    fn enter_round(&mut self, round: Round) {
        self.old_records = self.records.clone();
        self.round = Some(round);
        self.show(None);
    }

    fn restart(&mut self) {
        self.start();
        self.resume();
    }

    fn resume(&mut self) {
        self.round.iter_mut().for_each(Round::count_down);
        self.show(None);
    }

    fn leave_round(&mut self) {
        if let Some(round) = self.round.take() {
            self.games.0 = self.games.0.with(round.unfinished().cloned());
            round.abandon();
        }
    }

    fn show_title(&mut self) {
        self.leave_round();
        self.show(Some(menus::title(
            self.setup.choices,
            &self.records,
            &self.games,
        )));
    }

    fn show(&mut self, menu: Option<Menu<Item>>) {
        self.menu = menu;
        self.view = View::default();
    }

    fn quit(&mut self, context: &mut Context) {
        self.leave_round();
        context.exit();
    }

    fn on_menu(&mut self, event: MenuEvent<Item>, context: &mut Context) {
        let paused = self.round.as_ref().is_some_and(|round| !round.is_over());
        match event {
            MenuEvent::Chose(Item::Start) => self.restart(),
            MenuEvent::Chose(Item::Resume) | MenuEvent::Back if paused => self.resume(),
            MenuEvent::Chose(Item::Title) => self.show_title(),
            MenuEvent::Back if self.round.is_none() => self.show_title(),
            MenuEvent::Chose(Item::Shelf) => self.show(Some(menus::shelf(&self.games))),
            MenuEvent::Chose(Item::Continue(index)) => {
                let history = self.games.0.take(index);
                self.enter_round(Round::restore(history, self.setup.turbo));
                self.resume();
            }
            MenuEvent::Chose(Item::Quit) | MenuEvent::Quit => self.quit(context),
            MenuEvent::Adjusted(item @ Item::Setting(setting), step) => {
                self.setup.adjust(setting, step);
                self.is_adjusted = true;
                self.show_title();
                self.menu.iter_mut().for_each(|menu| menu.select(item));
            }
            _ => {}
        }
    }

    fn on_key(&mut self, key: Key, context: &mut Context) {
        let Some(round) = &mut self.round else { return };
        match (round.is_over(), key) {
            (false, Key::Escape) => {
                let menu = menus::pause(round);
                self.show(Some(menu));
            }
            (false, _) => round.press(key, context),
            // The last menu's keys work before it is shown.
            (true, Key::Q) => self.quit(context),
            (true, Key::Return | Key::NumpadEnter) if !self.options.once => self.restart(),
            (true, Key::Escape) => self.conclude(context),
            (true, _) => {}
        }
    }

    /// Lets the round go on, and enters what it achieves at once, so that Ctrl+C loses no record.
    fn play(&mut self, context: &mut Context, go_on: impl FnOnce(&mut Round, &mut Context)) {
        let Some(round) = &mut self.round else { return };
        let (was_over, score) = (round.is_over(), round.board().score());
        go_on(round, context);
        let board = round.board();
        if !board.is_duel() && board.score() > score {
            self.records.enter(round.class(), board.score());
        }
        if round.is_over() && !was_over {
            if let Some(winner) = board.winner().filter(|_| board.is_duel()) {
                self.records.enter_win(round.mode(), winner);
            }
            context.save_soon();
        }
    }

    /// Moves on from a round that has been won or lost.
    fn conclude(&mut self, context: &mut Context) {
        if self.options.once {
            self.quit(context);
        } else if let Some(round) = &self.round {
            self.show(Some(match round.board().is_duel() {
                true => menus::duel_over(round, &self.records),
                false => menus::over(round, self.old_records.best(round.class())),
            }));
        }
    }
}

impl Game for Snake {
    fn input(&mut self, input: Input, context: &mut Context) {
        if let Some(menu) = &mut self.menu {
            if let Some(event) = menu.input(input, context) {
                self.on_menu(event, context);
            }
        } else if let Input::Press(key) = input {
            self.on_key(key, context);
        }
    }

    fn advance(&mut self, elapsed: Duration, context: &mut Context) {
        self.play(context, |round, context| round.advance(elapsed, context));
        let Some(round) = &self.round else { return };
        // No menu covers a full field until the player has had a good look.
        let is_full = round.board().state() == State::Won && !round.board().is_duel();
        if round.since_end() == ENDING_TIME && (!is_full || self.options.once) {
            self.conclude(context);
        }
    }

    fn tick(&mut self, context: &mut Context) {
        if self.pace() == Pace::Turbo {
            self.play(context, Round::make_move);
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, context: &Context) {
        match &mut self.round {
            None => self.view.title(canvas),
            Some(round) => {
                let best = self.records.best(round.class());
                self.view
                    .round(canvas, round, best, self.menu.is_some(), context);
                round.mark_shown();
            }
        }
        if let Some(menu) = &self.menu {
            menu.draw(canvas, context);
        }
    }

    fn save(&mut self, saves: &mut Saves) {
        if self.is_adjusted {
            saves.store(&self.setup.choices);
        }
        saves.store(&self.records);
        let under_way = self.round.as_ref().and_then(Round::unfinished);
        saves.store(&Games(self.games.0.with(under_way.cloned())));
    }

    fn headline(&self) -> Option<Headline> {
        Some(self.records.headline())
    }

    fn pace(&self) -> Pace {
        match (&self.menu, &self.round) {
            (None, Some(round)) => round.pace(),
            _ => Pace::Still,
        }
    }

    fn wants_cursor(&self) -> bool {
        self.menu.is_some()
    }
}
