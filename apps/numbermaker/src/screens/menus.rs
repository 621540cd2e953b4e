//! The title menu, and those that stop a board.

use alloc::format;

use gamekit::{Canvas, Menu, Point, Ramp, Rect};
use numbermaker_board::Level;

use super::ACCENT;
use crate::play::{Mode, Play};
use crate::saves::Archive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Start,
    Level,
    Levels,
    Factory,
    Sandbox,
    Resume,
    Restart,
    Solution,
    OwnBoard,
    Earlier,
    Best,
    Improve,
    Next,
    Upgrades,
    Home,
    Title,
}

#[rustfmt::skip]
const KEYS: [&[(&str, &str)]; 4] = [
    &[("←↑↓→", "Move"), ("Space", "Pipe, or place"), ("1-8", "Tools"), ("X", "Delete")],
    &[("E", "Select"), ("G", "Move"), ("C", "Copy"), ("V", "Paste"), ("R", "Turn"), ("T", "Swap")],
    &[("WASD", "Scroll"), ("+ -", "Zoom"), ("Home", "Centre"), ("Ctrl", "Stride")],
    &[("Z", "Undo"), ("Y", "Redo"), ("P", "Pause"), ("F", "Fast"), ("B", "Empty the pipes")],
];
const KEY_PANEL: Rect = Rect::new(4, 122, 312, 61);

pub fn draw_keys(canvas: &mut Canvas) {
    canvas.panel(KEY_PANEL, Ramp::Slate);
    for (row, keys) in (0..).zip(KEYS) {
        canvas.key_hints(Point::new(160, KEY_PANEL.y + 6 + 13 * row), keys);
    }
}

pub fn title(level: u32, archive: &Archive) -> Menu<Item> {
    let factory = match archive.factory() {
        Some(factory) => format!(
            "Factory: order {}",
            factory.earnings.orders_done.saturating_add(1)
        ),
        None => "Factory".into(),
    };
    Menu::new(ACCENT)
        .choice(
            Item::Start,
            format_args!("Play \"{}\"", Level::title_of(level)),
        )
        .setting(Item::Level, "Level", level)
        .choice(
            Item::Levels,
            format_args!("All levels: {} solved", archive.records().solved.len()),
        )
        .choice(Item::Factory, factory)
        .choice(Item::Sandbox, "Sandbox")
        .centered_on(Point::new(160, 133))
}

pub fn paused(play: &Play, archive: &Archive) -> Menu<Item> {
    let mut menu = Menu::new(ACCENT)
        .heading("PAUSED")
        .choice(Item::Resume, "Resume");
    match &play.mode {
        Mode::Factory { .. } => {
            menu = menu
                .choice(Item::Upgrades, "Upgrades")
                .choice(Item::Home, "Go to the hub");
        }
        Mode::Puzzle { id, level, .. } => {
            menu = menu.choice(Item::Restart, "Start again");
            if play.shows_solution() {
                menu = menu.choice(Item::OwnBoard, "Back to my board");
            } else if !level.solution.is_empty() {
                menu = menu.choice(Item::Solution, "Show a solution");
            }
            if archive
                .draft(*id)
                .is_some_and(|draft| draft.earlier.is_some())
            {
                menu = menu.choice(Item::Earlier, "Bring back my last board");
            }
            if archive.best(*id).is_some() {
                menu = menu.choice(Item::Best, "Bring back my best board");
            }
        }
    }
    menu.choice(Item::Title, "Main menu")
        .centered_on(Point::new(160, KEY_PANEL.y / 2))
}

pub fn solved(size: u32, par: u32, is_new_best: bool) -> Menu<Item> {
    let verdict = match size.abs_diff(par) {
        0 => "★ right on par".into(),
        under if size < par => format!("★ {under} under par"),
        over => format!("{over} over par"),
    };
    let best = if is_new_best { ". A new best!" } else { "" };
    Menu::new(Ramp::Lime)
        .heading("SOLVED!")
        .note(format_args!("{size} cells: {verdict}{best}"))
        .choice(Item::Next, "Next level")
        .choice(Item::Improve, "Improve this board")
        .choice(Item::Levels, "Choose a level")
        .centered_on(Point::new(160, 141))
}

pub fn solution_shown() -> Menu<Item> {
    Menu::new(ACCENT)
        .note("That is one way. Now try your own.")
        .choice(Item::OwnBoard, "Back to my board")
        .choice(Item::Resume, "Keep looking")
        .choice(Item::Next, "Skip to the next level")
        .centered_on(Point::new(160, 152))
}
