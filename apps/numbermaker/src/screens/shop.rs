//! The hub's upgrades, and what each costs. The factory runs on behind it.

use gamekit::{Button, Canvas, Color, Context, Input, Key, MenuEvent, Point, Ramp, Rect};
use numbermaker_board::hub::{Hub, Order, Upgrade};

use super::{ACCENT, BACK, draw_frame};
use crate::sounds;
use crate::view::bars::{self, TEXT};
use crate::view::{self, art, machines};

const FIRST_ROW: Rect = Rect::new(9, 42, 302, 17);
// Where the columns are.
const TIERS_X: i32 = 92;
const RATE_X: i32 = 150;
const PRICE_X: i32 = 232;
const STORE_X: i32 = 236;

pub struct Shop {
    /// A place in `Upgrade::ALL`.
    selected: usize,
}

fn row(index: usize) -> Rect {
    FIRST_ROW.offset(0, index as i32 * FIRST_ROW.height)
}

impl Shop {
    /// Opens on an upgrade that can be bought, if any can.
    pub fn new(hub: &Hub) -> Self {
        let selected = Upgrade::ALL
            .into_iter()
            .position(|upgrade| hub.can_buy(upgrade));
        Self {
            selected: selected.unwrap_or(0),
        }
    }

    pub fn input(&mut self, input: Input, context: &mut Context) -> Option<MenuEvent<Upgrade>> {
        let count = Upgrade::ALL.len();
        let row_at = |at| (0..count).find(|&index| row(index).contains(at));
        let wanted = match input {
            Input::Press(Key::Q) => return Some(MenuEvent::Quit),
            Input::Press(Key::Escape | Key::H) => return Some(MenuEvent::Back),
            Input::Press(Key::Return | Key::NumpadEnter) => {
                return Some(MenuEvent::Chose(Upgrade::ALL[self.selected]));
            }
            Input::Press(key) | Input::Repeat(key) => match key {
                Key::ArrowUp | Key::W => Some((self.selected + count - 1) % count),
                Key::ArrowDown | Key::S => Some((self.selected + 1) % count),
                _ => None,
            },
            Input::PointerMove(at) => row_at(at),
            Input::PointerPress(Button::Left, at) if BACK.contains(at) => {
                return Some(MenuEvent::Back);
            }
            Input::PointerPress(Button::Left, at) => {
                return row_at(at).map(|index| MenuEvent::Chose(Upgrade::ALL[index]));
            }
            _ => None,
        };
        if let Some(index) = wanted.filter(|&index| index != self.selected) {
            self.selected = index;
            context.play(sounds::PICK);
        }
        None
    }

    pub fn draw(&self, canvas: &mut Canvas, hub: &Hub) {
        draw_frame(
            canvas,
            "UPGRADES",
            &[
                ("↑↓", "Select"),
                ("Enter", "Buy"),
                ("Esc", "Back"),
                ("Q", "Quit"),
            ],
        );
        let (heading, y) = (TEXT.colored(Ramp::Slate.shade(4)).tiny(), FIRST_ROW.y - 7);
        canvas.text(Point::new(RATE_X, y), "A MINUTE", heading.centered());
        canvas.text(Point::new(PRICE_X, y), "PAY IN", heading.right());
        canvas.text(Point::new(STORE_X + 4, y), "STORED / PRICE", heading);
        for (index, upgrade) in Upgrade::ALL.into_iter().enumerate() {
            if index == self.selected {
                canvas.rounded(row(index), ACCENT.shade(1));
            }
            draw_row(canvas, row(index), hub, upgrade);
        }

        let (upgrade, at) = (Upgrade::ALL[self.selected], Point::new(160, 167));
        let pen = TEXT.colored(ACCENT.shade(6)).centered();
        match hub.price(upgrade) {
            _ if !hub.offers(upgrade) => canvas.text(at, "Orders unlock the convertors.", pen),
            None => canvas.text(at, "This is as fast as it gets.", pen),
            Some(_) if hub.can_buy(upgrade) => {
                canvas.text(at, "Enter, or a click, buys it for the whole map.", pen)
            }
            Some(price) => {
                let lack = price.count - hub.stored(price.number);
                canvas.text(
                    at,
                    format_args!(
                        "Deliver the number {} to the hub {lack} more times.",
                        price.number
                    ),
                    pen,
                )
            }
        };
    }
}

fn draw_row(canvas: &mut Canvas, area: Rect, hub: &Hub, upgrade: Upgrade) {
    let (name, icon, ramp) = match upgrade {
        Upgrade::Pipes => ("pipe", art::PIPE_ICON, Ramp::Night),
        Upgrade::Producers => ("producer", art::BOX_ICON.tinted(art::OUTPUT), Ramp::Night),
        Upgrade::Convertor(operation) => (
            art::name(operation),
            art::symbol(operation),
            art::ramp(operation),
        ),
    };
    let at = |x| Point::new(x, area.y + 5);
    let is_offered = hub.offers(upgrade);
    let pen = TEXT.colored(if is_offered {
        Color::WHITE
    } else {
        Ramp::Slate.shade(4)
    });
    let tile = Rect::new(area.x + 3, area.y + 2, 14, 13);
    canvas.rounded(tile, if is_offered { ramp } else { Ramp::Night }.shade(3));
    view::centered_sprite(canvas, tile.center(), icon);
    let (initial, rest) = name.split_at(1);
    canvas.text(
        at(tile.right() + 5),
        format_args!("{}{rest}", initial.to_ascii_uppercase()),
        pen,
    );
    if let (false, Upgrade::Convertor(operation)) = (is_offered, upgrade) {
        canvas.text(
            at(TIERS_X),
            format_args!("Comes with order {}", Order::unlocking(operation)),
            pen,
        );
        return;
    }

    let tier = hub.tier(upgrade);
    for n in 0..Upgrade::TIERS {
        let color = if n < tier {
            Ramp::Lime.shade(5)
        } else {
            Ramp::Slate.shade(3)
        };
        canvas.fill(Rect::at(at(TIERS_X + 5 * n as i32), 4, 7), color);
    }
    let Some(price) = hub.price(upgrade) else {
        canvas.text(at(RATE_X), upgrade.per_minute(tier), pen.centered());
        return;
    };
    let rates = format_args!(
        "{}→{}",
        upgrade.per_minute(tier),
        upgrade.per_minute(tier + 1)
    );
    canvas.text(at(RATE_X), rates, TEXT.centered());
    bars::badge(canvas, at(PRICE_X), price.number);

    let (stored, bar) = (
        hub.stored(price.number),
        Rect::new(STORE_X, area.y + 11, 72, 4),
    );
    let pen = if hub.can_buy(upgrade) {
        pen.colored(Ramp::Lime.shade(6))
    } else {
        TEXT
    };
    let count = format_args!("{}/{}", stored.min(99_999), price.count);
    canvas.text(
        Point::new(bar.center().x, area.y + 3),
        count,
        pen.centered(),
    );
    machines::progress(canvas, bar, stored, price.count);
}
