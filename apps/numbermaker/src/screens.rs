//! The screens, and the way from one board to the next.

mod level_grid;
mod log_lines;
mod menus;
mod shop;

use alloc::vec::Vec;
use core::{mem, time::Duration};

use gamekit::{
    Canvas, Context, Countdown, Flags, Game, Headline, Input, Menu, MenuEvent, Options, Pace,
    Point, Ramp, Rect, Saves,
};
use numbermaker_board::hub::Hub;
use numbermaker_board::{Board, Camera, Edit, Layout, Level, PackedLayout, Zoom};

use crate::play::{FULL_PHASE, Mode, Play, STEP_RATE};
use crate::saves::{Archive, PuzzleId, Record, SavedFactory};
use crate::tools::{Command, Grip};
use crate::view::bars::TEXT;
use crate::{sounds, view};
use level_grid::LevelGrid;
use menus::Item;
use shop::Shop;

const ACCENT: Ramp = Ramp::Teal;
const UNDER_BOARD: Rect = Rect {
    y: view::BOARD.bottom(),
    ..Rect::SCREEN
};
/// The button that leaves a whole-screen panel.
const BACK: Rect = Rect::new(10, 11, 42, 15);

/// What the command line can choose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub level: Option<u32>,
    /// Start with the factory, and not with a level.
    pub factory: bool,
    /// Log where each board's ports are.
    pub verbose: bool,
}

impl Settings {
    pub fn from_flags(flags: &mut Flags) -> Self {
        Self {
            level: flags.number(
                "--level",
                0..=u32::MAX,
                "start at this level; 0 is the sandbox",
            ),
            factory: flags.switch("--factory", "start with the lasting factory"),
            verbose: flags.switch("--verbose", "log where the ports are"),
        }
    }
}

/// The whole game.
pub struct Numbermaker {
    verbose: bool,
    once: bool,
    /// The level that the menus offer.
    level: u32,
    /// Kept for the whole run, so that a generated level is the same when it is tried again.
    seed: u64,
    /// Whether `--seed` gave that. Otherwise a level that was begun keeps the seed that it had.
    is_seed_given: bool,
    archive: Archive,
    /// The board in play, or the factory behind the title.
    play: Play,
    screen: Screen,
}

enum Screen {
    Title(Menu<Item>),
    Levels(LevelGrid),
    Playing,
    Shop(Shop),
    Paused(Menu<Item>),
    Solved(Menu<Item>),
}

impl Numbermaker {
    pub fn new(settings: Settings, options: Options, saves: &mut Saves) -> Self {
        let archive = Archive::load(saves);
        saves.log_records(&archive.headline());
        Self::with_archive(settings, options, archive)
    }

    fn with_archive(settings: Settings, mut options: Options, archive: Archive) -> Self {
        let seed = options.next_seed();
        let latest = archive.records().latest_level.filter(|_| !options.play);
        let mut game = Self {
            verbose: settings.verbose,
            once: options.once,
            level: settings.level.or(latest).unwrap_or(1),
            seed,
            is_seed_given: options.next_seed() == seed,
            archive,
            play: title_factory(),
            screen: Screen::Playing,
        };
        match (options.play, settings.factory) {
            (true, true) => game.start_factory(),
            (true, false) => game.start(game.level),
            (false, true) => game.show_title(Item::Factory),
            (false, false) => game.show_title(Item::Start),
        }
        game
    }

    /// Plays `level` at one step in every frame, for measurement.
    pub fn at_full_speed(level: Level, zoom: Zoom) -> Self {
        let mut game =
            Self::with_archive(Settings::default(), Options::default(), Archive::default());
        game.enter(Play::exhibit(level), Screen::Playing);
        game.play.speed = FULL_PHASE / STEP_RATE;
        game.play.zoom_to(zoom);
        game
    }

    /// The board that is on the screen.
    pub fn board(&self) -> &Board {
        self.play.board()
    }

    pub fn camera(&self) -> &Camera {
        &self.play.camera
    }

    /// The hub, if the factory is on the screen.
    pub fn hub(&self) -> Option<&Hub> {
        self.play.hub()
    }

    /// Leaves one board for another. The clipboard comes along.
    fn enter(&mut self, play: Play, screen: Screen) {
        self.keep_work();
        let old = mem::replace(&mut self.play, play);
        self.play.clipboard = old.clipboard;
        self.screen = screen;
    }

    /// Brings the archive up to date with the board in play.
    fn keep_work(&mut self) {
        if let Some(factory) = self.play.saved_factory() {
            self.archive.set_factory(factory);
        } else if let Mode::Puzzle { id, .. } = self.play.mode
            && mem::take(&mut self.play.is_edited)
        {
            self.archive.change_draft(id).current = Some(self.play.own_board().layout().pack());
        }
    }

    fn show_title(&mut self, selected: Item) {
        self.keep_work();
        let mut menu = menus::title(self.level, &self.archive);
        menu.select(selected);
        match self.screen {
            Screen::Title(_) | Screen::Levels(_) => self.screen = Screen::Title(menu),
            _ => self.enter(title_factory(), Screen::Title(menu)),
        }
    }

