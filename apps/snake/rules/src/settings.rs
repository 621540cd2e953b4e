//! What a player chooses before a game, and the limits of each choice.

use core::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Size;

const MAX_APPLES: usize = 20;
const MAX_GOAL: usize = 20;

/// A rule set. It prints and parses as `arcade` or `classic`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rules {
    #[default]
    Arcade,
    Classic,
}

impl Rules {
    /// Whether opposite edges meet. If not, they kill.
    pub const fn wraps(self) -> bool {
        matches!(self, Self::Arcade)
    }

    /// Whether an apple makes the snake longer as it is eaten. If not, it stays
    /// in its cell as a bulge, and the tail waits there for one move.
    pub const fn grows_at_once(self) -> bool {
        matches!(self, Self::Classic)
    }

    /// Whether the head may enter the cell that the tail is leaving.
    pub const fn may_follow_tail(self) -> bool {
        matches!(self, Self::Arcade)
    }

    pub const fn starting_length(self) -> usize {
        match self {
            Self::Arcade => 3,
            Self::Classic => 1,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Arcade => "arcade",
            Self::Classic => "classic",
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rules {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        [Self::Arcade, Self::Classic]
            .into_iter()
            .find(|rules| rules.name() == text)
            .ok_or(SettingsError::Rules)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Settings {
    pub rules: Rules,
    pub size: Size,
    /// How many apples lie on the field at a time.
    pub apples: usize,
    /// How many rocks there are. Each covers 2x2 cells.
    pub rocks: usize,
}

impl Settings {
    /// The usual game under `rules`.
    pub const fn new(rules: Rules) -> Self {
        let (size, apples, rocks) = match rules {
            Rules::Arcade => (Size::new(32, 18), 5, 4),
            Rules::Classic => (Size::new(10, 20), 1, 0),
        };
        Self {
            rules,
            size,
            apples,
            rocks,
        }
    }

    /// How many rocks this size allows: up to a quarter of the field.
    pub fn rock_range(&self) -> RangeInclusive<usize> {
        0..=usize::from(self.size.width / 2) * usize::from(self.size.height / 2) / 4
    }

    /// How many apples fit beside the rocks and the new snake.
    pub fn apple_range(&self) -> RangeInclusive<usize> {
        let room = self.capacity().saturating_sub(self.rules.starting_length());
        1..=room.clamp(1, MAX_APPLES)
    }

    /// The number of cells without a rock, which is the length that wins.
    pub fn capacity(&self) -> usize {
        self.size
            .area()
            .saturating_sub(self.rocks.saturating_mul(4))
    }

    /// The score that wins a duel. It is lower on a small field, where both must fit.
    pub fn goal(&self) -> u32 {
        MAX_GOAL.min(self.capacity() / 4) as u32
    }

    /// Whether the field without its rocks has a Hamiltonian cycle. Between walls, a cycle
    /// alternates between the colours of a chessboard, so it has an even number of cells.
    pub fn has_cycle(&self) -> bool {
        self.rules.wraps() || self.size.area().is_multiple_of(2)
    }

    pub fn validate(&self) -> Result<(), SettingsError> {
        let size = self.size.validate()?;
        if !self.rock_range().contains(&self.rocks) {
            let max = *self.rock_range().end();
            return Err(SettingsError::Rocks { size, max });
        }
        if !self.apple_range().contains(&self.apples) {
            let max = *self.apple_range().end();
            return Err(SettingsError::Apples { size, max });
        }
        Ok(())
    }

    /// The nearest valid settings, for a menu in which one choice limits another.
    #[must_use]
    pub fn clamped(mut self) -> Self {
        self.size.width = self.size.width.clamp(Size::MIN.width, Size::MAX.width);
        self.size.height = self.size.height.clamp(Size::MIN.height, Size::MAX.height);
        self.rocks = self.rocks.min(*self.rock_range().end());
        self.apples = self.apples.clamp(1, *self.apple_range().end());
        self
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Rules::default())
    }
}

/// A setting that is out of range. It prints what is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsError {
    Rules,
    Size,
    Apples { size: Size, max: usize },
    Rocks { size: Size, max: usize },
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules => write!(f, "rules must be arcade or classic"),
            Self::Size => write!(f, "size must be WxH, from {} to {}", Size::MIN, Size::MAX),
            Self::Apples { size, max } => {
                write!(f, "apples must be from 1 to {max} on this {size} field")
            }
            Self::Rocks { size, max } => {
                write!(f, "obstacles must be from 0 to {max} on this {size} field")
            }
        }
    }
}

impl core::error::Error for SettingsError {}
