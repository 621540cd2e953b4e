//! What is chosen before a round, by flags or in the menu.

use core::{ops::RangeInclusive, time::Duration};

use gamekit::{Flags, Save};
use serde::{Deserialize, Serialize};
use snake_rules::{Rules, Settings, Size};

/// The sizes in the menu. The autopilot is sure of them all.
const SIZES: [Size; 12] = [
    Size::new(8, 6),
    Size::new(14, 8),
    Size::new(16, 10),
    Size::new(10, 20),
    Size::new(20, 12),
    Size::new(32, 18),
    Size::new(32, 20),
    Size::new(40, 22),
    Size::new(30, 30),
    Size::new(52, 30),
    Size::new(64, 36),
    Size::new(80, 44),
];

gamekit::choices! {
    /// Who plays.
    pub enum Mode {
        Solo = "solo",
        Auto = "auto",
        /// Against the autopilot.
        Race = "race",
        /// Two on one keyboard.
        Versus = "versus",
    }
}

gamekit::choices! {
    pub enum Speed {
        Slow = "slow",
        Normal = "normal",
        Fast = "fast",
        Wild = "wild",
    }
}

impl Mode {
    pub fn is_duel(self) -> bool {
        matches!(self, Self::Race | Self::Versus)
    }
}

impl Speed {
    pub fn move_time(self) -> Duration {
        Duration::from_millis([180, 120, 80, 60][self as usize])
    }
}

/// What the menu sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    rules: Rules,
    /// For each of the rules. A small field has fewer apples and rocks than are wished
    /// for here, so that they come back with a larger one.
    wishes: [Settings; 2],
    pub mode: Mode,
    pub speed: Speed,
}

impl Save for Choices {
    const NAME: &'static str = "settings";
    const VERSION: u32 = 1;
}

impl Choices {
    /// With the usual field for the other rules.
    pub fn only(wish: Settings, mode: Mode, speed: Speed) -> Self {
        let mut wishes = [Rules::Arcade, Rules::Classic].map(Settings::new);
        wishes[wish.rules as usize] = wish;
        Self {
            rules: wish.rules,
            wishes,
            mode,
            speed,
        }
    }

    /// Always valid.
    pub fn settings(&self) -> Settings {
        self.wishes[self.rules as usize].clamped()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub(crate) choices: Choices,
    /// Whether any flag made a choice. The saved ones are then left out.
    pub(crate) is_from_flags: bool,
    pub(crate) turbo: bool,
    /// The menu offers the size that it started with, too.
    first_size: Size,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Rules,
    Size,
    Apples,
    Rocks,
    Mode,
    Speed,
}

impl Setup {
    /// Defaults shrink to fit a small field, but a number that was asked for must fit.
    pub fn from_flags(flags: &mut Flags) -> Self {
        let rules = flags.value(
            "--rules",
            "arcade|classic",
            "edges that wrap, or walls that kill",
        );
        let size = flags.value("--size", "WxH", "the field in cells, from 4x4 to 80x45");
        let mut wish = Settings::new(rules.unwrap_or_default());
        wish.size = size.unwrap_or(wish.size);

        let rocks = flags.number("--obstacles", wish.rock_range(), "how many rocks there are");
        wish.rocks = rocks.unwrap_or(wish.rocks);
        let apples = flags.number(
            "--apples",
            wish.clamped().apple_range(),
            "how many apples there are at a time",
        );
        wish.apples = apples.unwrap_or(wish.apples);

        let speed = flags.value("--speed", "SPEED", "slow, normal, fast or wild");
        let mode = flags.value(
            "--mode",
            "MODE",
            "solo, auto, race the autopilot, or versus",
        );
        let auto = flags.switch("--auto", "let the autopilot play");
        let mode = mode.or(auto.then_some(Mode::Auto));

        Self {
            choices: Choices::only(
                wish,
                mode.unwrap_or(Mode::Solo),
                speed.unwrap_or(Speed::Normal),
            ),
            is_from_flags: (rules, size, rocks, apples, speed, mode) != Default::default(),
            turbo: flags.switch("--turbo", "do not wait between moves"),
            first_size: wish.size,
        }
    }

    pub(crate) fn restore(&mut self, choices: Choices) {
        self.choices = choices;
        self.first_size = choices.settings().size;
    }

    /// Moves a setting one step down (-1) or up (1).
    pub(crate) fn adjust(&mut self, setting: Setting, step: i32) {
        let choices = &mut self.choices;
        let shown = choices.settings();
        let wish = &mut choices.wishes[choices.rules as usize];
        let stepped = |count: usize, range: RangeInclusive<usize>| {
            count
                .saturating_add_signed(step as isize)
                .clamp(*range.start(), *range.end())
        };
        match setting {
            Setting::Rules if choices.rules == Rules::Arcade => choices.rules = Rules::Classic,
            Setting::Rules => choices.rules = Rules::Arcade,
            Setting::Size => wish.size = next_size(shown.size, step, self.first_size),
            Setting::Apples => wish.apples = stepped(shown.apples, shown.apple_range()),
            Setting::Rocks => wish.rocks = stepped(shown.rocks, shown.rock_range()),
            Setting::Mode => choices.mode = choices.mode.stepped(step),
            Setting::Speed => choices.speed = choices.speed.stepped(step),
        }
    }
}

fn next_size(size: Size, step: i32, extra: Size) -> Size {
    let order = |size: &Size| (size.area(), size.width);
    let sizes = SIZES.into_iter().chain([extra]);
    let next = if step > 0 {
        sizes
            .filter(|next| order(next) > order(&size))
            .min_by_key(order)
    } else {
        sizes
            .filter(|next| order(next) < order(&size))
            .max_by_key(order)
    };
    next.unwrap_or(size)
}
