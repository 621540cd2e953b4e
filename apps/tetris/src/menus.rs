//! What each menu offers.

use alloc::format;

use gamekit::{Menu, Point, Ramp, WIDTH};

use crate::keys::{Keys, SLOTS};
use crate::records::{self, PLACES, Records, stopwatch};
use crate::round::Round;
use crate::saved::Games;
use crate::settings::{Mode, Setting, Settings, Setup};

const ACCENT: Ramp = Ramp::Cyan;

#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Title,
    Shelf,
    Records,
    Settings,
    Keys,
    /// Waiting for a key for this slot.
    Binding(usize),
    Pause,
    Results,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Start,
    Continue(usize),
    Open(Page),
    /// To the page before, or from a pause to the game.
    Back,
    Level,
    Mode,
    Setting(Setting),
    ResetKeys,
    Quit,
}

pub fn title(setup: Setup, records: &Records, games: &Games) -> Menu<Item> {
    let menu = Menu::new(ACCENT).note(setup.mode.about());
    let mut menu = match records.table(setup.mode).first() {
        Some(best) => menu.note(format_args!(
            "★ Best {}",
            records::result(setup.mode, best.stats)
        )),
        None => menu.note("No record yet"),
    };
    menu = menu.choice(Item::Start, "Start");
    if !games.0.games().is_empty() {
        menu = menu.choice(Item::Open(Page::Shelf), "Continue a game");
    }
    menu.setting(Item::Level, "Starting level", setup.level)
        .setting(Item::Mode, "Mode", setup.mode)
        .choice(Item::Open(Page::Records), "Records")
        .choice(Item::Open(Page::Settings), "Settings")
        .choice(Item::Quit, "Quit")
        .at_least(170)
        .centered_on(Point::new(WIDTH / 2, 121))
}

pub fn shelf(games: &Games) -> Menu<Item> {
    games
        .0
        .menu(ACCENT, Item::Continue)
        .choice(Item::Back, "Back")
}

pub fn records(mode: Mode, records: &Records) -> Menu<Item> {
    let mut menu = Menu::new(ACCENT).heading("RECORDS");
    for place in 0..PLACES {
        let number = place + 1;
        menu = match records.table(mode).get(place) {
            None => menu.fact(format_args!("{number}."), "-"),
            Some(record) => {
                let (stats, level) = (record.stats, record.first_level);
                let story = match mode {
                    Mode::Sprint => format!("{} pieces", stats.pieces),
                    _ => format!("{} lines", stats.lines),
                };
                menu.fact(
                    format_args!("{number}. {story} from level {level}"),
                    records::result(mode, stats),
                )
            }
        };
    }
    menu.setting(Item::Mode, "Mode", mode)
        .choice(Item::Back, "Back")
        .at_least(210)
}

pub fn settings(settings: &Settings) -> Menu<Item> {
    use Setting::{Effects, Music, RepeatDelay, RepeatRate, SoftDrop};
    let mut menu = Menu::new(ACCENT).heading("SETTINGS");
    for setting in [RepeatDelay, RepeatRate, SoftDrop, Music, Effects] {
        let (name, value) = settings.describe(setting);
        menu = menu.setting(Item::Setting(setting), name, value);
    }
    menu.choice(Item::Open(Page::Keys), "Keys")
        .choice(Item::Back, "Back")
        .at_least(170)
}

pub fn keys(keys: &Keys, binding: Option<usize>, can_undo: bool) -> Menu<Item> {
    let mut menu = Menu::new(ACCENT).note(match binding {
        Some(_) => "Any key will do but M and Ctrl.",
        None => "Choose an action to give it a key.",
    });
    for (slot, (_, name, _)) in SLOTS.into_iter().enumerate() {
        let key = if binding == Some(slot) {
            "Press a key..."
        } else {
            keys.label(slot)
        };
        menu = menu.entry(Item::Open(Page::Binding(slot)), name, key);
    }
    let reset = if can_undo {
        "Back to my own keys"
    } else {
        "Use the usual keys"
    };
    menu.choice(Item::ResetKeys, reset)
        .choice(Item::Back, "Back")
        .at_least(200)
}

/// It fits between the panels, and so leaves the figures in view.
pub fn pause() -> Menu<Item> {
    let menu = Menu::new(ACCENT).heading("PAUSED").at_least(0);
    let menu = menu
        .choice(Item::Back, "Resume")
        .choice(Item::Start, "Restart");
    with_exits(menu.choice(Item::Open(Page::Settings), "Settings"))
}

pub fn results(round: &Round, records: &Records) -> Menu<Item> {
    let (game, mode) = (round.game(), round.setup().mode);
    let stats = game.stats();
    let menu = match (game.is_won(), mode) {
        (false, _) => Menu::new(Ramp::Red).heading("GAME OVER"),
        (true, Mode::Ultra) => Menu::new(Ramp::Yellow).heading("TIME UP!"),
        (true, _) => Menu::new(Ramp::Yellow).heading("FINISHED!"),
    };
    let best = records
        .to_beat(mode, round.id())
        .map(|best| records::result(mode, best));
    let verdict = match (records.place(mode, round.id()), best) {
        (Some(0), _) => format!("★ Your best {mode} game ★"),
        (Some(place), Some(best)) => format!("Number {}. Your best is {best}", place + 1),
        (_, Some(best)) => format!("Your best is {best}"),
        (_, None) => "No record yet".into(),
    };
    let pace = u128::from(stats.pieces) * 100_000 / stats.time.as_millis().max(1);
    let menu = menu
        .note(verdict)
        .fact("Score", stats.score)
        .fact("Time", stopwatch(stats.time))
        .fact(
            "Lines",
            format_args!("{}, on level {}", stats.lines, game.level().number()),
        )
        .fact(
            "Pieces",
            format_args!(
                "{}, at {}.{:02} a second",
                stats.pieces,
                pace / 100,
                pace % 100
            ),
        )
        .fact("Tetrises", stats.tetrises)
        .fact("T-spins", stats.t_spins)
        .fact("Longest combo", stats.longest_combo);
    with_exits(menu.choice(Item::Start, "Play again").at_least(180))
}

fn with_exits(menu: Menu<Item>) -> Menu<Item> {
    menu.choice(Item::Open(Page::Title), "Main menu")
        .choice(Item::Quit, "Quit")
}
