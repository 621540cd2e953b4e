//! Menus, worked by keys or by pointer.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;

use crate::panel::hints_width;
use crate::{
    Button, Canvas, Color, Context, HEIGHT, Input, Key, Pen, Point, Ramp, Rect, Tune, WIDTH,
};

const BLIP: Tune = Tune::new(120, "E5:30");

const MIN_WIDTH: i32 = 150;
const PADDING: i32 = 6;
const HEADING_HEIGHT: i32 = 22;
const NOTE_HEIGHT: i32 = 11;
const ROW_HEIGHT: i32 = 13;
/// Each arrow of a setting has a box this wide.
const ARROW_WIDTH: i32 = 12;
const MIN_VALUE_WIDTH: i32 = 40;
/// The strip along the bottom of the screen that shows the keys.
const KEYS: Rect = Rect::new(0, HEIGHT - 14, WIDTH, 14);
const TEXT: Pen = Pen::new(Ramp::Slate.shade(6));

/// A panel of choices and settings, with its keys along the bottom of the
/// screen. Each row has an `Id` of the game's choosing. Twelve rows fit, or ten
/// under a heading.
///
/// ```
/// use gamekit::{Context, Input, Key, Menu, MenuEvent, Ramp};
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// enum Item { Start, Level }
///
/// let mut menu = Menu::new(Ramp::Cyan).choice(Item::Start, "Start").setting(Item::Level, "Level", 1);
/// let mut press = |key| menu.input(Input::Press(key), &mut Context::default());
/// assert_eq!(press(Key::Return), Some(MenuEvent::Chose(Item::Start)));
/// assert_eq!(press(Key::ArrowDown), None);
/// assert_eq!(press(Key::ArrowRight), Some(MenuEvent::Adjusted(Item::Level, 1)));
/// menu.set(Item::Level, 2);
/// ```
#[derive(Clone, Debug)]
pub struct Menu<Id> {
    accent: Ramp,
    heading: Option<String>,
    /// With the value, if it is a fact.
    notes: Vec<(String, Option<String>)>,
    rows: Vec<Row<Id>>,
    selected: usize,
    center: Point,
    min_width: i32,
}

#[derive(Clone, Debug)]
struct Row<Id> {
    id: Id,
    label: String,
    /// Only a setting has one.
    value: Option<String>,
    /// What an entry shows on its right.
    detail: Option<String>,
}

/// What the player asked of a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuEvent<Id> {
    /// Enter, or a click, on a choice.
    Chose(Id),
    /// A setting should go down by one (-1) or up by one (1).
    Adjusted(Id, i32),
    /// Escape. A pause menu resumes; most others ignore it.
    Back,
    /// Q. The game should [exit](Context::exit).
    Quit,
}

impl<Id: Copy + PartialEq> Menu<Id> {
    /// An empty menu in the middle of the screen.
    pub fn new(accent: Ramp) -> Self {
        let center = Point::new(WIDTH / 2, KEYS.y / 2);
        Self {
            accent,
            heading: None,
            notes: Vec::new(),
            rows: Vec::new(),
            selected: 0,
            center,
            min_width: MIN_WIDTH,
        }
    }

    /// With large letters at the top.
    pub fn heading(self, heading: impl Display) -> Self {
        Self {
            heading: Some(heading.to_string()),
            ..self
        }
    }

    /// With a line of text above the rows.
    pub fn note(mut self, note: impl Display) -> Self {
        self.notes.push((note.to_string(), None));
        self
    }

    /// With a line above the rows that has a name on the left and a value on the right.
    pub fn fact(mut self, name: impl Display, value: impl Display) -> Self {
        self.notes.push((name.to_string(), Some(value.to_string())));
        self
    }

    /// With a row that Enter chooses.
    pub fn choice(mut self, id: Id, label: impl Display) -> Self {
        self.rows.push(Row {
            id,
            label: label.to_string(),
            value: None,
            detail: None,
        });
        self
    }

    /// With a row that Enter chooses, and that shows `detail` on its right.
    pub fn entry(mut self, id: Id, label: impl Display, detail: impl Display) -> Self {
        self.rows.push(Row {
            id,
            label: label.to_string(),
            value: None,
            detail: Some(detail.to_string()),
        });
        self
    }

