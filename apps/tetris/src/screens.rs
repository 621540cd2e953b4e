//! The way from the title to a game, its pause and its end, and the menus between them.

use core::time::Duration;

use gamekit::{
    Canvas, Context, HEIGHT, Headline, Input, Key, Menu, MenuEvent, Options, Pace, Picture, Point,
    Ramp, Rect, Saves, WIDTH,
};
use tetris_rules::Game;

use crate::keys::{Action, Keys};
use crate::menus::{self, Item, Page};
use crate::records::Records;
use crate::round::Round;
use crate::saved::Games;
use crate::settings::{Settings, Setup};
use crate::{backdrop, panels, sounds, title};

/// The whole program.
pub struct Tetris {
    options: Options,
    /// What the title's menu starts. Flags set this without changing the settings.
    setup: Setup,
    settings: Settings,
    /// The player's own, after they have been reset.
    former_keys: Option<Keys>,
    records: Records,
    games: Games,
    backdrop: Picture,
    /// `None` on the title screen.
    round: Option<Round>,
    /// `None` during play.
    menu: Option<(Page, Menu<Item>)>,
}

impl Tetris {
    /// `setup` is what the flags chose, if anything.
    pub fn new(options: Options, setup: Option<Setup>, saves: &mut Saves) -> Self {
        let settings: Settings = saves.load_or_default();
        let saved = Some(settings.setup).filter(|_| !options.is_seeded());
        let mut tetris = Self {
            options,
            setup: setup.or(saved).unwrap_or_default(),
            settings,
            former_keys: None,
            records: saves.load_or_default(),
            games: saves.load_or_default(),
            backdrop: backdrop::paint(),
            round: None,
            menu: None,
        };
        saves.log_records(&tetris.records.headline());
        if tetris.options.play {
            tetris.start();
        } else {
            tetris.open(Page::Title);
        }
        tetris
    }

    /// The game on the screen, unless that shows the title.
    pub fn game(&self) -> Option<&Game> {
        self.round.as_ref().map(Round::game)
    }

    /// Starts at once. After a game, it is another of the same kind.
    fn start(&mut self) {
        let setup = self.round.as_ref().map_or(self.setup, Round::setup);
        self.leave_round();
        let mut round = Round::start(self.records.new_id(), setup, self.options.next_seed());
        round.set_handling(self.settings.handling());
        (self.round, self.menu) = (Some(round), None);
    }

    fn resume(&mut self) {
        if let Some(round) = &mut self.round {
            round.set_handling(self.settings.handling());
            round.count_down();
        }
        self.menu = None;
    }

    fn enter_record(&mut self) {
        if let Some(round) = &self.round
            && let Some(record) = round.record()
        {
            self.records.enter(round.setup().mode, record);
        }
    }

    fn leave_round(&mut self) {
        self.enter_record();
        if let Some(round) = self.round.take() {
            self.games.0 = self.games.0.with(round.unfinished());
            round.quit();
        }
    }

    fn quit(&mut self, context: &mut Context) {
        self.leave_round();
        context.exit();
    }

    fn open(&mut self, page: Page) {
        if page == Page::Title {
            self.leave_round();
        }
        self.enter_record();
        let keys = |binding| menus::keys(&self.settings.keys, binding, self.former_keys.is_some());
        let menu = match (page, &self.round) {
            (Page::Shelf, _) => menus::shelf(&self.games),
            (Page::Records, _) => menus::records(self.setup.mode, &self.records),
            (Page::Settings, _) => menus::settings(&self.settings),
            (Page::Keys, _) => keys(None),
            (Page::Binding(slot), _) => keys(Some(slot)),
            (Page::Pause, _) => menus::pause(),
            (Page::Results, Some(round)) => menus::results(round, &self.records),
            (Page::Title | Page::Results, _) => {
                menus::title(self.setup, &self.records, &self.games)
            }
        };
        self.menu = Some((page, menu));
    }

    fn open_at(&mut self, page: Page, item: Item) {
        self.open(page);
        self.menu.iter_mut().for_each(|(_, menu)| menu.select(item));
    }

    fn go_back(&mut self, page: Page) {
        let before = match page {
            Page::Pause => return self.resume(),
            Page::Title | Page::Results => return,
            Page::Binding(_) => Page::Keys,
            Page::Keys => Page::Settings,
            Page::Settings if self.round.is_some() => Page::Pause,
            Page::Settings | Page::Shelf | Page::Records => Page::Title,
        };
        self.open_at(before, Item::Open(page));
    }

    fn obey(&mut self, page: Page, event: MenuEvent<Item>, context: &mut Context) {
        match event {
            MenuEvent::Chose(Item::Start) => {
                context.stop_music();
                self.start();
                self.resume();
            }
            MenuEvent::Chose(Item::Continue(index)) => {
                self.round = Some(Round::restore(&self.games.0.take(index)));
                self.resume();
            }
            MenuEvent::Chose(item @ Item::Open(page @ Page::Binding(_))) => {
                self.open_at(page, item)
            }
            MenuEvent::Chose(Item::Open(page)) => self.open(page),
            MenuEvent::Chose(Item::Back) | MenuEvent::Back => self.go_back(page),
            MenuEvent::Chose(Item::ResetKeys) => {
                match self.former_keys.take() {
                    Some(keys) => self.settings.keys = keys,
                    None => self.former_keys = Some(core::mem::take(&mut self.settings.keys)),
                }
                self.open_at(page, Item::ResetKeys);
            }
            MenuEvent::Chose(Item::Quit) | MenuEvent::Quit => self.quit(context),
            MenuEvent::Adjusted(item @ Item::Setting(setting), step) => {
                self.settings.adjust(setting, step);
                self.open_at(page, item);
            }
            MenuEvent::Adjusted(item, step) => {
                match item {
                    Item::Mode => self.setup.mode = self.setup.mode.stepped(step),
                    _ => self.setup.adjust_level(step),
                }
                self.settings.setup = self.setup;
                self.open_at(page, item);
            }
            MenuEvent::Chose(Item::Level | Item::Mode | Item::Setting(_)) => {}
        }
    }