    fn start(&mut self, number: u32) {
        self.keep_work();
        let begun = self
            .archive
            .seed_of(number)
            .filter(|_| !self.is_seed_given && number > Level::LAST_FIXED);
        let id = PuzzleId::new(number, begun.unwrap_or(self.seed));
        let draft = self
            .archive
            .draft(id)
            .and_then(|draft| draft.current.as_ref()?.unpack());
        self.enter(
            Play::puzzle(id, Level::numbered(number, id.seed), draft),
            Screen::Playing,
        );
        if number != Level::SANDBOX {
            self.level = number;
            self.archive.set_latest_level(number);
        }
        self.log_start();
    }

    fn start_factory(&mut self) {
        let new = SavedFactory::new(self.seed);
        self.enter(
            Play::factory(self.archive.factory().unwrap_or(&new)),
            Screen::Playing,
        );
        self.log_start();
    }

    fn log_start(&self) {
        log_lines::start(&self.play, self.seed);
        if self.verbose {
            log_lines::ports(&self.play);
        }
    }

    /// Logs the end of the board in play. Returns whether the game goes on.
    fn end(&mut self, result: &str, context: &mut Context) -> bool {
        log_lines::end(&self.play, result);
        if self.once {
            context.exit();
        }
        !self.once
    }

    fn resume(&mut self) {
        self.screen = Screen::Playing;
        self.play.countdown = Countdown::start();
    }

    /// Records the solution. The level will open empty, and its menu will offer this board.
    fn win(&mut self, context: &mut Context) {
        let Mode::Puzzle {
            id: puzzle, par, ..
        } = self.play.mode
        else {
            return;
        };
        self.play.let_go();
        (self.play.is_won, self.play.speed) = (true, 1);
        let menu = if self.play.shows_solution() {
            menus::solution_shown()
        } else {
            let (size, layout) = (self.board().built_size(), self.board().layout().pack());
            let draft = self.archive.change_draft(puzzle);
            (draft.current, draft.earlier) = (None, Some(layout.clone()));
            self.play.is_edited = false;
            self.archive
                .set_latest_level(puzzle.level.saturating_add(1));
            let is_new_best = self.archive.submit(Record {
                puzzle,
                size,
                par,
                layout,
            });
            menus::solved(size, par, is_new_best)
        };
        context.save_soon();
        if self.end("solved", context) {
            context.play(sounds::SOLVED);
            self.screen = Screen::Solved(menu);
        }
    }

    /// Puts another board in place of the player's, which both undo and the menu can bring back.
    fn replace_board(&mut self, item: Item, context: &mut Context) {
        self.play.hide_solution();
        let Mode::Puzzle { id, level, .. } = &self.play.mode else {
            return;
        };
        let (id, blank, old) = (*id, level.board.layout(), self.play.board().layout());
        let unpack = |layout: Option<&PackedLayout>| -> Option<Layout> { layout?.unpack() };
        let new = match item {
            Item::Earlier => unpack(
                self.archive
                    .draft(id)
                    .and_then(|draft| draft.earlier.as_ref()),
            ),
            Item::Best => unpack(self.archive.best(id).map(|record| &record.layout)),
            _ => Some(blank.clone()),
        };
        self.play.let_go();
        if let Some(new) = new.filter(|new| *new != old)
            && self.play.edit(&Edit::Replace(new), context)
            && old != blank
        {
            self.archive.change_draft(id).earlier = Some(old.pack());
        }
        self.play.rewind(context);
        self.resume();
    }

    fn act(&mut self, event: MenuEvent<Item>, context: &mut Context) {
        let is_paused = matches!(self.screen, Screen::Paused(_) | Screen::Shop(_));
        let abandons = matches!(
            event,
            MenuEvent::Quit | MenuEvent::Chose(Item::Restart | Item::Title)
        );
        if is_paused && abandons && !self.end("quit", context) {
            return;
        }
        match event {
            MenuEvent::Quit => context.exit(),
            MenuEvent::Back if is_paused => self.resume(),
            MenuEvent::Back => {}
            MenuEvent::Adjusted(_, step) => {
                self.level = self.level.saturating_add_signed(step).max(1);
                self.show_title(Item::Level);
            }
            MenuEvent::Chose(item) => self.choose(item, context),
        }
    }

    fn choose(&mut self, item: Item, context: &mut Context) {
        let is_over = matches!(self.screen, Screen::Solved(_));
        match item {
            Item::Title => return self.show_title(Item::Start),
            Item::Levels => {
                self.show_title(Item::Levels);
                self.screen = Screen::Levels(LevelGrid::new(self.level.max(1)));
                return;
            }
            Item::Upgrades => return self.open_shop(),
            Item::Start | Item::Level => self.start(self.level),
            Item::Next => self.start(self.level.saturating_add(1)),
            Item::Sandbox => self.start(Level::SANDBOX),
            Item::Factory => self.start_factory(),
            Item::Restart | Item::Earlier | Item::Best => self.replace_board(item, context),
            Item::Solution => self.play.show_solution(),
            Item::OwnBoard => self.play.hide_solution(),
            Item::Home => self.play.go_home(),
            Item::Resume | Item::Improve => {}
        }
        // The log has this level as ended, and it goes on.
        if item == Item::Restart || is_over && item != Item::Next {
            self.log_start();
        }
        self.resume();
    }