    /// With a row that Left and Right adjust.
    pub fn setting(mut self, id: Id, label: impl Display, value: impl Display) -> Self {
        self.rows.push(Row {
            id,
            label: label.to_string(),
            value: Some(value.to_string()),
            detail: None,
        });
        self
    }

    /// With the middle of its panel at `center`.
    pub fn centered_on(self, center: Point) -> Self {
        Self { center, ..self }
    }

    /// With a panel at least this wide, so that it keeps its size as its text changes.
    pub fn at_least(self, min_width: i32) -> Self {
        Self { min_width, ..self }
    }

    /// Changes the value that a setting shows.
    pub fn set(&mut self, id: Id, value: impl Display) {
        if let Some(row) = self.rows.iter_mut().find(|row| row.id == id) {
            row.value = Some(value.to_string());
        }
    }

    /// Moves the highlight to a row. It starts on the first.
    pub fn select(&mut self, id: Id) {
        self.selected = self
            .rows
            .iter()
            .position(|row| row.id == id)
            .unwrap_or(self.selected);
    }

    /// The highlighted row.
    pub fn selected(&self) -> Option<Id> {
        self.rows.get(self.selected).map(|row| row.id)
    }

    /// Acts on some input. Arrows and WASD move and adjust. Enter on a setting
    /// chooses the menu's first choice, so a game starts from any row.
    pub fn input(&mut self, input: Input, context: &mut Context) -> Option<MenuEvent<Id>> {
        let before = self.selected;
        let event = match input {
            Input::Press(Key::Q) => Some(MenuEvent::Quit),
            Input::Press(Key::Escape) => Some(MenuEvent::Back),
            Input::Press(Key::Return | Key::NumpadEnter) => self.choose(),
            Input::Press(key) | Input::Repeat(key) => self.arrow(key),
            Input::PointerMove(at) => self.point(at).and(None),
            Input::PointerPress(Button::Left, at) => self.click(at),
            _ => None,
        };
        if self.selected != before || matches!(event, Some(MenuEvent::Adjusted(..))) {
            context.play(BLIP);
        }
        event
    }

    fn choose(&self) -> Option<MenuEvent<Id>> {
        let mut rows = self.rows.get(self.selected).into_iter().chain(&self.rows);
        rows.find(|row| row.value.is_none())
            .map(|row| MenuEvent::Chose(row.id))
    }

    fn adjust(&self, step: i32) -> Option<MenuEvent<Id>> {
        let row = self.rows.get(self.selected)?;
        row.value
            .is_some()
            .then_some(MenuEvent::Adjusted(row.id, step))
    }

    fn arrow(&mut self, key: Key) -> Option<MenuEvent<Id>> {
        let count = self.rows.len().max(1);
        match key {
            Key::ArrowLeft | Key::A => return self.adjust(-1),
            Key::ArrowRight | Key::D => return self.adjust(1),
            Key::ArrowUp | Key::W => self.selected = (self.selected + count - 1) % count,
            Key::ArrowDown | Key::S => self.selected = (self.selected + 1) % count,
            _ => {}
        }
        None
    }

    /// Selects the row under the pointer, and returns its place.
    fn point(&mut self, at: Point) -> Option<Rect> {
        let (index, area) = self
            .row_areas()
            .enumerate()
            .find(|(_, area)| area.contains(at))?;
        self.selected = index;
        Some(area)
    }

    fn click(&mut self, at: Point) -> Option<MenuEvent<Id>> {
        let row = self.point(at)?;
        let step = if at.x < self.value_area(row).center().x {
            -1
        } else {
            1
        };
        self.adjust(step).or_else(|| self.choose())
    }

    /// The rectangle that the panel covers.
    pub fn area(&self) -> Rect {
        let line = |left: &str, right: &Option<String>| {
            TEXT.width(left)
                + right
                    .as_ref()
                    .map_or(0, |right| PADDING + TEXT.width(right))
        };
        let label = |row: &Row<Id>| {
            line(&row.label, &row.detail) + row.value.as_ref().map_or(0, |_| self.value_width())
        };
        let notes = self.notes.iter().map(|(note, value)| line(note, value));
        let heading = self
            .heading
            .iter()
            .map(|heading| crate::title::width(heading, 2));
        let widest = self
            .rows
            .iter()
            .map(label)
            .chain(notes)
            .chain(heading)
            .max();
        let width = (widest.unwrap_or(0) + 4 * PADDING).max(self.min_width);
        let heading = self.heading.as_ref().map_or(0, |_| HEADING_HEIGHT);
        let notes =
            self.notes.len() as i32 * NOTE_HEIGHT + if self.notes.is_empty() { 0 } else { 3 };
        let height = heading + notes + self.rows.len() as i32 * ROW_HEIGHT + 2 * PADDING;
        Rect::at(self.center.offset(-width / 2, -height / 2), width, height)
    }

