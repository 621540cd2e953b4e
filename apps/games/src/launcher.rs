//! The launcher's one screen.

use alloc::string::String;
use core::cell::Cell;

use gamekit::{
    Button, Canvas, Color, Context, Game, HEIGHT, Headline, Input, Key, Pace, Pen, Point, Ramp,
    Rect, WIDTH,
};

use crate::cards::{CARDS, PICTURE_SIZE};

const FIRST_CARD: Rect = Rect::new(3, 45, PICTURE_SIZE.x + 6, PICTURE_SIZE.y + 39);
const CARD_PITCH: i32 = 106;
const KEYS: Rect = Rect::new(0, HEIGHT - 14, WIDTH, 14);
const QUIET: Pen = Pen::new(Ramp::Slate.shade(5)).centered();

pub struct Launcher<'main> {
    selected: usize,
    /// What is on the screen, which is drawn again only when that changes.
    drawn: Option<usize>,
    records: [Option<String>; CARDS.len()],
    /// Why the last game did not end well, or empty.
    complaint: String,
    choice: &'main Cell<Option<usize>>,
}

fn card_area(index: usize) -> Rect {
    FIRST_CARD.offset(index as i32 * CARD_PITCH, 0)
}

fn card_at(point: Point) -> Option<usize> {
    (0..CARDS.len()).find(|&index| card_area(index).contains(point))
}

impl<'main> Launcher<'main> {
    pub fn new(selected: usize, complaint: String, choice: &'main Cell<Option<usize>>) -> Self {
        let record = |program| Some(Headline::of(program)?.text).filter(|text| !text.is_empty());
        Self {
            selected,
            drawn: None,
            records: CARDS.map(|card| record(card.program)),
            complaint,
            choice,
        }
    }

    fn select(&mut self, index: usize) {
        if core::mem::replace(&mut self.selected, index) != index {
            self.complaint.clear();
        }
    }

    fn start(&mut self, index: usize, context: &mut Context) {
        self.choice.set(Some(index));
        context.exit();
    }

    fn draw_card(&self, canvas: &mut Canvas, index: usize) {
        let (card, area) = (&CARDS[index], card_area(index));
        let is_selected = index == self.selected;
        canvas.panel(area, if is_selected { card.ramp } else { Ramp::Slate });
        let picture = Rect::at(area.inset(3).corner(), PICTURE_SIZE.x, PICTURE_SIZE.y);
        card.draw_picture(canvas, picture.corner());
        let (mut title, mut record) = (Color::WHITE, card.ramp.shade(6));
        if !is_selected {
            canvas.darken(picture, 1);
            (title, record) = (Ramp::Slate.shade(6), Ramp::Slate.shade(5));
        }
        let at = Point::new(area.center().x, picture.bottom() + 3);
        canvas.text(
            at,
            card.title,
            Pen::new(title).shadowed(Color::BLACK).centered(),
        );
        let text = self.records[index].as_deref().unwrap_or("No record yet");
        let canvas = &mut canvas.clipped(area.inset(3));
        canvas.paragraph(
            at.offset(0, 11),
            picture.width - 4,
            text,
            QUIET.colored(record),
        );
    }
}

impl Game for Launcher<'_> {
    fn input(&mut self, input: Input, context: &mut Context) {
        let count = CARDS.len();
        match input {
            Input::Press(Key::Return | Key::NumpadEnter | Key::Spacebar) => {
                self.start(self.selected, context);
            }
            Input::Press(Key::Q | Key::Escape) => context.exit(),
            Input::Press(key) | Input::Repeat(key) => match key {
                Key::ArrowLeft | Key::ArrowUp | Key::A | Key::W => {
                    self.select((self.selected + count - 1) % count);
                }
                Key::ArrowRight | Key::ArrowDown | Key::D | Key::S | Key::Tab => {
                    self.select((self.selected + 1) % count);
                }
                _ => {}
            },
            Input::PointerMove(at) => self.select(card_at(at).unwrap_or(self.selected)),
            // On the release, so that the game does not take the button for a click of its own.
            Input::PointerRelease(Button::Left, at) if let Some(index) = card_at(at) => {
                self.start(index, context);
            }
            _ => {}
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Context) {
        if self.drawn.replace(self.selected) == Some(self.selected) {
            return;
        }
        for (band, shade) in (0..).zip([0, 1, 2, 3, 3]) {
            let area = Rect::new(0, band * HEIGHT / 5, WIDTH, HEIGHT / 5);
            canvas.fill(area, Ramp::Night.shade(shade));
        }
        let ramps = [Ramp::Red, Ramp::Yellow, Ramp::Lime, Ramp::Cyan];
        canvas.title_in(Point::new(WIDTH / 2, 6), "POME", &ramps, 4);
        (0..CARDS.len()).for_each(|index| self.draw_card(canvas, index));
        let at = Point::new(WIDTH / 2, FIRST_CARD.bottom() + 5);
        match self.complaint.lines().next() {
            None => canvas.text(
                at,
                CARDS[self.selected].about,
                QUIET.colored(Ramp::Slate.shade(6)),
            ),
            Some(line) => {
                let pen = Pen::new(Ramp::Red.shade(5));
                let left = ((WIDTH - pen.width(line)) / 2).max(2);
                canvas.text(Point::new(left, at.y), line, pen)
            }
        };
        canvas.fill(KEYS, Ramp::Slate.shade(0));
        let hints = [
            ("←→", "Select"),
            ("Enter", "Play"),
            ("Ctrl+`", "Monitor"),
            ("Q", "Quit"),
        ];
        canvas.key_hints(Point::new(WIDTH / 2, KEYS.y + 2), &hints);
    }

    fn pace(&self) -> Pace {
        Pace::Still
    }
}