    fn open_shop(&mut self) {
        if let Some(hub) = self.play.hub() {
            self.screen = Screen::Shop(Shop::new(hub));
        }
    }
}

impl Game for Numbermaker {
    fn input(&mut self, input: Input, context: &mut Context) {
        match &mut self.screen {
            Screen::Playing => match self.play.command(input) {
                Some(Command::Menu) => {
                    self.play.grip = Grip::Nothing;
                    self.screen = Screen::Paused(menus::paused(&self.play, &self.archive));
                }
                Some(Command::Upgrades) => {
                    self.play.grip = Grip::Nothing;
                    self.open_shop();
                }
                _ => self.play.input(input, context),
            },
            Screen::Title(menu) | Screen::Paused(menu) | Screen::Solved(menu) => {
                if let Some(event) = menu.input(input, context) {
                    self.act(event, context);
                }
            }
            Screen::Levels(grid) => match grid.input(input, context) {
                Some(MenuEvent::Chose(level)) => {
                    self.level = level;
                    self.choose(Item::Start, context);
                }
                Some(MenuEvent::Back) => self.show_title(Item::Levels),
                Some(MenuEvent::Quit) => context.exit(),
                _ => {}
            },
            Screen::Shop(shop) => match shop.input(input, context) {
                Some(MenuEvent::Chose(upgrade)) => self.play.buy(upgrade, context),
                Some(MenuEvent::Back) => self.screen = Screen::Playing,
                Some(MenuEvent::Quit) => self.act(MenuEvent::Quit, context),
                _ => {}
            },
        }
    }

    fn advance(&mut self, elapsed: Duration, context: &mut Context) {
        self.play.countdown.advance(elapsed, context);
    }

    fn tick(&mut self, context: &mut Context) {
        self.play.tick(context);
        if let Screen::Playing = self.screen {
            self.play.scroll(context);
            if !self.play.is_won && self.play.board().is_solved() {
                self.win(context);
            }
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, context: &Context) {
        match &self.screen {
            Screen::Playing => view::draw(canvas, &self.play, true),
            Screen::Title(menu) => {
                view::factory(canvas, &self.play);
                let ramps = [[Ramp::Green; 6].as_slice(), &[Ramp::Orange; 5]].concat();
                canvas.title_in(Point::new(160, 14), "NUMBERMAKER", &ramps, 4);
                menu.draw(canvas, context);
            }
            Screen::Levels(grid) => grid.draw(canvas, self.archive.records()),
            Screen::Shop(shop) => shop.draw(
                canvas,
                self.play.hub().expect("only the factory has a shop"),
            ),
            Screen::Paused(menu) => {
                view::draw(canvas, &self.play, false);
                canvas.darken(Rect::SCREEN, 2);
                canvas.fill(UNDER_BOARD, Ramp::Slate.shade(0));
                menus::draw_keys(canvas);
                menu.draw(canvas, context);
            }
            Screen::Solved(menu) => {
                view::draw(canvas, &self.play, false);
                canvas.fill(UNDER_BOARD, Ramp::Slate.shade(0));
                menu.draw(canvas, context);
            }
        }
    }

    fn pace(&self) -> Pace {
        match self.screen {
            Screen::Paused(_) | Screen::Levels(_) => Pace::Still,
            _ => Pace::RealTime,
        }
    }

    fn save(&mut self, saves: &mut Saves) {
        self.keep_work();
        self.archive.store(saves);
    }

    fn headline(&self) -> Option<Headline> {
        Some(self.archive.headline())
    }
}

/// The ground of a whole-screen panel: its heading, a way back, and its keys.
fn draw_frame(canvas: &mut Canvas, heading: &str, keys: &[(&str, &str)]) {
    canvas.clear(Ramp::Slate.shade(0));
    canvas.panel(Rect::new(2, 3, 316, 181), Ramp::Slate);
    canvas.title(Point::new(160, 11), heading, ACCENT, 2);
    canvas.raised(BACK, Ramp::Slate.shade(2));
    canvas.text(BACK.center().offset(0, -3), "◀ Back", TEXT.centered());
    canvas.key_hints(Point::new(160, 188), keys);
}

fn title_factory() -> Play {
    let level: Level = include_str!("../levels/title.txt")
        .parse()
        .expect("the file is sound");
    let mut board = level.solved_board();
    (0..40).for_each(|_| board.step());
    let mut play = Play::exhibit(Level {
        board,
        solution: Vec::new(),
        ..level
    });
    play.camera = view::camera_in(Rect::new(0, 0, gamekit::WIDTH, 186), play.board().size());
    play
}
