//! The buttons: a row along the bottom of the screen, and another for a selection.

use gamekit::{Canvas, Color, Key, Pen, Point, Ramp, Rect, Sprite};
use numbermaker_board::Part;
use numbermaker_core::Operation::{self, Add, Divide, Multiply, Power, Subtract};

use crate::play::{Mode, Play};
use crate::tools::{Command, Tool};
use crate::view::{HINTS, TOOLBAR, art};

const TOOL_WIDTH: i32 = 18;
const CONTROL_WIDTH: i32 = 17;
const ACTION_WIDTH: i32 = 62;

enum Face {
    Icon(Sprite),
    Word(&'static str),
}

pub struct ToolButton {
    pub command: Command,
    pub key: Key,
    key_label: &'static str,
    face: Face,
    pub about: &'static str,
}

const fn button(
    command: Command,
    (key, key_label): (Key, &'static str),
    icon: Sprite,
    about: &'static str,
) -> ToolButton {
    ToolButton {
        command,
        key,
        key_label,
        face: Face::Icon(icon),
        about,
    }
}

const fn action(
    command: Command,
    (key, key_label): (Key, &'static str),
    word: &'static str,
    about: &'static str,
) -> ToolButton {
    ToolButton {
        command,
        key,
        key_label,
        face: Face::Word(word),
        about,
    }
}

const fn convertor(
    operation: Operation,
    key: (Key, &'static str),
    about: &'static str,
) -> ToolButton {
    let tool = Tool::Place(Part::Convertor(operation));
    button(Command::Pick(tool), key, art::symbol(operation), about)
}

/// From the left edge.
#[rustfmt::skip]
static TOOLS: [ToolButton; 8] = [
    button(Command::Pick(Tool::Pipe), (Key::Key1, "1"), art::PIPE_ICON, "Pipe: drag from an arrow, or from another pipe"),
    convertor(Add, (Key::Key2, "2"), "Adder: a + b"),
    convertor(Subtract, (Key::Key3, "3"), "Subtractor: a - b"),
    convertor(Multiply, (Key::Key4, "4"), "Multiplier: a × b"),
    convertor(Divide, (Key::Key5, "5"), "Divider: a ÷ b, and the remainder"),
    convertor(Power, (Key::Key6, "6"), "Power: a ^ b"),
    button(Command::Pick(Tool::Place(Part::Producer(0))), (Key::Key7, "7"), art::BOX_ICON.tinted(art::OUTPUT), "Producer of any number"),
    button(Command::Pick(Tool::Place(Part::Consumer(0))), (Key::Key8, "8"), art::BOX_ICON.tinted(art::INPUT), "Consumer of any number"),
];

#[rustfmt::skip]
static UPGRADES: ToolButton = button(Command::Upgrades, (Key::H, "H"), art::UPGRADE_ICON, "Upgrades: spend what the hub has stored");

/// Up to the right edge.
#[rustfmt::skip]
static CONTROLS: [ToolButton; 10] = [
    button(Command::Pick(Tool::Select), (Key::E, "E"), art::SELECT_ICON, "Select an area, to move, copy, turn or delete"),
    button(Command::Paste, (Key::V, "V"), art::PASTE_ICON, "Paste what was copied"),
    button(Command::Pick(Tool::Delete), (Key::X, "X"), art::BIN_ICON, "Delete: right-click does it too"),
    button(Command::Undo, (Key::Z, "Z"), art::UNDO_ICON, "Undo"),
    button(Command::Redo, (Key::Y, "Y"), art::UNDO_ICON.flipped_x(), "Redo"),
    button(Command::Zoom, (Key::Tab, "+"), art::ZOOM_ICON, "Zoom: the wheel, + and - do it too"),
    button(Command::Rewind, (Key::B, "B"), art::REWIND_ICON, "Empty the pipes"),
    button(Command::Pause, (Key::P, "P"), art::PAUSE_ICON, "Pause the numbers, and go on building"),
    button(Command::Fast, (Key::F, "F"), art::FAST_ICON, "Fast-forward"),
    button(Command::Menu, (Key::Escape, ""), art::MENU_ICON, "Menu and keys (Esc)"),
];

/// Shown for a selection. Without one, their keys act on what is under the cursor.
#[rustfmt::skip]
static ACTIONS: [ToolButton; 5] = [
    action(Command::Move, (Key::G, "G"), "Move", "Move it. Its pipes follow."),
    action(Command::Copy, (Key::C, "C"), "Copy", "Copy the machines, and the pipes between them"),
    action(Command::Turn, (Key::R, "R"), "Turn", "Turn it clockwise. Its pipes follow."),
    action(Command::Swap, (Key::T, "T"), "Swap", "Swap the inputs a and b"),
    action(Command::Remove, (Key::X, "X"), "Delete", "Delete it, and every pipe that reaches into it"),
];

fn places(row: Rect, left: i32, width: i32) -> impl Iterator<Item = Rect> {
    (0..).map(move |n| Rect {
        x: left + n * width,
        width,
        ..row
    })
}

/// The buttons of the bottom row that this board offers, and their places.
fn buttons(play: &Play) -> impl Iterator<Item = (&'static ToolButton, Rect)> {
    let supply = match &play.mode {
        Mode::Puzzle { level, .. } => &level.board,
        Mode::Factory { .. } => play.board(),
    };
    let is_offered = |button: &&ToolButton| match button.command {
        Command::Pick(Tool::Place(part)) => supply.spares(part) != Some(0),
        _ => true,
    };
    let controls_left = TOOLBAR.right() - CONTROLS.len() as i32 * CONTROL_WIDTH;
    let upgrades = play.hub().map(|_| {
        (
            &UPGRADES,
            Rect {
                x: controls_left - 34,
                width: 28,
                ..TOOLBAR
            },
        )
    });
    (TOOLS
        .iter()
        .filter(is_offered)
        .zip(places(TOOLBAR, TOOLBAR.x, TOOL_WIDTH)))
    .chain(upgrades)
    .chain(
        CONTROLS
            .iter()
            .zip(places(TOOLBAR, controls_left, CONTROL_WIDTH)),
    )
}

fn actions(play: &Play) -> impl Iterator<Item = (&'static ToolButton, Rect)> {
    let row = HINTS.centered(ACTIONS.len() as i32 * ACTION_WIDTH, HINTS.height - 4);
    let shown = ACTIONS.iter().filter(|_| play.selection.is_some());
    shown.zip(places(row, row.x, ACTION_WIDTH))
}

pub fn button_at(play: &Play, at: Point) -> Option<&'static ToolButton> {
    (buttons(play).chain(actions(play)))
        .find_map(|(button, area)| area.contains(at).then_some(button))
}

pub fn button_for(play: &Play, key: Key) -> Option<&'static ToolButton> {
    (ACTIONS
        .iter()
        .chain(buttons(play).map(|(button, _)| button)))
    .find(|button| button.key == key)
}

pub fn draw(canvas: &mut Canvas, play: &Play) {
    canvas.fill(TOOLBAR, Ramp::Slate.shade(0));
    score(canvas, play);
    for (button, area) in buttons(play).chain(actions(play)) {
        let is_on = match (button.command, play.tool) {
            (Command::Pick(Tool::Place(Part::Producer(_))), Tool::Place(Part::Producer(_)))
            | (Command::Pick(Tool::Place(Part::Consumer(_))), Tool::Place(Part::Consumer(_))) => {
                true
            }
            (Command::Pick(tool), in_hand) => tool == in_hand,
            (Command::Paste, Tool::Carry(load)) => load.source.is_none(),
            (Command::Upgrades, _) => play.can_upgrade(),
            (Command::Pause, _) => play.paused,
            (Command::Fast, _) => play.speed > 1,
            _ => false,
        };
        let is_hovered = play.pointer.is_some_and(|at| area.contains(at));
        canvas.raised(area, Ramp::Slate.shade(if is_hovered { 2 } else { 1 }));
        if is_on {
            canvas.fill(area, Ramp::Slate.shade(2));
            canvas.outline(area, Ramp::Yellow.shade(5));
        }

        let icon = match button.face {
            Face::Icon(icon) => icon,
            Face::Word(word) => {
                let cap = canvas.key(area.corner().offset(5, 3), button.key_label);
                let middle = Point::new((cap.right() + area.right()) / 2, area.y + 4);
                canvas.text(middle, word, Pen::new(Color::WHITE).centered());
                continue;
            }
        };
        let label = Pen::new(Ramp::Slate.shade(5)).tiny();
        canvas.text(area.corner().offset(2, 2), button.key_label, label);
        let shift = if button.key_label.is_empty() { 0 } else { 2 };
        let spares = match button.command {
            Command::Pick(Tool::Place(part)) => play.board().spares(part),
            _ => None,
        };
        let icon = if spares == Some(0) {
            icon.tinted(Ramp::Night)
        } else {
            icon
        };
        let corner = area.centered(icon.width(), icon.height()).corner();
        canvas.sprite(corner.offset(shift, shift), icon);

        // A pip for each that is left.
        for n in 0..spares.unwrap_or(0).min(3) as i32 {
            let pip = Rect::new(area.x + 2, area.bottom() - 4 - 3 * n, 2, 2);
            canvas.fill(pip, Color::WHITE);
        }
    }
}

/// The size of the board against the level's par, between the tools and the controls.
fn score(canvas: &mut Canvas, play: &Play) {
    let Mode::Puzzle { par: par @ 1.., .. } = play.mode else {
        return;
    };
    let size = play.board().built_size();
    let ink = if size <= par {
        Ramp::Lime
    } else {
        Ramp::Orange
    };
    let pen = Pen::new(Ramp::Slate.shade(5)).tiny();
    for (y, name, value, ink) in [(3, "SIZE", size, ink), (10, "PAR", par, Ramp::Slate)] {
        let at = Point::new(5 + 6 * TOOL_WIDTH, TOOLBAR.y + y);
        canvas.text(at, name, pen);
        canvas.text(at.offset(32, 0), value, pen.colored(ink.shade(6)).right());
    }
}