    fn on_menu(&mut self, input: Input, context: &mut Context) {
        let Some((page, menu)) = &mut self.menu else {
            return;
        };
        let page = *page;
        match (page, input) {
            (Page::Binding(slot), Input::Press(key)) if Keys::can_bind(key) => {
                self.settings.keys.bind(slot, key);
                self.former_keys = None;
                self.go_back(page);
            }
            (Page::Binding(_), Input::Press(Key::Escape) | Input::PointerPress(..)) => {
                self.go_back(page)
            }
            (Page::Binding(_), _) => {}
            _ => match (menu.input(input, context), menu.selected()) {
                // Enter on a setting would otherwise choose Keys.
                (Some(MenuEvent::Chose(_)), Some(item @ Item::Setting(_))) => {
                    self.obey(page, MenuEvent::Adjusted(item, 1), context)
                }
                (Some(event), _) => self.obey(page, event, context),
                (None, _) if page == Page::Results && self.is_retry(input) => self.start(),
                (None, _) => {}
            },
        }
    }

    fn on_play(&mut self, input: Input, context: &mut Context) {
        let is_retry = self.is_retry(input);
        let Some(round) = &mut self.round else { return };
        match (round.game().is_over(), input) {
            // While the stack turns to stone, the impatient may answer the menu before it shows.
            (true, Input::Press(Key::Q)) => self.quit(context),
            (true, _) if self.options.once => {}
            (true, Input::Press(Key::Return | Key::NumpadEnter)) => {
                self.obey(Page::Results, MenuEvent::Chose(Item::Start), context)
            }
            _ if is_retry => self.start(),
            (true, _) => {}
            (false, Input::Press(Key::Escape)) => {
                round.pause();
                self.open(Page::Pause);
            }
            (false, _) => round.input(input, &self.settings.keys, context),
        }
    }

    fn is_retry(&self, input: Input) -> bool {
        matches!(input, Input::Press(key) if self.settings.keys.action(key) == Some(Action::Retry))
    }

    fn conduct(&self, context: &mut Context) {
        match &self.round {
            Some(round) if self.settings.music && !round.game().is_over() => {
                match self.menu.is_none() && !round.is_counting_down() {
                    true => context.music(sounds::MUSIC),
                    false => context.pause_music(),
                }
            }
            _ => context.stop_music(),
        }
        if !self.settings.effects {
            context.cancel_effect();
        }
    }
}

impl gamekit::Game for Tetris {
    fn input(&mut self, input: Input, context: &mut Context) {
        match self.menu {
            Some(_) => self.on_menu(input, context),
            None => self.on_play(input, context),
        }
        self.conduct(context);
    }

    fn advance(&mut self, elapsed: Duration, context: &mut Context) {
        if let (None, Some(round)) = (&self.menu, &mut self.round) {
            round.advance(elapsed, context);
            if round.has_settled() && self.options.once {
                self.quit(context);
            } else if round.has_settled() {
                self.open(Page::Results);
            }
        }
        self.conduct(context);
    }

    fn draw(&mut self, canvas: &mut Canvas, context: &Context) {
        canvas.copy(&self.backdrop, Rect::SCREEN);
        let page = self.menu.as_ref().map(|&(page, _)| page);
        match &self.round {
            Some(round) => {
                // A wider menu would cut through the panels.
                if matches!(page, None | Some(Page::Pause)) {
                    let best = self.records.to_beat(round.setup().mode, round.id());
                    panels::draw(canvas, round, best, &self.settings.keys);
                }
                round.draw(canvas, page.is_none());
            }
            None => title::draw(canvas, context.time(), page == Some(Page::Title)),
        }
        if let Some((_, menu)) = &self.menu {
            if self.round.is_some() {
                canvas.darken(Rect::SCREEN, 1);
            }
            menu.draw(canvas, context);
        }
        if let Some(Page::Binding(_)) = page {
            // The menu's own keys can be bound too, so its key bar would be wrong.
            let bar = Rect::new(0, HEIGHT - 14, WIDTH, 14);
            canvas.fill(bar, Ramp::Slate.shade(0));
            canvas.key_hints(Point::new(WIDTH / 2, bar.y + 2), &[("Esc", "Cancel")]);
        }
    }

    fn save(&mut self, saves: &mut Saves) {
        self.enter_record();
        saves.store(&self.records);
        saves.store(&self.settings);
        let under_way = self.round.as_ref().and_then(Round::unfinished);
        saves.store(&Games(self.games.0.with(under_way)));
    }

    fn headline(&self) -> Option<Headline> {
        Some(self.records.headline())
    }

    fn pace(&self) -> Pace {
        match (&self.menu, &self.round) {
            (Some(_), Some(_)) => Pace::Still,
            _ => Pace::RealTime,
        }
    }

    fn wants_cursor(&self) -> bool {
        self.menu.is_some()
    }
}