    fn row_areas(&self) -> impl Iterator<Item = Rect> + use<Id> {
        let inside = self.area().inset(PADDING);
        let row = move |from_bottom| {
            Rect::new(
                inside.x,
                inside.bottom() - from_bottom * ROW_HEIGHT,
                inside.width,
                ROW_HEIGHT,
            )
        };
        (1..=self.rows.len() as i32).rev().map(row)
    }

    fn value_width(&self) -> i32 {
        let values = self.rows.iter().filter_map(|row| row.value.as_ref());
        values
            .map(|value| TEXT.width(value))
            .fold(MIN_VALUE_WIDTH, i32::max)
            + 2 * ARROW_WIDTH
    }

    fn value_area(&self, row: Rect) -> Rect {
        let width = self.value_width();
        Rect {
            x: row.right() - width,
            width,
            ..row
        }
    }

    /// Draws the panel, and the keys over the bottom 14 rows of the screen.
    pub fn draw(&self, canvas: &mut Canvas, context: &Context) {
        let area = self.area();
        canvas.panel(area, Ramp::Slate);
        let mut at = Point::new(area.center().x, area.y + PADDING);
        if let Some(heading) = &self.heading {
            canvas.title(at.offset(0, 1), heading, self.accent, 2);
            at.y += HEADING_HEIGHT;
        }
        let bright = TEXT.colored(self.accent.shade(6));
        for (note, value) in &self.notes {
            let reach = area.width / 2 - PADDING - 4;
            if let Some(value) = value {
                canvas.text(
                    at.offset(-reach, 2),
                    note,
                    TEXT.colored(Ramp::Slate.shade(5)),
                );
                canvas.text(at.offset(reach, 2), value, bright.right());
            } else {
                canvas.text(at.offset(0, 2), note, bright.centered());
            }
            at.y += NOTE_HEIGHT;
        }
        for (index, (row, area)) in self.rows.iter().zip(self.row_areas()).enumerate() {
            self.draw_row(canvas, row, area, index == self.selected);
        }
        self.draw_keys(canvas, context);
    }

    fn draw_row(&self, canvas: &mut Canvas, row: &Row<Id>, area: Rect, selected: bool) {
        let (mut pen, mut arrows) = (TEXT, TEXT.colored(Ramp::Slate.shade(3)));
        if selected {
            canvas.rounded(area, self.accent.shade(2));
            pen = TEXT.colored(Color::WHITE).shadowed(self.accent.shade(0));
            arrows = TEXT.colored(self.accent.shade(6));
        }
        let at = |x| Point::new(x, area.y + 3);
        if let Some(detail) = &row.detail {
            canvas.text(at(area.x + 4), &row.label, pen);
            canvas.text(
                at(area.right() - 4),
                detail,
                pen.colored(self.accent.shade(6)).right(),
            );
            return;
        }
        let Some(value) = &row.value else {
            canvas.text(at(area.center().x), &row.label, pen.centered());
            return;
        };
        let slot = self.value_area(area);
        canvas.text(at(area.x + 4), &row.label, pen);
        canvas.text(at(slot.center().x), value, pen.centered());
        canvas.text(at(slot.x + ARROW_WIDTH / 2), '◀', arrows.centered());
        canvas.text(at(slot.right() - ARROW_WIDTH / 2), '▶', arrows.centered());
    }

    fn draw_keys(&self, canvas: &mut Canvas, context: &Context) {
        let has_settings = self.rows.iter().any(|row| row.value.is_some());
        let mut hints = Vec::from([("↑↓", "Select")]);
        hints.extend(has_settings.then_some(("←→", "Change")));
        let mute = if context.is_muted() { "Unmute" } else { "Mute" };
        hints.extend([("Enter", "Choose"), ("M", mute), ("Q", "Quit")]);
        debug_assert!(hints_width(&hints) <= KEYS.width);
        canvas.fill(KEYS, Ramp::Slate.shade(0));
        canvas.key_hints(Point::new(WIDTH / 2, KEYS.y + 2), &hints);
    }
}
