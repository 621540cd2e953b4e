//! Every level at a glance: which are solved, and how well.

use alloc::{format, string::String};

use gamekit::{Button, Canvas, Color, Context, Input, Key, MenuEvent, Point, Ramp, Rect};
use numbermaker_board::Level;

use super::{ACCENT, BACK, draw_frame};
use crate::saves::Records;
use crate::sounds;
use crate::view::bars::TEXT;

const COLUMNS: u32 = 6;
const PAGE: u32 = COLUMNS * 4;
const TILES: Rect = Rect::new(28, 36, 264, 112);
const PAGE_ARROWS: [(Rect, char, i32); 2] = [
    (Rect::new(8, 78, 16, 26), '◀', -(PAGE as i32)),
    (Rect::new(296, 78, 16, 26), '▶', PAGE as i32),
];

pub struct LevelGrid {
    selected: u32,
    title: String,
    /// A generated level's par is not known until it is opened.
    par: Option<u32>,
}

impl LevelGrid {
    pub fn new(selected: u32) -> Self {
        Self {
            selected,
            title: Level::title_of(selected),
            par: (selected <= Level::LAST_FIXED).then(|| Level::numbered(selected, 0).par()),
        }
    }

    /// The levels of the page, and their places.
    fn tiles(&self) -> impl Iterator<Item = (u32, Rect)> + use<> {
        let first = (self.selected - 1) / PAGE * PAGE + 1;
        let (width, height) = (
            TILES.width / COLUMNS as i32,
            TILES.height / (PAGE / COLUMNS) as i32,
        );
        (first..=first.saturating_add(PAGE - 1)).map(move |level| {
            let (column, row) = ((level - first) % COLUMNS, (level - first) / COLUMNS);
            let corner = TILES
                .corner()
                .offset(column as i32 * width, row as i32 * height);
            (level, Rect::at(corner, width, height).inset(1))
        })
    }

    fn level_at(&self, at: Point) -> Option<u32> {
        self.tiles()
            .find_map(|(level, tile)| tile.contains(at).then_some(level))
    }

    pub fn input(&mut self, input: Input, context: &mut Context) -> Option<MenuEvent<u32>> {
        let stepped = |step: i32| {
            self.selected
                .checked_add_signed(step)
                .filter(|&level| level > 0)
        };
        let wanted = match input {
            Input::Press(Key::Q) => return Some(MenuEvent::Quit),
            Input::Press(Key::Escape) => return Some(MenuEvent::Back),
            Input::Press(Key::Return | Key::NumpadEnter) => {
                return Some(MenuEvent::Chose(self.selected));
            }
            Input::Press(key) | Input::Repeat(key) => match key {
                Key::ArrowLeft | Key::A => stepped(-1),
                Key::ArrowRight | Key::D => stepped(1),
                Key::ArrowUp | Key::W => stepped(-(COLUMNS as i32)),
                Key::ArrowDown | Key::S => stepped(COLUMNS as i32),
                _ => None,
            },
            Input::PointerMove(at) => self.level_at(at),
            Input::PointerPress(Button::Left, at) if BACK.contains(at) => {
                return Some(MenuEvent::Back);
            }
            Input::PointerPress(Button::Left, at) => {
                match PAGE_ARROWS.iter().find(|arrow| arrow.0.contains(at)) {
                    Some(&(_, _, step)) => stepped(step),
                    None => return self.level_at(at).map(MenuEvent::Chose),
                }
            }
            _ => None,
        };
        if let Some(level) = wanted.filter(|&level| level != self.selected) {
            *self = Self::new(level);
            context.play(sounds::PICK);
        }
        None
    }

    pub fn draw(&self, canvas: &mut Canvas, records: &Records) {
        draw_frame(
            canvas,
            "LEVELS",
            &[
                ("←↑↓→", "Select"),
                ("Enter", "Play"),
                ("Esc", "Back"),
                ("Q", "Quit"),
            ],
        );
        let solved = format_args!("{} solved", records.solved.len());
        canvas.text(Point::new(306, 15), solved, TEXT.right());
        for (area, arrow, step) in PAGE_ARROWS {
            if step > 0 || self.selected > PAGE {
                canvas.raised(area, Ramp::Slate.shade(2));
                canvas.text(area.center().offset(0, -4), arrow, TEXT.centered());
            }
        }

        for (level, tile) in self.tiles() {
            let record = records.solved.get(&level);
            let (face, mark) = match record {
                Some(record) if record.over_par() <= 0 => (Ramp::Yellow, Some('★')),
                Some(_) => (Ramp::Green, Some('✓')),
                None => (Ramp::Slate, None),
            };
            canvas.raised(tile, face.shade(if record.is_some() { 1 } else { 2 }));
            if level == self.selected {
                canvas.outline(tile.inset(-1), Color::WHITE);
                canvas.outline(tile, ACCENT.shade(5));
            }
            let pen = TEXT.colored(face.shade(7)).centered();
            let (top, pen) = (
                Point::new(tile.center().x, tile.y),
                if level > 9999 { pen.tiny() } else { pen },
            );
            canvas.text(
                top.offset(0, if record.is_some() { 5 } else { 9 }),
                level,
                pen,
            );
            if let (Some(record), Some(mark)) = (record, mark) {
                let pen = TEXT.colored(face.shade(5));
                canvas.text(tile.corner().offset(3, 15), mark, pen);
                let score = format_args!("{}/{}", record.size, record.par);
                canvas.text(
                    Point::new(tile.right() - 3, tile.y + 17),
                    score,
                    pen.tiny().right(),
                );
            }
        }

        let score = match (records.solved.get(&self.selected), self.par) {
            (Some(record), _) => format!(
                "Your best is {} cells, and par is {}.",
                record.size, record.par
            ),
            (None, Some(par)) => format!("Not solved yet. Par is {par} cells."),
            (None, None) => "Not solved yet. It is made when you open it.".into(),
        };
        canvas.text(
            Point::new(160, 154),
            &self.title,
            TEXT.colored(ACCENT.shade(6)).centered(),
        );
        canvas.text(Point::new(160, 166), score, TEXT.centered());
    }
}
