//! What the menus offer.

use alloc::{format, string::String};

use gamekit::{Menu, Point, Ramp};
use snake_rules::{Side, State};

use crate::history::Games;
use crate::records::{Class, Records};
use crate::round::Round;
use crate::setup::{Choices, Mode, Setting};
use crate::view::skin;

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Start,
    Resume,
    /// Opens the list of unfinished games.
    Shelf,
    Continue(usize),
    Title,
    Quit,
    Setting(Setting),
}

pub fn title(choices: Choices, records: &Records, games: &Games) -> Menu<Item> {
    let (settings, Choices { mode, speed, .. }) = (choices.settings(), choices);
    let class = Class {
        settings,
        speed,
        assisted: mode == Mode::Auto,
    };
    let record = match mode.is_duel() {
        true => tally(mode, records),
        false => format!("★ {} here: {}", class.title(), records.best(class)),
    };
    let players = ["you", "autopilot", "you vs auto", "two players"][mode as usize];
    let mut menu = Menu::new(Ramp::Lime)
        .note(record)
        .choice(Item::Start, "Start");
    if !games.0.games().is_empty() {
        menu = menu.choice(Item::Shelf, "Continue a game");
    }
    menu.setting(Item::Setting(Setting::Rules), "Rules", settings.rules)
        .setting(Item::Setting(Setting::Size), "Field", settings.size)
        .setting(Item::Setting(Setting::Apples), "Apples", settings.apples)
        .setting(Item::Setting(Setting::Rocks), "Rocks", settings.rocks)
        .setting(Item::Setting(Setting::Mode), "Players", players)
        .setting(Item::Setting(Setting::Speed), "Speed", speed)
        .choice(Item::Quit, "Quit")
        .at_least(160)
        .centered_on(Point::new(160, 114))
}

pub fn shelf(games: &Games) -> Menu<Item> {
    let menu = games.0.menu(Ramp::Lime, Item::Continue);
    menu.choice(Item::Title, "Back")
}

pub fn pause(round: &Round) -> Menu<Item> {
    let mut menu = Menu::new(Ramp::Lime).heading("PAUSED");
    if round.unfinished().is_some() {
        menu = menu.note("If you leave, this game is kept.");
    }
    with_exits(
        menu.choice(Item::Resume, "Resume")
            .choice(Item::Start, "Restart"),
    )
}

/// `to_beat` is the best score from before the round.
pub fn over(round: &Round, to_beat: u32) -> Menu<Item> {
    let board = round.board();
    let menu = match board.state() {
        State::Won => Menu::new(Ramp::Yellow).heading("YOU WIN!"),
        _ => Menu::new(Ramp::Red).heading("GAME OVER"),
    };
    let menu = menu.note(format_args!(
        "Score {} in {} moves",
        board.score(),
        board.moves()
    ));
    let whose = round.class().title();
    let menu = match board.score() > to_beat {
        true => menu.note(format_args!("★ {whose} yet here! ★")),
        false => menu.note(format_args!("{whose} here: {to_beat}")),
    };
    with_exits(menu.choice(Item::Start, "Restart"))
}

pub fn duel_over(round: &Round, records: &Records) -> Menu<Item> {
    let (board, mode) = (round.board(), round.mode());
    let menu = match (board.winner(), mode) {
        (None, _) => Menu::new(Ramp::Yellow).heading("A DRAW"),
        (Some(Side::First), Mode::Race) => Menu::new(Ramp::Yellow).heading("YOU WIN!"),
        (Some(Side::Second), Mode::Race) => Menu::new(Ramp::Red).heading("YOU LOSE"),
        (Some(side @ Side::First), _) => Menu::new(skin(side)).heading("GREEN WINS!"),
        (Some(side @ Side::Second), _) => Menu::new(skin(side)).heading("BLUE WINS!"),
    };
    let [first, second] = names(mode);
    let cause = match [Side::First, Side::Second].map(|side| board.has_crashed(side)) {
        [true, true] => "Both crashed".into(),
        [true, false] => format!("{first} crashed"),
        [false, true] => format!("{second} crashed"),
        [false, false] => "Goal reached".into(),
    };
    let (ours, theirs) = (board.score(), board.score_of(Side::Second));
    let menu = menu.note(format_args!("{cause} at {ours} to {theirs}"));
    with_exits(
        menu.note(tally(mode, records))
            .choice(Item::Start, "Play again"),
    )
}

fn names(mode: Mode) -> [&'static str; 2] {
    match mode {
        Mode::Race => ["You", "Autopilot"],
        _ => ["Green", "Blue"],
    }
}

fn tally(mode: Mode, records: &Records) -> String {
    let ([first, second], [ours, theirs]) = (names(mode), records.wins(mode));
    format!("Wins: {first} {ours}, {second} {theirs}")
}

fn with_exits(menu: Menu<Item>) -> Menu<Item> {
    menu.choice(Item::Title, "Main menu")
        .choice(Item::Quit, "Quit")
}
