//! What the player can choose, and the program keeps.

use alloc::{format, string::String};
use core::time::Duration;

use gamekit::{Flags, Save};
use serde::{Deserialize, Serialize};
use tetris_rules::{Goal, Handling, Level};

use crate::keys::Keys;

const REPEAT_DELAYS: &[u32] = &[50, 67, 83, 100, 117, 133, 150, 167, 200, 250, 300];
const REPEAT_PERIODS: &[u32] = &[1, 8, 17, 25, 33, 42, 50, 67, 83, 100];
const SOFT_DROPS: &[u32] = &[5, 10, 20, 40, INSTANT];
const INSTANT: u32 = u32::MAX;

gamekit::choices! {
    pub enum Mode {
        Marathon = "marathon",
        Sprint = "sprint",
        Ultra = "ultra",
        Endless = "endless",
    }
}

impl Mode {
    pub fn goal(self) -> Goal {
        match self {
            Self::Marathon => Goal::Marathon(150),
            Self::Sprint => Goal::Sprint(40),
            Self::Ultra => Goal::Ultra(Duration::from_secs(120)),
            Self::Endless => Goal::Endless,
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Marathon => "150 lines, as the speed rises",
            Self::Sprint => "40 lines, against the clock",
            Self::Ultra => "Two minutes to score",
            Self::Endless => "Play for as long as you last",
        }
    }
}

/// The kind of game to start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub(crate) mode: Mode,
    pub(crate) level: u32,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            mode: Mode::Endless,
            level: Level::FIRST.number(),
        }
    }
}

impl Setup {
    /// `None` if no flag chooses one.
    pub fn from_flags(flags: &mut Flags) -> Option<Self> {
        let levels = Level::FIRST.number()..=Level::FASTEST.number();
        let level = flags.number("--level", levels, "start on this level, from 1 to 20");
        let mode = flags.value("--mode", "MODE", "marathon, sprint, ultra or endless");
        let default = Self::default();
        (level.is_some() || mode.is_some()).then_some(Self {
            mode: mode.unwrap_or(default.mode),
            level: level.unwrap_or(default.level),
        })
    }

    pub(crate) fn first_level(self) -> Level {
        Level::new(self.level).unwrap_or(Level::FIRST)
    }

    pub(crate) fn adjust_level(&mut self, step: i32) {
        let level = Level::new(self.level.saturating_add_signed(step));
        self.level = level.map_or(self.level, Level::number);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    RepeatDelay,
    RepeatRate,
    SoftDrop,
    Music,
    Effects,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// As last chosen in the menu.
    pub setup: Setup,
    repeat_delay_ms: u32,
    repeat_period_ms: u32,
    soft_drop: u32,
    pub music: bool,
    pub effects: bool,
    pub keys: Keys,
}

impl Save for Settings {
    const NAME: &'static str = "settings";
    const VERSION: u32 = 1;

    fn is_valid(&self) -> bool {
        let numbers = [self.repeat_delay_ms, self.repeat_period_ms, self.soft_drop];
        !numbers.contains(&0) && Level::new(self.setup.level).is_some()
    }
}

impl Default for Settings {
    fn default() -> Self {
        let usual = Handling::default();
        Self {
            setup: Setup::default(),
            repeat_delay_ms: usual.repeat_delay.as_millis() as u32,
            repeat_period_ms: usual.repeat_period.as_millis() as u32,
            soft_drop: usual.soft_drop,
            music: true,
            effects: true,
            keys: Keys::default(),
        }
    }
}

impl Settings {
    pub fn handling(&self) -> Handling {
        Handling {
            repeat_delay: Duration::from_millis(self.repeat_delay_ms.into()),
            repeat_period: Duration::from_millis(self.repeat_period_ms.into()),
            soft_drop: self.soft_drop,
        }
    }

    /// Moves a setting one step down (-1) or up (1).
    pub fn adjust(&mut self, setting: Setting, step: i32) {
        let (value, steps) = match setting {
            Setting::RepeatDelay => (&mut self.repeat_delay_ms, REPEAT_DELAYS),
            Setting::RepeatRate => (&mut self.repeat_period_ms, REPEAT_PERIODS),
            Setting::SoftDrop => (&mut self.soft_drop, SOFT_DROPS),
            Setting::Music => return self.music = !self.music,
            Setting::Effects => return self.effects = !self.effects,
        };
        let index = steps.partition_point(|other| other < value);
        *value = steps[index
            .saturating_add_signed(step as isize)
            .min(steps.len() - 1)];
    }

    /// A setting's name and value, for the menu.
    pub fn describe(&self, setting: Setting) -> (&'static str, String) {
        let switch = |is_on| if is_on { "on" } else { "off" }.into();
        match setting {
            Setting::RepeatDelay => ("Repeat after", format!("{} ms", self.repeat_delay_ms)),
            Setting::RepeatRate => ("Repeat every", format!("{} ms", self.repeat_period_ms)),
            Setting::SoftDrop if self.soft_drop == INSTANT => ("Soft drop", "instant".into()),
            Setting::SoftDrop => ("Soft drop", format!("× {}", self.soft_drop)),
            Setting::Music => ("Music", switch(self.music)),
            Setting::Effects => ("Effects", switch(self.effects)),
        }
    }
}
