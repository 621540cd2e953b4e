//! Best scores, and how the duels have gone.

use alloc::{format, vec::Vec};

use gamekit::{Headline, Save};
use serde::{Deserialize, Serialize};
use snake_rules::{Settings, Side};

use crate::setup::{Mode, Speed};

/// A score competes only with those made under the same settings, and the
/// autopilot's only with its own.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub settings: Settings,
    pub speed: Speed,
    pub assisted: bool,
}

impl Class {
    pub fn title(self) -> &'static str {
        if self.assisted {
            "Autopilot's best"
        } else {
            "Your best"
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Records {
    scores: Vec<(Class, u32)>,
    /// The wins of each side.
    races: [u32; 2],
    versus: [u32; 2],
}

impl Save for Records {
    const NAME: &'static str = "records";
    const VERSION: u32 = 1;
}

impl Records {
    pub fn best(&self, class: Class) -> u32 {
        let record = self.scores.iter().find(|&&(other, _)| other == class);
        record.map_or(0, |&(_, score)| score)
    }

    pub fn enter(&mut self, class: Class, score: u32) {
        if score > self.best(class) {
            self.scores.retain(|&(other, _)| other != class);
            self.scores.push((class, score));
        }
    }

    /// How often each side has won a duel of this kind.
    pub fn wins(&self, mode: Mode) -> [u32; 2] {
        if mode == Mode::Race {
            self.races
        } else {
            self.versus
        }
    }

    pub fn enter_win(&mut self, mode: Mode, winner: Side) {
        let wins = if mode == Mode::Race {
            &mut self.races
        } else {
            &mut self.versus
        };
        wins[winner as usize] = wins[winner as usize].saturating_add(1);
    }

    /// The player's best under any settings, or until there is one, the autopilot's.
    pub fn headline(&self) -> Headline {
        let records = self.scores.iter();
        let top = records.max_by_key(|(class, score)| (!class.assisted, *score));
        let headline = |&(class, score): &(Class, u32)| Headline {
            best: score.into(),
            text: format!("{} {score}", class.title()),
        };
        top.map(headline).unwrap_or_default()
    }
}
